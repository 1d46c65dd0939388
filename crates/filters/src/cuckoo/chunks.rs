//! The cuckoo family's operations on a chunk of a batch, in stages that each vectorise.

use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use super::addressing::Spot;
use super::buckets::{Buckets, Change, by_width};
use super::loaded::{Loaded, Stage};
use super::{Eviction, Layout};
use crate::batch::Chunk;
use crate::scaling::Scaling;
use crate::table::{Reader, View, ViewMut};
use crate::vector::vectorised;
use crate::{Attempt, OnFull, VectorLevel};

/// The spots of a chunk, with one slice for each field of `Spot`.
#[derive(Clone, Copy)]
struct Spots<'a> {
    first: &'a [u32],
    second: &'a [u32],
    fingerprints: &'a [u32],
}

impl Spots<'_> {
    #[inline(always)]
    fn stages() -> [Stage<u32>; 3] {
        [Stage::new(), Stage::new(), Stage::new()]
    }

    #[inline(always)]
    fn get(self, i: usize) -> Spot {
        Spot { first: self.first[i], second: self.second[i], fingerprint: self.fingerprints[i] }
    }
}

/// Tells the compiler that the branch which calls this is seldom taken.
#[cold]
#[inline(always)]
fn rarely() {}

/// Keys that need an eviction: each one's position in the batch, and its hash.
pub(super) type Waiting = Vec<(usize, u64)>;

