//! How full a table can be, and how narrow its fingerprints, for its capacity to fit almost surely.
//!
//! An insert fails in one of two ways. Either the whole table is too full for an eviction to find a
//! free slot; that limit is fitted to simulations. Or one pair of buckets gets more keys than it can
//! hold, which happens in tiny tables and with narrow fingerprints; that chance is computed.

use super::CuckooShape;
use super::layout::{Layout, Rules};
use crate::probability::{binomial_mean, least};

/// How far tables fill with the default `max_swaps`: fits to simulated fills.
struct Fit {
    /// The intercept of the fit to the mean load at the first failure, for 100 to 10 million keys.
    typical: f64,
    /// The intercept for the lowest quantiles of up to 300,000 fills at each of eight sizes from 32
    /// to 2^18 slots, extrapolated. `examples/capacity_risk.rs` tests the result.
    safe: f64,
    /// The load lost per tenfold growth in size, which brings ten times as many inserts that could fail.
    per_decade: f64,
    /// The load lost, times the square root of the slots, because a small table's keys spread less evenly.
    noise: f64,
}

impl Fit {
    fn of(rules: &Rules, bucket_size: u32) -> Self {
        let (typical, safe, per_decade, noise) = match (rules.overlapping, bucket_size) {
            // One slot a bucket fails about once in a few hundred fills, at any useful load.
            (false, 1) => (0.50, 0.45, 0.0, 4.0),
            (false, 2) => (0.900, 0.865, 0.0055, 2.3),
            (false, 3) => (0.962, 0.931, 0.0045, 2.2),
            (false, 4) => (0.985, 0.960, 0.0040, 2.0),
            (false, 5) => (0.993, 0.972, 0.0032, 1.9),
            (false, 6) => (0.998, 0.979, 0.0028, 1.8),
            (false, 7) => (1.001, 0.983, 0.0027, 1.8),
            (false, _) => (1.002, 0.987, 0.0022, 1.8),
            (true, 2) => (0.966, 0.960, 0.0012, 2.6),
            (true, 3) => (0.996, 0.989, 0.0010, 2.2),
            (true, _) => (1.001, 0.996, 0.0007, 2.1),
        };
        Self { typical, safe, per_decade, noise }
    }
}

/// The mean load at which a table of `slots` slots first rejects a key.
pub(super) fn typical_load(rules: &Rules, bucket_size: u32, slots: u64) -> f64 {
    let Fit { typical, per_decade, .. } = Fit::of(rules, bucket_size);
    (typical - per_decade * (slots as f64).log10()).min(1.0)
}

/// The load that a table of `slots` slots reaches in all but about one fill in ten million.
fn safe_load(rules: &Rules, bucket_size: u32, slots: u64) -> f64 {
    let Fit { safe, per_decade, noise, .. } = Fit::of(rules, bucket_size);
    safe - per_decade * (slots as f64).log10() - noise / (slots as f64).sqrt()
}

/// The highest acceptable chance that some pair of buckets gets more keys than it can hold.
fn crowding_allowance(bucket_size: u32) -> f64 {
    if bucket_size == 1 { 2e-4 } else { 1.5e-7 }
}

/// A bound on the chance that some pair of buckets gets more keys than it has slots, if each key
/// picks a given pair with the chance `share`. The number of buckets is even.
fn crowding_risk(rules: &Rules, bucket_size: u32, buckets: u64, keys: u64, share: f64) -> f64 {
    let more_than = |slots: u32| binomial_mean(keys, share, |keys| f64::from(keys > slots.into()));
    let buckets = buckets as f64;
    // Neighbouring windows share all but one slot. Doubled, to allow for runs of three.
    let neighbours =
        if rules.overlapping { 2.0 * buckets * more_than(bucket_size + 1) } else { 0.0 };
    (buckets / 2.0).powi(2) * more_than(2 * bucket_size) + neighbours
}

/// The fewest buckets that take `capacity` keys, given wide enough fingerprints. The number is
/// even, so that no key's two buckets are the same one.
pub(super) fn default_buckets(rules: &Rules, bucket_size: u32, capacity: u64) -> u64 {
    let takes_capacity = |half: u64| {
        let (buckets, slots) = (2 * half, rules.slots(2 * half, bucket_size));
        let risk = || crowding_risk(rules, bucket_size, buckets, capacity, (half as f64).powi(-2));
        capacity <= rules.slots(2, bucket_size)
            || (capacity as f64 <= slots as f64 * safe_load(rules, bucket_size, slots)
                && risk() <= crowding_allowance(bucket_size) / 2.0)
    };
    let most = 2 * capacity + 100;
    2 * least(1, most, takes_capacity).unwrap_or(most)
}

/// Few fingerprints give few offsets between a key's buckets, so that keys crowd into fewer pairs.
pub(super) fn is_wide_enough<L: Layout>(shape: &CuckooShape<L>) -> bool {
    let (rules, offsets) = (L::RULES, shape.buckets() / 2);
    // Beyond 1000 fingerprints per offset, more make no difference.
    let fingerprints = u64::from(shape.fingerprints()).min(1000 * offsets);
    let risk = binomial_mean(fingerprints, 1.0 / offsets as f64, |sharing_an_offset| {
        let share = sharing_an_offset as f64 / (fingerprints as f64 * offsets as f64);
        // Scaled by the number of pairs, to lie in 0..=1.
        crowding_risk(&rules, shape.bucket_size, shape.buckets(), shape.capacity, share)
            / pairs(offsets)
    });
    // Below 6 bits the whole table fills less far: to 0.951 with 4 bits, against 0.960.
    fingerprints >= 63 && risk * pairs(offsets) <= crowding_allowance(shape.bucket_size)
}

fn pairs(offsets: u64) -> f64 {
    (offsets as f64 + 2.0).powi(2)
}
