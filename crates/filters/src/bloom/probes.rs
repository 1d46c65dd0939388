//! The kernels of filters that visit a key's cells one by one: `bloom`, `counting`, and `blocked`
//! with cache-line blocks.

use crate::batch::{Chunk, LONG_CHUNK};
use crate::buffer::Buffer;
use crate::scaling::Scaling;
use crate::table::{Offsets, View, ViewMut};

/// Probe `i` comes from the top bits of `hash * MULTIPLIER^(i + 1)`. With `a + i * b` in its place,
/// two keys whose `a` and `b` nearly agree would share every probe, which puts a floor under the rate.
///
/// This multiplier has good spectral figures (Steele and Vigna, 2022).
const MULTIPLIER: u64 = 0xd134_2543_de82_ef95;

/// `start` times each of the first `count` powers of the multiplier.
#[inline(always)]
fn draws(mut start: u64, count: u32) -> impl Iterator<Item = u64> {
    (0..count).map(move |_| {
        start = start.wrapping_mul(MULTIPLIER);
        start
    })
}

/// Where a key's cells lie, and how one is read and set.
pub(super) trait Probes: Copy {
    /// Do all of a key's cells share a cache line?
    const ONE_LINE: bool = false;

    fn probes(self) -> u32;

    /// The `len` that [`locate`](Self::locate) scales to.
    fn span(self) -> u64;

    /// The first bit of the cell that a key probes with this one of its [`draws`].
    fn locate(self, hash: u64, draw: u64, scaling: Scaling) -> u64;

    /// Which word to load for the cell at this bit, and where the cell starts in it.
    #[inline(always)]
    fn split(self, bit: u64) -> (u64, u64) {
        (bit / 64 * 8, bit % 64)
    }

    /// The word with the cell whose lowest bit is `unit` one higher, unless that is saturated.
    #[inline(always)]
    fn raised(self, word: u64, unit: u64) -> u64 {
        word | unit
    }

    /// A number whose lowest bit says whether the cell at `shift` is set.
    #[inline(always)]
    fn flag(self, word: u64, shift: u64) -> u64 {
        word >> shift
    }

    /// The word and the shift of each of the key's cells.
    #[inline(always)]
    fn cells_of(self, hash: u64) -> impl Iterator<Item = (u64, u64)> {
        draws(hash, self.probes())
            .map(move |draw| self.split(self.locate(hash, draw, Scaling::Scalar)))
    }

    /// In cache, a mispredicted early exit costs more than the probes that it saves, unless there
    /// are many. Beyond the cache, each probe saved is a miss.
    #[inline(always)]
    fn all_set(self, table: View<'_>, hash: u64) -> bool {
        let flag = |(offset, shift)| self.flag(table.word(offset), shift);
        if self.probes() > 16 || (table.is_remote() && !Self::ONE_LINE) {
            return self.cells_of(hash).all(|cell| flag(cell) & 1 == 1);
        }
        self.cells_of(hash).fold(1, |all, cell| all & flag(cell)) == 1
    }

    /// Raises every cell of the key, and says whether one was zero.
    #[inline(always)]
    fn raise_all(self, mut table: ViewMut<'_>, hash: u64) -> bool {
        let mut seen = 1;
        for (offset, shift) in self.cells_of(hash) {
            let word = table.read().word(offset);
            seen &= self.flag(word, shift);
            table.store(offset, self.raised(word, 1 << shift).to_le());
        }
        seen == 0
    }

