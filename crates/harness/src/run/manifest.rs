//! Describes a run for its folder, before it starts.

use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

use super::Options;
use crate::experiment::Experiment;
use crate::folder::{Column, KeyFileRecord, Manifest};
use crate::grid::Grid;
use crate::registry::{Family, Registry};
use crate::shapes::{Curves, Profile};
use crate::vocabulary::ChartKind;

pub fn manifest(
    experiment: &Experiment,
    grid: &Grid,
    options: &Options,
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
    let skipped = grid.skipped.iter().map(|((filter, reason), &count)| {
        format!("{count} {} of {filter}: {reason}", if count == 1 { "point" } else { "points" })
    });
    let filters = grid.points.iter().map(|point| point.settings.filter()).dedup().collect_vec();
    let families =
        registry.families().iter().filter(|family| filters.contains(&family.name)).collect_vec();
    Manifest {
        about: families.iter().map(|family| (family.name.into(), family.about.into())).collect(),
        profiles: if experiment.presentation.recommend.is_empty() {
            Vec::new()
        } else {
            profiles(grid, registry)
        },
        models: curves(experiment, grid, families, registry),
        grid: format!("{:016x}", digest.digest()),
        seed: Some(experiment.seed),
        shard: options.shard,
        command: options.command.clone(),
        key_files,
        filters: registry.names().into_iter().map(String::from).collect(),
        parameters: registry.parameters().iter().map(Column::of).collect(),
        skipped: skipped.collect(),
        ..Manifest::here()
    }
}

fn profiles(grid: &Grid, registry: &Registry) -> Vec<Profile> {
    let points = grid.points.iter().unique_by(|point| Profile::identity(&point.settings));
    points
        .filter_map(|point| {
            Some(Profile::of(
                registry.family(point.settings.filter())?,
                &point.settings,
                &point.blueprint,
            ))
        })
        .collect()
}

/// The models' sizes at the largest capacity, if a chart draws them. The baseline comes first.
fn curves(
    experiment: &Experiment,
    grid: &Grid,
    mut families: Vec<&Family>,
    registry: &Registry,
) -> Option<Curves> {
    let presentation = &experiment.presentation;
    presentation.charts.iter().find(|chart| chart.kind == Some(ChartKind::Models))?;
    let is_baseline =
        |name| presentation.baseline.as_ref().is_some_and(|baseline| baseline.text == name);
    families.sort_by_key(|family| !is_baseline(family.name));
    Some(Curves::of(
        &families,
        grid.points.iter().map(|point| point.blueprint.capacity).max()?,
        registry,
    ))
}
