//! Merges shards, and writes the resulting run to a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::show;
use crate::console::say;
use crate::failure::{Failure, Result};
use crate::folder::{self, Allowed, Folder};
use crate::report::Format;

/// If `partial`, shards may be missing or unfinished.
pub fn merge(
    shards: &[PathBuf],
    out: &Path,
    partial: bool,
    allowed: Allowed,
    format: Format,
) -> Result<()> {
    let real_out = out.canonicalize().ok();
    if shards.iter().any(|shard| real_out.is_some() && shard.canonicalize().ok() == real_out) {
        let failure = Failure::input(format!("{} is among the folders to merge", out.display()));
        return Err(failure.help("give --out a folder of its own"));
    }
    let shards: Vec<_> = shards.iter().map(Folder::at).collect();
    let (mut run, origin) = folder::merge(&shards, partial, allowed.mix_builds)?;
    let folder = Folder::at(out);
    let _lock = folder.lock()?;
    let text = run.source.moved(origin.path(), folder.path());
    // An earlier run may be overwritten if this merge has all its trials, as after a merge of fewer shards.
    if let Some(earlier) = folder.earlier([&text; 2], &run.manifest, allowed)? {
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
        say(format!(
            "warning: {without} configurations lack their histograms of swaps; running the experiment into {} counts them again",
            out.display()
        ));
    }
    folder.clear()?;
    folder.describe(&text, &mut run.manifest)?;
    folder.save(&run.columns, &run.configurations)?;
    drop(run);
    show(&folder, &folder.open()?, format.into())
}
