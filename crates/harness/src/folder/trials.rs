//! `trials.csv`: one row per trial, with its parameters, the shape that resulted, and raw counts.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Swaps;
use crate::failure::{Failure, Result};
use crate::parameter::{BUILT, Measure, Settings, Value};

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

    /// Were more keys offered than its capacity?
    pub fn is_overloaded(&self) -> bool {
        self.settings.number("occupancy") > Some(1.0)
    }

    pub fn id(&self) -> String {
        id(&self.settings)
    }

    /// The inserts that a trial's histogram of swaps holds.
    pub(super) fn recorded_inserts(&self, trial: &Counts) -> u64 {
        let has_histogram =
            matches!(self.measure(), Measure::Fill | Measure::Churn) && trial.swaps.is_some();
        trial.offered.filter(|_| has_histogram).unwrap_or(0)
            - trial.failures.filter(|_| has_histogram).unwrap_or(0)
    }

    /// Is its histogram the sum of exactly its trials'?
    pub fn swaps_add_up(&self) -> bool {
        let inserts = self.trials.iter().map(|(_, trial)| self.recorded_inserts(trial));
        self.swaps.inserts() == inserts.fold(0, u64::saturating_add)
    }

    /// Adds the repeats of the same configuration that it lacks. Shards share some after their grid
    /// has been widened; a histogram cannot be split, so it is then left out.
    pub(super) fn absorb(&mut self, other: Self) {
        let count = self.trials.len() + other.trials.len();
        self.swaps.merge(&other.swaps);
        self.trials.extend(other.trials);
        self.trials.sort_by_key(|(repeat, _)| *repeat);
        self.trials.dedup_by_key(|(repeat, _)| *repeat);
        if self.trials.len() < count {
            self.swaps = Swaps::default();
        }
    }

    /// A digest of each trial's row.
    pub fn fingerprints(&self) -> impl Iterator<Item = u64> {
        let id = self.id();
        self.trials.iter().map(move |trial| xxh3_64(format!("{id}{trial:?}").as_bytes()))
    }
}

/// A short name that follows from the settings alone, and joins `swaps.csv` to `trials.csv`.
pub(super) fn id(settings: &Settings) -> String {
    format!("c{:016x}", xxh3_64(settings.to_string().as_bytes()))
}

/// The names of the columns before `configuration`.
pub struct Columns {
    pub parameters: Arc<[String]>,
    pub built: Arc<[String]>,
}

/// The positions of the parameters whose first fraction comes far down the files. DuckDB picks a
/// column's type from its first 20,480 rows, and would round such fractions without a word.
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

fn cells([settings, built]: [&Settings; 2], fractions: &[usize]) -> Vec<String> {
    settings.cells(fractions).chain(built.cells(&[])).chain([id(settings)]).collect()
}

/// One trial's line.
pub(super) fn row(
    configuration: [&Settings; 2],
    repeat: u32,
    counts: &Counts,
) -> io::Result<Vec<u8>> {
    let mut csv = writer(Vec::new(), 512);
    csv.serialize((cells(configuration, &[]), repeat, counts))?;
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}

pub(super) fn write(
    out: &mut dyn Write,
    columns: &Columns,
    configurations: &[Configuration],
) -> io::Result<()> {
    let (mut csv, fractions) = (writer(out, 1 << 16), late_fractions(configurations));
    let counts = serde_json::to_value(Counts::default())?;
    let counts =
        counts.as_object().into_iter().flat_map(|counts| counts.keys().map(String::as_str));
    let named = columns.parameters.iter().chain(&*columns.built).map(String::as_str);
    csv.write_record(named.chain(["configuration", "repeat"]).chain(counts))?;
    for configuration in configurations {
        let cells = cells([&configuration.settings, &configuration.built], &fractions);
        for (repeat, counts) in &configuration.trials {
            csv.serialize((&cells, repeat, counts))?;
        }
    }
    csv.flush()
}

