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

#[test]
fn tables_reach_one_tebibyte_and_no_further() {
    for_each_filter!(F in [Bloom, Blocked, Counting] {
        let within = |bits_per_key| F::builder().capacity(1 << 40).bits_budget(bits_per_key).hashes(1).shape();
        assert_near(within(8.0).unwrap().memory_bytes() as f64, 2_f64.powi(40), 1e-9);
        assert!(within(8.01).unwrap_err().to_string().ends_with("the limit of 1099511627776 bytes"));
    });
}

#[test]
fn shapes_display_their_parameters() {
    assert_eq!(
        SplitBlock::builder().capacity(32).bits_budget(16.0).shape().unwrap().to_string(),
        "split-block: m = 512 bits in 2 blocks, k = 8"
    );
    for_each_filter!(F in [Blocked, Counting] {
        let shape = F::builder().capacity(64).bits_budget(16.0).hashes(3).shape().unwrap();
        assert!(shape.to_string().contains("k = 3"), "{shape}");
    });
}

#[test]
fn budget_must_be_a_positive_number_and_loses_no_byte_to_rounding() {
    for budget in [0.0, -1.0, f64::INFINITY] {
        let message =
            Bloom::builder().capacity(9).bits_budget(budget).shape().unwrap_err().to_string();
        assert_eq!(message, format!("bits_budget must be a finite number above 0, not {budget}"));
    }
    for tenths in 10..400_u64 {
        let shape = Bloom::builder()
            .capacity(3000)
            .bits_budget(tenths as f64 / 10.0)
            .hashes(1)
            .shape()
            .unwrap();
        assert_eq!(shape.memory_bytes(), tenths * 300 / 8);
    }
}

#[test]
fn default_loads_are_those_that_the_manual_gives() {
    let percent = |slots: u64| (1e8 / slots as f64).round();
    let plain = [1, 2, 3, 4, 5, 6, 7, 8]
        .map(|size| Cuckoo::builder().capacity(1_000_000).bucket_size(size));
    assert_eq!(
        plain.map(|builder| percent(builder.shape().unwrap().slots())),
        [45.0, 83.0, 90.0, 93.0, 95.0, 96.0, 96.0, 97.0]
    );
    let windows = [2, 3, 4].map(|size| Windowed::builder().capacity(1_000_000).bucket_size(size));
    assert_eq!(
        windows.map(|builder| percent(builder.shape().unwrap().slots())),
        [95.0, 98.0, 99.0]
    );
}

/// No quick test can see a risk of 1e-6. These are sizes of the rule that `examples/capacity_risk.rs`
/// has tested, so a change to them calls for running that again.
#[test]
fn small_tables_keep_the_sizes_whose_risk_was_measured() {
    macro_rules! sizes {
        ($filter:ty, $bucket_size:literal) => {
            [2, 9, 12, 40, 100, 400, 10_000].map(|capacity| {
                let shape = <$filter>::builder()
                    .capacity(capacity)
                    .bucket_size($bucket_size)
                    .fp_target(0.9)
                    .shape()
                    .unwrap();
                (shape.slots(), shape.fingerprint_bits())
            })
        };
    }
    assert_eq!(
        sizes!(Cuckoo, 1),
        [(2, 6), (116, 6), (128, 6), (222, 8), (402, 10), (1198, 11), (23588, 12)]
    );
    assert_eq!(
        sizes!(Cuckoo, 2),
        [(4, 6), (60, 7), (72, 8), (168, 9), (300, 10), (720, 12), (12172, 10)]
    );
    assert_eq!(
        sizes!(Cuckoo, 4),
        [(8, 6), (24, 6), (32, 7), (80, 7), (136, 8), (472, 7), (10816, 6)]
    );
    assert_eq!(
        sizes!(Cuckoo, 8),
        [(16, 6), (16, 6), (16, 6), (64, 6), (128, 6), (448, 6), (10416, 6)]
    );
    assert_eq!(
        sizes!(Windowed, 2),
        [(3, 7), (53, 9), (63, 9), (133, 10), (225, 11), (501, 12), (10753, 10)]
    );
    assert_eq!(
        sizes!(Windowed, 4),
        [(5, 8), (19, 8), (23, 9), (57, 8), (125, 8), (449, 8), (10283, 8)]
    );
}

#[test]
fn typical_fill_is_within_a_percent_of_where_fills_end() {
    for_each_filter!(F in [Cuckoo, Windowed] {
        for bucket_size in 2..=8 {
            let Ok(shape) = F::builder().capacity(4000).bucket_size(bucket_size).shape() else { continue };
            let fill = |seed| {
                let mut filter = shape.build(seed).unwrap();
                (0..).take_while(|key| filter.insert(key).is_ok()).count() as f64
            };
            assert_near((0..6).map(fill).sum::<f64>() / 6.0, shape.typical_fill() as f64, 0.01);
        }
    });
}

