//! What a filter can do. Only the one-key methods are required: the batch methods default to loops.

use std::cell::Cell;

use crate::iter::{Answers, for_batches};
use crate::{Error, Full, Key, Rejected};

/// A set that answers lookups with no false negative and some false positives.
pub trait Filter {
    /// Is the key a member? `false` is always right; `true` is wrong at the false-positive rate.
    fn contains(&self, key: impl Key) -> bool;

    /// Looks up each key, and writes the answer to the same position of `found`.
    ///
    /// # Panics
    /// If the slices differ in length.
    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        one_answer_each(keys, found);
        RAN_DEFAULT_BATCH.set(true);
        for (key, found) in keys.iter().zip(found) {
            *found = self.contains(key);
        }
    }

    /// Looks up each key, at the speed of a batch. The result takes up to 2048 keys ahead of the answer that it gives.
    fn contains_iter(&self, keys: impl IntoIterator<Item: Key>) -> impl Iterator<Item = bool> {
        Answers::new(keys.into_iter(), |keys, found| self.contains_batch(keys, found))
    }

    /// The size of the table, without the padding that aligns it to a cache line or a page.
    fn memory_bytes(&self) -> u64;

    /// How full the filter is, if it can tell. The Bloom family reads its whole table to answer.
    fn fill(&self) -> Option<Fill> {
        None
    }
}

/// A filter that can tell from its table what it holds. The Bloom family reads its whole table to answer.
pub trait Estimate: Filter {
    /// About how many keys it holds. The Bloom family counts distinct keys, and gives infinity if every bit is set.
    /// The cuckoo family counts each copy, and is exact.
    fn estimated_len(&self) -> f64;

    /// The false-positive rate of the filter as it is now. For the cuckoo family it is too high if keys have copies.
    fn current_fp_rate(&self) -> f64;
}

/// A filter that can be built from a capacity and a target alone, as a bound for generic code.
pub trait New: Sized {
    /// The filter's own `new`.
    ///
    /// # Errors
    /// If a value is out of range, or the system refuses the memory.
    fn new(capacity: u64, fp_target: f64) -> Result<Self, Error>;
}

/// How full a filter is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// For a filter that gives each key a slot.
    Slots {
        /// The slots that hold a key.
        used: u64,
        /// All slots.
        total: u64,
    },
    /// For a filter whose keys share bits or counters.
    Bits {
        /// The bits, or counters, that are not zero.
        set: u64,
        /// All bits, or counters.
        total: u64,
    },
}

/// A filter that takes keys after it is built.
pub trait Insert: Filter {
    /// Adds the key. A filter that can remove keys stores another copy of a key that it has.
    ///
    /// # Errors
    /// [`Full`] if there is no room, which leaves the filter as it was. The Bloom family never fails.
    fn insert(&mut self, key: impl Key) -> Result<(), Full>;

    /// Adds every key that fits, in whichever order is fastest.
    ///
    /// # Errors
    /// [`Rejected`] lists the keys that found no room.
    fn insert_batch<K: Key>(&mut self, keys: &[K]) -> Result<(), Rejected> {
        RAN_DEFAULT_BATCH.set(true);
        Rejected::unless_empty(
            (0..keys.len()).filter(|&i| self.insert(&keys[i]).is_err()).collect(),
        )
    }

    /// Adds every key that fits, at the speed of a batch. The Bloom family has [`Extend`] too.
    ///
    /// # Errors
    /// [`Rejected`] lists the keys that found no room, by their positions in the iterator.
    fn try_extend(&mut self, keys: impl IntoIterator<Item: Key>) -> Result<(), Rejected> {
        let (mut rejected, mut done) = (Vec::new(), 0);
        for_batches(keys, |keys| {
            if let Err(Rejected { positions }) = self.insert_batch(keys) {
                rejected.extend(positions.into_iter().map(|position| done + position));
            }
            done += keys.len();
        });
        Rejected::unless_empty(rejected)
    }

    /// Does what calling [`insert`](Self::insert) on each key in turn would, and appends to
    /// `attempts` what became of each key that it tried.
    fn insert_in_order<K: Key>(
        &mut self,
        keys: &[K],
        on_full: OnFull,
        attempts: &mut Vec<Attempt>,
    ) {
        for key in keys {
            let accepted = self.insert(key).is_ok();
            attempts.push(Attempt { accepted, swaps: 0 });
            if !accepted && on_full == OnFull::Stop {
                break;
            }
        }
    }
}

/// What [`Insert::insert_in_order`] does after a key that finds no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnFull {
    /// Try no further key.
    Stop,
    /// Go on with the next key.
    Continue,
}

/// The outcome of one insert.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Whether the key was stored.
    pub accepted: bool,
    /// How many other keys were moved, counting moves that a failure then undid.
    pub swaps: u32,
}

/// A filter that can test for a key and insert it in one step.
pub trait InsertNew: Insert {
    /// Adds the key if it is absent, and says whether it was. A false positive makes a new key
    /// look seen; a key that was seen never looks new.
    fn insert_new(&mut self, key: impl Key) -> bool;

    /// Calls [`insert_new`](Self::insert_new) on each key in order, so that a key's second
    /// occurrence in the batch is seen.
    ///
    /// # Panics
    /// If the slices differ in length.
    fn insert_new_batch<K: Key>(&mut self, keys: &[K], new: &mut [bool]) {
        one_answer_each(keys, new);
        for (key, new) in keys.iter().zip(new) {
            *new = self.insert_new(key);
        }
    }
}

/// A filter that can forget a key.
pub trait Remove: Filter {
    /// Removes one copy of the key, and says whether there was one.
    ///
    /// Remove only keys that the filter accepted: removing a false positive removes another key.
    fn remove(&mut self, key: impl Key) -> bool;

    /// Removes one copy of each key, and returns how many were found.
    fn remove_batch<K: Key>(&mut self, keys: &[K]) -> usize {
        RAN_DEFAULT_BATCH.set(true);
        keys.iter().filter(|key| self.remove(key)).count()
    }
}

/// A filter's validated parameters: enough to tell its size and rate without building it.
pub trait Shape: Copy {
    /// The filter that has this shape.
    type Filter: Filter;

    /// What [`Filter::memory_bytes`] will return.
    fn memory_bytes(&self) -> u64;

    /// The false-positive rate with `keys` distinct keys inside, averaged over seeds.
    fn fp_rate(&self, keys: u64) -> f64;

    /// Allocates an empty filter that hashes keys with `seed`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if the system refuses the table.
    fn build(&self, seed: u64) -> Result<Self::Filter, Error>;
}

thread_local! {
    static RAN_DEFAULT_BATCH: Cell<bool> = const { Cell::new(false) };
}

/// Does `call` reach the default of [`Filter::contains_batch`], [`Insert::insert_batch`] or
/// [`Remove::remove_batch`]? A benchmark can then say that its "batch" is a loop over one-key calls.
pub fn runs_default_batch(call: impl FnOnce()) -> bool {
    RAN_DEFAULT_BATCH.set(false);
    call();
    RAN_DEFAULT_BATCH.get()
}

#[track_caller]
pub(crate) fn one_answer_each<K>(keys: &[K], answers: &[bool]) {
    assert_eq!(keys.len(), answers.len(), "a batch needs exactly one answer per key");
}
