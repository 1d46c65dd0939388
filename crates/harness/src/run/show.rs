//! Derives a run's results from its folder, and shows them.

use crate::console::{print, say};
use crate::failure::Result;
use crate::folder::{Folder, Run};
use crate::report::{self, Format};
use crate::summary::Summary;

pub fn show(folder: &Folder, run: &Run, format: Format) -> Result<()> {
    with_summary(folder, run, |summary| {
        // The table format needs no warning, since its findings say that the run is partial.
        run.partiality()
            .filter(|_| format != Format::Table)
            .into_iter()
            .for_each(|text| say(format!("warning: {text}")));
        print(|out| report::print(summary, format, out))
    })
}

/// Derives everything from the folder's files, so a run and a later `report` give the same bytes.
pub fn with_summary(
    folder: &Folder,
    run: &Run,
    show: impl FnOnce(&Summary<'_>) -> Result<()>,
) -> Result<()> {
    if run.configurations.is_empty() {
        say(format!("warning: {} has no trials to report", folder.path().display()));
        return Ok(());
    }
    let summary = Summary::of(run);
    let warnings = report::write_files(folder, &summary)?;
    show(&summary)?;
    warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    say(format!(
        "Results are in {}: report.html, charts/, summary.csv and trials.csv",
        folder.path().display()
    ));
    Ok(())
}
