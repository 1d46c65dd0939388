//! The trend of each main metric along each parameter that was swept.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::course::Course;
use super::finding::Finding;
use super::leaders;
use super::wording::{code, in_brackets, joined};
use crate::experiment::Chart;
use crate::summary::{Labels, Row, Summary, varying};
use crate::vocabulary::metrics::{BITS_PER_KEY, BITS_SET, FP_RATE, LOAD_FACTOR, LOOKUP_COST};
use crate::vocabulary::standard::{BITS_BUDGET, FILTER, FP_TARGET, MEASURE, OCCUPANCY};
use crate::vocabulary::{Measure, Metric, Role, Settings, capitalised, metrics, spread, standard};

const MOST_TRENDS: usize = 8;
/// The most series that one trend tells of: enough for one of each filter.
const MOST_SERIES: usize = 7;
/// The series that a trend tells of if there are more than that.
const SOME_SERIES: usize = 4;
/// A longer series is told by this many of its points.
const MOST_POINTS: usize = 200;

/// The configurations that differ only in one parameter, in the order of its values.
type Series<'a> = (Settings, Vec<&'a [Row<'a>]>);

/// The findings of a sweep: who leads, and then the trends. If there is neither, the main figures.
pub fn findings(summary: &Summary<'_>) -> Vec<Finding> {
    let drawn = drawn_metrics(summary, None);
    let is_wanted = |metric: &Metric| {
        metric == LOOKUP_COST || drawn.as_ref().is_none_or(|drawn| drawn.contains(&metric))
    };
    let mut findings = leaders::findings(summary, is_wanted);
    let trends = Measure::ALL.iter().flat_map(|&measure| trends(summary, measure));
    findings.extend(trends.take(MOST_TRENDS));
    if findings.is_empty() {
        findings.extend(
            summary.by_configuration().take(MOST_SERIES).map(|rows| main_figures(summary, rows)),
        );
    }
    findings
}

fn main_figures(summary: &Summary<'_>, rows: &[Row<'_>]) -> Finding {
    let (settings, measure) = (&rows[0].configuration.settings, rows[0].configuration.measure());
    let main = rows.iter().filter(|row| metrics::shown(measure).main.contains(&row.metric));
    let figures = main
        .map(|row| format!("{} {}", row.metric.short_label(), row.estimate.describe(row.metric)));
    let conditions = summary.run.manifest.conditions(&settings.without(&[FILTER]));
    format!("{} ({conditions}): {}.", code(settings.filter()), figures.format(", ")).into()
}

/// The metrics that the experiment's charts draw, unless they leave that open. For trends, only
/// the y or z counts, of the charts that select their measure.
fn drawn_metrics(
    summary: &Summary<'_>,
    trends_under: Option<Measure>,
) -> Option<Vec<&'static Metric>> {
    let charts = &summary.run.presentation.charts;
    let selects = |chart: &&Chart| {
        let measures = chart.selection.0.iter().find(|(name, _)| name.text == MEASURE);
        trends_under
            .zip(measures)
            .is_none_or(|(measure, (_, wanted))| wanted.contains(&measure.name().into()))
    };
    let mut drawn = Vec::new();
    for chart in charts.iter().filter(selects) {
        let [x, y] =
            chart.kind.and_then(|kind| kind.traits().axes).map_or([None; 2], |axes| axes.map(Some));
        let [x, y] = [(&chart.x, x), (if chart.z.is_some() { &chart.z } else { &chart.y }, y)]
            .map(|(given, default)| given.as_ref().map(|name| name.text.as_str()).or(default));
        drawn.extend(
            [Some(y?), x.filter(|_| trends_under.is_none())]
                .into_iter()
                .flatten()
                .filter_map(metrics::named),
        );
    }
    (!charts.is_empty()).then_some(drawn)
}

