//! Draws one panel's data: intervals, models, lines, markers and bars.

use itertools::Itertools;
use plotters::style::{Color, RGBColor, WHITE};

use super::axis::Axis;
use super::canvas::{Canvas, Drawn, GREY, INK, Place};
use super::figure::{Figure, Line, Mark, Panel};
use super::style::{self, Style};
use crate::summary::Estimate;
use crate::vocabulary::Marks;

/// A line with more points than this gets markers on only some.
const MOST_MARKERS: usize = 40;

pub struct Plot<'a, 'svg> {
    pub canvas: &'a Canvas<'svg>,
    pub figure: &'a Figure,
    /// The top left.
    pub corner: Place,
    pub size: Place,
    /// The size of the text in cells, and of the names of caches.
    pub fine_print: f64,
}

/// The ends of an estimate's interval as fractions of the axis, unless it has none or is drawn as a bound.
fn span(axis: &Axis, estimate: &Estimate) -> Option<(f64, f64)> {
    let (low, high) = estimate.interval.filter(|_| !axis.is_bound(estimate))?;
    Some((axis.fraction(low).unwrap_or(0.0), axis.fraction(high)?))
}

impl Plot<'_, '_> {
    /// Converts fractions of the two axes to pixels. A value beyond an axis is drawn at the end of the axis.
    pub fn place(&self, across: f64, up: f64) -> Place {
        (
            self.corner.0 + self.size.0 * across.clamp(0.0, 1.0),
            self.corner.1 + self.size.1 * (1.0 - up.clamp(0.0, 1.0)),
        )
    }

    /// The visible points of the lower bound's curve, as fractions of the axes.
    pub fn lower_bound(figure: &Figure) -> Vec<Place> {
        let places = figure
            .lower_bound
            .iter()
            .filter_map(|&(x, y)| figure.x.fraction(x).zip(figure.y.fraction(y)));
        places
            .filter(|(across, up)| (0.0..=1.0).contains(across) && (0.0..=1.0).contains(up))
            .collect()
    }

    pub fn whisker(canvas: &Canvas<'_>, from: Place, to: Place, colour: RGBColor) -> Drawn {
        let cap = if from.0 == to.0 { (3.0, 0.0) } else { (0.0, 3.0) };
        [from, to].iter().try_for_each(|(x, y)| {
            canvas.line(&[(x - cap.0, y - cap.1), (x + cap.0, y + cap.1)], colour, 1.1)
        })?;
        canvas.line(&[from, to], colour, 1.1)
    }

    pub fn bar(canvas: &Canvas<'_>, top_left: Place, bottom_right: Place, style: Style) -> Drawn {
        canvas.rectangle(top_left, bottom_right, style.colour)?;
        let inside =
            ((top_left.0 + 1.5, top_left.1 + 1.5), (bottom_right.0 - 1.5, bottom_right.1 - 1.5));
        let has_inside = inside.0.0 < inside.1.0 && inside.0.1 < inside.1.1;
        if style.is_hollow && has_inside {
            canvas.rectangle(inside.0, inside.1, WHITE.mix(0.65))
        } else {
            Ok(())
        }
    }

    pub fn draw(&self, panel: &Panel) -> Drawn {
        let bound = Self::lower_bound(self.figure)
            .into_iter()
            .map(|(across, up)| self.place(across, up))
            .collect_vec();
        self.canvas.dashes(&bound, INK, 1.5)?;
        let steps = panel.frontier.iter().map(|&(across, up)| self.place(across, up));
        self.canvas.line(&steps.collect_vec(), GREY, 1.2)?;
        for line in &panel.lines {
            let style = self.figure.series[line.series].style;
            for level in line.points.iter().filter(|point| point.x.is_none()) {
                self.level(level, style)?;
            }
            if self.figure.marks() == Marks::Lines {
                self.curves(line, style)?;
            }
        }
        // Beaten points go underneath.
        for (beaten, line) in [true, false].into_iter().cartesian_product(&panel.lines) {
            let style = self.figure.series[line.series].style;
            let style = if beaten {
                Style { colour: style::tint(style.colour, 0.6), ..style }
            } else {
                style
            };
            let every = if self.figure.marks() == Marks::Lines {
                line.points.len().div_ceil(MOST_MARKERS)
            } else {
                1
            };
            let is_joined = |i: usize| {
                line.points
                    .get(i)
                    .is_some_and(|point| self.figure.y.fraction(point.y.value).is_some())
            };
            let shown = line.points.iter().enumerate().rev().step_by(every.max(1));
            for (i, point) in shown.filter(|(_, point)| point.is_beaten == beaten) {
                let is_alone = !is_joined(i.wrapping_sub(1)) && !is_joined(i + 1);
                self.mark(point, self.place_in_step(panel, line, point), is_alone, style)?;
            }
        }
        let crossings = panel
            .crossings
            .iter()
            .filter_map(|&(x, y)| self.figure.x.fraction(x).zip(self.figure.y.fraction(y)));
        crossings.into_iter().try_for_each(|(across, up)| self.canvas.ring(self.place(across, up)))
    }

    /// The point's horizontal offset and width in pixels, so that series at the same x sit side by side.
    fn place_in_step(&self, panel: &Panel, line: &Line, point: &Mark) -> (f64, f64) {
        let steps = self.figure.x.step_count().filter(|_| self.figure.marks() != Marks::Lines);
        // Rates with no hits have the same bound, and would hide each other.
        let is_bound = |point: &Mark| self.figure.y.is_bound(&point.y);
        if steps.is_none() && !is_bound(point) {
            return (0.0, 16.0);
        }
        let step = |point: &Mark| point.x.map(|x| x.value);
        let sharing = panel
            .lines
            .iter()
            .filter(|other| {
                other
                    .points
                    .iter()
                    .any(|other| step(other) == step(point) && (steps.is_some() || is_bound(other)))
            })
            .collect_vec();
        let nth = sharing.iter().position(|other| other.series == line.series).unwrap_or(0);
        let (room, widest) =
            steps.map_or((20.0, 10.0), |steps| (0.8 * self.size.0 / steps as f64, 64.0));
        let width = (room / sharing.len().max(1) as f64).min(widest);
        ((nth as f64 + 0.5 - sharing.len() as f64 / 2.0) * width, width)
    }

