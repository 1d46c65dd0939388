//! The options of the commands that measure.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::folder::Folder;
use crate::machine;
use crate::measure::Schedule;
use crate::report::Format;
use crate::vocabulary::{Shard, parse_bytes};

#[derive(clap::Args)]
pub struct Options {
    /// The folder for the results. Trials that are there already are kept [default: runs/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many counted trials to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The most memory for the trials that run at once, such as 8GiB [default: 90% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    pub(super) max_ram: Option<u64>,
    /// Run the Ith of N parts of equal cost, counted from 1. `filterbench merge` joins them
    #[arg(long, value_name = "I/N")]
    pub(super) shard: Option<Shard>,
    /// Only say how many trials there are, and about how much memory and time they take
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Replace the run that is in the folder
    #[arg(long)]
    pub(super) fresh: bool,
    /// Add to the trials in the folder although another build measured them
    #[arg(long, conflicts_with = "fresh")]
    pub(super) mix_builds: bool,
    /// How to print the results
    #[arg(long, default_value = "table")]
    pub format: Format,
    /// The command line, as a run records it.
    #[arg(skip)]
    pub command: Option<String>,
}

impl Options {
    /// The name of an option that was given, and that matters only if something is measured.
    pub fn first_given(&self) -> Option<&'static str> {
        let options = [
            ("out", self.out.is_some()),
            ("jobs", self.jobs.is_some()),
            ("max_ram", self.max_ram.is_some()),
            ("shard", self.shard.is_some()),
            ("dry_run", self.dry_run),
            ("fresh", self.fresh),
            ("mix_builds", self.mix_builds),
        ];
        options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    pub(super) fn folder(&self, name: String) -> Folder {
        let suffix = self.shard.map(|shard| format!("-{}of{}", shard.index, shard.count));
        Folder::at(
            self.out
                .clone()
                .unwrap_or_else(|| Path::new("runs").join(name + &suffix.unwrap_or_default())),
        )
    }

    pub(super) fn schedule(&self, seed: u64) -> Schedule {
        let (cores, free) = (machine::cores(), machine::available_memory());
        Schedule {
            seed,
            // More threads than this only take turns.
            jobs: self.jobs.map_or(cores, usize::from).min(8 * cores),
            // A dry run may be asking about another machine.
            memory: self
                .max_ram
                .map_or(free / 10 * 9, |most| if self.dry_run { most } else { most.min(free) }),
        }
    }
}
