//! The summary for people: a table for each measure, with a row for each configuration.

use itertools::Itertools;

use super::main_rows::RowLimit;
use super::table::{Cell, Column, Kind, Table};
use crate::folder::Manifest;
use crate::summary::{Fixed, Labels, Row, Summary, list_fixed, verdict};
use crate::vocabulary::metrics::{FALSE_NEGATIVES, FP_RATE};
use crate::vocabulary::standard::FILTER;
use crate::vocabulary::{Affects, Measure, Metric, Settings, capitalised, metrics, standard};

/// The rows that share one line of a table.
type Line<'s, 'a> = &'s [&'s Row<'a>];

pub fn tables(summary: &Summary<'_>, limit: RowLimit) -> Vec<Table> {
    Measure::ALL.iter().filter_map(|&measure| table(summary, measure, limit)).collect()
}

fn settings<'s>(line: &'s Line<'_, '_>) -> &'s Settings {
    &line[line.len() - 1].configuration.settings
}

fn table(summary: &Summary<'_>, measure: Measure, limit: RowLimit) -> Option<Table> {
    let all =
        summary.rows.iter().filter(|row| row.configuration.measure() == measure).collect_vec();
    // If only one kind of lookup was timed, a filter's lookups and inserts share one line.
    let is_fixed =
        |name: &&str| all.iter().filter_map(|row| row.configuration.settings.get(name)).all_equal();
    let merged = standard::names(|each| each.affects != Affects::Everything)
        .into_iter()
        .filter(is_fixed)
        .collect_vec();
    let identity = |row: &Row<'_>| row.configuration.settings.without(&merged);
    let lines = all
        .chunk_by(|a, b| {
            std::ptr::eq(a.configuration, b.configuration) || identity(a) == identity(b)
        })
        .collect_vec();

    let manifest = &summary.run.manifest;
    let (mut fixed, mut varying) = parameter_columns(lines.first()?[0], &lines, manifest);
    let trials = all.iter().map(|row| row.configuration.trials.len()).minmax().into_option()?;
    let filters = all.iter().map(|row| row.configuration.settings.filter()).dedup().collect_vec();
    fixed.push((
        format!("trials {}", [trials.0, trials.1].iter().dedup().join(" to ")),
        filters.clone(),
    ));
    let mut heading = capitalised(measure.name());
    if filters.len() == 1 && varying.len() > 1 {
        heading += &format!(" of {}", filters[0]);
        varying.remove(0);
    }

    let (lines, left_out) = limit.main_rows(lines, &varying, settings);
    let parameters =
        varying.iter().map(|name| Column::parameter(name, manifest, lines.iter().map(settings)));
    let verdicts = Column::words("verdict", Kind::Prose, lines.iter().map(|line| verdict(line)));
    let columns = parameters.chain(metric_columns(&lines, measure)).chain([verdicts]);
    let conditions = format!("Conditions: {}.", list_fixed(&fixed, filters.len()));
    Some(Table::new(heading, columns).with_note([conditions]).with_note(left_out))
}

/// The parameters that are the same in all lines, with their values, and the names of the others.
fn parameter_columns<'a>(
    first: &Row<'a>,
    lines: &[&[&Row<'a>]],
    manifest: &Manifest,
) -> (Vec<Fixed<'a>>, Vec<&'a str>) {
    let (mut fixed, mut varying) = (Vec::new(), vec![FILTER]);
    for name in &first.configuration.settings.names()[2..] {
        let value = |line: &[&'_ Row<'_>]| {
            line.iter().find_map(|row| row.configuration.settings.get(name)).cloned()
        };
        let cases = lines
            .iter()
            .map(|line| (line[0].configuration.settings.filter(), value(line)))
            .sorted()
            .dedup()
            .collect_vec();
        let differs_in_a_filter = cases.iter().tuple_windows().any(|(a, b)| a.0 == b.0);
        match cases.iter().filter_map(|(_, value)| value.as_ref()).all_equal_value() {
            Err(None) => {}
            Ok(value) if !differs_in_a_filter => {
                let owners = cases.iter().filter(|(_, value)| value.is_some()).map(|case| case.0);
                fixed.push((
                    format!("{name} {}", manifest.unit(name).value(value)),
                    owners.collect(),
                ));
            }
            _ => varying.push(name),
        }
    }
    (fixed, varying)
}

/// A column for each metric that the measure shows or that has a published value, and one for what it is compared with.
fn metric_columns(lines: &[Line<'_, '_>], measure: Measure) -> Vec<Column> {
    let shown = metrics::shown(measure).table;
    let rank =
        |metric: &&Metric| shown.iter().position(|shown| shown == metric).unwrap_or(usize::MAX);
    let mut columns = Vec::new();
    for metric in metrics::ALL.iter().copied().sorted_by_key(rank) {
        let rows = lines
            .iter()
            .map(|line| line.iter().copied().find(|row| row.metric == metric))
            .collect_vec();
        let is_a_failure =
            metric.is_share_of_tries() && metric != FP_RATE && !measure.replaces_members();
        let hides_zeros = is_a_failure || metric == FALSE_NEGATIVES;
        let is_wanted = |row: &&Row<'_>| {
            row.estimate.reference.is_some()
                || (shown.contains(&metric) && (row.estimate.value > 0.0 || !hides_zeros))
        };
        if rows.iter().flatten().any(is_wanted) {
            columns.push(Column::measured(
                metric,
                &rows,
                columns.is_empty() || metric.is_throughput(),
            ));
            let predicted = rows.iter().map(|row| (*row)?.estimate.predicted);
            let predicted = Column::numbers("predicted", metric.unit, metric.digits(), predicted);
            // A published value keeps the digits that it was given with.
            let published = rows.iter().map(|row| row.and_then(|row| row.estimate.reference));
            let cell = |order: Option<f64>| Cell {
                text: order.map(|value| metric.unit.exact(value)).unwrap_or_default(),
                order,
            };
            columns.push(Column { kind: Kind::Companion, ..predicted });
            columns.push(Column {
                name: "published".into(),
                kind: Kind::Companion,
                cells: published.map(cell).collect(),
            });
        }
    }
    columns
}
