//! The cuckoo family: filters that keep a short fingerprint of each key in one of two buckets.

mod addressing;
mod buckets;
mod chunks;
mod design_load;
mod eviction;
mod layout;
mod loaded;
mod model;
mod packed;
mod shape;
mod sizing;
mod sorted;
mod stored;

use std::fmt;
use std::ops::ControlFlow;

use addressing::Addressing;
use buckets::Buckets;
pub use buckets::Eviction;
use chunks::Waiting;

use layout::Layout;
pub use packed::{PlainBuckets, Windows};
pub use shape::CuckooShape;
pub use sorted::SortedBuckets;

use crate::batch::{CHUNK, SHORTEST, for_chunks, try_for_chunks};
use crate::error::within;
use crate::hash::Hasher;
use crate::limits::MAX_SWAPS;
use crate::table::{Bytes, Table};
use crate::traits::one_answer_each;
use crate::{
    Attempt, Builder, Error, Estimate, Fill, Filter, Full, HashFunction, Insert, Key, KeyHash,
};
use crate::{New, OnFull, Rejected, Remove, Shape, VectorLevel};

/// The layout of any filter of the cuckoo family, as a bound for generic code.
pub trait CuckooKind: Layout {}

impl<L: Layout> CuckooKind for L {}

/// The cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher (2014), with any number of buckets.
///
/// ```
/// use filterbench_filters::prelude::*;
///
/// let mut filter = Cuckoo::builder()
///     .slots(2000)
///     .bucket_size(2)
///     .fingerprint_bits(12)
///     .eviction(Eviction::BreadthFirst)
///     .build()?;
/// filter.insert_batch(&[1, 2, 3])?;
/// assert_eq!(
///     filter.to_string(),
///     "cuckoo: 1000 buckets of 2 slots, 12-bit fingerprints, length 3 (0.1% full)"
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type Cuckoo = CuckooFilter<PlainBuckets>;

/// A cuckoo filter that sorts each bucket of four slots, and so stores it in four bits less.
pub type SemiSorted = CuckooFilter<SortedBuckets>;

/// A cuckoo filter whose buckets overlap (Schmitz, Zentgraf and Rahmann, 2025), so that two slots
/// a bucket fill about as far as four plain ones.
pub type Windowed = CuckooFilter<Windows>;

/// A filter of the cuckoo family: [`Cuckoo`], [`SemiSorted`] or [`Windowed`].
///
/// It is a multiset: each insert stores a copy, and one key has room for at most
/// `2 * bucket_size` copies. An insert that fails changes nothing. If keys repeat, use
/// [`try_insert_new`](Self::try_insert_new).
///
/// `T` is where its table is: owned or [borrowed](crate::Viewable).
#[derive(Clone, Copy, Debug)]
pub struct CuckooFilter<L, T = Table> {
    shape: CuckooShape<L>,
    buckets: Buckets<L>,
    table: T,
    hasher: Hasher,
    level: VectorLevel,
    /// Kept only for a table that is owned.
    len: u64,
}

impl<L: Layout> CuckooFilter<L> {
    /// The smallest filter that takes `capacity` keys with a false-positive rate of at most
    /// `fp_target`: the [`CuckooShape::smallest`]. The chance that it rejects one of that many distinct keys
    /// is below 1e-6.
    ///
    /// # Errors
    /// If a value is out of range, or the system refuses the memory.
    pub fn new(capacity: u64, fp_target: f64) -> Result<Self, Error> {
        CuckooShape::smallest(capacity, fp_target)?.build(0)
    }

    /// A filter for `capacity` keys with 16-bit fingerprints, for a rate of about 0.01%.
    ///
    /// # Errors
    /// If the capacity is out of range, or the system refuses the memory.
    pub fn with_capacity(capacity: u64) -> Result<Self, Error> {
        Self::builder().capacity(capacity).eviction(Eviction::BreadthFirst).build()
    }

    /// A builder, to set any parameter. Its defaults are the textbook's.
    pub fn builder() -> Builder<CuckooShape<L>> {
        Builder::default()
    }

    fn allocate(shape: CuckooShape<L>, hash: HashFunction, seed: u64) -> Result<Self, Error> {
        Ok(Self::with_table(shape, Hasher::new(hash, seed), Table::zeroed(shape.memory_bytes())?))
    }

