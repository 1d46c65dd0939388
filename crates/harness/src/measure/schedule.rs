//! Runs trials: first the counted (untimed) ones in parallel, and then the timed ones, one at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};

use indicatif::ProgressBar;
use itertools::Itertools;

use super::queue::Queue;
use super::work::Task;
use super::{Outcome, Trial, Work, churn, counted, speed};
use crate::failure::{Failure, Result};
use crate::grid::Point;
use crate::vocabulary::Measure;

pub struct Schedule {
    pub seed: u64,
    /// The most counted trials to run at once.
    pub jobs: usize,
    /// The most bytes that the running trials may use together.
    pub memory: u64,
}

impl Schedule {
    /// As each trial ends, calls `record` with its point's index, its repeat and its outcome. `progress`
    /// advances by each trial's estimated time.
    pub fn run(
        &self,
        work: &Work<'_>,
        progress: &ProgressBar,
        record: impl Fn(usize, u32, Outcome) -> Result<()> + Sync,
    ) -> Result<()> {
        let microseconds = |task: Task| work.job(task).cost / 1000;
        progress.set_length(
            work.tasks().iter().map(|&task| microseconds(task)).fold(0, u64::saturating_add),
        );
        let run = |task: Task| {
            let job = work.job(task);
            for (&position, outcome) in
                job.positions.iter().zip(self.run_job(&job.points, task.repeat)?)
            {
                if !work.is_done(position, task.repeat) {
                    record(position, task.repeat, outcome)?;
                }
            }
            progress.inc(microseconds(task));
            Ok(())
        };
        let (mut timed, counted): (Vec<_>, Vec<_>) =
            work.tasks().iter().partition(|&&task| work.job(task).is_timed());
        let queue = Queue::new(counted, self.memory, |task| work.job(task).memory_bytes());
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs)
            .build()
            .map_err(Failure::at_run_time)?;
        pool.broadcast(|_| queue.work(run)).into_iter().collect::<Result<()>>()?;
        // Repeats interleave, so that a slow spell of the machine widens every interval a little
        // and biases no configuration.
        timed.sort_by_key(|task: &Task| task.repeat);
        timed.into_iter().try_for_each(run)
    }

    /// Runs one repeat of a job, and returns one outcome for each point.
    pub(super) fn run_job(&self, points: &[&Point], repeat: u32) -> Result<Vec<Outcome>> {
        let run = || {
            let trial = Trial::new(points[0], self.seed, repeat)?;
            match points[0].measure {
                Measure::Accuracy => Ok(vec![counted::accuracy(trial)]),
                Measure::Fill => Ok(counted::fill(trial, points)),
                Measure::Churn => Ok(vec![churn::churn(trial)]),
                Measure::Speed => speed::speed(trial, points),
            }
        };
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            let settings = points[0].settings.iter().map(|(name, value)| format!("{name} {value}"));
            Err(Failure::at_run_time(format!(
                "the filter panicked in repeat {repeat} of {}",
                settings.format(", ")
            )))
        })
    }
}
