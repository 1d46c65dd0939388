//! Columns that a user added to `trials.csv`. Their cells are kept with their trials, and never interpreted.

use std::collections::BTreeMap;
use std::sync::Arc;

/// A column's name, and how many earlier added columns have the same name.
pub type AddedColumn = (Arc<str>, usize);

/// The cells of one configuration that are not empty, by repeat and column.
#[derive(Default)]
pub struct AddedCells(BTreeMap<(u32, AddedColumn), String>);

/// The columns with these names.
pub fn columns<'a>(names: impl Iterator<Item = &'a str>) -> Vec<AddedColumn> {
    let mut columns = Vec::<AddedColumn>::new();
    for name in names {
        let earlier = columns.iter().filter(|(known, _)| **known == *name).count();
        columns.push((name.into(), earlier));
    }
    columns
}

impl AddedCells {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, repeat: u32, column: &AddedColumn, cell: &str) {
        if !cell.is_empty() {
            self.0.insert((repeat, column.clone()), cell.into());
        }
    }

    /// Adds the cells of `other`. Where both have a cell, that of `self` is kept.
    pub fn absorb(&mut self, mut other: Self) {
        other.0.append(&mut self.0);
        *self = other;
    }

    /// A trial's cell in each column.
    pub fn of_trial(&self, repeat: u32, columns: &[AddedColumn]) -> Vec<&str> {
        let cell = |column: &AddedColumn| self.0.get(&(repeat, column.clone()));
        columns.iter().map(|column| cell(column).map_or("", String::as_str)).collect()
    }

    /// Each cell, with its repeat and its column's name.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &str, &str)> {
        self.0.iter().map(|((repeat, (name, _)), cell)| (*repeat, &**name, cell.as_str()))
    }
}
