//! A filter that needs no capacity: a series of fixed filters, of which a new one starts whenever the last is full.

mod layer;
mod shape;
mod sizing;
mod stored;

use std::fmt;

use layer::{Layer, Missing};
pub use shape::GrowingShape;
pub use stored::GrowingView;

use crate::hash::Hasher;
use crate::iter::{BATCH, for_batches};
use crate::prelude::*;
use crate::probability::either;
use crate::table::Table;
use crate::traits::one_answer_each;
use crate::{Builder, Error, Full, Key, New, Rejected};

/// A filter that takes any number of keys, and stays under its false-positive target.
///
/// It adds a layer, with room for a third as many keys as it has, whenever the last one is full, and gives each layer a part
/// of the target (after Almeida, Baquero, Preguiça and Hutchison, 2007). A lookup of an absent key asks every layer, so
/// the nearer the first capacity is to the final number of keys, the faster and smaller the filter. A key that it seems
/// to have is not stored again, so repeats take no room. It cannot remove keys.
///
/// A 64-bit hash sets one limit: a target below 1.2e-7 holds up to `fp_target * 2^63` keys, which is 9 billion for 1e-9.
///
/// ```
/// use filterbench_filters::prelude::*;
///
/// let mut seen = Growing::new(1000, 0.001)?;
/// seen.extend(0..100_000);
/// assert!(seen.contains(99_999) && seen.current_fp_rate() < 0.001);
/// # Ok::<(), filterbench_filters::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Growing {
    shape: GrowingShape,
    hasher: Hasher,
    /// From the oldest on. There is at least one.
    layers: Vec<Layer>,
    len: u64,
    /// How many more keys the last layer takes.
    room: u64,
    /// The part of the target that is left for later layers.
    budget: f64,
    next_capacity: u64,
    memory_limit: u64,
}

impl Growing {
    /// A filter that first grows after `initial_capacity` keys, and whose rate stays under `fp_target`.
    ///
    /// # Errors
    /// If a value is out of range, or the system refuses the memory.
    pub fn new(initial_capacity: u64, fp_target: f64) -> Result<Self, Error> {
        Self::builder().capacity(initial_capacity).fp_target(fp_target).build()
    }

    /// A builder, whose `capacity` is the initial one.
    pub fn builder() -> Builder<GrowingShape> {
        Builder::default()
    }

    fn allocate(shape: GrowingShape, hash: HashFunction, seed: u64) -> Result<Self, Error> {
        let mut filter = Self::without_layers(shape, Hasher::new(hash, seed));
        filter.grow().map(|()| filter)
    }

    fn without_layers(shape: GrowingShape, hasher: Hasher) -> Self {
        Self {
            shape,
            hasher,
            layers: Vec::new(),
            len: 0,
            room: 0,
            budget: shape.budget(),
            next_capacity: 0,
            memory_limit: u64::MAX,
        }
    }

    fn grow(&mut self) -> Result<(), Error> {
        let step = self.shape.step(self.len, self.budget, self.next_capacity)?;
        let bytes = step.shape.memory_bytes();
        if self.memory_bytes() + bytes > self.memory_limit {
            return Err(Error::OutOfMemory { bytes });
        }
        self.layers.push(step.shape.build(self.hasher, self.layers.len())?);
        (self.room, self.budget, self.next_capacity) = (step.capacity, step.budget, 0);
        Ok(())
    }

    /// The filter's parameters and model.
    pub fn shape(&self) -> GrowingShape {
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

    /// The number of keys that were new to it: the distinct keys, less the false positives among them.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Is no key stored?
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of layers, each of which costs an absent key a lookup.
    pub fn layers(&self) -> usize {
        self.layers.len()
    }

    /// When the filter next grows, it makes room for at least this many more keys. That saves layers if many keys are
    /// known to come. The target still holds, but the shape's model no longer describes the filter.
    pub fn set_next_capacity(&mut self, keys: u64) {
        self.next_capacity = keys;
    }

    /// The filter does not grow beyond this many bytes, and acts as if the system had refused the memory.
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.memory_limit = bytes;
    }

    /// [`InsertNew::insert_new`], with an error in place of a panic.
    ///
    /// # Errors
    /// If the key is new and the filter cannot grow.
    pub fn try_insert_new(&mut self, key: impl Key) -> Result<bool, Error> {
        let (hash, mut is_new) = (self.hasher.hash(&key), [false]);
        let is_known = self.layers.iter().rev().any(|layer| layer.contains(hash));
        while !is_known && self.insert_into_last(&[hash], &mut is_new) == 0 {
            self.grow()?;
        }
        Ok(is_new[0])
    }

