//! Lays a figure out: title, legend, panels on shared axes, and caption.
//!
//! Text is always laid out at the size [`SMALL`]. For another font size, the whole picture is scaled.

use plotters::style::text_anchor::HPos;

use super::canvas::{
    Canvas, Drawn, GREY, INK, LINE_SPACING, Lettering, Picture, Place, SMALL, text_width, wrap,
};
use super::figure::Figure;
use super::legend::Legend;
use super::plot::Plot;
use super::ticks::{GAP, Ticks};
use crate::experiment::Size;
use crate::vocabulary::Marks;

/// Bold letters are about this much wider.
const BOLD: f64 = 1.08;
/// The room to the right of the last panel, for the end of its last tick's label.
const OVERHANG: f64 = 12.0;
const LEAST_PLOT: Place = (190.0, 50.0);

/// The margin, and the sizes of the text that is not [`SMALL`].
struct Typography {
    margin: f64,
    title: f64,
    label: f64,
    fine_print: f64,
}

const ON_SCREEN: Typography =
    Typography { margin: 20.0, title: 17.0, label: 13.0, fine_print: 10.5 };
/// For a chart whose size is given: no room is wasted, and no text is below the font size that was asked for.
const SIZED: Typography = Typography { margin: 3.0, title: 13.0, label: SMALL, fine_print: SMALL };

/// Where each part of a figure goes.
struct Page<'a> {
    figure: &'a Figure,
    typography: &'a Typography,
    width: f64,
    title: Vec<String>,
    caption: Vec<String>,
    legend: Legend<'a>,
    ticks: Ticks,
    x_label: Vec<String>,
    y_label: Vec<String>,
    columns: usize,
    /// The top left of the first panel.
    corner: Place,
    plot_size: Place,
    /// The lines of each panel's heading, if any panel has a heading.
    headings: Option<Vec<Vec<String>>>,
    /// The height of what is above a plot: its heading, and the names of caches.
    head_height: f64,
}

/// The picture is taller than `size` asks if its text would otherwise leave no room for the plots.
pub fn draw(figure: &Figure, size: Size) -> Result<Picture, impl std::error::Error + use<>> {
    let scale = size.font_size.map_or(1.0, |font_size| font_size / SMALL);
    let typography = if size == Size::default() { &ON_SCREEN } else { &SIZED };
    let (columns, width, mut plot_height) = grid(figure, size.width.map(|width| width / scale));
    let lay_out = |plot_height| Page::new(figure, typography, width, columns, plot_height);
    let mut page = lay_out(plot_height);
    let wanted = size.height.map(|height| height / scale);
    if let Some(wanted) = wanted {
        // Another height can give other ticks and line breaks, which change the room that is left.
        for round in 0..6 {
            let spare = (wanted - page.height()) / page.rows() as f64;
            if round == 0 || spare < 0.0 {
                plot_height = (plot_height + spare - 0.01).max(LEAST_PLOT.1);
                page = lay_out(plot_height);
            }
        }
    }
    let height = wanted.filter(|&wanted| wanted >= page.height()).unwrap_or(page.height().ceil());
    Canvas::picture(&figure.name, (width, height), scale, |canvas| page.draw(canvas))
}

/// The number of columns of panels, the picture's width, and the height of a plot.
fn grid(figure: &Figure, width: Option<f64>) -> (usize, f64, f64) {
    let columns = match figure.panels.len() {
        count @ ..=3 => count.max(1),
        4 => 2,
        5 | 6 | 9 => 3,
        _ => 4,
    };
    let Some(width) = width else {
        let sizes = [(800.0, 360.0), (920.0, 290.0), (1080.0, 250.0), (1240.0, 220.0)];
        return (columns, sizes[columns - 1].0, sizes[columns - 1].1);
    };
    let columns = columns.min((width / (LEAST_PLOT.0 + GAP)) as usize).max(1);
    let cells = figure.y.step_count().filter(|_| figure.marks() == Marks::Cells).unwrap_or(0);
    let plot_height = (0.55 * width / columns as f64).max(17.0 * cells as f64);
    (columns, width, plot_height.min(360.0))
}

/// The lines of a text, of which an empty one has none.
fn lines(text: &str, size: f64, width: f64) -> Vec<String> {
    if text.is_empty() { Vec::new() } else { wrap(text, size, width) }
}

fn height_of(lines: &[String], size: f64) -> f64 {
    lines.len() as f64 * size * LINE_SPACING
}

