//! Every metric: its name, its label, and how it follows from a trial's counts.

use super::interval::Sample;
use super::swap_tail::Tail;
use crate::folder::{Configuration, Counts};
use crate::parameter::Measure::{self, Accuracy, Churn, Fill, Speed};
use crate::parameter::Unit;

pub struct Metric {
    pub name: &'static str,
    /// With its unit, for an axis.
    pub label: &'static str,
    pub unit: Unit,
    pub measures: &'static [Measure],
    formula: Formula,
}

/// Each function gives nothing for a trial that lacks the counts.
enum Formula {
    Share(fn(&Counts) -> Option<(u64, u64)>),
    /// The mean of a quotient.
    Mean(fn(&Counts) -> Option<(u64, u64)>),
    Lowest(fn(&Counts) -> Option<(u64, u64)>),
    /// Keys, and nanoseconds.
    Throughput(fn(&Counts) -> Option<(u64, u64)>),
    Total(fn(&Counts) -> Option<u64>),
    Swaps(fn(Tail) -> u32),
    /// Its rows come from those of other metrics, given an `fp_cost`.
    Cost,
    /// It has a value for each load, so it has charts and a file of its own, and no row.
    ByLoad,
}

use Formula::{ByLoad, Cost, Lowest, Mean, Share, Swaps, Throughput, Total};

const COUNTED: &[Measure] = &[Accuracy, Fill, Churn];

const fn metric(
    name: &'static str,
    label: &'static str,
    unit: Unit,
    measures: &'static [Measure],
    formula: Formula,
) -> Metric {
    Metric { name, label, unit, measures, formula }
}

#[rustfmt::skip]
pub static ALL: [Metric; 19] = [
    metric("fp_rate", "false-positive rate", Unit::Share, COUNTED,
        Share(|trial| trial.false_positives.zip(trial.probed))),
    metric("false_negatives", "false negatives (keys)", Unit::Count, COUNTED,
        Total(|trial| trial.false_negatives)),
    metric("insert_throughput", "inserts (keys per second)", Unit::Count, &[Speed],
        Throughput(|trial| (trial.offered? - trial.failures?, trial.insert_ns?).into())),
    metric("lookup_throughput", "lookups (keys per second)", Unit::Count, &[Speed],
        Throughput(|trial| trial.looked_up.zip(trial.lookup_ns))),
    metric("remove_throughput", "removals (keys per second)", Unit::Count, &[Speed],
        Throughput(|trial| trial.removed.zip(trial.remove_ns))),
    metric("insert_failure_rate", "insert failure rate", Unit::Share, &[Accuracy, Speed, Churn],
        Share(|trial| trial.failures.zip(trial.offered).filter(|_| trial.lookup_ns.is_none()))),
    metric("marginal_failure_rate", "marginal failure rate (of the last 1% of inserts)", Unit::Share, &[Accuracy],
        Share(|trial| trial.marginal_failures.zip(trial.marginal_offered))),
    metric("load_factor", "load factor (slots in use)", Unit::Share, &Measure::ALL,
        Mean(|trial| trial.used_slots.zip(trial.total_slots))),
    metric("lowest_load_factor", "load factor, lowest of the trials", Unit::Share, &[Fill],
        Lowest(|trial| trial.used_slots.zip(trial.total_slots))),
    metric("bits_set", "bits set", Unit::Share, &Measure::ALL,
        Mean(|trial| trial.set_bits.zip(trial.total_bits))),
    metric("bits_per_key", "memory (bits per key)", Unit::Plain, &Measure::ALL,
        Mean(|trial| trial.memory_bytes?.checked_mul(8).zip(trial.members))),
    metric("memory_bytes", "memory", Unit::Bytes, &[Speed],
        Mean(|trial| trial.memory_bytes.zip(Some(1)))),
    metric("keys_accepted", "keys accepted", Unit::Count, &[Accuracy, Fill],
        Mean(|trial| trial.members.zip(Some(1)))),
    metric("swaps_per_insert", "swaps per insert", Unit::Plain, COUNTED,
        Mean(|trial| trial.swaps.zip(trial.offered))),
    metric("swaps_median", "swaps in one insert, median", Unit::Count, &[Fill, Churn],
        Swaps(|tail| tail.median)),
    metric("swaps_p99", "swaps in one insert, 99th percentile", Unit::Count, &[Fill, Churn],
        Swaps(|tail| tail.p99)),
    metric("swaps_worst", "swaps in one insert, worst", Unit::Count, &[Fill, Churn],
        Swaps(|tail| tail.worst)),
    metric("lookup_cost", "lookup cost (time + rate x fp_cost)", Unit::Nanoseconds, &[Speed], Cost),
    metric("swaps", "swaps in one insert", Unit::Count, &[Fill, Churn], ByLoad),
];

