//! Composes a heat map: a cell for each pair of values of two parameters, coloured by a metric.

use itertools::Itertools;

use super::arrangement::Arrangement;
use super::axis::Axis;
use super::figure::{Figure, Panel, Tile};
use super::observe::{Observation, parameter};
use super::quantity::{Quantity, Reading};
use super::style;
use super::tips::Tips;
use crate::experiment::Scale;
use crate::vocabulary::ChartKind;

/// Each observation's `y` field holds the metric `z`. The cell's row is read from its configuration.
pub fn figure(
    arranged: &Arrangement<'_>,
    [x, y, z]: [&Quantity; 3],
    scale: Option<Scale>,
) -> Option<Figure> {
    let row = |each: &Observation<'_>| parameter(each.configuration, &y.name);
    let observations = &arranged.observations;
    let x_axis = Axis::steps(x, observations.iter().map(|each| &each.x));
    let y_axis = Axis::steps(y, observations.iter().map(row).collect_vec().iter());
    let z_axis = Axis::fit(z, observations.iter().map(|each| &each.y), scale, false);
    let title = format!("{} by {} and {}", z.title(), x.short_label(), y.short_label());
    let mut figure = Figure::new(title, arranged.caption(), ChartKind::Heatmap, x_axis, y_axis);
    let tips = Tips::new(arranged);
    for (title, members) in arranged.in_panels(&mut figure.cuts) {
        let tile = |each: &Observation<'_>| {
            let Reading::Number(estimate) = &each.y else { return None };
            let label = |digits| match estimate.interval.filter(|_| z_axis.is_bound(estimate)) {
                Some((_, high)) => format!("<{}", z.unit.approximate(high, digits)),
                None => z.unit.approximate(estimate.value, digits),
            };
            Some(Tile {
                column: figure.x.locate(&each.x)?.value,
                row: figure.y.locate(&row(each))?.value,
                colour: style::heat(z_axis.shown(estimate).unwrap_or(0.0)),
                marker: None,
                labels: vec![label(3), label(2)],
                tip: tips.of(each, &[(x, &each.x), (y, &row(each)), (z, &each.y)]),
            })
        };
        let tiles = members.into_iter().filter_map(tile).collect_vec();
        if !tiles.is_empty() {
            figure.panels.push(Panel { title, tiles, ..Panel::default() });
        }
    }
    (!figure.panels.is_empty()).then_some(Figure { z: Some(z_axis), ..figure })
}