    /// Draws a value that is the same for every x as a horizontal line.
    fn level(&self, point: &Mark, style: Style) -> Drawn {
        let y = &self.figure.y;
        if let Some((low, high)) = span(y, &point.y) {
            self.canvas.rectangle(
                self.place(0.0, high),
                self.place(1.0, low),
                style.colour.mix(0.18),
            )?;
        }
        let Some(up) = y.shown(&point.y) else { return Ok(()) };
        self.canvas.line(&[self.place(0.0, up), self.place(1.0, up)], style.colour, 1.8)?;
        self.canvas.spot(self.place(0.5, up), (self.size.0, 6.0), &point.tip);
        match y.is_bound(&point.y) {
            true => self.canvas.bound(self.place(0.985, up), (0.0, 1.0), style.colour),
            false => Ok(()),
        }
    }

    /// Draws the band of intervals, the measured line and the model's curve. The line breaks at upper bounds.
    fn curves(&self, line: &Line, style: Style) -> Drawn {
        let Figure { x, y, .. } = self.figure;
        let places = |point: &Mark| {
            let (across, up) = x.fraction(point.x?.value).zip(y.fraction(point.y.value))?;
            let (low, high) = span(y, &point.y).unwrap_or((up, up));
            Some([low, up, high].map(|up| self.place(across, up)))
        };
        let shade = if self.figure.series.len() > 8 { 0.07 } else { 0.18 };
        let all = line.points.iter().map(places).collect_vec();
        for run in all.split(Option::is_none).filter(|run| run.len() > 1) {
            let edge = |which: usize| run.iter().flatten().map(move |places| places[which]);
            self.canvas
                .area(&edge(0).chain(edge(2).rev()).collect_vec(), style.colour.mix(shade))?;
            self.canvas.line(&edge(1).collect_vec(), style.colour, 1.8)?;
        }
        let model = line
            .points
            .iter()
            .filter_map(|point| self.beside(point, |estimate| estimate.predicted))
            .collect_vec();
        let dark = RGBColor(style.colour.0 / 2, style.colour.1 / 2, style.colour.2 / 2);
        self.canvas.dashes(&model, dark, 6.0)
    }

    /// Where to draw the point's prediction or reference, which `other` reads, if either coordinate has one.
    fn beside(&self, point: &Mark, other: fn(&Estimate) -> Option<f64>) -> Option<Place> {
        let (x, y) = (point.x?, point.y);
        other(&x).or(other(&y))?;
        let across = self.figure.x.fraction(other(&x).unwrap_or(x.value))?;
        Some(self.place(across, self.figure.y.fraction(other(&y).unwrap_or(y.value))?))
    }

    fn mark(
        &self,
        point: &Mark,
        (shift, width): (f64, f64),
        is_alone: bool,
        style: Style,
    ) -> Drawn {
        let Figure { x, y, .. } = self.figure;
        let marks = self.figure.marks();
        let Some(x_estimate) = point.x else { return Ok(()) };
        let Some((across, up)) = x.shown(&x_estimate).zip(y.shown(&point.y)) else { return Ok(()) };
        let shifted = |(x, y): Place| (x + shift, y);
        let place = |across, up| shifted(self.place(across, up));
        let centre = place(across, up);
        self.canvas.spot(centre, (width.max(14.0), 14.0), &point.tip);
        if y.is_bound(&point.y) {
            self.canvas.bound(centre, (0.0, 1.0), style.colour)?;
        } else if x.is_bound(&x_estimate) {
            self.canvas.bound(centre, (-1.0, 0.0), style.colour)?;
        } else if marks == Marks::Bars {
            let foot = place(across, y.fraction(0.0).unwrap_or(0.0)).1;
            Self::bar(
                self.canvas,
                (centre.0 - 0.45 * width, centre.1.min(foot - 1.0)),
                (centre.0 + 0.45 * width, foot),
                style,
            )?;
        } else {
            self.canvas.marker(centre, style)?;
        }
        let ink = if marks == Marks::Bars { INK } else { style.colour };
        // A whisker so short that the marker would hide it is left out.
        let whisker = |from: Place, to: Place| match (from.0 - to.0).abs() + (from.1 - to.1).abs()
            > 8.0
            || marks == Marks::Bars
        {
            true => Self::whisker(self.canvas, from, to, ink),
            false => Ok(()),
        };
        if let Some((low, high)) = span(x, &x_estimate) {
            whisker(place(low, up), place(high, up))?;
        }
        if marks != Marks::Lines || is_alone {
            if let Some((low, high)) = span(y, &point.y) {
                whisker(place(across, low), place(across, high))?;
            }
            let model = self.beside(point, |estimate| estimate.predicted);
            if let Some((x, y)) = model.filter(|_| self.figure.shows_models()).map(shifted) {
                let reach = (0.45 * width).max(13.0);
                self.canvas.dashes(&[(x - reach, y), (x + reach, y)], INK, 6.0)?;
            }
        }
        self.beside(point, |estimate| estimate.reference)
            .map_or(Ok(()), |place| self.canvas.cross(shifted(place), ink))
    }
}
