//! Takes an experiment through every stage, whether it comes from a file or from a command's flags.

mod dry_run;
mod manifest;
mod merge;
mod options;
mod resume;
mod show;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
pub use merge::merge;
pub use options::Options;
pub use show::{Output, show, with_answer};

use crate::console::say;
use crate::experiment::{Experiment, Source, check_names, presets};
use crate::failure::{Failure, Result};
use crate::folder::{Allowed, Columns, Folder, Journal, Manifest, Run, TrialCount};
use crate::grid::Grid;
use crate::interrupt;
use crate::measure::{Schedule, Work, looped_batches};
use crate::registry::Registry;

const MOST_WARNINGS: usize = 10;
/// Without a terminal for a progress bar, a run prints its expected time if the estimate exceeds this.
const LONG_SECONDS: f64 = 60.0;
const GO_ON: &str = "run the same command again, without --fresh, to go on";

pub fn file_or_preset(path: &Path, options: &Options, registry: &Registry) -> Result<()> {
    let (given, stem) =
        (path.to_string_lossy(), path.file_stem().unwrap_or_default().to_string_lossy());
    let source = match presets::find(&given).filter(|_| !path.is_file()) {
        Some(preset) => preset,
        None if path.exists() => Source::read(path)?,
        None => {
            let failure = Failure::input(format!("there is no file or preset `{given}`"));
            return Err(failure.suggest(&stem, presets::names()));
        }
    };
    let experiment = Experiment::parse(source, path.parent().unwrap_or(Path::new("")), registry)?;
    run(&experiment, Grid::expand(&experiment, registry)?, |_| stem.to_string(), options, registry)
}

/// Measures the grid, and prints and draws the results.
pub fn run(
    experiment: &Experiment,
    grid: Grid,
    name: impl Fn(&str) -> String,
    options: &Options,
    registry: &Registry,
) -> Result<()> {
    measure(experiment, grid, name, options, registry, |folder, run| {
        show(folder, run, options.format.into())
    })
}

/// Runs the trials that the folder lacks, and calls `then` with the whole run, unless this is a dry
/// run. `name` gives the default folder's name, from the digest of the grid.
pub fn measure(
    experiment: &Experiment,
    grid: Grid,
    name: impl Fn(&str) -> String,
    options: &Options,
    registry: &Registry,
    then: impl FnOnce(&Folder, &Run) -> Result<()>,
) -> Result<()> {
    let mut columns =
        Columns { parameters: registry.columns(), built: grid.built_columns(), added: Vec::new() };
    let settings = grid.points.iter().map(|point| &point.settings).collect_vec();
    check_names(&experiment.presentation, &experiment.source, &settings, &columns.built)?;
    let mut manifest = manifest::manifest(experiment, &grid, options, registry);
    let folder = options.folder(name(&manifest.grid));
    let (schedule, mut work) = (
        options.schedule(experiment.seed),
        Work::new(&grid.points, experiment.trials, options.shard),
    );
    let check_memory = |work: &Work<'_>| {
        work.jobs().flat_map(|(job, _)| &job.points).try_for_each(|point| {
            point.fits(experiment, registry, schedule.memory, options.max_ram)
        })
    };
    // Checked before `lock` creates the folder, so that a refused run leaves no empty folder behind.
    if !options.dry_run && !folder.path().exists() {
        check_memory(&work)?;
    }
    let _lock = if options.dry_run { None } else { Some(folder.lock()?) };

    let text = experiment.source.moved(&experiment.base, folder.path());
    let allowed = Allowed { fresh: options.fresh, mix_builds: options.mix_builds };
    let earlier = folder.earlier([experiment.source.text(), &text], &manifest, allowed)?;
    let kept = earlier.map(|earlier| {
        resume::keep(
            earlier,
            &folder,
            (&grid, experiment.trials),
            &mut columns,
            &mut work,
            &mut manifest,
        )
    });
    let kept = kept.transpose()?.unwrap_or_default();
    let (done, left) = (kept.iter().map(|each| each.trials.len() as u64).sum(), work.trials());
    manifest.trials = Some(TrialCount {
        planned: done + left,
        whole: grid.points.len() as u64 * u64::from(experiment.trials),
    });
    announce(&manifest);
    if options.dry_run {
        check_memory(&work).unwrap_or_else(|failure| say(failure.as_warning()));
        return dry_run::print(
            &folder,
            (grid.points.len(), done),
            &work,
            &schedule,
            options.format,
        );
    }
    check_memory(&work)?;

    manifest.looped_batches = looped_batches(&grid.points, schedule.memory);
    if options.fresh {
        folder.clear()?;
    }
    folder
        .describe(&text, &mut manifest)
        .and_then(|()| folder.save(&columns, &kept))
        .map_err(or_go_on)?;
    drop(kept);
    record(&folder, &grid, &columns, &work, &schedule, done).map_err(or_go_on)?;
    drop(work);
    drop(grid);
    let run = folder.open()?;
    if left > 0 {
        folder.save(&run.columns, &run.configurations).map_err(or_go_on)?;
    }
    then(&folder, &run)
}

