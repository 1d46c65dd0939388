//! What a reader must know about a row: its faults, and caveats on its figure.

use itertools::Itertools;

use super::{Gap, Ratio, Row};
use crate::vocabulary::Counts;
use crate::vocabulary::metrics::{BITS_PER_KEY, FALSE_NEGATIVES, FP_RATE, INSERT_FAILURE_RATE};
use crate::vocabulary::standard::{BITS_BUDGET, CAPACITY, FP_TARGET};

/// A timing is noisy if the top of its interval exceeds its value by more than this factor.
const NOISY: f64 = 1.1;

/// A caveat on one row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Note {
    LostKeys,
    FailedInserts,
    NoHits,
    OneBuild,
    Inconclusive,
    Noisy,
}

/// A way in which a filter failed at its job, from the gravest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    LostKeys,
    InsertsFailed,
    MissesTarget,
    ExceedsBudget,
    DisagreesWithModel,
}

impl Fault {
    pub fn name(self) -> &'static str {
        match self {
            Self::LostKeys => "LOST KEYS",
            Self::InsertsFailed => "INSERTS FAILED",
            Self::MissesTarget => "MISSES ITS TARGET",
            Self::ExceedsBudget => "EXCEEDS ITS BUDGET",
            Self::DisagreesWithModel => "DISAGREES WITH ITS MODEL",
        }
    }
}

/// The verdict on one filter's rows, for a table: its faults or, if it has none, how its rate stands to its model.
/// Then come the caveats.
pub fn verdict(rows: &[&Row<'_>]) -> String {
    let faults = rows.iter().flat_map(|row| row.faults()).sorted().dedup().collect_vec();
    let rate =
        rows.iter().find(|row| row.estimate.predicted.is_some()).filter(|_| faults.is_empty());
    let model = rate.map(|row| {
        if row.agrees_with_model.is_some() { "agrees" } else { Note::Inconclusive.short() }
    });
    let is_told = |note: &Note| match note {
        Note::FailedInserts => faults.contains(&Fault::InsertsFailed),
        _ => [Note::LostKeys, Note::NoHits, Note::Inconclusive].contains(note),
    };
    let notes = rows.iter().flat_map(|row| row.notes()).filter(|note| !is_told(note));
    let differing = rows.iter().filter(|row| row.agrees_with_reference == Some(false));
    let words = faults.iter().map(|fault| fault.name()).chain(model).chain(notes.map(Note::short));
    let differing = differing.map(|row| format!("{} differs from published", row.metric.name));
    words.map(String::from).chain(differing).unique().join("; ")
}

impl Row<'_> {
    /// A filter promises to take its keys and to meet its target only for one fill, up to its capacity.
    pub fn faults(&self) -> impl Iterator<Item = Fault> + use<> {
        let is_promised = || !self.configuration.is_stressed();
        let has_rejected = self.metric == INSERT_FAILURE_RATE && self.estimate.value > 0.0;
        let misses = self.meets_target == Some(false) || self.modelled_miss().is_some();
        let faults = [
            (Fault::LostKeys, self.has(Note::LostKeys)),
            (Fault::InsertsFailed, has_rejected && is_promised()),
            (Fault::MissesTarget, misses && is_promised()),
            (Fault::ExceedsBudget, self.bits_over_budget().is_some()),
            (Fault::DisagreesWithModel, self.agrees_with_model == Some(false)),
        ];
        faults.into_iter().filter_map(|(fault, has_it)| has_it.then_some(fault))
    }

    /// The model's rate, if that is above the target and no measurement speaks against it. So a shape that was
    /// given beside a target cannot pass for want of probes.
    pub fn modelled_miss(&self) -> Option<f64> {
        let applies = (self.metric == FP_RATE || self.metric.is_throughput())
            && self.agrees_with_model != Some(false)
            && !self.configuration.measure().fills_up();
        let rate = self.configuration.counts().next().filter(|_| applies)?.predicted_fp_rate?;
        self.exceeds(rate, FP_TARGET).then_some(rate)
    }

    /// The bits for each key of the capacity, if they are more than the budget.
    pub fn bits_over_budget(&self) -> Option<f64> {
        let applies = self.metric == BITS_PER_KEY || self.metric.is_throughput();
        let bytes = self.configuration.counts().next().filter(|_| applies)?.memory_bytes?;
        let bits = 8.0 * bytes as f64 / self.configuration.settings.number(CAPACITY)?;
        self.exceeds(bits, BITS_BUDGET).then_some(bits)
    }

    fn exceeds(&self, value: f64, goal: &str) -> bool {
        let most = self.configuration.settings.number(goal);
        most.is_some_and(|most| value > most && Ratio::exact(value / most).gap() == Gap::Clear)
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let all = [
            Note::LostKeys,
            Note::FailedInserts,
            Note::NoHits,
            Note::OneBuild,
            Note::Inconclusive,
            Note::Noisy,
        ];
        all.into_iter().filter(|&note| self.has(note))
    }

    pub fn has(&self, note: Note) -> bool {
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
            Note::Inconclusive => {
                estimate.predicted.is_some()
                    && self.agrees_with_model.is_none()
                    && !self.has(Note::NoHits)
                    && !self.has(Note::OneBuild)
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
            Self::Inconclusive => "inconclusive",
            Self::Noisy => "noisy",
        }
    }
}
