//! The cuckoo family against a naive filter: a map that counts the copies of each fingerprint in each
//! pair of buckets. Whatever evictions do, that decides every answer.

use std::collections::HashMap;

use filterbench_filters::prelude::*;
use filterbench_filters::{Fill, KeyHash, OnFull, VectorLevel};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rayon::prelude::*;

use crate::{answers, scale, split_mix};

const SEED: u64 = 5;

struct Naive {
    buckets: u64,
    fingerprints: u64,
    copies: HashMap<(u64, u64, u64), u64>,
}

impl Naive {
    fn new(buckets: u64, bits: u32) -> Self {
        Self { buckets, fingerprints: (1 << bits) - 1, copies: HashMap::new() }
    }

    /// The fingerprint, the first bucket and the second.
    fn locate(&self, key: &KeyHash) -> (u64, u64, u64) {
        let first = scale(key.0, self.buckets);
        let fingerprint =
            1 + scale(key.0.wrapping_mul(self.buckets) >> 32 << 32, self.fingerprints);
        let spread =
            u64::from((fingerprint as u32).wrapping_mul(0x9e3779b1) ^ split_mix(SEED, 1) as u32);
        let mixed = (spread.pow(2) >> 16) as u32;
        let offset =
            scale(u64::from(mixed) << 32, self.buckets) | u64::from(self.buckets.is_multiple_of(2));
        (fingerprint, first, (offset + self.buckets - first) % self.buckets)
    }

    fn copies(&mut self, key: &KeyHash) -> &mut u64 {
        let (fingerprint, first, second) = self.locate(key);
        self.copies.entry((fingerprint, first.min(second), first.max(second))).or_default()
    }

    fn remove(&mut self, key: &KeyHash) -> bool {
        let copies = self.copies(key);
        std::mem::replace(copies, copies.saturating_sub(1)) > 0
    }
}

fn hashes(count: u64) -> Vec<KeyHash> {
    // The first falls in the last bucket, whose loads end at the table's end.
    [u64::MAX].into_iter().chain((1..count).map(|n| split_mix(9, n))).map(KeyHash).collect()
}

/// Overfills a filter, removes keys and fills it again, in every way and at every vector level.
macro_rules! compare {
    ($filter:ident, $slots:expr, $bucket_size:expr, $bits:expr, $place_bits:expr) => {
        for eviction in [Eviction::RandomWalk, Eviction::BreadthFirst] {
            let builder =
                $filter::builder().slots($slots).bucket_size($bucket_size).fingerprint_bits($bits);
            let shape = builder.max_swaps(30).eviction(eviction).shape().unwrap();
            let (keys, third) = (hashes(1800), 300);
            let mut tables = Vec::new();
            for level in VectorLevel::available() {
                let (mut filter, mut naive) =
                    (shape.build(SEED).unwrap(), Naive::new(shape.buckets(), $bits - $place_bits));
                filter.set_vector_level(level);
                for round in keys.chunks(3 * third) {
                    let rejected = filter
                        .insert_batch(&round[..third])
                        .map_or_else(|rejected| rejected.positions, |()| Vec::new());
                    let mut accepted: Vec<_> =
                        (0..third).map(|i| rejected.binary_search(&i).is_err()).collect();
                    let mut attempts = Vec::new();
                    filter.insert_in_order(
                        &round[third..2 * third],
                        OnFull::Continue,
                        &mut attempts,
                    );
                    accepted.extend(attempts.iter().map(|attempt| attempt.accepted));
                    accepted
                        .extend(round[2 * third..].iter().map(|key| filter.insert(key).is_ok()));
                    round
                        .iter()
                        .zip(accepted)
                        .for_each(|(key, accepted)| *naive.copies(key) += u64::from(accepted));

                    let expected: Vec<_> = keys.iter().map(|key| *naive.copies(key) > 0).collect();
                    assert_eq!(answers(&filter, &keys), expected, "{filter} at {level}");
                    assert!(
                        keys.iter().map(|key| filter.contains(key)).eq(expected),
                        "{filter} at {level}"
                    );

                    let bytes = crate::at_an_odd_address(&filter);
                    let mut view = $filter::view(&bytes[1..]).unwrap();
                    view.set_vector_level(level);
                    assert!(
                        answers(&view, &keys) == answers(&filter, &keys)
                            && view.len() == filter.len()
                            && view == filter
                    );
                    assert!(keys.iter().all(|key| view.contains(key) == (*naive.copies(key) > 0)));

                    assert!(
                        round[..100].iter().all(|key| filter.remove(key) == naive.remove(key)),
                        "{filter} at {level}"
                    );
                    let leaving = &keys[200..700];
                    assert_eq!(
                        filter.remove_batch(leaving),
                        leaving.iter().filter(|key| naive.remove(key)).count()
                    );
                    assert_eq!(
                        filter.len(),
                        naive.copies.values().sum::<u64>(),
                        "{filter} at {level}"
                    );
                }
                tables.push(filter.as_bytes().to_vec());
                keys.iter().for_each(|key| while filter.remove(key) {});
                assert!(
                    filter.is_empty() && filter.as_bytes().iter().all(|&byte| byte == 0),
                    "{filter} at {level}"
                );
            }
            assert!(
                tables.iter().all(|table| *table == tables[0]),
                "{shape} differs between vector levels"
            );
        }
    };
}

