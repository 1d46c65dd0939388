//! Reads each key file of an experiment once, and gives it a name for the results.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use filterbench_rows::Options;
use itertools::Itertools;

use crate::experiment::{Experiment, Swept};
use crate::failure::Result;
use crate::keys::{Generated, KeyFile, KeySource};
use crate::vocabulary::standard::{KEY_COLUMN, KEY_FILE, KEYS, MORE_KEYS};
use crate::vocabulary::{Settings, Value, reading};

/// The loaded key files, indexed by path and column as the experiment writes them.
pub struct KeyFiles(BTreeMap<(Value, Option<Value>), Loaded>);

pub struct Loaded {
    /// The file's name, with enough parent folders to distinguish it from the experiment's other files.
    /// It does not depend on where the experiment is run from.
    pub name: Value,
    pub column: Option<Value>,
    pub file: Arc<KeyFile>,
    path: PathBuf,
    options: Options,
}

impl KeyFiles {
    pub(super) fn read(experiment: &Experiment) -> Result<Self> {
        let mut files = BTreeMap::<_, Loaded>::new();
        for sweep in &experiment.sweeps {
            let values = |name| sweep.axis(name).map_or(&[][..], |axis: &Swept| &axis.values);
            let columns = values(KEY_COLUMN)
                .iter()
                .map(|(column, _)| Some(column.clone()))
                .pad_using(1, |_| None);
            for ((written, span), column) in
                values(KEY_FILE).iter().cartesian_product(columns.collect_vec())
            {
                let path = experiment.base.join(written.to_string());
                let refusal = |cause: &dyn std::fmt::Display| {
                    experiment
                        .source
                        .error(span, format!("cannot use the key file {}: {cause}", path.display()))
                };
                let list = column.as_ref().and_then(Value::word);
                let options = Options {
                    columns: list.map(reading::columns).unwrap_or_default(),
                    ..sweep.reading.clone()
                };
                let place = (written.clone(), column.clone());
                match files.get(&place) {
                    Some(loaded) if loaded.options == options => continue,
                    // The results have no column that would tell the two apart.
                    Some(_) => {
                        return Err(refusal(&"an earlier sweep reads it with other options"));
                    }
                    None => {}
                }
                let file = KeyFile::read(&path, &options).map_err(|cause| {
                    experiment.source.spelling().advise(refusal(&cause), &cause)
                })?;
                let loaded = Loaded {
                    name: written.clone(),
                    column: list.map(Value::from_user_text),
                    file: Arc::new(file),
                    path: path.canonicalize().unwrap_or(path),
                    options,
                };
                files.insert(place, loaded);
            }
        }
        let paths: Vec<_> = files.values().map(|loaded| loaded.path.clone()).collect();
        for loaded in files.values_mut() {
            loaded.name = Value::from_user_text(&shortest_distinct_end(&loaded.path, &paths));
        }
        Ok(Self(files))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Loaded> {
        self.0.values()
    }

    /// The name in the results of the file that the experiment writes so.
    pub fn name_of(&self, written: &Value) -> Option<&Value> {
        self.0.iter().find(|((path, _), _)| path == written).map(|(_, loaded)| &loaded.name)
    }

    /// The keys that the settings ask for. A key file's path is replaced by its name.
    pub(super) fn source_for(&self, settings: &mut Settings) -> KeySource {
        let wanted =
            settings.get(KEY_FILE).map(|file| (file.clone(), settings.get(KEY_COLUMN).cloned()));
        let Some(loaded) = wanted.and_then(|wanted| self.0.get(&wanted)) else {
            return KeySource::Generated(Generated::named(settings.word(KEYS)));
        };
        settings.set(KEY_FILE, Some(loaded.name.clone()));
        settings.set(KEY_COLUMN, loaded.column.clone());
        KeySource::File { file: loaded.file.clone(), derives: settings.get(MORE_KEYS).is_some() }
    }
}

fn shortest_distinct_end(path: &Path, all: &[PathBuf]) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let mut ends = (0..parts.len()).rev().map(|start| parts[start..].join("/"));
    ends.find(|end| all.iter().all(|other| other == path || !other.ends_with(end)))
        .unwrap_or_else(|| parts.join("/"))
}
