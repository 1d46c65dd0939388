//! Parquet's split-block Bloom filter: one bit in each of the 8 words of a 256-bit block.

use std::borrow::Borrow;
use std::fmt;

use fearless_simd::{prelude::*, u32x8};

use super::sizing::Search;
use super::{BloomFilter, Layout};
use crate::batch::{CHUNK, Chunk};
use crate::buffer::Buffer;
use crate::builder::{Request, Sizing};
use crate::error::within;
use crate::limits::MAX_SPLIT_BLOCKS;
use crate::probability::{at_least_once, binomial_mean, either};
use crate::stored::Stored;
use crate::table::{Atomics, Block, Offsets, Reader, ViewMut, Word};
use crate::vector::{vectorised, with_simd};
use crate::{Error, HashFunction, Shape, VectorLevel};

/// The split-block Bloom filter of Apache Parquet, and the fastest filter here.
///
/// Given the XXH64 hashes that Parquet uses, as [`KeyHash`](crate::KeyHash)es, its
/// [bytes](BloomFilter::as_bytes) are those of a Parquet filter with as many blocks.
pub type SplitBlock = BloomFilter<SplitBlockShape>;

const BLOCK_BYTES: u64 = 32;
/// The multiplier for each word, from the Parquet format's specification.
const SALTS: [u32; 8] = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];

/// The parameters of a [`SplitBlock`] filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SplitBlockShape {
    blocks: u32,
}

impl SplitBlockShape {
    /// The size of the table: 256 bits for each block.
    pub fn bits(&self) -> u64 {
        8 * self.memory_bytes()
    }

    /// The offset of the key's block, from the top half of its hash.
    #[inline(always)]
    fn locate(self, hash: u64) -> u64 {
        (((hash >> 32) * u64::from(self.blocks)) >> 32) * BLOCK_BYTES
    }

    /// Prefetches the next chunk's blocks if that pays, and returns the offsets of this chunk's.
    #[inline(always)]
    fn prepare<'a>(
        self,
        table: impl Reader,
        chunk: Chunk<'_>,
        buffer: &'a mut Buffer<u64, CHUNK>,
    ) -> Offsets<'a> {
        if table.needs_prefetch() {
            let ahead = buffer.fill(chunk.ahead.len(), |i| self.locate(chunk.ahead[i]));
            ahead.iter().for_each(|&offset| table.prefetch(offset));
        }
        table.offsets(size_of::<Block>(), buffer, chunk.hashes.len(), |i| {
            self.locate(chunk.hashes[i])
        })
    }
}

/// The key's bit in each word, from the bottom half of its hash.
#[inline(always)]
fn pattern<S: Simd>(simd: S, hash: u64) -> u32x8<S> {
    u32x8::splat(simd, 1) << ((u32x8::simd_from(simd, SALTS) * hash as u32) >> 27)
}

#[inline(always)]
fn words<S: Simd>(simd: S, block: &Block) -> u32x8<S> {
    u32x8::simd_from(simd, { block.0 }.map(u32::from_le))
}

#[inline(always)]
fn holds<S: Simd>(simd: S, block: &Block, hash: u64) -> bool {
    (pattern(simd, hash) & !words(simd, block)).simd_eq(0).all_true()
}

/// Returns whether the key was new.
#[inline(always)]
fn add<S: Simd>(simd: S, block: &mut Block, hash: u64) -> bool {
    let is_new = !holds(simd, block, hash);
    block.0 = <[u32; 8]>::from(words(simd, block) | pattern(simd, hash)).map(u32::to_le);
    is_new
}

#[inline(always)]
fn add_each<S: Simd>(simd: S, mut table: ViewMut<'_>, offsets: Offsets<'_>, hashes: &[u64]) {
    table.update_each(
        offsets,
        hashes,
        #[inline(always)]
        |block, hash| _ = add(simd, block, hash),
    );
}

#[inline(always)]
fn add_shared<S: Simd>(simd: S, table: Atomics<'_, impl Word>, offset: u64, hash: u64) {
    let bits = <[u32; 8]>::from(pattern(simd, hash));
    for (word, &[low, high]) in (0..).zip(bits.as_chunks().0) {
        table.set_bits(offset + 8 * word, u64::from(low) | u64::from(high) << 32);
    }
}

impl Layout for SplitBlockShape {
    fn cells(self) -> u64 {
        self.bits()
    }

    fn chance_of_a_cell(self) -> f64 {
        8.0 / self.bits() as f64
    }

    fn rate_of(self, level: VectorLevel, table: impl Reader) -> f64 {
        vectorised!(level, {
            let mut passing = 0.0;
            for offset in (0..self.memory_bytes()).step_by(BLOCK_BYTES as usize) {
                let words: [u32; 8] = table.block(offset).borrow().0;
                passing +=
                    words.iter().map(|word| u64::from(word.count_ones())).product::<u64>() as f64;
            }
            passing / 32_f64.powi(8) / f64::from(self.blocks)
        })
    }

    #[inline(always)]
    fn set_shared(self, level: VectorLevel, table: Atomics<'_, impl Word>, hash: u64) {
        with_simd!(level, simd => add_shared(simd, table, self.locate(hash), hash));
    }

