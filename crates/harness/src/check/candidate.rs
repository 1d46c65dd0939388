//! The filter that is checked, and what a check can find.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::experiment::{Experiment, Source};
use crate::grid::{Grid, Point};
use crate::registry::{HASH, Registry};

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

/// A check that failed or was skipped, and why.
pub type Stop = (Status, String);

/// What a check saw, if it passed.
pub type Verdict = Result<String, Stop>;

pub fn failed(detail: impl ToString) -> Stop {
    (Status::Failed, detail.to_string())
}

/// The filter being checked. Its parameters keep their defaults unless a check sets them.
pub struct Candidate<'a> {
    pub filter: &'static str,
    /// The value of the parameter `hash`, if one was asked for.
    pub hash: Option<&'a str>,
    pub registry: &'a Registry,
}

impl Candidate<'_> {
    /// The grid of a `[[sweep]]` of this filter, with `lines` of TOML added to the sweep.
    pub fn grid(&self, lines: &str) -> Result<Grid, Stop> {
        let hash = self.hash.map(|hash| format!("{HASH} = {hash:?}\n")).unwrap_or_default();
        let source =
            Source::new("check", format!("[[sweep]]\nfilter = {:?}\n{hash}{lines}", self.filter));
        let experiment = Experiment::parse(source, Path::new(""), self.registry);
        experiment
            .and_then(|each| Grid::of_what_exists(&each, self.registry))
            .map_err(|failure| (Status::Skipped, failure.cause().into()))
    }

    /// The points of [`grid`](Self::grid). The check is skipped if the filter refuses them all.
    pub fn points(&self, lines: &str) -> Result<Vec<Point>, Stop> {
        let Grid { points, skipped, .. } = self.grid(lines)?;
        match skipped.into_keys().next().filter(|_| points.is_empty()) {
            Some((_, reason)) => Err((Status::Skipped, reason)),
            None => Ok(points),
        }
    }
}
