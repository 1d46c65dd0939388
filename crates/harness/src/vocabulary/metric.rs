//! What is declared of a metric. The declarations are in [`metrics`](super::metrics).

use super::{Counts, Measure, Tail, Unit};

pub struct Metric {
    pub name: &'static str,
    /// With its unit in brackets, for an axis.
    pub label: &'static str,
    pub unit: Unit,
    pub higher_is_better: bool,
    /// The measures that give it, besides any whose table shows it.
    pub(super) measures: &'static [Measure],
    pub formula: Formula,
    /// When filters are ranked by it, and the words that introduce the best.
    pub ranked: Option<(Ranked, &'static str)>,
    /// The measures under which `diff` reports a change for the worse.
    pub watched_under: &'static [Measure],
    /// What follows its value in a sentence.
    pub suffix: &'static str,
    /// Does it count swaps, which run from none to thousands?
    pub counts_swaps: bool,
}

/// How a metric follows from a trial's counts. Each function gives nothing for a trial that lacks them.
#[derive(Clone, Copy)]
pub enum Formula {
    /// Successes and tries.
    Share(fn(&Counts) -> Option<(u64, u64)>),
    /// The mean of a quotient.
    Mean(fn(&Counts) -> Option<(u64, u64)>),
    /// The least of a quotient.
    Lowest(fn(&Counts) -> Option<(u64, u64)>),
    /// Keys and nanoseconds.
    Throughput(fn(&Counts) -> Option<(u64, u64)>),
    Total(fn(&Counts) -> Option<u64>),
    /// A percentile of the histogram of swaps.
    Swaps(fn(Tail) -> u32),
    /// The time of a lookup, and its rate times the experiment's `fp_cost`.
    Cost,
    /// It has a value for each load, so it has charts and a file of its own, and no row.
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
    /// The label without what it has in brackets.
    pub fn short_label(&self) -> &'static str {
        self.label.split(" (").next().unwrap_or_default()
    }

    /// Does it rest on a clock, and so on the machine?
    pub fn is_timed(&self) -> bool {
        matches!(self.formula, Formula::Throughput(_) | Formula::Cost)
    }

    pub fn is_throughput(&self) -> bool {
        matches!(self.formula, Formula::Throughput(_))
    }

    /// Is a value of 0 only a sign that the true one is below the interval's upper end?
    pub fn is_share_of_tries(&self) -> bool {
        matches!(self.formula, Formula::Share(_))
    }

    /// The significant digits that a table shows.
    pub fn digits(&self) -> usize {
        if self.is_share_of_tries() || self.is_timed() || self.counts_swaps { 3 } else { 4 }
    }
}
