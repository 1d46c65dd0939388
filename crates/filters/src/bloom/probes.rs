//! Code shared by the filters that visit a key's cells one by one: `bloom`, `counting` and `blocked`.

use crate::hash::MULTIPLIER;
use crate::scaling::Scaling;
use crate::table::{Atomics, Reader, ViewMut, Word};

/// `start` times each of the first `count` powers of [`MULTIPLIER`].
///
/// Probe `i` comes from the top bits of `hash * MULTIPLIER^(i + 1)`. With `a + i * b` in its place,
/// two keys whose `a` and `b` nearly agree would share every probe, which puts a floor under the rate.
#[inline(always)]
pub(super) fn draws(mut start: u64, count: u32) -> impl Iterator<Item = u64> {
    (0..count).map(move |_| {
        start = start.wrapping_mul(MULTIPLIER);
        start
    })
}

#[inline(always)]
pub(super) fn bit_in_word(draw: u64) -> u64 {
    1 << (draw >> 58)
}

/// Where a key's cells lie, and how one is read and set.
pub(super) trait Probes: Copy {
    /// Do all of a key's cells share a cache line?
    const ONE_LINE: bool = false;

    fn probes(self) -> u32;

    /// The `len` that [`locate`](Self::locate) scales to.
    fn span(self) -> u64;

    /// The first bit of the cell that `draw`, one of the key's [`draws`], selects.
    fn locate(self, hash: u64, draw: u64, scaling: Scaling) -> u64;

    /// Do all of a key's cells share a word? Its probes then make one mask, and need one load.
    #[inline(always)]
    fn is_one_word(self) -> bool {
        false
    }

    /// Which word to load for the cell at this bit, and where the cell starts in it.
    #[inline(always)]
    fn split(self, bit: u64) -> (u64, u64) {
        (bit / 64 * 8, bit % 64)
    }

    /// Returns `word` with one cell incremented, unless it is saturated. `unit` is the cell's lowest bit.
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

    /// For [`is_one_word`](Self::is_one_word): the word's offset, and the key's mask.
    #[inline(always)]
    fn word_of(self, hash: u64) -> (u64, u64) {
        let mask = draws(hash, self.probes()).fold(0, |mask, draw| mask | bit_in_word(draw));
        (self.split(self.locate(hash, 0, Scaling::Scalar)).0, mask)
    }

    /// In cache, a mispredicted early exit costs more than the probes that it saves, unless there
    /// are many. Beyond the cache, each probe saved is a miss.
    #[inline(always)]
    fn all_set(self, table: impl Reader, hash: u64) -> bool {
        if self.is_one_word() {
            let (offset, mask) = self.word_of(hash);
            return mask & !table.word(offset) == 0;
        }
        let flag = |(offset, shift)| self.flag(table.word(offset), shift);
        if self.probes() > 16 || (table.exceeds_caches() && !Self::ONE_LINE) {
            return self.cells_of(hash).all(|cell| flag(cell) & 1 == 1);
        }
        self.cells_of(hash).fold(1, |all, cell| all & flag(cell)) == 1
    }

    /// Raises every cell of the key.
    #[inline(always)]
    fn raise(self, table: ViewMut<'_>, hash: u64) {
        self.raise_all(table, hash);
    }

    /// Raises every cell of the key, and says whether one was zero.
    #[inline(always)]
    fn raise_all(self, mut table: ViewMut<'_>, hash: u64) -> bool {
        if self.is_one_word() {
            let (offset, mask) = self.word_of(hash);
            let word = table.read().word(offset);
            table.store(offset, (word | mask).to_le());
            return mask & !word != 0;
        }
        let mut seen = 1;
        for (offset, shift) in self.cells_of(hash) {
            let word = table.read().word(offset);
            seen &= self.flag(word, shift);
            table.store(offset, self.raised(word, 1 << shift).to_le());
        }
        seen == 0
    }

    /// Raises one cell of a shared table, as [`raised`](Self::raised) would.
    #[inline(always)]
    fn raise_shared(self, table: Atomics<'_, impl Word>, offset: u64, unit: u64) {
        table.set_bits(offset, unit);
    }

    /// Raises every cell of the key in a shared table.
    #[inline(always)]
    fn raise_all_shared(self, table: Atomics<'_, impl Word>, hash: u64) {
        if self.is_one_word() {
            let (offset, mask) = self.word_of(hash);
            return table.set_bits(offset, mask);
        }
        self.cells_of(hash)
            .for_each(|(offset, shift)| self.raise_shared(table, offset, 1 << shift));
    }
}

/// Implements the [`Layout`](super::Layout) methods that are the same for every [`Probes`].
macro_rules! probing_layout {
    () => {
        #[inline(always)]
        fn chunk_len(self) -> usize {
            $crate::batch::LONG_CHUNK
        }

        #[inline(always)]
        fn test(self, _: VectorLevel, table: impl Reader, hash: u64) -> bool {
            self.all_set(table, hash)
        }

        #[inline(always)]
        fn set(self, _: VectorLevel, table: ViewMut<'_>, hash: u64) {
            self.raise(table, hash);
        }

        #[inline(always)]
        fn set_shared(self, _: VectorLevel, table: Atomics<'_, impl Word>, hash: u64) {
            self.raise_all_shared(table, hash);
        }

        fn apply_shared(self, _: VectorLevel, table: Atomics<'_>, offsets: &[u64], units: &[u64]) {
            table.write_each(offsets, units, |offset, unit| self.raise_shared(table, offset, unit));
        }

        fn test_chunk(
            self,
            level: VectorLevel,
            table: impl Reader,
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
