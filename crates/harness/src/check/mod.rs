//! The conformance suite: what any filter must do, tested through the registry alone.

mod direct;
mod measured;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde::Serialize;

use crate::experiment::{Experiment, Source};
use crate::grid::{Grid, Point};
use crate::registry::Registry;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["passed", "FAILED", "skipped"][*self as usize])
    }
}

#[derive(Serialize)]
pub struct Checked {
    pub filter: &'static str,
    pub check: &'static str,
    pub result: Status,
    pub detail: String,
}

/// A check that failed or was skipped, and why.
type Stop = (Status, String);

/// What a check saw, if it passed.
type Verdict = Result<String, Stop>;

fn failed(detail: impl ToString) -> Stop {
    (Status::Failed, detail.to_string())
}

/// One filter, with its defaults.
struct Candidate<'a> {
    filter: &'static str,
    registry: &'a Registry,
}

impl Candidate<'_> {
    /// The points of a sweep of this filter that has these further lines.
    fn points(&self, lines: &str) -> Result<Vec<Point>, Stop> {
        let source =
            Source::new("check", format!("[[sweep]]\nfilter = {:?}\n{lines}", self.filter));
        let grid = Experiment::parse(source, Path::new(""), self.registry)
            .and_then(|each| Grid::expand(&each, self.registry));
        grid.map(|grid| grid.points).map_err(|failure| {
            let text = failure.to_string();
            let reason =
                text.lines().next().unwrap_or_default().rsplit(": ").next().unwrap_or_default();
            (Status::Skipped, reason.to_owned())
        })
    }
}

/// Runs every check on one filter.
pub fn run(filter: &'static str, registry: &Registry) -> Vec<Checked> {
    type Check = fn(&Candidate<'_>) -> Verdict;
    let checks: [(&str, Check); 10] = [
        // First, while the allocator has the least freed memory to hand out again.
        ("memory as reported", direct::memory),
        ("takes its capacity", measured::capacity),
        ("keeps keys to the first failure", |it| measured::keeps_keys(it, "measure = 'fill'")),
        ("keeps keys under overload", |it| measured::keeps_keys(it, "occupancy = 2")),
        ("keeps keys under churn", |it| {
            measured::keeps_keys(it, "measure = 'churn'\nturnover = 3")
        }),
        ("rate on random keys", |it| measured::rate(it, "u64")),
        ("rate on sequential keys", |it| measured::rate(it, "sequential")),
        ("rate on near-identical keys", |it| measured::rate(it, "url")),
        ("batch lookups match single", direct::lookups_match),
        ("batch changes match single", direct::changes_match),
    ];
    let candidate = Candidate { filter, registry };
    let run = |(check, test): (&'static str, Check)| {
        let verdict = catch_unwind(AssertUnwindSafe(|| test(&candidate)))
            .unwrap_or_else(|_| Err(failed("the filter panicked")));
        let (result, detail) =
            verdict.map_or_else(|stopped| stopped, |detail| (Status::Passed, detail));
        Checked { filter, check, result, detail }
    };
    let mut results = Vec::from(checks.map(run));
    if results.iter().all(|each| each.result == Status::Skipped) {
        results.iter_mut().for_each(|each| each.result = Status::Failed);
    }
    results
}
