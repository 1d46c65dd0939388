//! A figure's legend: its series, the conventions that it uses, and a heat map's scale.

use itertools::Itertools;
use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::canvas::{
    CACHE, Canvas, Drawn, GREY, INK, LINE_SPACING, Lettering, Place, SMALL, text_width, wrap,
};
use super::figure::{Figure, Panel};
use super::plot::Plot;
use super::style::{self, Style};
use crate::vocabulary::Marks;

const SAMPLE_WIDTH: f64 = 30.0;
const SCALE_WIDTH: f64 = 360.0;

#[derive(Clone, Copy)]
enum Sign {
    Series(Style),
    Interval,
    Model,
    Bound,
    Published,
    LowerBound,
    Crossing,
    Frontier,
    Cache,
}

pub struct Legend<'a> {
    figure: &'a Figure,
    corner: Place,
    width: f64,
    entries: Vec<(Sign, Vec<String>, Place)>,
    /// The y coordinate of the middle of the legend's last line.
    pub bottom: f64,
}

fn signs(figure: &Figure) -> Vec<(Sign, &str)> {
    let is_wide = |(low, high): (f64, f64)| low < high;
    let in_a_panel = |has: fn(&Panel) -> bool| figure.panels.iter().any(has);
    let has_model = figure.shows_models() && figure.has(|estimate, _| estimate.predicted.is_some());
    let conventions = [
        (
            Sign::Interval,
            "95% interval",
            figure.has(|estimate, _| estimate.interval.is_some_and(is_wide)),
        ),
        (Sign::Model, "model", has_model),
        (
            Sign::Bound,
            "upper bound (none seen)",
            figure.has(|estimate, axis| axis.is_bound(estimate)),
        ),
        (Sign::Published, "published", figure.has(|estimate, _| estimate.reference.is_some())),
        (Sign::LowerBound, "lower bound for any filter", !Plot::lower_bound(figure).is_empty()),
        (Sign::Crossing, "crossover", in_a_panel(|panel| !panel.crossings.is_empty())),
        (
            Sign::Frontier,
            "frontier (faint points are beaten)",
            in_a_panel(|panel| !panel.frontier.is_empty()),
        ),
        (Sign::Cache, "the tables outgrow a cache", in_a_panel(|panel| !panel.caches.is_empty())),
    ];
    let series = figure.series.iter().filter(|series| !series.label.is_empty());
    let series = series.map(|series| (Sign::Series(series.style), series.label.as_str()));
    series
        .chain(
            conventions
                .into_iter()
                .filter_map(|(sign, label, is_used)| is_used.then_some((sign, label))),
        )
        .collect()
}

impl<'a> Legend<'a> {
    /// Lays out the entries, wrapping at `width`. `corner` is the middle of the first line's left edge.
    pub fn new(figure: &'a Figure, corner: Place, width: f64) -> Self {
        let (mut entries, mut cursor) = (Vec::new(), corner);
        for (sign, label) in signs(figure) {
            let lines = wrap(label, SMALL, width - SAMPLE_WIDTH);
            let needed = SAMPLE_WIDTH + text_width(label, SMALL);
            if cursor.0 > corner.0 && cursor.0 + needed > corner.0 + width {
                cursor = (corner.0, cursor.1 + 19.0);
            }
            let below = (lines.len() - 1) as f64 * SMALL * LINE_SPACING;
            entries.push((sign, lines, cursor));
            cursor = (cursor.0 + needed + 14.0, cursor.1 + below);
        }
        let mut legend = Self { figure, corner, width, entries, bottom: cursor.1 };
        if let Some(z) = &figure.z {
            legend.bottom += 18.0 + legend.above_scale(z).len() as f64 * SMALL * LINE_SPACING;
        }
        legend
    }

    /// The lines of the scale's label, if there is no room for it beside the scale.
    fn above_scale(&self, z: &Axis) -> Vec<String> {
        match SCALE_WIDTH + 24.0 + text_width(&z.full_label(), SMALL) <= self.width {
            true => Vec::new(),
            false => wrap(&z.full_label(), SMALL, self.width),
        }
    }

