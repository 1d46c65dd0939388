//! Lays a figure out: title, legend, panels on shared axes, and caption.

use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Drawn, FAINT, GREY, INK, Lettering, Place, text_width, wrap};
use super::figure::Figure;
use super::plot::Plot;
use super::style::Style;
use crate::experiment::Kind;

const MARGIN: f64 = 20.0;
const TITLE: f64 = 17.0;
const LABEL: f64 = 13.0;
const SMALL: f64 = 12.0;
const LINE_SPACING: f64 = 1.35;
const SAMPLE_WIDTH: f64 = 30.0;

/// What the legend explains.
#[derive(Clone, Copy)]
enum Sign {
    Series(Style),
    Interval,
    Model,
    Bound,
    Published,
    LowerBound,
    Crossing,
}

fn signs(figure: &Figure) -> Vec<(Sign, &str)> {
    let is_wide = |(low, high): (f64, f64)| low < high;
    let conventions = [
        (
            Sign::Interval,
            "95% interval",
            figure.has(|estimate, _| estimate.interval.is_some_and(is_wide)),
        ),
        (Sign::Model, "model", figure.has(|estimate, _| estimate.predicted.is_some())),
        (
            Sign::Bound,
            "upper bound (none seen)",
            figure.has(|estimate, axis| axis.is_bound(estimate)),
        ),
        (Sign::Published, "published", figure.has(|estimate, _| estimate.reference.is_some())),
        (Sign::LowerBound, "lower bound for any filter", !Plot::lower_bound(figure).is_empty()),
        (
            Sign::Crossing,
            "crossover",
            figure.panels.iter().any(|panel| !panel.crossings.is_empty()),
        ),
    ];
    let series = figure
        .series
        .iter()
        .filter(|series| !series.label.is_empty())
        .map(|series| (Sign::Series(series.style), series.label.as_str()));
    series
        .chain(
            conventions
                .into_iter()
                .filter_map(|(sign, label, is_used)| is_used.then_some((sign, label))),
        )
        .collect()
}

fn draw_sign(canvas: &Canvas<'_>, sign: Sign, (x, y): Place, kind: Kind) -> Drawn {
    let (stroke, centre) = ([(x, y), (x + 24.0, y)], (x + 12.0, y));
    let block = |colour| canvas.rectangle((x + 3.0, y - 6.0), (x + 21.0, y + 6.0), colour);
    match sign {
        Sign::Series(style) if kind == Kind::Bar => {
            Plot::bar(canvas, (x + 3.0, y - 6.0), (x + 21.0, y + 6.0), style)
        }
        Sign::Series(style) if kind == Kind::Scatter => canvas.marker(centre, style),
        Sign::Series(style) => {
            canvas.line(&stroke, style.colour, 1.8).and(canvas.marker(centre, style))
        }
        Sign::Interval if kind == Kind::Line => block(GREY.mix(0.25)),
        Sign::Interval => Plot::whisker(canvas, (centre.0, y - 6.0), (centre.0, y + 6.0), INK),
        Sign::Model => canvas.dashes(&stroke, GREY, 6.0),
        Sign::Bound => canvas.bound((centre.0, y - 6.0), (0.0, 1.0), GREY),
        Sign::Published => canvas.cross(centre, GREY),
        Sign::LowerBound => canvas.dashes(&stroke, INK, 1.5),
        Sign::Crossing => canvas.ring(centre),
    }
}

