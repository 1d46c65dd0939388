//! Composes the figure for a chart: its axes, and its points in their series and panels.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::arrangement::{Arrangement, Key, kind_of};
use super::axis::Axis;
use super::figure::{Figure, Line, Panel, Point, Quantity, Series};
use super::observe::{Observation, Reading, observe};
use super::{crossings, style};
use crate::experiment::{Chart, Kind};
use crate::parameter::Value;
use crate::summary::Summary;

const MAX_PANELS: usize = 24;
const MAX_SERIES: usize = 40;

/// The figure for a chart whose `x` and `y` are set, unless it has nothing to show.
pub fn figure(chart: &Chart, summary: &Summary<'_>, warnings: &mut Vec<String>) -> Option<Figure> {
    let manifest = &summary.run.manifest;
    let (x, y) = (
        Quantity::named(&chart.x.as_ref()?.text, manifest),
        Quantity::named(&chart.y.as_ref()?.text, manifest),
    );
    let name = format!("{}-by-{}", y.name, x.name);
    let observations = observe(chart, &x, &y, summary);
    if observations.iter().all(|each| matches!(each.x, Reading::Any)) {
        warnings.push(format!(
            "the chart {name} is left out: no row that it selects has both {} and {}",
            x.name, y.name
        ));
        return None;
    }
    let arranged = Arrangement::new(chart, &x.name, observations, manifest);
    let observations = &arranged.observations;
    let has_words = observations.iter().any(|each| matches!(each.x, Reading::Word(_)));
    let y_axis = |from_zero| {
        Axis::fit(&y, observations.iter().map(|each| &each.y), chart.y_scale, from_zero)
    };
    let kind = chart.kind.unwrap_or(match has_words {
        true if y_axis(false).is_log() => Kind::Scatter,
        true => Kind::Bar,
        false => Kind::Line,
    });
    let y_axis = y_axis(kind == Kind::Bar);
    let x_readings = observations.iter().map(|each| &each.x);
    let x_axis = if kind == Kind::Bar {
        Axis::steps(&x, x_readings)
    } else {
        Axis::fit(&x, x_readings, chart.x_scale, false)
    };

    // Bars that are told apart by their place still take their filter's colour.
    let series_key = |each: &Observation<'_>| {
        let filter = kind_of(each).0;
        let rank = manifest
            .filters
            .iter()
            .position(|known| known == filter)
            .unwrap_or(manifest.filters.len());
        (
            rank,
            filter.to_owned(),
            arranged
                .key(each, &arranged.series)
                .into_iter()
                .map(|value| value.cloned())
                .collect_vec(),
            each.statistic,
        )
    };
    // Where a filter has a place of its own, further series look the same for all filters.
    let filter_has_a_place = arranged.panels.contains(&"filter") || x.name == "filter";
    let series_key = |each: &Observation<'_>| {
        let (rank, filter, key, statistic) = series_key(each);
        let is_shared =
            filter_has_a_place && (statistic.is_some() || key.iter().any(Option::is_some));
        if is_shared { (0, String::new(), key, statistic) } else { (rank, filter, key, statistic) }
    };
    let mut series_keys = observations.iter().map(series_key).sorted().dedup().collect_vec();
    let mut panel_keys = arranged.keys(&arranged.panels);
    // Points to which no panel's parameter applies belong in every panel that could hold them.
    let covers = |wide: &Key<'_>, narrow: &Key<'_>| {
        wide.iter().zip(narrow).all(|(wide, narrow)| wide.is_none() || wide == narrow)
    };
    let mut caption = arranged.caption();
    if panel_keys.len() <= MAX_PANELS * MAX_PANELS {
        let all = panel_keys.clone();
        panel_keys.retain(|key| !all.iter().any(|other| other != key && covers(key, other)));
    }
    for (what, count, most) in
        [("panels", panel_keys.len(), MAX_PANELS), ("series", series_keys.len(), MAX_SERIES)]
    {
        if count > most {
            caption += &format!(" Only the first {most} of {count} {what} are drawn.");
            warnings.push(format!("the chart {name} shows {most} of its {count} {what}; select fewer rows with `where` in a [[chart]]"));
        }
    }
    panel_keys.truncate(MAX_PANELS);
    series_keys.truncate(MAX_SERIES);

    let mut lines = vec![BTreeMap::<usize, Vec<_>>::new(); panel_keys.len()];
    for each in observations {
        let (Ok(series), Some(y)) =
            (series_keys.binary_search(&series_key(each)), y_axis.locate(&each.y))
        else {
            continue;
        };
        let point = Point { x: x_axis.locate(&each.x), y };
        let order = arranged
            .along
            .get(&kind_of(each))
            .and_then(|name| each.configuration.settings.number(name));
        let order =
            order.filter(|_| !each.x_is_requested).or(point.x.map(|x| x.value)).map(Value::Number);
        let key = arranged.key(each, &arranged.panels);
        for (lines, _) in lines.iter_mut().zip(&panel_keys).filter(|(_, panel)| covers(&key, panel))
        {
            lines.entry(series).or_default().push((order.clone(), point));
        }
    }
    let panels = panel_keys.iter().zip(lines).map(|(key, lines)| {
        let in_order = |points: Vec<(Option<Value>, Point)>| {
            points.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(|(_, point)| point)
        };
        let lines = lines
            .into_iter()
            .map(|(series, points)| Line { series, points: in_order(points).collect() });
        Panel {
            title: arranged.describe(&arranged.panels, key).join(", "),
            lines: lines.collect(),
            crossings: Vec::new(),
        }
    });
    let styles = style::assign(&series_keys.iter().map(|(rank, ..)| *rank).collect_vec());
    let series = series_keys.iter().zip(styles).map(|((_, filter, key, statistic), style)| {
        let mut parts =
            arranged.describe(&arranged.series, &key.iter().map(Option::as_ref).collect());
        parts.extend(statistic.map(|(_, name)| name.to_owned()));
        Series {
            label: if parts.is_empty() && x.name != "filter" {
                filter.clone()
            } else {
                parts.join(", ")
            },
            filter: filter.clone(),
            style,
        }
    });
    let title = format!(
        "{} {} {}",
        y.short_label(),
        if has_words { "by" } else { "against" },
        x.short_label()
    );
    let capitalised =
        if y.metric.is_some() { title[..1].to_uppercase() + &title[1..] } else { title };
    let mut figure = Figure {
        name,
        title: chart.title.clone().unwrap_or(capitalised),
        caption,
        kind,
        lower_bound: lower_bound(&x.name, &y.name),
        series: series.collect(),
        panels: panels.collect(),
        x: x_axis,
        y: y_axis,
    };
    if figure.has(|estimate, axis| axis.shown(estimate).is_none()) {
        figure.caption += " Values of 0 have no place on a log axis, and are left out.";
    }
    if let Some(filter) = &chart.crossovers {
        crossings::mark(&mut figure, filter);
    }
    Some(figure)
}

/// A filter with the rate p needs at least log2(1 / p) bits per key (Carter et al., 1978).
fn lower_bound(x: &str, y: &str) -> Vec<(f64, f64)> {
    let curve =
        (1..=512).map(|eighths| f64::from(eighths) / 8.0).map(|bits| (bits, (-bits).exp2()));
    match (x, y) {
        ("bits_per_key", "fp_rate") => curve.collect(),
        ("fp_rate", "bits_per_key") => curve.map(|(bits, rate)| (rate, bits)).collect(),
        _ => Vec::new(),
    }
}
