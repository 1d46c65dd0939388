//! The blocked Bloom filter: all of a key's bits in one word or one cache line.

use std::fmt;

use super::probes::{Probes, probing_layout};
use super::rounds::Rounds;
use super::sizing::Search;
use super::{BloomFilter, Layout, model};
use crate::batch::Chunk;
use crate::builder::{Request, Sizing, setters};
use crate::error::within;
use crate::limits::{MAX_BITS, MAX_HASHES};
use crate::probability::at_least_once;
use crate::scaling::Scaling;
use crate::stored::Stored;
use crate::table::{Atomics, Reader, ViewMut, Word};
use crate::vector::vectorised;
use crate::{Builder, Error, HashFunction, Shape, VectorLevel};

/// A Bloom filter that keeps a key's bits in one block, so that a key costs one cache miss.
///
/// Some blocks get more keys than others, so it needs more memory than a [`Bloom`](super::Bloom)
/// filter for the same rate.
pub type Blocked = BloomFilter<BlockedShape>;

/// The parameters of a [`Blocked`] filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockedShape {
    blocks: u64,
    block_bits: u32,
    hashes: u32,
}

impl BlockedShape {
    /// The size of the table.
    pub fn bits(&self) -> u64 {
        self.blocks * u64::from(self.block_bits)
    }

    /// The size of a block: 64 or 512.
    pub fn block_bits(&self) -> u32 {
        self.block_bits
    }

    /// The probes per key, k.
    pub fn hashes(&self) -> u32 {
        self.hashes
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    block_bits: Option<u32>,
    hashes: Option<u32>,
}

impl Builder<BlockedShape> {
    setters! {
        /// The size of a block: 64 for a word, or 512 (the default) for a cache line.
        block_bits: u32;
        /// The probes per key, from 1 to 64; by default, the number with the lowest rate.
        hashes: u32;
    }
}

fn checked_block_bits(bits: u64) -> Result<u32, Error> {
    match bits {
        64 | 512 => Ok(bits as u32),
        _ => Err(Error::out_of_range("block_bits", bits, "64 or 512")),
    }
}

impl Sizing for BlockedShape {
    type Options = Options;

    fn build_with_hash(&self, hash: HashFunction, seed: u64) -> Result<Blocked, Error> {
        Blocked::allocate(*self, hash, seed)
    }

    fn size(request: Request, options: &Options) -> Result<Self, Error> {
        let block_bits = checked_block_bits(options.block_bits.unwrap_or(512).into())?;
        let search = Search {
            unit_bytes: u64::from(block_bits / 8),
            max_units: MAX_BITS / u64::from(block_bits),
            hashes: options.hashes,
            rate: |blocks, hashes, keys| Self { blocks, block_bits, hashes }.fp_rate(keys),
        };
        let (blocks, hashes) = search.solve(request)?;
        Ok(Self { blocks, block_bits, hashes })
    }
}

impl Shape for BlockedShape {
    type Filter = Blocked;

    fn memory_bytes(&self) -> u64 {
        self.bits() / 8
    }

    fn fp_rate(&self, keys: u64) -> f64 {
        model::blocked_rate(self.blocks, self.block_bits.into(), self.hashes, keys)
    }

    fn build(&self, seed: u64) -> Result<Blocked, Error> {
        self.build_with_hash(HashFunction::Standard, seed)
    }
}

impl Probes for BlockedShape {
    const ONE_LINE: bool = true;

    #[inline(always)]
    fn probes(self) -> u32 {
        self.hashes
    }

    #[inline(always)]
    fn is_one_word(self) -> bool {
        self.block_bits == 64
    }

    #[inline(always)]
    fn span(self) -> u64 {
        self.blocks
    }

    #[inline(always)]
    fn locate(self, hash: u64, draw: u64, scaling: Scaling) -> u64 {
        let width = self.block_bits.trailing_zeros();
        scaling.scale(hash, self.blocks) << width | draw >> (64 - width)
    }
}

impl Layout for BlockedShape {
    probing_layout!();

    fn cells(self) -> u64 {
        self.bits()
    }

    fn chance_of_a_cell(self) -> f64 {
        at_least_once(self.hashes.into(), 1.0 / f64::from(self.block_bits)) / self.blocks as f64
    }

    fn rate_of(self, level: VectorLevel, table: impl Reader) -> f64 {
        // At `n`, the number of blocks with `n` bits set.
        let blocks = vectorised!(level, {
            let (mut blocks, mut words) = ([0_u64; 513], table.words(self.bits() / 64));
            for _ in 0..self.blocks {
                let block = words.by_ref().take(self.block_bits as usize / 64);
                blocks[block.map(u64::count_ones).sum::<u32>() as usize] += 1;
            }
            blocks
        });
        let rate =
            |set: u32| (f64::from(set) / f64::from(self.block_bits)).powi(self.hashes as i32);
        (0..=self.block_bits).map(|set| blocks[set as usize] as f64 * rate(set)).sum::<f64>()
            / self.blocks as f64
    }

    #[inline(always)]
    fn set_new(self, _: VectorLevel, table: ViewMut<'_>, hash: u64) -> bool {
        self.raise_all(table, hash)
    }
}

impl Stored for BlockedShape {
    const KIND: &str = "blocked";

    fn parameters(self) -> [u64; 6] {
        [self.blocks, self.hashes.into(), self.block_bits.into(), 0, 0, 0]
    }

    fn from_parameters([blocks, hashes, block_bits, ..]: [u64; 6]) -> Result<Self, Error> {
        let block_bits = checked_block_bits(block_bits)?;
        let blocks = within("blocks", blocks, 1..=MAX_BITS / u64::from(block_bits))?;
        Ok(Self { blocks, block_bits, hashes: within("hashes", hashes as u32, 1..=MAX_HASHES)? })
    }
}

impl fmt::Display for BlockedShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { blocks, block_bits, hashes } = self;
        write!(
            f,
            "blocked: m = {} bits in {blocks} blocks of {block_bits}, k = {hashes}",
            self.bits()
        )
    }
}
