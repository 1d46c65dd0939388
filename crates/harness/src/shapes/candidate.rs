//! One filter, sized for a goal, with what its model says of it.

use itertools::Itertools;

use super::profile::{self, Profile};
use crate::registry::{Blueprint, Family, Refusal, Request};
use crate::vocabulary::standard::{BITS_BUDGET, CAPACITY, FILTER, FP_TARGET, MAX_BITS_BUDGET};
use crate::vocabulary::{Parameter, Settings, Value, rounded};

/// What a filter is sized for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Rate(f64),
    BitsPerKey(f64),
}

impl Goal {
    /// The budget in bits per key that fits in `memory` bytes, rounded down to six digits.
    pub fn within(memory: u64, capacity: u64) -> Self {
        let exact = 8.0 * memory as f64 / capacity as f64;
        let near = rounded(exact, 6);
        let budget = if near > exact { rounded(exact * (1.0 - 1e-5), 6) } else { near };
        Self::BitsPerKey(budget.min(MAX_BITS_BUDGET))
    }

    /// The parameter that states the goal, and its value.
    pub fn parameter(self) -> (&'static str, f64) {
        match self {
            Self::Rate(rate) => (FP_TARGET, rate),
            Self::BitsPerKey(bits) => (BITS_BUDGET, bits),
        }
    }
}

/// A filter, with a value for each of the parameters that planning tries.
#[derive(Clone)]
pub struct Variant<'a> {
    family: &'a Family,
    settings: Settings,
}

pub struct Candidate<'a> {
    pub family: &'a Family,
    pub goal: Goal,
    /// The filter, its sizing and its own parameters, with defaults filled in.
    pub settings: Settings,
    pub blueprint: Blueprint,
    /// The model's rate, or the target if the filter has no model.
    pub fp_rate: f64,
}

impl<'a> Variant<'a> {
    /// The filter with its preferred values, and otherwise its defaults, unless `pinned` has a value.
    pub fn plain(family: &'a Family, pinned: &Settings) -> Self {
        let mut settings = pinned.keeping(|_| false);
        settings.set(FILTER, Some(family.name.into()));
        for each in &family.parameters {
            let preferred = each.planned.iter().exactly_one().ok();
            settings.set(
                each.name,
                pinned.get(each.name).or(preferred).or(each.default.as_ref()).cloned(),
            );
        }
        Self { family, settings }
    }

    /// Each combination of the values to try, of the parameters that have none in `pinned`.
    pub fn all(family: &'a Family, pinned: &Settings) -> Vec<Self> {
        let plain = Self::plain(family, pinned);
        let is_tried =
            |each: &&Parameter| each.planned.len() > 1 && pinned.get(each.name).is_none();
        let tried = family.parameters.iter().filter(is_tried);
        let choices = tried.map(|each| each.planned.iter().map(move |value| (each.name, value)));
        let variant = |choices: Vec<(&str, &Value)>| {
            let mut variant = plain.clone();
            choices
                .into_iter()
                .for_each(|(name, value)| variant.settings.set(name, Some(value.clone())));
            variant
        };
        // The default comes first, and so wins a tie.
        choices
            .multi_cartesian_product()
            .map(variant)
            .sorted_by_key(|each| each.given().count())
            .collect()
    }

    /// The parameters that lack their default, and their values.
    fn given(&self) -> impl Iterator<Item = (&str, &Value)> {
        profile::given(self.family, &self.settings)
    }

    /// The variant's settings, with a capacity and a goal.
    pub fn settings_for(&self, capacity: u64, goal: Goal) -> Settings {
        let (mut settings, (name, value)) = (self.settings.clone(), goal.parameter());
        settings.set(CAPACITY, Some((capacity as f64).into()));
        settings.set(name, Some(value.into()));
        settings
    }

