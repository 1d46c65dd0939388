//! Unions, intersections, and what a table tells of its keys.

use filterbench_filters::prelude::*;

use crate::{assert_near, false_positives, for_each_filter, hits, keys};

#[test]
fn union_is_the_filter_of_all_inserts_and_intersection_keeps_the_common_keys() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting] {
        let of = |keys: &[u64]| {
            let mut filter = F::new(3001, 0.01).unwrap();
            filter.extend(keys);
            filter
        };
        let (a, b) = (of(&keys(0..2000)), of(&keys(1000..3000)));
        let (mut union, mut common) = (a.clone(), a.clone());
        union.union(&F::view(&b.to_bytes()).unwrap()).unwrap();
        assert!(union == of(&[keys(0..2000), keys(1000..3000)].concat()) && union != a);
        common.intersect(&b).unwrap();
        let all = keys(0..9000);
        assert!(all.iter().all(|key| common.contains(key) == (a.contains(key) && b.contains(key))));
    });
}

#[test]
fn merged_counters_saturate_and_still_remove() {
    for width in [2, 3, 4, 13] {
        let empty =
            Counting::builder().capacity(500).fp_target(0.01).counter_bits(width).build().unwrap();
        let (mut a, mut b, mut both) = (empty.clone(), empty.clone(), empty);
        a.extend(0..500);
        b.extend(0..500);
        both.extend((0..500).chain(0..500));
        a.union(&b).unwrap();
        assert!(
            a == both && a.remove_batch(&keys(0..500)) == 500 && hits(&a, &keys(0..500)) == 500
        );
    }
}

#[test]
fn unlike_filters_are_not_merged() {
    let builder = Bloom::builder().bits(800).hashes(3);
    let mut filter = builder.build().unwrap();
    for (other, cause) in [
        (
            builder.clone().hashes(4),
            "shapes (bloom: m = 800 bits, k = 3; bloom: m = 800 bits, k = 4)",
        ),
        (builder.clone().seed(1), "seeds"),
        (builder.clone().hash(HashFunction::Quick), "hash functions (standard and quick)"),
    ] {
        let other = other.build().unwrap();
        let message = format!("the filters cannot be merged, since they have different {cause}");
        assert_eq!(
            [filter.union(&other), filter.intersect(&other)]
                .map(|result| result.unwrap_err().to_string()),
            [message.clone(), message]
        );
        assert!(filter != other);
    }
}

#[test]
fn estimates_match_the_keys_and_the_measured_rate() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed, Growing] {
        let mut filter = F::new(50_000, 0.1).unwrap();
        assert_eq!((filter.estimated_len().to_string(), filter.current_fp_rate()), ("0".into(), 0.0));
        filter.try_extend(0..48_000).unwrap();
        assert_near(filter.estimated_len(), 48_000.0, 0.015);
        assert_near(filter.current_fp_rate(), false_positives(&filter, 4_000_000) as f64 / 4e6, 0.035);
    });
    let mut words =
        Blocked::builder().capacity(9000).bits_budget(6.0).block_bits(64).build().unwrap();
    words.extend((0..9000).chain(0..9000));
    assert_near(words.estimated_len(), 9000.0, 0.03);
    assert_near(words.current_fp_rate(), false_positives(&words, 1_000_000) as f64 / 1e6, 0.02);
    words.extend(0..9_000_000);
    assert_eq!((words.estimated_len(), words.current_fp_rate()), (f64::INFINITY, 1.0));
}
