//! Measures a plan's shortlist, and says what that shows of each configuration.

use std::path::Path;

use super::Needs;
use super::experiment::draft;
use super::records::records;
use crate::console::print;
use crate::experiment::{Experiment, Given};
use crate::failure::{Failure, Result};
use crate::folder::{Folder, REPORT, Run};
use crate::grid::Grid;
use crate::registry::Registry;
use crate::report::{self, Format};
use crate::run;
use crate::shapes::Candidate;

/// How a plan is to be measured.
pub struct Measuring<'a> {
    /// The flags that go into its experiment.
    pub given: &'a Given,
    /// Whether to measure under churn and overload too.
    pub stress: bool,
}

pub fn verify(
    needs: &Needs,
    frontier: &[Candidate<'_>],
    Measuring { given, stress }: &Measuring<'_>,
    options: &run::Options,
    registry: &Registry,
) -> Result<()> {
    let shortlist = needs.shortlist(frontier);
    let experiment = Experiment::parse(
        draft(needs, &shortlist, given, *stress).finish(),
        Path::new(""),
        registry,
    )?;
    let grid = Grid::expand(&experiment, registry)?;
    let name = |digest: &str| format!("plan-{}", &digest[..8]);
    run::measure(&experiment, grid, name, options, registry, |folder, run| {
        show(folder, run, options.format)
    })
}

/// Shows the run, and fails if a configuration did.
fn show(folder: &Folder, run: &Run, format: Format) -> Result<()> {
    run::with_answer(folder, run, format.into(), |summary, answer| {
        print(|out| {
            format.print(
                out,
                || records(answer),
                || report::document(answer, Some(summary), format),
            )
        })?;
        let entrants = answer.cases.iter().flat_map(|case| &case.entrants);
        match entrants.clone().filter(|entrant| entrant.fault().is_some()).count() {
            0 => Ok(()),
            failed => Err(Failure::at_run_time(format!(
                "{failed} of {} configurations did not do as planned; see {}",
                entrants.count(),
                folder.path().join(REPORT).display()
            ))),
        }
    })
}
