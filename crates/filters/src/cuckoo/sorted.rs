//! Semi-sorted buckets (Fan et al., 2014, section 5.2).
//!
//! The order of a bucket's four fingerprints carries no information. Once sorted, their top four
//! bits can take only 3876 combinations, so a 12-bit code stands for all 16. A bucket is that code
//! followed by the rest of each fingerprint.

use std::hint::select_unpredictable;

use super::addressing::Spot;
use super::layout::{Layout, Resident, Rules};
use crate::table::{View, ViewMut};

const CODE_BITS: u32 = 12;

/// The rank of four ascending nibbles among all such, by the combinatorial number system.
#[inline(always)]
const fn encode([a, b, c, d]: [u32; 4]) -> u32 {
    a + b * (b + 1) / 2 + c * (c + 1) * (c + 2) / 6 + d * (d + 1) * (d + 2) * (d + 3) / 24
}

/// Each code's nibbles, one to a byte.
static NIBBLES: [u32; 1 << CODE_BITS] = {
    let mut table = [0; 1 << CODE_BITS];
    let mut all = 0;
    while all < 1 << 16 {
        let [a, b, c, d] = [all & 15, all >> 4 & 15, all >> 8 & 15, all >> 12];
        if a <= b && b <= c && c <= d {
            table[encode([a, b, c, d]) as usize] = a | b << 8 | c << 16 | d << 24;
        }
        all += 1;
    }
    table
};

/// The layout of a [`SemiSorted`](super::SemiSorted) filter.
#[derive(Clone, Copy, Debug)]
pub struct SortedBuckets {
    /// The bits of a fingerprint below its top four.
    rest_bits: u32,
    /// Does a bucket fit one 8-byte load? Buckets start at a multiple of 4 bits.
    one_load: bool,
}

impl SortedBuckets {
    #[inline(always)]
    fn bucket_bits(self) -> u32 {
        CODE_BITS + 4 * self.rest_bits
    }

    #[inline(always)]
    fn start(self, bucket: u32) -> u64 {
        u64::from(bucket) * u64::from(self.bucket_bits())
    }

    /// The bucket's fingerprints in ascending order, so free slots come first.
    #[inline(always)]
    fn read(self, table: View<'_>, bucket: u32) -> [u32; 4] {
        let (start, width) = (self.start(bucket), self.rest_bits);
        let head = table.bits_from(start);
        let skip = |bits: u32| {
            if self.one_load { head >> bits } else { table.bits_from(start + u64::from(bits)) }
        };
        let (low, high) = (skip(CODE_BITS), skip(CODE_BITS + 2 * width));
        let nibbles = NIBBLES[head as usize % NIBBLES.len()];
        let join = |slot: u32, rest: u64| {
            (nibbles >> (8 * slot) & 15) << width | (rest as u32 & ((1 << width) - 1))
        };
        [join(0, low), join(1, low >> width), join(2, high), join(3, high >> width)]
    }

    /// Sorts and stores the fingerprints. Returns the bytes that it overwrote, and their offset.
    #[inline(always)]
    fn write(self, table: &mut ViewMut<'_>, bucket: u32, mut slots: [u32; 4]) -> (u64, [u64; 2]) {
        for (i, j) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (slots[i], slots[j]) = (slots[i].min(slots[j]), slots[i].max(slots[j]));
        }
        let (start, width) = (self.start(bucket), self.rest_bits);
        let code = encode(slots.map(|slot| (slot >> width) & 15));
        let rest = |slot: usize| u64::from(slots[slot] & ((1 << width) - 1));
        let (low, high) = (rest(0) | rest(1) << width, rest(2) | rest(3) << width);
        let (offset, shift) = (start / 8, start % 8);
        let old = table.read().load(offset);
        if self.one_load {
            let bits = u64::from(code) | (low | high << (2 * width)) << CODE_BITS;
            let old_bits = table.read().bits_from(start) & ((1 << self.bucket_bits()) - 1);
            table.flip(start, bits ^ old_bits);
        } else {
            let rests = u128::from(low) | u128::from(high) << (2 * width);
            let bits = u128::from(code) | rests << CODE_BITS;
            let others =
                u128::from_le(bytemuck::cast(old)) & !(((1 << self.bucket_bits()) - 1) << shift);
            table.store(offset, (others | bits << shift).to_le());
        }
        (offset, old)
    }
}

#[inline(always)]
fn has(slots: [u32; 4], fingerprint: u32) -> bool {
    let [a, b, c, d] = slots;
    (a == fingerprint) | (b == fingerprint) | (c == fingerprint) | (d == fingerprint)
}

impl Layout for SortedBuckets {
    const RULES: Rules = Rules {
        name: "semi-sorted",
        bucket_sizes: 4..=4,
        fingerprint_bits: 4..=32,
        default_bucket_size: 4,
        default_max_swaps: 500,
        overlapping: false,
        saved_bits: 1,
    };

    type Undo = (u64, [u64; 2]);

    fn new(_: u32, fingerprint_bits: u32) -> Self {
        Self { rest_bits: fingerprint_bits - 4, one_load: fingerprint_bits <= 16 }
    }

    #[inline(always)]
    fn narrow(self) -> Option<Self> {
        self.one_load.then_some(Self { one_load: true, ..self })
    }

    #[inline(always)]
    fn prefetch(self, table: View<'_>, bucket: u32) {
        let offset = self.start(bucket) / 8;
        table.prefetch(offset);
        table.prefetch(offset + if self.one_load { 7 } else { 15 });
    }

    #[inline(always)]
    fn holds(self, table: View<'_>, spot: Spot) -> bool {
        has(self.read(table, spot.first), spot.fingerprint)
            | has(self.read(table, spot.second), spot.fingerprint)
    }

    #[inline(always)]
    fn free_slots(self, table: View<'_>, bucket: u32) -> u32 {
        self.read(table, bucket).iter().map(|&slot| u32::from(slot == 0)).sum()
    }

    #[inline(always)]
    fn put(self, mut table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool {
        let [lowest, b, c, d] = self.read(table.read(), bucket);
        if lowest == 0 {
            self.write(&mut table, bucket, [fingerprint, b, c, d]);
        }
        lowest == 0
    }

    #[inline(always)]
    fn take(self, mut table: ViewMut<'_>, spot: Spot) -> bool {
        let in_first = has(self.read(table.read(), spot.first), spot.fingerprint);
        let bucket = select_unpredictable(in_first, spot.first, spot.second);
        let mut slots = self.read(table.read(), bucket);
        let mut found = false;
        for slot in &mut slots {
            let here = !found & (*slot == spot.fingerprint);
            *slot = select_unpredictable(here, 0, *slot);
            found |= here;
        }
        self.write(&mut table, bucket, slots);
        found
    }

    #[inline(always)]
    fn resident(self, table: View<'_>, bucket: u32, slot: u32) -> Resident {
        Resident { bucket, fingerprint: self.read(table, bucket)[slot as usize % 4] }
    }

    #[inline(always)]
    fn swap(
        self,
        mut table: ViewMut<'_>,
        bucket: u32,
        slot: u32,
        fingerprint: u32,
    ) -> (Resident, Self::Undo) {
        let mut slots = self.read(table.read(), bucket);
        let fingerprint = std::mem::replace(&mut slots[slot as usize % 4], fingerprint);
        (Resident { bucket, fingerprint }, self.write(&mut table, bucket, slots))
    }

    #[inline(always)]
    fn undo(self, mut table: ViewMut<'_>, (offset, old): Self::Undo) {
        table.store(offset, old);
    }
}
