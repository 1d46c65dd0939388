//! `swaps.csv`: how many accepted inserts took each number of swaps, at each percent of load. It has
//! sums over the repeats, so a run keeps each trial's own in `swaps.pending` until it ends.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::trials_reader::whole_lines;
use super::{Configuration, id};
use crate::failure::{Failure, Result};
use crate::vocabulary::{Settings, Swaps};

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

/// A trial's line of `swaps.pending`: its configuration and repeat, and then its entries' numbers.
pub(super) fn pending_line(settings: &Settings, repeat: u32, swaps: &Swaps) -> String {
    let entries = swaps.iter().format_with("", |(percent, swaps, inserts), f| {
        f(&format_args!(" {percent} {swaps} {inserts}"))
    });
    format!("{} {repeat}{entries}\n", id(settings))
}

/// Gives each configuration its histogram: the sum in `summed`, with the pending ones of its trials
/// unless that sum has them already, as after a run that was killed while it tidied up.
pub(super) fn read(
    summed: &Path,
    pending: &Path,
    configurations: &mut [Configuration],
) -> Result<()> {
    if !summed.exists() && !pending.exists() {
        return Ok(());
    }
    let mut by_id: HashMap<_, _> =
        configurations.iter_mut().map(|each| (each.id(), each)).collect();
    if summed.exists() {
        let fault = |error| Failure::reading(summed, error);
        let (mut csv, mut record) =
            (csv::Reader::from_path(summed).map_err(fault)?, csv::StringRecord::new());
        while csv.read_record(&mut record).map_err(fault)? {
            let row: Row<&str> = record.deserialize(None).map_err(fault)?;
            if let Some(each) = by_id.get_mut(row.configuration) {
                each.swaps.add(row.load_percent, row.swaps, row.inserts);
            }
        }
    }
    by_id.retain(|_, each| !each.swaps_add_up());
    let Ok(lines) = whole_lines(pending) else { return Ok(()) };
    for line in BufReader::new(lines).lines() {
        let line = line.map_err(|error| Failure::reading(pending, error))?;
        let mut words = line.split(' ');
        let Some(each) = words.next().and_then(|id| by_id.get_mut(id)) else { continue };
        // A damaged line leaves a sum that does not add up, so its configuration is measured again.
        let mut numbers = words.map_while(|word| word.parse::<u64>().ok());
        let repeat = numbers.next().unwrap_or(0);
        if each.trials.binary_search_by_key(&repeat, |(repeat, _)| (*repeat).into()).is_ok() {
            numbers.tuples().for_each(|(percent, swaps, inserts)| {
                each.swaps.add(percent as u8, swaps as u32, inserts)
            });
        }
    }
    Ok(())
}
