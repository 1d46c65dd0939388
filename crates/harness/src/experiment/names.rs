//! Checks, before any trial runs, that charts and references name things that the run will have.

use itertools::Itertools;

use super::{Chart, Name, Presentation, Selection, Source};
use crate::failure::Result;
use crate::vocabulary::metrics::{LOAD_FACTOR, LOOKUP_COST, SWAPS_BY_LOAD};
use crate::vocabulary::standard::{BUILT, MEASURE};
use crate::vocabulary::{ChartKind, Measure, Metric, Settings, Value, metrics};

/// A run's configurations and `built_*` columns, and the text that errors point into.
struct Known<'a> {
    source: &'a Source,
    settings: &'a [&'a Settings],
    built: &'a [String],
}

impl Known<'_> {
    fn parameters(&self) -> impl Iterator<Item = &str> + Clone {
        self.settings[0].names().iter().map(String::as_str)
    }

    fn among<'a>(
        &self,
        name: &Name,
        kind: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<()> {
        if known.clone().any(|known| known == name.text) {
            return Ok(());
        }
        Err(self
            .source
            .error(&name.span, format!("`{}` is not a {kind}", name.text))
            .suggest(&name.text, known))
    }

    fn filter(&self, name: &Name) -> Result<()> {
        self.among(
            name,
            "filter of this run",
            self.settings.iter().map(|settings| settings.filter()).dedup(),
        )
    }

    fn metric(&self, name: &Name) -> Result<()> {
        self.among(name, "metric", metrics::ALL.iter().map(|metric| metric.name))?;
        let is_given =
            |measure| metrics::named(&name.text).is_some_and(|metric| metric.is_given_by(measure));
        if self
            .settings
            .iter()
            .filter_map(|settings| Measure::named(settings.word(MEASURE)))
            .any(is_given)
        {
            return Ok(());
        }
        let failure = self.source.error(&name.span, format!("no sweep measures {}", name.text));
        Err(failure.help(format!("it needs the measure {}", Measure::list(is_given, " or "))))
    }

    fn axis(&self, name: &Name) -> Result<()> {
        let (text, built) = (&name.text, self.built.iter().map(String::as_str));
        let all = self
            .parameters()
            .chain(built.clone())
            .chain(metrics::ALL.iter().map(|metric| metric.name));
        self.among(name, "parameter or a metric", all)?;
        if metrics::named(text).is_some() {
            return self.metric(name);
        }
        let is_built = built
            .into_iter()
            .any(|column| column == text || column.strip_prefix(BUILT) == Some(text));
        match is_built || self.settings.iter().any(|settings| settings.get(text).is_some()) {
            true => Ok(()),
            false => Err(self.source.error(&name.span, format!("no sweep has a value of {text}"))),
        }
    }

    fn selection(&self, selection: &Selection) -> Result<()> {
        for (name, wanted) in &selection.0 {
            self.among(name, "parameter", self.parameters())?;
            let values = || self.settings.iter().filter_map(|settings| settings.get(&name.text));
            if !values().any(|value| wanted.contains(value)) {
                let failure = self
                    .source
                    .error(&name.span, format!("no row has {} {}", name.text, wanted[0]));
                let values = values().sorted().dedup().take(20).map(Value::to_string).join(", ");
                return Err(if values.is_empty() {
                    failure
                } else {
                    failure.help(format!("its values are {values}"))
                });
            }
        }
        Ok(())
    }
}

/// The error message, if the chart's axes or series do not suit its kind.
fn fault_of_kind(chart: &Chart) -> Option<&'static str> {
    let is_metric =
        |axis: &Option<Name>| axis.as_ref().map(|name| metrics::named(&name.text).is_some());
    let [x, y, z] = [&chart.x, &chart.y, &chart.z].map(is_metric);
    let is_swaps = chart.z.as_ref().is_some_and(|name| name.text == SWAPS_BY_LOAD.name);
    match chart.kind? {
        ChartKind::Heatmap if [x, y, z] != [Some(false), Some(false), Some(true)] || is_swaps => {
            Some("a heat map needs parameters as x and y, and a metric with one value as z")
        }
        ChartKind::Heatmap if !chart.series.is_empty() => {
            Some("a heat map has no series; use panels")
        }
        ChartKind::Heatmap => None,
        _ if z.is_some() => Some("only a heat map has a z"),
        ChartKind::Winners if x == Some(true) || y.is_some() || !chart.series.is_empty() => Some(
            "a map of winners takes a parameter as x, and no y or series: its y is the cost of a false positive",
        ),
        ChartKind::Models
            if x.or(y).is_some()
                || !chart.series.is_empty()
                || !chart.panels.is_empty()
                || !chart.selection.0.is_empty() =>
        {
            Some(
                "a chart of the models takes no x, y, series, panels or where: it draws every filter's memory against the target",
            )
        }
        ChartKind::Line
        | ChartKind::Models
        | ChartKind::Scatter
        | ChartKind::Bar
        | ChartKind::Frontier
        | ChartKind::Winners => None,
    }
}

pub fn check_names(
    presentation: &Presentation,
    source: &Source,
    settings: &[&Settings],
    built: &[String],
) -> Result<()> {
    let known = Known { source, settings, built };
    for chart in &presentation.charts {
        chart.x.iter().chain(&chart.y).try_for_each(|name| known.axis(name))?;
        chart
            .series
            .iter()
            .chain(&chart.panels)
            .try_for_each(|name| known.among(name, "parameter", known.parameters()))?;
        known.selection(&chart.selection)?;
        chart.colours.iter().try_for_each(|(filter, _)| known.filter(filter))?;
        chart.z.iter().try_for_each(|name| known.metric(name))?;
        if let Some(fault) = fault_of_kind(chart) {
            return Err(source.error(&chart.span, fault));
        }
        // If the chart uses its kind's default y, that metric must be measured too.
        if let Some([_, y]) =
            chart.kind.and_then(|kind| kind.traits().axes).filter(|_| chart.y.is_none())
        {
            known.metric(&Name { text: y.into(), span: chart.span.clone() })?;
        }
        let costs = [&chart.x, &chart.y, &chart.z]
            .into_iter()
            .flatten()
            .find(|name| name.text == LOOKUP_COST.name);
        if let Some(name) = costs.filter(|_| presentation.fp_cost.is_none()) {
            let failure =
                source.error(&name.span, "lookup_cost needs the cost of a false positive");
            return Err(
                failure.help("add a line such as `fp_cost = \"50us\"` above the first [[sweep]]")
            );
        }
        let is = |axis: &Option<Name>, metric: &Metric| {
            axis.as_ref().is_some_and(|axis| axis.text == metric.name)
        };
        if is(&chart.x, SWAPS_BY_LOAD)
            || (is(&chart.y, SWAPS_BY_LOAD) && chart.x.is_some() && !is(&chart.x, LOAD_FACTOR))
        {
            let failure = source.error(&chart.span, "`swaps` is drawn as y, against load_factor");
            return Err(failure.help(
                "on other axes, use swaps_per_insert, swaps_median, swaps_p99 or swaps_worst",
            ));
        }
    }
    if let Some(baseline) = &presentation.baseline {
        known.filter(&Name { text: baseline.text.clone(), span: baseline.span.clone() })?;
    }
    for reference in &presentation.references {
        known.metric(&reference.metric)?;
        known.selection(&reference.selection)?;
    }
    Ok(())
}
