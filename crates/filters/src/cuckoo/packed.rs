//! Buckets of bit-packed slots, searched a word at a time: plain ones, and overlapping windows.

use super::addressing::Spot;
use super::layout::{Layout, Resident, Rules};
use super::loaded::Loaded;
use crate::table::{Reader, View, ViewMut};

/// The layout of a [`Cuckoo`](super::Cuckoo) filter: buckets side by side.
pub type PlainBuckets = Packed<false>;

/// The layout of a [`Windowed`](super::Windowed) filter: a bucket starts at every slot, and the top
/// bits of a slot record its place in the bucket that its key was put in.
pub type Windows = Packed<true>;

/// A bucket is read in one or more parts, each of them one unaligned 8-byte load.
#[derive(Clone, Copy, Debug)]
pub struct Packed<const OVERLAPPING: bool> {
    slot_bits: u32,
    /// The bits of a slot that hold the fingerprint, below any that record its place in a window.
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
    fn part_bit(self, bucket: u32, part: u32) -> u64 {
        self.slot_bit(bucket, part * self.slots_per_part)
    }

    #[inline(always)]
    fn highs_of(self, part: u32) -> u64 {
        if part + 1 == self.parts { self.last_highs } else { self.highs }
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
    fn find(self, bits: u64, part: u32, pattern: u64) -> u64 {
        let differences = bits ^ pattern;
        differences.wrapping_sub(self.lows) & !differences & self.highs_of(part)
    }

    /// All the bits of the first slot that `flags` marks; none if it marks none.
    #[inline(always)]
    fn first_slot(self, flags: u64) -> u64 {
        let top = flags & flags.wrapping_neg();
        (top << 1).wrapping_sub(top >> (self.slot_bits - 1))
    }

    #[inline(always)]
    fn matches(self, bits: u64, part: u32, fingerprint: u32) -> u64 {
        self.find(bits, part, self.pattern(fingerprint, part))
    }

    #[inline(always)]
    fn free_in_part(self, bits: u64, part: u32) -> u32 {
        // The sum carries into the top bit of exactly the slots that have a lower bit set.
        let below_highs = self.highs - self.lows;
        (!(((bits & below_highs) + below_highs) | bits) & self.highs_of(part)).count_ones()
    }

    #[inline(always)]
    fn put_in_part(self, bits: u64, part: u32, fingerprint: u32) -> u64 {
        self.pattern(fingerprint, part) & self.first_slot(self.find(bits, part, 0))
    }

    #[inline(always)]
    fn take_in_part(self, bits: u64, part: u32, fingerprint: u32) -> u64 {
        bits & self.first_slot(self.matches(bits, part, fingerprint))
    }

    /// Calls `change` on each part until it returns some bits, and flips them. Returns whether it did.
    #[inline(always)]
    fn change_first(
        self,
        mut table: ViewMut<'_>,
        bucket: u32,
        change: impl Fn(u64, u32) -> u64,
    ) -> bool {
        for part in 0..self.parts {
            let bit = self.part_bit(bucket, part);
            let change = change(table.read().bits_from(bit), part);
            if change != 0 {
                table.flip(bit, change);
                return true;
            }
        }
        false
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
    fn aligned(self) -> Option<Self> {
        let stride = self.stride & !7;
        self.narrow().filter(|_| stride == self.stride).map(|narrow| Self { stride, ..narrow })
    }

    #[inline(always)]
    fn start(self, bucket: u32) -> u64 {
        self.slot_bit(bucket, 0)
    }

    #[inline(always)]
    fn reach(self) -> u64 {
        self.part_bit(0, self.parts - 1).div_ceil(8) + 7
    }

    #[inline(always)]
    fn holds(self, table: View<'_>, spot: Spot) -> bool {
        let mut flags = 0;
        for part in 0..self.parts {
            let matches = |bucket| {
                self.matches(table.bits_from(self.part_bit(bucket, part)), part, spot.fingerprint)
            };
            flags |= matches(spot.first) | matches(spot.second);
        }
        flags != 0
    }

    #[inline(always)]
    fn holds_each(self, table: View<'_>, buckets: &[u32], fingerprints: &[u32], found: &mut [u64]) {
        let mut stages = Loaded::stages();
        for part in 0..self.parts {
            let loaded =
                Loaded::new(table, buckets, |bucket| self.part_bit(bucket, part), &mut stages);
            for (i, found) in found[..buckets.len()].iter_mut().enumerate() {
                *found |= self.matches(loaded.bits(i), part, fingerprints[..buckets.len()][i]);
            }
        }
    }

    #[inline(always)]
    fn free_slots(self, table: View<'_>, bucket: u32) -> u32 {
        let mut free = 0;
        for part in 0..self.parts {
            free += self.free_in_part(table.bits_from(self.part_bit(bucket, part)), part);
        }
        free
    }

    fn count_keys(self, table: View<'_>, buckets: u32, bucket_size: u32) -> Option<u64> {
        if !OVERLAPPING {
            return Some(
                (0..buckets)
                    .map(|bucket| u64::from(bucket_size - self.free_slots(table, bucket)))
                    .sum(),
            );
        }
        // A used slot must have a nonzero fingerprint, and belong to a window that exists.
        (0..Self::RULES.slots(buckets.into(), bucket_size)).try_fold(0, |keys, slot| {
            let stored = table.bits_from(slot * u64::from(self.slot_bits)) & self.slot_mask();
            let place = stored >> self.tag_bits;
            let is_sound = place < bucket_size.into()
                && stored != place << self.tag_bits
                && slot.wrapping_sub(place) < buckets.into();
            (is_sound || stored == 0).then_some(keys + u64::from(is_sound))
        })
    }

    #[inline(always)]
    fn put(self, table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool {
        self.change_first(table, bucket, |bits, part| self.put_in_part(bits, part, fingerprint))
    }

    #[inline(always)]
    fn take(self, table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool {
        self.change_first(table, bucket, |bits, part| self.take_in_part(bits, part, fingerprint))
    }

    #[inline(always)]
    fn free_in(self, bits: u64) -> u32 {
        self.free_in_part(bits, 0)
    }

    #[inline(always)]
    fn found_in(self, bits: u64, fingerprint: u32) -> bool {
        self.matches(bits, 0, fingerprint) != 0
    }

    #[inline(always)]
    fn put_in(self, bits: u64, fingerprint: u32) -> u64 {
        self.put_in_part(bits, 0, fingerprint)
    }

    #[inline(always)]
    fn take_in(self, bits: u64, fingerprint: u32) -> u64 {
        self.take_in_part(bits, 0, fingerprint)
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
