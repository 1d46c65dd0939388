//! `trials.csv`: one row per trial, with its parameters, the shape that resulted, and raw counts.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::added::{AddedCells, AddedColumn};
use crate::vocabulary::metrics::SWAPS_BY_LOAD;
use crate::vocabulary::standard::{MEASURE, OCCUPANCY};
use crate::vocabulary::{Counts, Measure, Settings, Swaps, Value};

/// One configuration and its trials.
pub struct Configuration {
    /// The parameters as requested, from `filter` and `measure` on.
    pub settings: Settings,
    /// The `built_*` columns.
    pub built: Settings,
    /// Each trial's repeat number, from 1, and its counts.
    pub trials: Vec<(u32, Counts)>,
    pub swaps: Swaps,
    pub added: AddedCells,
    /// The id in the file, if it no longer matches the settings, as when a spreadsheet has rounded a value.
    pub stated_id: Option<Box<str>>,
}

impl Configuration {
    /// A configuration with no trials yet.
    pub fn new(settings: Settings, built: Settings) -> Self {
        Self {
            settings,
            built,
            trials: Vec::new(),
            swaps: Swaps::default(),
            added: AddedCells::default(),
            stated_id: None,
        }
    }

    pub fn measure(&self) -> Measure {
        Measure::named(self.settings.word(MEASURE)).unwrap_or(Measure::Accuracy)
    }

    /// Each trial's counts.
    pub fn counts(&self) -> impl Iterator<Item = &Counts> + Clone {
        self.trials.iter().map(|(_, counts)| counts)
    }

    /// Were more keys offered than its capacity?
    pub fn is_overloaded(&self) -> bool {
        self.settings.number(OCCUPANCY) > Some(1.0)
    }

    /// Was the filter overloaded, or under churn?
    pub fn is_stressed(&self) -> bool {
        self.is_overloaded() || self.measure().replaces_members()
    }

    pub fn id(&self) -> String {
        self.stated_id.as_deref().map_or_else(|| id(&self.settings), String::from)
    }

    /// The number of inserts that this trial contributes to the histogram of swaps.
    pub(super) fn recorded_inserts(&self, trial: &Counts) -> u64 {
        let has_histogram = SWAPS_BY_LOAD.is_given_by(self.measure()) && trial.swaps.is_some();
        trial.offered.filter(|_| has_histogram).unwrap_or(0)
            - trial.failures.filter(|_| has_histogram).unwrap_or(0)
    }

    /// Does the histogram of swaps hold exactly as many inserts as the trials recorded?
    pub fn swaps_add_up(&self) -> bool {
        let inserts = self.counts().map(|trial| self.recorded_inserts(trial));
        self.swaps.inserts() == inserts.fold(0, u64::saturating_add)
    }

    /// Adds the repeats that only `other` has. Shards can overlap after their grid has been widened.
    /// Their summed histogram would then count a repeat twice and cannot be split, so it is dropped.
    pub(super) fn absorb(&mut self, other: Self) {
        let count = self.trials.len() + other.trials.len();
        self.swaps.merge(&other.swaps);
        self.added.absorb(other.added);
        self.trials.extend(other.trials);
        self.trials.sort_by_key(|(repeat, _)| *repeat);
        self.trials.dedup_by_key(|(repeat, _)| *repeat);
        if self.trials.len() < count {
            self.swaps = Swaps::default();
        }
    }

    /// A digest of each trial's row, and of each cell that a user added.
    pub fn fingerprints(&self) -> impl Iterator<Item = u64> {
        let id = self.id();
        let parts = self.trials.iter().map(|trial| format!("{trial:?}"));
        let parts = parts.chain(self.added.iter().map(|cell| format!("{cell:?}")));
        parts.map(move |part| xxh3_64(format!("{id}{part}").as_bytes()))
    }
}

/// A short name that follows from the settings alone, and joins `swaps.csv` to `trials.csv`.
pub fn id(settings: &Settings) -> String {
    format!("c{:016x}", xxh3_64(settings.to_string().as_bytes()))
}

/// The columns that differ from run to run.
pub struct Columns {
    pub parameters: Arc<[String]>,
    pub built: Arc<[String]>,
    /// The columns that a user added, which come last in the file.
    pub added: Vec<AddedColumn>,
}

/// The parameter columns whose first non-integer value comes far down the files. DuckDB picks a column's
/// type from its first 20,480 rows, and would silently round such values.
pub fn late_fractions(configurations: &[Configuration]) -> Vec<usize> {
    let fractions = |some: &[Configuration]| {
        let is_fraction = |value: Option<&Value>| {
            value.and_then(Value::number).is_some_and(|number| number.fract() != 0.0)
        };
        let mut columns = BTreeSet::new();
        some.iter().for_each(|each| columns.extend(each.settings.values().positions(is_fraction)));
        columns
    };
    let mut trials = 0;
    // A configuration has at most 101 rows in any other file.
    let early = configurations.iter().take(200).take_while(|each| {
        let is_early = trials < 20_000;
        trials += each.trials.len();
        is_early
    });
    let (early, late) = configurations.split_at(early.count());
    fractions(late).difference(&fractions(early)).copied().collect()
}

fn writer<W: Write>(out: W, buffer: usize) -> csv::Writer<W> {
    csv::WriterBuilder::new().has_headers(false).buffer_capacity(buffer).from_writer(out)
}

fn cells([settings, built]: [&Settings; 2], id: String, fractions: &[usize]) -> Vec<String> {
    settings.cells(fractions).chain(built.cells(&[])).chain([id]).collect()
}

/// One trial's CSV line, with an empty cell for each of the `added` columns that a user added.
pub(super) fn row(
    configuration: [&Settings; 2],
    repeat: u32,
    counts: &Counts,
    added: usize,
) -> io::Result<Vec<u8>> {
    let mut csv = writer(Vec::new(), 512);
    csv.serialize((
        cells(configuration, id(configuration[0]), &[]),
        repeat,
        counts,
        vec![""; added],
    ))?;
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}

pub(super) fn write(
    out: &mut dyn Write,
    columns: &Columns,
    configurations: &[Configuration],
) -> io::Result<()> {
    let (mut csv, fractions) = (writer(out, 1 << 16), late_fractions(configurations));
    let counts = Counts::names();
    let named = columns.parameters.iter().chain(&*columns.built).map(String::as_str);
    let ours = named.chain(["configuration", "repeat"]).chain(counts.iter().map(String::as_str));
    csv.write_record(ours.chain(columns.added.iter().map(|(name, _)| &**name)))?;
    for each in configurations {
        let cells = cells([&each.settings, &each.built], each.id(), &fractions);
        for (repeat, counts) in &each.trials {
            csv.serialize((&cells, repeat, counts, each.added.of_trial(*repeat, &columns.added)))?;
        }
    }
    csv.flush()
}
