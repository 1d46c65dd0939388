//! One filter, sized for a goal, with what its model says of it.

use itertools::Itertools;

use crate::registry::{Blueprint, Family, Refusal, Registry, Request};
use crate::vocabulary::standard::{BITS_BUDGET, CAPACITY, FILTER, FP_TARGET, MAX_BITS_BUDGET};
use crate::vocabulary::{Parameter, Role, Settings, Value, rounded, standard};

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
}

/// A filter, with a value for each of the parameters that planning tries.
#[derive(Clone)]
pub struct Variant<'a> {
    family: &'a Family,
    settings: Settings,
    /// The parameters that do not have their default.
    chosen: Vec<&'static str>,
}

pub struct Candidate<'a> {
    pub family: &'a Family,
    pub goal: Goal,
    /// The filter, its sizing and its own parameters, with defaults filled in.
    pub settings: Settings,
    /// The parameters that must be given to build this candidate, in order.
    pub given: Vec<&'static str>,
    pub blueprint: Blueprint,
    /// The model's rate, or the target if the filter has no model.
    pub fp_rate: f64,
}

impl<'a> Variant<'a> {
    pub fn all(family: &'a Family, registry: &Registry) -> Vec<Self> {
        let mut settings = Settings::empty(registry.columns());
        settings.set(FILTER, Some(family.name.into()));
        family.parameters.iter().for_each(|each| settings.set(each.name, each.default.clone()));
        let tried = family.parameters.iter().filter(|each| !each.planned.is_empty());
        let choices =
            tried.map(|each| each.planned.iter().map(move |&value| (each, Value::Number(value))));
        let variant = |choices: Vec<(&Parameter, Value)>| {
            let mut variant = Self::of(family, &settings);
            for (parameter, value) in choices {
                if parameter.default.as_ref() != Some(&value) {
                    variant.chosen.push(parameter.name);
                }
                variant.settings.set(parameter.name, Some(value));
            }
            variant
        };
        // The default comes first, and so wins a tie.
        choices
            .multi_cartesian_product()
            .map(variant)
            .sorted_by_key(|each| each.chosen.len())
            .collect()
    }

    pub fn of(family: &'a Family, settings: &Settings) -> Self {
        Self {
            family,
            settings: settings.with_roles(|role| role != Role::Goal),
            chosen: Vec::new(),
        }
    }

    pub fn size(&self, capacity: u64, goal: Goal) -> Result<Candidate<'a>, Refusal> {
        let (name, value) = match goal {
            Goal::Rate(rate) => (FP_TARGET, rate),
            Goal::BitsPerKey(bits) => (BITS_BUDGET, bits),
        };
        let mut settings = self.settings.clone();
        settings.set(CAPACITY, Some((capacity as f64).into()));
        settings.set(name, Some(value.into()));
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
            given: [&[CAPACITY, name][..], &self.chosen].concat(),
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
                explicit.chosen.push(name);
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

    /// The share of slots in use when the filter holds its capacity.
    pub fn load_factor(&self) -> Option<f64> {
        Some(self.blueprint.capacity as f64 / self.blueprint.slots? as f64)
    }

    /// How many extra keys the filter typically accepts before an insert fails, as a share of its capacity.
    pub fn headroom(&self) -> Option<f64> {
        Some((self.blueprint.fills_at? as f64 / self.blueprint.capacity as f64 - 1.0).max(0.0))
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
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.given.iter().filter_map(|&name| Some((name, self.settings.get(name)?)))
    }

    /// The values of the filter's own parameters that planning tried or sizing derived, except its size.
    pub fn shape(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let built = |name| self.blueprint.built.iter().find(|(built, _)| *built == name);
        self.family.parameters.iter().filter_map(move |each| {
            let tried = self.settings.number(each.name).filter(|_| !each.planned.is_empty());
            let derived = built(each.name).filter(|_| !each.is_table_size);
            Some((each.name, tried.or(derived.map(|&(_, value)| value))?))
        })
    }

    /// The Rust expression that builds this filter.
    pub fn rust(&self) -> Option<String> {
        let calls = self.given().map(|(name, value)| {
            let number = value.number().unwrap_or_default();
            if standard::role(name) == Role::Goal {
                return format!(".{name}({number:?})");
            }
            let digits = number.to_string();
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join("_");
            format!(".{name}({})", if digits.len() > 4 { groups } else { digits })
        });
        Some(format!("{}::builder(){}.build()?", self.family.rust_type?, calls.format("")))
    }
}
