//! A table of text, and its layout for a terminal.

use std::fmt;

/// The most rows that a table shows.
pub const MAX_ROWS: usize = 200;

pub struct Table {
    /// The measure, and the parameters that are the same in all rows.
    pub heading: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many more rows `summary.csv` has.
    pub left_out: usize,
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", textwrap::fill(&self.heading, 100))?;
        writeln!(f, "{}", aligned(&self.header, self.rows.iter().cloned()))?;
        if self.left_out > 0 {
            writeln!(f, "... and {} more in summary.csv", self.left_out)
        } else {
            Ok(())
        }
    }
}

/// Rows in aligned columns, with a rule under the header.
pub fn aligned(header: &[impl ToString], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = Vec::from_iter(header.iter().map(|name| narrow(name.to_string())));
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(&header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    let text = table.trim_fmt();
    let width = text.lines().map(textwrap::core::display_width).max().unwrap_or(0);
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    let header_lines = header.iter().map(|name| name.lines().count()).max().unwrap_or(0);
    lines.insert(header_lines.min(lines.len()), "-".repeat(width));
    lines.join("\n")
}

/// Breaks a long column name into lines at its underscores.
fn narrow(name: String) -> String {
    if name.len() > 9 && !name.contains(' ') {
        name.replace('_', "_\n").replace("per_\n", "per_")
    } else {
        name
    }
}
