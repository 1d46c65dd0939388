//! Turns a run's trials into one row per configuration and metric, with an interval and verdicts.

mod answers;
mod change;
mod contest;
mod cost;
mod csv;
mod findings;
mod fixed;
mod interval;
pub mod metrics;
mod names;
mod ratio;
mod siblings;
pub mod swap_tail;
#[cfg(test)]
mod tests;
mod verdict;

pub use answers::{answers, varying};
pub use change::{Change, Verdict, changes};
use contest::Versus;
pub use contest::{Contest, contests};
pub use cost::Lookups;
pub use findings::{Finding, findings};
pub use fixed::{Fixed, list_fixed};
pub use interval::Sample;
pub use metrics::Metric;
pub use names::check_names;
pub use ratio::{Ratio, factor};
use rayon::prelude::*;
pub use siblings::Siblings;

use crate::experiment::Reference;
use crate::folder::{Configuration, Run};
use crate::parameter::Unit;

/// The chance that one interval misses its true value.
pub const LEVEL: f64 = 0.05;

pub struct Summary<'a> {
    pub run: &'a Run,
    /// In the order of the configurations, and of [`metrics::ALL`] within each.
    pub rows: Vec<Row<'a>>,
}

/// A value, with what is known around it.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub value: f64,
    /// The 95% interval.
    pub interval: Option<(f64, f64)>,
    pub predicted: Option<f64>,
    /// A published value.
    pub reference: Option<f64>,
}

impl Estimate {
    /// For a rate with no hits: all that is known of it.
    pub fn upper_bound(&self, metric: &Metric) -> Option<f64> {
        self.interval
            .filter(|_| self.value == 0.0 && metric.name == "fp_rate")
            .map(|(_, high)| high)
    }

    /// The value with its unit; a rate with no hits is its upper bound.
    pub fn describe(&self, metric: &Metric) -> String {
        let write = |number| metric.unit.approximate(number, 3);
        match (self.value, self.upper_bound(metric)) {
            (_, Some(bound)) => format!("below {}", write(bound)),
            (value, _) if metric.is_throughput() => write(value) + "/s",
            (value, _) if metric.name == "bits_per_key" => write(value) + " bits/key",
            (value, _) => write(value),
        }
    }
}

/// A run can have millions, so a row keeps little that it can derive again.
pub struct Row<'a> {
    pub configuration: &'a Configuration,
    pub metric: &'static Metric,
    pub estimate: Estimate,
    /// Each verdict is absent where there is nothing to test, or too little to test it with.
    pub agrees_with_model: Option<bool>,
    pub meets_target: Option<bool>,
    pub agrees_with_reference: Option<bool>,
    rare: Option<Box<Rare<'a>>>,
}

/// What most rows lack.
#[derive(Default)]
struct Rare<'a> {
    versus: Option<Versus<'a>>,
    reference: Option<&'a Reference>,
    /// Only if it does not follow from the configuration's trials alone.
    sample: Option<Sample>,
}

impl<'a> Summary<'a> {
    pub fn of(run: &'a Run) -> Self {
        let rows_of = |configuration: &'a Configuration| {
            metrics::ALL.iter().filter_map(move |metric| {
                Some(Row::new(run, configuration, metric, &metric.sample(configuration)?))
            })
        };
        let mut rows = Vec::new();
        // Threads' rows are copied together, so all at once they would take twice the memory.
        for some in run.configurations.chunks(1024) {
            rows.par_extend(some.par_iter().flat_map_iter(rows_of));
        }
        verdict::judge(&mut rows);
        if let Some((fp_cost, metric)) = run.presentation.fp_cost.zip(metrics::named("lookup_cost"))
        {
            let rates = Siblings::of(&rows, "fp_rate");
            let costs = run.configurations.iter().filter_map(|configuration| {
                let sample = Lookups::of(configuration, &rates)?.cost(fp_cost);
                let mut row = Row::new(run, configuration, metric, &sample);
                row.rare.get_or_insert_default().sample = Some(sample);
                Some(row)
            });
            rows.extend(Vec::from_iter(costs));
            rows.sort_by_key(|row| std::ptr::from_ref(row.configuration));
        }
        if let Some(baseline) = &run.presentation.baseline {
            contest::against_baseline(&mut rows, &baseline.text);
        }
        Self { run, rows }
    }

    /// Each configuration's rows.
    pub fn by_configuration(&self) -> impl Iterator<Item = &[Row<'a>]> {
        self.rows.chunk_by(|a, b| std::ptr::eq(a.configuration, b.configuration))
    }
}

impl<'a> Row<'a> {
    fn new(
        run: &'a Run,
        configuration: &'a Configuration,
        metric: &'static Metric,
        sample: &Sample,
    ) -> Self {
        let reference = (run.presentation.references.iter()).find(|known| {
            known.metric.text == metric.name
                && known.selection.matches(&configuration.settings, |_| false)
        });
        let estimate = Estimate {
            value: sample.value(),
            interval: sample.interval(LEVEL).map(|(low, high)| {
                (low, if metric.unit == Unit::Share { high.min(1.0) } else { high })
            }),
            predicted: metric.predicted(configuration),
            reference: reference.map(|reference| reference.value),
        };
        Self {
            configuration,
            metric,
            estimate,
            agrees_with_model: None,
            meets_target: None,
            agrees_with_reference: None,
            rare: reference.map(|_| Box::new(Rare { reference, ..Rare::default() })),
        }
    }

    fn sample(&self) -> Sample {
        let own = self
            .rare
            .as_ref()
            .and_then(|rare| rare.sample.clone())
            .or_else(|| self.metric.sample(self.configuration));
        own.unwrap_or(Sample::Observed(self.estimate.value))
    }

    /// How it stands to the experiment's baseline.
    pub fn versus(&self) -> Option<&Versus<'a>> {
        self.rare.as_ref()?.versus.as_ref()
    }

    fn reference(&self) -> Option<&'a Reference> {
        self.rare.as_ref()?.reference
    }

    pub fn reference_source(&self) -> Option<&'a str> {
        self.reference().map(|reference| reference.source.as_str())
    }

    /// Its value, with the sign that makes lower better.
    pub fn badness(&self) -> f64 {
        if self.metric.higher_is_better() { -self.estimate.value } else { self.estimate.value }
    }

    /// Its value over another's.
    pub fn over(&self, other: &Row<'_>) -> Ratio {
        self.sample().over(&other.sample(), LEVEL)
    }
}
