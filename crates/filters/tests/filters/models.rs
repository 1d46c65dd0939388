//! The models against exact values that were computed separately, and against measurement.

use filterbench_filters::prelude::*;

use crate::{assert_near, assert_rate_follows_model};

const MANY: u64 = 64_000_000;

#[test]
fn classic_model_is_exact_for_large_and_small_filters() {
    let rate = |bits, keys, hashes| {
        Bloom::builder().bits(bits).hashes(hashes).shape().unwrap().fp_rate(keys)
    };
    for (bits_per_key, hashes, exact) in [
        (8, 6, 2.1577e-2),
        (10, 7, 8.1937e-3),
        (13, 9, 1.9384e-3),
        (16, 11, 4.5871e-4),
        (20, 14, 6.7137e-5),
    ] {
        assert_near(rate(bits_per_key * MANY, MANY, hashes), exact, 3e-5);
    }
    for (bits, keys, hashes, exact) in [
        (64, 4, 11, 6.2478e-4),
        (32, 4, 4, 2.6768e-2),
        (1024, 100, 7, 7.3663e-3),
        (9586, 1000, 7, 1.00436e-2),
    ] {
        assert_near(rate(bits, keys, hashes), exact, 2e-5);
    }
    assert_eq!([rate(1, 1, 3), rate(1000, 0, 3), rate(1000, u64::MAX, 64)], [1.0, 0.0, 1.0]);
}

#[test]
fn blocked_models_are_exact() {
    let cases = [
        (64, 8, 4, 3.3541e-2),
        (64, 12, 5, 1.0352e-2),
        (64, 16, 6, 4.0523e-3),
        (64, 20, 7, 1.8935e-3),
        (512, 10, 6, 9.6647e-3),
        (512, 13, 9, 2.7916e-3),
    ];
    for (block_bits, bits_per_key, hashes, exact) in cases {
        let builder = Blocked::builder()
            .capacity(MANY)
            .bits_budget(bits_per_key.into())
            .block_bits(block_bits);
        assert_near(builder.hashes(hashes).shape().unwrap().fp_rate(MANY), exact, 5e-5);
    }
    for (bits_per_key, exact) in
        [(6.0, 9.934e-2), (10.5, 1.0129e-2), (16.9, 9.969e-4), (26.4, 9.885e-5), (41.0, 9.982e-6)]
    {
        // The model adds the keys that agree in the hash's lower half: 1.5e-9 at 41 bits per key.
        assert_near(
            SplitBlock::builder()
                .capacity(MANY)
                .bits_budget(bits_per_key)
                .shape()
                .unwrap()
                .fp_rate(MANY),
            exact,
            2.5e-4,
        );
    }
}

#[test]
fn cuckoo_model_is_exact() {
    for (size, bits, load, exact) in [
        (4, 8, 0.95, 2.9364e-2),
        (4, 12, 0.95, 1.8542e-3),
        (2, 9, 0.84, 6.5538e-3),
        (8, 13, 0.98, 1.9125e-3),
    ] {
        let builder = Cuckoo::builder()
            .capacity(MANY)
            .bucket_size(size)
            .fingerprint_bits(bits)
            .design_load(load);
        assert_near(builder.shape().unwrap().fp_rate(MANY), exact, 3e-5);
    }
    // Of 9 equal chances, a member has 2 to match a key with two buckets, and 1 if its buckets are one.
    let odd = Cuckoo::builder().slots(12).fingerprint_bits(2).shape().unwrap();
    assert_near(odd.fp_rate(2), (2.0 * (1.0 - 49.0 / 81.0) + (1.0 - 64.0 / 81.0)) / 3.0, 1e-12);
}

#[test]
fn no_rate_is_below_that_of_a_64_bit_hash() {
    let shape = Bloom::builder().capacity(1 << 30).bits_budget(200.0).shape().unwrap();
    assert_near(shape.fp_rate(1 << 30), 2_f64.powi(-34), 1e-6);
}

#[test]
fn small_and_blocked_filters_follow_their_models_where_the_textbook_fails() {
    assert_rate_follows_model(
        Bloom::builder().bits(64).hashes(11).shape().unwrap(),
        4,
        10_000,
        4000,
    );
    assert_rate_follows_model(Bloom::builder().bits(32).hashes(4).shape().unwrap(), 4, 10_000, 500);
    assert_rate_follows_model(
        Counting::builder().capacity(10).fp_target(0.01).shape().unwrap(),
        10,
        4000,
        1000,
    );
    for capacity in [50, 20_000] {
        let builds = 40 + 200_000 / capacity;
        for block_bits in [64, 512] {
            let shape = Blocked::builder()
                .capacity(capacity)
                .bits_budget(13.0)
                .block_bits(block_bits)
                .shape()
                .unwrap();
            assert_rate_follows_model(shape, capacity, builds, 1_000_000 / builds * 20);
        }
        let shape = SplitBlock::builder().capacity(capacity).bits_budget(13.0).shape().unwrap();
        assert_rate_follows_model(shape, capacity, builds, 1_000_000 / builds * 20);
    }
}

#[test]
fn cuckoo_family_follows_its_model_in_tiny_and_odd_tables() {
    for (buckets, members) in [(1, 3), (2, 4), (3, 4), (5, 4), (1001, 3000)] {
        let builds = 40 + 3000 / members;
        let shape = Cuckoo::builder().slots(4 * buckets).fingerprint_bits(5).shape().unwrap();
        assert_rate_follows_model(shape, members, builds, 5000);
    }
    assert_rate_follows_model(
        SemiSorted::builder().slots(4000).fingerprint_bits(7).shape().unwrap(),
        3600,
        40,
        50_000,
    );
    for size in 2..=4 {
        assert_rate_follows_model(
            Windowed::builder().slots(4000).bucket_size(size).fingerprint_bits(8).shape().unwrap(),
            3600,
            40,
            50_000,
        );
    }
}
