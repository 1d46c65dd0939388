//! Lays a figure out: title, legend, panels on shared axes, and caption.

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::canvas::{
    Canvas, Drawn, FAINT, GREY, INK, LINE_SPACING, Lettering, Picture, Place, SMALL, text_width,
    wrap,
};
use super::figure::Figure;
use super::legend::Legend;
use super::plot::Plot;
use crate::vocabulary::Marks;

const MARGIN: f64 = 20.0;
const TITLE: f64 = 17.0;
const LABEL: f64 = 13.0;
/// The horizontal gap between panels.
const GAP: f64 = 26.0;
/// Bold letters are about this much wider.
const BOLD: f64 = 1.08;

/// The ticks that all panels share.
struct Ticks {
    x: Vec<(f64, String)>,
    y: Vec<(f64, String)>,
    /// The number of lines over which the x labels are staggered, if they do not fit side by side.
    x_lines: usize,
}

impl Ticks {
    fn new(x: &Axis, width: f64, y: Vec<(f64, String)>) -> Self {
        let on =
            |lines: usize| x.ticks(|label| (text_width(label, SMALL) + 8.0) / width / lines as f64);
        let shows_all =
            |&lines: &usize| x.word_count().is_none_or(|words| on(lines).len() == words);
        let x_lines = (1..=4).find(shows_all).unwrap_or(4);
        Self { x: on(x_lines), y, x_lines }
    }

    fn draw(&self, plot: &Plot<'_, '_>, labels_y: bool) -> Drawn {
        let (canvas, marks) = (plot.canvas, plot.figure.marks());
        for (at, label) in &self.y {
            let start = plot.place(0.0, *at);
            if marks != Marks::Cells {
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
            if marks != Marks::Bars && marks != Marks::Cells {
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

/// Where each part of a figure goes.
struct Page<'a> {
    figure: &'a Figure,
    width: f64,
    title: Vec<String>,
    caption: Vec<String>,
    legend: Legend<'a>,
    ticks: Ticks,
    columns: usize,
    /// The top left of the first panel.
    corner: Place,
    plot_size: Place,
    /// The lines of each panel's heading, if any panel has a heading.
    headings: Option<Vec<Vec<String>>>,
    /// The height of what is above a plot: its heading, and the names of caches.
    head_height: f64,
}

pub fn draw(figure: &Figure, name: &str) -> Result<Picture, impl std::error::Error + use<>> {
    let page = Page::new(figure);
    let caption = page.caption.len() as f64 * SMALL * LINE_SPACING;
    let height = page.bottom() + 30.0 + caption + MARGIN / 2.0;
    Canvas::picture(name, (page.width, height), |canvas| page.draw(canvas))
}

impl<'a> Page<'a> {
    fn new(figure: &'a Figure) -> Self {
        let columns = match figure.panels.len() {
            count @ ..=3 => count.max(1),
            4 => 2,
            5 | 6 | 9 => 3,
            _ => 4,
        };
        let (width, plot_height) =
            [(800.0, 360.0), (920.0, 290.0), (1080.0, 250.0), (1240.0, 220.0)][columns - 1];
        let text_room = width - 2.0 * MARGIN;
        let title = wrap(&figure.title, TITLE * BOLD, text_room);
        let below_title = MARGIN + title.len() as f64 * TITLE * LINE_SPACING + 16.0;
        let legend = Legend::new(figure, (MARGIN, below_title), text_room);

        let y = figure
            .y
            .ticks(|_| if figure.marks() == Marks::Cells { 16.0 } else { 26.0 } / plot_height);
        let widest = y.iter().map(|(_, label)| text_width(label, SMALL)).fold(0.0, f64::max);
        let corner = (MARGIN + 28.0 + widest.min(200.0), legend.bottom + 20.0);
        let plot_width = (width - corner.0 - MARGIN - 8.0 + GAP) / columns as f64 - GAP;

        let headings: Vec<_> = figure
            .panels
            .iter()
            .map(|panel| wrap(&panel.title, SMALL * BOLD, plot_width))
            .collect();
        let lines = headings.iter().filter(|lines| lines[..] != [""]).map(Vec::len).max();
        let heading_height = lines.map_or(0.0, |lines| lines as f64 * SMALL * LINE_SPACING + 6.0);
        let has_caches = figure.panels.iter().any(|panel| !panel.caches.is_empty());
        Self {
            figure,
            width,
            title,
            caption: wrap(&figure.caption, SMALL, text_room),
            legend,
            ticks: Ticks::new(&figure.x, plot_width, y),
            columns,
            corner,
            plot_size: (plot_width, plot_height),
            headings: lines.map(|_| headings),
            head_height: heading_height + if has_caches { 14.0 } else { 0.0 },
        }
    }

    fn row_top(&self, row: usize) -> f64 {
        let height = self.head_height + self.plot_size.1 + 15.0 + 15.0 * self.ticks.x_lines as f64;
        self.corner.1 + row as f64 * height
    }

    /// The y coordinate of the bottom of the last row of panels.
    fn bottom(&self) -> f64 {
        self.row_top(self.figure.panels.len().div_ceil(self.columns))
    }

    fn draw(&self, canvas: &Canvas<'_>) -> Drawn {
        let (top, below) = ((MARGIN, MARGIN + TITLE / 2.0), (MARGIN, self.bottom() + 34.0));
        canvas.paragraph(&self.title, top, TITLE, Lettering::Bold(HPos::Left), INK)?;
        self.legend.draw(canvas)?;
        (0..self.figure.panels.len()).try_for_each(|number| self.draw_panel(canvas, number))?;
        self.draw_labels(canvas)?;
        canvas.paragraph(&self.caption, below, SMALL, Lettering::Plain(HPos::Left), GREY)
    }

    fn draw_panel(&self, canvas: &Canvas<'_>, number: usize) -> Drawn {
        let Self { figure, plot_size: size, .. } = *self;
        let (panel, column) = (&figure.panels[number], number % self.columns);
        let left = self.corner.0 + column as f64 * (size.0 + GAP);
        let top = self.row_top(number / self.columns);
        if let Some(headings) = &self.headings {
            let centre = (left + size.0 / 2.0, top + 8.0);
            canvas.paragraph(
                &headings[number],
                centre,
                SMALL,
                Lettering::Bold(HPos::Center),
                INK,
            )?;
        }
        let plot = Plot { canvas, figure, corner: (left, top + self.head_height), size };
        plot.caches(&panel.caches)?;
        self.ticks.draw(&plot, column == 0)?;
        plot.tiles(&panel.tiles)?;
        plot.draw(panel)
    }

    /// Draws the labels of the two axes.
    fn draw_labels(&self, canvas: &Canvas<'_>) -> Drawn {
        let ((left, top), bottom) = (self.corner, self.bottom());
        let (x, y) = (self.figure.x.full_label(), self.figure.y.full_label());
        let centre = (left + self.width - MARGIN) / 2.0;
        // A long label shrinks to the room that it has.
        let fitting = |label: &str, room: f64| LABEL.min(room / text_width(label, 1.0).max(1.0));
        let size = fitting(&x, self.width - left - MARGIN);
        canvas.text(&x, (centre, bottom + 6.0), size, Lettering::Plain(HPos::Center), INK)?;
        let middle = (top + self.head_height + bottom - 30.0) / 2.0;
        let room = 2.0 * (middle - self.legend.bottom - 10.0).min(bottom + 22.0 - middle);
        canvas.text(&y, (MARGIN + 4.0, middle), fitting(&y, room), Lettering::Upright, INK)
    }
}
