//! Semi-sorted buckets (Fan et al., 2014, section 5.2).
//!
//! The order of a bucket's four fingerprints carries no information. Once sorted, their top four
//! bits can take only 3876 combinations, so a 12-bit code stands for all 16. A bucket is that code
//! followed by the rest of each fingerprint.

use std::hint::select_unpredictable;

use super::addressing::Spot;
use super::layout::{Layout, Resident, Rules};
use super::loaded::Loaded;
use crate::table::{Reader, View, ViewMut};

const CODE_BITS: u32 = 12;

/// The rank of four ascending nibbles among all ascending quadruples, by the combinatorial number system.
#[inline(always)]
const fn encode([a, b, c, d]: [u32; 4]) -> u32 {
    // C(c + 2, 3) and C(d + 3, 4). The products are exact multiples of 3, so multiplying by the
    // inverse of 3 divides them.
    const THIRD: u32 = 0xaaaa_aaab;
    a + b * (b + 1) / 2
        + (c * (c + 1) * (c + 2) / 2 + d * (d + 1) * (d + 2) * (d + 3) / 8).wrapping_mul(THIRD)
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
    /// Does a bucket fit one 8-byte load? Buckets start at a multiple of 4 bits, and 64-bit ones on a byte.
    one_load: bool,
}

impl SortedBuckets {
    #[inline(always)]
    fn bucket_bits(self) -> u32 {
        CODE_BITS + 4 * self.rest_bits
    }

    /// Decodes the fingerprints in ascending order, so that free slots come first. The arguments are the
    /// bucket's three fields: the code, the low bits of slots 0 and 1, and the low bits of slots 2 and 3.
    #[inline(always)]
    fn unpack(self, [head, low, high]: [u64; 3]) -> [u32; 4] {
        let (nibbles, width) = (NIBBLES[head as usize % NIBBLES.len()], self.rest_bits);
        let join = |slot: u32, rest: u64| {
            (nibbles >> (8 * slot) & 15) << width | (rest as u32 & ((1 << width) - 1))
        };
        [join(0, low), join(1, low >> width), join(2, high), join(3, high >> width)]
    }

    /// Sorts the fingerprints, and gives the three fields that [`unpack`](Self::unpack) reads.
    #[inline(always)]
    fn pack(self, [a, b, c, d]: [u32; 4]) -> [u64; 3] {
        let ordered = |x: u32, y: u32| (x.min(y), x.max(y));
        let ((a, b), (c, d)) = (ordered(a, b), ordered(c, d));
        let ((a, c), (b, d)) = (ordered(a, c), ordered(b, d));
        let ((b, c), width) = (ordered(b, c), self.rest_bits);
        let (top, rest) =
            (|slot: u32| (slot >> width) & 15, |slot: u32| u64::from(slot & ((1 << width) - 1)));
        [
            encode([top(a), top(b), top(c), top(d)]).into(),
            rest(a) | rest(b) << width,
            rest(c) | rest(d) << width,
        ]
    }

    /// Where each of the three fields starts in a bucket.
    #[inline(always)]
    fn fields(self) -> [u64; 3] {
        [0, CODE_BITS.into(), (CODE_BITS + 2 * self.rest_bits).into()]
    }

    /// The fingerprints of a narrow bucket.
    #[inline(always)]
    fn slots_in(self, bits: u64) -> [u32; 4] {
        let [_, low, high] = self.fields();
        self.unpack([bits, bits >> low, bits >> high])
    }

    /// The bits to flip for a narrow bucket to hold these fingerprints.
    #[inline(always)]
    fn change_to(self, bits: u64, slots: [u32; 4]) -> u64 {
        let ([code, low, high], [_, low_at, high_at]) = (self.pack(slots), self.fields());
        (bits & (u64::MAX >> (64 - self.bucket_bits()))) ^ (code | low << low_at | high << high_at)
    }

    #[inline(always)]
    fn read(self, table: View<'_>, bucket: u32) -> [u32; 4] {
        let ([_, low, high], field) =
            (self.fields(), |at| table.bits_from(self.start(bucket) + at));
        if self.one_load {
            self.slots_in(field(0))
        } else {
            self.unpack([field(0), field(low), field(high)])
        }
    }

    /// Sorts and stores the fingerprints. Returns the bytes that it overwrote, and their offset.
    #[inline(always)]
    fn write(self, table: &mut ViewMut<'_>, bucket: u32, slots: [u32; 4]) -> (u64, [u64; 2]) {
        let start = self.start(bucket);
        let (offset, shift) = (start / 8, start % 8);
        let old = table.read().load(offset);
        if self.one_load {
            table.flip(start, self.change_to(table.read().bits_from(start), slots));
        } else {
            let ([code, low, high], [_, low_at, high_at]) =
                (self.pack(slots).map(u128::from), self.fields());
            let others =
                u128::from_le(bytemuck::cast(old)) & !(((1 << self.bucket_bits()) - 1) << shift);
            table.store(
                offset,
                (others | (code | low << low_at | high << high_at) << shift).to_le(),
            );
        }
        (offset, old)
    }

