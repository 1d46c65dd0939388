//! Filters into which several threads insert at once.

use super::{BloomFilter, Layout};
use crate::batch::for_chunks;
use crate::iter::for_batches;
use crate::table::{Atomics, Bytes, Reader, Shared, SharedTable, Table};
use crate::traits::one_answer_each;
use crate::{Insert, Key, KeyHash};

/// A filter of the Bloom family into which threads insert through `&self`, with no lock.
///
/// A key whose insert has returned is found by every thread. Of threads that race to
/// [`insert_new`](BloomFilter::insert_new) a key that the filter does not seem to have, at least one is told that
/// it is new.
///
/// ```
/// use filterbench_filters::prelude::*;
///
/// let shared = Bloom::new(1000, 0.01)?.into_shared();
/// std::thread::scope(|scope| {
///     scope.spawn(|| shared.insert("from one thread"));
///     scope.spawn(|| shared.extend(0..500));
/// });
/// assert!(shared.contains("from one thread") && shared.contains(499));
/// let bytes = shared.into_inner().to_bytes();
/// # Ok::<(), filterbench_filters::Error>(())
/// ```
pub type SharedFilter<S> = BloomFilter<S, SharedTable>;

impl<S: Layout> BloomFilter<S> {
    /// Makes the filter one into which threads insert through `&self`. Nothing is copied.
    pub fn into_shared(self) -> SharedFilter<S> {
        let Self { shape, table, hasher, level } = self;
        BloomFilter { shape, table: SharedTable::new(table), hasher, level }
    }

    /// Like [`into_shared`](Self::into_shared), for as long as the result lives.
    pub fn as_shared(&mut self) -> BloomFilter<S, Atomics<'_>> {
        let Self { shape, hasher, level, .. } = *self;
        BloomFilter { shape, table: self.table.lend(), hasher, level }
    }
}

impl<S: Layout> SharedFilter<S> {
    /// Ends the sharing, so that the filter can be saved, merged or cleared. Nothing is copied.
    pub fn into_inner(self) -> BloomFilter<S> {
        let Self { shape, table, hasher, level } = self;
        BloomFilter { shape, table: table.into_inner(), hasher, level }
    }
}

/// The inserts of a [`SharedFilter`].
impl<S: Layout, T: Shared> BloomFilter<S, T> {
    /// Adds the key.
    #[inline(always)]
    pub fn insert(&self, key: impl Key) {
        self.shape.set_shared(self.level, self.table.atomics(), self.hasher.hash(&key));
    }

    /// Adds the key if it is absent, and says whether it was.
    #[inline(always)]
    pub fn insert_new(&self, key: impl Key) -> bool {
        self.shape.set_new_shared(self.level, self.table.atomics(), self.hasher.hash(&key))
    }

    /// Adds every key.
    ///
    /// If the keys would write to each word of a table of up to 64 MiB more than once, the call holds a
    /// private table of that size, fills it, and then writes each shared word once.
    pub fn insert_batch<K: Key>(&self, keys: &[K]) {
        if self.is_short(keys) {
            return keys.iter().for_each(|key| self.insert(key));
        }
        let table = self.table.atomics();
        if let Some(mut private) = self.private_table(keys.len()) {
            _ = private.insert_batch(keys);
            let words = private.table.view().words(self.shape.memory_bytes().div_ceil(8));
            return (0..)
                .zip(words)
                .filter(|&(_, bits)| bits != 0)
                .for_each(|(word, bits)| table.set_bits(8 * word, bits));
        }
        for_chunks(keys, self.shape.chunk_len(), self.hasher, self.level, |chunk| {
            self.shape.writes(self.level, chunk.hashes, &mut |offsets, arguments| {
                self.shape.apply_shared(self.level, table, offsets, arguments)
            });
        });
    }

    /// An empty filter like this one, if it pays for so many keys. An atomic write costs about ten plain ones.
    fn private_table(&self, keys: usize) -> Option<BloomFilter<S>> {
        let Self { shape, hasher, level, .. } = *self;
        let writes_a_word = keys as f64 * shape.chance_of_a_cell() * 64.0;
        let pays = S::HAS_BITS && writes_a_word > 1.5 && shape.memory_bytes() <= 64 << 20;
        let table = pays.then(|| Table::zeroed(shape.memory_bytes()).ok())??;
        Some(BloomFilter { shape, table, hasher, level })
    }

