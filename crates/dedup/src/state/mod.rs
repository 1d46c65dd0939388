//! The file in which `--state` remembers keys from run to run. `docs/formats.md` describes it.

mod first_row;
mod history;

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use filterbench_filters::prelude::*;
use filterbench_rows::{Block, normal_name};
use first_row::FirstRows;
use history::{Digests, History};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::approximate::{Approximate, Seen};
use crate::output::{Output, target};
use crate::{Error, Result, Size};

const MAGIC: [u8; 8] = *b"FBSTATE\n";
/// Format 1 has a fixed filter, and format 2 a growing one.
const NEWEST_FORMAT: u64 = 2;
const MAX_DESCRIPTION: u64 = 16 << 20;

#[derive(Deserialize, Serialize)]
struct Description {
    /// The key's columns. If empty, the key is the whole row.
    columns: Vec<String>,
    keys: u64,
    size: Size,
    #[serde(default)]
    history: History,
    #[serde(default)]
    first_rows: FirstRows,
}

/// No other run can use the state while this exists.
pub struct StateFile {
    path: PathBuf,
    columns: Vec<String>,
    history: History,
    first_rows: FirstRows,
    /// The digests of this run's keys.
    digests: Digests,
    /// Could the next row be an undeclared header?
    may_meet_a_header: bool,
    has_kept_a_header: bool,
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
    pub fn lock(path: &Path, columns: &[String], has_no_header: bool) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Error::reading(path, "a state must be a regular file"));
        }
        let lock_path = target(path).with_added_extension("lock");
        let cannot = |error| Error::refused(format!("cannot lock {}: {error}", path.display()));
        let lock = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(lock_path)
            .map_err(cannot)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self {
                path: path.into(),
                columns: columns.iter().map(|name| normal_name(name)).collect(),
                history: History::default(),
                first_rows: FirstRows::none_yet(),
                digests: Digests::default(),
                may_meet_a_header: !has_no_header,
                has_kept_a_header: false,
                _lock: lock,
            }),
            Err(TryLockError::WouldBlock) => {
                Err(Error::refused(format!("another run is using {}", path.display()))
                    .help("wait for it to end"))
            }
            Err(TryLockError::Error(error)) => Err(cannot(error)),
        }
    }

    /// The saved filter, if there is one.
    pub fn load(&mut self) -> Result<Option<Approximate>> {
        let mut file = match File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file.map_err(|error| Error::reading(&self.path, error))?,
        };
        let (description, filter) = read(&mut file).map_err(|cause| {
            Error::reading(&self.path, cause)
                .help("restore the state from a copy, or give --state a new file to start again")
        })?;
        if !description.columns.iter().map(|name| normal_name(name)).eq(self.columns.clone()) {
            let (old, new) = (describe(&description.columns), describe(&self.columns));
            let error = Error::refused(format!(
                "{} remembers the keys of {old}, and not of {new}",
                self.path.display()
            ));
            return Err(error.help("use those keys, or another state"));
        }
        (self.history, self.first_rows) = (description.history, description.first_rows);
        Ok(Some(Approximate { filter, size: description.size, keys: description.keys }))
    }

    /// Records a block, where `new` says which of its keys are new. If the run's first row is the
    /// header of an earlier run, that row is marked as new, so that it is kept.
    pub fn note(&mut self, block: &Block<'_>, new: &mut [bool]) -> Result<()> {
        if self.may_meet_a_header && !block.keys.is_empty() {
            self.may_meet_a_header = false;
            self.has_kept_a_header = self.first_rows.spare_header(block, new)?;
        }
        self.digests.add(&block.keys, new);
        Ok(())
    }

    /// Returns remarks on this run for the user. Fails if the state has seen this input before and the empty
    /// result would replace a file with rows, which may be the only copy of the earlier result.
    pub fn review(&self, kept: &Output) -> Result<Vec<String>> {
        let state = self.path.display();
        let again =
            format!("this input has been through {state} before, so none of its rows is new");
        let is_again = self.history.has(self.digests);
        if is_again && kept.replaces_a_longer_file() {
            let path = kept.name().display();
            return Err(Error::refused(format!(
                "{again}, and {path} would lose the rows that it has"
            ))
            .help(format!(
                "no file was changed; for the empty result, move {path} away or name another output"
            )));
        }
        let header = "kept the first row as a header, since an earlier run began with it too; --header or --no-header says what it is";
        let remarks = [
            is_again.then(|| format!("warning: {again}")),
            (!self.path.exists()).then(|| format!("started a new state in {state}")),
            self.has_kept_a_header.then(|| header.into()),
        ];
        Ok(remarks.into_iter().flatten().collect())
    }

    /// Writes the state as it is after this run.
    pub fn write(&self, state: &Approximate, out: &mut Output) -> Result<()> {
        let mut history = self.history.clone();
        history.add(self.digests);
        out.write(|out| {
            let json = serde_json::to_vec(&Description {
                columns: self.columns.clone(),
                keys: state.keys,
                size: state.size,
                history,
                first_rows: self.first_rows.clone(),
            })?;
            let format: u64 = if matches!(state.filter, Seen::Fixed(_)) { 1 } else { 2 };
            let head =
                [&MAGIC[..], &format.to_le_bytes(), &(json.len() as u64).to_le_bytes(), &json]
                    .concat();
            out.write_all(&head)?;
            out.write_all(&xxh3_64(&head).to_le_bytes())?;
            match &state.filter {
                Seen::Fixed(filter) => filter.save(out),
                Seen::Growing(filter) => filter.save(out),
            }
        })?;
        out.finish()
    }
}

fn read(file: &mut File) -> Result<(Description, Seen), String> {
    let mut head = Vec::new();
    let mut more = |count: u64, head: &mut Vec<u8>| {
        Read::take(&mut *file, count).read_to_end(head).map_err(|error| error.to_string())
    };
    more(24, &mut head)?;
    let len = match head.as_chunks().0 {
        [MAGIC, version, len] if (1..=NEWEST_FORMAT).contains(&u64::from_le_bytes(*version)) => {
            u64::from_le_bytes(*len)
        }
        [MAGIC, version, _] => {
            return Err(format!(
                "it has format {}, and this build reads formats up to {NEWEST_FORMAT}; it is damaged, or from a newer filterbench",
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
    let filter = match description.size {
        Size::Growing { .. } => Growing::load(&mut *file).map(Seen::Growing),
        _ => Bloom::load(&mut *file).map(Seen::Fixed),
    };
    let filter = filter.map_err(|error| {
        format!("the state is damaged in the filter from byte {}: {error}", head.len())
    })?;
    let is_whole =
        file.stream_position().ok() == file.metadata().ok().map(|metadata| metadata.len());
    let keys = description.keys;
    let agrees = match (description.size, &filter) {
        (Size::Target { capacity, .. }, Seen::Fixed(filter)) => {
            keys <= capacity.min(filter.shape().bits())
        }
        (Size::Explicit { bits, hashes }, Seen::Fixed(filter)) => {
            keys <= bits && (bits, hashes) == (filter.shape().bits(), filter.shape().hashes())
        }
        (size, Seen::Growing(filter)) => {
            keys == filter.len()
                && size.is_same(Size::Growing { fp_target: filter.shape().fp_target() })
        }
        (Size::Growing { .. }, Seen::Fixed(_)) => false,
    };
    match is_whole && agrees {
        true => Ok((description, filter)),
        false => Err("the state is damaged: its parts do not belong together".into()),
    }
}
