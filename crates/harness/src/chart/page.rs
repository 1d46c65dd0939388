//! Lays a figure out: title, legend, panels on shared axes, and caption.

use plotters::style::text_anchor::HPos;

use super::canvas::{
    Canvas, Drawn, FAINT, GREY, INK, LINE_SPACING, Lettering, Picture, Place, SMALL, text_width,
    wrap,
};
use super::figure::Figure;
use super::legend::Legend;
use super::plot::Plot;
use crate::experiment::Kind;

const MARGIN: f64 = 20.0;
const TITLE: f64 = 17.0;
const LABEL: f64 = 13.0;
/// Between panels, side by side.
const GAP: f64 = 26.0;
/// Bold letters are about this much wider.
const BOLD: f64 = 1.08;

/// The ticks that all panels share.
struct Ticks {
    x: Vec<(f64, String)>,
    y: Vec<(f64, String)>,
    /// Names that do not fit side by side take turns on this many lines.
    x_lines: usize,
}

impl Ticks {
    fn draw(&self, plot: &Plot<'_, '_>, labels_y: bool) -> Drawn {
        let (canvas, kind) = (plot.canvas, plot.figure.kind);
        for (at, label) in &self.y {
            let start = plot.place(0.0, *at);
            if !kind.is_map() {
                canvas.line(&[start, plot.place(1.0, *at)], FAINT, 1.0)?;
            }
            if labels_y {
                canvas.text(
                    label,
                    (start.0 - 7.0, start.1),
                    SMALL,
                    Lettering::Plain(HPos::Right),
                    INK,
                )?;
            }
        }
        for ((at, label), line) in self.x.iter().zip((0..self.x_lines).cycle()) {
            let foot = plot.place(*at, 0.0);
            if kind != Kind::Bar && !kind.is_map() {
                canvas.line(&[foot, plot.place(*at, 1.0)], FAINT, 1.0)?;
            }
            // A label at either end stays clear of the next panel's.
            let overhang = (text_width(label, SMALL) - GAP + 4.0).max(0.0) / 2.0;
            let x =
                foot.0.max(plot.corner.0 + overhang).min(plot.corner.0 + plot.size.0 - overhang);
            canvas.text(
                label,
                (x, foot.1 + 13.0 + 15.0 * line as f64),
                SMALL,
                Lettering::Plain(HPos::Center),
                INK,
            )?;
        }
        canvas.line(&[plot.place(0.0, 1.0), plot.place(0.0, 0.0), plot.place(1.0, 0.0)], GREY, 1.0)
    }
}

pub fn draw(figure: &Figure, name: &str) -> Result<Picture, impl std::error::Error + use<>> {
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
    let title = wrap(&figure.title, TITLE * BOLD, text_room);
    let caption = wrap(&figure.caption, SMALL, text_room);
    let legend = Legend::new(
        figure,
        (MARGIN, MARGIN + title.len() as f64 * TITLE * LINE_SPACING + 16.0),
        text_room,
    );

    let y = figure.y.ticks(|_| if figure.kind.is_map() { 16.0 } else { 26.0 } / plot_height);
    let widest = y.iter().map(|(_, label)| text_width(label, SMALL)).fold(0.0, f64::max);
    let (left, top) = (MARGIN + 28.0 + widest.min(200.0), legend.bottom + 20.0);
    let plot_width = (width - left - MARGIN - 8.0 + GAP) / columns as f64 - GAP;
    let x = |lines: usize| {
        figure.x.ticks(|label| (text_width(label, SMALL) + 8.0) / plot_width / lines as f64)
    };
    let x_lines = (1..=4)
        .find(|&lines| figure.x.word_count().is_none_or(|words| x(lines).len() == words))
        .unwrap_or(4);
    let ticks = Ticks { x: x(x_lines), y, x_lines };

    let headings: Vec<_> =
        figure.panels.iter().map(|panel| wrap(&panel.title, SMALL * BOLD, plot_width)).collect();
    let heading_lines = headings.iter().filter(|lines| lines[..] != [""]).map(Vec::len).max();
    let heading_height =
        heading_lines.map_or(0.0, |lines| lines as f64 * SMALL * LINE_SPACING + 6.0);
    let has_caches = figure.panels.iter().any(|panel| !panel.caches.is_empty());
    let head_height = heading_height + if has_caches { 14.0 } else { 0.0 };
    let row_height = head_height + plot_height + 15.0 + 15.0 * x_lines as f64;
    let bottom = top + count.div_ceil(columns) as f64 * row_height;
    let height = bottom + 30.0 + caption.len() as f64 * SMALL * LINE_SPACING + MARGIN / 2.0;

    Canvas::picture(name, (width, height), |canvas| {
        canvas.paragraph(
            &title,
            (MARGIN, MARGIN + TITLE / 2.0),
            TITLE,
            Lettering::Bold(HPos::Left),
            INK,
        )?;
        legend.draw(canvas)?;
        for (i, (panel, heading)) in figure.panels.iter().zip(&headings).enumerate() {
            let corner: Place = (
                left + (i % columns) as f64 * (plot_width + GAP),
                top + (i / columns) as f64 * row_height,
            );
            if heading_lines.is_some() {
                canvas.paragraph(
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
                corner: (corner.0, corner.1 + head_height),
                size: (plot_width, plot_height),
            };
            plot.caches(&panel.caches)?;
            ticks.draw(&plot, i % columns == 0)?;
            plot.tiles(&panel.tiles)?;
            plot.draw(panel)?;
        }
        let middle = ((left + width - MARGIN) / 2.0, (top + head_height + bottom - 30.0) / 2.0);
        canvas.text(
            &figure.x.full_label(),
            (middle.0, bottom + 6.0),
            LABEL,
            Lettering::Plain(HPos::Center),
            INK,
        )?;
        // A long label shrinks to the height that it has.
        let room = 2.0 * (middle.1 - legend.bottom - 10.0).min(bottom + 22.0 - middle.1);
        let size = LABEL.min(room / text_width(&figure.y.full_label(), 1.0));
        canvas.text(
            &figure.y.full_label(),
            (MARGIN + 4.0, middle.1),
            size,
            Lettering::Upright,
            INK,
        )?;
        canvas.paragraph(
            &caption,
            (MARGIN, bottom + 34.0),
            SMALL,
            Lettering::Plain(HPos::Left),
            GREY,
        )
    })
}
