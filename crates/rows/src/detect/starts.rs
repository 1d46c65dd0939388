//! The rows at which a table could start, under any titles.

use crate::reading::Standing;
use crate::stray_quotes::SEPARATORS;
use crate::table::{Row, Table};

/// What is known of the table's first row.
#[derive(Clone, Copy, PartialEq)]
pub enum FirstRow {
    /// The first row that is not blank.
    First,
    /// A row that has the names of the key's columns.
    Named,
    /// The first row with several fields, which is a header.
    Header,
    /// The first row with several fields, header or not.
    Any,
}

pub struct Start {
    pub row: usize,
    /// The best standing that a table starting at this row can have.
    pub standing: Standing,
    /// False if rows of the table's own shape come above, with only a blank row between them and the table.
    pub is_likely: bool,
}

/// Lists the rows at which the table could start. `is_sure` says that its separator is known to be right.
pub fn starts(table: &Table<'_>, first_row: FirstRow, is_sure: bool) -> Vec<Start> {
    let rows = &table.rows;
    let is_one_column = table.dialect.separator.is_none();
    let filled = (0..rows.len()).filter(|&at| !rows[at].is_blank());
    let mut split = filled.clone().filter(|&at| rows[at].width > 1 || is_one_column || is_sure);
    let start = |row: usize| {
        let standing = match rows[..row].last() {
            Some(above) if above.is_content() && above.width == 1 => Standing::TitledOrOneColumn,
            // Of two rows with the names, the earlier is no likelier to be the header.
            _ if first_row == FirstRow::Named || Some(row) == filled.clone().next() => {
                Standing::Named
            }
            _ => Standing::SetApart,
        };
        // With a wrong separator, the real table's rows would pass for titles, so their number is compared.
        let count = |rows: &[Row<'_>]| {
            rows.iter().skip_while(|row| !row.is_content()).filter(|row| !row.is_blank()).count()
        };
        let is_set_apart = rows[..row].last().is_some_and(Row::is_blank);
        let has_titles =
            rows[..row].iter().all(|above| is_title(above, &rows[row], first_row, is_sure))
                && (is_set_apart || count(&rows[row..]) >= count(&rows[..row]));
        let is_possible = has_titles || (is_set_apart && first_row == FirstRow::Named);
        is_possible.then_some(Start { row, standing, is_likely: has_titles || is_one_column })
    };
    // A comment is a row of the table if the next row is as wide. A spreadsheet pads a title to that width.
    let is_first = |&at: &usize| {
        let (row, next) = (&rows[at], rows.get(at + 1));
        let is_padded =
            row.filled.len() == 1 && next.is_some_and(|next| row.width > 2 || next.is_blank());
        let is_like_next = next.is_none_or(|next| {
            next.width == row.width && (row.filled.len() > 1 || first_row == FirstRow::Any)
        });
        row.width > 1
            && (row.is_content() || is_like_next)
            && !(is_padded && first_row == FirstRow::Header)
    };
    let first = split.clone().next().filter(|&row| Some(row) == filled.clone().next());
    match first_row {
        FirstRow::Named => split.filter_map(start).collect(),
        FirstRow::First => Vec::from_iter(first.and_then(start)),
        _ => Vec::from_iter(split.find(is_first).and_then(start).or_else(|| start(first?))),
    }
}

/// Could this row stand above a table that starts with `first`?
fn is_title(row: &Row<'_>, first: &Row<'_>, first_row: FirstRow, is_sure: bool) -> bool {
    let has_a_separator = |field: &[u8]| field.iter().any(|byte| SEPARATORS.contains(byte));
    match (first_row, &row.filled[..]) {
        _ if !row.is_content() => true,
        (FirstRow::Named, filled) => row.width != first.width || filled.len() < first.filled.len(),
        (_, [only]) => is_sure || !has_a_separator(only),
        _ => false,
    }
}

/// Are most rows split alike? A comma counts wherever it splits a row, since one column would quote it.
pub fn splits_most_rows(table: &Table<'_>) -> bool {
    let widths =
        Vec::from_iter(table.rows.iter().filter(|row| row.is_content()).map(|row| row.width));
    let first = widths.iter().find(|&&width| width > 1);
    let is_alike = |width: &&usize| {
        Some(*width) == first || (**width > 1 && table.dialect.separator == Some(b','))
    };
    2 * widths.iter().filter(is_alike).count() > widths.len()
}
