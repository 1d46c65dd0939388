//! Loads a word from each of a chunk's buckets at once.

use crate::batch::CHUNK;
use crate::buffer::Buffer;
use crate::table::{Reader, View};

/// A buffer with one value for each key of a chunk.
pub(super) type Stage<T = u64> = Buffer<T, CHUNK>;

/// A bit position in each of some buckets, and the word that was loaded there.
#[derive(Clone, Copy)]
pub(super) struct Loaded<'a> {
    pub(super) starts: &'a [u64],
    pub(super) words: &'a [u64],
}

impl<'a> Loaded<'a> {
    #[inline(always)]
    pub(super) fn stages() -> [Stage; 3] {
        [Stage::new(), Stage::new(), Stage::new()]
    }

    #[inline(always)]
    pub(super) fn new(
        table: View<'_>,
        buckets: &[u32],
        start: impl Fn(u32) -> u64,
        stages: &'a mut [Stage; 3],
    ) -> Self {
        let [starts, offsets, words] = stages;
        let starts = starts.fill(buckets.len(), |i| start(buckets[i]));
        let words = table.gather(
            table.offsets(size_of::<u64>(), offsets, starts.len(), |i| starts[i] / 8),
            words,
        );
        Self { starts, words }
    }

    /// The bits of the `i`th bucket, as [`Reader::bits_from`] would return them.
    #[inline(always)]
    pub(super) fn bits(self, i: usize) -> u64 {
        self.words[i] >> (self.starts[i] % 8)
    }
}