pub fn announce_keys(file: &str, has_column: bool, distinct: u64) {
    let is_rows = !has_column && filterbench_rows::is_named_as_a_table(Path::new(file));
    let hint = if is_rows { ", each a whole row; --key-column picks fields" } else { "" };
    say(format!("{file}: {distinct} distinct keys{hint}"));
}

fn announce(manifest: &Manifest) {
    for file in &manifest.key_files {
        announce_keys(&file.name, file.column.is_some(), file.distinct_keys);
    }
    for skipped in manifest.skipped.iter().take(MOST_WARNINGS) {
        say(format!("warning: skipped {skipped}"));
    }
    if manifest.skipped.len() > MOST_WARNINGS {
        say("warning: skipped more points, which run.json lists");
    }
}

fn or_go_on(failure: Failure) -> Failure {
    failure.help(format!("the trials that ended are saved: once that is put right, {GO_ON}"))
}

/// Runs the work, and appends each trial to the folder, which already has `done` trials.
fn record(
    folder: &Folder,
    grid: &Grid,
    columns: &Columns,
    work: &Work<'_>,
    schedule: &Schedule,
    done: u64,
) -> Result<()> {
    let (journal, left) = (Arc::new(Journal::open(folder, columns)?), work.trials());
    if done > 0 {
        let rest = if left > 0 {
            format!("{left} to go")
        } else {
            "--fresh would measure them again".into()
        };
        say(format!("{} has {done} of the trials already; {rest}", folder.path().display()));
    }
    let progress = progress_bar(format!("{left} trials"));
    if progress.is_hidden() && work.estimated_seconds() > LONG_SECONDS {
        let time = dry_run::duration(schedule.forecast(work)?.seconds);
        say(format!("{left} trials to run, which may take about {time}"));
    }
    let (held, bar, path) =
        (journal.clone(), progress.clone(), folder.path().display().to_string());
    interrupt::on_signal(move |end| {
        let files = held.hold();
        bar.finish_and_clear();
        let saved = format!("{} of {} trials are saved in {path}", done + files.added, done + left);
        say(format!("stopped: {saved}\nhelp: {GO_ON}; `filterbench report` shows them"));
        end();
    });
    let result = schedule.run(work, &progress, |position, repeat, outcome| {
        let point = &grid.points[position];
        journal.add(
            [&point.settings, &point.built_under(&columns.built)],
            repeat,
            &outcome.counts,
            &outcome.swaps,
        )
    });
    progress.finish_and_clear();
    result
}

/// The bar is drawn on standard error, and only if that is a terminal.
fn progress_bar(message: String) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {elapsed}, about {eta} left");
    let progress = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(message);
    progress.enable_steady_tick(Duration::from_secs(1));
    progress
}