    /// Stores the key only if it seems absent, and says whether it did. Repeats then take no room.
    ///
    /// A new key that is a false positive shares another key's slot. So removing either of them removes both: a
    /// filter that is filled this way can lose a key to a removal, at about its false-positive rate.
    ///
    /// # Errors
    /// [`Full`] if the key is new and there is no room, which leaves the filter as it was.
    #[inline]
    pub fn try_insert_new(&mut self, key: impl Key) -> Result<bool, Full> {
        let hash = KeyHash(self.hasher.hash(&key));
        if self.contains(hash) { Ok(false) } else { self.insert(hash).map(|()| true) }
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.table.view_mut().clear();
        self.len = 0;
    }

    /// Changes how hard later inserts try. Raising it may let in a key that was just rejected.
    ///
    /// # Errors
    /// If it is above [`MAX_SWAPS`].
    pub fn set_max_swaps(&mut self, max_swaps: u32) -> Result<(), Error> {
        self.shape.max_swaps = within("max_swaps", max_swaps, 0..=MAX_SWAPS)?;
        self.buckets.max_swaps = max_swaps;
        Ok(())
    }
}

impl<L: Layout, T: Bytes> CuckooFilter<L, T> {
    /// Wraps an existing table. The filter's `len` starts at 0, whatever the table holds.
    fn with_table(shape: CuckooShape<L>, hasher: Hasher, table: T) -> Self {
        let buckets = Buckets {
            layout: L::new(shape.bucket_size, shape.fingerprint_bits),
            addressing: Addressing::new(shape.buckets, shape.fingerprints(), hasher.salt),
            bucket_size: shape.bucket_size,
            max_swaps: shape.max_swaps,
            eviction: shape.eviction,
        };
        Self { shape, buckets, table, hasher, level: VectorLevel::current(), len: 0 }
    }

    /// The filter's parameters and model.
    pub fn shape(&self) -> CuckooShape<L> {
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

    /// The number of keys stored, counting each copy. A view reads its whole table to tell.
    pub fn len(&self) -> u64 {
        if T::IS_BORROWED { self.count_keys().unwrap_or(self.shape.slots()) } else { self.len }
    }

    fn count_keys(&self) -> Option<u64> {
        self.buckets.layout.count_keys(
            self.table.view(),
            self.shape.buckets,
            self.shape.bucket_size,
        )
    }

    /// Is no key stored?
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The share of slots in use.
    pub fn load_factor(&self) -> f64 {
        self.len() as f64 / self.shape.slots() as f64
    }

    /// The table: the buckets in order, packed from the lowest bit of the first byte.
    pub fn as_bytes(&self) -> &[u8] {
        self.table.view().bytes(self.shape.memory_bytes())
    }

    /// Uses these vector instructions from now on.
    pub fn set_vector_level(&mut self, level: VectorLevel) {
        self.level = level;
    }
}

impl<L: Layout> New for CuckooFilter<L> {
    fn new(capacity: u64, fp_target: f64) -> Result<Self, Error> {
        Self::new(capacity, fp_target)
    }
}

impl<L: Layout, T: Bytes> Estimate for CuckooFilter<L, T> {
    fn estimated_len(&self) -> f64 {
        self.len() as f64
    }

    fn current_fp_rate(&self) -> f64 {
        self.shape.fp_rate(self.len())
    }
}

impl<L: Layout, T: Bytes> Filter for CuckooFilter<L, T> {
    #[inline(always)]
    fn contains(&self, key: impl Key) -> bool {
        let spot = self.buckets.addressing.locate(self.hasher.hash(&key));
        self.buckets.holds(self.table.view(), spot)
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        one_answer_each(keys, found);
        if keys.len() < SHORTEST {
            return keys.iter().zip(found).for_each(|(key, found)| *found = self.contains(key));
        }
        for_chunks(keys, CHUNK, self.hasher, self.level, |chunk| {
            let found = &mut found[chunk.positions()];
            self.buckets.holds_chunk(self.level, self.table.view(), chunk, found);
        });
    }

