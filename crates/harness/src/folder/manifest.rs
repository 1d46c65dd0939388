//! `run.json`: the format's version, the build and the machine, and what the columns mean.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::failure::{Failure, Result};
use crate::machine::Machine;
use crate::shapes::{Curves, Profile};
use crate::vocabulary::{Parameter, Shard, Unit};

/// The version of the format, which covers all files in a run's folder.
const FORMAT: u64 = 2;

/// The contents of `run.json`. Fields with a serde default are optional.
#[derive(Deserialize, Serialize)]
pub struct Manifest {
    pub format: u64,
    pub build: Build,
    /// The day on which the run began, in UTC.
    #[serde(default)]
    pub date: Option<String>,
    /// The command line, without the options that change no result.
    #[serde(default)]
    pub command: Option<String>,
    /// Other builds that measured some of the trials.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_builds: Vec<Build>,
    /// The machine that took the timings, if there are any.
    pub machine: Machine,
    /// Other machines that took timings. The column `machine` numbers them from 2.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_machines: Vec<Machine>,
    /// A digest of the configurations, the keys, the seed and the number of trials.
    pub grid: String,
    /// A digest of `experiment.toml` as the run saved it.
    pub experiment: String,
    #[serde(default)]
    pub seed: Option<u64>,
    #[serde(default)]
    pub shard: Option<Shard>,
    #[serde(default)]
    pub trials: Option<TrialCount>,
    pub key_files: Vec<KeyFileRecord>,
    /// Every filter that the program offered. A filter's position here picks its colour.
    pub filters: Vec<String>,
    /// What each of the run's filters is.
    #[serde(default)]
    pub about: BTreeMap<String, String>,
    pub parameters: Vec<Column>,
    /// The points that could not exist, and why.
    pub skipped: Vec<String>,
    /// The filters that lack batch calls, each with the operations that were timed as loops.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub looped_batches: Vec<(String, Vec<String>)>,
    /// For an experiment that recommends a filter: what the models say of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub profiles: Vec<Profile>,
    /// For an experiment that has a chart of the models.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub models: Option<Curves>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Build {
    pub version: String,
    pub debug_assertions: bool,
    /// Was it compiled for newer vector instructions than its target's baseline?
    pub native: bool,
    /// A digest of the program's file, which covers any filters that were added to it.
    #[serde(default)]
    pub id: String,
}

/// The number of trials: `planned` for this folder once it is finished, and `whole` for all shards.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct TrialCount {
    pub planned: u64,
    pub whole: u64,
}

#[derive(Deserialize, Serialize)]
pub struct KeyFileRecord {
    pub name: String,
    pub column: Option<String>,
    pub distinct_keys: u64,
    pub digest: String,
}

#[derive(Deserialize, Serialize)]
pub struct Column {
    pub name: String,
    pub about: String,
    pub unit: Unit,
    /// One of what the column counts, such as "bit".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
}

impl Column {
    pub fn of(parameter: &Parameter) -> Self {
        Self {
            name: parameter.name.into(),
            about: parameter.about.into(),
            unit: parameter.unit(),
            counted: parameter.counted.map(String::from),
        }
    }
}

impl Manifest {
    /// A manifest that describes this build and machine, and no experiment yet.
    pub fn here() -> Self {
        let mut digest = Xxh3::new();
        _ = std::env::current_exe()
            .and_then(File::open)
            .and_then(|mut program| io::copy(&mut program, &mut digest));
        let build = Build {
            version: env!("CARGO_PKG_VERSION").into(),
            debug_assertions: cfg!(debug_assertions),
            native: cfg!(target_feature = "avx2"),
            id: format!("{:016x}", digest.digest()),
        };
        Self {
            format: FORMAT,
            build,
            date: humantime::format_rfc3339(SystemTime::now())
                .to_string()
                .split('T')
                .next()
                .map(String::from),
            command: None,
            other_builds: Vec::new(),
            machine: Machine::this(),
            other_machines: Vec::new(),
            grid: String::new(),
            experiment: String::new(),
            seed: None,
            shard: None,
            trials: None,
            key_files: Vec::new(),
            filters: Vec::new(),
            about: BTreeMap::new(),
            parameters: Vec::new(),
            skipped: Vec::new(),
            looped_batches: Vec::new(),
            profiles: Vec::new(),
            models: None,
        }
    }

    pub fn builds(&self) -> impl Iterator<Item = &Build> {
        [&self.build].into_iter().chain(&self.other_builds)
    }

    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        [&self.machine].into_iter().chain(&self.other_machines)
    }

    /// Records that these builds measured some of the trials.
    pub fn mix_with(&mut self, builds: impl IntoIterator<Item = Build>) {
        for build in builds {
            if !self.builds().contains(&build) {
                self.other_builds.push(build);
            }
        }
    }

    /// The name of a key file that both runs have, with different keys in it.
    pub fn changed_keys(&self, other: &Self) -> Option<&str> {
        let pairs = self.key_files.iter().cartesian_product(&other.key_files);
        let mut changed = pairs
            .filter(|(a, b)| (&a.name, &a.column) == (&b.name, &b.column) && a.digest != b.digest);
        changed.next().map(|(file, _)| file.name.as_str())
    }

    /// Why this run's trials cannot be pooled with the other's, whatever the grids, as in "another seed, 2".
    pub fn difference(&self, other: &Self) -> Option<String> {
        match (self.changed_keys(other), self.seed) {
            (Some(name), _) => Some(format!("other keys: the key file {name} has changed")),
            (_, None) => Some("an earlier release".into()),
            (_, Some(seed)) => (self.seed != other.seed).then(|| format!("another seed, {seed}")),
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| Failure::reading(path, error))?;
        let json: serde_json::Value =
            serde_json::from_str(&text).map_err(|error| Failure::reading(path, error))?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT) {
            let failure = Failure::reading(
                path,
                format!("it has format {format}, and this build reads up to {FORMAT}"),
            );
            return Err(failure.help("use a newer filterbench"));
        }
        serde_json::from_str(&text).map_err(|error| Failure::reading(path, error))
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.parameters.iter().find(|column| column.name == name)
    }

    /// The filter's position among those that the program offered.
    pub fn rank(&self, filter: &str) -> usize {
        self.filters.iter().position(|known| known == filter).unwrap_or(self.filters.len())
    }
}