fn metrics_of_interest(summary: &Summary<'_>, measure: Measure) -> Vec<&'static Metric> {
    let rate = (!measure.is_timed()).then_some(FP_RATE);
    let main = || metrics::shown(measure).main.iter().copied().chain(rate).collect();
    let wanted = drawn_metrics(summary, Some(measure)).unwrap_or_else(main);
    let is_own = |metric: &&Metric| {
        metric.is_given_by(measure) && (metric.is_timed() || !measure.is_timed())
    };
    wanted.into_iter().filter(is_own).unique_by(|metric| metric.name).collect()
}

/// Does sizing alone tie the metric to the parameter, so that its trend is no finding?
fn goes_without_saying(metric: &Metric, name: &str, measure: Measure) -> bool {
    [(FP_RATE, FP_TARGET), (BITS_PER_KEY, BITS_BUDGET), (BITS_PER_KEY, OCCUPANCY)]
        .contains(&(metric, name))
        || ([LOAD_FACTOR, BITS_SET].contains(&metric) && !measure.fills_up())
}

fn trends(summary: &Summary<'_>, measure: Measure) -> Vec<Finding> {
    let all = summary
        .by_configuration()
        .filter(|rows| rows[0].configuration.measure() == measure)
        .collect_vec();
    let series_along = |name: &str| {
        let mut series = BTreeMap::<_, Vec<_>>::new();
        for &rows in all.iter().filter(|rows| rows[0].configuration.settings.get(name).is_some()) {
            let others = rows[0]
                .configuration
                .settings
                .keeping(|other| other != name && standard::role(other) != Role::Precision);
            series.entry(others).or_default().push(rows);
        }
        for points in series.values_mut() {
            points.sort_by_key(|rows| rows[0].configuration.settings.get(name));
            points.dedup_by_key(|rows| rows[0].configuration.settings.get(name));
        }
        let longest = series.values().map(Vec::len).max().unwrap_or(0);
        series.retain(|_, points| points.len() >= longest.div_ceil(2).max(2));
        (longest, Vec::from_iter(series))
    };
    let names = varying(all.iter().map(|rows| &rows[0].configuration.settings));
    let swept = names.into_iter().map(|name| (name, series_along(name)));
    let swept = swept.sorted_by_key(|(_, (longest, _))| std::cmp::Reverse(*longest)).collect_vec();
    let mut findings = Vec::new();
    let mut told = Vec::new();
    for ((name, (longest, series)), metric) in
        swept.iter().cartesian_product(metrics_of_interest(summary, measure))
    {
        // A parameter with a few values shows already, in the series of the one that has more.
        let is_shown = *longest <= 3 && told.contains(&metric.name);
        if !is_shown && !goes_without_saying(metric, name, measure) {
            findings
                .extend(trend(summary, metric, name, series).inspect(|_| told.push(metric.name)));
        }
    }
    findings
}

fn trend(
    summary: &Summary<'_>,
    metric: &Metric,
    name: &str,
    series: &[Series<'_>],
) -> Option<Finding> {
    let manifest = &summary.run.manifest;
    let parameter = manifest.column(name)?;
    let courses = series.iter().filter_map(|(settings, all)| {
        let rows = spread(all, MOST_POINTS)
            .into_iter()
            .filter_map(|rows| rows.iter().find(|row| row.metric == metric));
        let points =
            rows.filter_map(|row| Some((row.configuration.settings.get(name)?, row))).collect_vec();
        (points.len() > 1).then_some((settings, Course { parameter, points }))
    });
    let courses =
        courses.sorted_by_key(|(settings, _)| manifest.rank(settings.filter())).collect_vec();
    if courses
        .iter()
        .flat_map(|(_, course)| &course.points)
        .all(|(_, row)| row.estimate.value == 0.0)
    {
        return None;
    }
    let shown =
        spread(&courses, if courses.len() > MOST_SERIES { SOME_SERIES } else { MOST_SERIES });
    let shared = Settings::shared(shown.iter().map(|(settings, _)| *settings))?;
    let differing = varying(series.iter().map(|(settings, _)| settings));
    let label = |settings: &Settings| {
        let is_told = |name: &str| {
            shared.get(name).is_none()
                && (differing.contains(&name) || standard::role(name) != Role::Shape)
        };
        let filter = shared.get(FILTER).map_or_else(|| code(settings.filter()), |_| String::new());
        joined(
            [
                filter,
                manifest.conditions(&settings.keeping(|name| name != FILTER && is_told(name))),
            ],
            ", ",
        )
    };
    let whose =
        shared.get(FILTER).map_or(String::new(), |_| format!("for {}, ", code(shared.filter())));
    let measure =
        Measure::named(shared.word(MEASURE)).map_or("", |measure| measure.traits().as_condition);
    let conditions =
        joined([measure.into(), manifest.conditions(&shared.without(&[FILTER]))], ", ");
    let some = if shown.len() < courses.len() {
        format!("{} of the {} cases", shown.len(), courses.len())
    } else {
        String::new()
    };
    let subject = format!(
        "{whose}the {} by {}{}",
        metric.subject(),
        code(name),
        in_brackets(&joined([conditions, some], "; "))
    );
    let subject = capitalised(&subject);
    Some(match &shown[..] {
        [(_, only)] => format!("{subject} {}.", only.describe()).into(),
        _ => Finding {
            text: format!("{subject}:"),
            details: shown
                .iter()
                .map(|(settings, course)| format!("{}: {}", label(settings), course.describe()))
                .collect(),
        },
    })
}