#[test]
fn all_248_shapes_agree_with_the_naive_filter_at_every_vector_level() {
    (2..=32_u32).into_par_iter().for_each(|bits| {
        for bucket_size in 1..=8 {
            let buckets = 500 / bucket_size + bits % 2;
            compare!(Cuckoo, u64::from(buckets * bucket_size), bucket_size, bits, 0);
        }
    });
}

#[test]
fn semi_sorted_and_windowed_shapes_agree_with_the_naive_filter_at_every_vector_level() {
    (4..=32_u32).into_par_iter().for_each(|bits| {
        compare!(SemiSorted, u64::from(500 + 4 * (bits % 2)), 4, bits, 0);
        for (bucket_size, place_bits) in [(2, 1), (3, 2), (4, 2)] {
            compare!(Windowed, u64::from(500 + bits % 2), bucket_size, bits, place_bits);
        }
    });
}

/// Those above 24 MiB.
#[test]
fn tables_that_are_prefetched_agree_with_the_naive_filter() {
    compare!(Cuckoo, 1 << 24, 4, 13, 0);
    compare!(Cuckoo, 1 << 23, 8, 31, 0);
    compare!(SemiSorted, 1 << 24, 4, 19, 0);
    compare!(Windowed, 1 << 24, 2, 13, 1);
}

/// Gives the key a slot among its choices, moving other keys as needed (Kuhn's algorithm).
fn seat(
    key: usize,
    choices: &[Vec<usize>],
    seats: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = choices[key].iter().find(|&&slot| {
        !std::mem::replace(&mut tried[slot], true)
            && seats[slot].is_none_or(|other| seat(other, choices, seats, tried))
    });
    free.map(|&slot| seats[slot] = Some(key)).is_some()
}

#[test]
fn search_finds_room_exactly_when_the_keys_can_be_arranged() {
    macro_rules! fill {
        ($filter:ident, $size:expr, $place_bits:expr, $stride:expr) => {
            let builder = $filter::builder().slots(24).bucket_size($size).fingerprint_bits(12);
            let shape = builder.max_swaps(20_000).eviction(Eviction::BreadthFirst).shape().unwrap();
            let naive = Naive::new(shape.buckets(), 12 - $place_bits);
            let slots = |bucket: u64| (bucket as usize * $stride..).take($size);
            for keys in hashes(26 * 300).chunks(26) {
                let (mut filter, mut seats) = (shape.build(SEED).unwrap(), [None; 24]);
                let spots = keys.iter().map(|key| naive.locate(key));
                let choices: Vec<Vec<_>> = spots
                    .map(|(_, first, second)| slots(first).chain(slots(second)).collect())
                    .collect();
                for (number, key) in keys.iter().enumerate() {
                    let fits = seat(number, &choices, &mut seats, &mut [false; 24]);
                    assert_eq!(filter.insert(key).is_ok(), fits, "{filter}");
                }
            }
        };
    }
    fill!(Cuckoo, 2, 0, 2);
    fill!(SemiSorted, 4, 0, 4);
    fill!(Windowed, 2, 1, 1);
    fill!(Windowed, 3, 2, 1);
    fill!(Windowed, 4, 2, 1);
}

