//! Estimates the time and memory that a run's trials will take.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::jobs::Job;
use super::{Schedule, Work};
use crate::failure::Result;

/// The time budget for all sample trials, and the highest estimated cost of one, in nanoseconds.
const SAMPLING: Duration = Duration::from_millis(800);
const LONGEST_SAMPLE: u64 = 150_000_000;

pub struct Forecast {
    /// The peak memory of the trials that run at once.
    pub memory_bytes: u64,
    pub seconds: f64,
}

impl Schedule {
    /// Calibrates the estimated costs of each filter and measure by timing one sample: its longest trial
    /// within [`LONGEST_SAMPLE`].
    pub fn forecast(&self, work: &Work<'_>) -> Result<Forecast> {
        let class = |job: &Job<'_>| {
            (job.points[0].settings.filter().to_owned(), job.points[0].measure.name())
        };
        let (start, mut scales) = (Instant::now(), HashMap::new());
        let samples = work
            .jobs()
            .filter(|(job, _)| job.cost <= LONGEST_SAMPLE && job.memory_bytes() <= self.memory);
        for (job, _) in
            samples.unique_by(|(job, _)| class(job)).take_while(|_| start.elapsed() < SAMPLING)
        {
            // The first run of a tiny trial mostly loads its code.
            for _ in 0..if job.cost < LONGEST_SAMPLE / 100 { 3 } else { 1 } {
                let before = Instant::now();
                self.run_job(&job.points, 1)?;
                scales.insert(class(job), before.elapsed().as_nanos() as f64 / job.cost as f64);
            }
        }
        let seconds =
            |job: &Job<'_>| job.cost as f64 * scales.get(&class(job)).unwrap_or(&1.0) / 1e9;
        let threads = self.jobs.min(crate::machine::cores()) as u64;
        let (mut total, mut longest) = (0.0, 0.0_f64);
        for (job, repeats) in work.jobs() {
            let at_once = if job.is_timed() {
                1
            } else {
                (self.memory / job.memory_bytes()).clamp(1, threads)
            };
            total += seconds(job) * repeats as f64 / at_once as f64;
            longest = longest.max(seconds(job));
        }
        let counted = work.jobs().filter(|(job, _)| !job.is_timed());
        let each = counted.flat_map(|(job, repeats)| {
            std::iter::repeat_n(job.memory_bytes(), self.jobs.min(repeats as usize))
        });
        let together = each.k_largest(self.jobs).sum::<u64>().min(self.memory);
        let alone = work.jobs().map(|(job, _)| job.memory_bytes()).max().unwrap_or(0);
        Ok(Forecast { memory_bytes: together.max(alone), seconds: total.max(longest) })
    }
}
