//! Measures a plan's shortlist, and says what that shows of each configuration.

use std::path::Path;

use itertools::Itertools;

use super::Options;
use super::experiment::draft;
use super::listing::{self, Entry};
use crate::cli::flags::Given;
use crate::cli::{print, run, say};
use crate::experiment::Experiment;
use crate::failure::{Failure, Result};
use crate::folder::{Folder, REPORT};
use crate::grid::Grid;
use crate::parameter::{Measure, standard};
use crate::plan::{Candidate, Needs};
use crate::registry::Registry;
use crate::summary::{Row, Summary};

const SHOWN: [&str; 5] =
    ["lookup_cost", "fp_rate", "insert_failure_rate", "lookup_throughput", "insert_throughput"];
const CONFIRMED: &str = "confirmed";
const UNTESTED: &str = "rate too low to test";

/// The rows of one configuration.
pub struct Measured<'a> {
    /// Those of [`SHOWN`].
    pub rows: Vec<&'a Row<'a>>,
    /// All those under churn or past the capacity.
    pub stressed: Vec<&'a Row<'a>>,
    lost_keys: bool,
    rejected_keys: bool,
}

impl<'a> Measured<'a> {
    fn of(candidate: &Candidate<'_>, summary: &'a Summary<'a>) -> Option<Self> {
        let workload =
            standard::workload().iter().map(|each| each.name).chain(["measure"]).collect_vec();
        let own = summary
            .rows
            .iter()
            .filter(|row| row.configuration.settings.without(&workload) == candidate.settings);
        let (stressed, planned): (Vec<_>, Vec<_>) = own.partition(|row| {
            row.configuration.measure() == Measure::Churn || row.configuration.is_overloaded()
        });
        let any = |rows: &[&Row<'_>], metric| {
            rows.iter().any(|row| row.metric.name == metric && row.estimate.value > 0.0)
        };
        let shown = SHOWN
            .iter()
            .filter_map(|&metric| planned.iter().copied().find(|row| row.metric.name == metric));
        (!planned.is_empty()).then(|| Self {
            rows: shown.collect(),
            lost_keys: any(&planned, "false_negatives") || any(&stressed, "false_negatives"),
            rejected_keys: any(&planned, "insert_failure_rate"),
            stressed,
        })
    }

    pub fn row(&self, metric: &str) -> Option<&'a Row<'a>> {
        self.rows.iter().copied().find(|row| row.metric.name == metric)
    }

    pub fn verdict(&self) -> &'static str {
        let rate = self.row("fp_rate").map(|row| (row.meets_target, row.agrees_with_model));
        match rate.unwrap_or_default() {
            _ if self.lost_keys => "LOST KEYS",
            _ if self.rejected_keys => "INSERTS FAILED",
            (Some(false), _) => "MISSES ITS TARGET",
            (_, Some(false)) => "DISAGREES WITH ITS MODEL",
            (None, None) => UNTESTED,
            _ => CONFIRMED,
        }
    }
}

pub fn verify(
    needs: &Needs,
    frontier: &[Candidate<'_>],
    given: &Given,
    Options { stress, run: options, .. }: &Options,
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
        crate::cli::with_summary(folder, run, |summary| {
            show(needs, &shortlist, summary, options, folder)
        })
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
    let cost =
        |entry: &Entry<'_>| Some(entry.measured.as_ref()?.row("lookup_cost")?.estimate.value);
    let entries = entries
        .sorted_by(|a, b| cost(a).unwrap_or(f64::MAX).total_cmp(&cost(b).unwrap_or(f64::MAX)))
        .collect_vec();
    print(|out| listing::write(needs, &entries, options.format, out))?;
    let verdicts = entries.iter().filter_map(|entry| Some(entry.measured.as_ref()?.verdict()));
    match verdicts.filter(|verdict| ![CONFIRMED, UNTESTED].contains(verdict)).count() {
        0 => Ok(()),
        failed => Err(Failure::at_run_time(format!(
            "{failed} of {} configurations did not do as planned; see {}",
            entries.len(),
            folder.path().join(REPORT).display()
        ))),
    }
}
