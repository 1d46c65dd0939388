//! Writes the experiment that measures a plan's shortlist.

use super::Needs;
use crate::experiment::{Draft, Given};
use crate::grid::probes_for_a_headline;
use crate::shapes::Candidate;
use crate::vocabulary::metrics::{
    BITS_PER_KEY, FP_RATE, INSERT_THROUGHPUT, LOOKUP_COST, LOOKUP_THROUGHPUT,
};
use crate::vocabulary::standard::{
    API, FILTER, HIT_RATIO, KEY_FILE, MEASURE, MORE_KEYS, OCCUPANCY, PROBES,
};
use crate::vocabulary::{ChartKind, Measure, Unit, rounded};

const OVERLOAD: [f64; 3] = [1.0, 1.02, 1.05];

/// Keeps the churn and overload sweeps out of the plan's main charts.
const AS_PLANNED: &str = r#"where = { measure = ["accuracy", "speed"], occupancy = 1 }"#;

const OVERLOAD_CHARTS: &str = r#"
[[chart]]
title = "Rejected keys, past the capacity"
x = "occupancy"
y = "insert_failure_rate"
y_scale = "linear"
where = { measure = "accuracy" }

[[chart]]
title = "False-positive rate, past the capacity"
x = "occupancy"
y = "fp_rate"
where = { measure = "accuracy" }"#;

const CHURN_CHART: &str = r#"
[[chart]]
title = "Swaps under churn, at the capacity"
x = "filter"
y = "swaps_per_insert"
where = { measure = "churn" }"#;

pub fn draft(needs: &Needs, shortlist: &[&Candidate<'_>], given: &Given, stress: bool) -> Draft {
    let mut draft = Draft::default();
    draft.flags(&given.top);
    if given.lacks("title") {
        draft.set("title", [needs.question()]);
    }
    // Large filters differ little from build to build, and take long to fill.
    let trials = given.trials().unwrap_or((30_000_000 / needs.capacity).clamp(3, 10) as u32);
    if given.lacks("trials") {
        draft.set("trials", [trials]);
    }
    if let Some(cost) = needs.fp_cost {
        draft.set("fp_cost", [Unit::Nanoseconds.exact(cost)]);
    }
    draft.set("recommend", [needs.aim().name()]);
    let churns = |candidate: &Candidate<'_>| stress && candidate.blueprint.removes;
    for candidate in shortlist {
        sweep(&mut draft, candidate, Measure::Accuracy, given, trials);
        if stress {
            draft.set(OCCUPANCY, OVERLOAD);
        }
        sweep(&mut draft, candidate, Measure::Speed, given, trials);
        // Only an absent key can be a false positive.
        draft.set(HIT_RATIO, [if needs.fp_cost.is_some() { 0.0 } else { 0.5 }]);
        if churns(candidate) {
            sweep(&mut draft, candidate, Measure::Churn, given, trials);
        }
    }
    charts(&mut draft, needs);
    if stress {
        draft.lines(OVERLOAD_CHARTS);
    }
    if shortlist.iter().any(|each| churns(each) && each.blueprint.slots.is_some()) {
        draft.lines(CHURN_CHART);
    }
    draft
}

fn sweep(
    draft: &mut Draft,
    candidate: &Candidate<'_>,
    measure: Measure,
    given: &Given,
    trials: u32,
) {
    draft.table("sweep").set(FILTER, [candidate.family.name]).set(MEASURE, [measure.name()]);
    candidate.given().for_each(|(name, value)| _ = draft.set(name, [value]));
    if !given.lacks(KEY_FILE) {
        // The members may use up the whole key file, so any further keys are derived.
        draft.set(MORE_KEYS, ["derived"]);
    }
    if measure.is_timed() {
        draft.flags(&given.sweep);
    } else {
        // At least one probe for each key, since the inserts take longer anyway.
        let per_key = rounded((candidate.blueprint.capacity as f64).clamp(1e5, 3e7), 1);
        let probes = probes_for_a_headline(candidate.fp_rate, trials).max(per_key);
        draft.flags(given.sweep_without(&[API])).set(PROBES, [probes]);
    }
}

fn charts(draft: &mut Draft, needs: &Needs) {
    let cost = needs.fp_cost.map(|_| LOOKUP_COST);
    for metric in cost.into_iter().chain([FP_RATE, LOOKUP_THROUGHPUT, INSERT_THROUGHPUT]) {
        // With neither a target nor a cost, all candidates are sized for the same memory.
        match needs.fp_target.or(needs.fp_cost) {
            Some(_) => draft
                .table("chart")
                .set("kind", [ChartKind::Frontier.traits().name])
                .set("x", [BITS_PER_KEY.name]),
            None => draft.table("chart").set("x", [FILTER]),
        };
        draft.set("y", [metric.name]).lines(AS_PLANNED);
    }
}
