//! Chooses among candidates.

use rayon::prelude::*;

use super::candidate::{Candidate, Goal, Variant};
use crate::registry::Family;
use crate::vocabulary::Settings;

/// The candidates that no other beats, from the least memory up.
pub fn frontier(mut candidates: Vec<Candidate<'_>>) -> Vec<Candidate<'_>> {
    candidates
        .sort_by(|a, b| a.memory().total_cmp(&b.memory()).then(a.fp_rate.total_cmp(&b.fp_rate)));
    let mut frontier = Vec::<Candidate<'_>>::new();
    // If two candidates tie in every respect, the first is kept.
    for candidate in candidates {
        if !frontier.iter().any(|kept| kept.is_as_good_as(&candidate)) {
            frontier.retain(|kept| !candidate.is_as_good_as(kept));
            frontier.push(candidate);
        }
    }
    frontier.sort_by_key(|each| each.blueprint.memory_bytes);
    frontier
}

/// The filter's smallest shape for a target, or the one with the lowest rate in a budget. Its parameters
/// keep any value that they have in `pinned`.
pub fn best<'a>(
    family: &'a Family,
    pinned: &Settings,
    capacity: u64,
    goal: Goal,
) -> Option<Candidate<'a>> {
    let (name, value) = goal.parameter();
    let sized = Variant::all(family, pinned).into_par_iter().filter_map(|variant| {
        let candidate = variant.shrunk(variant.size(capacity, goal).ok()?);
        let meets_goal = matches!(goal, Goal::BitsPerKey(_)) || candidate.fp_rate <= value;
        (meets_goal && candidate.settings.get(name).is_some()).then_some(candidate)
    });
    let merit = |each: &Candidate<'_>| match goal {
        Goal::Rate(_) => each.blueprint.memory_bytes as f64,
        Goal::BitsPerKey(_) => each.fp_rate,
    };
    frontier(sized.collect()).into_iter().min_by(|a, b| merit(a).total_cmp(&merit(b)))
}
