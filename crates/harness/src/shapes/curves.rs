//! The memory that filters need in their best shapes, over the whole range of usual targets.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Goal};
use super::search::best;
use crate::registry::{Family, Registry};
use crate::vocabulary::{Settings, rounded};

const HIGHEST_TARGET: f64 = 0.1;
const DECADES: u32 = 4;
const STEPS_A_DECADE: u32 = 10;

#[derive(Deserialize, Serialize)]
pub struct Curves {
    pub capacity: u64,
    /// From the highest down.
    pub targets: Vec<f64>,
    pub filters: Vec<Curve>,
}

#[derive(Deserialize, Serialize)]
pub struct Curve {
    pub filter: String,
    /// A size for each target that the filter can meet.
    pub memory_bytes: Vec<Option<u64>>,
}

impl Curves {
    pub fn of(families: &[&Family], capacity: u64, registry: &Registry) -> Self {
        let free = Settings::empty(registry.columns());
        let size = |targets: Vec<f64>| {
            let of_each = |target| {
                families
                    .iter()
                    .map(|family| best(family, &free, capacity, Goal::Rate(target)))
                    .collect_vec()
            };
            Vec::from_par_iter(targets.into_par_iter().map(|target| (target, of_each(target))))
        };
        let target =
            |step| HIGHEST_TARGET * 0.1_f64.powf(f64::from(step) / f64::from(STEPS_A_DECADE));
        let steps =
            (0..=DECADES * STEPS_A_DECADE).map(|step| rounded(target(step), 2)).collect_vec();
        let lowest = steps[steps.len() - 1];
        let mut sized = size(steps);
        let corners = sized.iter().flat_map(|(target, all)| corners(*target, all));
        let corners =
            corners.filter(|&target| target > lowest).sorted_by(f64::total_cmp).dedup().collect();
        sized.extend(size(corners));
        sized.sort_by(|a, b| b.0.total_cmp(&a.0));
        sized.dedup_by_key(|(target, _)| *target);

        let curve = |(at, family): (usize, &&Family)| Curve {
            filter: family.name.into(),
            memory_bytes: sized
                .iter()
                .map(|(_, all)| Some(all[at].as_ref()?.blueprint.memory_bytes))
                .collect(),
        };
        Self {
            capacity,
            filters: families.iter().enumerate().map(curve).collect(),
            targets: sized.iter().map(|(target, _)| *target).collect(),
        }
    }
}

/// Further targets at which the lead may change, and which even steps would miss. A filter that overshoots
/// its target does best at the rate that it has, and worst a little below that, where it needs another bit.
fn corners(target: f64, all: &[Option<Candidate<'_>>]) -> Vec<f64> {
    let least = all.iter().flatten().map(Candidate::memory).fold(f64::INFINITY, f64::min);
    let may_lead =
        |each: &&Candidate<'_>| each.fp_rate < 0.98 * target && each.memory() < 1.15 * least;
    let leader =
        all.iter().flatten().filter(may_lead).min_by_key(|each| each.blueprint.memory_bytes);
    leader
        .into_iter()
        .flat_map(|each| [1.006, 0.9].map(|factor| rounded(factor * each.fp_rate, 3)))
        .collect()
}
