//! A chart as data: everything to draw, and nothing about pixels.

use plotters::style::RGBColor;

use super::axis::Axis;
use super::observe::Cut;
use super::style::Style;

use crate::summary::Estimate;
use crate::vocabulary::{ChartKind, Marks};

pub struct Figure {
    pub name: String,
    pub title: String,
    pub caption: String,
    pub kind: ChartKind,
    pub x: Axis,
    pub y: Axis,
    /// The scale of a heat map's colours.
    pub z: Option<Axis>,
    pub series: Vec<Series>,
    pub panels: Vec<Panel>,
    /// The least memory that any filter needs, if the axes are memory and rate.
    pub lower_bound: Vec<(f64, f64)>,
    pub cuts: Vec<Cut>,
}

pub struct Series {
    pub label: String,
    pub filter: String,
    pub style: Style,
}

#[derive(Default)]
pub struct Panel {
    pub title: String,
    pub lines: Vec<Line>,
    /// Where two lines cross.
    pub crossings: Vec<(f64, f64)>,
    /// The corners of the staircase through the Pareto-optimal points, as fractions of the axes.
    pub frontier: Vec<(f64, f64)>,
    pub tiles: Vec<Tile>,
    pub caches: Vec<CacheMark>,
}

/// A cell of a heat map or a winner map.
pub struct Tile {
    /// The cell's position on the stepped axes, counted from 0.
    pub column: f64,
    pub row: f64,
    pub colour: RGBColor,
    pub marker: Option<Style>,
    /// The cell's label, followed by any shorter form of it.
    pub labels: Vec<String>,
    pub tip: String,
}

/// The range in which tables are as large as a cache, as fractions of the x axis.
pub struct CacheMark {
    pub from: f64,
    pub to: f64,
    pub name: String,
    pub size: String,
}

pub struct Line {
    /// An index into [`Figure::series`].
    pub series: usize,
    pub points: Vec<Mark>,
}

pub struct Mark {
    /// Absent if y is the same for every x, in which case the mark is drawn as a horizontal line.
    pub x: Option<Estimate>,
    pub y: Estimate,
    pub tip: String,
    /// On a frontier: is another point better on one axis, and no worse on the other?
    pub is_beaten: bool,
}

impl Figure {
    /// A figure with nothing in it yet.
    pub fn new(title: String, caption: String, kind: ChartKind, x: Axis, y: Axis) -> Self {
        Self {
            name: String::new(),
            title,
            caption,
            kind,
            x,
            y,
            z: None,
            series: Vec::new(),
            panels: Vec::new(),
            lower_bound: Vec::new(),
            cuts: Vec::new(),
        }
    }

    pub fn marks(&self) -> Marks {
        self.kind.traits().marks
    }

    /// Charts that pick the best of many designs omit the models, which would only crowd the points.
    pub fn shows_models(&self) -> bool {
        !self.kind.traits().picks_the_best
    }

    pub fn points(&self) -> impl Iterator<Item = &Mark> {
        self.panels.iter().flat_map(|panel| &panel.lines).flat_map(|line| &line.points)
    }

    /// Does any point's x or y have this property?
    pub fn has(&self, property: impl Fn(&Estimate, &Axis) -> bool) -> bool {
        self.points().any(|point| {
            property(&point.y, &self.y) || point.x.is_some_and(|x| property(&x, &self.x))
        })
    }
}
