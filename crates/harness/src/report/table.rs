//! The summary for people: a table for each measure, with a row for each configuration.

use itertools::Itertools;

use super::text::{MAX_ROWS, Table};
use crate::folder::Manifest;
use crate::summary::{Fixed, Labels, Row, Summary, list_fixed};
use crate::vocabulary::metrics::FP_RATE;
use crate::vocabulary::standard::FILTER;
use crate::vocabulary::{Affects, Measure, Metric, metrics, standard};

pub fn tables(summary: &Summary<'_>) -> Vec<Table> {
    Measure::ALL.iter().filter_map(|&measure| table(summary, measure)).collect()
}

fn table(summary: &Summary<'_>, measure: Measure) -> Option<Table> {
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

    let (mut fixed, varying) = parameter_columns(lines.first()?[0], &lines, &summary.run.manifest);
    let columns = metric_columns(&all, measure);
    let cells = |line: &&[&Row<'_>]| {
        let settings = &line[line.len() - 1].configuration.settings;
        let parameters = varying.iter().map(|name| summary.run.manifest.cell(settings, name));
        let values = columns.iter().map(|(_, metric, cell)| {
            line.iter().find(|row| row.metric == *metric).map(|row| cell(row)).unwrap_or_default()
        });
        parameters.chain(values).chain([verdict(line)]).collect_vec()
    };
    let mut rows = lines.iter().take(MAX_ROWS).map(cells).collect_vec();
    let mut header = varying
        .iter()
        .map(|&name| name.to_owned())
        .chain(columns.iter().map(|(name, ..)| name.clone()))
        .collect_vec();
    if rows.iter().all(|row| row[header.len()].is_empty()) {
        rows.iter_mut().for_each(|row| row.truncate(header.len()));
    } else {
        header.push("verdict".into());
    }
    let trials = all.iter().map(|row| row.configuration.trials.len()).minmax().into_option()?;
    let filters = all.iter().map(|row| row.configuration.settings.filter()).dedup().collect_vec();
    fixed.push((
        format!("trials {}", [trials.0, trials.1].iter().dedup().join(" to ")),
        filters.clone(),
    ));
    Some(Table {
        heading: format!("{}: {}", measure.name(), list_fixed(&fixed, filters.len())),
        header,
        rows,
        left_out: lines.len().saturating_sub(MAX_ROWS),
    })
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

/// Each column's heading, its metric, and what it shows of that metric's row.
fn metric_columns(all: &[&Row<'_>], measure: Measure) -> Vec<(String, &'static Metric, Cell)> {
    let table = metrics::shown(measure).table;
    let has_a_column = |metric: &&Metric| {
        let mut rows = all.iter().filter(|row| row.metric == *metric);
        let hides_zeros =
            metric.is_share_of_tries() && *metric != FP_RATE && !measure.replaces_members();
        let is_shown = table.contains(metric);
        rows.any(|row| {
            row.estimate.reference.is_some()
                || (is_shown && (row.estimate.value > 0.0 || !hides_zeros))
        })
    };
    let rank =
        |metric: &&Metric| table.iter().position(|shown| shown == metric).unwrap_or(usize::MAX);
    let mut columns: Vec<(String, &Metric, Cell)> = Vec::new();
    for metric in metrics::ALL.iter().copied().filter(has_a_column).sorted_by_key(rank) {
        let has = |read: fn(&Row<'_>) -> Option<f64>| {
            all.iter().any(|row| row.metric == metric && read(row).is_some())
        };
        let is_main = columns.is_empty() || metric.is_throughput();
        columns.push((
            metric.name.into(),
            metric,
            if is_main { measured } else { |row| in_unit(row, Some(row.estimate.value)) },
        ));
        if has(|row| row.estimate.predicted) {
            columns.push(("predicted".into(), metric, |row| in_unit(row, row.estimate.predicted)));
        }
        if has(|row| row.estimate.reference) {
            columns.push(("published".into(), metric, |row| in_unit(row, row.estimate.reference)));
        }
    }
    columns
}

type Cell = fn(&Row<'_>) -> String;

/// The value with its 95% interval, unless that is too narrow to show.
pub fn measured(row: &Row<'_>) -> String {
    let value = row.estimate.value;
    let ends = row
        .estimate
        .interval
        .filter(|_| value > 0.0)
        .map(|(low, high)| [low, high].map(|end| in_unit(row, Some(end))));
    let spread = match (row.estimate.interval, ends) {
        (Some((_, high)), _) if row.metric.is_timed() => {
            format!(" ±{:.0}%", (100.0 * (high / value - 1.0)).ceil())
        }
        (_, Some([low, high])) if low != high => format!(" [{low}, {high}]").replace('%', ""),
        _ => String::new(),
    };
    in_unit(row, Some(value)) + &spread
}

/// Formats a number in the row's unit. A rate with no hits is shown as its upper bound.
fn in_unit(row: &Row<'_>, number: Option<f64>) -> String {
    let write = |number| row.metric.unit.approximate(number, row.metric.digits());
    match (number, row.estimate.upper_bound(row.metric)) {
        (Some(0.0), Some(bound)) => format!("< {}", write(bound)),
        _ => number.map(write).unwrap_or_default(),
    }
}

/// A line's verdict: "agrees" if its rate agrees with the model, then any failed tests and notes.
fn verdict(line: &[&Row<'_>]) -> String {
    let faults = line.iter().flat_map(|row| {
        let verdicts = [
            (row.agrees_with_model, "DISAGREES with model".into()),
            (row.meets_target, "misses target".into()),
            (row.agrees_with_reference, format!("{} differs from published", row.metric.name)),
        ];
        let failed = verdicts
            .into_iter()
            .filter(|(verdict, _)| *verdict == Some(false))
            .map(|(_, text)| text);
        failed.chain(row.notes().map(|note| note.short().into()))
    });
    let agrees =
        line.iter().any(|row| row.agrees_with_model == Some(true)).then(|| "agrees".into());
    agrees.into_iter().chain(faults).unique().join("; ")
}