#[test]
fn search_counts_the_keys_that_it_moves() {
    let builder =
        Cuckoo::builder().slots(400).fingerprint_bits(32).eviction(Eviction::BreadthFirst);
    let (mut filter, mut attempts) = (builder.build().unwrap(), Vec::new());
    for key in hashes(400) {
        let before = filter.as_bytes().to_vec();
        filter.insert_in_order(&[key], OnFull::Stop, &mut attempts);
        let changed =
            before.chunks(4).zip(filter.as_bytes().chunks(4)).filter(|(old, new)| old != new);
        let attempt = attempts[attempts.len() - 1];
        assert_eq!(changed.count() as u32, attempt.swaps + u32::from(attempt.accepted));
    }
    assert!(attempts.iter().any(|attempt| attempt.swaps > 1));
}

#[test]
fn without_swaps_each_rule_picks_the_bucket_that_it_names() {
    for (bucket_size, bits) in (1..=8).flat_map(|size| (2..=32).map(move |bits| (size, bits))) {
        for eviction in [Eviction::RandomWalk, Eviction::BreadthFirst] {
            let builder = Cuckoo::builder()
                .slots(51 * u64::from(bucket_size))
                .bucket_size(bucket_size)
                .fingerprint_bits(bits);
            let mut filter = builder.max_swaps(0).eviction(eviction).seed(SEED).build().unwrap();
            let (naive, mut used) = (Naive::new(51, bits), [0; 51]);
            for key in hashes(500) {
                let (_, first, second) = naive.locate(&key);
                let (first, second) = (first as usize, second as usize);
                let bucket = match eviction {
                    Eviction::RandomWalk if used[first] < bucket_size => first,
                    Eviction::BreadthFirst if used[first] <= used[second] => first,
                    _ => second,
                };
                assert_eq!(filter.insert(key).is_ok(), used[bucket] < bucket_size, "{filter}");
                used[bucket] = bucket_size.min(used[bucket] + 1);
            }
        }
    }
}

#[test]
fn random_walk_batches_build_the_table_that_single_inserts_do() {
    // Batches too short to be staged, long ones, and a table whose walks are scouted.
    for (slots, len) in [(4000, 7), (4000, 5000), (2_800_000, 100_000)] {
        let shape =
            Cuckoo::builder().slots(slots).fingerprint_bits(13).max_swaps(5).shape().unwrap();
        let (mut batch, mut single) = (shape.build(1).unwrap(), shape.build(1).unwrap());
        let mut failures = 0;
        for keys in hashes(slots * 9 / 10).chunks(len) {
            let rejected =
                batch.insert_batch(keys).err().map_or(Vec::new(), |rejected| rejected.positions);
            failures += rejected.len();
            assert!((0..keys.len()).filter(|&i| single.insert(keys[i]).is_err()).eq(rejected));
        }
        assert!(failures > 0 && !batch.is_empty() && batch.as_bytes() == single.as_bytes());
        assert_eq!(batch.fill(), Some(Fill::Slots { used: single.len(), total: slots }));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_sequence_on_a_tiny_table_agrees_with_the_naive_filter(
        (buckets, bucket_size, bits) in (1..12_u64, 2..=4_u32, 4..=32_u32),
        (max_swaps, breadth_first) in (0..40_u32, any::<bool>()),
        steps in prop::collection::vec((prop::bool::weighted(0.7), 0..60_usize), 0..300),
    ) {
        let (keys, eviction) = (hashes(60), if breadth_first { Eviction::BreadthFirst } else { Eviction::RandomWalk });
        macro_rules! play {
            ($filter:ident, $bucket_size:expr, $place_bits:expr) => {
                let builder = $filter::builder().slots(buckets * u64::from($bucket_size)).bucket_size($bucket_size);
                let mut filter = builder.fingerprint_bits(bits).max_swaps(max_swaps).eviction(eviction).seed(SEED).build()?;
                let mut naive = Naive::new(filter.shape().buckets(), bits - $place_bits);
                for &(inserts, key) in &steps {
                    let (key, before) = (&keys[key], filter.as_bytes().to_vec());
                    if !inserts {
                        prop_assert_eq!(filter.remove(key), naive.remove(key));
                    } else if filter.insert(key).is_ok() {
                        *naive.copies(key) += 1;
                    } else {
                        prop_assert_eq!(filter.as_bytes(), before);
                    }
                    prop_assert!(keys.iter().all(|key| filter.contains(key) == (*naive.copies(key) > 0)));
                }
            };
        }
        play!(Cuckoo, bucket_size - 1, 0);
        play!(SemiSorted, 4_u32, 0);
        play!(Windowed, bucket_size, bucket_size.div_ceil(2));
    }
}
