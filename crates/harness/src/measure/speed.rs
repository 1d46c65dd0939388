//! The measure `speed`. The clock runs around the filter's calls only, a chunk of keys at a time,
//! and every answer is checked.

use std::hint::{black_box, select_unpredictable};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Barrier, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::trial::{CHUNK, chunks, chunks_of};
use super::{Outcome, Trial};
use crate::failure::Result;
use crate::grid::Point;
use crate::keys::probe;
use crate::vocabulary::Counts;

/// Each operation is timed on at least this many keys, on several filters if one is too small.
pub const LEAST_OPERATIONS: u64 = 2_000_000;
const MOST_FILTERS: u64 = 2000;
/// With several threads, the keys that each takes at a time: enough to dwarf the cost of waking a thread.
const ROUND: u64 = 1 << 19;

#[derive(Default)]
struct Stopwatch(Duration);

impl Stopwatch {
    fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = black_box(work());
        self.add(start.elapsed());
        result
    }

    fn add(&mut self, elapsed: Duration) {
        /// The overhead of reading the clock, which matters for filters of a few keys.
        static IDLE: LazyLock<Duration> =
            LazyLock::new(|| (0..1000).map(|_| Instant::now().elapsed()).min().unwrap_or_default());
        self.0 += elapsed.saturating_sub(*IDLE);
    }

    fn nanoseconds(&self) -> u64 {
        (self.0.as_nanos() as u64).max(1)
    }
}

pub fn filters_to_time(offered: u64) -> u64 {
    LEAST_OPERATIONS.div_ceil(offered).min(MOST_FILTERS)
}

/// The first point's outcome has the inserts and removals. Each later point's outcome has its lookups.
pub fn speed(mut trial: Trial<'_>, points: &[&Point]) -> Result<Vec<Outcome>> {
    let Point { offered, ref blueprint, .. } = *trial.point;
    let removes = blueprint.removes && trial.point.threads().get() == 1;
    let filters = filters_to_time(offered);
    let (mut inserting, mut removing) = (Stopwatch::default(), Stopwatch::default());
    let (mut failures, mut removed, mut rows) = (0, 0, Vec::new());
    for filter in 1..=filters {
        let members = insert_all(&mut trial, &mut inserting);
        failures += offered - members;
        if filter == filters {
            rows.push(trial.size(members));
            rows.extend(points[1..].iter().map(|point| look_up(&mut trial, members, point)));
        }
        if removes {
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
    if removes {
        rows[0].removed = Some(removed);
        rows[0].remove_ns = Some(removing.nanoseconds());
        rows[0].false_negatives = Some(filters * offered - failures - removed);
    }
    Ok(rows.into_iter().map(|counts| Outcome { counts, ..Outcome::default() }).collect())
}

/// Returns the number of keys accepted.
fn insert_all(trial: &mut Trial<'_>, stopwatch: &mut Stopwatch) -> u64 {
    let (api, mut members) = (trial.point.api(), trial.point.offered);
    let threads = trial.point.threads();
    let len = if threads.get() == 1 { CHUNK } else { ROUND * threads.get() as u64 };
    for chunk in chunks_of(len, 0..trial.point.offered) {
        let numbers = Vec::from_iter(chunk);
        if threads.get() > 1 {
            trial.keys.with(&numbers, |keys| {
                let shared = trial.filter.share().map(|insert| {
                    together(threads.get(), |nth| insert(keys.part(nth, threads.get()), api))
                });
                match shared {
                    Some(elapsed) => stopwatch.add(elapsed),
                    None => stopwatch.time(|| trial.filter.insert_parallel(keys, threads)),
                }
            });
            continue;
        }
        let rejected =
            trial.keys.with(&numbers, |keys| stopwatch.time(|| trial.filter.insert(keys, api)));
        members -= rejected.len() as u64;
        rejected.into_iter().for_each(|position| trial.reject(numbers[position]));
    }
    stopwatch.time(|| trial.filter.finish());
    members
}

/// Runs `work` on each of some threads at once, and returns the time from the first one's start to the last one's end.
fn together(threads: usize, work: impl Fn(usize) + Sync) -> Duration {
    let ready = AtomicUsize::new(0);
    let timed = |nth| {
        // Waking from a barrier can take as long as a small filter's inserts, so the threads spin.
        ready.fetch_add(1, Relaxed);
        while ready.load(Relaxed) < threads {
            thread::yield_now();
        }
        let start = Instant::now();
        work(nth);
        (start, Instant::now())
    };
    span(on_threads(threads, timed))
}

/// The results of `work` on each of some threads, of which this one is the first.
fn on_threads<R: Send>(threads: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let work = &work;
        let others = Vec::from_iter((1..threads).map(|nth| scope.spawn(move || work(nth))));
        let others = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        [work(0)].into_iter().chain(others).collect()
    })
}

