//! Faults that cuckoo filters in tutorials and libraries have, each with the right result.

use filterbench_filters::OnFull;
use filterbench_filters::prelude::*;
use rayon::prelude::*;

use crate::{
    answers, assert_near, assert_rate_follows_model, false_positives, for_each_filter, hits, keys,
};

const EVICTIONS: [Eviction; 2] = [Eviction::RandomWalk, Eviction::BreadthFirst];

/// Offers the keys, and returns those that the filter took.
fn accepted(filter: &mut impl Insert, offered: Vec<u64>) -> Vec<u64> {
    let rejected =
        filter.insert_batch(&offered).map_or_else(|rejected| rejected.positions, |()| Vec::new());
    offered
        .into_iter()
        .enumerate()
        .filter(|(i, _)| rejected.binary_search(i).is_err())
        .map(|(_, key)| key)
        .collect()
}

#[test]
fn no_key_vanishes_at_any_table_size() {
    for buckets in (1..=1000).chain([99_991, 262_147]) {
        for eviction in EVICTIONS {
            let mut filter =
                Cuckoo::builder().slots(4 * buckets).eviction(eviction).build().unwrap();
            let members = accepted(&mut filter, keys(0..buckets * 19 / 5));
            assert!(members.len() as u64 >= 3 * buckets);
            assert_eq!(hits(&filter, &members), members.len(), "{filter}");
        }
    }
}

#[test]
fn failed_insert_keeps_every_earlier_key() {
    for_each_filter!(F in [Cuckoo, SemiSorted, Windowed] {
        for (eviction, max_swaps) in EVICTIONS.into_iter().flat_map(|eviction| [0, 1, 500].map(|swaps| (eviction, swaps))) {
            let mut filter = F::builder().capacity(5000).eviction(eviction).max_swaps(max_swaps).build().unwrap();
            let members = accepted(&mut filter, keys(0..10_000));
            assert!(members.len() < 6000);
            assert_eq!((hits(&filter, &members), filter.len()), (members.len(), members.len() as u64));
        }
    });
}

#[test]
fn one_key_fits_twice_the_bucket_size_and_then_fails_harmlessly() {
    for_each_filter!(F in [Cuckoo, SemiSorted, Windowed] {
        for eviction in EVICTIONS {
            let mut filter = F::builder().capacity(1000).eviction(eviction).build().unwrap();
            filter.insert_batch(&keys(0..500)).unwrap();
            let copies = (0..20).filter(|_| filter.insert("often").is_ok()).count();
            assert_eq!(copies as u32, 2 * filter.shape().bucket_size());
            assert_eq!(hits(&filter, &keys(0..500)), 500);
            filter.insert_batch(&["twice", "twice"]).unwrap();
            assert!(filter.remove("twice") && filter.contains("twice"));
            assert!(filter.remove("twice") && !filter.contains("twice"));
        }
    });
}

#[test]
fn fingerprints_are_uniform_and_independent_of_the_bucket() {
    let shape =
        |bits, slots| Cuckoo::builder().slots(slots).fingerprint_bits(bits).shape().unwrap();
    let mut filter = shape(8, 400_000).build(1).unwrap();
    filter.insert_batch(&keys(0..380_000)).unwrap();
    assert_near(false_positives(&filter, 4_000_000) as f64 / 4e6, 0.0294, 0.012);
    for bits in 2..=4 {
        assert_rate_follows_model(shape(bits, 40_000), 12_000, 30, 50_000);
    }
    // With 32 bits the model expects 0.02 hits. If 24 of them repeated the bucket, there would be 100,000.
    let mut filter =
        Cuckoo::builder().slots(1 << 24).bucket_size(1).fingerprint_bits(32).build().unwrap();
    filter.insert_batch(&keys(0..4_000_000)).unwrap();
    assert!(false_positives(&filter, 50_000_000) <= 2);
}

#[test]
fn table_of_more_than_2_to_the_32_bits_is_used_whole() {
    let mut filter = Cuckoo::builder().slots(40 << 24).fingerprint_bits(8).build().unwrap();
    filter.insert_batch(&keys(0..2_000_000)).unwrap();
    assert!(answers(&filter, &keys(0..2_000_000)).into_iter().all(|found| found));
    for fifth in filter.as_bytes().chunks(1 << 27) {
        assert_near(fifth.iter().filter(|&&slot| slot != 0).count() as f64, 400_000.0, 0.01);
    }
}

#[test]
fn stated_capacity_fits_at_every_size() {
    let capacities: Vec<u64> =
        (1..=2000).chain((1..=200).map(|n| 2000 + 17 * n + n * n / 8)).collect();
    capacities.par_iter().for_each(|&capacity| {
        let (shape, members) = (
            Cuckoo::builder().capacity(capacity).fp_target(0.01).shape().unwrap(),
            keys(0..capacity),
        );
        for seed in 0..100 {
            assert!(
                shape.build(seed).unwrap().insert_batch(&members).is_ok(),
                "{shape}, seed {seed}"
            );
        }
    });
}

#[test]
fn stated_capacity_fits_for_every_layout_and_rule() {
    for_each_filter!(F in [Cuckoo, SemiSorted, Windowed] {
        for (bucket_size, eviction) in (2..=8).flat_map(|size| EVICTIONS.map(|eviction| (size, eviction))) {
            for capacity in (1..100).chain([300, 1000, 5000, 100_000]) {
                let builder = F::builder().capacity(capacity).fp_target(0.5).bucket_size(bucket_size).eviction(eviction);
                let Ok(shape) = builder.shape() else { break };
                for seed in 0..(3000 / capacity).max(1) {
                    assert!(shape.build(seed).unwrap().insert_batch(&keys(0..capacity)).is_ok(), "{shape}, {eviction:?}, seed {seed}");
                }
            }
        }
    });
}

#[test]
fn windows_of_two_slots_fill_past_95_percent() {
    let (mut filter, mut attempts) =
        (Windowed::builder().slots(1 << 18).build().unwrap(), Vec::new());
    filter.insert_in_order(&keys(0..1 << 18), OnFull::Stop, &mut attempts);
    assert!((0.95..0.965).contains(&filter.load_factor()), "{filter}");
    assert_eq!(attempts.len() as u64, filter.len() + 1);
}

#[test]
fn semi_sorting_halves_the_rate_in_the_same_memory() {
    let mut plain = Cuckoo::builder().slots(400_000).fingerprint_bits(12).build().unwrap();
    let mut sorted = SemiSorted::builder().slots(400_000).fingerprint_bits(13).build().unwrap();
    plain.insert_batch(&keys(0..376_000)).and(sorted.insert_batch(&keys(0..376_000))).unwrap();
    assert_eq!(plain.memory_bytes(), sorted.memory_bytes());
    assert_near(
        false_positives(&sorted, 20_000_000) as f64 / false_positives(&plain, 20_000_000) as f64,
        0.5,
        0.04,
    );
}
