//! Reads `trials.csv`, as a run wrote it or as a spreadsheet saved it again.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use csv::StringRecord;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_128;

use super::{Columns, Configuration, Manifest, added, id};
use crate::failure::{Failure, Result};
use crate::vocabulary::standard::{BUILT, FILTER, MEASURE};
use crate::vocabulary::{Counts, Domain, Measure, Settings, Value, parse_number, standard};

/// The file up to the end of its last whole line. Anything after that was cut short by a kill or a full disk.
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

/// The positions of the file's columns. The counts are found by their names.
struct Layout {
    parameters: Vec<usize>,
    built: Vec<usize>,
    id: usize,
    repeat: usize,
    added: Vec<usize>,
}

impl Layout {
    fn of(header: &StringRecord, manifest: &Manifest) -> Option<Self> {
        let position = |name| header.iter().position(|known| known == name);
        let built = header.iter().positions(|name| name.starts_with(BUILT)).collect_vec();
        // The manifest lists only the parameters of the first build.
        let is_parameter = |at: &usize| {
            manifest.column(&header[*at]).is_some() || !manifest.other_builds.is_empty()
        };
        let parameters = (position(FILTER)?..*built.first()?).filter(is_parameter).collect_vec();
        let (id, repeat) = (position("configuration")?, position("repeat")?);
        let counts = Counts::names()
            .iter()
            .filter_map(|name| header.iter().position(|known| known == name))
            .collect_vec();
        let ours = [&parameters[..], &built, &[id, repeat], &counts].concat();
        let added = (0..header.len()).filter(|at| !ours.contains(at)).collect();
        (parameters.get(1).copied() == Some(position(MEASURE)?)).then_some(Self {
            parameters,
            built,
            id,
            repeat,
            added,
        })
    }
}

fn cells<'a>(row: &'a StringRecord, positions: &[usize]) -> impl Iterator<Item = &'a str> {
    positions.iter().map(|&at| &row[at])
}

/// A row's settings and shape, with no trials yet. `words` interns the words of all rows.
fn configuration(
    row: &StringRecord,
    layout: &Layout,
    columns: &Columns,
    words: &mut BTreeSet<Value>,
) -> Configuration {
    let mut settings =
        Settings::from_cells(columns.parameters.clone(), cells(row, &layout.parameters), words);
    let stated_id = &row[layout.id];
    if id(&settings) != stated_id {
        settings = with_numbers_as_ours(settings);
    }
    let built = Settings::from_cells(columns.built.clone(), cells(row, &layout.built), words);
    let stated_id = (id(&settings) != stated_id).then(|| stated_id.into());
    Configuration { stated_id, ..Configuration::new(settings, with_numbers_as_ours(built)) }
}

/// Converts to numbers the cells that a spreadsheet has reformatted, such as `1E-05`, `1%` or `8.0`.
fn with_numbers_as_ours(settings: Settings) -> Settings {
    let is_text =
        |name| standard::find(name).is_some_and(|each| matches!(each.domain, Domain::Text));
    let mut ours = settings.clone();
    for (name, value) in settings.iter().filter(|(name, _)| !is_text(name)) {
        if let Some(number) = value.word().and_then(|word| parse_number(word).ok()) {
            ours.set(name, Some(number.into()));
        }
    }
    ours
}

/// The rows may be in any order.
pub(super) fn read(path: &Path, manifest: &Manifest) -> Result<(Columns, Vec<Configuration>)> {
    let fault = |cause: &dyn std::fmt::Display| Failure::reading(path, cause);
    let mut csv = csv::Reader::from_reader(whole_lines(path).map_err(|error| fault(&error))?);
    let header = csv.headers().map_err(|error| fault(&error))?.clone();
    let layout = Layout::of(&header, manifest)
        .ok_or_else(|| fault(&"line 1 is not the header that filterbench wrote"))?;
    let columns = Columns {
        parameters: cells(&header, &layout.parameters).map(String::from).collect(),
        built: cells(&header, &layout.built).map(String::from).collect(),
        added: added::columns(cells(&header, &layout.added)),
    };
    let (mut configurations, mut positions) = (Vec::<Configuration>::new(), HashMap::new());
    let (mut row, mut key, mut words) = (StringRecord::new(), Vec::new(), BTreeSet::new());
    while csv.read_record(&mut row).map_err(|error| fault(&error))? {
        let line = row.position().map_or(0, |position| position.line());
        let fault_here = |cause: &str| fault(&format!("line {line}: {cause}"));
        let counts: Counts = row.deserialize(Some(&header)).map_err(|error| fault(&error))?;
        let repeat =
            row[layout.repeat].parse().map_err(|_| fault_here("repeat is not a whole number"))?;
        Measure::named(&row[layout.parameters[1]]).ok_or_else(|| fault_here("unknown measure"))?;
        if let Some(contradiction) = counts.contradiction() {
            return Err(fault_here(contradiction));
        }
        key.clear();
        cells(&row, &layout.parameters).for_each(|cell| key.extend(cell.bytes().chain([0xff])));
        let position = *positions.entry(xxh3_128(&key)).or_insert_with(|| {
            configurations.push(configuration(&row, &layout, &columns, &mut words));
            configurations.len() - 1
        });
        let Configuration { trials, added, .. } = &mut configurations[position];
        // Grows by a quarter: doubling would leave over a third of the largest allocations empty.
        if trials.len() == trials.capacity() {
            trials.reserve_exact(1 + trials.len() / 4);
        }
        trials.push((repeat, counts));
        columns
            .added
            .iter()
            .zip(cells(&row, &layout.added))
            .for_each(|(column, cell)| added.insert(repeat, column, cell));
    }
    configurations.sort_unstable_by(|a, b| a.settings.cmp(&b.settings));
    // Rows of one configuration may spell a number in different ways.
    configurations.dedup_by(|later, first| {
        let is_same = later.settings == first.settings;
        if is_same {
            first.trials.append(&mut later.trials);
            first.added.absorb(std::mem::take(&mut later.added));
        }
        is_same
    });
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