pub fn named(name: &str) -> Option<&'static Metric> {
    ALL.iter().find(|metric| metric.name == name)
}

/// The metrics that are worth a chart or a sentence when none is named.
pub fn main(measure: Measure) -> &'static [&'static str] {
    match measure {
        Accuracy => &["fp_rate", "bits_per_key", "load_factor", "insert_failure_rate"],
        Fill => &["load_factor", "bits_per_key", "swaps"],
        Speed => &["lookup_throughput", "insert_throughput", "remove_throughput"],
        Churn => &["insert_failure_rate", "fp_rate", "swaps_per_insert"],
    }
}

/// The metrics that a measure's table shows, if any row has them. Others appear with a reference.
pub fn tabled(measure: Measure) -> &'static [&'static str] {
    match measure {
        Accuracy => {
            &["fp_rate", "false_negatives", "insert_failure_rate", "load_factor", "bits_per_key"]
        }
        Fill => &["load_factor", "bits_per_key", "fp_rate", "false_negatives", "swaps_per_insert"],
        Speed => &[
            "lookup_cost",
            "insert_throughput",
            "lookup_throughput",
            "remove_throughput",
            "insert_failure_rate",
            "bits_per_key",
        ],
        Churn => &[
            "fp_rate",
            "false_negatives",
            "insert_failure_rate",
            "load_factor",
            "swaps_per_insert",
            "swaps_p99",
            "swaps_worst",
        ],
    }
}

impl Metric {
    /// Its position in [`ALL`].
    pub fn rank(&self) -> usize {
        ALL.iter().position(|metric| metric.name == self.name).unwrap_or(0)
    }

    /// The label without what it has in brackets.
    pub fn short_label(&self) -> &'static str {
        self.label.split(" (").next().unwrap_or_default()
    }

    pub fn higher_is_better(&self) -> bool {
        self.is_throughput() || self.name.ends_with("load_factor") || self.name == "keys_accepted"
    }

    /// Does it rest on a clock, and so on the machine?
    pub fn is_timed(&self) -> bool {
        matches!(self.formula, Throughput(_) | Cost)
    }

    /// Does it count swaps, which run from none to thousands?
    pub fn counts_swaps(&self) -> bool {
        self.name.starts_with("swaps")
    }

    /// The significant digits that a table shows.
    pub fn digits(&self) -> usize {
        if self.is_share_of_tries() || self.is_timed() || self.counts_swaps() { 3 } else { 4 }
    }

    pub fn is_throughput(&self) -> bool {
        matches!(self.formula, Throughput(_))
    }

    /// Is a value of 0 only a sign that the true one is below the interval's upper end?
    pub fn is_share_of_tries(&self) -> bool {
        matches!(self.formula, Share(_))
    }

    pub(super) fn sample(&self, configuration: &Configuration) -> Option<Sample> {
        if !self.measures.contains(&configuration.measure()) {
            return None;
        }
        let trials = || configuration.trials.iter().map(|(_, counts)| counts);
        let pairs = |read: fn(&Counts) -> Option<(u64, u64)>| {
            let pairs: Vec<_> = trials().filter_map(read).filter(|&(_, whole)| whole > 0).collect();
            (!pairs.is_empty()).then_some(pairs)
        };
        let quotients =
            |read| Some(pairs(read)?.into_iter().map(|(part, whole)| part as f64 / whole as f64));
        Some(match self.formula {
            Share(read) => Sample::Shares(pairs(read)?),
            Mean(read) => Sample::Values(quotients(read)?.collect()),
            Lowest(read) => Sample::Observed(quotients(read)?.fold(f64::INFINITY, f64::min)),
            Throughput(read) if quotients(read)?.any(|keys| keys == 0.0) => Sample::Observed(0.0),
            Throughput(read) => Sample::Ratios(
                quotients(read)?.map(|per_nanosecond| per_nanosecond * 1e9).collect(),
            ),
            Total(read) => {
                Sample::Exact(trials().filter_map(read).reduce(u64::saturating_add)? as f64)
            }
            Cost | ByLoad => return None,
            Swaps(read) => Sample::Observed(read(Tail::of(configuration.swaps.iter())?).into()),
        })
    }

    /// The model's value: each trial's prediction, weighted as its probes are.
    pub(super) fn predicted(&self, configuration: &Configuration) -> Option<f64> {
        let (mut hits, mut probes) = (0.0, 0.0);
        for (_, trial) in configuration.trials.iter().filter(|_| self.name == "fp_rate") {
            hits += trial.predicted_fp_rate? * trial.probed? as f64;
            probes += trial.probed? as f64;
        }
        (probes > 0.0).then(|| hits / probes)
    }
}
