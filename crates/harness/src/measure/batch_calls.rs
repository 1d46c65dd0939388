//! Finds the filters whose timed batches are only loops over their one-key calls.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;

use super::Trial;
use crate::filters::runs_default_batch;
use crate::grid::Point;
use crate::registry::Api;

/// Each filter whose batch calls are only loops, with those operations. Skips points that exceed `memory`.
pub fn looped_batches(points: &[Point], memory: u64) -> Vec<(String, Vec<String>)> {
    let timed = points.iter().filter(|point| {
        point.measure.is_timed() && point.api() == Api::Batch && point.memory_bytes() <= memory
    });
    let by_filter = timed.chunk_by(|point| point.settings.filter());
    let looped = by_filter.into_iter().filter_map(|(filter, points)| {
        let smallest = points.min_by_key(|point| point.blueprint.memory_bytes)?;
        // A filter that panics is reported by its first trial.
        let operations = catch_unwind(AssertUnwindSafe(|| looped_operations(smallest))).ok()??;
        (!operations.is_empty()).then(|| (filter.into(), operations))
    });
    looped.collect()
}

fn looped_operations(point: &Point) -> Option<Vec<String>> {
    let Trial { mut filter, mut keys, .. } = Trial::new(point, 0, 0).ok()?;
    let looped = keys.with(&[0], |key| {
        let inserts = runs_default_batch(|| _ = filter.insert(key, Api::Batch));
        filter.finish();
        let lookups = runs_default_batch(|| filter.contains(key, Api::Batch, &mut [false]));
        let removals = runs_default_batch(|| _ = filter.remove(key, Api::Batch));
        [("inserts", inserts), ("lookups", lookups), ("removals", removals)]
    });
    Some(
        looped
            .into_iter()
            .filter(|(_, is_looped)| *is_looped)
            .map(|(name, _)| name.into())
            .collect(),
    )
}
