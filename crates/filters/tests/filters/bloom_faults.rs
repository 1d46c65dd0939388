//! Faults that Bloom filters in tutorials and libraries have, each with the right result.

use filterbench_filters::prelude::*;

use crate::{assert_near, false_positives, for_each_filter, hits, keys, split_mix};

#[test]
fn rate_holds_on_random_sequential_and_near_identical_keys() {
    fn rate(mut filter: impl Insert, keys: &[impl filterbench_filters::Key]) -> f64 {
        filter.insert_batch(&keys[..100_000]).unwrap();
        hits(&filter, &keys[100_000..]) as f64 / 900_000.0
    }
    let urls: Vec<_> = (0..1_000_000).map(|n| format!("https://example.com/item/{n:07}")).collect();
    let integers = [|n| split_mix(3, n), |n| n, |n| n << 40]
        .map(|key: fn(u64) -> u64| Vec::from_iter((0..1_000_000).map(key)));
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        let filter = F::new(100_000, 0.01).unwrap();
        let predicted = filter.shape().fp_rate(100_000);
        assert!(predicted <= 0.01);
        // Over four standard errors, with the blocked filters' spread from build to build.
        integers.iter().for_each(|keys| assert_near(rate(filter.clone(), keys), predicted, 0.08));
        assert_near(rate(filter, &urls), predicted, 0.08);
    });
}

#[test]
fn test_and_insert_takes_about_134_of_100k_distinct_keys_for_repeats() {
    let repeats = |seed| {
        let mut filter = Bloom::builder().bits(1_000_000).hashes(7).seed(seed).build().unwrap();
        (0..100_000).filter(|&key: &u64| !filter.insert_new(key)).count()
    };
    assert_near((0..20).map(repeats).sum::<usize>() as f64 / 20.0, 134.0, 0.07);
}

#[test]
fn batch_sees_its_own_inserts() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting] {
        for copies in [1, 500] {
            let (batch, mut new) = (["a", "b", "a"].repeat(copies), vec![false; 3 * copies]);
            F::new(100, 0.001).unwrap().insert_new_batch(&batch, &mut new);
            assert!(new[0] && new[1] && new[2..].iter().all(|new| !new));
        }
    });
}

#[test]
fn tiny_filters_have_no_floor_under_their_rate() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting] {
        for (capacity, target, probes) in [1, 2, 10, 100].map(|capacity| (capacity, 1e-7, 300_000)).into_iter().chain([(1000, 1e-9, 200_000_000)]) {
            let mut filter = F::new(capacity, target).unwrap();
            filter.insert_batch(&keys(0..capacity)).unwrap();
            assert!(false_positives(&filter, probes) <= 3, "{filter}");
        }
    });
}

#[test]
fn overload_accepts_every_key_and_raises_the_rate() {
    for (times, rate) in [(2, 0.157), (3, 0.436), (5, 0.832)] {
        let (mut filter, members) = (Bloom::new(100_000, 0.01).unwrap(), keys(0..times * 100_000));
        filter.insert_batch(&members).unwrap();
        assert_eq!(hits(&filter, &members), members.len());
        assert_near(filter.shape().fp_rate(times * 100_000), rate, 0.004);
        assert_near(false_positives(&filter, 1_000_000) as f64 / 1e6, rate, 0.015);
    }
}

#[test]
fn batch_reaches_counters_past_2_to_the_32() {
    let builder = Counting::builder().capacity(1 << 30).bits_budget(8.5).counter_bits(2).hashes(1);
    let mut filter = builder.build().unwrap();
    filter.insert_batch(&keys(0..1000)).unwrap();
    assert!(filter.shape().counters() > 1 << 32 && (0..1000).all(|key| filter.contains(key)));
}

#[test]
fn table_of_more_than_2_to_the_32_bits_is_used_whole() {
    let (bits, members) = (5 << 30, 4_000_000);
    let mut filter = Bloom::with_bits(bits, 1).unwrap();
    filter.insert_batch(&keys(0..members)).unwrap();
    assert!((0..members).step_by(1000).all(|key| filter.contains(key)));
    for fifth in filter.as_bytes().chunks(1 << 27) {
        let set = fifth
            .as_chunks()
            .0
            .iter()
            .map(|&word| u64::from_ne_bytes(word).count_ones())
            .sum::<u32>();
        assert_near(set.into(), members as f64 / 5.0, 0.01);
    }
    assert_near(
        false_positives(&filter, 10_000_000) as f64 / 1e7,
        members as f64 / bits as f64,
        0.05,
    );
}

#[test]
fn saturated_counter_loses_no_other_key() {
    for counter_bits in [2, 4] {
        let mut filter = Counting::builder()
            .capacity(100)
            .fp_target(0.1)
            .counter_bits(counter_bits)
            .build()
            .unwrap();
        filter.insert_batch(&keys(0..100)).unwrap();
        filter.insert_batch(&["often"; 100]).unwrap();
        assert_eq!(filter.remove_batch(&["often"; 100]), 100);
        assert_eq!(hits(&filter, &keys(0..100)), 100);
    }
}
