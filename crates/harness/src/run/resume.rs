//! Matches the trials that a folder has with those that a grid asks for.

use std::cell::LazyCell;
use std::collections::HashMap;

use crate::failure::Result;
use crate::folder::{Columns, Configuration, Earlier, Folder, Manifest, id};
use crate::grid::Grid;
use crate::measure::Work;
use crate::summary::Labels;
use crate::vocabulary::{Settings, rounded};

/// Removes the earlier run's trials from `work`, and returns them with the new run's columns. Fails if
/// one of those trials is not in the grid, since the new run would drop it.
pub fn keep(
    earlier: Earlier,
    folder: &Folder,
    (grid, repeats): (&Grid, u32),
    columns: &mut Columns,
    work: &mut Work<'_>,
    manifest: &mut Manifest,
) -> Result<Vec<Configuration>> {
    let Earlier { manifest: old, mut configurations, .. } = earlier;
    columns.added = earlier.columns.added;
    if !old.other_machines.is_empty() {
        let failure = folder.holds("timings from several machines, which a run cannot add to");
        return Err(
            failure.help("to finish a partial merge of them, finish the shards and merge again")
        );
    }
    let by_id = LazyCell::new(|| {
        HashMap::<_, _>::from_iter(
            grid.points.iter().zip(0..).map(|(point, at)| (id(&point.settings), at)),
        )
    });
    let mut done = Vec::new();
    for each in &mut configurations {
        let settings = each.settings.under(&columns.parameters);
        let position = grid.points.binary_search_by(|point| point.settings.cmp(&settings)).ok();
        let position = position.or_else(|| by_id.get(each.stated_id.as_deref()?).copied());
        let is_same = |&position: &usize| {
            let point = &grid.points[position];
            is_same_but_for_rounding(&point.settings, &each.settings)
                && is_same_but_for_rounding(&point.built_under(&columns.built), &each.built)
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
        let point = &grid.points[position];
        (each.settings, each.built) = (point.settings.clone(), point.built_under(&columns.built));
        each.stated_id = None;
        // A histogram is a sum over all repeats, so if a row is lost, the configuration is measured again.
        if !each.swaps_add_up() {
            if !each.added.is_empty() {
                return Err(folder.holds(&format!(
                    "cells that were added to the trials of {}, which lack rows and must be measured again",
                    each.id()
                )));
            }
            each.trials.clear();
        }
        done.extend(each.trials.iter().map(|&(repeat, _)| (position, repeat)));
    }
    configurations.retain(|each| !each.trials.is_empty());
    work.skip(done.into_iter());
    if configurations.iter().any(|each| each.measure().is_timed()) {
        if !old.machine.times_like(&manifest.machine) && work.jobs().any(|(job, _)| job.is_timed())
        {
            return Err(folder.holds(&format!(
                "timings from another machine ({}), and this is {}",
                old.machine, manifest.machine
            )));
        }
        manifest.machine = old.machine.clone();
    }
    manifest.date = old.date.clone().or(manifest.date.take());
    manifest.mix_with(old.builds().cloned());
    Ok(configurations)
}

/// A spreadsheet saves numbers as displayed, so very large or small ones may keep only three digits.
fn is_same_but_for_rounding(ours: &Settings, saved: &Settings) -> bool {
    ours.iter().count() == saved.iter().count()
        && ours.iter().all(|(name, value)| match (value.number(), saved.number(name)) {
            (Some(ours), Some(saved)) if ours != saved && (ours.fract() != 0.0 || ours >= 1e11) => {
                (3..=15).any(|digits| rounded(ours, digits) == saved)
            }
            _ => saved.get(name) == Some(value),
        })
}
