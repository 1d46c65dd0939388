//! Makes room for a key whose two buckets are full. A failure leaves the table as it was.

use smallvec::SmallVec;

use super::Layout;
use super::addressing::Spot;
use super::buckets::{Buckets, Eviction, by_width};
use super::layout::Resident;
use crate::batch::CHUNK;
use crate::hash::MULTIPLIER;
use crate::table::{View, ViewMut};
use crate::vector::vectorised;
use crate::{Attempt, VectorLevel};

impl<L: Layout> Buckets<L> {
    /// Inserts a key for which [`put`](Self::put) has just failed.
    #[inline(never)]
    pub(super) fn evict(&self, level: VectorLevel, table: ViewMut<'_>, hash: u64) -> Attempt {
        vectorised!(
            level,
            by_width!(self, |buckets| {
                let spot = buckets.addressing.locate(hash);
                match buckets.eviction {
                    Eviction::RandomWalk => buckets.walk(table, spot, hash),
                    Eviction::BreadthFirst => buckets.search(table, spot),
                }
            })
        )
    }

    #[inline(always)]
    fn other_bucket_of(self, resident: Resident) -> u32 {
        self.addressing.other_bucket(resident.bucket, resident.fingerprint)
    }

    /// The other bucket of the key in a slot.
    #[inline(always)]
    pub(super) fn other_bucket_of_slot(self, table: View<'_>, bucket: u32, slot: u32) -> u32 {
        self.other_bucket_of(self.layout.resident(table, bucket, slot))
    }

    /// The walk's random choices follow from the key's hash alone. So a failed insert leaves no
    /// trace, and a filter behaves the same under any `max_swaps` until its first failure.
    #[inline(always)]
    fn walk(self, mut table: ViewMut<'_>, spot: Spot, hash: u64) -> Attempt {
        let mut trail = SmallVec::<[L::Undo; 128]>::new();
        let (mut rng, mut bucket) = WalkRng::start(hash, spot);
        let mut carried = spot.fingerprint;
        for swaps in 1..=self.max_swaps {
            let slot = rng.below(self.bucket_size);
            let (victim, undo) = self.layout.swap(table.reborrow(), bucket, slot, carried);
            (bucket, carried) = (self.other_bucket_of(victim), victim.fingerprint);
            if self.layout.free_slots(table.read(), bucket) > 0 {
                return Attempt { accepted: self.layout.put(table, bucket, carried), swaps };
            }
            trail.push(undo);
        }
        for &undo in trail.iter().rev() {
            self.layout.undo(table.reborrow(), undo);
        }
        Attempt { accepted: false, swaps: self.max_swaps }
    }

    /// Prefetches for the random walks that the `stuck` keys will take, by following all the walks a
    /// step at a time without moving anything. Their cache misses then overlap, and the real walks
    /// find their buckets in the cache.
    #[inline(always)]
    pub(super) fn prefetch_evictions(
        self,
        table: View<'_>,
        hashes: &[u64],
        stuck: impl Fn(usize) -> bool,
    ) {
        let mut walks = SmallVec::<[(WalkRng, u32); CHUNK]>::new();
        for (_, &hash) in hashes.iter().enumerate().filter(|&(i, _)| stuck(i)) {
            walks.push(WalkRng::start(hash, self.addressing.locate(hash)));
        }
        // A walk's buckets must still be cached when its turn comes.
        for _ in 0..self.max_swaps.min(100) {
            if walks.len() < 2 {
                break;
            }
            let (all, mut kept) = (walks.as_mut_slice(), 0);
            for i in 0..all.len() {
                let (mut rng, bucket) = all[i];
                let goes_on = self.layout.free_slots(table, bucket) == 0;
                let slot = rng.below(self.bucket_size);
                let next = std::hint::select_unpredictable(
                    goes_on,
                    self.other_bucket_of_slot(table, bucket, slot),
                    bucket,
                );
                self.prefetch(table, next);
                all[kept] = (rng, next);
                kept += usize::from(goes_on);
            }
            walks.truncate(kept);
        }
    }

