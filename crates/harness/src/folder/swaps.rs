//! `swaps.csv`: how many accepted inserts took each number of swaps, at each percent of load. The file
//! holds sums over the repeats, so until a run ends, each trial's histogram is kept in `swaps.pending`.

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

/// A trial's line of `swaps.pending`: configuration id, repeat, then each entry's load, swaps and inserts.
pub(super) fn pending_line(settings: &Settings, repeat: u32, swaps: &Swaps) -> String {
    let entries = swaps.iter().format_with("", |(percent, swaps, inserts), f| {
        f(&format_args!(" {percent} {swaps} {inserts}"))
    });
    format!("{} {repeat}{entries}\n", id(settings))
}

/// Loads each configuration's histogram from `summed`, and adds its trials' histograms from `pending`. A
/// sum that is already complete is left alone, since a killed run may not have removed `pending`.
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