    pub fn draw(&self, canvas: &Canvas<'_>) -> Drawn {
        for (sign, lines, (x, y)) in &self.entries {
            self.draw_sign(canvas, *sign, (*x, *y))?;
            canvas.paragraph(
                lines,
                (x + SAMPLE_WIDTH, *y),
                SMALL,
                Lettering::Plain(HPos::Left),
                INK,
            )?;
        }
        self.figure.z.as_ref().map_or(Ok(()), |z| self.draw_scale(canvas, z))
    }

    fn draw_sign(&self, canvas: &Canvas<'_>, sign: Sign, (x, y): Place) -> Drawn {
        let (stroke, centre) = ([(x, y), (x + 24.0, y)], (x + 12.0, y));
        let marks = self.figure.marks();
        let corners = ((x + 3.0, y - 6.0), (x + 21.0, y + 6.0));
        match sign {
            Sign::Series(style) if marks == Marks::Bars => {
                Plot::bar(canvas, corners.0, corners.1, style)
            }
            Sign::Series(style) if marks == Marks::Lines => {
                canvas.line(&stroke, style.colour, 1.8).and(canvas.marker(centre, style))
            }
            Sign::Series(style) => canvas.marker(centre, style),
            Sign::Interval if marks == Marks::Lines => {
                canvas.rectangle(corners.0, corners.1, GREY.mix(0.25))
            }
            Sign::Interval => Plot::whisker(canvas, (centre.0, y - 6.0), (centre.0, y + 6.0), INK),
            Sign::Model => canvas.dashes(&stroke, GREY, 6.0),
            Sign::Bound => canvas.bound((centre.0, y - 6.0), (0.0, 1.0), GREY),
            Sign::Published => canvas.cross(centre, GREY),
            Sign::LowerBound => canvas.dashes(&stroke, INK, 1.5),
            Sign::Crossing => canvas.ring(centre),
            Sign::Frontier => canvas.line(
                &[
                    (x + 2.0, y - 4.0),
                    (x + 12.0, y - 4.0),
                    (x + 12.0, y + 4.0),
                    (x + 22.0, y + 4.0),
                ],
                GREY,
                1.2,
            ),
            Sign::Cache => canvas.rectangle((x + 8.0, y - 7.0), (x + 16.0, y + 7.0), CACHE),
        }
    }

    fn draw_scale(&self, canvas: &Canvas<'_>, z: &Axis) -> Drawn {
        let above = self.above_scale(z);
        canvas.paragraph(&above, self.corner, SMALL, Lettering::Plain(HPos::Left), INK)?;
        // A tick's label may reach past either end.
        let inset = if above.is_empty() { 12.0 } else { 28.0 };
        let width = SCALE_WIDTH.min(self.width - 2.0 * inset);
        let y = self.corner.1 + above.len() as f64 * SMALL * LINE_SPACING;
        let at = |fraction: f64| self.corner.0 + inset + width * fraction;
        for (from, to) in (0..=60).map(|step| f64::from(step) / 60.0).tuple_windows() {
            canvas.rectangle(
                (at(from), y - 6.0),
                (at(to) + 0.5, y + 6.0),
                style::heat(from.midpoint(to)),
            )?;
        }
        for (fraction, label) in z.ticks(|label| (text_width(label, SMALL) + 10.0) / width) {
            canvas.line(&[(at(fraction), y + 6.0), (at(fraction), y + 10.0)], INK, 1.0)?;
            canvas.text(
                &label,
                (at(fraction), y + 19.0),
                SMALL,
                Lettering::Plain(HPos::Center),
                INK,
            )?;
        }
        match above.is_empty() {
            true => canvas.text(
                &z.full_label(),
                (at(1.0) + 12.0, y),
                SMALL,
                Lettering::Plain(HPos::Left),
                INK,
            ),
            false => Ok(()),
        }
    }
}
