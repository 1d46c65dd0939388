//! The library's promises, tested through its public interface.

mod bloom_faults;
mod bloom_oracle;
mod cuckoo_faults;
mod cuckoo_oracle;
mod first_failure;
mod generic;
mod growing;
mod keys;
mod merging;
mod models;
mod shared;
mod sizing;
mod stored;
mod views;

use filterbench_filters::prelude::*;

/// Runs the block once for each filter named, with `$alias` standing for its type.
#[macro_export]
macro_rules! for_each_filter {
    ($alias:ident in [$($filter:ty),*] $body:block) => {$({
        type $alias = $filter;
        $body
    })*};
}

fn keys(range: std::ops::Range<u64>) -> Vec<u64> {
    range.collect()
}

fn answers(filter: &impl Filter, keys: &[impl filterbench_filters::Key]) -> Vec<bool> {
    let mut found = vec![false; keys.len()];
    filter.contains_batch(keys, &mut found);
    found
}

fn hits(filter: &impl Filter, keys: &[impl filterbench_filters::Key]) -> usize {
    answers(filter, keys).into_iter().filter(|&found| found).count()
}

/// The saved filter, after one other byte.
fn at_an_odd_address(filter: &impl Save) -> Vec<u8> {
    [vec![0], filter.to_bytes()].concat()
}

fn view_like<'a, F: Viewable>(_: &F, bytes: &'a [u8]) -> F::View<'a> {
    F::view(bytes).unwrap()
}

/// How many of `probes` integers, none of which a test inserts, the filter takes for members.
fn false_positives(filter: &impl Filter, probes: u64) -> usize {
    let first = 1 << 60;
    (first..first + probes)
        .step_by(1 << 14)
        .map(|start| hits(filter, &keys(start..(start + (1 << 14)).min(first + probes))))
        .sum()
}

/// Asserts that the rate, measured on `builds` filters with `members` keys, is the model's.
#[track_caller]
fn assert_rate_follows_model(
    shape: impl Shape<Filter: Insert>,
    members: u64,
    builds: u64,
    probes: u64,
) {
    let excess = |seed| {
        let mut filter = shape.build(seed).unwrap();
        let rejected = filter
            .insert_batch(&keys(0..members))
            .map_or_else(|rejected| rejected.positions.len(), |()| 0);
        false_positives(&filter, probes) as f64 / probes as f64
            - shape.fp_rate(members - rejected as u64)
    };
    let excesses: Vec<f64> = (0..builds).map(excess).collect();
    let mean = excesses.iter().sum::<f64>() / builds as f64;
    let error = (excesses.iter().map(|each| (each - mean).powi(2)).sum::<f64>()
        / (builds * (builds - 1)) as f64)
        .sqrt();
    let rate = shape.fp_rate(members);
    assert!(
        mean.abs() <= 4.5 * error,
        "{mean:e} away from {rate:e}, with a standard error of {error:e}"
    );
    assert!(error < 0.02 * rate, "too few probes to test {rate:e}");
}

#[track_caller]
fn assert_near(value: f64, expected: f64, relative: f64) {
    assert!(
        (value / expected - 1.0).abs() <= relative,
        "{value:e} is not within {relative} of {expected:e}"
    );
}

/// The `nth` output of SplitMix64 from this seed, by its published definition.
fn split_mix(seed: u64, nth: u64) -> u64 {
    let mut z = seed.wrapping_add(nth.wrapping_mul(0x9e3779b97f4a7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
    z ^ (z >> 31)
}

/// The top half of the product.
fn scale(hash: u64, len: u64) -> u64 {
    ((u128::from(hash) * u128::from(len)) >> 64) as u64
}

#[test]
fn hashes_are_those_that_the_docs_name() {
    use filterbench_filters::KeyHash;
    // The first output of SplitMix64 from the seed 0, and XXH3 of no bytes.
    assert_eq!(split_mix(0, 1), 0xe220a8397b1dcdaf);
    assert_eq!(KeyHash::of("", 0), KeyHash(0x2d06800538d394c2));
    assert_eq!(KeyHash::of(42, 7), KeyHash(split_mix(42 ^ split_mix(7, 1), 0)));
    let spellings = [
        KeyHash::of(b"id", 3),
        KeyHash::of(String::from("id"), 3),
        KeyHash::of(vec![b'i', b'd'], 3),
    ];
    assert_eq!(spellings, [KeyHash::of("id", 3); 3]);
}

#[test]
fn clone_is_independent_and_clear_forgets() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        // One on the heap, and one on huge pages.
        for capacity in [100, 2_000_000] {
            let mut filter = F::new(capacity, 0.001).unwrap();
            filter.insert_batch(&keys(0..100)).unwrap();
            let copy = filter.clone();
            filter.clear();
            assert_eq!((hits(&filter, &keys(0..100)), hits(&copy, &keys(0..100))), (0, 100));
            assert_eq!(copy.as_bytes().len() as u64, copy.memory_bytes());
        }
    });
}

/// The oracle tests loop over these, and would pass with none.
#[test]
fn vector_levels_run_from_the_baseline_to_the_current_one() {
    let names: Vec<_> =
        filterbench_filters::VectorLevel::available().iter().map(|level| level.name()).collect();
    assert!(
        names[0] == "baseline"
            && names.contains(&filterbench_filters::VectorLevel::current().name())
    );
}
