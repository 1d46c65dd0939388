//! Composes the figure for a chart: its axes, and its points in their series and panels.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::arrangement::{Arrangement, distinct, filter_and_measure};
use super::axis::Axis;
use super::figure::{Figure, Line, Mark, Panel, Series};
use super::observe::{Observation, left_out, observe};
use super::quantity::{Quantity, Reading};
use super::tips::Tips;
use super::{caches, crossings, frontier, heat_map, models, style, winner_map};
use crate::experiment::Chart;
use crate::summary::Summary;
use crate::vocabulary::metrics::{BITS_PER_KEY, FP_RATE};
use crate::vocabulary::standard::FILTER;
use crate::vocabulary::{ChartKind, Marks, Metric, Value, in_words};

const MAX_SERIES: usize = 40;

/// The figure for a chart whose `x` and `y` are set, unless it has nothing to show.
pub fn figure(chart: &Chart, summary: &Summary<'_>, warnings: &mut Vec<String>) -> Option<Figure> {
    let manifest = &summary.run.manifest;
    let x = Quantity::named(&chart.x.as_ref()?.text, manifest);
    let y = Quantity::named(&chart.y.as_ref()?.text, manifest);
    let measured = chart.z.as_ref().unwrap_or(chart.y.as_ref()?);
    let measured = Quantity::named(&measured.text, manifest);
    let name = match (chart.kind, &chart.z) {
        (_, Some(_)) => format!("{}-by-{}-and-{}", measured.name, x.name, y.name),
        (Some(kind @ (ChartKind::Winners | ChartKind::Models)), _) => {
            format!("{}-by-{}", kind.traits().name, x.name)
        }
        _ => format!("{}-by-{}", y.name, x.name),
    };
    let labelled = |mut figure: Figure, name| {
        for (axis, label) in [(&mut figure.x, &chart.x_label), (&mut figure.y, &chart.y_label)] {
            label.iter().for_each(|label| axis.label.clone_from(label));
        }
        Figure { name, title: chart.title.clone().unwrap_or(figure.title), ..figure }
    };
    if chart.kind == Some(ChartKind::Models) {
        if manifest.models.is_none() {
            warnings.push(format!("the chart {name} is left out, as the run did not ask its models; run the experiment again into its folder, which measures nothing twice"));
        }
        return Some(labelled(models::figure(chart, manifest)?, name));
    }
    let mut cuts = Vec::new();
    let observations = observe(chart, &x, &measured, summary, &mut cuts);
    let absent = left_out(chart, &measured, &observations, summary);
    let is_empty = observations.iter().all(|each| matches!(each.x, Reading::Any));
    let arranged = (!is_empty).then(|| Arrangement::new(chart, &x.name, observations, manifest));
    let figure = arranged.and_then(|arranged| match chart.kind {
        Some(ChartKind::Heatmap) => heat_map::figure(&arranged, [&x, &y, &measured], chart.z_scale),
        Some(ChartKind::Winners) => winner_map::figure(&arranged, &x, summary),
        Some(ChartKind::Frontier) => {
            Some(frontier::marked(with_points(chart, &arranged, (&x, &y), summary), &x, &y))
        }
        Some(ChartKind::Line | ChartKind::Scatter | ChartKind::Bar | ChartKind::Models) | None => {
            Some(with_points(chart, &arranged, (&x, &y), summary))
        }
    });
    let Some(mut figure) = figure else {
        warnings.push(format!(
            "the chart {name} is left out: no row that it selects has both {} and {}",
            x.name, y.name
        ));
        return None;
    };
    for (what, count, most) in
        cuts.iter().chain(&figure.cuts).filter(|(_, count, most)| count > most)
    {
        figure.caption += &format!(" Only the first {most} of {count} {what} are drawn.");
        warnings.push(format!("the chart {name} shows {most} of its {count} {what}; select fewer rows with `where` in a [[chart]]"));
    }
    if !absent.is_empty() {
        let lacks = |quantity: &&Quantity| {
            let mut rows = summary.rows.iter().filter(|row| Some(row.metric) == quantity.metric);
            !rows.any(|row| absent.contains(&row.configuration.settings.filter()))
        };
        let lacking = [&measured, &x]
            .into_iter()
            .filter(|each| each.metric.is_some())
            .find(lacks)
            .unwrap_or(&measured);
        let text = format!(
            "leaves out {}, for which there is no {}",
            in_words(&absent, "and"),
            lacking.name
        );
        figure.caption += &format!(" This {text}.");
        // A chart that was chosen for the user needs no warning on top of its caption.
        if chart.names_an_axis {
            warnings.push(format!("the chart {name} {text}"));
        }
    }
    Some(labelled(figure, name))
}

