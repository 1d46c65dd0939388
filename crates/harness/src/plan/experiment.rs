//! Writes the experiment that measures a plan's shortlist.

use super::candidate::Candidate;
use super::{Needs, listing};
use crate::experiment::{Draft, Given};
use crate::vocabulary::metrics::{
    BITS_PER_KEY, FP_RATE, INSERT_THROUGHPUT, LOOKUP_COST, LOOKUP_THROUGHPUT,
};
use crate::vocabulary::standard::{
    API, FILTER, HIT_RATIO, KEY_FILE, MEASURE, MORE_KEYS, OCCUPANCY, PROBES,
};
use crate::vocabulary::{ChartKind, Measure, Unit, bytes, rounded};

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
        draft.set("title", [format!("Which filter for {needs}?")]);
    }
    if given.lacks("trials") {
        // Large filters differ little from build to build, and take long to fill.
        draft.set("trials", [(30_000_000 / needs.capacity).clamp(3, 10)]);
    }
    if let Some(cost) = needs.fp_cost {
        draft.set("fp_cost", [Unit::Nanoseconds.exact(cost)]);
    }
    draft.set("notes", shortlist.iter().map(|candidate| note(candidate)));
    let churns = |candidate: &Candidate<'_>| stress && candidate.blueprint.removes;
    for candidate in shortlist {
        sweep(&mut draft, candidate, Measure::Accuracy, given);
        if stress {
            draft.set(OCCUPANCY, OVERLOAD);
        }
        sweep(&mut draft, candidate, Measure::Speed, given);
        // Only an absent key can be a false positive.
        draft.set(HIT_RATIO, [if needs.fp_cost.is_some() { 0.0 } else { 0.5 }]);
        if churns(candidate) {
            sweep(&mut draft, candidate, Measure::Churn, given);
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

fn sweep(draft: &mut Draft, candidate: &Candidate<'_>, measure: Measure, given: &Given) {
    draft.table("sweep").set(FILTER, [candidate.family.name]).set(MEASURE, [measure.name()]);
    candidate.given().for_each(|(name, value)| _ = draft.set(name, [value]));
    if !given.lacks(KEY_FILE) {
        // The members may use up the whole key file, so any further keys are derived.
        draft.set(MORE_KEYS, ["derived"]);
    }
    if measure.is_timed() {
        draft.flags(&given.sweep);
    } else {
        // Enough probes for a few hundred hits, and at least one per key: the inserts take longer anyway.
        let probes = (300.0 / candidate.fp_rate).max(candidate.blueprint.capacity as f64);
        draft.flags(given.sweep_without(&[API])).set(PROBES, [rounded(probes.clamp(1e5, 3e7), 1)]);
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

fn note(candidate: &Candidate<'_>) -> String {
    let fill = match candidate.load_factor() {
        Some(load) => format!(
            ", a load of {}, and {} of headroom before inserts fail",
            Unit::Share.approximate(load, 3),
            listing::headroom(candidate)
        ),
        None => String::new(),
    };
    format!(
        "{}: {}, a predicted rate of {}{fill}.{}",
        listing::name(candidate),
        bytes(candidate.blueprint.memory_bytes),
        Unit::Share.approximate(candidate.fp_rate, 3),
        candidate.rust().map(|rust| format!(" `{rust}`")).unwrap_or_default()
    )
}
