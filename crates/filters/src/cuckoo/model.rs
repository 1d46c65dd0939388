//! What a cuckoo filter's shape predicts: its memory, its false-positive rate, and how far it fills.

use super::design_load::typical_load;
use super::{CuckooFilter, CuckooShape, Layout};
use crate::probability::{at_least_once, with_hash_collisions};
use crate::{Error, HashFunction, Shape, Sizing};

impl<L: Layout> CuckooShape<L> {
    /// The keys that such a filter takes on average before it first rejects one, with the default
    /// `max_swaps` and fingerprints of 6 bits or more. For two or more slots a bucket
    /// and 1000 or more keys, it is within 1% of simulated fills.
    pub fn typical_fill(&self) -> u64 {
        (self.slots() as f64 * typical_load(&L::RULES, self.bucket_size, self.slots())).round()
            as u64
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
        // With an odd number of buckets, each fingerprint pairs one bucket with itself.
        let alone = f64::from(self.buckets % 2) / buckets;
        let rate = (1.0 - alone) * at_least_once(keys as f64, 2.0 * each)
            + alone * at_least_once(keys as f64, each);
        with_hash_collisions(rate, keys)
    }

    fn build(&self, seed: u64) -> Result<CuckooFilter<L>, Error> {
        self.build_with_hash(HashFunction::Standard, seed)
    }
}
