//! Which rows are compared, which one wins, and the total cost of a lookup.

use itertools::Itertools;

use super::{Case, Summary, probed, rows, run, timed, with};
use crate::summary::contests;
use crate::vocabulary::Counts;

/// Each contest as `metric: best ... worst`.
fn rankings(experiment: &str, cases: Vec<Case<'_>>) -> Vec<String> {
    let run = run(experiment, cases);
    let summary = Summary::of(&run);
    let filter = |&row: &usize| summary.rows[row].configuration.settings.filter();
    let contests = contests(&summary.rows).into_iter();
    contests
        .map(|each| format!("{}: {}", each.metric.name, each.ranking.iter().map(filter).join(" ")))
        .collect()
}

fn counted(bytes: u64, hits: u64) -> Vec<Counts> {
    with(vec![probed(hits, 100_000); 2], |trial| {
        trial.memory_bytes = Some(bytes);
        (trial.used_slots, trial.total_slots) = (Some(bytes), Some(10_000));
    })
}

#[test]
fn memory_is_ranked_at_a_target_rates_in_a_budget_and_loads_after_a_fill() {
    let of = |shared: &str| {
        let [a, b] = ["a", "b"].map(|filter| format!("filter={filter} {shared}"));
        rankings("", vec![(&a, counted(2000, 500)), (&b, counted(1000, 900))])
    };
    assert_eq!(of("measure=accuracy fp_target=0.01"), ["bits_per_key: b a"]);
    assert_eq!(of("measure=accuracy bits_budget=10"), ["fp_rate: a b"]);
    assert_eq!(of("measure=fill fp_target=0.01"), ["load_factor: a b"]);
    assert!(of("measure=accuracy").is_empty());
    assert!(of("measure=accuracy fp_target=0.01 occupancy=1.1").is_empty());
    assert!(of("measure=churn bits_budget=10").is_empty());
}

#[test]
fn filter_that_misses_its_target_or_rejects_keys_is_not_ranked() {
    let rejecting = with(counted(100, 500), |trial| trial.failures = Some(1));
    let cases = vec![
        ("filter=a fp_target=0.01 occupancy=1", counted(2000, 500)),
        ("filter=b fp_target=0.01 occupancy=1", counted(1000, 500)),
        ("filter=leaky fp_target=0.01 occupancy=1", counted(100, 5000)),
        ("filter=full fp_target=0.01 occupancy=1", rejecting),
    ];
    assert_eq!(rankings("", cases), ["bits_per_key: b a"]);
}

#[test]
fn only_filters_with_the_same_job_meet() {
    let cases = vec![
        ("filter=a measure=speed capacity=10", timed(3.0, 1.0)),
        ("filter=b measure=speed capacity=10 hashes=2 threads=1", timed(2.0, 1.0)),
        ("filter=c measure=speed capacity=10 threads=2", timed(1.0, 1.0)),
        ("filter=d measure=speed capacity=1", timed(1.0, 1.0)),
    ];
    assert_eq!(rankings("", cases), ["lookup_throughput: b a"]);
}

#[test]
fn each_row_is_set_against_the_baselines_best() {
    let cases = vec![
        ("filter=base measure=speed hashes=1", timed(20.0, 1.01)),
        ("filter=base measure=speed hashes=2", timed(10.0, 1.01)),
        ("filter=fast measure=speed", timed(5.0, 1.01)),
        ("filter=level measure=speed", timed(10.0, 1.01)),
        ("filter=base fp_target=0.01", counted(2000, 500)),
        ("filter=big fp_target=0.01", counted(4000, 500)),
        ("filter=small fp_target=0.01", counted(500, 500)),
    ];
    let run = run("baseline = 'base'", cases);
    let summary = Summary::of(&run);
    let outcomes = summary.rows.iter().filter_map(|row| {
        let (filter, versus) = (row.configuration.settings.filter(), row.versus()?);
        Some(format!("{filter} {:.2} {}", versus.ratio.value, versus.winner.unwrap_or("neither")))
    });
    assert_eq!(
        outcomes.collect_vec(),
        [
            "base 0.50 base",
            "fast 2.00 fast",
            "level 1.00 neither",
            "big 2.00 base",
            "small 0.25 small"
        ]
    );
}

const COSTLY: &str = "fp_cost = '1us'";

/// The `lookup_cost` of a filter with 10 ns lookups and a predicted rate of 1%, in a run with `others`.
fn cost(change: fn(&mut Counts), others: Vec<Case<'_>>) -> Option<f64> {
    let lookups = with(timed(10.0, 1.0), |trial| trial.predicted_fp_rate = Some(0.01));
    let timed = ("filter=a measure=speed hit_ratio=0", with(lookups, change));
    let run = run(COSTLY, [vec![timed], others].concat());
    let summary = Summary::of(&run);
    rows(&summary, "lookup_cost").first().map(|row| (100.0 * row.estimate.value).round() / 100.0)
}

#[test]
fn cost_takes_the_models_rate_unless_a_measurement_contradicts_it() {
    let beside = |settings, hits, predicted| {
        let trials = vec![Counts { predicted_fp_rate: predicted, ..probed(hits, 5000) }; 2];
        cost(|_| {}, vec![(settings, trials)])
    };
    assert_eq!(cost(|_| {}, vec![]), Some(20.0));
    assert_eq!(beside("filter=a measure=accuracy", 52, Some(0.01)), Some(20.0));
    assert_eq!(beside("filter=a measure=accuracy", 150, Some(0.01)), Some(40.0));
    assert_eq!(beside("filter=b measure=accuracy", 150, Some(0.01)), Some(20.0));
    assert_eq!(beside("filter=a measure=accuracy", 52, None), Some(20.4));
    // No hit in 10,000 probes leaves a rate of up to 0.037%.
    assert_eq!(beside("filter=a measure=accuracy", 0, None), Some(10.37));
}

#[test]
fn cost_takes_the_rate_that_was_measured_in_the_most_similar_way() {
    let near = ("filter=a measure=accuracy hit_ratio=0", vec![probed(100, 5000); 2]);
    let far =
        ("filter=a measure=churn hit_ratio=1 probes=5000 turnover=1", vec![probed(200, 5000); 2]);
    assert_eq!(cost(|_| {}, vec![near.clone(), far.clone()]), Some(30.0));
    assert_eq!(cost(|_| {}, vec![far, near]), Some(30.0));
}

#[test]
fn filter_that_failed_or_was_not_timed_has_no_cost() {
    let faults: [fn(&mut Counts); 5] = [
        |trial| trial.failures = Some(1),
        |trial| trial.false_negatives = Some(1),
        |trial| trial.looked_up = Some(0),
        |trial| trial.lookup_ns = Some(0),
        |trial| trial.predicted_fp_rate = None,
    ];
    assert_eq!(faults.map(|fault| cost(fault, vec![])), [None; 5]);
}

#[test]
fn costs_are_ranked_across_targets() {
    let case = |settings, nanoseconds, rate| {
        (settings, with(timed(nanoseconds, 1.0), |trial| trial.predicted_fp_rate = Some(rate)))
    };
    let cases = vec![
        case("filter=quick measure=speed fp_target=0.01", 1.0, 0.01),
        case("filter=exact measure=speed fp_target=0.001", 5.0, 0.001),
    ];
    assert_eq!(rankings(COSTLY, cases), ["lookup_cost: exact quick"]);
}
