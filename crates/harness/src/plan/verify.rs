//! Measures a plan's shortlist, and says what that shows of each configuration.

use std::path::Path;

use itertools::Itertools;

use super::Needs;
use super::candidate::Candidate;
use super::experiment::draft;
use super::listing::{self, Entry};
use super::measured::Measured;
use crate::console::{print, say};
use crate::experiment::{Experiment, Given};
use crate::failure::{Failure, Result};
use crate::folder::{Folder, REPORT};
use crate::grid::Grid;
use crate::registry::Registry;
use crate::run;
use crate::summary::Summary;
use crate::vocabulary::metrics::LOOKUP_COST;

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
        run::with_summary(folder, run, |summary| show(needs, &shortlist, summary, options, folder))
    })
}

fn show(
    needs: &Needs,
    shortlist: &[&Candidate<'_>],
    summary: &Summary<'_>,
    options: &run::Options,
    folder: &Folder,
) -> Result<()> {
    summary.run.partiality().into_iter().for_each(|text| say(format!("warning: {text}")));
    let entries = shortlist
        .iter()
        .map(|candidate| Entry { candidate, measured: Measured::of(candidate, summary) });
    let cost = |entry: &Entry<'_>| Some(entry.measured.as_ref()?.row(LOOKUP_COST)?.estimate.value);
    let entries = entries
        .sorted_by(|a, b| cost(a).unwrap_or(f64::MAX).total_cmp(&cost(b).unwrap_or(f64::MAX)))
        .collect_vec();
    print(|out| listing::write(needs, &entries, options.format, out))?;
    match entries
        .iter()
        .filter_map(|entry| entry.measured.as_ref())
        .filter(|each| !each.holds())
        .count()
    {
        0 => Ok(()),
        failed => Err(Failure::at_run_time(format!(
            "{failed} of {} configurations did not do as planned; see {}",
            entries.len(),
            folder.path().join(REPORT).display()
        ))),
    }
}
