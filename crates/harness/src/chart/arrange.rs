//! Sorts a chart's observations into panels and series. No parameter that varies is averaged over:
//! one that the chart does not place becomes a series, or a panel if there are too many series.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::axis::Axis;
use super::figure::{Figure, Line, Panel, Point, Quantity, Series};
use super::observe::{Observation, Reading, observe};
use super::{crossings, style};
use crate::experiment::{Chart, Kind, Name};
use crate::folder::Manifest;
use crate::parameter::Value;
use crate::summary::Summary;

const MAX_PANELS: usize = 24;
const MAX_SERIES: usize = 40;
/// Parameters that are left to us go to the series while there are no more than this.
const COMFORTABLE_SERIES: usize = 8;

/// The values of some parameters.
type Key<'a> = Vec<Option<&'a Value>>;

struct Arrangement<'a> {
    observations: Vec<Observation<'a>>,
    /// For each filter and measure whose x is not requested, the parameter that its points follow.
    along: BTreeMap<(&'a str, &'a str), &'a str>,
    x: &'a str,
    series: Vec<&'a str>,
    panels: Vec<&'a str>,
    manifest: &'a Manifest,
}

fn kind_of<'a>(observation: &Observation<'a>) -> (&'a str, &'a str) {
    let settings = &observation.configuration.settings;
    (settings.word("filter"), settings.word("measure"))
}

impl<'a> Arrangement<'a> {
    fn new(
        chart: &'a Chart,
        x: &'a str,
        observations: Vec<Observation<'a>>,
        manifest: &'a Manifest,
    ) -> Self {
        let texts = |names: &'a [Name]| names.iter().map(|name| name.text.as_str()).collect_vec();
        let (series, panels) = (texts(&chart.series), texts(&chart.panels));
        let names = observations[0].configuration.settings.names().iter().map(String::as_str);
        let open =
            names.filter(|name| !series.contains(name) && !panels.contains(name)).collect_vec();
        let mut along = BTreeMap::new();
        let measured = observations
            .iter()
            .filter(|each| !each.x_is_requested && !matches!(each.x, Reading::Any));
        for (kind, group) in measured.into_group_map_by(|each| kind_of(each)) {
            let values = |name: &&&str| {
                let numbers =
                    group.iter().filter_map(|each| each.configuration.settings.number(name));
                numbers.map(f64::to_bits).unique().count()
            };
            along.extend(
                open.iter()
                    .rev()
                    .max_by_key(values)
                    .filter(|name| values(name) > 1)
                    .map(|&name| (kind, name)),
            );
        }
        let mut arrangement = Self { observations, along, x, series, panels, manifest };
        for name in open.into_iter().sorted_by_key(|&name| name == "probes") {
            // The number of probes changes only the intervals, so it labels nothing that it need not.
            if if name == "probes" {
                arrangement.splits_a_line(name)
            } else {
                arrangement.varies(name)
            } {
                arrangement.series.push(name);
                if name != "filter"
                    && arrangement.keys(&arrangement.series).len() > COMFORTABLE_SERIES
                {
                    arrangement.panels.extend(arrangement.series.pop());
                }
            }
        }
        arrangement.series.sort_by_key(|&name| name != "filter");
        arrangement
    }

    /// The parameter's value, unless the observation's place along its line already shows it.
    fn value(&self, observation: &Observation<'a>, name: &str) -> Option<&'a Value> {
        let is_shown = match observation.x_is_requested {
            true => name == self.x && !self.series.contains(&name) && !self.panels.contains(&name),
            false => self.along.get(&kind_of(observation)) == Some(&name),
        };
        observation.configuration.settings.get(name).filter(|_| !is_shown)
    }

    fn key(&self, observation: &Observation<'a>, names: &[&str]) -> Key<'a> {
        names.iter().map(|name| self.value(observation, name)).collect()
    }

    fn keys(&self, names: &[&str]) -> Vec<Key<'a>> {
        self.observations.iter().map(|each| self.key(each, names)).sorted().dedup().collect()
    }

    /// Has the parameter several values, or a value for only some points of one filter and measure?
    fn varies(&self, name: &str) -> bool {
        let cases = self
            .observations
            .iter()
            .map(|each| (kind_of(each), self.value(each, name)))
            .sorted()
            .dedup()
            .collect_vec();
        !cases.iter().filter_map(|(_, value)| *value).all_equal()
            || cases.iter().tuple_windows().any(|(a, b)| a.0 == b.0)
    }

    fn splits_a_line(&self, name: &'a str) -> bool {
        let placed = [&self.series[..], &self.panels].concat();
        self.keys(&[&placed[..], &[name]].concat()).len() > self.keys(&placed).len()
    }

    fn describe(&self, names: &[&str], key: &Key<'_>) -> Vec<String> {
        let describe = |(&name, value): (&&str, &Option<&Value>)| {
            let value = self.manifest.unit(name).value((*value)?);
            Some(if ["filter", "measure", "eviction"].contains(&name) {
                value
            } else {
                format!("{name} {value}")
            })
        };
        names.iter().zip(key).filter_map(describe).collect()
    }

    /// The parameters that are the same wherever they apply, and the number of trials.
    fn caption(&self) -> String {
        let names = self.observations[0].configuration.settings.names().iter().map(String::as_str);
        let names = names
            .filter(|name| !self.series.contains(name) && !self.panels.contains(name))
            .collect_vec();
        let only_value = |name: &&str| {
            self.observations
                .iter()
                .filter_map(|each| self.value(each, name))
                .all_equal_value()
                .ok()
        };
        let fixed = self.describe(&names, &names.iter().map(only_value).collect());
        let trials =
            match self.observations.iter().map(|each| each.configuration.trials.len()).max() {
                Some(1) => "One trial a point, so an interval holds for that build only".into(),
                trials => format!("{} trials a point", trials.unwrap_or(0)),
            };
        let sources =
            self.observations.iter().filter_map(|each| each.reference_source).unique().join("; ");
        let sources =
            if sources.is_empty() { sources } else { format!(" Published values: {sources}.") };
        format!(
            "{}{}{trials}.{sources}",
            fixed.join(", "),
            if fixed.is_empty() { "" } else { ". " }
        )
    }
}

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
    let filter_has_panels = arranged.panels.contains(&"filter");
    let series_key = |each: &Observation<'_>| {
        let (rank, filter, key, statistic) = series_key(each);
        let is_shared =
            filter_has_panels && (statistic.is_some() || key.iter().any(Option::is_some));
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
            label: if parts.is_empty() { filter.clone() } else { parts.join(", ") },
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
