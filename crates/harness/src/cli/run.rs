//! `filterbench run`: takes an experiment through every stage.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

use super::say;
use crate::chart;
use crate::experiment::{Experiment, Source, presets};
use crate::failure::{Failure, Result};
use crate::folder::{Column, Configuration, Folder, KeyFileRecord, Manifest};
use crate::grid::Grid;
use crate::measure::Schedule;
use crate::parameter::Settings;
use crate::registry::Registry;
use crate::report::Format;

#[derive(clap::Args)]
pub struct Options {
    /// The folder for the results [default: runs/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many counted trials to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Replace the results in the folder, even those of another experiment
    #[arg(long)]
    fresh: bool,
    /// How to print the results
    #[arg(long, default_value = "table")]
    pub format: Format,
}

impl Options {
    /// The name of an option that was given, and that matters only if something is measured.
    pub fn first_given(&self) -> Option<&'static str> {
        let options =
            [("out", self.out.is_some()), ("jobs", self.jobs.is_some()), ("fresh", self.fresh)];
        options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }
}

pub fn file_or_preset(path: &Path, options: &Options, registry: &Registry) -> Result<()> {
    let given = path.to_string_lossy();
    let source = match presets::find(&given).filter(|_| !path.is_file()) {
        Some(preset) => preset,
        None if path.exists() => Source::read(path)?,
        None => {
            let failure = Failure::input(format!("there is no file or preset `{given}`"));
            return Err(failure.suggest(
                &path.file_stem().unwrap_or_default().to_string_lossy(),
                presets::names(),
            ));
        }
    };
    let experiment = Experiment::parse(source, path.parent().unwrap_or(Path::new("")), registry)?;
    run(
        &experiment,
        &Grid::expand(&experiment, registry)?,
        |_| path.file_stem().unwrap_or_default().to_string_lossy().into(),
        options,
        registry,
    )
}

/// Measures the grid, and prints and draws the results.
pub fn run(
    experiment: &Experiment,
    grid: &Grid,
    name: impl Fn(&str) -> String,
    options: &Options,
    registry: &Registry,
) -> Result<()> {
    super::report(&measure(experiment, grid, name, options, registry)?, options.format)
}

/// `name` gives the default folder's name, from the digest of the grid.
pub fn measure(
    experiment: &Experiment,
    grid: &Grid,
    name: impl Fn(&str) -> String,
    options: &Options,
    registry: &Registry,
) -> Result<Folder> {
    let built = grid.built_columns();
    chart::check_names(
        &experiment.presentation,
        &experiment.source,
        &grid.points.iter().map(|point| &point.settings).collect_vec(),
        &built,
    )?;
    let manifest = manifest(experiment, grid, registry);
    let folder = Folder::at(
        options.out.clone().unwrap_or_else(|| Path::new("runs").join(name(&manifest.grid))),
    );
    let _lock = folder.claim(&experiment.source, &manifest, options.fresh)?;
    manifest
        .key_files
        .iter()
        .for_each(|file| say(format!("{}: {} distinct keys", file.name, file.distinct_keys)));
    manifest.skipped.iter().for_each(|skipped| say(format!("warning: skipped {skipped}")));

    let cores = crate::machine::cores();
    // More threads than this only take turns, and each holds a filter.
    let jobs = options.jobs.map_or(cores, usize::from).min(8 * cores);
    let trials = grid.points.len() as u64 * u64::from(experiment.trials);
    let progress = progress_bar(format!("{trials} trials"));
    let measured = Schedule { seed: experiment.seed, trials: experiment.trials, jobs }
        .run(&grid.points, &progress);
    progress.finish_and_clear();

    let configurations = grid.points.iter().zip(measured?).map(|(point, measured)| {
        let mut shape = Settings::empty(Arc::clone(&built));
        point
            .built()
            .for_each(|(name, value)| shape.set(&format!("built_{name}"), Some(value.into())));
        Configuration {
            settings: point.settings.clone(),
            built: shape,
            trials: measured.trials.into_iter().collect(),
            swaps: measured.swaps,
        }
    });
    folder.save(&experiment.text_in(folder.path()), manifest, &configurations.collect_vec())?;
    Ok(folder)
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(message: String) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {elapsed}, about {eta} left");
    let progress = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(message);
    progress.enable_steady_tick(Duration::from_secs(1));
    progress
}

fn manifest(experiment: &Experiment, grid: &Grid, registry: &Registry) -> Manifest {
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
    let skipped = grid.skipped.iter().map(|(reason, &count)| {
        format!("{count} {} of {reason}", if count == 1 { "point" } else { "points" })
    });
    let filters = registry.names().into_iter().map(String::from).collect();
    Manifest::new(
        format!("{:016x}", digest.digest()),
        key_files,
        filters,
        columns.collect(),
        skipped.collect(),
    )
}
