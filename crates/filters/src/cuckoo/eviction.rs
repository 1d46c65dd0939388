//! Makes room for a key whose two buckets are full. A failure leaves the table as it was.

use smallvec::SmallVec;

use super::Layout;
use super::addressing::Spot;
use super::buckets::{Buckets, by_width};
use super::layout::Resident;
use crate::key::{GOLDEN, mix};
use crate::table::{View, ViewMut};
use crate::vector::vectorised;
use crate::{Attempt, VectorLevel};

/// How a cuckoo filter picks a bucket, and makes room when both are full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Eviction {
    /// The textbook rule. A key takes the first of its buckets that has room. Otherwise it evicts a
    /// random slot of a random one, and the victim does the same in its other bucket, at most
    /// `max_swaps` times.
    #[default]
    RandomWalk,
    /// A key takes the emptier of its buckets. Otherwise the shortest chain of moves to a free slot
    /// is found first, looking at no more than `max_swaps` further buckets. Inserts into a nearly
    /// full table are several times faster.
    BreadthFirst,
}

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
    fn refuge(self, resident: Resident) -> u32 {
        self.addressing.other_bucket(resident.bucket, resident.fingerprint)
    }

    /// The other bucket of the key in a slot.
    #[inline(always)]
    pub(super) fn refuge_from(self, table: View<'_>, bucket: u32, slot: u32) -> u32 {
        self.refuge(self.layout.resident(table, bucket, slot))
    }

    /// The walk's random choices follow from the key's hash alone. So a failed insert leaves no
    /// trace, and a filter behaves the same under any `max_swaps` until its first failure.
    #[inline(always)]
    fn walk(self, mut table: ViewMut<'_>, spot: Spot, hash: u64) -> Attempt {
        let mut trail = SmallVec::<[L::Undo; 128]>::new();
        let mut state = hash;
        let mut random_below = |bound: u32| {
            state = state.wrapping_add(GOLDEN);
            (((mix(state) >> 32) * u64::from(bound)) >> 32) as u32
        };
        let mut bucket = std::hint::select_unpredictable(random_below(2) == 0, spot.first, spot.second);
        let mut homeless = spot.fingerprint;
        for swaps in 1..=self.max_swaps {
            let slot = random_below(self.bucket_size);
            let (victim, undo) = self.layout.swap(table.again(), bucket, slot, homeless);
            (bucket, homeless) = (self.refuge(victim), victim.fingerprint);
            if self.layout.free_slots(table.read(), bucket) > 0 {
                return Attempt { accepted: self.layout.put(table, bucket, homeless), swaps };
            }
            trail.push(undo);
        }
        for &undo in trail.iter().rev() {
            self.layout.undo(table.again(), undo);
        }
        Attempt { accepted: false, swaps: self.max_swaps }
    }

    /// Lists buckets level by level: the key's two, then the refuge of each slot of each listed
    /// bucket. So a bucket's position in the list tells which slot leads to it.
    #[inline(always)]
    fn search(self, table: ViewMut<'_>, spot: Spot) -> Attempt {
        let mut listed = SmallVec::<[u32; 512]>::new();
        listed.push(spot.first);
        listed.push(spot.second);
        let (mut parent, mut slot) = (0, 0);
        for _ in 0..self.max_swaps {
            let refuge = self.refuge_from(table.read(), listed[parent], slot);
            if self.layout.free_slots(table.read(), refuge) > 0 {
                return self.shift(table, &listed, (parent, slot), refuge, spot.fingerprint);
            }
            listed.push(refuge);
            (parent, slot) = if slot + 1 == self.bucket_size { (parent + 1, 0) } else { (parent, slot + 1) };
        }
        Attempt { accepted: false, swaps: 0 }
    }

    /// Moves each key of the chain that ends at `last` one step on, from the far end back. The
    /// chain is a shortest one, so it passes no slot twice.
    #[inline(always)]
    fn shift(
        self,
        mut table: ViewMut<'_>,
        listed: &[u32],
        last: (usize, u32),
        refuge: u32,
        fingerprint: u32,
    ) -> Attempt {
        let resident = |table: View<'_>, (position, slot): (usize, u32)| {
            self.layout.resident(table, listed[position], slot).fingerprint
        };
        let moved = resident(table.read(), last);
        let accepted = self.layout.put(table.again(), refuge, moved);
        let ((mut position, mut slot), mut swaps) = (last, 1);
        while position >= 2 {
            let child = position as u32 - 2;
            let before = ((child / self.bucket_size) as usize, child % self.bucket_size);
            let moved = resident(table.read(), before);
            self.layout.swap(table.again(), listed[position], slot, moved);
            ((position, slot), swaps) = (before, swaps + 1);
        }
        self.layout.swap(table, listed[position], slot, fingerprint);
        Attempt { accepted, swaps }
    }
}