    /// The first bit of one probe of each key.
    #[inline(always)]
    fn locate_each<'a>(self, hashes: &[u64], factor: u64, bits: &'a mut Stage) -> &'a [u64] {
        let locate =
            |i: usize, scaling| self.locate(hashes[i], hashes[i].wrapping_mul(factor), scaling);
        match self.span() <= u32::MAX.into() {
            true => bits.fill(hashes.len(), |i| locate(i, Scaling::Vector)),
            false => bits.fill(hashes.len(), |i| locate(i, Scaling::Scalar)),
        }
    }

    /// One probe of each key: the offset of its word, prefetched if that pays, and its first bit.
    #[inline(always)]
    fn probe_each<'a>(
        self,
        table: View<'_>,
        hashes: &[u64],
        factor: u64,
        buffers: &'a mut [Stage; 2],
    ) -> (Offsets<'a>, &'a [u64]) {
        let [bits, offsets] = buffers;
        let bits = self.locate_each(hashes, factor, bits);
        let offsets = table.offsets(offsets, bits.len(), |i| self.split(bits[i]).0);
        if table.is_far() && (factor == MULTIPLIER || !Self::ONE_LINE) {
            offsets.each().iter().for_each(|&offset| table.prefetch(offset));
        }
        (offsets, bits)
    }

    /// Tests one probe of every key, and repeats with the keys that are left. An absent key fails
    /// after about two probes, and no branch depends on one key's answer.
    #[inline(always)]
    fn test_in_rounds(self, table: View<'_>, hashes: &[u64], found: &mut [bool]) {
        let (mut live, mut passed, mut places) =
            (Stage::new(), Stage::new(), Buffer::<u16, LONG_CHUNK>::new());
        let (mut buffers, mut words) = ([Stage::new(), Stage::new()], Stage::new());
        let mut count = hashes.len();
        let (live, passed, places) = (
            live.fill(count, |i| hashes[i]),
            passed.fill(count, |_| 1),
            places.fill(count, |i| i as u16),
        );
        for (rounds_left, factor) in (0..self.probes() as usize).rev().zip(draws(1, self.probes()))
        {
            let (offsets, bits) = self.probe_each(table, &live[..count], factor, &mut buffers);
            let words = table.gather(offsets, &mut words);
            let mut left = 0;
            for ((passed, &word), &bit) in passed[..count].iter_mut().zip(&*words).zip(bits) {
                *passed &= self.flag(word, self.split(bit).1);
                left += *passed as usize;
            }
            // Dropping the keys that failed costs about as much as a round in cache.
            let worth = if table.is_remote() && !Self::ONE_LINE { 6 } else { 1 };
            if (count - left) * rounds_left * worth > count * 3 / 2 {
                let mut kept = 0;
                for i in 0..count {
                    (live[kept], places[kept]) = (live[i], places[i]);
                    kept += passed[i] as usize;
                }
                count = kept;
                passed[..count].fill(1);
            }
        }
        found.fill(false);
        for (&place, &passed) in places[..count].iter().zip(&*passed) {
            found[usize::from(place)] = passed != 0;
        }
    }

    /// Raises one probe of every key, and repeats.
    #[inline(always)]
    fn raise_in_rounds(self, mut table: ViewMut<'_>, hashes: &[u64]) {
        let (mut buffers, mut units) = ([Stage::new(), Stage::new()], Stage::new());
        for factor in draws(1, self.probes()) {
            let (offsets, bits) = self.probe_each(table.read(), hashes, factor, &mut buffers);
            self.raise_each(table.again(), offsets, self.units(bits, &mut units));
        }
    }

    /// The lowest bit of each cell, in its word.
    #[inline(always)]
    fn units<'a>(self, bits: &[u64], units: &'a mut Stage) -> &'a [u64] {
        units.fill(bits.len(), |i| 1 << self.split(bits[i]).1)
    }

    #[inline(always)]
    fn raise_each(self, mut table: ViewMut<'_>, offsets: Offsets<'_>, units: &[u64]) {
        table.update_each::<u64>(offsets, units, |word, unit| {
            word.0 = self.raised(u64::from_le(word.0), unit).to_le()
        });
    }

    #[inline(always)]
    fn emit_in_rounds(self, hashes: &[u64], emit: &mut dyn FnMut(&[u64], &[u64])) {
        let (mut bits, mut offsets, mut units) = (Stage::new(), Stage::new(), Stage::new());
        for factor in draws(1, self.probes()) {
            let bits = self.locate_each(hashes, factor, &mut bits);
            emit(offsets.fill(bits.len(), |i| self.split(bits[i]).0), self.units(bits, &mut units));
        }
    }

    /// Calls `step` on each key in order, with the cells of the keys after it on their way.
    #[inline(always)]
    fn each_in_order(
        self,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
        mut step: impl FnMut(ViewMut<'_>, usize, u64),
    ) {
        const LINES_AHEAD: usize = 128;
        let lines = if Self::ONE_LINE { 1 } else { self.probes() as usize };
        let lines = if table.read().is_far() { lines } else { 0 };
        let distance = LINES_AHEAD / lines.max(1);
        let mut ahead = chunk.hashes.iter().chain(chunk.ahead).skip(distance);
        for (i, &hash) in chunk.hashes.iter().enumerate() {
            if let Some(&ahead) = ahead.next() {
                self.cells_of(ahead)
                    .take(lines)
                    .for_each(|(offset, _)| table.read().prefetch(offset));
            }
            step(table.again(), i, hash);
        }
    }
}

type Stage = Buffer<u64, LONG_CHUNK>;

/// Implements the [`Layout`](super::Layout) methods that are the same for every [`Probes`].
macro_rules! probing_layout {
    () => {
        #[inline(always)]
        fn chunk_len(self) -> usize {
            $crate::batch::LONG_CHUNK
        }

        #[inline(always)]
        fn test(self, _: VectorLevel, table: View<'_>, hash: u64) -> bool {
            self.all_set(table, hash)
        }

        #[inline(always)]
        fn set(self, _: VectorLevel, table: ViewMut<'_>, hash: u64) {
            self.raise_all(table, hash);
        }

        fn test_chunk(
            self,
            level: VectorLevel,
            table: View<'_>,
            chunk: Chunk<'_>,
            found: &mut [bool],
        ) {
            vectorised!(level, self.test_in_rounds(table, chunk.hashes, found));
        }

        fn set_chunk(self, level: VectorLevel, table: ViewMut<'_>, chunk: Chunk<'_>) {
            vectorised!(level, self.raise_in_rounds(table, chunk.hashes));
        }

        fn writes(self, level: VectorLevel, hashes: &[u64], emit: &mut dyn FnMut(&[u64], &[u64])) {
            vectorised!(level, self.emit_in_rounds(hashes, emit));
        }

        fn apply(
            self,
            _: VectorLevel,
            table: ViewMut<'_>,
            offsets: $crate::table::Offsets<'_>,
            units: &[u64],
        ) {
            self.raise_each(table, offsets, units);
        }

        fn set_new_chunk(
            self,
            level: VectorLevel,
            table: ViewMut<'_>,
            chunk: Chunk<'_>,
            new: &mut [bool],
        ) {
            vectorised!(
                level,
                self.each_in_order(
                    table,
                    chunk,
                    #[inline(always)]
                    |table, i, hash| new[i] = self.set_new(level, table, hash)
                )
            );
        }
    };
}
pub(super) use probing_layout;
