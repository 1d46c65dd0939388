//! Derives a run's results from its folder, and shows them.

use crate::answer::Answer;
use crate::console::{print, say};
use crate::failure::Result;
use crate::folder::{Folder, Run};
use crate::report::{self, Format};
use crate::summary::Summary;

/// How a run is shown.
#[derive(Clone, Copy, clap::Args)]
#[group(skip)]
pub struct Output {
    /// How to print the results
    #[arg(long, default_value = "table")]
    pub format: Format,
    /// Also write each chart as a PDF, beside its SVG file
    #[arg(long)]
    pub pdf: bool,
}

impl From<Format> for Output {
    fn from(format: Format) -> Self {
        Self { format, pdf: false }
    }
}

pub fn show(folder: &Folder, run: &Run, output: Output) -> Result<()> {
    with_answer(folder, run, output, |summary, answer| {
        print(|out| report::print(summary, answer, output.format, out))
    })
}

/// Derives everything from the folder's files, so a run and a later `report` give the same bytes.
pub fn with_answer(
    folder: &Folder,
    run: &Run,
    output: Output,
    show: impl FnOnce(&Summary<'_>, &Answer<'_>) -> Result<()>,
) -> Result<()> {
    if run.configurations.is_empty() {
        say(format!("warning: {} has no trials to report", folder.path().display()));
        return Ok(());
    }
    let summary = Summary::of(run);
    let answer = Answer::of(&summary);
    let warnings = report::write_files(folder, &summary, &answer, output.pdf)?;
    if !output.format.has_prose() {
        answer.failures.iter().for_each(|failure| say(format!("warning: {failure}")));
    }
    show(&summary, &answer)?;
    warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    say(format!(
        "Results are in {}: report.html, charts/, answer.json, summary.csv and trials.csv",
        folder.path().display()
    ));
    Ok(())
}