    fn memory_bytes(&self) -> u64 {
        self.shape.memory_bytes()
    }

    fn fill(&self) -> Option<Fill> {
        Some(Fill::Slots { used: self.len(), total: self.shape.slots() })
    }
}

impl<L: Layout> Insert for CuckooFilter<L> {
    #[inline(always)]
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        let hash = self.hasher.hash(&key);
        let spot = self.buckets.addressing.locate(hash);
        let accepted = self.buckets.put(self.table.view_mut(), spot)
            || self.buckets.evict(self.level, self.table.view_mut(), hash).accepted;
        self.len += u64::from(accepted);
        if accepted { Ok(()) } else { Err(Full) }
    }

    /// Under [`Eviction::RandomWalk`] this keeps the keys' order. Under [`Eviction::BreadthFirst`] keys that
    /// need an eviction are put off until the end of their chunk, in the same way on every machine.
    fn insert_batch<K: Key>(&mut self, keys: &[K]) -> Result<(), Rejected> {
        let mut rejected = Vec::new();
        if keys.len() < SHORTEST {
            rejected.extend((0..keys.len()).filter(|&i| self.insert(&keys[i]).is_err()));
            return Rejected::unless_empty(rejected);
        }
        let (mut waiting, mut attempts) = (Waiting::new(), Vec::new());
        for_chunks(keys, CHUNK, self.hasher, self.level, |chunk| {
            let table = self.table.view_mut();
            if self.shape.eviction == Eviction::BreadthFirst {
                return self.buckets.insert_chunk(
                    self.level,
                    table,
                    chunk,
                    &mut waiting,
                    &mut rejected,
                );
            }
            attempts.clear();
            _ = self.buckets.attempt_chunk(
                self.level,
                table,
                chunk,
                OnFull::Continue,
                &mut attempts,
            );
            if !attempts.iter().fold(true, |all, attempt| all & attempt.accepted) {
                rejected.extend(
                    chunk.positions().filter(|position| !attempts[position - chunk.start].accepted),
                );
            }
        });
        self.len += (keys.len() - rejected.len()) as u64;
        Rejected::unless_empty(rejected)
    }

    fn insert_in_order<K: Key>(
        &mut self,
        keys: &[K],
        on_full: OnFull,
        attempts: &mut Vec<Attempt>,
    ) {
        let earlier = attempts.len();
        try_for_chunks(keys, CHUNK, self.hasher, self.level, |chunk| -> ControlFlow<()> {
            self.buckets.attempt_chunk(self.level, self.table.view_mut(), chunk, on_full, attempts)
        });
        self.len += attempts[earlier..].iter().filter(|attempt| attempt.accepted).count() as u64;
    }
}

impl<L: Layout> Remove for CuckooFilter<L> {
    #[inline(always)]
    fn remove(&mut self, key: impl Key) -> bool {
        let spot = self.buckets.addressing.locate(self.hasher.hash(&key));
        let removed = self.buckets.take(self.table.view_mut(), spot);
        self.len -= u64::from(removed);
        removed
    }

    fn remove_batch<K: Key>(&mut self, keys: &[K]) -> usize {
        if keys.len() < SHORTEST {
            return keys.iter().filter(|key| self.remove(key)).count();
        }
        let mut removed = 0;
        for_chunks(keys, CHUNK, self.hasher, self.level, |chunk| {
            removed += self.buckets.take_chunk(self.level, self.table.view_mut(), chunk);
        });
        self.len -= removed as u64;
        removed
    }
}

/// Filters are equal if their shapes, hash functions, seeds and tables are. The same keys in another order
/// can give another table.
impl<L: Layout, T: Bytes, U: Bytes> PartialEq<CuckooFilter<L, U>> for CuckooFilter<L, T> {
    fn eq(&self, other: &CuckooFilter<L, U>) -> bool {
        (self.shape, self.hasher, self.as_bytes()) == (other.shape, other.hasher, other.as_bytes())
    }
}

impl<L: Layout, T: Bytes> Eq for CuckooFilter<L, T> {}

impl<L: Layout, T: Bytes> fmt::Display for CuckooFilter<L, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, length {} ({:.1}% full)", self.shape, self.len(), 100.0 * self.load_factor())
    }
}