/// The time from the earliest start to the latest end.
fn span(spans: impl IntoIterator<Item = (Instant, Instant)>) -> Duration {
    let whole = spans.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    whole.map_or(Duration::ZERO, |(start, end)| end - start)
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

/// Times at least two lookups for each cache line of the table, after an untimed warm-up of half as many
/// lookups.
fn look_up(trial: &mut Trial<'_>, members: u64, point: &Point) -> Counts {
    let threads = point.threads().get();
    let round = if threads == 1 { CHUNK } else { ROUND };
    let lookups = LEAST_OPERATIONS.max(trial.filter.memory_bytes() / 32);
    let rounds = lookups.div_ceil(round * threads as u64).max(4) as usize;
    let hit_ratio = point.hit_ratio().filter(|_| members > 0).unwrap_or(0.0);
    let seeds: Vec<u64> = (0..threads).map(|_| trial.rng.random()).collect();
    let (trial, together) = (&*trial, Barrier::new(threads));
    // One thread's work. Returns each round's start and end, and how many members were not found.
    let work = |seed: u64| {
        let (mut keys, mut rng) = (trial.keys.clone(), Xoshiro256PlusPlus::seed_from_u64(seed));
        let (mut spans, mut lost, mut found) = (Vec::new(), 0, vec![true; round as usize]);
        let mut panic = None;
        for _ in 0..rounds / 2 + rounds {
            let numbers: Vec<_> = (0..round).map(|_| draw(trial, hit_ratio, &mut rng)).collect();
            keys.with(&numbers, |keys| {
                together.wait();
                let start = Instant::now();
                // A panic is deferred, or the other threads would wait at the barrier for ever.
                let lookups =
                    AssertUnwindSafe(|| trial.filter.contains(keys, point.api(), &mut found));
                panic = panic.take().or_else(|| catch_unwind(lookups).err());
                spans.push((start, Instant::now()));
                together.wait();
            });
            lost += numbers
                .iter()
                .zip(&found)
                .map(|(&number, found)| u64::from((number < point.offered) & !found))
                .sum::<u64>();
        }
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
        (spans.split_off(rounds / 2), lost)
    };
    let results = on_threads(threads, |nth| work(seeds[nth]));
    let mut stopwatch = Stopwatch::default();
    for round in 0..rounds {
        stopwatch.add(span(results.iter().map(|(spans, _)| spans[round])));
    }
    Counts {
        predicted_fp_rate: trial.predicted_fp_rate(members),
        looked_up: Some((rounds * threads) as u64 * round),
        lookup_ns: Some(stopwatch.nanoseconds()),
        false_negatives: Some(results.iter().map(|(_, lost)| lost).sum()),
        ..Counts::default()
    }
}

/// The number of a random member or absent key. Each is drawn afresh, so there is no repeating sequence
/// for a cache or a branch predictor to learn.
fn draw(trial: &Trial<'_>, hit_ratio: f64, rng: &mut Xoshiro256PlusPlus) -> u64 {
    let Point { offered, ref keys, .. } = *trial.point;
    let is_hit = rng.random_bool(hit_ratio);
    loop {
        let number =
            rng.random_range(0..select_unpredictable(is_hit, offered, keys.supply() - offered));
        if !(trial.was_rejected(number) && is_hit) {
            return select_unpredictable(is_hit, number, probe(number));
        }
    }
}
