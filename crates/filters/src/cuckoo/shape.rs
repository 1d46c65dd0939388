//! A cuckoo filter's parameters, and the model of its false-positive rate.

use std::fmt;
use std::marker::PhantomData;

use super::design_load::typical_load;
use super::{CuckooFilter, Eviction, Layout};
use crate::probability::{at_least_once, with_hash_collisions};
use crate::{Error, Shape};

/// The parameters of a filter of the cuckoo family.
#[derive(Clone, Copy, Debug)]
pub struct CuckooShape<L> {
    pub(super) capacity: u64,
    pub(super) buckets: u32,
    pub(super) bucket_size: u32,
    pub(super) fingerprint_bits: u32,
    pub(super) max_swaps: u32,
    pub(super) eviction: Eviction,
    pub(super) layout: PhantomData<L>,
}

impl<L: Layout> CuckooShape<L> {
    /// The number of keys that it was sized for.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// The number of buckets, or of windows.
    pub fn buckets(&self) -> u64 {
        self.buckets.into()
    }

    /// The slots in a bucket.
    pub fn bucket_size(&self) -> u32 {
        self.bucket_size
    }

    /// The slots in the table.
    pub fn slots(&self) -> u64 {
        L::RULES.slots(self.buckets(), self.bucket_size)
    }

    /// The width of a fingerprint, which for a window includes the slot's place.
    pub fn fingerprint_bits(&self) -> u32 {
        self.fingerprint_bits
    }

    /// How hard an insert tries; see [`Eviction`].
    pub fn max_swaps(&self) -> u32 {
        self.max_swaps
    }

    /// How an insert makes room.
    pub fn eviction(&self) -> Eviction {
        self.eviction
    }

    /// The keys that such a filter takes on average before it first rejects one, with the default
    /// `max_swaps` and `eviction` and fingerprints of 6 bits or more. For two or more slots a bucket
    /// and 1000 or more keys, it is within 1% of simulated fills.
    pub fn typical_fill(&self) -> u64 {
        (self.slots() as f64 * typical_load(&L::RULES, self.bucket_size, self.slots())).round()
            as u64
    }

    /// The number of different fingerprints.
    pub(super) fn fingerprints(&self) -> u32 {
        u32::MAX >> (32 - (self.fingerprint_bits - L::RULES.place_bits(self.bucket_size)))
    }
}

impl<L: Layout> Shape for CuckooShape<L> {
    type Filter = CuckooFilter<L>;

    fn memory_bytes(&self) -> u64 {
        (self.slots() * u64::from(self.fingerprint_bits - L::RULES.saved_bits)).div_ceil(8)
    }

    /// An absent key is found exactly when a member has the same fingerprint and the same pair of
    /// buckets, wherever evictions have left that member. For large tables this comes to
    /// `1 - exp(-2 * bucket_size * load / (2^f - 1))`.
    ///
    /// It is exact while no key has been rejected. A table that rejects keys turns away more of
    /// those that resemble a member, so its rate is a little higher for the number that it holds.
    fn fp_rate(&self, keys: u64) -> f64 {
        let keys = keys.min(self.slots());
        let buckets = f64::from(self.buckets);
        let each = 1.0 / (buckets * f64::from(self.fingerprints()));
        // With an odd number of buckets, each fingerprint pairs one of them with itself.
        let alone = f64::from(self.buckets % 2) / buckets;
        let rate = (1.0 - alone) * at_least_once(keys as f64, 2.0 * each)
            + alone * at_least_once(keys as f64, each);
        with_hash_collisions(rate, keys)
    }

    fn build(&self, seed: u64) -> Result<CuckooFilter<L>, Error> {
        CuckooFilter::allocate(*self, seed)
    }
}

impl<L: Layout> fmt::Display for CuckooShape<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { buckets, bucket_size, fingerprint_bits, .. } = self;
        let (name, noun) =
            (L::RULES.name, if L::RULES.overlapping { "windows" } else { "buckets" });
        write!(
            f,
            "{name}: {buckets} {noun} of {bucket_size} slots, {fingerprint_bits}-bit fingerprints"
        )
    }
}
