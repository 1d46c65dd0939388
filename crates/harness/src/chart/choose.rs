//! Chooses the axes that an experiment's charts do not specify.

use itertools::Itertools;

use crate::experiment::Chart;
use crate::summary::Summary;
use crate::vocabulary::metrics::{FP_RATE, LOAD_FACTOR, SWAPS_BY_LOAD, SWAPS_WORST};
use crate::vocabulary::standard::{FILTER, MEASURE};
use crate::vocabulary::{Measure, Metric, Value, metrics};

/// The charts to draw, each with both of its axes.
pub fn charts(summary: &Summary<'_>) -> Vec<Chart> {
    let asked = &summary.run.presentation.charts;
    let open = [Chart::default()];
    let with_y = if asked.is_empty() { &open[..] } else { asked }.iter().flat_map(|chart| {
        match (chart.kind.and_then(|kind| kind.traits().axes), &chart.y) {
            (Some([x, y]), _) => {
                let (x, y) =
                    (chart.x.clone().or(Some(x.into())), chart.y.clone().or(Some(y.into())));
                vec![Chart { x, y, ..chart.clone() }]
            }
            (_, Some(_)) => vec![chart.clone()],
            (_, None) => with_main_metrics(chart, summary),
        }
    });
    with_y
        .map(|chart| Chart {
            x: chart.x.clone().or_else(|| Some(best_x(&chart, summary).into())),
            ..chart
        })
        .collect()
}

fn with_main_metrics(chart: &Chart, summary: &Summary<'_>) -> Vec<Chart> {
    let measures = summary.run.configurations.iter().map(|each| each.measure()).sorted().dedup();
    let wanted = measures.flat_map(|measure| {
        metrics::shown(measure).main.iter().map(move |&metric| (measure, metric))
    });
    let is_worth_drawing = |&(measure, metric): &(Measure, &Metric)| {
        let mut rows = summary.rows.iter().filter(|row| row.configuration.measure() == measure);
        match &chart.x {
            x if metric == SWAPS_BY_LOAD => {
                x.is_none() && rows.any(|row| row.metric == SWAPS_WORST && row.estimate.value > 0.0)
            }
            Some(x) if x.text == metric.name => false,
            _ => rows
                .any(|row| row.metric == metric && (row.estimate.value > 0.0 || metric == FP_RATE)),
        }
    };
    let chart_of = |(measure, metric): (Measure, &Metric)| {
        let mut chart = Chart { y: Some(metric.name.into()), ..chart.clone() };
        chart.selection.0.push((MEASURE.into(), vec![measure.name().into()]));
        chart
    };
    wanted.filter(is_worth_drawing).map(chart_of).collect()
}

/// The parameter that takes the most values within one filter. Numeric parameters are preferred.
fn best_x<'a>(chart: &Chart, summary: &'a Summary<'_>) -> &'a str {
    let y = chart.y.as_ref().map_or("", |y| &y.text);
    if y == SWAPS_BY_LOAD.name {
        return LOAD_FACTOR.name;
    }
    let rows =
        summary.rows.iter().filter(|row| row.metric.name == y || metrics::named(y).is_none());
    let settings = rows
        .map(|row| &row.configuration.settings)
        .filter(|each| chart.selection.matches(each, |_| true));
    let by_filter = settings.into_group_map_by(|settings| settings.filter());
    let taken = |name: &str| {
        name == y || chart.series.iter().chain(&chart.panels).any(|taken| taken.text == name)
    };
    let score = |name: &str| {
        let values = by_filter
            .values()
            .map(|all| all.iter().filter_map(|each| each.get(name)).sorted().dedup().collect_vec());
        let scores = values
            .filter(|values| values.len() > 1)
            .map(|values| (matches!(values[0], Value::Number(_)), values.len()));
        scores.max()
    };
    let names = summary.run.configurations[0].settings.names().iter().filter(|name| !taken(name));
    let scored = names.rev().filter_map(|name| Some((score(name)?, name)));
    scored.max_by_key(|(score, _)| *score).map_or(FILTER, |(_, name)| name)
}
