//! A run's folder: the files that measuring writes, and that the later stages only read.

mod added;
mod claim;
mod files;
mod journal;
mod manifest;
mod merge;

mod swaps;
mod trials;
mod trials_reader;

pub use claim::{Allowed, signature};
pub use files::Folder;
pub use journal::Journal;
pub use manifest::{Column, KeyFileRecord, Manifest, TrialCount};
pub use merge::merge;
pub use trials::{Columns, Configuration, id, late_fractions};

use crate::experiment::{Presentation, Source};
use crate::failure::{Failure, Result};

const EXPERIMENT: &str = "experiment.toml";
const MANIFEST: &str = "run.json";
const TRIALS: &str = "trials.csv";
const SWAPS: &str = "swaps.csv";
const PENDING_SWAPS: &str = "swaps.pending";
pub const SUMMARY: &str = "summary.csv";
pub const SWAP_TAILS: &str = "swaps-by-load.csv";
pub const ANSWER: &str = "answer.json";
pub const REPORT: &str = "report.html";
pub const CHARTS: &str = "charts";

/// A run as read from its folder. It may be unfinished.
pub struct Run {
    pub source: Source,
    pub presentation: Presentation,
    pub manifest: Manifest,
    pub columns: Columns,
    /// Sorted by their settings. Each has a trial.
    pub configurations: Vec<Configuration>,
}

/// The run that was already in a folder when a new run began.
pub struct Earlier {
    pub manifest: Manifest,
    pub columns: Columns,
    pub configurations: Vec<Configuration>,
}

impl Run {
    pub fn trials(&self) -> u64 {
        self.configurations.iter().map(|each| each.trials.len() as u64).sum()
    }

    /// The number of planned trials that the folder lacks.
    pub fn missing(&self) -> u64 {
        self.manifest.trials.map_or(0, |size| size.planned.saturating_sub(self.trials()))
    }

    /// A notice for the user, if the run has only part of the experiment's trials.
    pub fn partiality(&self) -> Option<String> {
        let (have, whole) = (self.trials(), self.manifest.trials?.whole);
        let advice = match self.manifest.shard {
            Some(shard) if self.missing() == 0 => {
                format!("It is shard {shard}: `filterbench merge` joins the shards.")
            }
            _ => "Run it again into the same folder to go on.".into(),
        };
        (have < whole)
            .then(|| format!("This run is partial, with {have} of {whole} trials. {advice}"))
    }
}

impl Folder {
    pub fn open(&self) -> Result<Run> {
        if !self.0.join(MANIFEST).exists() {
            let failure = Failure::input(format!(
                "{} is not a run's folder: it has no {MANIFEST}",
                self.0.display()
            ));
            return Err(failure.help("the commands that measure write their folders under runs/"));
        }
        let manifest = Manifest::read(&self.0.join(MANIFEST))?;
        let source = Source::read(&self.0.join(EXPERIMENT))?;
        let presentation = Presentation::parse(&source)?;
        let (columns, configurations) = self.read_trials(&manifest)?;
        Ok(Run { source, presentation, manifest, columns, configurations })
    }

    fn read_trials(&self, manifest: &Manifest) -> Result<(Columns, Vec<Configuration>)> {
        let (columns, mut configurations) = trials_reader::read(&self.0.join(TRIALS), manifest)?;
        swaps::read(&self.0.join(SWAPS), &self.0.join(PENDING_SWAPS), &mut configurations)?;
        Ok((columns, configurations))
    }

    /// Writes `experiment.toml` and `run.json`. A run that stops after this can be resumed.
    pub fn describe(&self, experiment: &str, manifest: &mut Manifest) -> Result<()> {
        manifest.experiment = digest(experiment);
        self.store(EXPERIMENT, |out| out.write_all(experiment.as_bytes()))?;
        self.store(MANIFEST, |out| manifest.write(out))
    }

    /// Rewrites the files of trials and swaps. The steps are ordered so that, after a kill between any
    /// two, the folder still opens and has lost nothing: see [`swaps::read`].
    pub fn save(&self, columns: &Columns, configurations: &[Configuration]) -> Result<()> {
        match configurations.iter().any(|configuration| !configuration.swaps.is_empty()) {
            true => self.store(SWAPS, |out| swaps::write(out, configurations))?,
            false => self.remove(SWAPS)?,
        }
        self.store(TRIALS, |out| trials::write(out, columns, configurations))?;
        self.remove(PENDING_SWAPS)
    }
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}
