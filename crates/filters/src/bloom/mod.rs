//! The Bloom family: filters in which a key sets a few bits that other keys may share.

mod blocked;
mod classic;
mod counting;
mod layout;
mod model;
mod parallel;
mod probes;
mod rounds;
mod sizing;
mod split_block;

use std::fmt;
use std::io::{self, Read, Seek, Write};

pub use blocked::{Blocked, BlockedShape};
pub use classic::{Bloom, BloomShape};
pub use counting::{Counting, CountingShape};
use layout::Layout;
pub use split_block::{SplitBlock, SplitBlockShape};

use crate::batch::{SHORTEST, for_chunks};
use crate::key::Hasher;
use crate::table::Table;
use crate::traits::one_answer_each;
use crate::{Attempt, Builder, Error, Fill, Filter, Full, Insert, InsertNew, Key};
use crate::{LoadError, OnFull, Rejected, Save, Shape, VectorLevel, stored};

/// A filter of the Bloom family: [`Bloom`], [`SplitBlock`], [`Blocked`] or [`Counting`].
///
/// It accepts any number of keys. Past its capacity, its false-positive rate rises towards 1.
#[derive(Clone, Debug)]
pub struct BloomFilter<S> {
    shape: S,
    table: Table,
    hasher: Hasher,
    level: VectorLevel,
}

impl<S: Layout> BloomFilter<S> {
    /// The smallest filter whose false-positive rate with `capacity` keys is at most `fp_target`.
    ///
    /// # Errors
    /// If a value is out of range, or the system refuses the memory.
    pub fn new(capacity: u64, fp_target: f64) -> Result<Self, Error>
    where
        S: Shape<Filter = Self>,
    {
        Self::builder().capacity(capacity).fp_target(fp_target).build()
    }

    /// A builder, to set any parameter.
    pub fn builder() -> Builder<S> {
        Builder::default()
    }

    fn allocate(shape: S, seed: u64) -> Result<Self, Error> {
        Ok(Self::with_table(shape, seed, Table::zeroed(shape.memory_bytes())?))
    }

    fn with_table(shape: S, seed: u64, table: Table) -> Self {
        Self { shape, table, hasher: Hasher::new(seed), level: VectorLevel::current() }
    }

    /// Is the batch too short to be worth chunking? Longer chunks take longer to set up.
    fn is_short<K>(&self, keys: &[K]) -> bool {
        keys.len() < SHORTEST.max(self.shape.chunk_len() / 16)
    }

    /// The filter's parameters and model.
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The seed of the hash function.
    pub fn seed(&self) -> u64 {
        self.hasher.seed
    }

    /// The number of bits, or counters, that are not zero. This reads the whole table.
    pub fn bits_set(&self) -> u64 {
        self.shape.count_set(self.level, &self.table)
    }

    /// The table, with bit `i` at bit `i % 8` of byte `i / 8`.
    pub fn as_bytes(&self) -> &[u8] {
        self.table.bytes()
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.table.view_mut().clear();
    }

    /// Uses these vector instructions from now on.
    pub fn set_vector_level(&mut self, level: VectorLevel) {
        self.level = level;
    }
}

impl<S: Layout> Filter for BloomFilter<S> {
    #[inline(always)]
    fn contains(&self, key: impl Key) -> bool {
        self.shape.test(self.level, self.table.view(), self.hasher.hash(&key))
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        one_answer_each(keys, found);
        if self.is_short(keys) {
            return keys.iter().zip(found).for_each(|(key, found)| *found = self.contains(key));
        }
        for_chunks(keys, self.shape.chunk_len(), self.hasher, self.level, |chunk| {
            let found = &mut found[chunk.positions()];
            self.shape.test_chunk(self.level, self.table.view(), chunk, found);
        });
    }

    fn memory_bytes(&self) -> u64 {
        self.shape.memory_bytes()
    }

    fn fill(&self) -> Option<Fill> {
        Some(Fill::Bits { set: self.bits_set(), total: self.shape.cells() })
    }
}

impl<S: Layout> Insert for BloomFilter<S> {
    #[inline(always)]
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        self.shape.set(self.level, self.table.view_mut(), self.hasher.hash(&key));
        Ok(())
    }

    fn insert_batch<K: Key>(&mut self, keys: &[K]) -> Result<(), Rejected> {
        if self.is_short(keys) {
            keys.iter().for_each(|key| _ = self.insert(key));
        } else {
            for_chunks(keys, self.shape.chunk_len(), self.hasher, self.level, |chunk| {
                self.shape.set_chunk(self.level, self.table.view_mut(), chunk);
            });
        }
        Ok(())
    }

    fn insert_in_order<K: Key>(&mut self, keys: &[K], _: OnFull, attempts: &mut Vec<Attempt>) {
        let accepted = self.insert_batch(keys).is_ok();
        attempts.resize(attempts.len() + keys.len(), Attempt { accepted, swaps: 0 });
    }
}

impl<S: Layout> InsertNew for BloomFilter<S> {
    #[inline(always)]
    fn insert_new(&mut self, key: impl Key) -> bool {
        self.shape.set_new(self.level, self.table.view_mut(), self.hasher.hash(&key))
    }

    fn insert_new_batch<K: Key>(&mut self, keys: &[K], new: &mut [bool]) {
        one_answer_each(keys, new);
        if self.is_short(keys) {
            return keys.iter().zip(new).for_each(|(key, new)| *new = self.insert_new(key));
        }
        for_chunks(keys, self.shape.chunk_len(), self.hasher, self.level, |chunk| {
            let new = &mut new[chunk.positions()];
            self.shape.set_new_chunk(self.level, self.table.view_mut(), chunk, new);
        });
    }
}

impl<S: Layout> Save for BloomFilter<S> {
    fn save(&self, out: impl Write) -> io::Result<()> {
        stored::write(self.shape, self.seed(), &self.table, out)
    }

    fn load(input: impl Read + Seek) -> Result<Self, LoadError> {
        stored::read(input).map(|(shape, seed, table)| Self::with_table(shape, seed, table))
    }
}

impl<S: Layout> fmt::Display for BloomFilter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = self.bits_set();
        let percent = 100.0 * set as f64 / self.shape.cells() as f64;
        write!(f, "{}, {set} {} set ({percent:.1}%)", self.shape, S::CELLS)
    }
}
