//! The tables that compare each filter with a baseline: which one wins, and by how much.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::text::{MAX_ROWS, Table};
use crate::summary::{Contest, Labels, Row, Summary, contests, factor, varying};
use crate::vocabulary::metrics::{LOOKUP_COST, LOOKUP_THROUGHPUT};
use crate::vocabulary::standard::{BITS_BUDGET, FILTER, FP_TARGET};
use crate::vocabulary::{Role, Settings, standard};

/// A table for the contests at an equal rate, one for those in equal memory, and one for the rest.
pub fn comparisons(summary: &Summary<'_>) -> Vec<Table> {
    let Some(baseline) = &summary.run.presentation.baseline else { return Vec::new() };
    let mut contests = contests(&summary.rows);
    contests.retain(|contest| {
        contest.metric != LOOKUP_COST
            && contest.ranking.iter().any(|&row| summary.rows[row].versus().is_some())
    });
    let sizing = |contest: &Contest| {
        standard::names(|each| each.role == Role::Goal)
            .into_iter()
            .find(|name| contest.job.get(name).is_some())
    };
    let kinds = [
        (Some(FP_TARGET), "At an equal rate"),
        (Some(BITS_BUDGET), "In equal memory"),
        (None, "With the shapes given"),
    ];
    let table = |(by, heading): (Option<&str>, &str)| {
        let contests = contests.iter().filter(|contest| sizing(contest) == by).collect_vec();
        (!contests.is_empty())
            .then(|| Comparison { summary, contests }.table(&baseline.text, heading, by))
    };
    kinds.into_iter().filter_map(table).collect()
}

/// The contests of one table.
struct Comparison<'s> {
    summary: &'s Summary<'s>,
    contests: Vec<&'s Contest>,
}

/// Identifies a table row: the job, the rival filter's rank among the filters, and the rival's name.
type Line = (Settings, usize, String);

fn sizing_and_keys(contest: &Contest) -> Settings {
    contest.job.of_the_filter()
}

fn listed(parts: [String; 2]) -> String {
    parts.iter().filter(|part| !part.is_empty()).join(", ")
}

impl Comparison<'_> {
    fn table(&self, baseline: &str, heading: &str, by: Option<&str>) -> Table {
        let manifest = &self.summary.run.manifest;
        let jobs = self.contests.iter().copied().map(sizing_and_keys).collect_vec();
        let places = by.into_iter().chain(varying(jobs.iter())).unique().collect_vec();
        // The parameters that say how an operation is timed.
        let ways = standard::names(|each| each.role == Role::Calls);
        let (same_ways, other_ways) = ways.into_iter().partition::<Vec<_>, _>(|name| {
            self.contests.iter().filter_map(|contest| contest.job.get(name)).all_equal()
        });
        let column = |contest: &Contest| {
            listed([
                contest.metric.short_label().into(),
                manifest.describe(&contest.job, &other_ways),
            ])
        };
        // Memory or rate comes first.
        let in_order =
            self.contests.iter().copied().sorted_by_key(|contest| contest.metric.is_throughput());
        let columns = in_order.map(column).unique().collect_vec();

        let mut lines = BTreeMap::<Line, Vec<String>>::new();
        for (contest, line, cell) in self.cells() {
            let at = columns.iter().position(|name| *name == column(contest)).unwrap_or(0);
            lines.entry(line).or_insert_with(|| vec![String::new(); columns.len()])[at] = cell;
        }
        let row = |((job, _, rival), cells): (Line, Vec<String>)| {
            places
                .iter()
                .map(|name| manifest.cell(&job, name))
                .chain([rival])
                .chain(cells)
                .collect()
        };
        let shared = listed([
            manifest.describe(
                &jobs[0],
                &jobs[0]
                    .iter()
                    .map(|(name, _)| name)
                    .filter(|name| !places.contains(name))
                    .collect_vec(),
            ),
            self.lookups()
                .map(|contest| manifest.describe(&contest.job, &same_ways))
                .unwrap_or_default(),
        ]);
        let header = places.iter().map(|&name| name.into()).chain([format!("{baseline} against")]);
        Table {
            heading: format!(
                "{heading}: who wins, and by what factor, with its 95% interval ({shared})"
            ),
            header: header.chain(columns).collect(),
            left_out: lines.len().saturating_sub(MAX_ROWS),
            rows: lines.into_iter().take(MAX_ROWS).map(row).collect(),
        }
    }

    fn lookups(&self) -> Option<&Contest> {
        self.contests.iter().copied().rfind(|contest| contest.metric == LOOKUP_THROUGHPUT)
    }

    /// For each contest: a cell for each rival, and then one for the best of all.
    fn cells(&self) -> Vec<(&Contest, Line, String)> {
        let (rows, manifest) = (&self.summary.rows, &self.summary.run.manifest);
        let entrants = self.contests.iter().flat_map(|contest| &contest.ranking);
        let own = varying(entrants.map(|&row| &rows[row].configuration.settings));
        let own = own.into_iter().filter(|name| standard::role(name) == Role::Shape);
        let naming = [FILTER].into_iter().chain(own).collect_vec();
        let name = |row: &Row<'_>| manifest.describe(&row.configuration.settings, &naming);
        let mut cells = Vec::new();
        for &contest in &self.contests {
            let ranked = contest.ranking.iter().map(|&row| &rows[row]);
            for row in ranked.filter(|row| row.versus().is_some()) {
                let rank = manifest.rank(row.configuration.settings.filter());
                cells.push((contest, (sizing_and_keys(contest), rank, name(row)), verdict(row)));
            }
            let [best, next] = [0, 1].map(|place| &rows[contest.ranking[place]]);
            let level = if best.over(next).is_clear() {
                String::new()
            } else {
                format!(" or {}", name(next))
            };
            let cell = format!("{}{level}: {}", name(best), best.estimate.describe(best.metric));
            cells.push((
                contest,
                (sizing_and_keys(contest), usize::MAX, "(best of all)".into()),
                cell,
            ));
        }
        cells
    }
}

fn verdict(row: &Row<'_>) -> String {
    let Some((ratio, winner)) =
        row.versus().and_then(|versus| Some((versus.ratio, versus.winner?)))
    else {
        return "no clear difference".into();
    };
    let ratio = if ratio.low > 1.0 { ratio } else { ratio.inverse() };
    let [low, value, high] = [ratio.low, ratio.value, ratio.high].map(factor);
    match ratio.high.is_finite() {
        false => format!("{winner} at least {low}x"),
        true if low == high => format!("{winner} {value}x"),
        true => format!("{winner} {value}x [{low}, {high}]"),
    }
}
