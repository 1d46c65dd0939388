//! A run's folder: the files that measuring writes, and that everything after it only reads.

mod manifest;
mod swaps;
mod trials;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub use manifest::{Column, KeyFileRecord, Manifest};
pub use swaps::Swaps;
pub use trials::{Configuration, Counts};

use crate::experiment::{Presentation, Source};
use crate::failure::{Failure, Result};

const EXPERIMENT: &str = "experiment.toml";
const MANIFEST: &str = "run.json";
const TRIALS: &str = "trials.csv";
const SWAPS: &str = "swaps.csv";
pub const SUMMARY: &str = "summary.csv";
pub const SWAPS_BY_LOAD: &str = "swaps-by-load.csv";
pub const REPORT: &str = "report.html";
pub const CHARTS: &str = "charts";

pub struct Folder(PathBuf);

/// A finished run, as its folder holds it.
pub struct Run {
    pub source: Source,
    pub presentation: Presentation,
    pub manifest: Manifest,
    pub configurations: Vec<Configuration>,
}

impl Folder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes sure, before any trial runs, that the results can be written and will replace nothing
    /// but an unedited run of the same experiment, unless `fresh` allows it. No other run can take
    /// the folder while the lock that this returns is held.
    pub fn claim(
        &self,
        experiment: &Source,
        manifest: &Manifest,
        fresh: bool,
    ) -> Result<Option<fs::File>> {
        let cannot_use = |error| {
            Failure::input(format!("cannot write to the folder {}: {error}", self.0.display()))
        };
        fs::create_dir_all(&self.0).map_err(cannot_use)?;
        tempfile::tempfile_in(&self.0).map_err(cannot_use)?;
        // Not every system can open or lock a folder.
        let lock = fs::File::open(&self.0).ok();
        if let Some(Err(fs::TryLockError::WouldBlock)) = lock.as_ref().map(fs::File::try_lock) {
            let failure = Failure::input(format!("another run is using {}", self.0.display()));
            return Err(failure.help("wait for it, or choose another folder with --out"));
        }
        let old =
            Manifest::read(&self.0.join(MANIFEST)).ok().filter(|old| old.grid == manifest.grid);
        let may_go = |name: &str| match name {
            // The experiment that is being run may itself lie in the folder.
            EXPERIMENT => Source::read(&self.0.join(name)).is_ok_and(|saved| {
                saved.text() == experiment.text()
                    || old.as_ref().is_some_and(|old| old.experiment == digest(saved.text()))
            }),
            _ => old.is_some(),
        };
        let files = [TRIALS, MANIFEST, SUMMARY, SWAPS, SWAPS_BY_LOAD, REPORT, EXPERIMENT];
        match files.into_iter().find(|name| !fresh && self.0.join(name).exists() && !may_go(name)) {
            Some(name) => {
                let why = if old.is_some() {
                    "was edited after its run"
                } else {
                    "exists, and is not from this experiment"
                };
                let failure = Failure::input(format!("{} {why}", self.0.join(name).display()));
                Err(failure.help("choose another folder with --out, or replace the run that is there with --fresh"))
            }
            None => Ok(lock),
        }
    }

    pub fn save(
        &self,
        experiment: &str,
        mut manifest: Manifest,
        configurations: &[Configuration],
    ) -> Result<()> {
        manifest.experiment = digest(experiment);
        let has_swaps = configurations.iter().any(|configuration| !configuration.swaps.is_empty());
        // All are written before any replaces its old self, so a full disk mixes no two runs.
        let staged = [
            Some(self.stage(TRIALS, |out| trials::write(out, configurations))?),
            has_swaps
                .then(|| self.stage(SWAPS, |out| swaps::write(out, configurations)))
                .transpose()?,
            Some(self.stage(EXPERIMENT, |out| out.write_all(experiment.as_bytes()))?),
            Some(self.stage(MANIFEST, |out| manifest.write(out))?),
        ];
        if !has_swaps {
            self.remove(SWAPS)?;
            self.remove(SWAPS_BY_LOAD)?;
        }
        staged.into_iter().flatten().try_for_each(Staged::commit)
    }

    pub fn open(&self) -> Result<Run> {
        if !self.0.join(MANIFEST).exists() {
            let failure = Failure::input(format!(
                "{} is not a run's folder: it has no {MANIFEST}",
                self.0.display()
            ));
            return Err(failure.help(
                "`filterbench run` and `filterbench sweep` write their folders under runs/",
            ));
        }
        let manifest = Manifest::read(&self.0.join(MANIFEST))?;
        let source = Source::read(&self.0.join(EXPERIMENT))?;
        let presentation = Presentation::parse(&source)?;
        let mut configurations = trials::read(&self.0.join(TRIALS))?;
        if self.0.join(SWAPS).exists() {
            swaps::read(&self.0.join(SWAPS), &mut configurations)?;
        }
        Ok(Run { source, presentation, manifest, configurations })
    }

    /// Replaces a file with what `content` writes, whole or not at all.
    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.stage(name, content)?.commit()
    }

    fn stage(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Staged> {
        let path = self.0.join(name);
        let write = || {
            let parent = path.parent().unwrap_or(&self.0);
            fs::create_dir_all(parent)?;
            // Unlike a plain temporary file, this gets the permissions of any new file.
            let file =
                tempfile::Builder::new().make_in(parent, |path| fs::File::create_new(path))?;
            let mut out = BufWriter::new(file);
            content(&mut out)?;
            out.into_inner().map_err(io::IntoInnerError::into_error)
        };
        Ok(Staged { file: write().map_err(|error| Failure::writing(&path, error))?, path })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.0.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Failure::writing(&path, error))
            }
            _ => Ok(()),
        }
    }
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

/// A file that is written, and not yet in its place.
struct Staged {
    file: tempfile::NamedTempFile,
    path: PathBuf,
}

impl Staged {
    fn commit(self) -> Result<()> {
        self.file
            .persist(&self.path)
            .map(drop)
            .map_err(|error| Failure::writing(&self.path, error.error))
    }
}