    pub fn size(&self, capacity: u64, goal: Goal) -> Result<Candidate<'a>, Refusal> {
        let settings = self.settings_for(capacity, goal);
        let blueprint = match (self.family.design(&Request(&settings)), goal) {
            (Err(refusal), Goal::BitsPerKey(bits)) if !refusal.is::<crate::filters::Error>() => {
                return self
                    .lowest_target(capacity, bits)
                    .map(|lowest| Candidate { goal, ..lowest })
                    .ok_or(refusal);
            }
            (blueprint, _) => blueprint?,
        };
        let fp_rate = blueprint.fp_rate(capacity).or(settings.number(FP_TARGET));
        Ok(Candidate {
            family: self.family,
            goal,
            fp_rate: fp_rate.ok_or("it has no model of its rate")?,
            settings,
            blueprint,
        })
    }

    /// For a filter that can be sized only by a target: finds the lowest target that fits the budget.
    fn lowest_target(&self, capacity: u64, bits: f64) -> Option<Candidate<'a>> {
        let fitting = |rate: f64| {
            self.size(capacity, Goal::Rate(rate))
                .ok()
                .filter(|each| each.blueprint.bits_per_key() <= bits)
        };
        let (mut low, mut high) = (1e-15_f64, 0.5);
        while high > 1.02 * low {
            let middle = rounded((low * high).sqrt(), 3);
            if fitting(middle).is_some() { high = middle } else { low = middle }
        }
        fitting(high)
    }

    /// Widths are whole bits, so sizing for a target can overshoot it. A width one bit smaller in a
    /// slightly emptier table may meet the target in less memory. Sizing for a budget finds such shapes.
    pub fn shrunk(&self, candidate: Candidate<'a>) -> Candidate<'a> {
        let Goal::Rate(target) = candidate.goal else { return candidate };
        let capacity = candidate.blueprint.capacity;
        let meeting = |bits: f64| {
            self.size(capacity, Goal::BitsPerKey(bits)).ok().filter(|each| each.fp_rate <= target)
        };
        let (mut low, mut high) = (0.0, 0.995 * candidate.blueprint.bits_per_key());
        let Some(mut best) = meeting(high) else { return candidate };
        while high - low > 1e-4 * high {
            let middle = (low + high) / 2.0;
            match meeting(middle) {
                Some(smaller) => (best, high) = (smaller, middle),
                None => low = middle,
            }
        }
        // Give the shape explicitly and keep the target, so that a run still tests the rate against it.
        let mut explicit = self.clone();
        for &(name, value) in &best.blueprint.built {
            if self.family.parameters.iter().any(|own| own.name == name) {
                explicit.settings.set(name, Some(value.into()));
            }
        }
        let is_same = |each: &Candidate<'_>| each.blueprint.built == best.blueprint.built;
        explicit.size(capacity, candidate.goal).ok().filter(is_same).unwrap_or(candidate)
    }
}

impl Candidate<'_> {
    /// The memory in bytes, rounded to three digits, since a smaller difference should not decide a choice.
    pub fn memory(&self) -> f64 {
        rounded(self.blueprint.memory_bytes as f64, 3)
    }

    /// Is this candidate no worse in memory, rate and lookup cost, and able to reject keys only if the
    /// other is too? Rates that agree to two digits count as equal.
    pub fn is_as_good_as(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.blueprint, &other.blueprint);
        let is_as_quick = match (ours.lookup, theirs.lookup) {
            (Some(ours), Some(theirs)) => {
                ours.cache_lines <= theirs.cache_lines && ours.work <= theirs.work
            }
            _ => self.family.name == other.family.name,
        };
        is_as_quick
            && self.memory() <= other.memory()
            && rounded(self.fp_rate, 2) <= rounded(other.fp_rate, 2)
            && ours.slots.is_some() <= theirs.slots.is_some()
    }

    /// The parameters that must be given to build this candidate, and their values.
    pub fn given(&self) -> impl Iterator<Item = (&str, &Value)> {
        profile::given(self.family, &self.settings)
    }

    pub fn profile(&self) -> Profile {
        Profile::of(self.family, &self.settings, &self.blueprint)
    }
}
