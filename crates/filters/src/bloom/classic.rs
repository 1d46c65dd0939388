//! The classic Bloom filter: k bits anywhere in m.

use std::fmt;

use super::probes::{Probes, draws, probing_layout};
use super::rounds::Rounds;
use super::sizing::Search;
use super::{BloomFilter, Layout, model};
use crate::batch::Chunk;
use crate::builder::{Request, Sizing, setters};
use crate::error::within;
use crate::limits::MAX_BITS;
use crate::probability::at_least_once;
use crate::scaling::Scaling;
use crate::stored::Stored;
use crate::table::{Atomics, Reader, ViewMut, Word};
use crate::vector::vectorised;
use crate::{Builder, Error, HashFunction, Shape, VectorLevel};

/// The classic Bloom filter, in which a key sets k bits anywhere in a table of m.
///
/// ```
/// use filterbench_filters::prelude::*;
///
/// let mut seen = Bloom::with_bits(1_000_000, 7)?;
/// let mut new = [false; 3];
/// seen.insert_new_batch(&["a", "b", "a"], &mut new);
/// assert_eq!(new, [true, true, false]);
/// # Ok::<(), filterbench_filters::Error>(())
/// ```
pub type Bloom = BloomFilter<BloomShape>;

impl Bloom {
    /// A filter of exactly `bits` bits, of which each key sets `hashes`.
    ///
    /// # Errors
    /// If a value is out of range, or the system refuses the memory.
    pub fn with_bits(bits: u64, hashes: u32) -> Result<Self, Error> {
        Self::builder().bits(bits).hashes(hashes).build()
    }
}

/// The parameters of a [`Bloom`] filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BloomShape {
    bits: u64,
    hashes: u32,
}

impl BloomShape {
    /// The size of the table, m.
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// The probes per key, k.
    pub fn hashes(&self) -> u32 {
        self.hashes
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    bits: Option<u64>,
    hashes: Option<u32>,
}

impl Builder<BloomShape> {
    setters! {
        /// The size of the table, in place of a target or a budget.
        bits: u64;
        /// The probes per key, from 1 to 64; by default, the number with the lowest rate.
        hashes: u32;
    }
}

impl Sizing for BloomShape {
    type Options = Options;

    fn build_with_hash(&self, hash: HashFunction, seed: u64) -> Result<Bloom, Error> {
        Bloom::allocate(*self, hash, seed)
    }

    fn size(request: Request, options: &Options) -> Result<Self, Error> {
        let rate = |bytes: u64, hashes, keys| {
            Self { bits: options.bits.unwrap_or(8 * bytes), hashes }.fp_rate(keys)
        };
        let search =
            Search { unit_bytes: 1, max_units: MAX_BITS / 8, hashes: options.hashes, rate };
        if let Some(bits) = options.bits {
            within("bits", bits, 1..=MAX_BITS)?;
            return Ok(Self { bits, hashes: search.hashes_for(bits.div_ceil(8), request)? });
        }
        let (bytes, hashes) = search.solve(request)?;
        Ok(Self { bits: 8 * bytes, hashes })
    }
}

impl Shape for BloomShape {
    type Filter = Bloom;

    fn memory_bytes(&self) -> u64 {
        self.bits.div_ceil(8)
    }

    fn fp_rate(&self, keys: u64) -> f64 {
        model::scattered_rate(self.bits, self.hashes, keys)
    }

    fn build(&self, seed: u64) -> Result<Bloom, Error> {
        self.build_with_hash(HashFunction::Standard, seed)
    }
}

impl Probes for BloomShape {
    #[inline(always)]
    fn probes(self) -> u32 {
        self.hashes
    }

    #[inline(always)]
    fn span(self) -> u64 {
        self.bits
    }

    #[inline(always)]
    fn locate(self, _: u64, draw: u64, scaling: Scaling) -> u64 {
        scaling.scale(draw, self.bits)
    }

    /// Sets bits by byte from a table of masks: two instructions fewer than with a word and a shift.
    #[inline(always)]
    fn raise(self, mut table: ViewMut<'_>, hash: u64) {
        static MASKS: [u8; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
        for draw in draws(hash, self.hashes) {
            let bit = self.locate(hash, draw, Scaling::Scalar);
            table.get_mut::<u8>(bit / 8).0 |= MASKS[bit as usize % 8];
        }
    }
}

impl Layout for BloomShape {
    probing_layout!();

    fn cells(self) -> u64 {
        self.bits
    }

    fn chance_of_a_cell(self) -> f64 {
        at_least_once(self.hashes.into(), 1.0 / self.bits as f64)
    }

    fn rate_of(self, level: VectorLevel, table: impl Reader) -> f64 {
        (self.count_set(level, table) as f64 / self.bits as f64).powi(self.hashes as i32)
    }

    #[inline(always)]
    fn set_new(self, _: VectorLevel, table: ViewMut<'_>, hash: u64) -> bool {
        self.raise_all(table, hash)
    }
}

impl Stored for BloomShape {
    const KIND: &str = "bloom";

    fn parameters(self) -> [u64; 6] {
        [self.bits, self.hashes.into(), 0, 0, 0, 0]
    }

    fn from_parameters([bits, hashes, ..]: [u64; 6]) -> Result<Self, Error> {
        Bloom::builder().bits(bits).hashes(hashes as u32).shape()
    }
}

impl fmt::Display for BloomShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bloom: m = {} bits, k = {}", self.bits, self.hashes)
    }
}
