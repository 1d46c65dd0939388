//! What constructors derive, and what they refuse.

use filterbench_filters::Error;
use filterbench_filters::prelude::*;

use crate::{assert_near, for_each_filter};

fn bits_per_key(shape: impl Shape, keys: u64) -> f64 {
    8.0 * shape.memory_bytes() as f64 / keys as f64
}

#[test]
fn sizes_do_not_round_to_a_power_of_two() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        let size = |keys| bits_per_key(F::builder().capacity(keys).fp_target(0.001).shape().unwrap(), keys);
        [(1 << 20) - 1, (1 << 20) + 1, 1_500_000].into_iter().for_each(|keys| assert_near(size(keys), size(1 << 20), 0.01));
    });
}

#[test]
fn bloom_gets_the_smallest_table_that_meets_its_target() {
    let shape = Bloom::builder().capacity(1000).fp_target(0.01).shape().unwrap();
    assert_eq!((shape.bits(), shape.hashes()), (9600, 7));
    for (keys, target) in [1, 7, 1000, 123_456]
        .into_iter()
        .flat_map(|keys| [0.3, 0.01, 1e-9].map(|target| (keys, target)))
    {
        let shape = Bloom::builder().capacity(keys).fp_target(target).shape().unwrap();
        assert!(shape.fp_rate(keys) <= target);
        let smaller = (1..=64).filter_map(|hashes| {
            Bloom::builder().bits(shape.bits() - 8).hashes(hashes).shape().ok()
        });
        assert!(smaller.into_iter().all(|smaller| smaller.fp_rate(keys) > target), "{shape}");
    }
}

#[test]
fn loose_targets_get_one_probe() {
    for target in [0.5, 0.9] {
        assert_eq!(
            Bloom::builder().capacity(100_000).fp_target(target).shape().unwrap().hashes(),
            1
        );
    }
}

#[test]
fn split_block_is_sized_by_its_own_model() {
    for (target, expected) in [(1e-2, 10.5), (1e-3, 16.9), (1e-4, 26.4)] {
        assert_near(
            bits_per_key(
                SplitBlock::builder().capacity(1_000_000).fp_target(target).shape().unwrap(),
                1_000_000,
            ),
            expected,
            0.004,
        );
    }
}

#[test]
fn cuckoo_gets_the_narrowest_fingerprint_that_meets_its_target_and_fits() {
    let bits = |keys, size, target| {
        Cuckoo::builder()
            .capacity(keys)
            .bucket_size(size)
            .fp_target(target)
            .shape()
            .unwrap()
            .fingerprint_bits()
    };
    assert_eq!([bits(1_000_000, 4, 1e-3), bits(1_000_000, 4, 1e-4)], [13, 17]);
    // 9 bits would meet the target, but five of so many keys would share a fingerprint and two buckets.
    assert!(bits(100_000_000, 2, 0.01) > 11);
    assert_eq!(Cuckoo::builder().capacity(1000).shape().unwrap().fingerprint_bits(), 16);
}

#[test]
fn default_slots_depend_on_neither_width_nor_max_swaps() {
    let builder = Cuckoo::builder().capacity(50_000);
    let slots = builder.shape().unwrap().slots();
    for other in [
        builder.clone().fingerprint_bits(2),
        builder.clone().max_swaps(0),
        builder.clone().fp_target(1e-6),
    ] {
        assert_eq!(other.shape().unwrap().slots(), slots);
    }
    assert!((50_000..50_008).contains(&Cuckoo::builder().slots(slots).shape().unwrap().capacity()));
}

#[test]
fn budget_is_kept_and_spent() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        for budget in [13.0, 14.6, 19.2, 40.0] {
            let spent = bits_per_key(F::builder().capacity(100_000).bits_budget(budget).shape().unwrap(), 100_000);
            assert!(spent <= budget && spent > budget - 0.01, "{spent} of {budget}");
        }
        assert!(matches!(F::builder().capacity(10).bits_budget(0.5).shape(), Err(Error::BudgetTooSmall { .. })));
    });
}

#[test]
fn explicit_shape_is_used_as_given() {
    let shape = Cuckoo::builder()
        .capacity(1000)
        .fp_target(1e-9)
        .design_load(1.0 / 1.2)
        .fingerprint_bits(3)
        .shape()
        .unwrap();
    assert_eq!((shape.slots(), shape.fingerprint_bits()), (1200, 3));
    let shape = Bloom::builder().capacity(1000).fp_target(1e-9).bits(9586).shape().unwrap();
    assert_eq!((shape.bits(), shape.hashes()), (9586, 7));
}

#[test]
fn absurd_sizes_get_an_error_that_names_the_value_and_the_limit() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        let message = |keys, target| F::new(keys, target).unwrap_err().to_string();
        assert_eq!(message(0, 0.01), "capacity must be from 1 to 1099511627776, not 0");
        assert_eq!(message(1 << 60, 0.01), "capacity must be from 1 to 1099511627776, not 1152921504606846976");
        for target in [0.0, 1.0, -1.0, f64::NAN] {
            assert_eq!(message(1000, target), format!("fp_target must be above 0 and below 1, not {target}"));
        }
        assert!(message(1000, 1e-30).starts_with("fp_target 1e-30 is out of reach: for this many keys the limit is "));
        assert!(F::builder().capacity(1000).bits_budget(f64::NAN).shape().is_err());
        assert!(F::builder().shape().is_err());
    });
    let message = |builder: filterbench_filters::Builder<
        filterbench_filters::cuckoo::CuckooShape<filterbench_filters::cuckoo::PlainBuckets>,
    >| builder.shape().unwrap_err().to_string();
    assert_eq!(
        message(Cuckoo::builder().slots(4 << 32)),
        "slots must be from 4 to 17179869180, not 17179869184"
    );
    assert!(
        message(Cuckoo::builder().capacity(1 << 36))
            .ends_with("68719476736 needs a larger table than the limit of 4294967295 buckets")
    );
    assert_eq!(
        message(Cuckoo::builder().slots(10)),
        "slots must be a multiple of bucket_size 4, such as 12, not 10"
    );
    assert_eq!(
        message(Cuckoo::builder().capacity(9).fingerprint_bits(40)),
        "fingerprint_bits must be from 2 to 32, not 40"
    );
    assert_eq!(
        message(Cuckoo::builder().capacity(9).bucket_size(0)),
        "bucket_size must be from 1 to 8, not 0"
    );
    assert!(Cuckoo::builder().capacity(9).design_load(1e-300).shape().is_err());
    assert_eq!(
        Bloom::with_bits(100, 0).unwrap_err().to_string(),
        "hashes must be from 1 to 64, not 0"
    );
}
