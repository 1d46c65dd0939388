//! Iterators of keys at the speed of a batch: their keys are gathered into slices.

use std::iter::Fuse;

/// Keys per slice: enough that a batch's start counts little, and few enough to stay in the first-level cache.
pub(crate) const BATCH: usize = 2048;

/// Replaces what `batch` holds with the next keys, and says whether there are any.
#[inline]
fn refill<I: Iterator>(batch: &mut Vec<I::Item>, keys: &mut I) -> bool {
    batch.clear();
    batch.extend(keys.take(BATCH));
    !batch.is_empty()
}

/// Calls `work` on all the keys, a slice at a time.
#[inline]
pub(crate) fn for_batches<I: IntoIterator>(keys: I, mut work: impl FnMut(&[I::Item])) {
    let (mut keys, mut batch) = (keys.into_iter().fuse(), Vec::new());
    while refill(&mut batch, &mut keys) {
        work(&batch);
    }
}

/// An answer for each key, in order, from a function that answers a slice of keys.
pub(crate) struct Answers<I: Iterator, F> {
    keys: Fuse<I>,
    answer: F,
    batch: Vec<I::Item>,
    found: Vec<bool>,
    /// How many of `found` have been given.
    given: usize,
}

impl<I: Iterator, F: Fn(&[I::Item], &mut [bool])> Answers<I, F> {
    pub(crate) fn new(keys: I, answer: F) -> Self {
        Self { keys: keys.fuse(), answer, batch: Vec::new(), found: Vec::new(), given: 0 }
    }

    /// Answers the next keys, and says whether there are any.
    fn advance(&mut self) -> bool {
        let has_keys = refill(&mut self.batch, &mut self.keys);
        self.found.resize(self.batch.len(), false);
        (self.answer)(&self.batch, &mut self.found);
        self.given = 0;
        has_keys
    }
}

impl<I: Iterator, F: Fn(&[I::Item], &mut [bool])> Iterator for Answers<I, F> {
    type Item = bool;

    #[inline]
    fn next(&mut self) -> Option<bool> {
        if self.given == self.found.len() && !self.advance() {
            return None;
        }
        self.given += 1;
        Some(self.found[self.given - 1])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let ((least, most), ready) = (self.keys.size_hint(), self.found.len() - self.given);
        (least.saturating_add(ready), most.and_then(|most| most.checked_add(ready)))
    }

    /// A loop over each slice of answers, which vectorises.
    #[inline]
    fn fold<B, G: FnMut(B, bool) -> B>(mut self, mut result: B, mut step: G) -> B {
        loop {
            result = self.found[self.given..].iter().copied().fold(result, &mut step);
            if !self.advance() {
                return result;
            }
        }
    }
}
