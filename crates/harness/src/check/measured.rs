//! The checks that are ordinary sweeps, with a verdict on their counts.

use std::sync::Mutex;

use indicatif::ProgressBar;

use super::candidate::{Candidate, Stop, Verdict, failed};
use crate::grid::Point;
use crate::machine::{available_memory, cores};
use crate::measure::{Outcome, Schedule, Work};
use crate::summary::Sample;
use crate::vocabulary::standard::FP_TARGET;
use crate::vocabulary::{Counts, Unit};

/// Tiny, odd, and on both sides of a power of two, where sizing and addressing tend to go wrong.
const CAPACITIES: &str = "capacity = [1, 2, 7, 100, 1000, 4095, 4097, 10007]";
/// The chance that a correct filter fails one test of its rate.
const SIGNIFICANCE: f64 = 1e-5;

fn measure(
    candidate: &Candidate<'_>,
    lines: &str,
    trials: u32,
) -> Result<Vec<(Point, Vec<Counts>)>, Stop> {
    let points = candidate.points(lines)?;
    let schedule = Schedule { seed: 1, jobs: cores(), memory: available_memory() };
    let counts = Mutex::new(vec![vec![Counts::default(); trials as usize]; points.len()]);
    let record = |position: usize, repeat: u32, outcome: Outcome| {
        counts.lock().expect("recording does not panic")[position][repeat as usize - 1] =
            outcome.counts;
        Ok(())
    };
    schedule
        .run(&Work::new(&points, trials, None), &ProgressBar::hidden(), record)
        .map_err(|failure| failed(failure.cause()))?;
    Ok(points.into_iter().zip(counts.into_inner().expect("recording does not panic")).collect())
}

fn total(trials: &[Counts], read: fn(&Counts) -> Option<u64>) -> u64 {
    trials.iter().filter_map(read).sum()
}

pub fn keeps_keys(candidate: &Candidate<'_>, lines: &str) -> Verdict {
    none_lost(&at_each_capacity(candidate, lines)?)
}

pub fn capacity(candidate: &Candidate<'_>) -> Verdict {
    let grid = candidate.grid(CAPACITIES).map_err(|(_, cause)| failed(cause))?;
    if let Some((_, reason)) = grid.skipped.keys().next() {
        let refused = grid.skipped.values().sum::<usize>();
        return Err(failed(format!(
            "refused {refused} of {} capacities: {reason}",
            refused + grid.points.len()
        )));
    }
    let measured = at_each_capacity(candidate, "")?;
    for (point, trials) in &measured {
        let (failures, offered) =
            (total(trials, |trial| trial.failures), total(trials, |trial| trial.offered));
        if failures > 0 {
            let capacity = point.blueprint.capacity;
            return Err(failed(format!(
                "rejected {failures} of {offered} keys at capacity {capacity}"
            )));
        }
    }
    none_lost(&measured)
}

fn at_each_capacity(
    candidate: &Candidate<'_>,
    lines: &str,
) -> Result<Vec<(Point, Vec<Counts>)>, Stop> {
    measure(candidate, &format!("{CAPACITIES}\nprobes = 1\n{lines}"), 4)
}

fn none_lost(measured: &[(Point, Vec<Counts>)]) -> Verdict {
    let mut checked = 0;
    for (point, trials) in measured {
        let (lost, members) =
            (total(trials, |trial| trial.false_negatives), total(trials, |trial| trial.members));
        if lost > 0 {
            let capacity = point.blueprint.capacity;
            return Err(failed(format!(
                "lost {lost} of {members} accepted keys at capacity {capacity}"
            )));
        }
        checked += members;
    }
    Ok(format!("found all {checked} accepted keys"))
}

/// The rate must meet its target and, if the filter has a model, agree with that.
pub fn rate(candidate: &Candidate<'_>, keys: &str) -> Verdict {
    let mut rates = Vec::new();
    let lines =
        format!("capacity = '50k'\nfp_target = ['1%', '0.1%']\nprobes = '100k'\nkeys = '{keys}'");
    for (point, trials) in measure(candidate, &lines, 20)?.into_iter().rev() {
        let sample = Sample::Shares(
            trials.iter().filter_map(|trial| trial.false_positives.zip(trial.probed)).collect(),
        );
        let (low, high) = sample.interval(SIGNIFICANCE).unwrap_or((0.0, 1.0));
        let target = point.settings.number(FP_TARGET).unwrap_or(1.0);
        let seen = format!(
            "{} for a target of {}",
            Unit::Share.approximate(sample.value(), 3),
            Unit::Share.exact(target)
        );
        if low > target {
            return Err(failed(seen));
        }
        if let Some(predicted) =
            trials[0].predicted_fp_rate.filter(|rate| !(low..=high).contains(rate))
        {
            return Err(failed(format!(
                "{seen}, but its model says {}",
                Unit::Share.approximate(predicted, 3)
            )));
        }
        rates.push(seen);
    }
    Ok(rates.join("; "))
}
