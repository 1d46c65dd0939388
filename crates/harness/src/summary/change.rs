//! What changed between two runs, for each configuration and metric that they share.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::{LEVEL, Ratio, Row, Summary};
use crate::folder::Run;
use crate::machine::Machine;
use crate::vocabulary::metrics::FALSE_NEGATIVES;
use crate::vocabulary::standard::MACHINE;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The whole interval is worse than the threshold.
    Regression,
    /// The ratio is worse than the threshold, but part of its interval is not.
    Unclear,
    OtherMachine,
    Improvement,
    Within,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Regression => "regression",
            Self::Unclear => "unclear",
            Self::OtherMachine => "another machine",
            Self::Improvement => "improvement",
            Self::Within => "ok",
        }
    }
}

pub struct Change<'s> {
    pub old: &'s Row<'s>,
    pub new: &'s Row<'s>,
    /// New over old.
    pub ratio: Ratio,
    pub verdict: Verdict,
}

/// The machine that timed the row.
fn machine<'a>(run: &'a Run, row: &Row<'_>) -> Option<&'a Machine> {
    let number = row.configuration.settings.number(MACHINE).unwrap_or(1.0);
    run.manifest.machines().nth((number as usize).checked_sub(1)?)
}

/// The changes, and the numbers of configurations found only in the old run and only in the new.
pub fn changes<'s>(
    old: &'s Summary<'s>,
    new: &'s Summary<'s>,
    threshold: f64,
) -> (Vec<Change<'s>>, [usize; 2]) {
    // The two runs may come from programs whose columns differ, or are in a different order.
    let key = |rows: &[Row<'_>]| {
        let named = rows[0].configuration.settings.iter().filter(|(name, _)| *name != MACHINE);
        named.sorted().map(|(name, value)| format!("{name}={value}")).join("\n")
    };
    let mut before = HashMap::<_, (Vec<_>, bool)>::new();
    old.by_configuration().for_each(|rows| before.entry(key(rows)).or_default().0.push(rows));
    let is_alike = |a: &Row<'_>, b: &Row<'_>| {
        machine(old.run, a).zip(machine(new.run, b)).is_some_and(|(a, b)| a.times_like(b))
    };
    let (mut pairs, mut only_new) = (Vec::new(), 0);
    for rows in new.by_configuration() {
        let Some((candidates, is_matched)) = before.get_mut(&key(rows)) else {
            only_new += 1;
            continue;
        };
        *is_matched = true;
        let earlier = candidates
            .iter()
            .find(|earlier| is_alike(&earlier[0], &rows[0]))
            .unwrap_or(&candidates[0]);
        let pair =
            |new: &'s Row<'s>| Some((earlier.iter().find(|old| old.metric == new.metric)?, new));
        let both = rows
            .iter()
            .filter(|row| row.metric.watched_under.contains(&row.configuration.measure()))
            .filter_map(pair);
        pairs
            .extend(both.filter(|(old, new)| old.estimate.value > 0.0 || new.estimate.value > 0.0));
    }
    // Bonferroni's correction, over the values that have any noise.
    let is_noisy = |row: &Row<'_>| row.estimate.interval.is_some_and(|(low, high)| low < high);
    let tests = pairs.iter().filter(|(old, new)| is_noisy(old) || is_noisy(new)).count().max(1);
    let change = |(old, new): (&'s Row<'s>, &'s Row<'s>)| {
        let ratio = new.sample().over(&old.sample(), LEVEL / tests as f64);
        // A throughput is inverted to time per key, so that for every metric above 1 is worse.
        let cost = if new.metric.higher_is_better { ratio.inverse() } else { ratio };
        let limit = if new.metric == FALSE_NEGATIVES { 1.0 } else { 1.0 + threshold };
        let verdict = match cost {
            _ if new.metric.is_timed() && !is_alike(old, new) => Verdict::OtherMachine,
            Ratio { low, .. } if low > limit => Verdict::Regression,
            Ratio { value, .. } if value > limit => Verdict::Unclear,
            Ratio { high, .. } if high * limit < 1.0 => Verdict::Improvement,
            _ => Verdict::Within,
        };
        Change { old, new, ratio, verdict }
    };
    let only_old = before.values().filter(|(_, is_matched)| !is_matched).count();
    (pairs.into_par_iter().map(change).collect(), [only_old, only_new])
}
