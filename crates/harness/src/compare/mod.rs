//! `filterbench compare`: writes and runs an experiment that compares filters at an equal rate and in equal
//! memory.

mod entry;

use std::path::Path;

use entry::{Entry, Workload};
use itertools::Itertools;

use crate::experiment::{Aim, Draft, Experiment, Given, Sweep};
use crate::failure::{Failure, Result};
use crate::grid::Grid;
use crate::registry::{Family, Registry};
use crate::run::{Options, run};
use crate::shapes::Goal;
use crate::vocabulary::standard::{BITS_BUDGET, FILTER, FP_TARGET, MEASURE};
use crate::vocabulary::{Measure, Role, Unit, in_words, rounded, standard};

pub const TARGETS: [&str; 3] = ["1%", "0.1%", "0.01%"];
/// With interleaved repeats, this many trials can tell apart throughputs that differ by about 5%.
pub const TRIALS: u32 = 5;

const KINDS: &str = "`blocked` and `split-block` are kinds of Bloom filter; `semi-sorted` and `windowed` are kinds of cuckoo filter.";

const CHARTS: &str = r#"
[[chart]]
kind = "models"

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
    let asked = as_asked(given, registry)?;
    let [by_rate, by_budget] = [&asked.sweeps[0], &asked.sweeps[asked.sweeps.len() - 1]];
    let filters = by_rate.pairs().into_iter().map(|(filter, _)| filter).dedup();
    let families = filters.filter_map(|filter| registry.family(filter)).collect_vec();
    if let [only] = families[..] {
        let failure = Failure::input(format!("there is nothing to compare {} with", only.name));
        return Err(failure.help("name two or more filters, as in --filter bloom,cuckoo"));
    }
    let sized = Grid::expand(&asked, registry)?;
    let workloads = Workload::all(given, by_rate, &sized);
    let enter = |goals: Vec<Goal>| Entry::all(&families, by_rate, &workloads, &goals, registry);

    let targets = numbers(by_rate, FP_TARGET);
    let (mut entries, mut refused) = enter(targets.iter().copied().map(Goal::Rate).collect());
    let baseline = entries
        .iter()
        .filter(|entry| entry.filter() == families[0].name)
        .max_set_by_key(|entry| entry.workload.capacity);
    if baseline.is_empty() {
        let failure = Failure::input(
            refused
                .iter()
                .map(|(filter, reason)| format!("{filter}: {reason}"))
                .unique()
                .join("; "),
        );
        return Err(failure.help("the first filter is the baseline, so it must meet a target"));
    }
    let budgets = match given.lacks(BITS_BUDGET) {
        true => baseline
            .iter()
            .map(|entry| budget_for(entry.bits_per_key))
            .sorted_by(f64::total_cmp)
            .dedup()
            .collect(),
        false => numbers(by_budget, BITS_BUDGET),
    };
    let in_budgets = enter(budgets.iter().copied().map(Goal::BitsPerKey).collect());
    let has_budgets = !in_budgets.0.is_empty();
    entries.extend(in_budgets.0);
    refused.extend(in_budgets.1);

    let mut draft = heading(given, &families, &workloads, &targets);
    let trials = given.trials().unwrap_or(TRIALS);
    entries.iter().for_each(|entry| entry.write(&mut draft, given, trials));
    let list = |values: &[f64]| {
        format!("[{}]", values.iter().map(|value| format!("{value:e}")).format(", "))
    };
    let charts =
        CHARTS.split_inclusive("\n\n").filter(|chart| has_budgets || !chart.contains(BITS_BUDGET));
    draft.lines(
        &String::from_iter(charts)
            .replace("FP_TARGET", &list(&targets))
            .replace("BITS_BUDGET", &list(&budgets)),
    );
    let experiment = Experiment::parse(draft.finish(), Path::new(""), registry)?;
    let mut grid = Grid::with_keys(&experiment, registry, || Ok(sized.key_files))?;
    refused.into_iter().for_each(|reason| *grid.skipped.entry(reason).or_default() += 1);
    run(&experiment, grid, |digest| format!("compare-{}", &digest[..8]), options, registry)
}

/// The flags as sweeps of the default shapes, which checks them: one for the targets, and one for any budgets.
fn as_asked(given: &Given, registry: &Registry) -> Result<Experiment> {
    let mut draft = Draft::default();
    draft.flags(&given.top);
    for goal in [given.get(FP_TARGET)].into_iter().chain(given.get(BITS_BUDGET).map(Some)) {
        draft.table("sweep").set(MEASURE, [Measure::Accuracy.name(), Measure::Speed.name()]);
        if given.lacks(FILTER) {
            draft.set(FILTER, registry.compared());
        }
        draft.flags(given.sweep.iter().filter(|flag| standard::role(flag.key) != Role::Goal));
        match goal {
            Some(flag) => draft.flags([flag]),
            None => draft.set(FP_TARGET, TARGETS),
        };
    }
    Experiment::parse(draft.finish(), Path::new(""), registry)
}

/// The bits per key to three digits, rounded up so that the filter that has them fits.
fn budget_for(bits_per_key: f64) -> f64 {
    let last_digit = 10_f64.powf(bits_per_key.log10().floor() - 2.0);
    rounded((bits_per_key / last_digit - 1e-9).ceil() * last_digit, 3)
}

fn numbers(sweep: &Sweep, name: &str) -> Vec<f64> {
    sweep
        .values(name)
        .filter_map(|value| value.number())
        .sorted_by(f64::total_cmp)
        .dedup()
        .collect()
}

/// The keys above the first sweep.
fn heading(given: &Given, families: &[&Family], workloads: &[Workload], targets: &[f64]) -> Draft {
    let mut draft = Draft::default();
    draft.flags(&given.top);
    if given.lacks("title") {
        let filters = match given.lacks(FILTER) {
            true => "Bloom or cuckoo".into(),
            false => in_words(families.iter().map(|family| family.name), "or"),
        };
        let listed = |unit: Unit, values: Vec<f64>| match values[..] {
            [first, _, _, .., last] => format!("{} to {}", unit.exact(first), unit.exact(last)),
            _ => in_words(values.iter().map(|&value| unit.exact(value)), "or"),
        };
        let keys = listed(
            Unit::Count,
            workloads
                .iter()
                .map(|each| each.capacity)
                .sorted()
                .dedup()
                .map(|keys| keys as f64)
                .collect(),
        );
        let rates = listed(Unit::Share, targets.iter().rev().copied().collect());
        let goal = if given.lacks(BITS_BUDGET) {
            format!(" at a false-positive rate of {rates}")
        } else {
            String::new()
        };
        let noun = if keys == "1" { "key" } else { "keys" };
        draft.set("title", [format!("{filters}, for {keys} {noun}{goal}?")]);
    }
    if given.lacks(FILTER) {
        draft.set("notes", [KINDS]);
    }
    if given.lacks("trials") {
        draft.set("trials", [TRIALS]);
    }
    let aims = [
        (given.lacks(BITS_BUDGET) || !given.lacks(FP_TARGET)).then_some(Aim::Memory),
        (!given.lacks(BITS_BUDGET)).then_some(Aim::Rate),
    ];
    draft
        .set("baseline", [families[0].name])
        .set("recommend", aims.into_iter().flatten().map(Aim::name));
    draft
}
