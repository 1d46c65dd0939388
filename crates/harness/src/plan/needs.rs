//! Chooses filters from their models alone: nothing here allocates a table or measures one.

use itertools::Itertools;
use rayon::prelude::*;

use crate::experiment::Aim;
use crate::registry::Registry;
use crate::shapes::{self, Candidate, Goal, HIGHEST_USEFUL_RATE, Variant};
use crate::vocabulary::standard::KEYS;
use crate::vocabulary::{Settings, Unit, bytes, in_words, rounded};

/// What a user needs of a filter.
#[derive(Clone)]
pub struct Needs {
    pub capacity: u64,
    pub fp_target: Option<f64>,
    pub memory: Option<u64>,
    /// Was `memory` given as a bare number, whose unit may have been forgotten?
    pub memory_lacks_unit: bool,
    pub removes: bool,
    /// What one false positive costs, in nanoseconds.
    pub fp_cost: Option<f64>,
    /// The filters to choose from.
    pub filters: Vec<&'static str>,
}

impl Needs {
    /// Every configuration that meets the needs and that no other beats, from the least memory up.
    pub fn frontier<'a>(&self, registry: &'a Registry) -> Vec<Candidate<'a>> {
        let mut fitting = self.sized(registry, &self.goals());
        fitting.retain(|each| self.is_met_by(each));
        shapes::frontier(fitting)
    }

    pub fn aim(&self) -> Aim {
        match (self.fp_cost, self.fp_target) {
            (Some(_), _) => Aim::Cost,
            (None, Some(_)) => Aim::Memory,
            (None, None) => Aim::Rate,
        }
    }

    pub fn question(&self) -> String {
        format!("Which filter for {self}?")
    }

    pub(super) fn is_met_by(&self, candidate: &Candidate<'_>) -> bool {
        self.memory.is_none_or(|memory| candidate.blueprint.memory_bytes <= memory)
            && candidate.fp_rate <= self.fp_target.unwrap_or(HIGHEST_USEFUL_RATE)
    }

    fn goals(&self) -> Vec<Goal> {
        let all_memory = self.memory.map(|memory| Goal::within(memory, self.capacity));
        match (self.fp_target, self.fp_cost) {
            (Some(target), None) => vec![Goal::Rate(target)],
            (None, None) => all_memory.into_iter().collect(),
            // A lookup takes a few ns, and a few more bits per key add a fraction of a ns. So at the best
            // rate, false positives cost from a few ns down to a few hundredths of a ns per lookup.
            (target, Some(cost)) => {
                let highest = target.unwrap_or(0.2);
                let rates = [3.0, 0.3, 0.03].map(|share| rounded(share / cost, 1).min(highest));
                target.into_iter().chain(rates).dedup().map(Goal::Rate).collect()
            }
        }
    }

    /// The variant, sized for the goal. A rate that was derived from `fp_cost` is no requirement, so it is
    /// raised tenfold until the variant can reach it.
    fn nearest_to<'a>(&self, goal: Goal, variant: &Variant<'a>) -> Option<Candidate<'a>> {
        let size = |goal| variant.size(self.capacity, goal).ok();
        let (Goal::Rate(rate), Some(_)) = (goal, self.fp_cost) else { return size(goal) };
        let mut rates = (0..30)
            .map(|decades| rounded(rate * 10_f64.powi(decades), 6))
            .take_while(|&rate| rate < 1.0);
        let reached = rates.find_map(|rate| size(Goal::Rate(rate)))?;
        match self.memory.filter(|&memory| reached.blueprint.memory_bytes > memory) {
            Some(memory) => size(Goal::within(memory, self.capacity)),
            None => Some(reached),
        }
    }

    /// Each variant of each filter that can do the job, sized for each goal.
    pub(super) fn sized<'a>(&self, registry: &'a Registry, goals: &[Goal]) -> Vec<Candidate<'a>> {
        let families = self.filters.iter().filter_map(|name| registry.family(name));
        let free = Settings::empty(registry.columns());
        let variants = families.flat_map(|family| Variant::all(family, &free)).collect_vec();
        let cases = variants.iter().cartesian_product(goals).collect_vec();
        let sized = cases.into_par_iter().filter_map(|(variant, &goal)| {
            let candidate = self.nearest_to(goal, variant)?;
            (candidate.blueprint.removes || !self.removes).then(|| variant.shrunk(candidate))
        });
        sized.collect()
    }

    /// The configurations worth measuring: for each filter and goal, the one with the least lookup work if
    /// `fp_cost` is given, else the least memory if a target is given, else the lowest rate.
    pub fn shortlist<'c, 'a>(&self, frontier: &'c [Candidate<'a>]) -> Vec<&'c Candidate<'a>> {
        let merit = |each: &Candidate<'_>| match self.aim() {
            Aim::Cost => each.blueprint.lookup.map_or(0.0, |lookup| lookup.work),
            Aim::Memory => each.blueprint.memory_bytes as f64,
            Aim::Rate => each.fp_rate,
        };
        let is_best = |each: &&Candidate<'_>| {
            let rivals = frontier
                .iter()
                .filter(|other| other.family.name == each.family.name && other.goal == each.goal);
            rivals
                .min_by(|a, b| merit(a).total_cmp(&merit(b)))
                .is_some_and(|best| std::ptr::eq(best, *each))
        };
        frontier.iter().filter(is_best).collect()
    }
}

/// Formats a size in decimal units if it is a round number in them, and otherwise in binary units.
fn as_given(memory: u64) -> String {
    let is_round = memory >= 1000 && rounded(memory as f64, 3) == memory as f64;
    if is_round { Unit::Bytes.exact(memory as f64) } else { bytes(memory) }
}

impl std::fmt::Display for Needs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let keys = if self.capacity == 1 { "key" } else { KEYS };
        let needs = [
            self.fp_target.map(|rate| {
                format!("a false-positive rate of at most {}", Unit::Share.exact(rate))
            }),
            self.memory.map(|memory| format!("at most {}", as_given(memory))),
            self.removes.then(|| "removal".into()),
            self.fp_cost.map(|cost| {
                format!("a cost of {} for each false positive", Unit::Nanoseconds.exact(cost))
            }),
        ];
        write!(
            f,
            "{} {keys}, with {}",
            Unit::Count.exact(self.capacity as f64),
            in_words(needs.iter().flatten(), "and")
        )
    }
}
