//! The findings, on runs whose counts are written by hand.

use itertools::Itertools;

use super::Answer;
use crate::summary::Summary;
use crate::summary::tests::{probed, run, timed, with};
use crate::vocabulary::Counts;

/// The failures and the findings, a line for each.
fn lines(experiment: &str, cases: Vec<(String, Vec<Counts>)>) -> Vec<String> {
    let run = run(
        experiment,
        cases.iter().map(|(settings, trials)| (settings.as_str(), trials.clone())).collect(),
    );
    let summary = Summary::of(&run);
    let answer = Answer::of(&summary);
    let findings =
        answer.findings.into_iter().flat_map(|each| [each.text].into_iter().chain(each.details));
    answer.failures.into_iter().chain(findings).collect()
}

/// Two trials of a million keys in `bits` bits each, with this rate.
fn counted(bits: f64, rate: f64) -> Vec<Counts> {
    with(vec![probed((rate * 1e9) as u64, 1_000_000_000); 2], |trial| {
        trial.memory_bytes = Some((125_000.0 * bits) as u64)
    })
}

/// What is said of a rate that has these values, in percent, at 1, 2, 3 and more bits.
fn course(percents: &[f64]) -> String {
    let case = |(bits, percent): (u32, &f64)| {
        (
            format!("filter=a measure=accuracy fingerprint_bits={bits}"),
            counted(10.0, percent / 100.0),
        )
    };
    let lines = lines("[[chart]]\ny = 'fp_rate'", (1..).zip(percents).map(case).collect());
    lines[0].strip_prefix("For `a`, the false-positive rate by `fingerprint_bits` ").unwrap().into()
}

#[test]
fn trend_tells_a_steady_factor_a_level_stretch_and_a_turn() {
    for (percents, words) in [
        (
            &[17.0, 16.0, 8.0, 4.0, 2.0, 1.0][..],
            "halves with each further bit, from 16.0% at 2 to 1.00% at 6.",
        ),
        (
            &[10.0, 6.0, 3.6, 2.16],
            "falls by about 40% with each further bit, from 10.0% at 1 to 2.16% at 4.",
        ),
        (
            &[30.0, 80.0, 95.0, 95.2, 95.3],
            "rises from 30.0% at 1 to 95.0% at 3, and nearly stops rising there (95.3% at 5).",
        ),
        (&[5.0, 5.0, 5.0, 9.0], "stays at about 5.00% up to 3, then rises to 9.00% at 4."),
        (
            &[9.0, 2.0, 1.0, 3.0],
            "falls from 9.00% at 1 to 1.00% at 3, and then rises to 3.00% at 4.",
        ),
        (&[1.0, 3.0, 2.0, 4.0], "rises unevenly from 1.00% at 1 to 4.00% at 4."),
        (&[2.0, 4.0, 1.0, 3.0], "goes up and down, between 1.00% at 3 and 4.00% at 2."),
        (&[2.0, 2.01, 2.0], "stays at about 2.01% from 1 to 3."),
        // Each step is under 1%, but none is smaller than the others.
        (&[50.0, 50.4, 50.8, 51.2, 51.6], "rises from 50.0% at 1 to 51.6% at 5."),
    ] {
        assert_eq!(course(percents), words);
    }
}

#[test]
fn noise_is_no_trend_and_a_timing_names_its_calls() {
    let case = |(slots, time)| {
        (
            format!("filter=a measure=speed bucket_size={slots} api=single hit_ratio=0"),
            timed(time, 1.5),
        )
    };
    assert_eq!(
        lines("", [(2, 10.0), (3, 12.5)].map(case).into()),
        [
            "For `a`, the speed of lookups by `bucket_size` (one key a call, 0% of lookups hit) shows no clear change between 100M/s at 2 and 80.0M/s at 3."
        ]
    );
}

fn sized(filter: &str, job: &str, bits: f64, rate: f64) -> (String, Vec<Counts>) {
    (format!("filter={filter} measure=accuracy capacity=1000000 {job}"), counted(bits, rate))
}

#[test]
fn leader_is_named_at_each_target_and_not_counted_again_for_each_occupancy() {
    let mut cases = Vec::new();
    for (target, a, b) in [(0.01, 9.0, 10.0), (0.001, 14.0, 14.1), (0.0001, 20.0, 15.0)] {
        let job = format!("fp_target={target} occupancy=1");
        cases.extend([sized("a", &job, a, target), sized("b", &job, b, target)]);
    }
    let emptier = "fp_target=0.01 occupancy=0.5";
    cases.extend([sized("a", emptier, 18.0, 0.001), sized("b", emptier, 20.0, 0.001)]);
    assert_eq!(
        lines("[[chart]]\nx = 'bits_per_key'\ny = 'false_negatives'", cases),
        [
            "Which of `b` and `a` needs the least memory (sized for 1M keys)?",
            "`b` at fp_target 0.01%: 15.0 bits/key, 25% less than `a`",
            "they are level at fp_target 0.1%",
            "`a` at fp_target 1%: 9.00 bits/key, 10% less than `b`",
        ]
    );
}

#[test]
fn explicit_shape_competes_in_a_budget_that_it_keeps_to() {
    let with_guest = |bits, rate| {
        let cases = vec![
            sized("a", "bits_budget=13", 13.0, 0.002),
            sized("guest", "fingerprint_bits=13", bits, rate),
        ];
        lines("", cases).into_iter().find(|line| line.contains("less than"))
    };
    assert_eq!(with_guest(12.6, 0.001).unwrap(), "`guest`: 0.100%, 50% less than `a`");
    assert_eq!(with_guest(12.6, 0.004).unwrap(), "`a`: 0.200%, 50% less than `guest`");
    // It takes too much memory to compete, or too little to be beaten fairly.
    assert_eq!([with_guest(13.5, 0.001), with_guest(8.0, 0.03)], [None, None]);
}

#[test]
fn failures_are_named_from_the_gravest_down_and_win_nothing() {
    let faulty = |filter, change: fn(&mut Counts)| {
        let (settings, trials) = sized(filter, "fp_target=0.01", 5.0, 0.01);
        (settings, with(trials, change))
    };
    let cases = vec![
        faulty("full", |trial| trial.failures = Some(20_000)),
        faulty("leaky", |trial| trial.false_positives = Some(30_000_000)),
        faulty("lossy", |trial| trial.false_negatives = Some(1)),
        sized("large", "fp_target=0.01", 20.0, 0.01),
        sized("small", "fp_target=0.01", 10.0, 0.01),
    ];
    let lines = lines("", cases);
    assert_eq!(
        lines.iter().take(3).collect_vec(),
        [
            "LOST KEYS: `lossy` did not find keys that it had accepted. Do not rely on it.",
            "INSERTS FAILED: `full` rejected 2.00% of its keys, within its capacity.",
            "MISSES ITS TARGET: `leaky` has a rate of 3.00%, for a target of 1%.",
        ]
    );
    assert_eq!(lines[4], "`small`: 10.0 bits/key, 50% less than `large`");
}
