//! Buckets of bit-packed slots, searched a word at a time: plain ones, and overlapping windows.

use std::hint::select_unpredictable;

use super::addressing::Spot;
use super::layout::{Layout, Resident, Rules};
use crate::table::{View, ViewMut};

/// The layout of a [`Cuckoo`](super::Cuckoo) filter: buckets side by side.
pub type PlainBuckets = Packed<false>;

/// The layout of a [`Windowed`](super::Windowed) filter: a bucket starts at every slot, and the top
/// bits of a slot record its place in the bucket that its key was put in.
pub type Windows = Packed<true>;

/// A bucket is read in one or more parts, each of them one unaligned 8-byte load.
#[derive(Clone, Copy, Debug)]
pub struct Packed<const OVERLAPPING: bool> {
    slot_bits: u32,
    /// The bits of a slot below its place.
    tag_bits: u32,
    /// The bits from the start of one bucket to the start of the next.
    stride: u32,
    parts: u32,
    slots_per_part: u32,
    /// The lowest bit of each slot of a part.
    lows: u64,
    /// The highest bit of each slot of a part.
    highs: u64,
    /// The highest bit of each slot of the last part, which may have fewer.
    last_highs: u64,
    /// Each slot's place, for the first part.
    places: u64,
}

/// Some of a bucket's slots, as loaded.
#[derive(Clone, Copy)]
struct Part {
    bit: u64,
    slots: u64,
    highs: u64,
}

impl<const OVERLAPPING: bool> Packed<OVERLAPPING> {
    #[inline(always)]
    fn slot_bit(self, bucket: u32, slot: u32) -> u64 {
        u64::from(bucket) * u64::from(self.stride) + u64::from(slot * self.slot_bits)
    }

    #[inline(always)]
    fn slot_mask(self) -> u64 {
        (1 << self.slot_bits) - 1
    }

    #[inline(always)]
    fn part(self, table: View<'_>, bucket: u32, part: u32) -> Part {
        let bit = self.slot_bit(bucket, part * self.slots_per_part);
        let highs = if part + 1 == self.parts { self.last_highs } else { self.highs };
        Part { bit, slots: table.bits_from(bit), highs }
    }

    /// What each slot of a part would hold if it held the fingerprint.
    #[inline(always)]
    fn pattern(self, fingerprint: u32, part: u32) -> u64 {
        if OVERLAPPING {
            let first_place = u64::from(part * self.slots_per_part) << self.tag_bits;
            (u64::from(fingerprint) | first_place).wrapping_mul(self.lows).wrapping_add(self.places)
        } else {
            u64::from(fingerprint).wrapping_mul(self.lows)
        }
    }

    /// Flags the top bit of the first slot that equals its part of `pattern`. A borrow can flag
    /// later slots as well, but never an earlier one.
    #[inline(always)]
    fn find(self, part: Part, pattern: u64) -> u64 {
        let differences = part.slots ^ pattern;
        differences.wrapping_sub(self.lows) & !differences & part.highs
    }

    /// All the bits of the first slot that `flags` marks; none if it marks none.
    #[inline(always)]
    fn first_slot(self, flags: u64) -> u64 {
        let top = flags & flags.wrapping_neg();
        (top << 1).wrapping_sub(top >> (self.slot_bits - 1))
    }

    #[inline(always)]
    fn part_holds(self, table: View<'_>, spot: Spot, part: u32) -> bool {
        let pattern = self.pattern(spot.fingerprint, part);
        let find = |bucket| self.find(self.part(table, bucket, part), pattern);
        find(spot.first) | find(spot.second) != 0
    }

    #[inline(always)]
    fn decode(self, stored: u64, bucket: u32, slot: u32) -> Resident {
        if OVERLAPPING {
            let place = (stored >> self.tag_bits) as u32;
            let fingerprint = stored as u32 & ((1 << self.tag_bits) - 1);
            Resident { bucket: bucket.wrapping_add(slot).wrapping_sub(place), fingerprint }
        } else {
            Resident { bucket, fingerprint: stored as u32 }
        }
    }
}

impl<const OVERLAPPING: bool> Layout for Packed<OVERLAPPING> {
    const RULES: Rules = if OVERLAPPING {
        Rules {
            name: "windowed",
            bucket_sizes: 2..=4,
            fingerprint_bits: 4..=32,
            default_bucket_size: 2,
            default_max_swaps: 10_000,
            overlapping: true,
            saved_bits: 0,
        }
    } else {
        Rules {
            name: "cuckoo",
            bucket_sizes: 1..=8,
            fingerprint_bits: 2..=32,
            default_bucket_size: 4,
            default_max_swaps: 500,
            overlapping: false,
            saved_bits: 0,
        }
    };

    /// A slot's first bit, and the bits of it that changed.
    type Undo = (u64, u64);

