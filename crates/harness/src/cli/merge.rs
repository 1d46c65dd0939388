//! The flags of `filterbench merge`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::folder::Allowed;
use crate::report::Format;
use crate::run;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The folders of the shards
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the whole run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Merge although shards are missing or unfinished
    #[arg(long)]
    partial: bool,
    /// Merge although different builds measured the shards
    #[arg(long)]
    mix_builds: bool,
    /// Replace the run that is in the folder
    #[arg(long)]
    fresh: bool,
    /// How to print the results
    #[arg(long, default_value = "table")]
    format: Format,
}

pub fn merge(options: &Options) -> Result<()> {
    let allowed = Allowed { fresh: options.fresh, mix_builds: options.mix_builds };
    run::merge(&options.shards, &options.out, options.partial, allowed, options.format)
}
