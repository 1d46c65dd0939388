//! Turns a run's trials into one row per configuration and metric, with an interval and verdicts.

mod change;
mod contest;
mod cost;
mod csv;
mod interval;
mod labels;
mod notes;
mod ratio;
mod row;
mod siblings;
pub mod swap_tail;
#[cfg(test)]
pub mod tests;
mod verdict;

pub use change::{Change, Verdict, changes};
pub use contest::{Contest, contests, rankings};
pub use cost::Lookups;
pub use interval::Sample;
pub use labels::{Fixed, Labels, list_fixed, varying};
pub use notes::{Fault, Note, verdict};
pub use ratio::{Gap, Ratio, factor};
use rayon::prelude::*;
pub use row::{Estimate, LEVEL, Row};
pub use siblings::Siblings;

use crate::folder::{Configuration, Run};
use crate::vocabulary::metrics;
use crate::vocabulary::metrics::{FP_RATE, LOOKUP_COST};

pub struct Summary<'a> {
    pub run: &'a Run,
    /// In the order of the configurations, and of [`metrics::ALL`] within each.
    pub rows: Vec<Row<'a>>,
}

impl<'a> Summary<'a> {
    pub fn of(run: &'a Run) -> Self {
        let rows_of = |configuration: &'a Configuration| {
            metrics::ALL.iter().filter_map(move |&metric| {
                Some(Row::new(run, configuration, metric, &row::sample(metric, configuration)?))
            })
        };
        let mut rows = Vec::new();
        // `par_extend` copies the threads' rows into one list: without chunks, memory use would double.
        for some in run.configurations.chunks(1024) {
            rows.par_extend(some.par_iter().flat_map_iter(rows_of));
        }
        verdict::judge(&mut rows);
        if let Some(fp_cost) = run.presentation.fp_cost {
            let rates = Siblings::of(&rows, FP_RATE);
            let costs = run.configurations.iter().filter_map(|configuration| {
                let sample = Lookups::of(configuration, &rates)?.cost(fp_cost);
                let mut row = Row::new(run, configuration, LOOKUP_COST, &sample);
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
