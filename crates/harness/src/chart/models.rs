//! Composes the chart of the models: each filter's memory at every target, as a share of the first filter's.

use itertools::Itertools;

use super::axis::Axis;
use super::figure::{Figure, Line, Mark, Panel, Series};
use super::quantity::{Quantity, exactly};
use super::style::Palette;
use crate::experiment::{Chart, Scale};
use crate::folder::Manifest;
use crate::summary::Estimate;
use crate::vocabulary::standard::FP_TARGET;
use crate::vocabulary::{ChartKind, Unit, bytes};

pub fn figure(chart: &Chart, manifest: &Manifest) -> Option<Figure> {
    let curves = manifest.models.as_ref()?;
    let base = curves.filters.first()?;
    let (mut series, mut lines) = (Vec::new(), Vec::new());
    for curve in &curves.filters {
        let sizes = curves.targets.iter().zip(&curve.memory_bytes).zip(&base.memory_bytes);
        let points = sizes.filter_map(|((&target, &size), &base)| {
            let at = |value| Estimate { value, ..Estimate::default() };
            let tip = format!(
                "{}, {FP_TARGET} {}\nmemory: {}",
                curve.filter,
                Unit::Share.exact(target),
                bytes(size?)
            );
            Some(Mark {
                x: Some(at(target)),
                y: at(size? as f64 / base? as f64),
                tip,
                is_beaten: false,
            })
        });
        lines.push(Line { series: series.len(), points: points.collect() });
        let style = Palette::of(chart, manifest).of_filter(manifest.rank(&curve.filter));
        series.push(Series { label: curve.filter.clone(), filter: curve.filter.clone(), style });
    }
    let share = Quantity {
        name: "memory".into(),
        label: format!("memory, as a share of {}'s", base.filter),
        unit: Unit::Share,
        metric: None,
    };
    let targets = curves.targets.iter().copied().map(exactly).collect_vec();
    let shares = lines
        .iter()
        .flat_map(|line| &line.points)
        .map(|point| exactly(point.y.value))
        .collect_vec();
    let x = Axis::fit(
        &Quantity::named(FP_TARGET, manifest),
        targets.iter(),
        chart.x_scale.or(Some(Scale::Log)),
        false,
    );
    let y = Axis::fit(&share, shares.iter(), chart.y_scale.or(Some(Scale::Linear)), false);
    let caption = format!(
        "From the models, for {} keys, with each filter in its smallest shape for the target. Lower is better. \
         A line is jagged where a fingerprint or a number of hashes must be whole.",
        Unit::Count.exact(curves.capacity as f64)
    );
    let figure = Figure::new(
        "Which filter is the smallest, at each target?".into(),
        caption,
        ChartKind::Models,
        x,
        y,
    );
    Some(Figure { series, panels: vec![Panel { lines, ..Panel::default() }], ..figure })
}
