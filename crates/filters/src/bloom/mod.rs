//! The Bloom family: filters in which a key sets a few bits that other keys may share.

mod blocked;
mod classic;
mod counting;
mod layout;
mod merge;
mod model;
mod parallel;
mod probes;
mod rounds;
mod shared;
mod sizing;
mod split_block;
mod stored;

use std::fmt;

pub use blocked::{Blocked, BlockedShape};
pub use classic::{Bloom, BloomShape};
pub use counting::{Counting, CountingShape};
use layout::Layout;
pub use shared::SharedFilter;
pub use split_block::{SplitBlock, SplitBlockShape};

use crate::batch::{SHORTEST, for_chunks};
use crate::hash::Hasher;
use crate::iter::for_batches;
use crate::table::{Bytes, Storage, Table};
use crate::traits::one_answer_each;
use crate::{
    Attempt, Builder, Error, Estimate, Fill, Filter, Full, HashFunction, Insert, InsertNew, Key,
};
use crate::{New, OnFull, Rejected, Shape, VectorLevel};

/// The shape of any filter of the Bloom family, as a bound for generic code.
pub trait BloomKind: Layout {}

impl<S: Layout> BloomKind for S {}

/// A filter of the Bloom family: [`Bloom`], [`SplitBlock`], [`Blocked`] or [`Counting`].
///
/// It accepts any number of keys. Past its capacity, its false-positive rate rises towards 1.
///
/// `T` is where its table is: owned, [borrowed](crate::Viewable) or [shared](Self::into_shared).
#[derive(Clone, Copy, Debug)]
pub struct BloomFilter<S, T = Table> {
    shape: S,
    table: T,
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

    fn allocate(shape: S, hash: HashFunction, seed: u64) -> Result<Self, Error> {
        Ok(Self::with_table(shape, Hasher::new(hash, seed), Table::zeroed(shape.memory_bytes())?))
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.table.view_mut().clear();
    }
}

impl<S: Layout, T: Storage> BloomFilter<S, T> {
    fn with_table(shape: S, hasher: Hasher, table: T) -> Self {
        Self { shape, table, hasher, level: VectorLevel::current() }
    }

    /// Is the batch too short to be worth chunking? Longer chunks take longer to set up.
    fn is_short<K>(&self, keys: &[K]) -> bool {
        keys.len() < SHORTEST.max(self.shape.chunk_len() / 16)
    }

    /// The filter's parameters and model.
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The hash function.
    pub fn hash_function(&self) -> HashFunction {
        self.hasher.function
    }

    /// The seed of the hash function.
    pub fn seed(&self) -> u64 {
        self.hasher.seed
    }

    /// The number of bits, or counters, that are not zero. This reads the whole table.
    pub fn bits_set(&self) -> u64 {
        self.shape.count_set(self.level, self.table.reader())
    }

    /// Uses these vector instructions from now on.
    pub fn set_vector_level(&mut self, level: VectorLevel) {
        self.level = level;
    }
}

impl<S: Layout, T: Bytes> BloomFilter<S, T> {
    /// The table, with bit `i` at bit `i % 8` of byte `i / 8`.
    pub fn as_bytes(&self) -> &[u8] {
        self.table.view().bytes(self.shape.memory_bytes())
    }
}

impl<S: Layout + Shape<Filter = Self>> New for BloomFilter<S> {
    fn new(capacity: u64, fp_target: f64) -> Result<Self, Error> {
        Self::new(capacity, fp_target)
    }
}

impl<S: Layout, T: Storage> Filter for BloomFilter<S, T> {
    #[inline(always)]
    fn contains(&self, key: impl Key) -> bool {
        self.shape.test(self.level, self.table.reader(), self.hasher.hash(&key))
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        one_answer_each(keys, found);
        if self.is_short(keys) {
            return keys.iter().zip(found).for_each(|(key, found)| *found = self.contains(key));
        }
        for_chunks(keys, self.shape.chunk_len(), self.hasher, self.level, |chunk| {
            let found = &mut found[chunk.positions()];
            self.shape.test_chunk(self.level, self.table.reader(), chunk, found);
        });
    }

    fn memory_bytes(&self) -> u64 {
        self.shape.memory_bytes()
    }

    fn fill(&self) -> Option<Fill> {
        Some(Fill::Bits { set: self.bits_set(), total: self.shape.cells() })
    }
}

impl<S: Layout, T: Storage> Estimate for BloomFilter<S, T> {
    fn estimated_len(&self) -> f64 {
        let set = self.bits_set() as f64 / self.shape.cells() as f64;
        if set == 1.0 {
            f64::INFINITY
        } else {
            ((-set).ln_1p() / (-self.shape.chance_of_a_cell()).ln_1p()).abs()
        }
    }

    fn current_fp_rate(&self) -> f64 {
        self.shape.rate_of(self.level, self.table.reader())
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

/// Inserts the keys at the speed of a batch.
impl<S: Layout, K: Key> Extend<K> for BloomFilter<S> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        for_batches(keys, |keys| _ = self.insert_batch(keys));
    }
}

/// Filters are equal if their shapes, hash functions, seeds and tables are.
impl<S: Layout, T: Bytes, U: Bytes> PartialEq<BloomFilter<S, U>> for BloomFilter<S, T> {
    fn eq(&self, other: &BloomFilter<S, U>) -> bool {
        (self.shape, self.hasher, self.as_bytes()) == (other.shape, other.hasher, other.as_bytes())
    }
}

impl<S: Layout, T: Bytes> Eq for BloomFilter<S, T> {}

impl<S: Layout, T: Storage> fmt::Display for BloomFilter<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = self.bits_set();
        let percent = 100.0 * set as f64 / self.shape.cells() as f64;
        write!(f, "{}, {set} {} set ({percent:.1}%)", self.shape, S::CELLS)
    }
}
