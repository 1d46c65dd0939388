//! What differs between the filters of the cuckoo family: how a bucket is stored.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use super::addressing::Spot;
use crate::table::{View, ViewMut};

/// The facts about a layout that sizing and the model need.
pub struct Rules {
    pub(super) name: &'static str,
    pub(super) bucket_sizes: RangeInclusive<u32>,
    pub(super) fingerprint_bits: RangeInclusive<u32>,
    pub(super) default_bucket_size: u32,
    pub(super) default_max_swaps: u32,
    /// Does a bucket start at every slot?
    pub(super) overlapping: bool,
    /// How many fewer bits a slot takes than its fingerprint has.
    pub(super) saved_bits: u32,
}

impl Rules {
    /// The bits of a slot that record its place in its window.
    pub(super) const fn place_bits(&self, bucket_size: u32) -> u32 {
        if self.overlapping { bucket_size.next_power_of_two().ilog2() } else { 0 }
    }

    /// The slots from the start of one bucket to the start of the next.
    pub(super) const fn step(&self, bucket_size: u32) -> u32 {
        if self.overlapping { 1 } else { bucket_size }
    }

    pub(super) fn slots(&self, buckets: u64, bucket_size: u32) -> u64 {
        (buckets - 1) * u64::from(self.step(bucket_size)) + u64::from(bucket_size)
    }

    /// The fewest buckets that have this many slots.
    pub(super) fn buckets(&self, slots: u64, bucket_size: u32) -> u64 {
        slots.saturating_sub(bucket_size.into()).div_ceil(self.step(bucket_size).into()) + 1
    }
}

/// A stored key, as far as the table knows it.
#[derive(Clone, Copy)]
pub struct Resident {
    /// The bucket that the key was put in. With windows, this may differ from the bucket that was read.
    pub(super) bucket: u32,
    pub(super) fingerprint: u32,
}

/// The operations on buckets behind a [`CuckooFilter`](super::CuckooFilter).
pub trait Layout: Copy + Debug + Send + Sync + 'static {
    const RULES: Rules;

    /// What [`swap`](Self::swap) overwrote.
    type Undo: Copy;

    fn new(bucket_size: u32, fingerprint_bits: u32) -> Self;

    /// The same layout with its width as a constant, if a bucket fits one load. Code that branches on
    /// the result is compiled to a separate copy with no loop over loads.
    fn narrow(self) -> Option<Self>;

    /// The same layout, if it is [`narrow`](Self::narrow) and every bucket starts on a byte, in a
    /// form from which the compiler sees that a load needs no shift.
    #[inline(always)]
    fn aligned(self) -> Option<Self> {
        None
    }

    /// The bucket's first bit.
    fn start(self, bucket: u32) -> u64;

    /// The distance from a bucket's first byte to the last byte that its loads can touch.
    fn reach(self) -> u64;

    /// Does either of the key's buckets hold its fingerprint?
    fn holds(self, table: View<'_>, spot: Spot) -> bool;

    /// Sets `found` where a bucket holds its key's fingerprint, in loops that vectorise.
    fn holds_each(self, table: View<'_>, buckets: &[u32], fingerprints: &[u32], found: &mut [u64]);

    fn free_slots(self, table: View<'_>, bucket: u32) -> u32;

    /// Counts the keys in a loaded table. Returns `None` if no series of inserts could have produced it.
    fn count_keys(self, table: View<'_>, buckets: u32, bucket_size: u32) -> Option<u64>;

    /// Stores the fingerprint in a free slot, if the bucket has one.
    fn put(self, table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool;

    /// Frees a slot that holds the fingerprint, if the bucket has one.
    fn take(self, table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool;

    /// The number of free slots in the `bits` of a [`narrow`](Self::narrow) bucket.
    fn free_in(self, bits: u64) -> u32;

    /// Do the `bits` of a narrow bucket hold the fingerprint?
    fn found_in(self, bits: u64, fingerprint: u32) -> bool;

    /// The bits that [`put`](Self::put) would flip in the `bits` of a narrow bucket; 0 if it is full.
    fn put_in(self, bits: u64, fingerprint: u32) -> u64;

    /// The bits that [`take`](Self::take) would flip in the `bits` of a narrow bucket; 0 if nothing matches.
    fn take_in(self, bits: u64, fingerprint: u32) -> u64;

    /// The key in a slot that is in use.
    fn resident(self, table: View<'_>, bucket: u32, slot: u32) -> Resident;

    /// Stores the fingerprint in a slot that is in use, and returns the key that was there.
    fn swap(
        self,
        table: ViewMut<'_>,
        bucket: u32,
        slot: u32,
        fingerprint: u32,
    ) -> (Resident, Self::Undo);

    /// Reverses the latest swap that has not been reversed.
    fn undo(self, table: ViewMut<'_>, undo: Self::Undo);
}