    /// Replaces one slot that holds `old`, if there is one.
    #[inline(always)]
    fn replace(self, mut table: ViewMut<'_>, bucket: u32, old: u32, new: u32) -> bool {
        let slots = self.read(table.read(), bucket);
        if has(slots, old) {
            self.write(&mut table, bucket, replaced(slots, old, new));
        }
        has(slots, old)
    }
}

#[inline(always)]
fn has([a, b, c, d]: [u32; 4], fingerprint: u32) -> bool {
    (a == fingerprint) | (b == fingerprint) | (c == fingerprint) | (d == fingerprint)
}

/// Replaces the first `old` in the sorted slots with `new`.
#[inline(always)]
fn replaced([a, b, c, d]: [u32; 4], old: u32, new: u32) -> [u32; 4] {
    let pick =
        |slot: u32, is_first: bool| select_unpredictable((slot == old) & is_first, new, slot);
    [pick(a, true), pick(b, a != b), pick(c, b != c), pick(d, c != d)]
}

#[inline(always)]
fn free([a, b, c, d]: [u32; 4]) -> u32 {
    u32::from(a == 0) + u32::from(b == 0) + u32::from(c == 0) + u32::from(d == 0)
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
        Self { rest_bits: fingerprint_bits - 4, one_load: fingerprint_bits <= 17 }
    }

    #[inline(always)]
    fn narrow(self) -> Option<Self> {
        self.one_load.then_some(Self { one_load: true, ..self })
    }

    #[inline(always)]
    fn start(self, bucket: u32) -> u64 {
        u64::from(bucket) * u64::from(self.bucket_bits())
    }

    #[inline(always)]
    fn reach(self) -> u64 {
        if self.one_load { 7 } else { 15 }
    }

    #[inline(always)]
    fn holds(self, table: View<'_>, spot: Spot) -> bool {
        has(self.read(table, spot.first), spot.fingerprint)
            | has(self.read(table, spot.second), spot.fingerprint)
    }

    #[inline(always)]
    fn holds_each(self, table: View<'_>, buckets: &[u32], fingerprints: &[u32], found: &mut [u64]) {
        let (mut heads, mut lows, mut highs) =
            (Loaded::stages(), Loaded::stages(), Loaded::stages());
        let (found, fingerprints) = (&mut found[..buckets.len()], &fingerprints[..buckets.len()]);
        let heads = Loaded::new(table, buckets, |bucket| self.start(bucket), &mut heads);
        if self.one_load {
            for (i, found) in found.iter_mut().enumerate() {
                *found |= u64::from(self.found_in(heads.bits(i), fingerprints[i]));
            }
            return;
        }
        let [_, low, high] = self.fields();
        let lows = Loaded::new(table, buckets, |bucket| self.start(bucket) + low, &mut lows);
        let highs = Loaded::new(table, buckets, |bucket| self.start(bucket) + high, &mut highs);
        for (i, found) in found.iter_mut().enumerate() {
            *found |= u64::from(has(
                self.unpack([heads.bits(i), lows.bits(i), highs.bits(i)]),
                fingerprints[i],
            ));
        }
    }

    #[inline(always)]
    fn free_slots(self, table: View<'_>, bucket: u32) -> u32 {
        free(self.read(table, bucket))
    }

    fn count_keys(self, table: View<'_>, buckets: u32, _: u32) -> Option<u64> {
        (0..buckets).try_fold(0, |keys, bucket| {
            let (slots, code) =
                (self.read(table, bucket), table.bits_from(self.start(bucket)) % (1 << CODE_BITS));
            (slots.is_sorted() && code <= encode([15; 4]).into())
                .then_some(keys + u64::from(4 - free(slots)))
        })
    }

    #[inline(always)]
    fn put(self, table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool {
        self.replace(table, bucket, 0, fingerprint)
    }

    #[inline(always)]
    fn take(self, table: ViewMut<'_>, bucket: u32, fingerprint: u32) -> bool {
        self.replace(table, bucket, fingerprint, 0)
    }

    #[inline(always)]
    fn free_in(self, bits: u64) -> u32 {
        free(self.slots_in(bits))
    }

    #[inline(always)]
    fn found_in(self, bits: u64, fingerprint: u32) -> bool {
        has(self.slots_in(bits), fingerprint)
    }

    #[inline(always)]
    fn put_in(self, bits: u64, fingerprint: u32) -> u64 {
        self.change_to(bits, replaced(self.slots_in(bits), 0, fingerprint))
    }

    #[inline(always)]
    fn take_in(self, bits: u64, fingerprint: u32) -> u64 {
        self.change_to(bits, replaced(self.slots_in(bits), fingerprint, 0))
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
