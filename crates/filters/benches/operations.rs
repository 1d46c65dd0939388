//! Every operation of every filter, one key at a time and in batches, in and beyond the cache.
//!
//! The cases are those of the harness's `speed` measure with its defaults: a 1% target, random
//! `u64` keys, and lookups of which half hit. `cargo bench -- cuckoo/100000/lookup` runs some.

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{
    BatchSize, BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use filterbench_filters::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const CAPACITIES: [u64; 2] = [100_000, 10_000_000];

/// Enough to touch every cache line of the table many times, and too many for a branch predictor.
/// Beside a small table they stay in the cache, as the keys of `speed` do.
fn lookup_count(capacity: u64) -> u64 {
    (capacity / 5).max(50_000)
}

/// A filter of one size, and its keys.
struct Case<F> {
    empty: F,
    full: F,
    members: Vec<u64>,
    lookups: Vec<u64>,
}

impl<F: Insert + Clone> Case<F> {
    fn new(empty: F, capacity: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let members: Vec<u64> = (0..capacity).map(|_| rng.random()).collect();
        let lookup = |_| {
            if rng.random() { members[rng.random_range(0..members.len())] } else { rng.random() }
        };
        let lookups = (0..lookup_count(capacity)).map(lookup).collect();
        let mut full = empty.clone();
        full.insert_batch(&members).expect("the filter takes its capacity");
        Self { empty, full, members, lookups }
    }
}

/// The benchmarks of one filter and size. The case is made only if one of them is selected.
struct Benchmarks<'a, F> {
    group: BenchmarkGroup<'a, WallTime>,
    case: LazyCell<Case<F>, Box<dyn FnOnce() -> Case<F>>>,
    capacity: u64,
}

impl<'a, F: Insert + Clone + 'static> Benchmarks<'a, F> {
    /// Runs the inserts and lookups, which every filter has.
    fn run(
        criterion: &'a mut Criterion,
        name: &str,
        capacity: u64,
        shape: impl Shape<Filter = F> + 'static,
    ) -> Self {
        let mut group = criterion.benchmark_group(format!("{name}/{capacity}"));
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(lookup_count(capacity)));
        let case = Box::new(move || {
            Case::new(shape.build(1).expect("the filter fits in memory"), capacity)
        });
        let mut this = Self { group, case: LazyCell::new(case), capacity };
        this.look_up("lookup/batch", |filter, keys, found| filter.contains_batch(keys, found));
        this.look_up("lookup/single", |filter, keys, found| {
            keys.iter().zip(found).for_each(|(key, found)| *found = filter.contains(key));
        });
        this.change(
            "insert/batch",
            |case| &case.empty,
            |filter, keys| usize::from(filter.insert_batch(keys).is_ok()),
        );
        this.change(
            "insert/single",
            |case| &case.empty,
            |filter, keys| keys.iter().filter(|key| filter.insert(key).is_ok()).count(),
        );
        this
    }

    fn look_up(&mut self, name: &str, work: impl Fn(&F, &[u64], &mut [bool])) {
        self.group.bench_function(name, |bencher| {
            let (case, mut found) = (&*self.case, vec![false; self.case.lookups.len()]);
            bencher.iter(|| work(&case.full, &case.lookups, black_box(&mut found)));
        });
    }

    /// Applies `work` to all the members, on a new copy of a filter each time.
    fn change(
        &mut self,
        name: &str,
        start: fn(&Case<F>) -> &F,
        mut work: impl FnMut(&mut F, &[u64]) -> usize,
    ) {
        self.group.throughput(Throughput::Elements(self.capacity)).bench_function(
            name,
            |bencher| {
                let case = &*self.case;
                bencher.iter_batched_ref(
                    || start(case).clone(),
                    |filter| work(filter, &case.members),
                    BatchSize::PerIteration,
                );
            },
        );
    }

    fn insert_new(mut self) -> Self
    where
        F: InsertNew,
    {
        let mut new = vec![true; self.capacity as usize];
        self.change(
            "insert_new/batch",
            |case| &case.empty,
            |filter, keys| {
                filter.insert_new_batch(keys, black_box(&mut new));
                0
            },
        );
        self.change(
            "insert_new/single",
            |case| &case.empty,
            |filter, keys| keys.iter().filter(|key| filter.insert_new(key)).count(),
        );
        self
    }

    fn remove(mut self)
    where
        F: Remove,
    {
        self.change("remove/batch", |case| &case.full, |filter, keys| filter.remove_batch(keys));
        self.change(
            "remove/single",
            |case| &case.full,
            |filter, keys| keys.iter().filter(|key| filter.remove(key)).count(),
        );
    }
}

fn operations(criterion: &mut Criterion) {
    for capacity in CAPACITIES {
        macro_rules! run {
            ($name:literal, $builder:expr) => {{
                let shape = $builder
                    .capacity(capacity)
                    .fp_target(0.01)
                    .shape()
                    .expect("the target is within reach");
                Benchmarks::run(criterion, $name, capacity, shape)
            }};
        }
        run!("bloom", Bloom::builder()).insert_new();
        run!("split-block", SplitBlock::builder()).insert_new();
        run!("blocked", Blocked::builder()).insert_new();
        run!("blocked-64", Blocked::builder().block_bits(64)).insert_new();
        run!("counting", Counting::builder()).insert_new().remove();
        run!("cuckoo", Cuckoo::builder()).remove();
        run!("cuckoo-breadth-first", Cuckoo::builder().eviction(Eviction::BreadthFirst)).remove();
        run!("semi-sorted", SemiSorted::builder()).remove();
        run!("windowed", Windowed::builder()).remove();
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = operations
}
criterion_main!(benches);