pub fn draw(figure: &Figure, name: &str) -> Result<String, impl std::error::Error + use<>> {
    let count = figure.panels.len();
    let columns = match count {
        ..=3 => count.max(1),
        4 => 2,
        5 | 6 | 9 => 3,
        _ => 4,
    };
    let (width, plot_height) =
        [(800.0, 360.0), (920.0, 290.0), (1080.0, 250.0), (1240.0, 220.0)][columns - 1];
    let text_room = width - 2.0 * MARGIN;
    // Bold letters are about 8% wider.
    let title = wrap(&figure.title, TITLE * 1.08, text_room);
    let caption = wrap(&figure.caption, SMALL, text_room);

    let mut legend = Vec::new();
    let mut cursor = (MARGIN, MARGIN + title.len() as f64 * TITLE * LINE_SPACING + 16.0);
    for (sign, label) in signs(figure) {
        let lines = wrap(label, SMALL, text_room - SAMPLE_WIDTH);
        let needed = SAMPLE_WIDTH + text_width(label, SMALL);
        if cursor.0 > MARGIN && cursor.0 + needed > width - MARGIN {
            cursor = (MARGIN, cursor.1 + 19.0);
        }
        let below = (lines.len() - 1) as f64 * SMALL * LINE_SPACING;
        legend.push((sign, lines, cursor));
        cursor = (cursor.0 + needed + 14.0, cursor.1 + below);
    }

    let y_ticks = figure.y.ticks(|_| 26.0 / plot_height);
    let left = MARGIN
        + 28.0
        + y_ticks.iter().map(|(_, label)| text_width(label, SMALL)).fold(0.0, f64::max).min(200.0);
    let (gap, top) = (26.0, cursor.1 + 20.0);
    let plot_width = (width - left - MARGIN - 8.0 + gap) / columns as f64 - gap;
    // Names that do not fit side by side take turns on several lines.
    let x_ticks = |lines: usize| {
        figure.x.ticks(|label| (text_width(label, SMALL) + 8.0) / plot_width / lines as f64)
    };
    let tick_lines = (1..=4)
        .find(|&lines| figure.x.word_count().is_none_or(|words| x_ticks(lines).len() == words))
        .unwrap_or(4);
    let (x_ticks, foot_height) = (x_ticks(tick_lines), 15.0 + 15.0 * tick_lines as f64);
    let headings: Vec<_> =
        figure.panels.iter().map(|panel| wrap(&panel.title, SMALL * 1.08, plot_width)).collect();
    let heading_lines = headings
        .iter()
        .flatten()
        .any(|line| !line.is_empty())
        .then(|| headings.iter().map(Vec::len).max());
    let heading_height =
        heading_lines.flatten().map_or(0.0, |lines| lines as f64 * SMALL * LINE_SPACING + 6.0);
    let row_height = heading_height + plot_height + foot_height;
    let bottom = top + count.div_ceil(columns) as f64 * row_height;
    let height = bottom + 30.0 + caption.len() as f64 * SMALL * LINE_SPACING + MARGIN / 2.0;

    Canvas::svg(name, (width, height), |canvas| {
        let paragraph = |lines: &[String], (x, y): Place, size: f64, lettering, colour| {
            (0..).zip(lines).try_for_each(|(i, line)| {
                canvas.text(
                    line,
                    (x, y + f64::from(i) * size * LINE_SPACING),
                    size,
                    lettering,
                    colour,
                )
            })
        };
        paragraph(&title, (MARGIN, MARGIN + TITLE / 2.0), TITLE, Lettering::Bold(HPos::Left), INK)?;
        for (sign, lines, (x, y)) in &legend {
            draw_sign(canvas, *sign, (*x, *y), figure.kind)?;
            paragraph(lines, (x + SAMPLE_WIDTH, *y), SMALL, Lettering::Plain(HPos::Left), INK)?;
        }
        for (i, (panel, heading)) in figure.panels.iter().zip(&headings).enumerate() {
            let corner = (
                left + (i % columns) as f64 * (plot_width + gap),
                top + (i / columns) as f64 * row_height,
            );
            if heading_height > 0.0 {
                paragraph(
                    heading,
                    (corner.0 + plot_width / 2.0, corner.1 + 8.0),
                    SMALL,
                    Lettering::Bold(HPos::Center),
                    INK,
                )?;
            }
            let plot = Plot {
                canvas,
                figure,
                corner: (corner.0, corner.1 + heading_height),
                size: (plot_width, plot_height),
            };
            for (at, label) in &y_ticks {
                canvas.line(&[plot.place(0.0, *at), plot.place(1.0, *at)], FAINT, 1.0)?;
                if i % columns == 0 {
                    canvas.text(
                        label,
                        (corner.0 - 7.0, plot.place(0.0, *at).1),
                        SMALL,
                        Lettering::Plain(HPos::Right),
                        INK,
                    )?;
                }
            }
            for ((at, label), line) in x_ticks.iter().zip((0..tick_lines).cycle()) {
                let foot = plot.place(*at, 0.0);
                if figure.kind != Kind::Bar {
                    canvas.line(&[foot, plot.place(*at, 1.0)], FAINT, 1.0)?;
                }
                canvas.text(
                    label,
                    (foot.0, foot.1 + 13.0 + 15.0 * line as f64),
                    SMALL,
                    Lettering::Plain(HPos::Center),
                    INK,
                )?;
            }
            canvas.line(
                &[plot.place(0.0, 1.0), plot.place(0.0, 0.0), plot.place(1.0, 0.0)],
                GREY,
                1.0,
            )?;
            plot.draw(panel)?;
        }
        let label = |axis: &super::axis::Axis| {
            format!("{}{}", axis.label, if axis.is_log() { ", log scale" } else { "" })
        };
        canvas.text(
            &label(&figure.x),
            ((left + width - MARGIN) / 2.0, bottom + 6.0),
            LABEL,
            Lettering::Plain(HPos::Center),
            INK,
        )?;
        canvas.text(
            &label(&figure.y),
            (MARGIN + 4.0, (top + heading_height + bottom - 30.0) / 2.0),
            LABEL,
            Lettering::Upright,
            INK,
        )?;
        paragraph(&caption, (MARGIN, bottom + 34.0), SMALL, Lettering::Plain(HPos::Left), GREY)
    })
}
