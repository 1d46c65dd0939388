//! Describes a run for its folder, before it starts.

use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

use crate::experiment::Experiment;
use crate::folder::{Column, KeyFileRecord, Manifest};
use crate::grid::Grid;
use crate::registry::Registry;
use crate::vocabulary::Shard;

pub fn manifest(
    experiment: &Experiment,
    grid: &Grid,
    shard: Option<Shard>,
    registry: &Registry,
) -> Manifest {
    let key_files = grid.key_files.iter().map(|loaded| KeyFileRecord {
        name: loaded.name.to_string(),
        column: loaded.column.as_ref().map(ToString::to_string),
        distinct_keys: loaded.file.len(),
        digest: loaded.file.digest(),
    });
    let key_files =
        key_files.sorted_by(|a, b| (&a.name, &a.column).cmp(&(&b.name, &b.column))).collect_vec();
    let mut digest = Xxh3::with_seed(experiment.seed);
    digest.update(&experiment.trials.to_le_bytes());
    key_files.iter().for_each(|file| digest.update(file.digest.as_bytes()));
    grid.points.iter().for_each(|point| digest.update(point.settings.to_string().as_bytes()));
    let columns = registry.parameters().into_iter().map(|each| Column {
        name: each.name.into(),
        about: each.about.into(),
        unit: each.unit(),
    });
    let skipped = grid.skipped.iter().map(|((filter, reason), &count)| {
        format!("{count} {} of {filter}: {reason}", if count == 1 { "point" } else { "points" })
    });
    Manifest {
        grid: format!("{:016x}", digest.digest()),
        seed: Some(experiment.seed),
        shard,
        key_files,
        filters: registry.names().into_iter().map(String::from).collect(),
        parameters: columns.collect(),
        skipped: skipped.collect(),
        ..Manifest::here()
    }
}
