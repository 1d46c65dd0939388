//! `swaps.csv`: how many accepted inserts took each number of swaps, at each percent of load.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Configuration;
use crate::failure::{Failure, Result};
use crate::filters::Attempt;

/// Inserts, by the load before them in whole percent, rounded down, and by their swaps.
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

    /// Records inserts that all met `members` keys in the table.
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

    fn add(&mut self, percent: u8, swaps: u32, inserts: u64) {
        if inserts > 0 {
            let total = self.0.entry((percent, swaps)).or_default();
            *total = total.saturating_add(inserts);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(percent, swaps, inserts)| self.add(percent, swaps, inserts));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The percent of load, the swaps and the inserts of each entry, in that order of precedence.
    pub fn iter(&self) -> impl Iterator<Item = (u8, u32, u64)> {
        self.0.iter().map(|(&(percent, swaps), &inserts)| (percent, swaps, inserts))
    }
}

#[derive(Deserialize, Serialize)]
struct Row<Id> {
    configuration: Id,
    load_percent: u8,
    swaps: u32,
    inserts: u64,
}

pub(super) fn write(out: &mut dyn Write, configurations: &[Configuration]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    for configuration in configurations {
        let id = configuration.id();
        for (load_percent, swaps, inserts) in configuration.swaps.iter() {
            csv.serialize(Row { configuration: &id, load_percent, swaps, inserts })?;
        }
    }
    csv.flush()
}

pub(super) fn read(path: &Path, configurations: &mut [Configuration]) -> Result<()> {
    let mut by_id: HashMap<_, _> =
        configurations.iter_mut().map(|each| (each.id(), &mut each.swaps)).collect();
    let mut csv = csv::Reader::from_path(path).map_err(|error| Failure::reading(path, error))?;
    for row in csv.deserialize() {
        let row: Row<String> = row.map_err(|error| Failure::reading(path, error))?;
        if let Some(swaps) = by_id.get_mut(&row.configuration) {
            swaps.add(row.load_percent, row.swaps, row.inserts);
        }
    }
    Ok(())
}