    /// Breadth-first search: lists full buckets level by level, starting with the key's own two,
    /// until a key in one of them can move to a bucket with room.
    #[inline(always)]
    fn search(self, table: ViewMut<'_>, spot: Spot) -> Attempt {
        let size = self.bucket_size as u8;
        let mut listed = SmallVec::<[Node; 256]>::new();
        listed.push(Node { bucket: spot.first, from: None, slots: (0, size) });
        listed.push(Node { bucket: spot.second, from: None, slots: (0, size) });
        let mut allowance = self.max_swaps;
        for position in 0.. {
            let Node { bucket, slots: (start, end), .. } = listed[position as usize];
            for slot in start..end {
                let resident = self.layout.resident(table.read(), bucket, slot.into());
                // With overlapping windows, the resident's own window may differ from the one being searched.
                // It can then also slide to the slots of its own window that this one lacks.
                let slide = match resident.bucket.wrapping_sub(bucket) as i8 {
                    right @ 1.. if end == size => {
                        Some((resident.bucket, (size - right as u8, size)))
                    }
                    left @ ..=-1 if start == 0 => Some((resident.bucket, (0, left.unsigned_abs()))),
                    _ => None,
                };
                for (bucket, slots) in
                    [Some((self.other_bucket_of(resident), (0, size))), slide].into_iter().flatten()
                {
                    if allowance == 0 {
                        return Attempt { accepted: false, swaps: 0 };
                    }
                    allowance -= 1;
                    if self.layout.free_slots(table.read(), bucket) > 0 {
                        return self.shift(
                            table,
                            &listed,
                            (position, slot),
                            bucket,
                            spot.fingerprint,
                        );
                    }
                    listed.push(Node { bucket, from: Some((position, slot)), slots });
                }
            }
        }
        unreachable!("each listed bucket lists another, until the allowance is spent")
    }

    /// Moves each key of the chain that ends at `last` one step on, from the far end back. The
    /// chain is a shortest one, so it passes no slot twice.
    #[inline(always)]
    fn shift(
        self,
        mut table: ViewMut<'_>,
        listed: &[Node],
        last: (u32, u8),
        free_bucket: u32,
        fingerprint: u32,
    ) -> Attempt {
        let resident = |table: View<'_>, (position, slot): (u32, u8)| {
            self.layout.resident(table, listed[position as usize].bucket, slot.into()).fingerprint
        };
        let moved = resident(table.read(), last);
        let accepted = self.layout.put(table.reborrow(), free_bucket, moved);
        let (mut vacated, mut swaps) = (Some(last), 0);
        while let Some((position, slot)) = vacated {
            let Node { bucket, from, .. } = listed[position as usize];
            let moved = from.map_or(fingerprint, |from| resident(table.read(), from));
            self.layout.swap(table.reborrow(), bucket, slot.into(), moved);
            (vacated, swaps) = (from, swaps + 1);
        }
        Attempt { accepted, swaps }
    }
}

/// A walk's random choices: the top bits of a linear congruential sequence, from the key's hash.
#[derive(Clone, Copy)]
struct WalkRng(u64);

impl WalkRng {
    /// Returns the generator, and the bucket in which the walk starts.
    #[inline(always)]
    fn start(hash: u64, spot: Spot) -> (Self, u32) {
        let mut rng = Self(hash);
        let bucket = std::hint::select_unpredictable(rng.below(2) == 0, spot.first, spot.second);
        (rng, bucket)
    }

    #[inline(always)]
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(MULTIPLIER).wrapping_add(1);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }
}

/// A full bucket that a search has reached.
#[derive(Clone, Copy)]
struct Node {
    bucket: u32,
    /// The listed bucket, and its slot, whose key could move here.
    from: Option<(u32, u8)>,
    /// The range of this bucket's slots that are new to the search.
    slots: (u8, u8),
}
