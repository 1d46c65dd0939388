//! One key's lookup, placement and removal, for any layout.

use std::hint::select_unpredictable;

use super::addressing::{Addressing, Spot};
use super::{Eviction, Layout};
use crate::table::{View, ViewMut};

/// Everything but the table itself that an operation needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Buckets<L> {
    pub(super) layout: L,
    pub(super) addressing: Addressing,
    pub(super) bucket_size: u32,
    pub(super) max_swaps: u32,
    pub(super) eviction: Eviction,
}

/// Evaluates the expression with `$name` bound to the buckets, in one copy for buckets that fit a
/// single load and another for the rest.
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

impl<L: Layout> Buckets<L> {
    #[inline(always)]
    pub(super) fn holds(&self, table: View<'_>, spot: Spot) -> bool {
        by_width!(self, |buckets| buckets.layout.holds(table, spot))
    }

    /// Stores the key if one of its buckets has room.
    #[inline(always)]
    pub(super) fn put(&self, table: ViewMut<'_>, spot: Spot) -> bool {
        by_width!(self, |buckets| {
            let free = |bucket| buckets.layout.free_slots(table.read(), bucket);
            let use_second = match buckets.eviction {
                Eviction::RandomWalk => free(spot.first) == 0,
                Eviction::BreadthFirst => free(spot.second) > free(spot.first),
            };
            let bucket = select_unpredictable(use_second, spot.second, spot.first);
            buckets.layout.put(table, bucket, spot.fingerprint)
        })
    }

    #[inline(always)]
    pub(super) fn take(&self, table: ViewMut<'_>, spot: Spot) -> bool {
        by_width!(self, |buckets| buckets.layout.take(table, spot))
    }
}
