//! `trials.csv`: one row per trial, with its parameters, the shape that resulted, and raw counts.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Swaps;
use crate::failure::{Failure, Result};
use crate::parameter::{Measure, Settings};

/// What one trial counted. A count that it did not take is absent.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Counts {
    pub predicted_fp_rate: Option<f64>,
    /// Inserts tried; for `churn`, those after the first fill.
    pub offered: Option<u64>,
    pub failures: Option<u64>,
    /// The last 1% of the inserts.
    pub marginal_offered: Option<u64>,
    pub marginal_failures: Option<u64>,
    pub swaps: Option<u64>,
    /// Keys in the filter at the end.
    pub members: Option<u64>,
    pub false_negatives: Option<u64>,
    pub probed: Option<u64>,
    pub false_positives: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub used_slots: Option<u64>,
    pub total_slots: Option<u64>,
    pub set_bits: Option<u64>,
    pub total_bits: Option<u64>,
    pub looked_up: Option<u64>,
    pub removed: Option<u64>,
    pub insert_ns: Option<u64>,
    pub lookup_ns: Option<u64>,
    pub remove_ns: Option<u64>,
}

impl Counts {
    /// Says which counts cannot both be true, if any.
    fn contradiction(&self) -> Option<&'static str> {
        let parts = [
            (self.failures, self.offered, "failures exceed offered"),
            (
                self.marginal_failures,
                self.marginal_offered,
                "marginal_failures exceed marginal_offered",
            ),
            (self.false_positives, self.probed, "false_positives exceed probed"),
        ];
        let is_rate = self.predicted_fp_rate.is_none_or(|rate| (0.0..=1.0).contains(&rate));
        let excess =
            parts.into_iter().find(|(part, whole, _)| part > whole).map(|(_, _, fault)| fault);
        excess.or((!is_rate).then_some("predicted_fp_rate is not a rate"))
    }
}

/// One configuration and its trials.
pub struct Configuration {
    /// The parameters as requested, from `filter` and `measure` on.
    pub settings: Settings,
    /// The `built_*` columns.
    pub built: Settings,
    /// Each repeat's number, from 1, and counts.
    pub trials: Vec<(u32, Counts)>,
    pub swaps: Swaps,
}

impl Configuration {
    pub fn measure(&self) -> Measure {
        Measure::named(self.settings.word("measure")).unwrap_or(Measure::Accuracy)
    }

    /// A short name that follows from the settings alone, and joins `swaps.csv` to `trials.csv`.
    pub fn id(&self) -> String {
        format!("c{:016x}", xxh3_64(self.settings.to_string().as_bytes()))
    }
}

pub(super) fn write(out: &mut dyn Write, configurations: &[Configuration]) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let Some(first) = configurations.first() else { return Ok(()) };
    let counts = serde_json::to_value(Counts::default())?;
    let counts =
        counts.as_object().into_iter().flat_map(|counts| counts.keys().map(String::as_str));
    let named = first.settings.names().iter().chain(first.built.names()).map(String::as_str);
    csv.write_record(named.chain(["configuration", "repeat"]).chain(counts))?;
    for configuration in configurations {
        let cells = configuration
            .settings
            .cells()
            .chain(configuration.built.cells())
            .chain([configuration.id()]);
        let cells: Vec<_> = cells.collect();
        for (repeat, counts) in &configuration.trials {
            csv.serialize((&cells, repeat, counts))?;
        }
    }
    csv.flush()
}

pub(super) fn read(path: &Path) -> Result<Vec<Configuration>> {
    let fault = |cause: &dyn std::fmt::Display| Failure::reading(path, cause);
    let mut csv = csv::Reader::from_path(path).map_err(|error| fault(&error))?;
    let header = csv.headers().map_err(|error| fault(&error))?.clone();
    let position = |is_it: fn(&str) -> bool| header.iter().position(is_it);
    let layout =
        position(|name| name.starts_with("built_")).zip(position(|name| name == "configuration"));
    let (built_start, id) = layout
        .filter(|&(built, id)| {
            built < id
                && header.iter().take(2).eq(["filter", "measure"])
                && header.get(id + 1) == Some("repeat")
        })
        .ok_or_else(|| fault(&"line 1 is not the header that filterbench wrote"))?;
    let names =
        |from, to| header.iter().take(to).skip(from).map(String::from).collect::<Arc<[_]>>();
    let (parameters, built) = (names(0, built_start), names(built_start, id));
    let mut configurations: Vec<Configuration> = Vec::new();
    let (mut row, mut previous) = (csv::StringRecord::new(), csv::StringRecord::new());
    while csv.read_record(&mut row).map_err(|error| fault(&error))? {
        let line = row.position().map_or(0, |position| position.line());
        let fault_here = |cause: &str| fault(&format!("line {line}: {cause}"));
        let counts: Counts = row.deserialize(Some(&header)).map_err(|error| fault(&error))?;
        let repeat = row[id + 1].parse().map_err(|_| fault_here("repeat is not a whole number"))?;
        if let Some(contradiction) = counts.contradiction() {
            return Err(fault_here(contradiction));
        }
        if !row.iter().take(built_start).eq(previous.iter().take(built_start)) {
            Measure::named(&row[1]).ok_or_else(|| fault_here("unknown measure"))?;
            configurations.push(Configuration {
                settings: Settings::from_cells(parameters.clone(), row.iter()),
                built: Settings::from_cells(built.clone(), row.iter().skip(built_start)),
                trials: Vec::new(),
                swaps: Swaps::default(),
            });
        }
        configurations
            .last_mut()
            .expect("the first row starts a configuration")
            .trials
            .push((repeat, counts));
        std::mem::swap(&mut row, &mut previous);
    }
    if configurations.is_empty() {
        return Err(fault(&"it has no trials"));
    }
    // The rows may have been sorted in another order since they were written.
    configurations.sort_by(|a, b| a.settings.cmp(&b.settings));
    configurations.dedup_by(|later, earlier| {
        let is_same = later.settings == earlier.settings;
        if is_same {
            earlier.trials.append(&mut later.trials);
        }
        is_same
    });
    for configuration in &mut configurations {
        configuration.trials.sort_by_key(|(repeat, _)| *repeat);
        if let Some(((repeat, _), _)) =
            configuration.trials.iter().tuple_windows().find(|(a, b)| a.0 == b.0)
        {
            return Err(fault(&format!(
                "repeat {repeat} of configuration {} is there twice",
                configuration.id()
            )));
        }
    }
    Ok(configurations)
}
