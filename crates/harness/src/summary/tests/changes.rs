//! The verdicts that `diff` gives on two runs.

use super::{Case, Run, Summary, probed, run, timed, with};
use crate::summary::changes;
use crate::vocabulary::Counts;

const SPEED: &str = "filter=a measure=speed";

/// Each change as `metric verdict`, and how many configurations are only in the old and only in the new run.
fn differences(old: &Run, new: &Run) -> (Vec<String>, [usize; 2]) {
    let (old, new) = (Summary::of(old), Summary::of(new));
    let (changes, unmatched) = changes(&old, &new, 0.1);
    let lines =
        changes.iter().map(|each| format!("{} {}", each.new.metric.name, each.verdict.name()));
    (lines.collect(), unmatched)
}

fn verdicts(old: Vec<Case<'_>>, new: Vec<Case<'_>>) -> Vec<String> {
    differences(&run("", old), &run("", new)).0
}

#[test]
fn verdict_follows_from_where_the_interval_lies_beside_the_threshold() {
    let of = |nanoseconds, spread| {
        verdicts(vec![(SPEED, timed(10.0, spread))], vec![(SPEED, timed(nanoseconds, spread))])
            .remove(0)
            .replace("lookup_throughput ", "")
    };
    let steady = [9.0, 9.2, 10.9, 11.1].map(|nanoseconds| of(nanoseconds, 1.001));
    assert_eq!(steady, ["improvement", "ok", "ok", "regression"]);
    let noisy = [9.0, 10.9, 11.1].map(|nanoseconds| of(nanoseconds, 1.2));
    assert_eq!(noisy, ["ok", "ok", "unclear"]);
}

#[test]
fn intervals_widen_with_the_number_of_values_that_have_noise() {
    // The standard error is 0.0162 and the excess 0.0531: t is 3.28 on 4 degrees of freedom, between the
    // quantiles of one test (2.78) and of two (3.50).
    let first = |other_old: Vec<Counts>, other_new| {
        let other = "filter=b measure=speed";
        let old = vec![(SPEED, timed(10.0, 1.02)), (other, other_old)];
        verdicts(old, vec![(SPEED, timed(11.6, 1.02)), (other, other_new)]).remove(0)
    };
    let (exact, noisy) = (|| timed(5.0, 1.0), || timed(5.0, 1.1));
    assert_eq!(first(exact(), exact()), "lookup_throughput regression");
    assert_eq!(first(exact(), noisy()), "lookup_throughput unclear");
    assert_eq!(first(noisy(), exact()), "lookup_throughput unclear");
}

#[test]
fn any_further_lost_key_is_a_regression_and_two_zeros_are_no_change() {
    let lost = |keys| {
        let trials = with(vec![probed(0, 100)], |trial| trial.false_negatives = Some(keys));
        vec![("measure=churn", trials)]
    };
    assert_eq!(verdicts(lost(0), lost(1)), ["false_negatives regression"]);
    assert_eq!(verdicts(lost(100), lost(101)), ["false_negatives regression"]);
    assert_eq!(verdicts(lost(100), lost(100)), ["false_negatives ok"]);
    assert_eq!(verdicts(lost(1), lost(0)), ["false_negatives improvement"]);
    assert!(verdicts(lost(0), lost(0)).is_empty());
}

#[test]
fn load_counts_only_after_a_fill_and_memory_everywhere_but_under_churn() {
    let of = |settings| {
        let case = |used, bytes| {
            let trials = with(vec![probed(0, 100); 2], |trial| {
                (trial.used_slots, trial.total_slots) = (Some(used), Some(100));
                trial.memory_bytes = Some(bytes);
            });
            vec![(settings, trials)]
        };
        verdicts(case(95, 1200), case(80, 1000))
    };
    assert_eq!(of("measure=fill"), ["load_factor regression", "bits_per_key improvement"]);
    assert_eq!(of("measure=accuracy"), ["bits_per_key improvement"]);
    assert!(of("measure=churn").is_empty());
}

#[test]
fn timings_are_set_against_those_of_a_like_machine_and_counts_against_any() {
    let counted = || ("filter=a measure=fill", vec![probed(0, 100); 2]);
    let new = run("", vec![counted(), (SPEED, timed(10.0, 1.001))]);
    let mut elsewhere = run("", vec![counted(), (SPEED, timed(1.0, 1.001))]);
    elsewhere.manifest.machine.cpu += " mark II";
    assert_eq!(
        differences(&elsewhere, &new).0,
        ["bits_per_key ok", "lookup_throughput another machine"]
    );

    let mut both = run(
        "",
        vec![
            ("filter=a measure=speed machine=1", timed(1.0, 1.001)),
            ("filter=a measure=speed machine=2", timed(20.0, 1.001)),
        ],
    );
    both.manifest.machine = elsewhere.manifest.machine.clone();
    both.manifest.other_machines.push(new.manifest.machine.clone());
    assert_eq!(differences(&both, &new).0, ["lookup_throughput improvement"]);
}

#[test]
fn configurations_that_one_run_lacks_are_counted() {
    let of = |settings: &[&'static str]| {
        run("", settings.iter().map(|&settings| (settings, vec![probed(1, 100)])).collect())
    };
    let old = of(&["filter=a", "filter=b", "filter=b hashes=2"]);
    let new = of(&["filter=a", "filter=b hashes=3", "filter=c", "filter=d"]);
    assert_eq!(differences(&old, &new).1, [2, 3]);
}