    fn new(bucket_size: u32, slot_bits: u32) -> Self {
        let stride = Self::RULES.step(bucket_size) * slot_bits;
        let tag_bits = slot_bits - Self::RULES.place_bits(bucket_size);
        // A load starts on a byte, so up to 7 of its bits lie before the part; fewer if every part
        // starts at a multiple of 2, 4 or 8 bits.
        let fits = |slots: u32| {
            let starts = if slots == bucket_size { stride } else { stride | (slots * slot_bits) };
            slots * slot_bits + 8 - (1 << starts.trailing_zeros().min(3)) <= 64
        };
        let slots_per_part = (1..=bucket_size).rev().find(|&slots| fits(slots)).unwrap_or(1);
        let parts = bucket_size.div_ceil(slots_per_part);
        let lows = |slots: u32| (0..slots).map(|slot| 1 << (slot * slot_bits)).sum::<u64>();
        let place = |slot: u32| u64::from(slot) << (tag_bits + slot * slot_bits);
        Self {
            slot_bits,
            tag_bits,
            stride,
            parts,
            slots_per_part,
            lows: lows(slots_per_part),
            highs: lows(slots_per_part) << (slot_bits - 1),
            last_highs: lows(bucket_size - (parts - 1) * slots_per_part) << (slot_bits - 1),
            places: if OVERLAPPING { (0..slots_per_part).map(place).sum() } else { 0 },
        }
    }

    #[inline(always)]
    fn narrow(self) -> Option<Self> {
        (self.parts == 1).then_some(Self { parts: 1, ..self })
    }

    #[inline(always)]
    fn prefetch(self, table: View<'_>, bucket: u32) {
        table.prefetch(self.slot_bit(bucket, 0) / 8);
        table.prefetch(self.slot_bit(bucket, (self.parts - 1) * self.slots_per_part) / 8 + 7);
    }

    #[inline(always)]
    fn holds(self, table: View<'_>, spot: Spot) -> bool {
        let mut found = false;
        for part in 0..self.parts {
            found |= self.part_holds(table, spot, part);
        }
        found
    }

    #[inline(always)]
    fn holds_each(self, table: View<'_>, spot: impl Fn(usize) -> Spot, found: &mut [bool]) {
        for part in 0..self.parts {
            for (i, found) in found.iter_mut().enumerate() {
                *found = (*found & (part > 0)) | self.part_holds(table, spot(i), part);
            }
        }
    }

    #[inline(always)]
    fn free_slots(self, table: View<'_>, bucket: u32) -> u32 {
        let below_highs = self.highs - self.lows;
        let mut free = 0;
        for part in 0..self.parts {
            let Part { slots, highs, .. } = self.part(table, bucket, part);
            // The sum carries into the top bit of exactly the slots that have a lower bit set.
            free += (!(((slots & below_highs) + below_highs) | slots) & highs).count_ones();
        }
        free
    }

    #[inline(always)]
    fn put(self, mut table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool {
        for index in 0..self.parts {
            let part = self.part(table.read(), bucket, index);
            let free = self.find(part, 0);
            // Writing no change to the last part saves a branch that is hard to predict.
            if index + 1 == self.parts || free != 0 {
                table.flip(part.bit, self.pattern(fingerprint, index) & self.first_slot(free));
                return free != 0;
            }
        }
        false
    }

    #[inline(always)]
    fn take(self, mut table: ViewMut<'_>, spot: Spot) -> bool {
        // Per bucket: the first bit of the first part that matches, and the bits to clear there.
        let search = |bucket| {
            let mut found = (0, 0);
            for index in (0..self.parts).rev() {
                let part = self.part(table.read(), bucket, index);
                let flags = self.find(part, self.pattern(spot.fingerprint, index));
                let here = (part.bit, part.slots & self.first_slot(flags));
                found = select_unpredictable(flags != 0 || index + 1 == self.parts, here, found);
            }
            found
        };
        let (first, second) = (search(spot.first), search(spot.second));
        let (bit, stored) = select_unpredictable(first.1 != 0, first, second);
        table.flip(bit, stored);
        stored != 0
    }

    #[inline(always)]
    fn resident(self, table: View<'_>, bucket: u32, slot: u32) -> Resident {
        self.decode(table.bits_from(self.slot_bit(bucket, slot)) & self.slot_mask(), bucket, slot)
    }

    #[inline(always)]
    fn swap(
        self,
        mut table: ViewMut<'_>,
        bucket: u32,
        slot: u32,
        fingerprint: u32,
    ) -> (Resident, Self::Undo) {
        let bit = self.slot_bit(bucket, slot);
        let old = table.read().bits_from(bit) & self.slot_mask();
        let place = if OVERLAPPING { u64::from(slot) << self.tag_bits } else { 0 };
        let change = old ^ (place | u64::from(fingerprint));
        table.flip(bit, change);
        (self.decode(old, bucket, slot), (bit, change))
    }

    #[inline(always)]
    fn undo(self, mut table: ViewMut<'_>, (bit, change): Self::Undo) {
        table.flip(bit, change);
    }
}