#[test]
fn any_two_of_capacity_slots_and_load_give_the_third() {
    let size = |builder: filterbench_filters::Builder<_>| {
        let shape: filterbench_filters::cuckoo::CuckooShape<
            filterbench_filters::cuckoo::PlainBuckets,
        > = builder.shape().unwrap();
        (shape.capacity(), shape.slots())
    };
    assert_eq!(size(Cuckoo::builder().slots(1000).design_load(0.9)), (900, 1000));
    assert_eq!(size(Cuckoo::builder().capacity(1000).design_load(1.0 / 1.2)), (1000, 1200));
    assert_eq!(size(Cuckoo::builder().capacity(1001).design_load(1.0)), (1001, 1004));
    // Slots alone take the most keys whose default table is no larger.
    let (most, _) = size(Cuckoo::builder().slots(8000));
    assert!(
        size(Cuckoo::builder().capacity(most)).1 <= 8000
            && size(Cuckoo::builder().capacity(most + 1)).1 > 8000
    );
    for load in [0.0, -0.5, 1.01] {
        assert!(
            Cuckoo::builder()
                .slots(8)
                .design_load(load)
                .shape()
                .is_err_and(|error| error.to_string().starts_with("design_load"))
        );
    }
    assert_eq!(Cuckoo::builder().slots(8).seed(5).build().unwrap().seed(), 5);
}

#[test]
fn bloom_family_says_whether_the_keys_the_rate_or_the_budget_is_at_fault() {
    let too_large = |capacity, limit| Error::TooLarge { capacity, limit, unit: "bytes" };
    let blocks = SplitBlock::builder().capacity(1 << 37);
    assert_eq!(blocks.clone().fp_target(0.01).shape(), Err(too_large(1 << 37, (1 << 36) - 32)));
    assert_eq!(blocks.clone().bits_budget(4.1).shape(), Err(too_large(1 << 37, (1 << 36) - 32)));
    // Below the floor that the hash sets, more memory would not help.
    assert!(matches!(blocks.fp_target(1e-12).shape(), Err(Error::TargetTooLow { .. })));
    // Few keys, and a rate above that floor, which blocks of one word cannot reach.
    let words = Blocked::builder().block_bits(64).hashes(1).capacity(100_000).fp_target(1e-12);
    assert!(matches!(words.shape(), Err(Error::TargetTooLow { .. })));
    let small = SplitBlock::builder().capacity(10).bits_budget(25.0).shape();
    assert_eq!(small, Err(Error::BudgetTooSmall { budget: 25.0, needed: 25.6 }));
}

#[test]
fn shapes_give_back_their_parameters() {
    let counting = Counting::builder()
        .capacity(100)
        .bits_budget(24.0)
        .counter_bits(3)
        .hashes(5)
        .shape()
        .unwrap();
    assert_eq!((counting.counters(), counting.counter_bits(), counting.hashes()), (800, 3, 5));
    let blocked =
        Blocked::builder().capacity(64).bits_budget(10.0).block_bits(64).hashes(3).shape().unwrap();
    assert_eq!((blocked.bits(), blocked.block_bits(), blocked.hashes()), (640, 64, 3));
}

#[test]
fn cuckoo_budget_changes_only_what_was_left_open() {
    let budget = |bits| Cuckoo::builder().capacity(1000).bits_budget(bits);
    let [open, slots, width, both] = [
        budget(20.0),
        budget(20.0).slots(2000),
        budget(20.0).fingerprint_bits(8),
        budget(1.0).slots(2000).fingerprint_bits(8),
    ]
    .map(|builder| {
        builder
            .shape()
            .map(|shape| (shape.slots(), shape.bucket_size(), shape.fingerprint_bits()))
            .unwrap()
    });
    assert_eq!(
        [open, slots, width, both],
        [(1176, 4, 17), (2000, 4, 10), (2496, 4, 8), (2000, 4, 8)]
    );
    // A load that is given comes with no promise, so the fingerprint may be as narrow as the target allows.
    assert_eq!(
        Cuckoo::builder()
            .capacity(1000)
            .design_load(0.1)
            .fp_target(0.5)
            .shape()
            .unwrap()
            .fingerprint_bits(),
        2
    );
    assert_eq!(
        budget(3.0).slots(2000).shape().unwrap_err(),
        Error::BudgetTooSmall { budget: 3.0, needed: 4.0 }
    );
    let largest = Cuckoo::builder().capacity(1 << 30).bits_budget(1000.0).shape().unwrap();
    assert_eq!(largest.buckets(), u64::from(u32::MAX) - 1);
}
