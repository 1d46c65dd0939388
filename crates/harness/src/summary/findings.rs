//! What a reader must know about a run: its verdicts, and caveats on its figures, with advice.

use super::{Row, Summary};
use crate::vocabulary::metrics::{FALSE_NEGATIVES, INSERT_FAILURE_RATE};
use crate::vocabulary::{Counts, Unit};

/// A timing is noisy if the top of its interval exceeds its value by more than this factor.
const NOISY: f64 = 1.1;

/// A caveat on one row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Note {
    LostKeys,
    FailedInserts,
    NoHits,
    OneBuild,
    Noisy,
}

impl Row<'_> {
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let all = [Note::LostKeys, Note::FailedInserts, Note::NoHits, Note::OneBuild, Note::Noisy];
        all.into_iter().filter(|&note| self.has(note))
    }

    fn has(&self, note: Note) -> bool {
        let Self { configuration, metric, estimate, .. } = *self;
        let any = |read: fn(&Counts) -> Option<u64>| {
            configuration.counts().any(|trial| read(trial) > Some(0))
        };
        let is_timing = metric.is_throughput();
        match note {
            Note::LostKeys => {
                (is_timing || metric == FALSE_NEGATIVES) && any(|trial| trial.false_negatives)
            }
            Note::FailedInserts => is_timing && any(|trial| trial.failures),
            Note::NoHits => estimate.upper_bound(metric).is_some(),
            Note::OneBuild => {
                metric.is_share_of_tries()
                    && configuration.trials.len() == 1
                    && !configuration.measure().is_timed()
            }
            Note::Noisy => {
                is_timing
                    && estimate.interval.is_some_and(|(_, high)| high > NOISY * estimate.value)
            }
        }
    }
}

impl Note {
    pub fn short(self) -> &'static str {
        match self {
            Self::LostKeys => "lost keys",
            Self::FailedInserts => "some inserts failed",
            Self::NoHits => "no hits: an upper bound",
            Self::OneBuild => "interval holds for this build only",
            Self::Noisy => "noisy",
        }
    }
}

pub struct Finding {
    pub is_warning: bool,
    pub text: String,
}

/// The findings in order: warnings about where the trials come from, then verdicts, then notes.
pub fn findings(summary: &Summary<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for part in [provenance, verdicts, notes] {
        part(summary, &mut |is_warning, text| findings.push(Finding { is_warning, text }));
    }
    findings
}

fn provenance(summary: &Summary<'_>, add: &mut dyn FnMut(bool, String)) {
    let manifest = &summary.run.manifest;
    summary.run.partiality().into_iter().for_each(|text| add(true, text));
    if !manifest.other_builds.is_empty() {
        add(true, format!("The trials come from {} different builds.", manifest.builds().count()));
    }
    if !manifest.other_machines.is_empty() {
        let count = manifest.machines().count();
        add(
            true,
            format!(
                "The timings come from {count} different machines, which the column `machine` keeps apart."
            ),
        );
    }
    for (filter, operations) in &manifest.looped_batches {
        let operations = operations.join(" or ");
        add(
            true,
            format!(
                "{filter} has no batch call for {operations}, so with api batch those were timed as a loop over its one-key call."
            ),
        );
    }
    if manifest.builds().any(|build| build.debug_assertions)
        && summary.rows.iter().any(|row| row.metric.is_throughput())
    {
        add(true, "The timings come from a debug build. Build with --release.".into());
    }
}

fn verdicts(summary: &Summary<'_>, add: &mut dyn FnMut(bool, String)) {
    let mut verdicts = |read: fn(&Row<'_>) -> Option<bool>, good: &str, bad: &str| {
        let tested = summary.rows.iter().filter_map(read).count();
        match summary.rows.iter().filter(|row| read(row) == Some(false)).count() {
            _ if tested == 0 => {}
            0 => add(false, format!("{good}: {tested} of {tested}.")),
            failed => add(true, bad.replace("{}", &format!("{failed} of {tested}"))),
        }
    };
    verdicts(
        |row| row.agrees_with_model,
        "Rates that agree with their model",
        "Rates that disagree with their model by more than chance allows: {}. The filter or its model is at \
         fault, or the model does not cover the case; `filterbench check` tests the filter.",
    );
    verdicts(
        |row| row.meets_target.filter(|_| !row.configuration.is_overloaded()),
        "Rates that meet their fp_target, within capacity",
        "Rates above their fp_target, within capacity: {}. An explicit shape is used even if it misses the target.",
    );
    verdicts(
        |row| row.agrees_with_reference,
        "Values that agree with a published one",
        "Values that differ from a published one by more than chance and its tolerance allow: {}.",
    );
    verdicts(
        |row| {
            (row.metric == FALSE_NEGATIVES || row.has(Note::LostKeys))
                .then(|| !row.has(Note::LostKeys))
        },
        "Configurations with no false negative",
        "Rows in which the filter lost keys that it had accepted: {}. Do not rely on that filter.",
    );
}

fn notes(summary: &Summary<'_>, add: &mut dyn FnMut(bool, String)) {
    let rejecting = summary.rows.iter().filter(|row| {
        row.metric == INSERT_FAILURE_RATE
            && row.estimate.value > 0.0
            && !row.configuration.measure().is_timed()
    });
    if let Some(worst) = rejecting.clone().map(|row| row.estimate.value).reduce(f64::max) {
        let is_overloaded = |row: &Row<'_>| row.configuration.is_overloaded();
        let excuse =
            if rejecting.clone().all(is_overloaded) { ", all past their capacity" } else { "" };
        add(
            false,
            format!(
                "Configurations that rejected keys: {}{excuse}. The worst rejected {}.",
                rejecting.count(),
                Unit::Share.approximate(worst, 3)
            ),
        );
    }
    let notes = [
        (
            Note::Noisy,
            true,
            "Noisy timings, whose interval is wider than 10%",
            "Other work on the machine is the usual cause: stop it, or raise `trials`.",
        ),
        (
            Note::FailedInserts,
            true,
            "Timings of a filter that rejected keys",
            "Their time counts, and the rejected keys do not; see insert_failure_rate.",
        ),
        (
            Note::NoHits,
            false,
            "Rates with no false positive, shown as upper bounds",
            "Raise `probes` to measure them. A key file can supply only the keys that are not members.",
        ),
        (
            Note::OneBuild,
            false,
            "Rates from one trial, whose interval holds for that build of the filter only",
            "Raise `trials` to allow for other builds.",
        ),
    ];
    for (note, is_warning, what, advice) in notes {
        let count = summary.rows.iter().filter(|row| row.has(note)).count();
        if count > 0 {
            add(is_warning, format!("{what}: {count}. {advice}"));
        }
    }
}
