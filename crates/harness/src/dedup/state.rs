//! The file in which `--state` remembers keys from run to run. `docs/formats.md` describes it.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::history::{Digests, History};
use super::{Approximate, Output, Size, Stop};
use crate::failure::{Failure, Result};
use crate::filters::prelude::*;
use crate::rows::KeySpec;

const MAGIC: [u8; 8] = *b"FBSTATE\n";
const VERSION: u64 = 1;
const MAX_DESCRIPTION: u64 = 16 << 20;

#[derive(Deserialize, Serialize)]
struct Description {
    /// With none, the key is the whole row.
    columns: Vec<String>,
    keys: u64,
    size: Size,
    #[serde(default)]
    history: History,
}

/// No other run can use the state while this exists.
pub struct StateFile {
    path: PathBuf,
    columns: Vec<String>,
    history: History,
    /// Of this run.
    pub digests: Digests,
    _lock: File,
}

fn describe(columns: &[String]) -> String {
    if columns.is_empty() {
        "whole lines".into()
    } else {
        format!("--column {}", columns.join(","))
    }
}

impl StateFile {
    /// The lock is on a file beside the state, since the state itself is replaced.
    pub fn lock(path: &Path, spec: &KeySpec) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Failure::reading(path, "a state must be a regular file"));
        }
        let lock_path = Output::target(path).with_added_extension("lock");
        let cannot = |error| Failure::input(format!("cannot lock {}: {error}", path.display()));
        let lock = File::options().create(true).append(true).open(lock_path).map_err(cannot)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self {
                path: path.into(),
                columns: spec.columns.iter().map(|name| KeySpec::normal(name)).collect(),
                history: History::default(),
                digests: Digests::default(),
                _lock: lock,
            }),
            Err(TryLockError::WouldBlock) => {
                Err(Failure::input(format!("another run is using {}", path.display()))
                    .help("wait for it to end"))
            }
            Err(TryLockError::Error(error)) => Err(cannot(error)),
        }
    }

    /// The saved filter, if there is one.
    pub fn load(&mut self) -> Result<Option<Approximate>> {
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file.map_err(|error| Failure::reading(&self.path, error))?,
        };
        let (description, filter) = read(&mut file).map_err(|cause| {
            Failure::reading(&self.path, cause)
                .help("restore the state from a copy, or give --state a new file to start again")
        })?;
        if !description.columns.iter().map(|name| KeySpec::normal(name)).eq(self.columns.clone()) {
            let (old, new) = (describe(&description.columns), describe(&self.columns));
            let failure = Failure::input(format!(
                "{} remembers the keys of {old}, and not of {new}",
                self.path.display()
            ));
            return Err(failure.help("use those keys, or another state"));
        }
        self.history = description.history;
        Ok(Some(Approximate { filter, size: description.size, keys: description.keys }))
    }

    /// What to say of this run, if anything. It is an error if its input is one that the state has had,
    /// and its empty result would replace rows: those may be the only copy of that input's new ones.
    pub fn review(&self, kept: &Output) -> Result<Option<String>> {
        let state = self.path.display();
        let again =
            format!("this input has been through {state} before, so none of its rows is new");
        match (self.history.has(self.digests), kept.longer_file()) {
            (true, Some(path)) => {
                let path = path.display();
                Err(Failure::input(format!("{again}, and {path} would lose the rows that it has"))
                    .help(format!("no file was changed; for the empty result, move {path} away or name another output")))
            }
            (true, None) => Ok(Some(format!("warning: {again}"))),
            (false, _) => {
                Ok((!self.path.exists()).then(|| format!("started a new state in {state}")))
            }
        }
    }

    /// Writes the new state beside the old one, for the caller to commit.
    pub fn stage(&self, state: &Approximate, mut out: Output) -> Result<Output, Stop> {
        let mut history = self.history.clone();
        history.add(self.digests);
        out.write(|out| {
            let json = serde_json::to_vec(&Description {
                columns: self.columns.clone(),
                keys: state.keys,
                size: state.size,
                history,
            })?;
            let head =
                [&MAGIC[..], &VERSION.to_le_bytes(), &(json.len() as u64).to_le_bytes(), &json]
                    .concat();
            out.write_all(&head)?;
            out.write_all(&xxh3_64(&head).to_le_bytes())?;
            state.filter.save(out)
        })?;
        out.secure()?;
        Ok(out)
    }
}

fn read(file: &mut File) -> Result<(Description, Bloom), String> {
    let mut head = Vec::new();
    let mut more = |count: u64, head: &mut Vec<u8>| {
        Read::take(&mut *file, count).read_to_end(head).map_err(|error| error.to_string())
    };
    more(24, &mut head)?;
    let len = match head.as_chunks().0 {
        [MAGIC, version, len] if u64::from_le_bytes(*version) == VERSION => {
            u64::from_le_bytes(*len)
        }
        [MAGIC, version, _] => {
            return Err(format!(
                "it has format {}, and this build reads format {VERSION}; it is damaged, or from a newer filterbench",
                u64::from_le_bytes(*version)
            ));
        }
        [MAGIC, ..] => return Err("the state is damaged: it is cut short".into()),
        _ => {
            return Err("it is not a state that dedup saved, or its first bytes are damaged".into());
        }
    };
    more(len.min(MAX_DESCRIPTION) + 8, &mut head)?;
    let intact = head
        .split_last_chunk()
        .filter(|(body, checksum)| xxh3_64(body) == u64::from_le_bytes(**checksum));
    let description =
        intact.and_then(|(body, _)| serde_json::from_slice::<Description>(body.get(24..)?).ok());
    let description = description
        .ok_or_else(|| format!("the state is damaged in its first {} bytes", head.len()))?;
    let filter = Bloom::load(&mut *file).map_err(|error| {
        format!("the state is damaged in the filter from byte {}: {error}", head.len())
    })?;
    let is_whole =
        file.stream_position().ok() == file.metadata().ok().map(|metadata| metadata.len());
    let shape = filter.shape();
    let agrees = match description.size {
        Size::Target { capacity, .. } => description.keys <= capacity,
        Size::Explicit { bits, hashes } => (bits, hashes) == (shape.bits(), shape.hashes()),
    };
    match is_whole && agrees && description.keys <= shape.bits() {
        true => Ok((description, filter)),
        false => Err("the state is damaged: its parts do not belong together".into()),
    }
}
