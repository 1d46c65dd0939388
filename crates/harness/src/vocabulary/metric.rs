//! The type that describes a metric. The metrics themselves are in [`metrics`](super::metrics).

use super::{Counts, Measure, Tail, Unit};

pub struct Metric {
    pub name: &'static str,
    /// The label for a chart's axis, with any unit in brackets.
    pub label: &'static str,
    pub unit: Unit,
    pub higher_is_better: bool,
    /// The measures that produce this metric, besides any whose table shows it.
    pub(super) measures: &'static [Measure],
    pub formula: Formula,
    /// When filters are ranked by this metric, and what is said of the winner.
    pub ranked: Option<(Ranked, &'static str)>,
    /// The measures under which `diff` reports a change for the worse.
    pub watched_under: &'static [Measure],
    /// The text after a value in a sentence, such as "/s".
    pub suffix: &'static str,
    /// Is the metric a number of swaps? Those range from none to thousands.
    pub counts_swaps: bool,
}

/// How a metric is computed from a trial's counts. Each function returns `None` if a count is missing.
#[derive(Clone, Copy)]
pub enum Formula {
    /// A proportion. The function returns (successes, tries).
    Share(fn(&Counts) -> Option<(u64, u64)>),
    /// The mean of a quotient.
    Mean(fn(&Counts) -> Option<(u64, u64)>),
    /// The lowest value of a quotient among the trials.
    Lowest(fn(&Counts) -> Option<(u64, u64)>),
    /// Keys per second. The function returns (keys, nanoseconds).
    Throughput(fn(&Counts) -> Option<(u64, u64)>),
    Total(fn(&Counts) -> Option<u64>),
    /// A percentile of the histogram of swaps.
    Swaps(fn(Tail) -> u32),
    /// The time of a lookup, plus the false-positive rate times the experiment's `fp_cost`.
    Cost,
    /// A value for each load. Such a metric has its own charts and file, and no row in the summary.
    ByLoad,
}

/// When it is fair to rank filters by a metric.
#[derive(Clone, Copy)]
pub enum Ranked {
    Always,
    Under(Measure),
    /// Under `accuracy`, among filters that were sized for this goal, and that did their job.
    ForGoal(&'static str),
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Metric {
    /// The label without its part in brackets.
    pub fn short_label(&self) -> &'static str {
        self.label.split(" (").next().unwrap_or_default()
    }

    /// The metric as the subject of a sentence, to follow "the".
    pub fn subject(&self) -> String {
        match self.short_label() {
            label if self.is_throughput() => format!("speed of {label}"),
            label if self.counts_swaps || self.unit == Unit::Count => {
                format!("number of {label}")
            }
            label => label.into(),
        }
    }

    /// Does the metric depend on timings, and so on the machine?
    pub fn is_timed(&self) -> bool {
        matches!(self.formula, Formula::Throughput(_) | Formula::Cost)
    }

    pub fn is_throughput(&self) -> bool {
        matches!(self.formula, Formula::Throughput(_))
    }

    /// Is the metric a proportion? Then 0 means only that the true value is below the interval's upper end.
    pub fn is_share_of_tries(&self) -> bool {
        matches!(self.formula, Formula::Share(_))
    }

    /// The significant digits that a table shows.
    pub fn digits(&self) -> usize {
        if self.is_share_of_tries() || self.is_timed() || self.counts_swaps { 3 } else { 4 }
    }
}
