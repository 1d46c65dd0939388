//! The cuckoo family's operations on a chunk of a batch.

use std::ops::ControlFlow;

use super::addressing::Spot;
use super::buckets::{Buckets, by_width};
use super::{Eviction, Layout};
use crate::batch::{Aligned, CHUNK, Chunk};
use crate::table::{View, ViewMut};
use crate::vector::vectorised;
use crate::{Attempt, OnFull, VectorLevel};

/// The spots of a chunk, a field to an array, so that vector stores can write them.
struct Spots(Aligned<[[u32; CHUNK]; 3]>);

impl Spots {
    #[inline(always)]
    fn get(&self, i: usize) -> Spot {
        let [first, second, fingerprint] = &self.0.0;
        Spot { first: first[i], second: second[i], fingerprint: fingerprint[i] }
    }
}

/// Keys of the previous chunk that need an eviction, for which the buckets to search are on their way.
pub(super) struct Waiting {
    /// Each key's position in the batch, and its hash.
    keys: [(usize, u64); CHUNK],
    len: usize,
}

impl Default for Waiting {
    fn default() -> Self {
        Self { keys: [(0, 0); CHUNK], len: 0 }
    }
}

impl<L: Layout> Buckets<L> {
    #[inline(always)]
    fn locate_each(self, hashes: &[u64]) -> Spots {
        let mut spots = Spots(Aligned([[0; CHUNK]; 3]));
        let [first, second, fingerprint] = &mut spots.0.0;
        for (i, &hash) in hashes.iter().enumerate().take(CHUNK) {
            let spot = self.addressing.locate(hash);
            (first[i], second[i], fingerprint[i]) = (spot.first, spot.second, spot.fingerprint);
        }
        spots
    }

    /// Prefetches the next chunk's buckets, and returns this chunk's spots.
    #[inline(always)]
    fn prepare(self, table: View<'_>, chunk: Chunk<'_>) -> Spots {
        if table.is_far() {
            let ahead = self.locate_each(chunk.ahead);
            for i in 0..chunk.ahead.len().min(CHUNK) {
                self.layout.prefetch(table, ahead.get(i).first);
                self.layout.prefetch(table, ahead.get(i).second);
            }
        }
        self.locate_each(chunk.hashes)
    }

    pub(super) fn holds_chunk(
        &self,
        level: VectorLevel,
        table: View<'_>,
        chunk: Chunk<'_>,
        found: &mut [bool],
    ) {
        vectorised!(
            level,
            by_width!(self, |buckets| {
                let spots = buckets.prepare(table, chunk);
                let mut answers = [false; CHUNK];
                let answers = &mut answers[..found.len()];
                buckets.layout.holds_each(table, |i| spots.get(i), answers);
                found.copy_from_slice(answers);
            })
        );
    }

    pub(super) fn take_chunk(
        &self,
        level: VectorLevel,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
    ) -> usize {
        vectorised!(
            level,
            by_width!(self, |buckets| {
                let spots = buckets.prepare(table.read(), chunk);
                let (mut table, mut taken) = (table.again(), 0);
                for i in 0..chunk.hashes.len().min(CHUNK) {
                    taken += usize::from(buckets.layout.take(table.again(), spots.get(i)));
                }
                taken
            })
        )
    }

    /// Inserts the chunk's keys in order, and appends what became of each.
    pub(super) fn attempt_chunk(
        &self,
        level: VectorLevel,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
        on_full: OnFull,
        attempts: &mut Vec<Attempt>,
    ) -> ControlFlow<()> {
        vectorised!(
            level,
            by_width!(self, |buckets| {
                let spots = buckets.prepare(table.read(), chunk);
                let mut table = table.again();
                for (i, &hash) in chunk.hashes.iter().enumerate().take(CHUNK) {
                    let attempt = if buckets.put(table.again(), spots.get(i)) {
                        Attempt { accepted: true, swaps: 0 }
                    } else {
                        self.evict(level, table.again(), hash)
                    };
                    attempts.push(attempt);
                    if !attempt.accepted && on_full == OnFull::Stop {
                        return ControlFlow::Break(());
                    }
                }
                ControlFlow::Continue(())
            })
        )
    }

    /// Inserts the chunk's keys, and appends the positions of those that find no room. Under
    /// breadth-first eviction, keys that need one wait for the next chunk, so their misses overlap.
    pub(super) fn insert_chunk(
        &self,
        level: VectorLevel,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
        waiting: &mut Waiting,
        rejected: &mut Vec<usize>,
    ) {
        vectorised!(
            level,
            by_width!(self, |buckets| {
                let spots = buckets.prepare(table.read(), chunk);
                let mut table = table.again();
                let keys = chunk.hashes.iter().enumerate().take(CHUNK);
                if buckets.eviction == Eviction::RandomWalk {
                    for (i, &hash) in keys {
                        if !buckets.put(table.again(), spots.get(i))
                            && !self.evict(level, table.again(), hash).accepted
                        {
                            rejected.push(chunk.start + i);
                        }
                    }
                    return;
                }
                self.settle(level, table.again(), waiting, rejected);
                let mut len = 0;
                for (i, &hash) in keys {
                    waiting.keys[len % CHUNK] = (chunk.start + i, hash);
                    len += usize::from(!buckets.put(table.again(), spots.get(i)));
                }
                waiting.len = len;
                if table.read().is_far() {
                    for &(position, _) in &waiting.keys[..len] {
                        buckets.prefetch_refuges(table.read(), spots.get(position - chunk.start));
                    }
                }
                if chunk.ahead.is_empty() {
                    self.settle(level, table, waiting, rejected);
                }
            })
        );
    }

    #[inline(always)]
    fn prefetch_refuges(self, table: View<'_>, spot: Spot) {
        for slot in 0..self.bucket_size {
            self.layout.prefetch(table, self.refuge_from(table, spot.first, slot));
            self.layout.prefetch(table, self.refuge_from(table, spot.second, slot));
        }
    }

    /// Inserts the waiting keys. Their buckets are still full, since inserts free no slot.
    fn settle(
        &self,
        level: VectorLevel,
        mut table: ViewMut<'_>,
        waiting: &mut Waiting,
        rejected: &mut Vec<usize>,
    ) {
        for &(position, hash) in &waiting.keys[..std::mem::take(&mut waiting.len)] {
            if !self.evict(level, table.again(), hash).accepted {
                rejected.push(position);
            }
        }
    }
}