/// What tells a series from the others. Series sort by it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SeriesKey<'a> {
    /// The filter's rank and name, unless the series is shared between filters.
    filter: Option<(usize, &'a str)>,
    values: Vec<Option<&'a Value>>,
    statistic: Option<(u8, &'static str)>,
}

impl<'a> SeriesKey<'a> {
    fn of(each: &Observation<'a>, arranged: &Arrangement<'a>) -> Self {
        let (filter, values) = (filter_and_measure(each).0, arranged.key(each, &arranged.series));
        // If the filter is already shown by the panel or by x, a series looks the same for all filters. But
        // if nothing else defines a series, each filter's bars keep that filter's colour.
        let is_shared = (arranged.panels.contains(&FILTER) || arranged.x == FILTER)
            && (each.statistic.is_some() || values.iter().any(Option::is_some));
        let filter = (!is_shared).then(|| (arranged.manifest.rank(filter), filter));
        Self { filter, values, statistic: each.statistic }
    }

    fn series(&self, arranged: &Arrangement<'a>, style: style::Style) -> Series {
        let filter = self.filter.unwrap_or_default().1.to_owned();
        let mut parts = arranged.describe(&arranged.series, &self.values);
        parts.extend(self.statistic.map(|(_, name)| name.to_owned()));
        let is_plain = parts.is_empty() && arranged.x != FILTER;
        Series { label: if is_plain { filter.clone() } else { parts.join(", ") }, filter, style }
    }
}

fn with_points(
    chart: &Chart,
    arranged: &Arrangement<'_>,
    (x, y): (&Quantity, &Quantity),
    summary: &Summary<'_>,
) -> Figure {
    let observations = &arranged.observations;
    let has_words = observations.iter().any(|each| matches!(each.x, Reading::Word(_)));
    let y_axis =
        |from_zero| Axis::fit(y, observations.iter().map(|each| &each.y), chart.y_scale, from_zero);
    let kind = chart.kind.unwrap_or(match has_words {
        true if y_axis(false).is_log() => ChartKind::Scatter,
        true => ChartKind::Bar,
        false => ChartKind::Line,
    });
    let x_readings = observations.iter().map(|each| &each.x);
    let has_bars = kind.traits().marks == Marks::Bars;
    let x_axis = if has_bars {
        Axis::steps(x, x_readings)
    } else {
        Axis::fit(x, x_readings, chart.x_scale, false)
    };
    let title =
        format!("{} {} {}", y.title(), if has_words { "by" } else { "against" }, x.short_label());
    let mut figure = Figure::new(title, arranged.caption(), kind, x_axis, y_axis(has_bars));
    figure.lower_bound = lower_bound([x.metric, y.metric]);

    let mut keys = distinct(observations.iter().map(|each| SeriesKey::of(each, arranged)));
    figure.cuts.push(("series", keys.len(), MAX_SERIES));
    keys.truncate(MAX_SERIES);
    let styles =
        style::assign(&keys.iter().map(|key| Some(key.filter?.0)).collect_vec(), &arranged.palette);
    figure.series =
        keys.iter().zip(styles).map(|(key, style)| key.series(arranged, style)).collect();

    let (tips, sizes) = (Tips::new(arranged), caches::Sizes::new(x, y, summary));
    for (title, members) in arranged.in_panels(&mut figure.cuts) {
        let mut lines = BTreeMap::<usize, Vec<_>>::new();
        for &each in &members {
            let series = keys.binary_search(&SeriesKey::of(each, arranged)).ok();
            let Some((series, y_place)) = series.zip(figure.y.locate(&each.y)) else { continue };
            let tip = tips.of(each, &[(x, &each.x), (y, &each.y)]);
            let point = Mark { x: figure.x.locate(&each.x), y: y_place, tip, is_beaten: false };
            let along =
                arranged.along.get(&filter_and_measure(each)).filter(|_| !each.x_is_requested);
            let order = along.and_then(|name| each.configuration.settings.number(name));
            let order = order.or(point.x.map(|x| x.value)).map(Value::Number);
            lines.entry(series).or_default().push((order, point));
        }
        let lines = lines.into_iter().map(|(series, mut points)| {
            points.sort_by(|a, b| a.0.cmp(&b.0));
            Line { series, points: points.into_iter().map(|(_, point)| point).collect() }
        });
        let caches =
            sizes.as_ref().map(|sizes| sizes.marks(&members, &figure.x)).unwrap_or_default();
        figure.panels.push(Panel { title, lines: lines.collect(), caches, ..Panel::default() });
    }
    if figure.has(|estimate, axis| axis.shown(estimate).is_none()) {
        figure.caption += " Values of 0 have no place on a log axis, and are left out.";
    }
    if let Some(filter) = &chart.crossovers {
        crossings::mark(&mut figure, filter);
    }

    figure
}

/// A filter with the rate p needs at least log2(1 / p) bits per key (Carter et al., 1978).
fn lower_bound(axes: [Option<&Metric>; 2]) -> Vec<(f64, f64)> {
    let curve =
        (1..=512).map(|eighths| f64::from(eighths) / 8.0).map(|bits| (bits, (-bits).exp2()));
    match axes {
        _ if axes == [Some(BITS_PER_KEY), Some(FP_RATE)] => curve.collect(),
        _ if axes == [Some(FP_RATE), Some(BITS_PER_KEY)] => {
            curve.map(|(bits, rate)| (rate, bits)).collect()
        }
        _ => Vec::new(),
    }
}
