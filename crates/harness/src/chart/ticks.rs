//! The grid lines and tick labels of a figure's panels.

use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::canvas::{Drawn, FAINT, GREY, INK, Lettering, SMALL, text_width};
use super::plot::Plot;
use crate::vocabulary::Marks;

/// The horizontal gap between panels, which the labels at their ends share.
pub const GAP: f64 = 26.0;

/// The ticks that all panels share.
pub struct Ticks {
    x: Vec<(f64, String)>,
    y: Vec<(f64, String)>,
    /// The number of lines over which the x labels are staggered, if they do not fit side by side.
    pub x_lines: usize,
}

impl Ticks {
    pub fn new(x: &Axis, width: f64, y: Vec<(f64, String)>) -> Self {
        let on =
            |lines: usize| x.ticks(|label| (text_width(label, SMALL) + 8.0) / width / lines as f64);
        let shows_all =
            |&lines: &usize| x.word_count().is_none_or(|words| on(lines).len() == words);
        let x_lines = (1..=4).find(shows_all).unwrap_or(4);
        Self { x: on(x_lines), y, x_lines }
    }

    pub fn draw(&self, plot: &Plot<'_, '_>, labels_y: bool) -> Drawn {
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