impl<L: Layout> Buckets<L> {
    #[inline(always)]
    fn locate_each<'a>(
        self,
        hashes: &[u64],
        [first, second, fingerprints]: &'a mut [Stage<u32>; 3],
    ) -> Spots<'a> {
        let count = hashes.len();
        let first = first.fill(count, |i| self.addressing.split(hashes[i], Scaling::Vector).0);
        let fingerprints =
            fingerprints.fill(count, |i| self.addressing.split(hashes[i], Scaling::Vector).1);
        let second =
            second.fill(count, |i| self.addressing.other_bucket(first[i], fingerprints[i]));
        Spots { first, second, fingerprints }
    }

    /// Prefetches the next chunk's buckets if that pays, and returns this chunk's spots.
    #[inline(always)]
    fn prepare<'a>(
        self,
        table: View<'_>,
        chunk: Chunk<'_>,
        stages: &'a mut [Stage<u32>; 3],
    ) -> Spots<'a> {
        if table.exceeds_caches() {
            let (ahead, mut offsets) = (self.locate_each(chunk.ahead, stages), Stage::new());
            for buckets in [ahead.first, ahead.second] {
                for &offset in &*offsets.fill(buckets.len(), |i| self.layout.start(buckets[i]) / 8)
                {
                    table.prefetch(offset);
                    table.prefetch(offset + self.layout.reach());
                }
            }
        }
        self.locate_each(chunk.hashes, stages)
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
                let (mut stages, mut flags) = (Spots::stages(), Stage::new());
                let spots = buckets.prepare(table, chunk, &mut stages);
                let flags = flags.fill(found.len(), |_| 0);
                buckets.layout.holds_each(table, spots.first, spots.fingerprints, flags);
                buckets.layout.holds_each(table, spots.second, spots.fingerprints, flags);
                found.iter_mut().zip(flags).for_each(|(found, flags)| *found = *flags != 0);
            })
        );
    }

    /// Makes the change for each key in order, and calls `then` with the key's position in the
    /// chunk and whether the change could be made.
    ///
    /// For narrow buckets, vector code first decides every change from the table as it stands. A
    /// decision holds as long as the chosen word is the same: inserts make no bucket emptier, and
    /// removals add no key. The few keys whose word has changed since are decided again.
    #[inline(always)]
    fn change_each(
        self,
        change: Change,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
        mut then: impl FnMut(ViewMut<'_>, usize, bool) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut stages, count) = (Spots::stages(), chunk.hashes.len());
        let spots = self.prepare(table.read(), chunk, &mut stages);
        let Some(layout) = self.layout.narrow() else {
            for i in 0..count {
                let made = change.apply(self.layout, table.reborrow(), spots.get(i));
                then(table.reborrow(), i, made)?;
            }
            return ControlFlow::Continue(());
        };
        let (mut first, mut second) = (Loaded::stages(), Loaded::stages());
        let first =
            Loaded::new(table.read(), spots.first, |bucket| layout.start(bucket), &mut first);
        let second =
            Loaded::new(table.read(), spots.second, |bucket| layout.start(bucket), &mut second);
        let mut stages = Loaded::stages();
        let [offsets, old, new] = &mut stages;
        let (offsets, old) = (offsets.fill(count, |_| 0), old.fill(count, |_| 0));
        let new = new.fill(
            count,
            #[inline(always)]
            |i| {
                let (use_second, flips) =
                    change.decide(layout, (first.bits(i), second.bits(i)), spots.fingerprints[i]);
                let start = select_unpredictable(use_second, second.starts[i], first.starts[i]);
                (offsets[i], old[i]) =
                    (start / 8, select_unpredictable(use_second, second.words[i], first.words[i]));
                old[i] ^ (flips << (start % 8))
            },
        );
        if change == Change::PutFirst && table.read().needs_prefetch() {
            self.prefetch_evictions(table.read(), chunk.hashes, |i| old[i] == new[i]);
        }
        for i in 0..count {
            let made = if table.read().word(offsets[i]) == old[i] {
                table.store(offsets[i], new[i].to_le());
                new[i] != old[i]
            } else {
                rarely();
                change.apply(layout, table.reborrow(), spots.get(i))
            };
            then(table.reborrow(), i, made)?;
        }
        ControlFlow::Continue(())
    }

    pub(super) fn take_chunk(
        &self,
        level: VectorLevel,
        table: ViewMut<'_>,
        chunk: Chunk<'_>,
    ) -> usize {
        vectorised!(level, {
            let mut taken = 0;
            _ = self.change_each(
                Change::Take,
                table,
                chunk,
                #[inline(always)]
                |_, _, made| {
                    taken += usize::from(made);
                    ControlFlow::Continue(())
                },
            );
            taken
        })
    }

    /// Inserts the chunk's keys in order, and appends each key's outcome to `attempts`.
    pub(super) fn attempt_chunk(
        &self,
        level: VectorLevel,
        table: ViewMut<'_>,
        chunk: Chunk<'_>,
        on_full: OnFull,
        attempts: &mut Vec<Attempt>,
    ) -> ControlFlow<()> {
        let earlier = attempts.len();
        attempts.resize(earlier + chunk.hashes.len(), Attempt { accepted: true, swaps: 0 });
        let (results, mut tried) = (&mut attempts[earlier..], chunk.hashes.len());
        let stopped_after = &mut tried;
        let flow = vectorised!(level, {
            let then = |table: ViewMut<'_>, i: usize, made: bool| {
                if !made {
                    results[i] = self.evict(level, table, chunk.hashes[i]);
                    if !results[i].accepted && on_full == OnFull::Stop {
                        *stopped_after = i + 1;
                        return ControlFlow::Break(());
                    }
                }
                ControlFlow::Continue(())
            };
            match self.eviction {
                Eviction::RandomWalk => self.change_each(Change::PutFirst, table, chunk, then),
                Eviction::BreadthFirst => self.change_each(Change::PutEmptier, table, chunk, then),
            }
        });
        attempts.truncate(earlier + tried);
        flow
    }

    /// For breadth-first eviction: inserts the waiting keys, then the chunk's keys that have a free
    /// slot. The rest wait for the next chunk, so that the cache misses of their searches overlap.
    /// Appends to `rejected` the positions of keys that find no room.
    pub(super) fn insert_chunk(
        &self,
        level: VectorLevel,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
        waiting: &mut Waiting,
        rejected: &mut Vec<usize>,
    ) {
        self.settle(level, table.reborrow(), waiting, rejected);
        let (mut view, waiters) = (table.reborrow(), &mut *waiting);
        vectorised!(level, {
            let (mut unplaced, mut count) = ([0_u8; 256], 0_u8);
            _ = self.change_each(
                Change::PutEmptier,
                view.reborrow(),
                chunk,
                #[inline(always)]
                |_, i, made| {
                    unplaced[usize::from(count)] = i as u8;
                    count += u8::from(!made);
                    ControlFlow::Continue(())
                },
            );
            for i in unplaced[..count.into()].iter().map(|&i| usize::from(i)) {
                waiters.push((chunk.start + i, chunk.hashes[i]));
                if view.read().needs_prefetch() {
                    self.prefetch_other_buckets(
                        view.read(),
                        self.addressing.locate(chunk.hashes[i]),
                    );
                }
            }
        });
        if chunk.ahead.is_empty() {
            self.settle(level, table, waiting, rejected);
        }
    }

    #[inline(always)]
    fn prefetch_other_buckets(self, table: View<'_>, spot: Spot) {
        for slot in 0..self.bucket_size {
            self.prefetch(table, self.other_bucket_of_slot(table, spot.first, slot));
            self.prefetch(table, self.other_bucket_of_slot(table, spot.second, slot));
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
        for (position, hash) in waiting.drain(..) {
            if !self.evict(level, table.reborrow(), hash).accepted {
                rejected.push(position);
            }
        }
    }
}
