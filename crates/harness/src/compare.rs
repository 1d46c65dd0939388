//! `filterbench compare`: writes and runs an experiment that compares filters at an equal rate and in equal
//! memory.

use std::path::Path;

use itertools::Itertools;

use crate::experiment::{Draft, Experiment, Given};
use crate::failure::{Failure, Result};
use crate::grid::Grid;
use crate::plan::memory_ranges;
use crate::registry::Registry;
use crate::run::{Options, run};
use crate::vocabulary::standard::{BITS_BUDGET, FILTER, FP_TARGET, MEASURE};
use crate::vocabulary::{Measure, Role, rounded, standard};

pub const TARGETS: [&str; 3] = ["1%", "0.1%", "0.01%"];
/// With interleaved repeats, this many trials can tell apart throughputs that differ by about 5%.
pub const TRIALS: u32 = 5;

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

pub fn compare(given: &Given, options: &Options, registry: &Registry) -> Result<()> {
    let sweep = |draft: &mut Draft| {
        draft.table("sweep").set(MEASURE, [Measure::Accuracy.name(), Measure::Speed.name()]);
        if given.lacks(FILTER) {
            draft.set(FILTER, registry.compared());
        }
        draft.flags(given.sweep.iter().filter(|flag| standard::role(flag.key) != Role::Goal));
    };
    let at_equal_rate = |draft: &mut Draft| {
        sweep(draft);
        match given.get(FP_TARGET) {
            Some(targets) => draft.flags([targets]),
            None => draft.set(FP_TARGET, TARGETS),
        };
    };
    // Size the equal-rate sweep first: the baseline's sizes become the budgets of the equal-memory sweep.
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
    let baseline = sized.points.iter().filter(|point| point.settings.filter() == filters[0]);
    let baseline = baseline.max_set_by_key(|point| point.blueprint.capacity);
    let Some(first) = baseline.first() else {
        let failure = Failure::input(
            sized.skipped.keys().map(|(filter, reason)| format!("{filter}: {reason}")).join("; "),
        );
        return Err(failure.help("the first filter is the baseline, so it must meet a target"));
    };
    let budgets = baseline.iter().map(|point| rounded(point.blueprint.bits_per_key(), 3));
    let of_each = filters.iter().filter_map(|&filter| {
        let is_it = |point: &&crate::grid::Point| point.settings.filter() == filter;
        Some((registry.family(filter)?, &sized.points.iter().find(is_it)?.settings))
    });
    let ranges = memory_ranges(&of_each.collect_vec(), first.blueprint.capacity);

    let mut draft = Draft::default();
    draft.flags(&given.top);
    if given.lacks("title") {
        let question = if given.lacks(FILTER) {
            "Bloom".into()
        } else {
            filters[..filters.len() - 1].join(", ")
        };
        let last = if given.lacks(FILTER) { "cuckoo" } else { filters[filters.len() - 1] };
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
    match given.get(BITS_BUDGET) {
        Some(budgets) => draft.flags([budgets]),
        None => draft.set(BITS_BUDGET, budgets.sorted_by(f64::total_cmp).dedup()),
    };
    let both = Experiment::parse(draft.clone().finish(), Path::new(""), registry)?;
    let list = |name| {
        let values =
            both.sweeps.iter().filter_map(|sweep| sweep.axis(name)).flat_map(|axis| &axis.values);
        format!("[{}]", values.map(|(value, _)| value).format(", "))
    };
    draft.lines(
        &CHARTS.replace("FP_TARGET", &list(FP_TARGET)).replace("BITS_BUDGET", &list(BITS_BUDGET)),
    );
    let experiment = Experiment::parse(draft.finish(), Path::new(""), registry)?;
    let grid = Grid::with_keys(&experiment, registry, || Ok(sized.key_files))?;
    run(&experiment, grid, |digest| format!("compare-{}", &digest[..8]), options, registry)
}
