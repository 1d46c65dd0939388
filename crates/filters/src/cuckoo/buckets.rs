//! One key's lookup, placement and removal, for any layout.

use std::hint::select_unpredictable;

use super::Layout;
use super::addressing::{Addressing, Spot};
use crate::table::{Reader, View, ViewMut};

/// How a cuckoo filter picks a bucket, and makes room when both are full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Eviction {
    /// The textbook rule. A key takes the first of its buckets that has room. Otherwise it evicts a
    /// random slot of a random one, and the victim does the same in its other bucket, at most
    /// `max_swaps` times.
    #[default]
    RandomWalk,
    /// A key takes the emptier of its buckets. Otherwise the shortest chain of moves to a free slot
    /// is found first, looking at no more than `max_swaps` further buckets. Batch inserts are
    /// about twice as fast.
    BreadthFirst,
}

/// Everything but the table itself that an operation needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Buckets<L> {
    pub(super) layout: L,
    pub(super) addressing: Addressing,
    pub(super) bucket_size: u32,
    pub(super) max_swaps: u32,
    pub(super) eviction: Eviction,
}

/// Evaluates the expression with `$name` bound to the buckets. The expression is compiled twice: once
/// for narrow buckets, which fit a single load, and once for the rest.
macro_rules! by_width {
    ($buckets:expr, |$name:ident| $work:expr) => {
        match $buckets.layout.narrow() {
            Some(layout) => {
                let $name = Buckets { layout, ..*$buckets };
                $work
            }
            None => {
                let $name = *$buckets;
                $work
            }
        }
    };
}
pub(super) use by_width;

/// Like [`by_width`], with a third copy for narrow buckets that start on a byte. For one-key calls,
/// the shifts that this saves are a sixth of a lookup's instructions.
macro_rules! by_alignment {
    ($buckets:expr, |$layout:ident| $work:expr) => {
        match $buckets.layout.aligned() {
            Some($layout) => $work,
            None => by_width!($buckets, |buckets| {
                let $layout = buckets.layout;
                $work
            }),
        }
    };
}

/// A change to one of a key's buckets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    /// Store the key in the first bucket that has room.
    PutFirst,
    /// Store the key in the bucket that has more room.
    PutEmptier,
    /// Remove the key from the first bucket that has it.
    Take,
}

impl Change {
    /// Given the bits of a key's two narrow buckets, returns whether the change goes to the second
    /// bucket, and the bits to flip there. No bits are flipped if the change cannot be made.
    #[inline(always)]
    pub(super) fn decide(
        self,
        layout: impl Layout,
        (first, second): (u64, u64),
        fingerprint: u32,
    ) -> (bool, u64) {
        let use_second = match self {
            Self::PutFirst => layout.free_in(first) == 0,
            Self::PutEmptier => layout.free_in(second) > layout.free_in(first),
            Self::Take => !layout.found_in(first, fingerprint),
        };
        let bits = select_unpredictable(use_second, second, first);
        (
            use_second,
            if self == Self::Take {
                layout.take_in(bits, fingerprint)
            } else {
                layout.put_in(bits, fingerprint)
            },
        )
    }

    /// Makes the change, if it can be made.
    #[inline(always)]
    pub(super) fn apply<L: Layout>(self, layout: L, mut table: ViewMut<'_>, spot: Spot) -> bool {
        let Some(layout) = layout.narrow() else { return self.apply_in_turn(layout, table, spot) };
        let (first, second) = (layout.start(spot.first), layout.start(spot.second));
        let bits = (table.read().bits_from(first), table.read().bits_from(second));
        // Flipping no bits saves a branch that is hard to predict.
        let (use_second, flips) = self.decide(layout, bits, spot.fingerprint);
        table.flip(select_unpredictable(use_second, second, first), flips);
        flips != 0
    }

    /// Like `apply`, but with branches, and for buckets of any width.
    #[inline(always)]
    fn apply_in_turn(self, layout: impl Layout, mut table: ViewMut<'_>, spot: Spot) -> bool {
        let Spot { first, second, fingerprint } = spot;
        let free = |bucket| layout.free_slots(table.read(), bucket);
        let use_second = match self {
            Self::PutFirst => free(first) == 0,
            Self::PutEmptier => free(second) > free(first),
            Self::Take => {
                return layout.take(table.reborrow(), first, fingerprint)
                    || layout.take(table, second, fingerprint);
            }
        };
        layout.put(table, select_unpredictable(use_second, second, first), fingerprint)
    }
}

impl<L: Layout> Buckets<L> {
    #[inline(always)]
    pub(super) fn holds(&self, table: View<'_>, spot: Spot) -> bool {
        by_alignment!(self, |layout| layout.holds(table, spot))
    }

    /// Stores the key if one of its buckets has room.
    #[inline(always)]
    pub(super) fn put(&self, table: ViewMut<'_>, spot: Spot) -> bool {
        match self.eviction {
            Eviction::RandomWalk => Change::PutFirst.apply(self.layout, table, spot),
            Eviction::BreadthFirst => Change::PutEmptier.apply(self.layout, table, spot),
        }
    }

    #[inline(always)]
    pub(super) fn take(&self, table: ViewMut<'_>, spot: Spot) -> bool {
        // With fewer instructions per key, the CPU can start more later keys' loads during a cache miss.
        if table.read().exceeds_caches() {
            return by_alignment!(self, |layout| {
                table.read().prefetch(layout.start(spot.second) / 8);
                Change::Take.apply_in_turn(layout, table, spot)
            });
        }
        Change::Take.apply(self.layout, table, spot)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, table: View<'_>, bucket: u32) {
        let offset = self.layout.start(bucket) / 8;
        table.prefetch(offset);
        table.prefetch(offset + self.layout.reach());
    }
}
