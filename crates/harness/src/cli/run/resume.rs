//! Matches the trials that a folder has with those that a grid asks for.

use crate::failure::Result;
use crate::folder::{Columns, Configuration, Folder, Manifest};
use crate::grid::Grid;
use crate::measure::Work;
use crate::parameter::Measure;

/// Takes the earlier run's trials out of the work, and returns them under the new run's columns. It
/// is an error if one is not in the grid, since the run would drop it.
pub fn keep(
    (old, mut configurations): (Manifest, Vec<Configuration>),
    folder: &Folder,
    (grid, repeats): (&Grid, u32),
    columns: &Columns,
    work: &mut Work<'_>,
    manifest: &mut Manifest,
) -> Result<Vec<Configuration>> {
    if !old.other_machines.is_empty() {
        let failure = folder.holds("timings from several machines, which a run cannot add to");
        return Err(
            failure.help("to finish a partial merge of them, finish the shards and merge again")
        );
    }
    let mut done = Vec::new();
    for each in &mut configurations {
        let settings = each.settings.under(&columns.parameters);
        let position = grid.points.binary_search_by(|point| point.settings.cmp(&settings)).ok();
        let is_same = |&position: &usize| {
            settings.iter().count() == each.settings.iter().count()
                && grid.points[position].built_under(&columns.built).iter().eq(each.built.iter())
        };
        let extra = each.trials.iter().find(|(repeat, _)| !(1..=repeats).contains(repeat));
        let Some(position) = position.filter(is_same).filter(|_| extra.is_none()) else {
            let names: Vec<_> = each.settings.iter().map(|(name, _)| name).collect();
            let repeat = extra.unwrap_or(&each.trials[0]).0;
            let example = format!("repeat {repeat} of {}", old.describe(&each.settings, &names));
            return Err(folder.holds(&format!(
                "trials that this experiment does not ask for, such as {example}"
            )));
        };
        (each.settings, each.built) = (settings, each.built.under(&columns.built));
        // A histogram is a sum over the repeats, so one that has lost a row is counted again.
        if !each.swaps_add_up() {
            each.trials.clear();
        }
        done.extend(each.trials.iter().map(|&(repeat, _)| (position, repeat)));
    }
    configurations.retain(|each| !each.trials.is_empty());
    work.skip(done.into_iter());
    if configurations.iter().any(|each| each.measure() == Measure::Speed) {
        if !old.machine.times_like(&manifest.machine) && work.jobs().any(|(job, _)| job.is_timed())
        {
            return Err(folder.holds(&format!(
                "timings from another machine ({}), and this is {}",
                old.machine, manifest.machine
            )));
        }
        manifest.machine = old.machine.clone();
    }
    manifest.mix_with(old.builds().cloned());
    Ok(configurations)
}
