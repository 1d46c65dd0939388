//! A cuckoo filter's parameters.

use std::fmt;
use std::marker::PhantomData;

use super::{Eviction, Layout};
use crate::stored::Stored;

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
    /// The number of keys that the filter was sized for.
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

    /// The number of different fingerprints.
    pub(super) fn fingerprints(&self) -> u32 {
        u32::MAX >> (32 - (self.fingerprint_bits - L::RULES.place_bits(self.bucket_size)))
    }
}

impl<L: Layout> PartialEq for CuckooShape<L> {
    fn eq(&self, other: &Self) -> bool {
        self.parameters() == other.parameters()
    }
}

impl<L: Layout> Eq for CuckooShape<L> {}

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
