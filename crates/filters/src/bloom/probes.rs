//! The kernels of filters that visit a key's cells one by one: `bloom`, `counting`, and `blocked`
//! with cache-line blocks.

use crate::batch::{Chunk, LONG_CHUNK};
use crate::buffer::Buffer;
use crate::limits::MAX_HASHES;
use crate::scaling::Scaling;
use crate::table::{Offsets, View, ViewMut};

/// Probe `i` comes from the top bits of `hash * FACTORS[i]`. With `a + i * b` in its place, two keys
/// whose `a` and `b` nearly agree would share every probe, which puts a floor under the rate.
///
/// These are the powers of a multiplier with good spectral figures (Steele and Vigna, 2022).
pub(super) static FACTORS: [u64; MAX_HASHES as usize] = {
    let mut factors = [0xd134_2543_de82_ef95_u64; MAX_HASHES as usize];
    let mut i = 1;
    while i < factors.len() {
        factors[i] = factors[i - 1].wrapping_mul(factors[0]);
        i += 1;
    }
    factors
};

/// Where a key's cells lie, and how one is read and set.
pub(super) trait Probes: Copy {
    /// Do all of a key's cells share a cache line?
    const ONE_LINE: bool = false;

    fn factors(self) -> &'static [u64];

    /// The `len` that [`locate`](Self::locate) scales to.
    fn span(self) -> u64;

    /// The first bit of the cell that a key probes with this factor.
    fn locate(self, hash: u64, factor: u64, scaling: Scaling) -> u64;

    /// Which word to load for the cell at this bit, and where the cell starts in it.
    #[inline(always)]
    fn split(self, bit: u64) -> (u64, u64) {
        (bit / 64 * 8, bit % 64)
    }

    /// The highest value of a cell.
    #[inline(always)]
    fn saturated(self) -> u64 {
        1
    }

    /// The word with the cell whose lowest bit is `unit` one higher, unless that is saturated.
    #[inline(always)]
    fn raised(self, word: u64, unit: u64) -> u64 {
        word | unit
    }

    #[inline(always)]
    fn count(self, word: u64, shift: u64) -> u64 {
        word >> shift & self.saturated()
    }

    /// Probes come in groups with no branch inside. In cache, a mispredicted early exit costs more
    /// than the probes that it saves; beyond the cache, each probe saved is a miss.
    #[inline(always)]
    fn all_set(self, table: View<'_>, hash: u64) -> bool {
        let is_set = |&factor: &u64| {
            let (offset, shift) = self.split(self.locate(hash, factor, Scaling::Scalar));
            self.count(table.word(offset), shift) != 0
        };
        if table.is_remote() && !Self::ONE_LINE {
            return self.factors().iter().all(is_set);
        }
        self.factors().chunks(8).all(|factors| factors.iter().fold(true, |all, factor| all & is_set(factor)))
    }

    /// Raises every cell of the key, and says whether one was zero.
    #[inline(always)]
    fn raise_all(self, mut table: ViewMut<'_>, hash: u64) -> bool {
        let mut seen = true;
        for &factor in self.factors() {
            let (offset, shift) = self.split(self.locate(hash, factor, Scaling::Scalar));
            let word = table.read().word(offset);
            seen &= self.count(word, shift) != 0;
            table.store(offset, self.raised(word, 1 << shift).to_le());
        }
        !seen
    }

    /// One probe of each key: the offset of its word, prefetched if that pays, and its first bit.
    #[inline(always)]
    fn probe_each<'a>(self, table: View<'_>, hashes: &[u64], round: usize, buffers: &'a mut [Stage; 2]) -> (Offsets<'a>, &'a [u64]) {
        let ([bits, offsets], factor, count) = (buffers, self.factors()[round], hashes.len());
        let bits = match self.span() <= u32::MAX.into() {
            true => bits.fill(count, |i| self.locate(hashes[i], factor, Scaling::Vector)),
            false => bits.fill(count, |i| self.locate(hashes[i], factor, Scaling::Scalar)),
        };
        let offsets = table.offsets(offsets, count, |i| self.split(bits[i]).0);
        if table.is_far() && (round == 0 || !Self::ONE_LINE) {
            offsets.each().iter().for_each(|&offset| table.prefetch(offset));
        }
        (offsets, bits)
    }

    /// Tests one probe of every key, and repeats with the keys that are left. An absent key fails
    /// after about two probes, and no branch depends on one key's answer.
    #[inline(always)]
    fn test_in_rounds(self, table: View<'_>, hashes: &[u64], found: &mut [bool]) {
        let (mut live, mut passed, mut places) = (Stage::new(), Stage::new(), Buffer::<u16, LONG_CHUNK>::new());
        let (mut buffers, mut words) = ([Stage::new(), Stage::new()], Stage::new());
        let mut count = hashes.len();
        let (live, passed, places) = (live.fill(count, |i| hashes[i]), passed.fill(count, |_| 1), places.fill(count, |i| i as u16));
        for round in 0..self.factors().len() {
            let (offsets, bits) = self.probe_each(table, &live[..count], round, &mut buffers);
            let words = table.gather(offsets, &mut words);
            let mut left = 0;
            for ((passed, &word), &bit) in passed[..count].iter_mut().zip(&*words).zip(bits) {
                *passed &= u64::from(self.count(word, self.split(bit).1) != 0);
                left += *passed as usize;
            }
            // Dropping the keys that failed costs about as much as a round in cache.
            let rounds_left = self.factors().len() - 1 - round;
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
        for round in 0..self.factors().len() {
            let (offsets, bits) = self.probe_each(table.read(), hashes, round, &mut buffers);
            let units = units.fill(bits.len(), |i| 1 << self.split(bits[i]).1);
            table.update_each::<u64>(offsets, units, |word, unit| word.0 = self.raised(u64::from_le(word.0), unit).to_le());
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
        let lines = if Self::ONE_LINE { &self.factors()[..1] } else { self.factors() };
        let lines = if table.read().is_far() { lines } else { &[] };
        let distance = LINES_AHEAD / lines.len().max(1);
        let mut ahead = chunk.hashes.iter().chain(chunk.ahead).skip(distance);
        for (i, &hash) in chunk.hashes.iter().enumerate() {
            if let Some(&ahead) = ahead.next() {
                for &factor in lines {
                    table.read().prefetch(self.locate(ahead, factor, Scaling::Scalar) / 8);
                }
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
