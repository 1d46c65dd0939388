//! What a run shows, as data: what failed, what to choose, and the findings. It is derived once, and the
//! terminal, the page, Markdown and JSON only lay it out.

mod case;
mod checks;
mod choice;
mod course;
mod failures;
mod finding;
mod leaders;
mod models;
#[cfg(test)]
mod tests;
mod trends;
mod wording;

pub use case::{Case, Entrant};
pub use choice::{Choice, Source};
use finding::Finding;
use itertools::Itertools;
use serde::Serialize;

use crate::experiment::Aim;
use crate::summary::{Labels, Summary};
use crate::vocabulary::Settings;
use crate::vocabulary::metrics::FP_RATE;

/// In all its sentences, code stands between backticks.
#[derive(Default, Serialize)]
pub struct Answer<'a> {
    pub question: Option<String>,
    /// The filters that did not do their job, and any part of the run that is missing.
    pub failures: Vec<String>,
    pub choices: Vec<Choice>,
    /// What the figures of the choices hold for.
    pub conditions: Option<String>,
    /// The experiment's own paragraphs.
    pub notes: Vec<String>,
    pub findings: Vec<Finding>,
    /// The tests that passed.
    pub checks: Vec<String>,
    pub warnings: Vec<String>,
    /// The evidence for the choices.
    #[serde(skip)]
    pub cases: Vec<Case<'a>>,
}

impl<'a> Answer<'a> {
    pub fn of(summary: &'a Summary<'a>) -> Self {
        let (presentation, manifest) = (&summary.run.presentation, &summary.run.manifest);
        let cases = case::cases(summary);
        let shared = Settings::shared(cases.iter().map(|case| &case.job));
        let mut findings = match &shared {
            None => trends::findings(summary),
            // The choices tell the rest.
            Some(_) => leaders::findings(summary, |metric| {
                metric == FP_RATE && !presentation.recommend.contains(&Aim::Rate)
            }),
        };
        findings.extend(models::sentence(summary).map(Finding::from));
        let machines =
            manifest.machines().map(|each| format!("{} at {}", each.cpu, each.vector_level));
        let machines = machines.unique().join("; ");
        let (checks, warnings) = checks::checks_and_warnings(summary);
        Self {
            question: presentation.title.clone(),
            failures: failures::failures(summary, &cases),
            choices: cases.iter().flat_map(Case::choices).collect(),
            conditions: shared
                .map(|shared| format!("Measured on {machines}: {}.", manifest.conditions(&shared))),
            notes: presentation.notes.clone(),
            findings,
            checks,
            warnings,
            cases,
        }
    }

    /// The answer of a plan that measures nothing.
    pub fn from_models(question: String, case: Case<'a>) -> Self {
        let conditions = "From the models. lookup_work is a batch lookup's rough time in cache; the fastest filter's is 1.";
        Self {
            question: Some(question),
            choices: case.choices(),
            conditions: Some(conditions.into()),
            cases: vec![case],
            ..Self::default()
        }
    }
}
