//! A chart as data: everything to draw, and nothing about pixels.

use super::axis::Axis;
use super::style::Style;
use crate::experiment::Kind;
use crate::folder::Manifest;
use crate::parameter::Unit;
use crate::summary::{Estimate, Metric, metrics};

/// A parameter or a metric, as an axis shows it.
pub struct Quantity {
    pub name: String,
    pub label: String,
    pub unit: Unit,
    pub metric: Option<&'static Metric>,
}

impl Quantity {
    pub fn named(name: &str, manifest: &Manifest) -> Self {
        let metric = metrics::named(name);
        let label = match (metric, manifest.column(name)) {
            (Some(metric), _) => metric.label.into(),
            (None, Some(column)) if column.about != name => format!("{name} ({})", column.about),
            _ => name.into(),
        };
        Self {
            name: name.into(),
            label,
            unit: metric.map_or(manifest.unit(name), |metric| metric.unit),
            metric,
        }
    }

    /// The label without what it has in brackets.
    pub fn short_label(&self) -> &str {
        self.label.split(" (").next().unwrap_or_default()
    }
}

pub struct Figure {
    pub name: String,
    pub title: String,
    pub caption: String,
    pub kind: Kind,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub panels: Vec<Panel>,
    /// The least memory that any filter needs, if the axes are memory and rate.
    pub lower_bound: Vec<(f64, f64)>,
}

pub struct Series {
    pub label: String,
    pub filter: String,
    pub style: Style,
}

pub struct Panel {
    pub title: String,
    pub lines: Vec<Line>,
    /// Where two lines cross.
    pub crossings: Vec<(f64, f64)>,
}

pub struct Line {
    /// Its position in [`Figure::series`].
    pub series: usize,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy)]
pub struct Point {
    /// Absent if y holds for every x, which is drawn as a level line.
    pub x: Option<Estimate>,
    pub y: Estimate,
}

impl Figure {
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.panels.iter().flat_map(|panel| &panel.lines).flat_map(|line| &line.points)
    }

    /// Does some x or y have this property?
    pub fn has(&self, property: impl Fn(&Estimate, &Axis) -> bool) -> bool {
        self.points().any(|point| {
            property(&point.y, &self.y) || point.x.is_some_and(|x| property(&x, &self.x))
        })
    }
}
