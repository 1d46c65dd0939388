//! Every metric, and which of them each measure shows.

use super::Formula::{ByLoad, Cost, Lowest, Mean, Share, Swaps, Throughput, Total};
use super::Measure::{Accuracy, Churn, Fill, Speed};
use super::standard::{BITS_BUDGET, FP_TARGET};
use super::{Measure, Metric, Ranked, Unit};

/// Declares a constant for each metric, and lists them in [`ALL`].
macro_rules! metrics {
    ($($constant:ident: $name:literal, $label:literal, $unit:ident, $direction:ident is better, from $measures:expr,
       $formula:expr $(, $field:ident: $value:expr)*;)*) => {
        $(pub const $constant: &Metric = &Metric {
            $($field: $value,)*
            ..Metric {
                name: $name,
                label: $label,
                unit: Unit::$unit,
                higher_is_better: metrics!(@$direction),
                measures: $measures,
                formula: $formula,
                ranked: None,
                watched_under: &[],
                suffix: "",
                counts_swaps: false,
            }
        };)*
        /// All metrics, in the order of their rows in the summary.
        pub const ALL: &[&Metric] = &[$($constant),*];
    };
    (@higher) => { true };
    (@lower) => { false };
}

const COUNTED: &[Measure] = &[Accuracy, Fill, Churn];

metrics! {
    FP_RATE: "fp_rate", "false-positive rate", Share, lower is better, from COUNTED,
        Share(|trial| trial.false_positives.zip(trial.probed)),
        ranked: Some((Ranked::ForGoal(BITS_BUDGET), "has the lowest rate")), watched_under: Measure::ALL;
    FALSE_NEGATIVES: "false_negatives", "false negatives (keys)", Count, lower is better, from COUNTED,
        Total(|trial| trial.false_negatives), watched_under: Measure::ALL;
    INSERT_THROUGHPUT: "insert_throughput", "inserts (keys per second)", Count, higher is better, from &[Speed],
        Throughput(|trial| (trial.offered? - trial.failures?, trial.insert_ns?).into()),
        ranked: Some((Ranked::Always, "inserts fastest")), watched_under: Measure::ALL, suffix: "/s";
    LOOKUP_THROUGHPUT: "lookup_throughput", "lookups (keys per second)", Count, higher is better, from &[Speed],
        Throughput(|trial| trial.looked_up.zip(trial.lookup_ns)),
        ranked: Some((Ranked::Always, "looks up fastest")), watched_under: Measure::ALL, suffix: "/s";
    REMOVE_THROUGHPUT: "remove_throughput", "removals (keys per second)", Count, higher is better, from &[Speed],
        Throughput(|trial| trial.removed.zip(trial.remove_ns)),
        ranked: Some((Ranked::Always, "removes fastest")), watched_under: Measure::ALL, suffix: "/s";
    INSERT_FAILURE_RATE: "insert_failure_rate", "insert failure rate", Share, lower is better, from &[Accuracy, Speed, Churn],
        Share(|trial| trial.failures.zip(trial.offered).filter(|_| trial.lookup_ns.is_none())), watched_under: Measure::ALL;
    MARGINAL_FAILURE_RATE: "marginal_failure_rate", "marginal failure rate (of the last 1% of inserts)", Share, lower is better, from &[Accuracy],
        Share(|trial| trial.marginal_failures.zip(trial.marginal_offered));
    LOAD_FACTOR: "load_factor", "load factor (slots in use)", Share, higher is better, from Measure::ALL,
        Mean(|trial| trial.used_slots.zip(trial.total_slots)),
        ranked: Some((Ranked::Under(Fill), "fills furthest")), watched_under: &[Fill];
    LOWEST_LOAD_FACTOR: "lowest_load_factor", "load factor, lowest of the trials", Share, higher is better, from &[Fill],
        Lowest(|trial| trial.used_slots.zip(trial.total_slots));
    BITS_SET: "bits_set", "bits set", Share, lower is better, from Measure::ALL,
        Mean(|trial| trial.set_bits.zip(trial.total_bits));
    BITS_PER_KEY: "bits_per_key", "memory (bits per key)", Plain, lower is better, from Measure::ALL,
        Mean(|trial| trial.memory_bytes?.checked_mul(8).zip(trial.members)),
        ranked: Some((Ranked::ForGoal(FP_TARGET), "needs the least memory")), watched_under: &[Accuracy, Fill, Speed], suffix: " bits/key";
    MEMORY_BYTES: "memory_bytes", "memory", Bytes, lower is better, from &[Speed],
        Mean(|trial| trial.memory_bytes.zip(Some(1)));
    KEYS_ACCEPTED: "keys_accepted", "keys accepted", Count, higher is better, from &[Accuracy, Fill],
        Mean(|trial| trial.members.zip(Some(1)));
    SWAPS_PER_INSERT: "swaps_per_insert", "swaps per insert", Plain, lower is better, from COUNTED,
        Mean(|trial| trial.swaps.zip(trial.offered)), counts_swaps: true;
    SWAPS_MEDIAN: "swaps_median", "swaps in one insert, median", Count, lower is better, from &[Fill, Churn],
        Swaps(|tail| tail.median), counts_swaps: true;
    SWAPS_P99: "swaps_p99", "swaps in one insert, 99th percentile", Count, lower is better, from &[Fill, Churn],
        Swaps(|tail| tail.p99), counts_swaps: true;
    SWAPS_WORST: "swaps_worst", "swaps in one insert, worst", Count, lower is better, from &[Fill, Churn],
        Swaps(|tail| tail.worst), counts_swaps: true;
    LOOKUP_COST: "lookup_cost", "lookup cost (time + rate x fp_cost)", Nanoseconds, lower is better, from &[Speed],
        Cost, ranked: Some((Ranked::Always, "has the least lookup time + rate x cost"));
    SWAPS_BY_LOAD: "swaps", "swaps in one insert", Count, lower is better, from &[Fill, Churn],
        ByLoad, counts_swaps: true;
}

