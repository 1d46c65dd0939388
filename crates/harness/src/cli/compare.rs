//! `filterbench compare`: the experiment that sets filters against each other, at an equal rate and
//! in equal memory.

use std::path::Path;

use clap::Arg;
use itertools::Itertools;

use super::flags::{self, Given};
use super::run::{Options, run};
use crate::experiment::{Draft, Experiment};
use crate::failure::{Failure, Result};
use crate::grid::Grid;
use crate::parameter::{Parameter, rounded, standard};
use crate::plan::memory_ranges;
use crate::registry::Registry;

pub const HELP: &str = "\
Each filter is set against the first. Parameters take lists and ranges, as in `filterbench sweep`.

Examples:
  filterbench compare --capacity 1M --fp-target 1%,0.1%
  filterbench compare --filter bloom,cuckoo --key-file ids.txt --api single";

const TARGETS: [&str; 3] = ["1%", "0.1%", "0.01%"];
/// With their repeats interleaved, these tell throughputs apart that differ by about 5%.
const TRIALS: u32 = 5;

const CHARTS: &str = r#"
[[chart]]
title = "False-positive rate in equal memory"
x = "bits_per_key"
y = "fp_rate"
where = { bits_budget = BITS_BUDGET }

[[chart]]
title = "Lookups against memory, at an equal rate"
x = "bits_per_key"
y = "lookup_throughput"
where = { fp_target = FP_TARGET }

[[chart]]
title = "Inserts against memory, at an equal rate"
x = "bits_per_key"
y = "insert_throughput"
where = { fp_target = FP_TARGET }"#;

pub fn arguments(registry: &Registry) -> Vec<Arg> {
    let shared = [
        "filter",
        "capacity",
        "fp_target",
        "bits_budget",
        "keys",
        "key_file",
        "key_column",
        "api",
        "hit_ratio",
    ];
    // An explicit shape would leave nothing to size.
    let is_offered = |each: &&Parameter| {
        shared.contains(&each.name) || (!standard::is_standard(each.name) && each.default.is_some())
    };
    let parameters = registry.parameters();
    let arguments = parameters.iter().filter(is_offered).map(flags::parameter).chain(flags::top());
    let explained = arguments.map(|argument| match argument.get_id().as_str() {
        "filter" => {
            argument.help(format!("The filters [default: {}]", registry.compared().join(",")))
        }
        "fp_target" => {
            argument.help(format!("The rates to compare at [default: {}]", TARGETS.join(",")))
        }
        "bits_budget" => argument.help(
            "The bits per key to compare in [default: what the first filter needs for each rate]",
        ),
        "trials" => argument.help(format!("Trials of each configuration [default: {TRIALS}]")),
        _ => argument,
    });
    explained.chain(flags::key_file_reading(registry)).collect()
}

pub fn compare(given: &Given, options: &Options, registry: &Registry) -> Result<()> {
    let sweep = |draft: &mut Draft| {
        draft.table("sweep").set("measure", ["accuracy", "speed"]);
        if given.lacks("filter") {
            draft.set("filter", registry.compared());
        }
        draft.flags(given.sweep_without(&standard::GOALS));
    };
    let at_equal_rate = |draft: &mut Draft| {
        sweep(draft);
        match given.get("fp_target") {
            Some(targets) => draft.flags([targets]),
            None => draft.set("fp_target", TARGETS),
        };
    };
    // Sizing the first half gives the budgets of the second.
    let mut draft = Draft::default();
    at_equal_rate(&mut draft);
    let half = Experiment::parse(draft.finish(), Path::new(""), registry)?;
    let filters =
        half.sweeps[0].pairs().into_iter().map(|(filter, _)| filter).dedup().collect_vec();
    if filters.len() < 2 {
        let failure = Failure::input(format!("there is nothing to compare {} with", filters[0]));
        return Err(failure.help("name two or more filters, as in --filter bloom,cuckoo"));
    }
    let sized = Grid::expand(&half, registry)?;
    let baseline = sized.points.iter().filter(|point| point.settings.word("filter") == filters[0]);
    let baseline = baseline.max_set_by_key(|point| point.blueprint.capacity);
    let Some(first) = baseline.first() else {
        let failure = Failure::input(sized.skipped.keys().join("; "));
        return Err(failure.help("the first filter is the baseline, so it must meet a target"));
    };
    let budgets = baseline.iter().map(|point| rounded(point.blueprint.bits_per_key(), 3));
    let of_each = filters.iter().filter_map(|&filter| {
        let is_it = |point: &&crate::grid::Point| point.settings.word("filter") == filter;
        Some((registry.family(filter)?, &sized.points.iter().find(is_it)?.settings))
    });
    let ranges = memory_ranges(&of_each.collect_vec(), first.blueprint.capacity);

    let mut draft = Draft::default();
    draft.flags(&given.top);
    if given.lacks("title") {
        let question = if given.lacks("filter") {
            "Bloom".into()
        } else {
            filters[..filters.len() - 1].join(", ")
        };
        let last = if given.lacks("filter") { "cuckoo" } else { filters[filters.len() - 1] };
        draft.set("title", [format!("{question} or {last}?")]);
    }
    if given.lacks("trials") {
        draft.set("trials", [TRIALS]);
    }
    draft.set("baseline", [filters[0]]);
    if !ranges.is_empty() {
        draft.set("notes", ranges);
    }
    at_equal_rate(&mut draft);
    sweep(&mut draft);
    match given.get("bits_budget") {
        Some(budgets) => draft.flags([budgets]),
        None => draft.set("bits_budget", budgets.sorted_by(f64::total_cmp).dedup()),
    };
    let both = Experiment::parse(draft.clone().finish(), Path::new(""), registry)?;
    let list = |name| {
        let values =
            both.sweeps.iter().filter_map(|sweep| sweep.axis(name)).flat_map(|axis| &axis.values);
        format!("[{}]", values.map(|(value, _)| value).format(", "))
    };
    draft.lines(
        &CHARTS
            .replace("FP_TARGET", &list("fp_target"))
            .replace("BITS_BUDGET", &list("bits_budget")),
    );
    let experiment = Experiment::parse(draft.finish(), Path::new(""), registry)?;
    let grid = Grid::with_keys(&experiment, registry, || Ok(sized.key_files))?;
    run(&experiment, grid, |digest| format!("compare-{}", &digest[..8]), options, registry)
}