    fn apply_shared(self, level: VectorLevel, table: Atomics<'_>, offsets: &[u64], hashes: &[u64]) {
        with_simd!(level, simd => table.write_each(offsets, hashes, #[inline(always)] |offset, hash| add_shared(simd, table, offset, hash)));
    }

    #[inline(always)]
    fn chunk_len(self) -> usize {
        CHUNK
    }

    #[inline(always)]
    fn test(self, level: VectorLevel, table: impl Reader, hash: u64) -> bool {
        let block = table.block(self.locate(hash));
        let block = block.borrow();
        with_simd!(level, simd => holds(simd, block, hash))
    }

    #[inline(always)]
    fn set(self, level: VectorLevel, mut table: ViewMut<'_>, hash: u64) {
        let block = table.get_mut(self.locate(hash));
        with_simd!(level, simd => _ = add(simd, block, hash));
    }

    #[inline(always)]
    fn set_new(self, level: VectorLevel, mut table: ViewMut<'_>, hash: u64) -> bool {
        let block = table.get_mut(self.locate(hash));
        with_simd!(level, simd => add(simd, block, hash))
    }

    fn test_chunk(
        self,
        level: VectorLevel,
        table: impl Reader,
        chunk: Chunk<'_>,
        found: &mut [bool],
    ) {
        with_simd!(level, simd => {
            let mut buffer = Buffer::new();
            let offsets = self.prepare(table, chunk, &mut buffer);
            table.test_blocks(offsets, chunk.hashes, found, #[inline(always)] |block, hash| holds(simd, block, hash));
        });
    }

    fn set_chunk(self, level: VectorLevel, mut table: ViewMut<'_>, chunk: Chunk<'_>) {
        with_simd!(level, simd => {
            let mut buffer = Buffer::new();
            let offsets = self.prepare(table.read(), chunk, &mut buffer);
            add_each(simd, table.reborrow(), offsets, chunk.hashes);
        });
    }

    fn writes(self, level: VectorLevel, hashes: &[u64], emit: &mut dyn FnMut(&[u64], &[u64])) {
        vectorised!(
            level,
            emit(
                Buffer::<u64, CHUNK>::new().fill(hashes.len(), |i| self.locate(hashes[i])),
                hashes
            )
        );
    }

    fn apply(
        self,
        level: VectorLevel,
        mut table: ViewMut<'_>,
        offsets: Offsets<'_>,
        hashes: &[u64],
    ) {
        with_simd!(level, simd => add_each(simd, table.reborrow(), offsets, hashes));
    }

    fn set_new_chunk(
        self,
        level: VectorLevel,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
        new: &mut [bool],
    ) {
        with_simd!(level, simd => {
            let mut buffer = Buffer::new();
            let offsets = self.prepare(table.read(), chunk, &mut buffer);
            for ((&offset, &hash), new) in offsets.each().iter().zip(chunk.hashes).zip(new) {
                *new = add(simd, table.get_mut(offset), hash);
            }
        });
    }
}

impl Sizing for SplitBlockShape {
    type Options = ();

    fn build_with_hash(&self, hash: HashFunction, seed: u64) -> Result<SplitBlock, Error> {
        SplitBlock::allocate(*self, hash, seed)
    }

    fn size(request: Request, (): &()) -> Result<Self, Error> {
        let search = Search {
            unit_bytes: BLOCK_BYTES,
            max_units: MAX_SPLIT_BLOCKS,
            hashes: Some(8),
            rate: |blocks, _, keys| Self { blocks: blocks as u32 }.fp_rate(keys),
        };
        Ok(Self { blocks: search.solve(request)?.0 as u32 })
    }
}

impl Shape for SplitBlockShape {
    type Filter = SplitBlock;

    fn memory_bytes(&self) -> u64 {
        u64::from(self.blocks) * BLOCK_BYTES
    }

    /// A mean over the number of keys in the absent key's block. Keys that share a block and the
    /// bottom half of their hash collide, which includes the floor that a 64-bit hash sets.
    fn fp_rate(&self, keys: u64) -> f64 {
        const HALVES: u64 = 1 << 32;
        let in_block = |keys: u64| {
            let keys = keys as f64;
            either(
                at_least_once(keys, 1.0 / 32.0).powi(8),
                at_least_once(keys, 1.0 / HALVES as f64),
            )
        };
        // The hash's top 32 bits do not divide evenly among the blocks, which matters in tables of many GiB.
        let blocks = u64::from(self.blocks);
        let (each, spare) = (HALVES / blocks, HALVES % blocks);
        let rate_of = |(blocks, halves): (u64, u64)| {
            let share = halves as f64 / HALVES as f64;
            blocks as f64 * share * binomial_mean(keys, share, in_block)
        };
        [(blocks - spare, each), (spare, each + 1)].map(rate_of).iter().sum::<f64>().min(1.0)
    }

    fn build(&self, seed: u64) -> Result<SplitBlock, Error> {
        self.build_with_hash(HashFunction::Standard, seed)
    }
}

impl Stored for SplitBlockShape {
    const KIND: &str = "split-block";

    fn parameters(self) -> [u64; 6] {
        [self.blocks.into(), 0, 0, 0, 0, 0]
    }

    fn from_parameters([blocks, ..]: [u64; 6]) -> Result<Self, Error> {
        Ok(Self { blocks: within("blocks", blocks, 1..=MAX_SPLIT_BLOCKS)? as u32 })
    }
}

impl fmt::Display for SplitBlockShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "split-block: m = {} bits in {} blocks, k = 8", self.bits(), self.blocks)
    }
}