pub fn named(name: &str) -> Option<&'static Metric> {
    ALL.iter().copied().find(|metric| metric.name == name)
}

/// The metrics that a measure shows by default, in display order.
pub struct Shown {
    /// The metrics that get a chart or a sentence.
    pub main: &'static [&'static Metric],
    /// The table's columns, where some row has a value. A published value adds its metric's column too.
    pub table: &'static [&'static Metric],
}

#[rustfmt::skip]
pub fn shown(measure: Measure) -> Shown {
    match measure {
        Accuracy => Shown {
            main: &[FP_RATE, BITS_PER_KEY, LOAD_FACTOR, INSERT_FAILURE_RATE],
            table: &[FP_RATE, FALSE_NEGATIVES, INSERT_FAILURE_RATE, LOAD_FACTOR, BITS_PER_KEY],
        },
        Fill => Shown {
            main: &[LOAD_FACTOR, BITS_PER_KEY, SWAPS_BY_LOAD],
            table: &[LOAD_FACTOR, BITS_PER_KEY, FP_RATE, FALSE_NEGATIVES, SWAPS_PER_INSERT],
        },
        Speed => Shown {
            main: &[LOOKUP_THROUGHPUT, INSERT_THROUGHPUT, REMOVE_THROUGHPUT],
            table: &[LOOKUP_COST, INSERT_THROUGHPUT, LOOKUP_THROUGHPUT, REMOVE_THROUGHPUT, INSERT_FAILURE_RATE, BITS_PER_KEY],
        },
        Churn => Shown {
            main: &[INSERT_FAILURE_RATE, FP_RATE, SWAPS_PER_INSERT],
            table: &[FP_RATE, FALSE_NEGATIVES, INSERT_FAILURE_RATE, LOAD_FACTOR, SWAPS_PER_INSERT, SWAPS_P99, SWAPS_WORST],
        },
    }
}

impl Metric {
    /// The metric's position in [`ALL`].
    pub fn rank(&self) -> usize {
        ALL.iter().position(|metric| *metric == self).unwrap_or(0)
    }

    pub fn is_given_by(&self, measure: Measure) -> bool {
        self.measures.contains(&measure) || shown(measure).table.contains(&self)
    }
}
