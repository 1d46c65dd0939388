//! What a run shows of one of a plan's configurations.

use super::candidate::Candidate;
use crate::summary::{Row, Summary};
use crate::vocabulary::metrics::{
    FALSE_NEGATIVES, FP_RATE, INSERT_FAILURE_RATE, INSERT_THROUGHPUT, LOOKUP_COST,
    LOOKUP_THROUGHPUT,
};
use crate::vocabulary::{Metric, Role};

const SHOWN: [&Metric; 5] =
    [LOOKUP_COST, FP_RATE, INSERT_FAILURE_RATE, LOOKUP_THROUGHPUT, INSERT_THROUGHPUT];
const CONFIRMED: &str = "confirmed";
const UNTESTED: &str = "rate too low to test";

/// The rows of one configuration.
pub struct Measured<'a> {
    /// The rows of the metrics in [`SHOWN`], measured without stress.
    pub rows: Vec<&'a Row<'a>>,
    /// All the rows measured under churn or past the capacity.
    pub stressed: Vec<&'a Row<'a>>,
    lost_keys: bool,
    rejected_keys: bool,
}

impl<'a> Measured<'a> {
    pub fn of(candidate: &Candidate<'_>, summary: &'a Summary<'a>) -> Option<Self> {
        let is_the_filters =
            |role| matches!(role, Role::Filter | Role::Capacity | Role::Goal | Role::Shape);
        let own = summary.rows.iter().filter(|row| {
            row.configuration.settings.with_roles(is_the_filters) == candidate.settings
        });
        let (stressed, planned): (Vec<_>, Vec<_>) = own.partition(|row| {
            row.configuration.measure().replaces_members() || row.configuration.is_overloaded()
        });
        let any = |rows: &[&Row<'_>], metric| {
            rows.iter().any(|row| row.metric == metric && row.estimate.value > 0.0)
        };
        let shown = SHOWN
            .iter()
            .filter_map(|&metric| planned.iter().copied().find(|row| row.metric == metric));
        (!planned.is_empty()).then(|| Self {
            rows: shown.collect(),
            lost_keys: any(&planned, FALSE_NEGATIVES) || any(&stressed, FALSE_NEGATIVES),
            rejected_keys: any(&planned, INSERT_FAILURE_RATE),
            stressed,
        })
    }

    pub fn row(&self, metric: &Metric) -> Option<&'a Row<'a>> {
        self.rows.iter().copied().find(|row| row.metric == metric)
    }

    /// Did the configuration perform as planned, as far as the trials can show?
    pub fn holds(&self) -> bool {
        [CONFIRMED, UNTESTED].contains(&self.verdict())
    }

    pub fn verdict(&self) -> &'static str {
        let rate = self.row(FP_RATE).map(|row| (row.meets_target, row.agrees_with_model));
        match rate.unwrap_or_default() {
            _ if self.lost_keys => "LOST KEYS",
            _ if self.rejected_keys => "INSERTS FAILED",
            (Some(false), _) => "MISSES ITS TARGET",
            (_, Some(false)) => "DISAGREES WITH ITS MODEL",
            (None, None) => UNTESTED,
            _ => CONFIRMED,
        }
    }
}
