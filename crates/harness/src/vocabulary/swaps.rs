//! How many swaps inserts took: a histogram, and its percentiles.

use std::collections::BTreeMap;

use filterbench_filters::Attempt;
use itertools::Itertools;

/// Counts accepted inserts by the load before each (whole percent, rounded down) and by number of swaps.
#[derive(Clone, Default)]
pub struct Swaps(BTreeMap<(u8, u32), u64>);

impl Swaps {
    /// Records inserts that each raised the load, starting with `members` keys in the table.
    pub fn record(&mut self, mut members: u64, slots: u64, mut attempts: &[Attempt]) {
        while !attempts.is_empty() {
            let next_percent_at = ((100 * members / slots + 1) * slots).div_ceil(100);
            let (now, later) =
                attempts.split_at(attempts.len().min((next_percent_at - members) as usize));
            self.record_at(members, slots, now);
            (members, attempts) = (members + now.len() as u64, later);
        }
    }

    /// Records inserts that all happened with `members` keys in the table.
    pub fn record_at(&mut self, members: u64, slots: u64, attempts: &[Attempt]) {
        let percent = (100 * members / slots) as u8;
        let mut few = [0; 64];
        for attempt in attempts.iter().filter(|attempt| attempt.accepted) {
            match few.get_mut(attempt.swaps as usize) {
                Some(inserts) => *inserts += 1,
                None => self.add(percent, attempt.swaps, 1),
            }
        }
        (0..).zip(few).for_each(|(swaps, inserts)| self.add(percent, swaps, inserts));
    }

    pub fn add(&mut self, percent: u8, swaps: u32, inserts: u64) {
        if inserts > 0 {
            let total = self.0.entry((percent, swaps)).or_default();
            *total = total.saturating_add(inserts);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(percent, swaps, inserts)| self.add(percent, swaps, inserts));
    }

    pub fn inserts(&self) -> u64 {
        self.iter().map(|(.., inserts)| inserts).fold(0, u64::saturating_add)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each entry as (load in percent, swaps, inserts), sorted by load and then by swaps.
    pub fn iter(&self) -> impl Iterator<Item = (u8, u32, u64)> {
        self.0.iter().map(|(&(percent, swaps), &inserts)| (percent, swaps, inserts))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tail {
    pub inserts: u64,
    pub median: u32,
    pub p99: u32,
    pub worst: u32,
}

impl Tail {
    /// The percentiles of some entries of a [`Swaps`] histogram, or `None` if there are no entries.
    pub fn of(entries: impl Iterator<Item = (u8, u32, u64)>) -> Option<Self> {
        let mut inserts = 0_u64;
        let running = entries.sorted_by_key(|&(_, swaps, _)| swaps).map(|(_, swaps, count)| {
            inserts = inserts.saturating_add(count);
            (swaps, inserts)
        });
        let running: Vec<_> = running.collect();
        let percentile = |percent: u128| {
            let is_enough = |&&(_, so_far): &&(u32, u64)| {
                100 * u128::from(so_far) >= percent * u128::from(inserts)
            };
            running.iter().find(is_enough).map(|&(swaps, _)| swaps)
        };
        Some(Self {
            inserts,
            median: percentile(50)?,
            p99: percentile(99)?,
            worst: percentile(100)?,
        })
    }
}

#[test]
fn percentiles_are_the_least_swaps_that_cover_their_share() {
    let tail = Tail::of([(9, 7, 1), (8, 0, 50), (9, 3, 48), (8, 400, 1)].into_iter());
    assert_eq!(tail, Some(Tail { inserts: 100, median: 0, p99: 7, worst: 400 }));
}
