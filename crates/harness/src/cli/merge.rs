//! `filterbench merge`: writes the run that some shards make together.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::folder::{self, Folder, Leave};
use crate::report::Format;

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
    let out = options.out.canonicalize().ok();
    if options.shards.iter().any(|shard| out.is_some() && shard.canonicalize().ok() == out) {
        let failure =
            Failure::input(format!("{} is among the folders to merge", options.out.display()));
        return Err(failure.help("give --out a folder of its own"));
    }
    let shards: Vec<_> = options.shards.iter().map(Folder::at).collect();
    let (mut run, origin) = folder::merge(&shards, options.partial, options.mix_builds)?;
    let folder = Folder::at(&options.out);
    let _lock = folder.lock()?;
    let text = run.source.moved(origin.path(), folder.path());
    let leave = Leave { fresh: options.fresh, mix_builds: options.mix_builds };
    // An earlier merge of fewer shards can go, since nothing is lost with it.
    if let Some(earlier) = folder.earlier([&text; 2], &run.manifest, leave)? {
        let merged: HashSet<_> =
            run.configurations.iter().flat_map(|each| each.fingerprints()).collect();
        if !earlier
            .configurations
            .iter()
            .flat_map(|each| each.fingerprints())
            .all(|trial| merged.contains(&trial))
        {
            return Err(folder.holds("trials that these shards do not"));
        }
    }
    let without = run.configurations.iter().filter(|each| !each.swaps_add_up()).count();
    if without > 0 {
        super::say(format!(
            "warning: {without} configurations lack their histograms of swaps; running the experiment into {} counts them again",
            options.out.display()
        ));
    }
    folder.clear()?;
    folder.describe(&text, &mut run.manifest)?;
    folder.save(&run.columns, &run.configurations)?;
    drop(run);
    super::report(&folder, &folder.open()?, options.format)
}
