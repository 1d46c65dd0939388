//! The tables that compare each filter with a baseline: which one wins, and by how much.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::main_rows::RowLimit;
use super::table::{Cell, Column, Kind, Table, plus_or_minus};
use crate::summary::{Contest, Gap, Labels, Row, Summary, contests, factor, varying};
use crate::vocabulary::metrics::{LOOKUP_COST, LOOKUP_THROUGHPUT};
use crate::vocabulary::standard::{BITS_BUDGET, FP_TARGET};
use crate::vocabulary::{Role, Settings, standard};

/// A table for the contests at an equal rate, one for those in equal memory, and one for the rest.
pub fn comparisons(summary: &Summary<'_>, limit: RowLimit) -> Vec<Table> {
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
            .then(|| Comparison { summary, contests, limit }.table(&baseline.text, heading, by))
    };
    kinds.into_iter().filter_map(table).collect()
}

/// The contests of one table.
struct Comparison<'s> {
    summary: &'s Summary<'s>,
    contests: Vec<&'s Contest>,
    limit: RowLimit,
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

        let mut lines = BTreeMap::<Line, Vec<Cell>>::new();
        for (contest, line, cell) in self.cells(baseline) {
            let at = columns.iter().position(|name| *name == column(contest)).unwrap_or(0);
            lines.entry(line).or_insert_with(|| vec![Cell::default(); columns.len()])[at] = cell;
        }
        let (lines, left_out) =
            self.limit.main_rows(Vec::from_iter(lines), &places, |((job, ..), _)| job);
        let labels = places
            .iter()
            .map(|name| Column::parameter(name, manifest, lines.iter().map(|((job, ..), _)| job)));
        let rivals = lines.iter().map(|((.., rival), _)| rival.clone());
        let rivals = Column::words(&format!("{baseline} against"), Kind::Label, rivals);
        let results = columns.into_iter().enumerate().map(|(at, name)| Column {
            name,
            kind: Kind::Figures,
            cells: lines.iter().map(|(_, cells)| cells[at].clone()).collect(),
        });
        let calls =
            self.lookups().map(|contest| contest.job.keeping(|name| same_ways.contains(&name)));
        let shared = listed([
            manifest.conditions(&jobs[0].without(&places)),
            calls.map(|calls| manifest.conditions(&calls)).unwrap_or_default(),
        ]);
        Table::new(
            format!("{heading}: who wins, and by what factor"),
            labels.chain([rivals]).chain(results),
        )
        .with_note([format!(
            "Conditions: {shared}. ± is the 95% interval, and level is within 1%."
        )])
        .with_note(left_out)
    }

    fn lookups(&self) -> Option<&Contest> {
        self.contests.iter().copied().rfind(|contest| contest.metric == LOOKUP_THROUGHPUT)
    }

    /// A cell for each rival in each contest.
    fn cells(&self, baseline: &str) -> Vec<(&Contest, Line, Cell)> {
        let (rows, manifest) = (&self.summary.rows, &self.summary.run.manifest);
        // A rival is named with its shape only if it has several for one job.
        let shapes = |contest: &&Contest| {
            varying(contest.ranking.iter().map(|&row| &rows[row].configuration.settings))
        };
        let own = self.contests.iter().flat_map(shapes).unique();
        let own = own.filter(|name| standard::role(name) == Role::Shape).collect_vec();
        let mut cells = Vec::new();
        for &contest in &self.contests {
            for row in contest.ranking.iter().map(|&row| &rows[row]) {
                let settings = &row.configuration.settings;
                let name = listed([settings.filter().into(), manifest.describe(settings, &own)]);
                let line = (sizing_and_keys(contest), manifest.rank(settings.filter()), name);
                cells.extend(verdict(row, baseline).map(|cell| (contest, line, cell)));
            }
        }
        cells
    }
}

fn verdict(row: &Row<'_>, baseline: &str) -> Option<Cell> {
    let versus = row.versus()?;
    let ratio = if versus.ratio.low > 1.0 { versus.ratio } else { versus.ratio.inverse() };
    let [low, value, high] = [ratio.low, ratio.value, ratio.high].map(factor);
    // Between two shapes of the baseline, the filter's name would not tell which one won.
    let is_own = row.configuration.settings.filter() == baseline;
    let winner =
        versus.winner.map(|name| if is_own { format!("best {name}") } else { name.into() });
    let text = match (winner, ratio.gap()) {
        (None, Gap::Level) => "level".into(),
        (None, _) => "no clear difference".into(),
        (Some(winner), _) if !ratio.high.is_finite() => format!("{winner} at least {low}x"),
        (Some(winner), _) if low == high => format!("{winner} {value}x"),
        (Some(winner), _) => format!("{winner} {value}x{}", plus_or_minus(ratio.value, ratio.high)),
    };
    Some(Cell { text, order: Some(versus.ratio.value).filter(|value| value.is_finite()) })
}
