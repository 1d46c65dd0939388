//! The conformance suite: what any filter must do, tested through the registry alone.

mod candidate;
mod direct;
mod measured;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use candidate::Status;
use candidate::{Candidate, Verdict, failed};
use serde::Serialize;

use crate::registry::Registry;

#[derive(Serialize)]
pub struct Checked {
    pub filter: &'static str,
    pub check: &'static str,
    pub result: Status,
    pub detail: String,
}

/// Runs every check on one filter.
pub fn run(filter: &'static str, hash: Option<&str>, registry: &Registry) -> Vec<Checked> {
    type Check = fn(&Candidate<'_>) -> Verdict;
    let checks: [(&str, Check); 10] = [
        // This runs first, while the allocator has the least freed memory to reuse.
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
    let candidate = Candidate { filter, hash, registry };
    let run = |(check, test): (&'static str, Check)| {
        let verdict = catch_unwind(AssertUnwindSafe(|| test(&candidate)))
            .unwrap_or_else(|_| Err(failed("the filter panicked")));
        let (result, detail) =
            verdict.map_or_else(|stopped| stopped, |detail| (Status::Passed, detail));
        Checked { filter, check, result, detail }
    };
    checks.map(run).into()
}
