//! `run.json`: the format's version, the build and the machine, and what the columns mean.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Result};
use crate::machine::Machine;
use crate::parameter::{Settings, Unit, Value};

/// The version of a run's folder as a whole.
const FORMAT: u64 = 1;

#[derive(Deserialize, Serialize)]
pub struct Manifest {
    format: u64,
    pub build: Build,
    pub machine: Machine,
    /// A digest of the configurations, the keys, the seed and the number of trials.
    pub grid: String,
    /// A digest of `experiment.toml` as the run saved it.
    pub(super) experiment: String,
    pub key_files: Vec<KeyFileRecord>,
    /// Every filter that the program offered. A filter's position here picks its colour.
    pub filters: Vec<String>,
    pub parameters: Vec<Column>,
    /// The points that could not exist, and why.
    pub skipped: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub struct Build {
    pub version: String,
    pub debug_assertions: bool,
    /// Was it compiled for newer vector instructions than its target's baseline?
    pub native: bool,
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
}

impl Manifest {
    /// For this build and machine.
    pub fn new(
        grid: String,
        key_files: Vec<KeyFileRecord>,
        filters: Vec<String>,
        parameters: Vec<Column>,
        skipped: Vec<String>,
    ) -> Self {
        let build = Build {
            version: env!("CARGO_PKG_VERSION").into(),
            debug_assertions: cfg!(debug_assertions),
            native: cfg!(target_feature = "avx2"),
        };
        Self {
            format: FORMAT,
            build,
            machine: Machine::this(),
            experiment: String::new(),
            grid,
            key_files,
            filters,
            parameters,
            skipped,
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

    /// A parameter's value, with its name unless the value speaks for itself.
    pub fn describe_value(&self, name: &str, value: &Value) -> String {
        let value = self.unit(name).value(value);
        if ["filter", "measure", "eviction"].contains(&name) {
            value
        } else {
            format!("{name} {value}")
        }
    }

    /// Those of the named parameters that have a value.
    pub fn describe(&self, settings: &Settings, names: &[&str]) -> String {
        names
            .iter()
            .filter_map(|name| Some(self.describe_value(name, settings.get(name)?)))
            .join(", ")
    }

    /// How to write the values of a parameter, or of a `built_*` column.
    pub fn unit(&self, name: &str) -> Unit {
        self.column(name).map_or(Unit::Count, |column| column.unit)
    }
}
