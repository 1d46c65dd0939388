//! Joins the shards of one experiment into the run that one machine would have made.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Column, Columns, Configuration, Folder, Run, TrialCount};
use crate::failure::{Failure, Result};
use crate::machine::Machine;
use crate::vocabulary::standard::MACHINE;
use crate::vocabulary::{Shard, Unit, Value};

const FINISH: &str = "run those shards to their end, or merge what there is with --partial";

/// The merged run, and the folder that its experiment's paths are relative to. If `partial`, shards
/// may be missing or unfinished.
pub fn merge(folders: &[Folder], partial: bool, mix_builds: bool) -> Result<(Run, &Folder)> {
    let runs = folders.iter().map(|folder| Ok((folder, folder.open()?)));
    let mut runs: Vec<_> = runs.collect::<Result<_>>()?;
    check(&runs, partial, mix_builds)?;
    runs.sort_by_key(|(_, run)| shard_of(run).index);

    let is_timed = |each: &Configuration| each.measure().is_timed();
    let mut machines = Vec::<Machine>::new();
    for (_, run) in runs.iter().filter(|(_, run)| run.configurations.iter().any(is_timed)) {
        if !machines.iter().any(|known| known.times_like(&run.manifest.machine)) {
            machines.push(run.manifest.machine.clone());
        }
    }
    let names = |of: fn(&Columns) -> &Arc<[String]>| {
        runs.iter().flat_map(move |(_, run)| of(&run.columns).iter().cloned()).unique()
    };
    let columns = Columns {
        parameters: names(|columns| &columns.parameters)
            .chain((machines.len() > 1).then(|| MACHINE.into()))
            .collect(),
        built: names(|columns| &columns.built).sorted().collect(),
        added: runs.iter().flat_map(|(_, run)| run.columns.added.clone()).unique().collect(),
    };

    let mut merged = BTreeMap::<_, Configuration>::new();
    for (_, run) in &mut runs {
        let machine = machines.iter().position(|known| known.times_like(&run.manifest.machine));
        for mut each in std::mem::take(&mut run.configurations) {
            (each.settings, each.built) =
                (each.settings.under(&columns.parameters), each.built.under(&columns.built));
            if is_timed(&each) {
                each.settings
                    .set(MACHINE, machine.map(|position| Value::Number(position as f64 + 1.0)));
            }
            match merged.get_mut(&each.settings) {
                Some(known) => known.absorb(each),
                None => _ = merged.insert(each.settings.clone(), each),
            }
        }
    }
    let builds = runs.iter().flat_map(|(_, run)| run.manifest.builds()).cloned().collect_vec();
    let (folder, mut run) = runs.swap_remove(0);
    let manifest = &mut run.manifest;
    manifest.shard = None;
    manifest.trials = manifest.trials.map(|size| TrialCount { planned: size.whole, ..size });
    manifest.mix_with(builds);
    machines.first().into_iter().for_each(|timing| manifest.machine = timing.clone());
    if machines.len() > 1 {
        manifest.parameters.push(Column {
            name: MACHINE.into(),
            about: MACHINE.into(),
            unit: Unit::Count,
            counted: None,
        });
        manifest.other_machines = machines.split_off(1);
    }
    Ok((Run { columns, configurations: merged.into_values().collect(), ..run }, folder))
}

fn shard_of(run: &Run) -> Shard {
    run.manifest.shard.unwrap_or(Shard { index: 1, count: 1 })
}

/// Names every shard that is foreign, repeated, missing or unfinished.
fn check(runs: &[(&Folder, Run)], partial: bool, mix_builds: bool) -> Result<()> {
    let name = |folder: &Folder| folder.0.display().to_string();
    let kind = |run: &Run| {
        (
            run.manifest.grid.clone(),
            run.manifest.shard.map(|shard| shard.count),
            run.manifest.build.id.clone(),
        )
    };
    let kinds = runs.iter().counts_by(|(_, run)| kind(run));
    // The most common kind of shard is the model, and shards that differ from it are foreign.
    let shards = runs.iter().rev().filter(|(_, run)| run.manifest.shard.is_some());
    let Some((model_folder, model)) = shards.max_by_key(|(_, run)| kinds[&kind(run)]) else {
        return Err(Failure::input("none of these folders is a shard")
            .help("`filterbench run EXPERIMENT --shard 1/4` makes one"));
    };
    let (count, mut faults, mut helps, mut found) =
        (shard_of(model).count, Vec::new(), Vec::new(), BTreeMap::new());
    for (folder, run) in runs {
        let foreign = match (run.manifest.difference(&model.manifest), run.manifest.shard) {
            (_, None) => Some("a run that is not a shard".into()),
            (Some(what), _) => Some(what),
            _ if run.manifest.grid != model.manifest.grid => Some("another experiment".into()),
            (_, Some(shard)) if shard.count != count => {
                Some(format!("a split into {} shards", shard.count))
            }
            _ if run.manifest.build != model.manifest.build && !mix_builds => {
                helps.push("if the builds have the same filters and measures, add --mix-builds");
                Some("another build".into())
            }
            _ => None,
        };
        let shard = shard_of(run);
        if let Some(what) = foreign {
            faults.push(format!(
                "{} is foreign beside {}: it is from {what}",
                name(folder),
                name(model_folder)
            ));
        } else if let Some(other) = found.insert(shard.index, folder) {
            faults.push(format!(
                "shard {shard} is repeated: in {} and in {}",
                name(other),
                name(folder)
            ));
        } else if run.missing() > 0 && !partial {
            faults.push(format!(
                "shard {shard} in {} is unfinished: it lacks {} trials",
                name(folder),
                run.missing()
            ));
            helps.push(FINISH);
        }
    }
    let missing = (1..=count).filter(|index| !found.contains_key(index)).collect_vec();
    if !missing.is_empty() && !partial {
        let listed = missing.iter().take(50).map(|index| format!("{index}/{count}")).join(", ");
        faults.push(format!(
            "{} missing: {listed}{}",
            if missing.len() == 1 {
                "a shard is".into()
            } else {
                format!("{} shards are", missing.len())
            },
            if missing.len() > 50 { ", ..." } else { "" }
        ));
        helps.push(FINISH);
    }
    match faults.is_empty() {
        true => Ok(()),
        false => Err(helps.into_iter().unique().fold(
            Failure::input(format!("cannot merge:\n  {}", faults.join("\n  "))),
            Failure::help,
        )),
    }
}
