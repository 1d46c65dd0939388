//! The trials that one process has to run: its shard of the grid, less those that are done.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::jobs::Job;
use crate::grid::Point;
use crate::vocabulary::Shard;

/// One repeat of one job.
#[derive(Clone, Copy)]
pub struct Task {
    job: u32,
    pub repeat: u32,
}

pub struct Work<'a> {
    jobs: Vec<Job<'a>>,
    /// The longest first, so that no thread or shard is left alone with a long one at the end.
    tasks: Vec<Task>,
    repeats: usize,
    /// For each point and repeat: is it recorded already?
    done: Vec<bool>,
}

impl<'a> Work<'a> {
    /// Each task goes to the shard with the least work so far, so the split is the same on every machine.
    pub fn new(points: &'a [Point], repeats: u32, shard: Option<Shard>) -> Self {
        let mut jobs = Job::all(points);
        jobs.sort_by_key(|job| Reverse(job.cost));
        let all = (0..jobs.len() as u32)
            .cartesian_product(1..=repeats)
            .map(|(job, repeat)| Task { job, repeat });
        let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
        let mut loads: BinaryHeap<_> = (1..=count).map(|shard| Reverse((0_u128, shard))).collect();
        let is_ours = |task: &Task| {
            let mut least = loads.peek_mut().expect("there is a shard");
            least.0.0 += u128::from(jobs[task.job as usize].cost);
            least.0.1 == index
        };
        let tasks = all.filter(is_ours).collect();
        Self {
            jobs,
            tasks,
            repeats: repeats as usize,
            done: vec![false; points.len() * repeats as usize],
        }
    }

    /// Leaves out the trials that are done, each given as its point's position and its repeat.
    pub fn skip(&mut self, done: impl Iterator<Item = (usize, u32)>) {
        done.for_each(|(point, repeat)| {
            self.done[point * self.repeats + repeat as usize - 1] = true
        });
        let mut tasks = std::mem::take(&mut self.tasks);
        tasks.retain(|&task| self.rows(task) > 0);
        self.tasks = tasks;
    }

    pub fn is_done(&self, point: usize, repeat: u32) -> bool {
        self.done[point * self.repeats + repeat as usize - 1]
    }

    fn rows(&self, task: Task) -> usize {
        self.job(task).positions.iter().filter(|&&point| !self.is_done(point, task.repeat)).count()
    }

    /// The number of rows that this work will add to `trials.csv`.
    pub fn trials(&self) -> u64 {
        self.tasks.iter().map(|&task| self.rows(task) as u64).sum()
    }

    /// The time on one core, from the jobs' estimated costs alone.
    pub fn estimated_seconds(&self) -> f64 {
        self.jobs().map(|(job, repeats)| job.cost as f64 * repeats as f64 / 1e9).sum()
    }

    pub fn job(&self, task: Task) -> &Job<'a> {
        &self.jobs[task.job as usize]
    }

    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// Each job that has tasks left, with its number of tasks.
    pub fn jobs(&self) -> impl Iterator<Item = (&Job<'a>, u64)> + Clone {
        self.tasks
            .chunk_by(|a, b| a.job == b.job)
            .map(|tasks| (self.job(tasks[0]), tasks.len() as u64))
    }
}
