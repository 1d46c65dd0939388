//! Reads a chart's x and y from each configuration that it selects.

use std::cell::LazyCell;

use itertools::Itertools;

use super::quantity::{Quantity, Reading, exactly};
use crate::experiment::Chart;
use crate::folder::Configuration;
use crate::summary::{Row, Siblings, Summary, swap_tail};
use crate::vocabulary::metrics::SWAPS_BY_LOAD;
use crate::vocabulary::standard::BUILT;
use crate::vocabulary::{Role, Value, metrics, standard};

/// A limit on what a figure draws: the name of the items, how many there are, and the most that are drawn.
pub type Cut = (&'static str, usize, usize);

pub struct Observation<'a> {
    pub configuration: &'a Configuration,
    pub x: Reading,
    pub y: Reading,
    /// Does x come from the settings themselves, so that each of its values has its own point?
    pub x_is_requested: bool,
    /// For `swaps`: the sort order and the name of the statistic in y, such as the median.
    pub statistic: Option<(u8, &'static str)>,
    pub reference_source: Option<&'a str>,
}

/// The rows of each configuration that the chart selects.
fn selected<'a>(chart: &Chart, summary: &'a Summary<'a>) -> impl Iterator<Item = &'a [Row<'a>]> {
    // A `where` condition is ignored for a filter or a measure that has no such parameter. It excludes a
    // configuration that has the parameter but leaves its value to be derived.
    summary.by_configuration().filter(|rows| {
        let configuration = rows[0].configuration;
        let is_derived = |name: &str| {
            configuration.built.get(&format!("{BUILT}{name}")).is_some()
                || standard::role(name) == Role::Goal
        };
        chart.selection.matches(&configuration.settings, |name| !is_derived(name))
    })
}

/// The filters that the chart selects, under a measure that gives `y`, and of which it can draw nothing.
pub fn left_out<'a>(
    chart: &Chart,
    y: &Quantity,
    observed: &[Observation<'_>],
    summary: &'a Summary<'a>,
) -> Vec<&'a str> {
    let drawn =
        observed.iter().map(|each| each.configuration.settings.filter()).dedup().collect_vec();
    selected(chart, summary)
        .map(|rows| rows[0].configuration)
        .filter(|each| y.metric.is_none_or(|metric| metric.is_given_by(each.measure())))
        .map(|each| each.settings.filter())
        .dedup()
        .filter(|filter| !drawn.contains(filter))
        .collect()
}

pub fn observe<'a>(
    chart: &Chart,
    x: &Quantity,
    y: &Quantity,
    summary: &'a Summary<'a>,
    cuts: &mut Vec<Cut>,
) -> Vec<Observation<'a>> {
    let selected = selected(chart, summary);
    if y.metric == Some(SWAPS_BY_LOAD) {
        // Each configuration has hundreds of points, and any more would not fit in the series and panels.
        const MOST: usize = 320;
        let all = Vec::from_iter(
            selected.map(|rows| rows[0].configuration).filter(|each| !each.swaps.is_empty()),
        );
        cuts.push(("configurations", all.len(), MOST));
        return all.into_iter().take(MOST).flat_map(swaps).collect();
    }
    // The metric on x may come from another measure of the same filter, or from the row that
    // `speed` has for inserts.
    let elsewhere = LazyCell::new(|| x.metric.map(|metric| Siblings::of(&summary.rows, metric)));
    let observation = |rows: &'a [Row<'a>]| {
        let configuration = rows[0].configuration;
        let settings = &configuration.settings;
        let own = |name: &str| rows.iter().find(|row| row.metric.name == name);
        let read = |name: &str, row: Option<&Row<'_>>| match metrics::named(name) {
            Some(_) => row.map(|row| Reading::Number(row.estimate)),
            None => Some(parameter(configuration, name)),
        };
        let (x_row, y_row) = (
            x.metric.and_then(|_| own(&x.name).or_else(|| elsewhere.as_ref()?.nearest(settings))),
            own(&y.name),
        );
        Some(Observation {
            configuration,
            x: read(&x.name, x_row)?,
            y: read(&y.name, y_row).filter(|y| !matches!(y, Reading::Any))?,
            x_is_requested: settings.get(&x.name).is_some(),
            statistic: None,
            reference_source: y_row
                .and_then(Row::reference_source)
                .or(x_row.and_then(Row::reference_source)),
        })
    };
    selected.filter_map(observation).collect()
}

/// The value as requested or, if it was derived, as built.
pub fn parameter(configuration: &Configuration, name: &str) -> Reading {
    let built = |name: &str| configuration.built.get(name);
    match configuration.settings.get(name).or(built(name)).or(built(&format!("{BUILT}{name}"))) {
        Some(&Value::Number(value)) => exactly(value),
        Some(word) => Reading::Word(word.clone()),
        None => Reading::Any,
    }
}

fn swaps(configuration: &Configuration) -> impl Iterator<Item = Observation<'_>> {
    swap_tail::by_load(configuration).into_iter().flat_map(move |(load, tail)| {
        let statistics =
            [("worst", tail.worst), ("99th percentile", tail.p99), ("median", tail.median)];
        (0..).zip(statistics).map(move |(rank, (name, swaps))| Observation {
            configuration,
            x: exactly(load),
            y: exactly(swaps.into()),
            x_is_requested: true,
            statistic: Some((rank, name)),
            reference_source: None,
        })
    })
}
