//! Runs a grid's trials: the counted ones side by side, then the timed ones alone.

mod churn;
mod counted;
mod jobs;
mod speed;
mod trial;

use std::collections::BTreeMap;
use std::sync::Mutex;

use indicatif::ProgressBar;
use itertools::Itertools;
use jobs::Job;
use rayon::prelude::*;
pub use trial::Trial;

use crate::failure::{Failure, Result};
use crate::folder::{Counts, Swaps};
use crate::grid::Point;
use crate::machine::available_memory;
use crate::parameter::Measure;

/// What one trial of one point found.
#[derive(Default)]
pub struct Outcome {
    pub counts: Counts,
    pub swaps: Swaps,
}

/// All the trials of one point.
#[derive(Default)]
pub struct Measured {
    /// By repeat.
    pub trials: BTreeMap<u32, Counts>,
    /// Summed over the repeats.
    pub swaps: Swaps,
}

pub struct Schedule {
    pub seed: u64,
    pub trials: u32,
    /// The most counted trials to run at once.
    pub jobs: usize,
}

impl Schedule {
    /// Measures each point. `progress` advances by each trial's estimated time.
    pub fn run(&self, points: &[Point], progress: &ProgressBar) -> Result<Vec<Measured>> {
        let jobs = Job::all(points);
        progress.set_length(jobs.iter().map(|job| job.cost * u64::from(self.trials)).sum());
        let results = Mutex::new(points.iter().map(|_| Measured::default()).collect_vec());
        let run = |(job, repeat): (&Job<'_>, u32)| {
            let outcomes = self.run_job(&job.points, repeat)?;
            let mut results = results.lock().expect("no trial panics while it holds the results");
            for (&position, outcome) in job.positions.iter().zip(outcomes) {
                results[position].trials.insert(repeat, outcome.counts);
                results[position].swaps.merge(&outcome.swaps);
            }
            progress.inc(job.cost);
            Ok(())
        };
        let (timed, counted): (Vec<_>, Vec<_>) =
            jobs.iter().partition(|job| job.points[0].measure == Measure::Speed);
        let largest = counted.iter().map(|job| job.points[0].memory_bytes()).max().unwrap_or(0);
        let threads = self.jobs.min((available_memory() / largest.max(1)) as usize).max(1);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(Failure::at_run_time)?;
        // Longest first, so that no thread is left alone with a long trial at the end.
        let counted = counted.into_iter().sorted_by_key(|job| std::cmp::Reverse(job.cost));
        pool.install(|| counted.cartesian_product(1..=self.trials).par_bridge().try_for_each(run))?;
        // Repeats interleave, so that a slow spell of the machine widens every interval a little
        // and biases no configuration.
        (1..=self.trials)
            .cartesian_product(timed)
            .try_for_each(|(repeat, job)| run((job, repeat)))?;
        Ok(results.into_inner().expect("no trial panicked"))
    }

    /// One outcome for each point.
    fn run_job(&self, points: &[&Point], repeat: u32) -> Result<Vec<Outcome>> {
        let trial = Trial::new(points[0], self.seed, repeat)?;
        match points[0].measure {
            Measure::Accuracy => Ok(vec![counted::accuracy(trial)]),
            Measure::Fill => Ok(counted::fill(trial, points)),
            Measure::Churn => Ok(vec![churn::churn(trial)]),
            Measure::Speed => speed::speed(trial, points),
        }
    }
}
