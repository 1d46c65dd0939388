//! Whether a row agrees with its model and with a published value, and meets its target.

use super::{Case, Summary, probed, rows, run, with};
use crate::summary::verdict;
use crate::vocabulary::Counts;

const PLAIN: &str = "filter=a measure=accuracy";

/// Two identical trials, which count as one binomial sample of `hits` in `probes`.
fn sample(hits: u64, probes: u64, predicted: Option<f64>) -> Vec<Counts> {
    with(vec![probed(hits / 2, probes / 2); 2], |trial| trial.predicted_fp_rate = predicted)
}

/// The verdicts on the first case's rate: whether it agrees with its model, and whether it meets its target.
fn verdicts(cases: Vec<Case<'_>>) -> (Option<bool>, Option<bool>) {
    let run = run("", cases);
    let summary = Summary::of(&run);
    let row = rows(&summary, "fp_rate")[0];
    (row.agrees_with_model, row.meets_target)
}

#[test]
fn level_is_one_percent_shared_among_all_the_tests() {
    // 10,000 hits are expected, give or take 99.5. The normal quantiles are 2.58 for one test, 2.81 for
    // two and 3.29 for ten.
    let agrees = |hits, others| {
        let other = (PLAIN, sample(10_000, 1_000_000, Some(0.01)));
        let first = (PLAIN, sample(hits, 1_000_000, Some(0.01)));
        verdicts([vec![first], vec![other; others]].concat()).0.unwrap()
    };
    assert_eq!(
        [9730, 9756, 10_246, 10_270].map(|hits| agrees(hits, 0)),
        [false, true, true, false]
    );
    assert_eq!([10_270, 10_296].map(|hits| agrees(hits, 1)), [true, false]);
    assert_eq!([10_316, 10_340].map(|hits| agrees(hits, 9)), [true, false]);
}

#[test]
fn target_is_missed_only_from_above_and_never_by_a_fill() {
    let meets = |settings, hits| verdicts(vec![(settings, sample(hits, 1_000_000, None))]).1;
    let accuracy =
        [5000, 10_246, 10_270].map(|hits| meets("measure=accuracy fp_target=0.01", hits));
    assert_eq!(accuracy, [Some(true), Some(true), Some(false)]);
    assert_eq!(meets("measure=fill fp_target=0.01", 20_000), None);
    assert_eq!(meets(PLAIN, 20_000), None);

    let run = run("", vec![("measure=accuracy fp_target=0.01", sample(0, 1000, None))]);
    assert_eq!(rows(&Summary::of(&run), "bits_per_key")[0].meets_target, None);
}

#[test]
fn nothing_is_confirmed_by_an_interval_that_reaches_a_quarter_beyond_it() {
    let of = |hits, probes| {
        verdicts(vec![("measure=accuracy fp_target=0.001", sample(hits, probes, Some(0.001)))])
    };
    // The exact 95% interval ends at 1.263 times 70 hits, and at 1.229 times 90.
    assert_eq!(of(70, 70_000), (None, None));
    assert_eq!(of(90, 90_000), (Some(true), Some(true)));
    assert_eq!(of(50, 100), (Some(false), Some(false)));
}

#[test]
fn three_uneven_trials_at_half_the_models_rate_are_inconclusive() {
    let trials = with([20, 110, 101].map(|hits| probed(hits, 15_000)).into(), |trial| {
        trial.predicted_fp_rate = Some(0.01)
    });
    let run = run("", vec![(PLAIN, trials)]);
    let summary = Summary::of(&run);
    let row = rows(&summary, "fp_rate")[0];
    assert_eq!(row.estimate.describe(row.metric), "0.5%");
    assert_eq!((row.agrees_with_model, verdict(&[row]).as_str()), (None, "inconclusive"));
}

#[test]
fn one_trial_condemns_a_filter_only_with_a_hundred_keys_for_each_hit() {
    let of = |members| {
        let trial = Counts {
            members: Some(members),
            predicted_fp_rate: Some(0.001),
            ..probed(500, 10_000)
        };
        verdicts(vec![("measure=accuracy fp_target=0.001", vec![trial])])
    };
    assert_eq!(of(50_000), (Some(false), Some(false)));
    assert_eq!(of(49_999), (None, None));
}

#[test]
fn filter_that_rejected_keys_may_exceed_its_model_as_far_as_unlike_members_would() {
    // -ln(1 - 0.4) is 0.511.
    let agrees = |settings, hits, failures| {
        let trials = sample(hits, 1_000_000, Some(0.4));
        verdicts(vec![(settings, with(trials, |trial| trial.failures = Some(failures)))]).0.unwrap()
    };
    let overloaded = [390_000, 450_000, 510_000, 515_000].map(|hits| agrees(PLAIN, hits, 1));
    assert_eq!(overloaded, [false, true, true, false]);
    assert!(!agrees(PLAIN, 450_000, 0));
    assert!(!agrees("measure=fill", 450_000, 1));
}

#[test]
fn model_that_is_one_but_for_its_rounding_agrees_with_all_hits() {
    let agrees = |predicted| verdicts(vec![(PLAIN, sample(1 << 40, 1 << 40, Some(predicted)))]).0;
    assert_eq!([1.0 - 1e-9, 1.0 - 1e-7].map(agrees), [Some(true), Some(false)]);
}

#[test]
fn low_rate_is_held_to_its_model_too() {
    let agrees = |hits| verdicts(vec![(PLAIN, sample(hits, 100_000_000, Some(1e-6)))]).0;
    assert_eq!([100, 140].map(agrees), [Some(true), Some(false)]);
}

#[test]
fn published_value_may_lie_its_tolerance_away_and_an_extreme_never_contradicts_it() {
    let agrees = |metric: &str, value: f64| {
        let experiment =
            format!("[[reference]]\nsource = 'a paper'\n{metric} = {value}\ntolerance = '2%'");
        let trials = with(sample(2, 100, None), |trial| {
            (trial.used_slots, trial.total_slots) = (Some(90), Some(100));
        });
        let run = run(&experiment, vec![("measure=fill", trials)]);
        rows(&Summary::of(&run), metric)[0].agrees_with_reference
    };
    let means = [0.87, 0.89, 0.91, 0.93].map(|value| agrees("load_factor", value).unwrap());
    assert_eq!(means, [false, true, true, false]);
    assert_eq!([0.91, 0.93].map(|value| agrees("lowest_load_factor", value)), [Some(true), None]);
}
