//! The experiment that measures a plan's shortlist, and what it says of each configuration.

use std::path::Path;

use itertools::Itertools;

use super::listing::{self, Entry};
use crate::cli::flags::Given;
use crate::cli::{print, run, say};
use crate::experiment::{Draft, Experiment};
use crate::failure::{Failure, Result};
use crate::folder::{Folder, REPORT};
use crate::grid::Grid;
use crate::parameter::{Measure, Unit, bytes, standard};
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
            .filter(|row| row.configuration.settings.without(&workload) == candidate.settings)
            .collect_vec();
        let any =
            |metric| own.iter().any(|row| row.metric.name == metric && row.estimate.value > 0.0);
        let shown = SHOWN
            .iter()
            .filter_map(|&metric| own.iter().copied().find(|row| row.metric.name == metric));
        (!own.is_empty()).then(|| Self {
            rows: shown.collect(),
            lost_keys: any("false_negatives"),
            rejected_keys: any("insert_failure_rate"),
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
    options: &run::Options,
    registry: &Registry,
) -> Result<()> {
    let shortlist = needs.shortlist(frontier);
    let experiment =
        Experiment::parse(draft(needs, &shortlist, given).finish(), Path::new(""), registry)?;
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

fn draft(needs: &Needs, shortlist: &[&Candidate<'_>], given: &Given) -> Draft {
    let mut draft = Draft::default();
    draft.flags(&given.top);
    if given.lacks("title") {
        draft.set("title", [format!("Which filter for {needs}?")]);
    }
    if given.lacks("trials") {
        // Large filters differ little from build to build, and take long to fill.
        draft.set("trials", [(30_000_000 / needs.capacity).clamp(3, 10)]);
    }
    if let Some(cost) = needs.fp_cost {
        draft.set("fp_cost", [Unit::Nanoseconds.exact(cost)]);
    }
    draft.set("notes", shortlist.iter().map(|candidate| note(candidate)));
    for candidate in shortlist {
        for measure in [Measure::Accuracy, Measure::Speed] {
            draft
                .table("sweep")
                .set("filter", [candidate.family.name])
                .set("measure", [measure.name()]);
            candidate.given().for_each(|(name, value)| _ = draft.set(name, [value]));
            if !given.lacks("key_file") {
                // The capacity may well be all of the file.
                draft.set("more_keys", ["derived"]);
            }
            if measure == Measure::Accuracy {
                // As many as there are keys, since those take longer, and enough for a few hundred hits.
                let probes = (300.0 / candidate.fp_rate).max(needs.capacity as f64).clamp(1e5, 3e7);
                draft
                    .flags(given.sweep_without(&["api"]))
                    .set("probes", [crate::parameter::rounded(probes, 1)]);
            } else {
                // Only an absent key can be a false positive.
                draft
                    .flags(&given.sweep)
                    .set("hit_ratio", [if needs.fp_cost.is_some() { 0.0 } else { 0.5 }]);
            }
        }
    }
    let metrics = needs.fp_cost.map(|_| "lookup_cost").into_iter().chain([
        "fp_rate",
        "lookup_throughput",
        "insert_throughput",
    ]);
    for metric in metrics {
        // With neither a target nor a cost, all have the same memory.
        match needs.fp_target.or(needs.fp_cost) {
            Some(_) => draft.table("chart").set("kind", ["frontier"]).set("x", ["bits_per_key"]),
            None => draft.table("chart").set("x", ["filter"]),
        };
        draft.set("y", [metric]);
    }
    draft
}

fn note(candidate: &Candidate<'_>) -> String {
    let fill = match candidate.load_factor() {
        Some(load) => format!(
            ", a load of {}, and {} of headroom before inserts fail",
            Unit::Share.approximate(load, 3),
            listing::headroom(candidate)
        ),
        None => String::new(),
    };
    format!(
        "{}: {}, a predicted rate of {}{fill}.{}",
        listing::name(candidate),
        bytes(candidate.blueprint.memory_bytes),
        Unit::Share.approximate(candidate.fp_rate, 3),
        candidate.rust().map(|rust| format!(" `{rust}`")).unwrap_or_default()
    )
}
