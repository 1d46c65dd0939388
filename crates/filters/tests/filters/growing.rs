//! The growing filter: its target, its model, and that every way to fill it gives the same filter.

use std::collections::HashSet;

use filterbench_filters::Error;
use filterbench_filters::prelude::*;

use crate::{answers, assert_rate_follows_model, false_positives, hits, keys, split_mix};

#[test]
fn rate_stays_under_the_target_at_every_size() {
    for is_fast in [false, true] {
        let shape = Growing::builder().capacity(100).fp_target(0.02).fast(is_fast).shape().unwrap();
        let (mut filter, mut len) = (shape.build(3).unwrap(), 0);
        for next in [1, 100, 101, 3000, 70_000, 1_000_000] {
            filter.extend(len..next);
            len = next;
            assert!(
                false_positives(&filter, 200_000) < 4000 && filter.current_fp_rate() < 0.02,
                "{filter}"
            );
            assert_eq!(
                (hits(&filter, &keys(0..len)), filter.memory_bytes()),
                (len as usize, shape.memory_bytes_for(len)),
                "{filter}"
            );
        }
    }
}

#[test]
fn model_stays_under_any_target_up_to_the_limit() {
    for (start, target, keys) in [
        (1, 0.9, 1 << 40),
        (100, 0.01, 1 << 40),
        (1 << 30, 1e-6, 1 << 40),
        (1000, 1e-9, 9_000_000_000),
        (1, 1e-12, 9_000_000),
    ] {
        let shape = Growing::builder().capacity(start).fp_target(target).shape().unwrap();
        assert!(shape.fp_rate(keys) < target && shape.memory_bytes_for(keys) > keys / 2, "{shape}");
    }
}

#[test]
fn rate_follows_the_model() {
    assert_rate_follows_model(
        Growing::builder().capacity(500).fp_target(0.1).shape().unwrap(),
        30_000,
        12,
        100_000,
    );
    assert_rate_follows_model(
        Growing::builder().capacity(500).fp_target(0.1).fast(true).shape().unwrap(),
        9000,
        12,
        100_000,
    );
}

#[test]
fn batches_single_keys_and_a_reload_build_the_same_filter() {
    for (start, target, is_fast) in
        [(1, 0.3, false), (700, 1e-4, false), (50, 1e-11, false), (300, 0.05, true)]
    {
        let stream = Vec::from_iter((0..30_000).map(|n| split_mix(1, n) % (n / 2 + 1)));
        let mut single =
            Growing::builder().capacity(start).fp_target(target).fast(is_fast).build().unwrap();
        let (mut batched, mut seen) = (single.clone(), HashSet::new());
        for part in stream.chunks(4999) {
            let mut new = vec![true; part.len()];
            batched.insert_new_batch(part, &mut new);
            for (key, is_new) in part.iter().zip(new) {
                let was_found = single.contains(key);
                assert!(
                    single.insert_new(key) == is_new
                        && is_new != was_found
                        && (seen.insert(key) || !is_new)
                );
            }
            batched = Growing::from_bytes(&batched.to_bytes()).unwrap();
            assert!(batched == single, "{single}");
        }
        let (bytes, all) = (single.to_bytes(), keys(0..30_000));
        let expected = Vec::from_iter(all.iter().map(|key| single.contains(key)));
        assert!(
            answers(&single, &all) == expected
                && answers(&Growing::view(&bytes).unwrap(), &all) == expected
        );
    }
}

#[test]
fn repeats_and_a_full_layer_do_not_make_it_grow_but_a_hint_sizes_the_next_layer() {
    let mut filter = Growing::new(1000, 1e-6).unwrap();
    (0..3).for_each(|_| filter.extend(0..1000));
    assert_eq!((filter.layers(), filter.len()), (1, 1000));
    filter.set_next_capacity(50_000);
    filter.extend(0..51_000);
    assert!(filter.layers() == 2 && filter.current_fp_rate() < 1e-6);
}

#[test]
fn filter_that_cannot_grow_says_so_and_keeps_its_keys() {
    let mut filter = Growing::new(1000, 1e-9).unwrap();
    filter.set_memory_limit(filter.memory_bytes());
    assert_eq!(filter.insert_batch(&keys(0..1003)).unwrap_err().positions, [1000, 1001, 1002]);
    assert!(
        matches!(filter.try_insert_new(1000), Err(Error::OutOfMemory { .. }))
            && filter.try_insert_new(5) == Ok(false)
    );
    assert_eq!(hits(&filter, &keys(0..1003)), 1000);
}
