//! The kernels of filters that visit a key's cells one by one: `bloom`, `counting`, and `blocked`
//! with cache-line blocks.

use crate::batch::{Aligned, Chunk, LONG_CHUNK, stage};
use crate::limits::MAX_HASHES;
use crate::table::{View, ViewMut};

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

/// How to scale a 64-bit hash down to `0..len`. Both ways give the top half of the 128-bit product.
#[derive(Clone, Copy)]
pub(super) enum Scaling {
    /// One scalar multiplication, for any `len`.
    Scalar,
    /// Two 32-bit multiplications, which vector units have, for `len` below 2^32.
    Vector,
}

impl Scaling {
    #[inline(always)]
    pub(super) fn scale(self, hash: u64, len: u64) -> u64 {
        match self {
            Self::Scalar => ((u128::from(hash) * u128::from(len)) >> 64) as u64,
            Self::Vector => {
                let len = u64::from(len as u32);
                ((hash >> 32) * len + ((u64::from(hash as u32) * len) >> 32)) >> 32
            }
        }
    }
}

/// Where a key's cells lie, and how one is read and set.
pub(super) trait Probes: Copy {
    /// Do all of a key's cells share a cache line?
    const ONE_LINE: bool = false;

    fn factors(self) -> &'static [u64];

    /// The `len` that [`locate`](Self::locate) scales to.
    fn span(self) -> u64;

    /// The first bit of the cell that a key probes with this factor.
    fn locate(self, hash: u64, factor: u64, scaling: Scaling) -> u64;

    #[inline(always)]
    fn is_set(self, table: View<'_>, bit: u64) -> bool {
        table.word(bit / 64 * 8) >> (bit % 64) & 1 != 0
    }

    #[inline(always)]
    fn raise(self, table: &mut ViewMut<'_>, bit: u64) {
        let word = table.read().word(bit / 64 * 8) | 1 << (bit % 64);
        table.store(bit / 64 * 8, word.to_le());
    }

    /// Probes come in groups with no branch inside: in cache, a mispredicted early exit costs more
    /// than the probes that it saves.
    #[inline(always)]
    fn all_set(self, table: View<'_>, hash: u64) -> bool {
        self.factors().chunks(8).all(|factors| {
            let is_set = |&factor| self.is_set(table, self.locate(hash, factor, Scaling::Scalar));
            factors.iter().fold(true, |all, factor| all & is_set(factor))
        })
    }

    /// Raises every cell of the key, and says whether one was zero.
    #[inline(always)]
    fn raise_all(self, mut table: ViewMut<'_>, hash: u64) -> bool {
        let mut seen = true;
        for &factor in self.factors() {
            let bit = self.locate(hash, factor, Scaling::Scalar);
            seen &= self.is_set(table.read(), bit);
            self.raise(&mut table, bit);
        }
        !seen
    }

    #[inline(always)]
    fn locate_each<'a>(self, hashes: &[u64], factor: u64, bits: &'a mut Buffer) -> &'a [u64] {
        if self.span() <= u32::MAX.into() {
            stage(hashes, bits, |hash| self.locate(hash, factor, Scaling::Vector))
        } else {
            stage(hashes, bits, |hash| self.locate(hash, factor, Scaling::Scalar))
        }
    }

    /// Tests one probe of every key, keeps the keys that pass, and repeats. An absent key drops out
    /// after about two probes, and no branch depends on the table.
    #[inline(always)]
    fn test_in_rounds(self, table: View<'_>, hashes: &[u64], found: &mut [bool]) {
        let mut live = Aligned([0; LONG_CHUNK]);
        let mut places: [u16; LONG_CHUNK] = std::array::from_fn(|i| i as u16);
        let mut bits = Aligned([0; LONG_CHUNK]);
        let mut count = hashes.len();
        live.0[..count].copy_from_slice(hashes);
        for (round, &factor) in self.factors().iter().enumerate() {
            let bits = self.locate_each(&live.0[..count], factor, &mut bits);
            if table.is_far() && (round == 0 || !Self::ONE_LINE) {
                bits.iter().for_each(|bit| table.prefetch(bit / 8));
            }
            count = 0;
            for (i, &bit) in bits.iter().enumerate() {
                live.0[count % LONG_CHUNK] = live.0[i];
                places[count % LONG_CHUNK] = places[i];
                count += usize::from(self.is_set(table, bit));
            }
        }
        found.fill(false);
        places[..count].iter().for_each(|&place| found[usize::from(place)] = true);
    }

    /// Raises one probe of every key, and repeats.
    #[inline(always)]
    fn raise_in_rounds(self, mut table: ViewMut<'_>, hashes: &[u64]) {
        let mut bits = Aligned([0; LONG_CHUNK]);
        for (round, &factor) in self.factors().iter().enumerate() {
            let bits = self.locate_each(hashes, factor, &mut bits);
            if table.read().is_far() && (round == 0 || !Self::ONE_LINE) {
                bits.iter().for_each(|bit| table.read().prefetch(bit / 8));
            }
            bits.iter().for_each(|&bit| self.raise(&mut table, bit));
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

type Buffer = Aligned<[u64; LONG_CHUNK]>;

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