impl<'a> Page<'a> {
    fn new(
        figure: &'a Figure,
        typography: &'a Typography,
        width: f64,
        columns: usize,
        plot_height: f64,
    ) -> Self {
        let Typography { margin, label, .. } = *typography;
        let text_room = width - 2.0 * margin;
        let title = lines(&figure.title, typography.title * BOLD, text_room);
        let below_title = margin + height_of(&title, typography.title) + 8.0 + 0.4 * margin;
        let legend = Legend::new(figure, (margin, below_title), text_room);

        let rows = figure.panels.len().div_ceil(columns) as f64;
        // A long label makes the plot taller, since more lines of it would cover the ticks.
        let plot_height =
            plot_height.max(text_width(&figure.y.full_label(), label) / (2.5 * rows) - 20.0);
        let y_label = lines(&figure.y.full_label(), label, rows * (plot_height + 30.0) - 10.0);
        let tick_room = if figure.marks() == Marks::Cells { 16.0 } else { 26.0 };
        let y = figure.y.ticks(|_| tick_room / plot_height);
        let widest = y.iter().map(|(_, label)| text_width(label, SMALL)).fold(0.0, f64::max);
        let left = margin + height_of(&y_label, label) + 10.0 + widest;
        let corner = (left.min(0.6 * width), legend.bottom + 20.0);
        let plot_width = (width - corner.0 - margin - OVERHANG + GAP) / columns as f64 - GAP;

        let headings =
            figure.panels.iter().map(|panel| lines(&panel.title, SMALL * BOLD, plot_width));
        let headings = Vec::from_iter(headings);
        let tallest = headings.iter().map(|lines| height_of(lines, SMALL)).fold(0.0, f64::max);
        let has_caches = figure.panels.iter().any(|panel| !panel.caches.is_empty());
        Self {
            figure,
            typography,
            width,
            title,
            caption: lines(&figure.caption, SMALL, text_room),
            legend,
            ticks: Ticks::new(&figure.x, plot_width, y),
            x_label: lines(&figure.x.full_label(), label, width - corner.0 - margin),
            y_label,
            columns,
            corner,
            plot_size: (plot_width, plot_height),
            headings: (tallest > 0.0).then_some(headings),
            head_height: if tallest > 0.0 { tallest + 6.0 } else { 0.0 }
                + if has_caches { 14.0 } else { 0.0 },
        }
    }

    fn rows(&self) -> usize {
        self.figure.panels.len().div_ceil(self.columns).max(1)
    }

    fn row_top(&self, row: usize) -> f64 {
        let height = self.head_height + self.plot_size.1 + 15.0 + 15.0 * self.ticks.x_lines as f64;
        self.corner.1 + row as f64 * height
    }

    /// The y coordinate of the middle of the x label's first line.
    fn x_label_line(&self) -> f64 {
        self.row_top(self.rows()) + 0.3 * self.typography.margin
    }

    /// The y coordinate of the middle of the caption's first line.
    fn caption_line(&self) -> f64 {
        let gap = if self.caption.is_empty() { 0.0 } else { 4.0 + 0.3 * self.typography.margin };
        self.x_label_line() + height_of(&self.x_label, self.typography.label) + gap
    }

    fn height(&self) -> f64 {
        self.caption_line() + height_of(&self.caption, SMALL) - 8.0 + 0.7 * self.typography.margin
    }

    fn draw(&self, canvas: &Canvas<'_>) -> Drawn {
        let Typography { margin, title, .. } = *self.typography;
        let top = (margin, margin + 0.6 * title);
        canvas.paragraph(&self.title, top, title, Lettering::Bold(HPos::Left), INK)?;
        self.legend.draw(canvas)?;
        (0..self.figure.panels.len()).try_for_each(|number| self.draw_panel(canvas, number))?;
        self.draw_labels(canvas)?;
        let below = (margin, self.caption_line());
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
        let corner = (left, top + self.head_height);
        let plot = Plot { canvas, figure, corner, size, fine_print: self.typography.fine_print };
        plot.caches(&panel.caches)?;
        self.ticks.draw(&plot, column == 0)?;
        plot.tiles(&panel.tiles)?;
        plot.draw(panel)
    }

    /// Draws the labels of the two axes.
    fn draw_labels(&self, canvas: &Canvas<'_>) -> Drawn {
        let Typography { margin, label, .. } = *self.typography;
        let centre = (self.corner.0.midpoint(self.width - margin), self.x_label_line());
        canvas.paragraph(&self.x_label, centre, label, Lettering::Plain(HPos::Center), INK)?;
        let foot = self.row_top(self.rows() - 1) + self.head_height + self.plot_size.1;
        let middle = (self.corner.1 + self.head_height).midpoint(foot);
        (0..).zip(&self.y_label).try_for_each(|(i, line)| {
            let x = margin + (0.5 + f64::from(i) * LINE_SPACING) * label;
            canvas.text(line, (x, middle), label, Lettering::Upright, INK)
        })
    }
}