    /// Calls [`insert_new`](Self::insert_new) on each key in order.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn insert_new_batch<K: Key>(&self, keys: &[K], new: &mut [bool]) {
        one_answer_each(keys, new);
        let table = self.table.atomics();
        for_chunks(keys, self.shape.chunk_len(), self.hasher, self.level, |chunk| {
            let answers = &mut new[chunk.positions()];
            self.shape.test_chunk(self.level, table, chunk, answers);
            for (answer, &hash) in answers.iter_mut().zip(chunk.hashes) {
                let was_found = *answer;
                *answer = !was_found && self.insert_new(KeyHash(hash));
            }
        });
    }

    /// Adds every key, at the speed of a batch.
    pub fn extend(&self, keys: impl IntoIterator<Item: Key>) {
        for_batches(keys, |keys| self.insert_batch(keys));
    }
}

#[cfg(test)]
mod tests {
    //! Every interleaving of two threads' kernels, under the model checker `loom`.

    use loom::sync::Arc;
    use loom::sync::atomic::AtomicU64;

    use super::*;
    use crate::VectorLevel;
    use crate::hash::mix;
    use crate::prelude::*;

    type Words = Arc<Vec<AtomicU64>>;

    /// Runs `work` on two threads, which are numbered, and `check` on the table and their results.
    fn race(
        start: &'static [u64],
        work: impl Fn(Atomics<'_, AtomicU64>, usize) -> bool + Copy + Send + Sync + 'static,
        check: impl Fn(Atomics<'_, AtomicU64>, [bool; 2]) + Send + Sync + 'static,
    ) {
        loom::model(move || {
            let words: Words = Arc::new(start.iter().map(|&word| AtomicU64::new(word)).collect());
            let theirs = words.clone();
            let other = loom::thread::spawn(move || work(Atomics(&theirs), 1));
            let results = [work(Atomics(&words), 0), other.join().unwrap()];
            check(Atomics(&words), results);
        });
    }

    fn no_key_is_lost_and_one_racer_is_first(shape: impl Layout + 'static) {
        let level = VectorLevel::current();
        let insert_and_find = move |table: Atomics<'_, AtomicU64>, hash| {
            let is_new = shape.set_new_shared(level, table, hash);
            assert!(shape.test(level, table, hash));
            is_new
        };
        race(&[0; 5], move |table, _| insert_and_find(table, mix(1)), |_, [a, b]| assert!(a || b));
        race(
            &[0; 5],
            move |table, thread| shape.set_new_shared(level, table, mix(thread as u64 + 1)),
            move |table, _| {
                assert!(shape.test(level, table, mix(1)) && shape.test(level, table, mix(2)))
            },
        );
    }

    #[test]
    fn racing_inserts_lose_no_key_and_one_is_told_new() {
        no_key_is_lost_and_one_racer_is_first(
            Bloom::builder().bits(100).hashes(2).shape().unwrap(),
        );
        no_key_is_lost_and_one_racer_is_first(
            Blocked::builder().capacity(1).bits_budget(64.0).block_bits(64).shape().unwrap(),
        );
        no_key_is_lost_and_one_racer_is_first(
            Counting::builder().capacity(1).bits_budget(128.0).hashes(2).shape().unwrap(),
        );
        no_key_is_lost_and_one_racer_is_first(
            SplitBlock::builder().capacity(1).fp_target(0.1).shape().unwrap(),
        );
    }

    #[test]
    fn counter_across_two_words_never_reads_zero_and_loses_no_count() {
        // A counter of 3 bits at bit 63, which holds 1. The next insert carries into the second word.
        const START: &[u64] = &[1 << 63, 0, 0];
        let count = |table: Atomics<'_, AtomicU64>, bit| table.bits_from(bit) & 7;
        let raise = move |table: Atomics<'_, AtomicU64>, bit| {
            table.raise_counter(bit, 3);
            count(table, bit) > 0
        };
        race(
            START,
            move |table, thread| if thread == 0 { raise(table, 63) } else { count(table, 63) > 0 },
            |_, seen| assert_eq!(seen, [true; 2]),
        );
        race(
            START,
            move |table, _| raise(table, 63),
            move |table, _| assert_eq!(count(table, 63), 3),
        );
        race(
            START,
            move |table, thread| raise(table, [60, 63][thread]),
            move |table, _| assert_eq!([count(table, 60), count(table, 63)], [1, 2]),
        );
    }
}
