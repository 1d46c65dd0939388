//! The total cost of looking up an absent key: the lookup time, plus the false-positive rate times the cost
//! of one false positive (Lang, Neumann, Kemper and Boncz, 2019).

use super::{Sample, Siblings};
use crate::folder::Configuration;

/// A filter's timed lookups, and its rate.
pub struct Lookups {
    nanoseconds: Vec<f64>,
    pub fp_rate: f64,
}

impl Lookups {
    /// The rate is the model's, which has no noise, unless a measurement contradicts it or there is no
    /// model. Returns `None` for a filter that rejected or lost keys, since it is not doing the job.
    pub fn of(configuration: &Configuration, rates: &Siblings<'_, '_>) -> Option<Self> {
        if configuration
            .counts()
            .any(|trial| trial.failures > Some(0) || trial.false_negatives > Some(0))
        {
            return None;
        }
        let times = configuration.counts().filter_map(|trial| {
            Some(trial.lookup_ns? as f64 / trial.looked_up.filter(|&keys| keys > 0)? as f64)
        });
        let nanoseconds = Some(Vec::from_iter(times.filter(|&time| time > 0.0)))
            .filter(|times| !times.is_empty())?;
        let fp_rate = match rates.nearest(&configuration.settings) {
            Some(row) => {
                let predicted =
                    row.estimate.predicted.filter(|_| row.agrees_with_model != Some(false));
                predicted.or(row.estimate.upper_bound(row.metric)).unwrap_or(row.estimate.value)
            }
            None => configuration.counts().find_map(|trial| trial.predicted_fp_rate)?,
        };
        Some(Self { nanoseconds, fp_rate })
    }

    /// Each trial's total cost of a lookup, in nanoseconds, if a false positive costs `fp_cost` nanoseconds.
    pub fn cost(&self, fp_cost: f64) -> Sample {
        Sample::Ratios(self.nanoseconds.iter().map(|time| time + self.fp_rate * fp_cost).collect())
    }
}
