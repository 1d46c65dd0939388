//! Maps a hash to a fingerprint and two buckets, for any number of buckets.

use crate::scaling::Scaling;

/// A key's two candidate buckets, and its fingerprint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub(super) first: u32,
    pub(super) second: u32,
    pub(super) fingerprint: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Addressing {
    buckets: u32,
    /// Fingerprints run from 1 to this; 0 marks a free slot.
    fingerprints: u32,
    /// 1 if the number of buckets is even: an odd offset then keeps a key's two buckets distinct.
    odd: u32,
    salt: u32,
}

impl Addressing {
    pub(super) fn new(buckets: u32, fingerprints: u32, salt: u64) -> Self {
        Self { buckets, fingerprints, odd: !buckets & 1, salt: salt as u32 }
    }

    /// Reads the hash as a fraction. Times the number of buckets, its whole part is the first bucket
    /// and what remains picks the fingerprint, so the two are uniform and independent.
    #[inline(always)]
    pub(super) fn split(self, hash: u64, scaling: Scaling) -> (u32, u32) {
        let (first, rest) = scaling.split(hash, self.buckets.into());
        (first as u32, 1 + (wide(rest, self.fingerprints) >> 32) as u32)
    }

    #[inline(always)]
    pub(super) fn locate(self, hash: u64) -> Spot {
        let (first, fingerprint) = self.split(hash, Scaling::Scalar);
        Spot { first, second: self.other_bucket(first, fingerprint), fingerprint }
    }

    /// `(offset - bucket) mod buckets`, which is its own inverse.
    ///
    /// The offset must be far from linear in the fingerprint, or sums of offsets coincide and
    /// evictions run in short cycles. With one multiplication, 4-bit fingerprints fill to 0.8 instead
    /// of 0.95; with two and a shift between them, they still fall short. Squaring is enough.
    #[inline(always)]
    pub(super) fn other_bucket(self, bucket: u32, fingerprint: u32) -> u32 {
        let spread = fingerprint.wrapping_mul(0x9e37_79b1) ^ self.salt;
        let square = wide(spread, spread);
        let mixed = (square >> 16) as u32;
        let offset = (wide(mixed, self.buckets) >> 32) as u32 | self.odd;
        offset.wrapping_sub(bucket).wrapping_add(if offset < bucket { self.buckets } else { 0 })
    }
}

#[inline(always)]
fn wide(a: u32, b: u32) -> u64 {
    u64::from(a) * u64::from(b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::mix;

    #[test]
    fn other_bucket_is_its_own_inverse_at_every_size() {
        for buckets in (1..=1000).chain([999_983, (1 << 31) + 1, u32::MAX - 1, u32::MAX]) {
            let addressing = Addressing::new(buckets, 4095, mix(buckets.into()));
            for hash in (0..500).map(mix).chain([u64::MAX]) {
                let Spot { first, second, fingerprint } = addressing.locate(hash);
                assert!(first < buckets && second < buckets && (1..=4095).contains(&fingerprint));
                assert_eq!(addressing.other_bucket(second, fingerprint), first);
                assert!(first != second || buckets % 2 == 1);
            }
        }
    }

    #[test]
    fn widest_fingerprints_are_independent_of_the_bucket_in_the_largest_table() {
        let addressing = Addressing::new(u32::MAX, u32::MAX, 0);
        for shift in [0, 14, 29] {
            let mut counts = [0.0_f64; 64];
            for spot in (0..64_000).map(|key| addressing.locate(mix(key))) {
                counts
                    [((spot.first >> shift & 7) * 8 + (spot.fingerprint >> shift & 7)) as usize] +=
                    1.0;
            }
            let chi_squared: f64 =
                counts.iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
            // With 63 degrees of freedom, chi-squared exceeds 114 once in 10,000 tries.
            assert!(chi_squared < 114.0, "bits {shift}: {chi_squared}");
        }
    }
}
