//! Draws a panel's filled areas: the cells of a map, and the bands that mark caches.

use plotters::style::WHITE;
use plotters::style::text_anchor::HPos;

use super::canvas::{CACHE, Drawn, GREY, INK, Lettering, text_width};
use super::figure::{CacheMark, Tile};
use super::plot::Plot;
use super::style;

const MARKER_ROOM: f64 = 14.0;

impl Plot<'_, '_> {
    pub fn tiles(&self, tiles: &[Tile]) -> Drawn {
        let steps = self.figure.x.step_count().zip(self.figure.y.step_count());
        let Some((columns, rows)) = steps.map(|(columns, rows)| (columns as f64, rows as f64))
        else {
            return Ok(());
        };
        let size = (self.size.0 / columns, self.size.1 / rows);
        let room = size.0
            - 3.0
            - if tiles.iter().any(|tile| tile.marker.is_some()) { MARKER_ROOM + 4.0 } else { 0.0 };
        // All cells take the same form of label: the first that fits every one.
        let fits = |&form: &usize| {
            tiles.iter().all(|tile| {
                tile.labels
                    .get(form)
                    .is_some_and(|label| text_width(label, self.fine_print) <= room)
            })
        };
        let form = (0..2).find(fits).filter(|_| size.1 >= self.fine_print + 3.0);
        let gap = if size.0.min(size.1) > 8.0 { 0.5 } else { 0.0 };
        for tile in tiles {
            let (x, y) = self.place((tile.column + 0.5) / columns, (tile.row + 0.5) / rows);
            let (dx, dy) = (size.0 / 2.0 - gap, size.1 / 2.0 - gap);
            self.canvas.rectangle((x - dx, y - dy), (x + dx, y + dy), tile.colour)?;
            self.canvas.spot((x, y), size, &tile.tip);
            let label = form.map(|form| &tile.labels[form]);
            let marker_room = if tile.marker.is_some() { MARKER_ROOM } else { 0.0 };
            if let Some(style) = tile.marker {
                let shift =
                    label.map_or(0.0, |label| text_width(label, self.fine_print) / 2.0 + 2.0);
                self.canvas.marker((x - shift, y), style)?;
            }
            if let Some(label) = label {
                let ink = if style::is_dark(tile.colour) { WHITE } else { INK };
                self.canvas.text(
                    label,
                    (x + marker_room / 2.0, y + 1.0),
                    self.fine_print,
                    Lettering::Plain(HPos::Center),
                    ink,
                )?;
            }
        }
        Ok(())
    }

    pub fn caches(&self, marks: &[CacheMark]) -> Drawn {
        let mut taken = self.corner.0 - 8.0;
        for mark in marks {
            let ((left, top), (right, bottom)) =
                (self.place(mark.from, 1.0), self.place(mark.to, 0.0));
            self.canvas.rectangle((left - 1.0, top), (right + 1.0, bottom), CACHE)?;
            let label = if self.size.0 > 350.0 {
                format!("{} {}", mark.name, mark.size)
            } else {
                mark.name.clone()
            };
            let reach = text_width(&label, self.fine_print) / 2.0;
            let middle = left
                .midpoint(right)
                .max(taken + reach)
                .min(self.corner.0 + self.size.0 + 8.0 - reach);
            if middle >= taken + reach {
                self.canvas.text(
                    &label,
                    (middle, top - 8.0),
                    self.fine_print,
                    Lettering::Plain(HPos::Center),
                    GREY,
                )?;
                taken = middle + reach + 4.0;
            }
        }
        Ok(())
    }
}