    /// [`InsertNew::insert_new_batch`], with an error in place of a panic.
    ///
    /// # Errors
    /// If a key is new and the filter cannot grow. It then holds the keys before that one.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn try_insert_new_batch<K: Key>(
        &mut self,
        keys: &[K],
        new: &mut [bool],
    ) -> Result<(), Error> {
        one_answer_each(keys, new);
        new.fill(false);
        let mut missing = Missing::default();
        for (keys, new) in keys.chunks(BATCH).zip(new.chunks_mut(BATCH)) {
            missing.start(keys, self.hasher);
            missing.drop_those_in::<Table>(self.layers.iter().rev().skip(1));
            loop {
                let done = self.insert_into_last(&missing.hashes, &mut missing.answers);
                missing.hashes.drain(..done);
                missing
                    .places
                    .drain(..done)
                    .zip(&missing.answers)
                    .for_each(|(place, &is_new)| new[usize::from(place)] = is_new);
                missing.drop_those_in::<Table>(self.layers.last().into_iter());
                if missing.hashes.is_empty() {
                    break;
                }
                self.grow()?;
            }
        }
        Ok(())
    }

    /// Inserts those keys that the last layer lacks, and says which they were. Returns how many keys it dealt with
    /// before the layer was full.
    fn insert_into_last(&mut self, hashes: &[u64], new: &mut [bool]) -> usize {
        let (last, mut done) = (self.layers.len() - 1, 0);
        while done < hashes.len() && self.room > 0 {
            let part = done..done + self.room.min((hashes.len() - done) as u64) as usize;
            let tried =
                self.layers[last].insert_new_batch(&hashes[part.clone()], &mut new[part.clone()]);
            let added =
                new[done..done + tried].iter().map(|&is_new| u64::from(is_new)).sum::<u64>();
            self.room = if tried < part.len() { 0 } else { self.room - added };
            (self.len, done) = (self.len + added, done + tried);
        }
        done
    }
}

impl New for Growing {
    fn new(initial_capacity: u64, fp_target: f64) -> Result<Self, Error> {
        Self::new(initial_capacity, fp_target)
    }
}

impl Filter for Growing {
    fn contains(&self, key: impl Key) -> bool {
        let hash = self.hasher.hash(&key);
        // The latest layers hold the most keys.
        self.layers.iter().rev().any(|layer| layer.contains(hash))
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        layer::contains_batch::<Table, _>(|| self.layers.iter().rev(), self.hasher, keys, found);
    }

    fn memory_bytes(&self) -> u64 {
        self.layers.iter().map(Layer::memory_bytes).sum()
    }
}

impl Estimate for Growing {
    fn estimated_len(&self) -> f64 {
        self.len as f64
    }

    fn current_fp_rate(&self) -> f64 {
        self.layers.iter().map(Layer::current_fp_rate).fold(0.0, either)
    }
}

/// An insert fails only if the filter cannot grow.
impl Insert for Growing {
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        self.try_insert_new(key).map(drop).or(Err(Full))
    }

    fn insert_batch<K: Key>(&mut self, keys: &[K]) -> Result<(), Rejected> {
        let mut new = [false; BATCH];
        match keys
            .chunks(BATCH)
            .try_for_each(|keys| self.try_insert_new_batch(keys, &mut new[..keys.len()]))
        {
            Ok(()) => Ok(()),
            Err(_) => Rejected::unless_empty(
                (0..)
                    .zip(self.contains_iter(keys))
                    .filter(|(_, found)| !found)
                    .map(|(position, _)| position)
                    .collect(),
            ),
        }
    }
}

/// Like a `Vec`, these panic if the filter cannot grow. [`Growing::try_insert_new`] does not.
impl InsertNew for Growing {
    fn insert_new(&mut self, key: impl Key) -> bool {
        self.try_insert_new(key).expect("the filter cannot grow")
    }

    fn insert_new_batch<K: Key>(&mut self, keys: &[K], new: &mut [bool]) {
        self.try_insert_new_batch(keys, new).expect("the filter cannot grow");
    }
}

/// Like a `Vec`, this panics if the filter cannot grow. [`Insert::try_extend`] does not.
impl<K: Key> Extend<K> for Growing {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        let mut new = [false; BATCH];
        for_batches(keys, |keys| self.insert_new_batch(keys, &mut new[..keys.len()]));
    }
}

/// Filters are equal if their parameters, keys so far and tables are.
impl PartialEq for Growing {
    fn eq(&self, other: &Self) -> bool {
        let state = |each: &Self| (each.shape, each.hasher, each.len, each.room);
        state(self) == state(other) && self.layers == other.layers
    }
}

impl fmt::Display for Growing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, length {} in {} layers", self.shape, self.len, self.layers.len())
    }
}