/// The file up to the end of its last whole line. What follows was torn off by a kill or a full disk.
pub(super) fn whole_lines(path: &Path) -> io::Result<impl Read + use<>> {
    let mut file = File::open(path)?;
    let (mut end, mut block) = (file.metadata()?.len(), Vec::new());
    while end > 0 {
        let start = file.seek(SeekFrom::Start(end.saturating_sub(4096)))?;
        block.clear();
        (&file).take(end - start).read_to_end(&mut block)?;
        let line_end = block.iter().rposition(|&byte| byte == b'\n');
        end = line_end.map_or(start, |at| start + at as u64 + 1);
        if line_end.is_some() {
            break;
        }
    }
    file.rewind()?;
    Ok(file.take(end))
}

/// The rows may be in any order.
pub(super) fn read(path: &Path) -> Result<(Columns, Vec<Configuration>)> {
    let fault = |cause: &dyn std::fmt::Display| Failure::reading(path, cause);
    let mut csv = csv::Reader::from_reader(whole_lines(path).map_err(|error| fault(&error))?);
    let header = csv.headers().map_err(|error| fault(&error))?.clone();
    let position = |is_it: fn(&str) -> bool| header.iter().position(is_it);
    let layout =
        position(|name| name.starts_with(BUILT)).zip(position(|name| name == "configuration"));
    let (built_start, id) = layout
        .filter(|&(built, id)| {
            built < id
                && header.iter().take(2).eq(["filter", "measure"])
                && header.get(id + 1) == Some("repeat")
        })
        .ok_or_else(|| fault(&"line 1 is not the header that filterbench wrote"))?;
    let names = |from, to| header.iter().take(to).skip(from).map(String::from).collect();
    let columns = Columns { parameters: names(0, built_start), built: names(built_start, id) };
    let (mut configurations, mut positions) = (Vec::<Configuration>::new(), HashMap::new());
    let (mut row, mut key, mut words) = (csv::StringRecord::new(), Vec::new(), BTreeSet::new());
    while csv.read_record(&mut row).map_err(|error| fault(&error))? {
        let line = row.position().map_or(0, |position| position.line());
        let fault_here = |cause: &str| fault(&format!("line {line}: {cause}"));
        let counts: Counts = row.deserialize(Some(&header)).map_err(|error| fault(&error))?;
        let repeat = row[id + 1].parse().map_err(|_| fault_here("repeat is not a whole number"))?;
        Measure::named(&row[1]).ok_or_else(|| fault_here("unknown measure"))?;
        if let Some(contradiction) = counts.contradiction() {
            return Err(fault_here(contradiction));
        }
        key.clear();
        let parameters = || {
            header.iter().zip(&row).take(built_start).map(|(name, cell)| match name {
                "key_file" | "key_column" => cell,
                _ => cell.strip_suffix(".0").unwrap_or(cell),
            })
        };
        parameters().for_each(|cell| key.extend(cell.bytes().chain([0xff])));
        let position = *positions.entry(xxh3_128(&key)).or_insert_with(|| {
            configurations.push(Configuration {
                settings: Settings::from_cells(
                    columns.parameters.clone(),
                    parameters(),
                    &mut words,
                ),
                built: Settings::from_cells(
                    columns.built.clone(),
                    row.iter().skip(built_start),
                    &mut words,
                ),
                trials: Vec::with_capacity(1),
                swaps: Swaps::default(),
            });
            configurations.len() - 1
        });
        // Doubling would leave over a third of the largest allocations empty.
        let trials = &mut configurations[position].trials;
        if trials.len() == trials.capacity() {
            trials.reserve_exact(1 + trials.len() / 4);
        }
        trials.push((repeat, counts));
    }
    configurations.sort_unstable_by(|a, b| a.settings.cmp(&b.settings));
    for configuration in &mut configurations {
        configuration.trials.sort_unstable_by_key(|(repeat, _)| *repeat);
        if let Some(((repeat, _), _)) =
            configuration.trials.iter().tuple_windows().find(|(a, b)| a.0 == b.0)
        {
            return Err(fault(&format!(
                "repeat {repeat} of configuration {} is there twice",
                configuration.id()
            )));
        }
    }
    Ok((columns, configurations))
}
