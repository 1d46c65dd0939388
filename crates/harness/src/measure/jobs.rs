//! Groups the points that one filter can serve together, and estimates what each group costs.

use std::collections::BTreeMap;

use super::speed::{LEAST_OPERATIONS, filters_to_time};
use crate::grid::Point;
use crate::keys::{Generated, KeySource};

/// Points that differ only in `max_swaps` for `fill`, or in how lookups are made for `speed`. They
/// keep the grid's order.
#[derive(Default)]
pub struct Job<'a> {
    pub points: Vec<&'a Point>,
    /// Each point's index in the grid.
    pub positions: Vec<usize>,
    /// Roughly the nanoseconds that one repeat takes.
    pub cost: u64,
}

impl<'a> Job<'a> {
    pub fn all(points: &'a [Point]) -> Vec<Self> {
        let (mut jobs, mut sharing) = (Vec::<Self>::new(), BTreeMap::new());
        for (position, point) in points.iter().enumerate() {
            let shared = point.served_in_turn();
            let number = if shared.is_empty() {
                jobs.len()
            } else {
                *sharing.entry(point.settings.without(&shared)).or_insert(jobs.len())
            };
            if number == jobs.len() {
                jobs.push(Self::default());
            }
            let job = &mut jobs[number];
            job.points.push(point);
            job.positions.push(position);
            job.cost = job.cost.max(cost(point) as u64);
        }
        jobs
    }

    pub fn is_timed(&self) -> bool {
        self.points[0].measure.is_timed()
    }

    pub fn memory_bytes(&self) -> u64 {
        self.points.iter().map(|point| point.memory_bytes()).max().unwrap_or(0)
    }
}

/// A point's rough cost in nanoseconds. Mostly ratios matter: they order trials and pace the progress bar.
fn cost(point: &Point) -> f64 {
    // Beyond the caches, each access takes several times as long.
    let distance = if point.blueprint.memory_bytes > 32 << 20 { 4.0 } else { 1.0 };
    let making_a_key = match point.keys {
        KeySource::Generated(Generated::Integers | Generated::Sequential) => 1.0,
        _ => 20.0,
    };
    let lookup = making_a_key + 2.0 * distance;
    let insert = making_a_key + distance * if point.blueprint.slots.is_some() { 25.0 } else { 4.0 };
    let offered = point.offered as f64;
    let work = match point.measure.is_timed() {
        true => offered.max(LEAST_OPERATIONS as f64) * (insert + 3.0 * lookup),
        false => {
            offered * (insert + lookup)
                + point.probes as f64 * lookup
                + point.replacements() as f64 * 2.0 * insert
        }
    };
    // Each swap waits for the one before it.
    let swap = match point.blueprint.memory_bytes >> 20 {
        0 => 10.0,
        1..32 => 20.0,
        _ => 90.0,
    };
    20_000.0 + work + swap * swaps_when_full(point)
}

/// The swaps of a table that is nearly full or overfull, which can outweigh all else. This is a fit to
/// random walks at occupancies from 0.8 to 1.2.
fn swaps_when_full(point: &Point) -> f64 {
    let full = point.blueprint.fills_at.or(point.blueprint.slots);
    let Some((full, max_swaps)) = full.zip(point.max_swaps()).filter(|_| !point.measure.fills_up())
    else {
        return 0.0;
    };
    let (excess, max_swaps) = (point.offered as f64 / full as f64 - 1.0, f64::from(max_swaps));
    let replacing = match excess {
        ..0.0 => (0.4 / -excess).min(0.1 * max_swaps),
        _ => (0.1 + 5.0 * excess).min(0.67) * max_swaps,
    };
    let offering = point.offered.saturating_sub(full) as f64 * max_swaps;
    let filters = if point.measure.is_timed() { filters_to_time(point.offered) } else { 1 };
    filters as f64 * offering + point.replacements() as f64 * replacing
}
