//! A table for people, before it is laid out. The numbers of a column share one notation.

use itertools::Itertools;

use crate::folder::Manifest;
use crate::summary::{Labels, Row};
use crate::vocabulary::{Metric, Notation, Settings, Unit};

/// A timing whose interval reaches more than this share above it is only called rough.
const ROUGH: f64 = 0.5;

#[derive(Clone)]
pub struct Table {
    pub heading: String,
    /// What the figures hold for, and what the table leaves out.
    pub notes: Vec<String>,
    /// They are of equal length.
    pub columns: Vec<Column>,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It says which row this is, so each part of a table that is split has it.
    Label,
    Figures,
    /// Figures that the column before is compared with, and that mean nothing apart from it.
    Companion,
    /// Words, which may be broken into lines.
    Prose,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// The number that it sorts by, if not by its text.
    pub order: Option<f64>,
}

impl Table {
    /// Columns with nothing in them are left out.
    pub fn new(heading: impl Into<String>, columns: impl IntoIterator<Item = Column>) -> Self {
        let columns = columns
            .into_iter()
            .filter(|column| column.cells.iter().any(|cell| !cell.text.is_empty()));
        Self { heading: heading.into(), notes: Vec::new(), columns: columns.collect() }
    }

    /// A table of texts, with a name and a kind for each column.
    pub fn of_texts(header: &[(&str, Kind)], rows: &[Vec<String>]) -> Self {
        let column = |(at, &(name, kind)): (usize, &(&str, Kind))| {
            Column::words(name, kind, rows.iter().map(|row| row[at].clone()))
        };
        Self::new("", header.iter().enumerate().map(column))
    }

    #[must_use]
    pub fn with_note(mut self, note: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(note);
        self
    }

    pub fn rows(&self) -> impl Iterator<Item = Vec<&Cell>> {
        let count = self.columns.first().map_or(0, |column| column.cells.len());
        (0..count).map(|row| self.columns.iter().map(|column| &column.cells[row]).collect())
    }

    /// The table in parts that are each at most `room` wide, if `width` gives a column's least width.
    pub fn split(&self, room: usize, width: impl Fn(&Column) -> usize) -> Vec<Vec<Column>> {
        let total = |columns: &[Column]| columns.iter().map(&width).sum::<usize>();
        if total(&self.columns) <= room {
            return vec![self.columns.clone()];
        }
        let (mut labels, mut rest): (Vec<_>, Vec<_>) =
            self.columns.iter().cloned().partition(|column| column.kind == Kind::Label);
        if total(&labels)
            + rest.chunk_by(|_, next| next.kind == Kind::Companion).map(total).max().unwrap_or(0)
            > room
        {
            (labels, rest) = (vec![Column::numbering(self.rows().count())], self.columns.clone());
        }
        let mut parts = Vec::<Vec<Column>>::new();
        for group in rest.chunk_by(|_, next| next.kind == Kind::Companion) {
            match parts.last_mut().filter(|part| total(part) + total(group) <= room) {
                Some(part) => part.extend_from_slice(group),
                None => parts.push([&labels, group].concat()),
            }
        }
        parts
    }
}

impl Column {
    pub fn words(name: &str, kind: Kind, texts: impl IntoIterator<Item = String>) -> Self {
        Self {
            name: name.into(),
            kind,
            cells: texts.into_iter().map(|text| Cell { text, order: None }).collect(),
        }
    }

    pub fn holds_figures(&self) -> bool {
        matches!(self.kind, Kind::Figures | Kind::Companion)
    }

    /// The rows' numbers, from 1.
    pub fn numbering(rows: usize) -> Self {
        let cell = |number: usize| Cell { text: number.to_string(), order: Some(number as f64) };
        Self { name: "#".into(), kind: Kind::Label, cells: (1..=rows).map(cell).collect() }
    }

    pub fn parameter<'a>(
        name: &str,
        manifest: &Manifest,
        rows: impl Iterator<Item = &'a Settings>,
    ) -> Self {
        let (unit, rows) = (manifest.unit(name), rows.collect_vec());
        let has_tiny = rows
            .iter()
            .filter_map(|settings| settings.number(name))
            .any(|value| unit.exact(value).contains('e'));
        let cell = |settings: &&Settings| {
            let order = settings.number(name);
            let text = order
                .filter(|_| has_tiny)
                .map_or_else(|| manifest.cell(settings, name), |value| format!("{value:e}"));
            Cell { text, order }
        };
        Self { name: name.into(), kind: Kind::Label, cells: rows.iter().map(cell).collect() }
    }

    pub fn numbers(
        name: &str,
        unit: Unit,
        digits: usize,
        numbers: impl IntoIterator<Item = Option<f64>>,
    ) -> Self {
        let numbers = Vec::from_iter(numbers);
        let notation = unit.notation(numbers.iter().flatten().copied());
        let cell = |order: Option<f64>| Cell {
            text: order.map(|number| unit.write(notation, number, digits)).unwrap_or_default(),
            order,
        };
        Self {
            name: name.into(),
            kind: Kind::Figures,
            cells: numbers.into_iter().map(cell).collect(),
        }
    }

    /// A metric's measurements. A rate with no hits is shown as its upper bound.
    pub fn measured(metric: &Metric, rows: &[Option<&Row<'_>>], with_intervals: bool) -> Self {
        let shown = |row: &Row<'_>| row.estimate.upper_bound(metric).unwrap_or(row.estimate.value);
        let notation = metric.unit.notation(rows.iter().flatten().map(|row| shown(row)));
        let cell = |row: &Row<'_>| {
            let value = metric.unit.write(notation, shown(row), metric.digits());
            let text = match row.estimate.upper_bound(metric) {
                Some(_) => format!("< {value}"),
                None if with_intervals => value + &interval(row, notation),
                None => value,
            };
            Cell { text, order: Some(shown(row)) }
        };
        Self {
            name: metric.name.into(),
            kind: Kind::Figures,
            cells: rows.iter().map(|row| row.map(cell).unwrap_or_default()).collect(),
        }
    }
}

/// How far above a value its interval reaches, for an interval that is symmetric on a log scale.
pub fn plus_or_minus(value: f64, high: f64) -> String {
    match high / value - 1.0 {
        share @ ..=ROUGH => format!(" ±{:.0}%", (100.0 * share).ceil()),
        _ => " (rough)".into(),
    }
}

/// The row's 95% interval, unless that is too narrow to show.
fn interval(row: &Row<'_>, notation: Notation) -> String {
    let Some((low, high)) = row.estimate.interval.filter(|_| row.estimate.value > 0.0) else {
        return String::new();
    };
    match [low, high].map(|end| notation.without_suffix(end, row.metric.digits())) {
        _ if row.metric.is_timed() => plus_or_minus(row.estimate.value, high),
        [low, high] if low != high => format!(" [{low}, {high}]"),
        _ => String::new(),
    }
}
