//! The measure `speed`. The clock runs around the filter's calls only, a chunk of keys at a time,
//! and every answer is checked.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rand::RngExt;

use super::trial::chunks;
use super::{Outcome, Trial};
use crate::failure::Result;
use crate::folder::Counts;
use crate::grid::Point;
use crate::keys::probe;

/// Each operation is timed on at least this many keys, on several filters if one is too small.
pub const LEAST_OPERATIONS: u64 = 2_000_000;
const MOST_FILTERS: u64 = 2000;

#[derive(Default)]
struct Stopwatch(Duration);

impl Stopwatch {
    fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        /// What the clock reads around no work at all, which matters for filters of a few keys.
        static IDLE: LazyLock<Duration> =
            LazyLock::new(|| (0..1000).map(|_| Instant::now().elapsed()).min().unwrap_or_default());
        let idle = *IDLE;
        let start = Instant::now();
        let result = std::hint::black_box(work());
        self.0 += start.elapsed().saturating_sub(idle);
        result
    }

    fn nanoseconds(&self) -> u64 {
        (self.0.as_nanos() as u64).max(1)
    }
}

/// The first point gets the inserts and removals; each of the others, lookups at its `hit_ratio`.
pub fn speed(mut trial: Trial<'_>, points: &[&Point]) -> Result<Vec<Outcome>> {
    let Point { offered, ref blueprint, .. } = *trial.point;
    let filters = LEAST_OPERATIONS.div_ceil(offered).min(MOST_FILTERS);
    let (mut inserting, mut removing) = (Stopwatch::default(), Stopwatch::default());
    let (mut failures, mut removed, mut rows) = (0, 0, Vec::new());
    for filter in 1..=filters {
        let members = insert_all(&mut trial, &mut inserting);
        failures += offered - members;
        if filter == filters {
            rows.push(Counts { members: Some(members), ..trial.size() });
            let ratios = points.iter().filter_map(|point| point.hit_ratio());
            rows.extend(ratios.map(|hit_ratio| look_up(&mut trial, members, hit_ratio)));
        }
        if blueprint.removes {
            removed += remove_all(&mut trial, &mut removing);
        }
        if filter < filters {
            trial = trial.again()?;
        }
    }
    for row in &mut rows {
        (row.offered, row.failures) = (Some(filters * offered), Some(failures));
    }
    rows[0].insert_ns = Some(inserting.nanoseconds());
    if blueprint.removes {
        rows[0].removed = Some(removed);
        rows[0].remove_ns = Some(removing.nanoseconds());
        rows[0].false_negatives = Some(filters * offered - failures - removed);
    }
    Ok(rows.into_iter().map(|counts| Outcome { counts, ..Outcome::default() }).collect())
}

/// Returns the number of keys accepted.
fn insert_all(trial: &mut Trial<'_>, stopwatch: &mut Stopwatch) -> u64 {
    let (api, mut members) = (trial.point.api(), trial.point.offered);
    for chunk in chunks(0..trial.point.offered) {
        let numbers = Vec::from_iter(chunk);
        let rejected =
            trial.keys.with(&numbers, |keys| stopwatch.time(|| trial.filter.insert(keys, api)));
        members -= rejected.len() as u64;
        rejected.into_iter().for_each(|position| trial.reject(numbers[position]));
    }
    stopwatch.time(|| trial.filter.finish());
    members
}

/// Returns the number of keys found.
fn remove_all(trial: &mut Trial<'_>, stopwatch: &mut Stopwatch) -> u64 {
    let (api, offered) = (trial.point.api(), trial.point.offered);
    let remove = |chunk| {
        let numbers = trial.members(chunk);
        trial.keys.with(&numbers, |keys| stopwatch.time(|| trial.filter.remove(keys, api))) as u64
    };
    chunks(0..offered).map(remove).sum()
}

/// Members and absent keys are drawn at random, so no list repeats for a cache or a branch predictor
/// to learn. There are at least two lookups for each cache line of the table, after half as many
/// again that are not timed.
fn look_up(trial: &mut Trial<'_>, members: u64, hit_ratio: f64) -> Counts {
    let (api, offered) = (trial.point.api(), trial.point.offered);
    let absent = trial.point.keys.supply() - offered;
    let hit_ratio = if members == 0 { 0.0 } else { hit_ratio };
    let lookups = LEAST_OPERATIONS.max(trial.filter.memory_bytes() / 32);
    let mut pass = |lookups: u64| {
        let (mut stopwatch, mut lost) = (Stopwatch::default(), 0);
        for chunk in chunks(0..lookups) {
            let draw = |_| {
                let is_hit = trial.rng.random_bool(hit_ratio);
                loop {
                    let number = trial.rng.random_range(0..if is_hit { offered } else { absent });
                    if !(is_hit && trial.was_rejected(number)) {
                        return if is_hit { number } else { probe(number) };
                    }
                }
            };
            let numbers: Vec<_> = chunk.map(draw).collect();
            let mut found = vec![false; numbers.len()];
            trial.keys.with(&numbers, |keys| {
                stopwatch.time(|| trial.filter.contains(keys, api, &mut found))
            });
            lost += numbers
                .iter()
                .zip(found)
                .map(|(&number, found)| u64::from((number < offered) & !found))
                .sum::<u64>();
        }
        (stopwatch.nanoseconds(), lost)
    };
    pass(lookups / 2);
    let (nanoseconds, lost) = pass(lookups);
    Counts {
        looked_up: Some(lookups),
        lookup_ns: Some(nanoseconds),
        false_negatives: Some(lost),
        ..Counts::default()
    }
}
