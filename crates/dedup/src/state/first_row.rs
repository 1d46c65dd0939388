//! Tells an undeclared header from a data row that an earlier run has already seen.
//!
//! In a single run it makes no difference: the first row is always new. With a state, the header of each later
//! input looks like a repeat. It is recognised because an earlier input began with the same row.

use filterbench_rows::{Block, Format, RowKind};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

const MOST_REMEMBERED: usize = 100;
/// How many leading rows are searched for a header, which may have title lines above it.
const FIRST_ROWS: usize = 10;

/// The hashes of the first keys of recent tables. `None` if the state lacks the list: any key may then match.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct FirstRows(Option<Vec<u64>>);

impl FirstRows {
    pub fn none_yet() -> Self {
        Self(Some(Vec::new()))
    }

    /// For a run's first block: if its first row is a header that looks like a repeat, marks the row
    /// as new and returns true.
    pub fn spare_header(&mut self, block: &Block<'_>, new: &mut [bool]) -> Result<bool> {
        let separators = block.reading.possible_separators();
        let is_table = !separators.is_empty() || matches!(block.reading.format(), Format::Table(_));
        if !is_table || block.reading.header().is_some() {
            return Ok(false);
        }
        let cells =
            |row: &[u8]| {
                let cells = row.split(|byte| separators.contains(byte));
                Vec::from_iter(cells.filter_map(|cell| {
                    cell.iter().copied().find(|byte| !b"\" \r\n".contains(byte))
                }))
            };
        let rows =
            block.row_texts().filter(|(_, kind)| *kind == RowKind::Keyed).map(|(row, _)| row);
        let rows = Vec::from_iter(rows.take(FIRST_ROWS + 1));
        let first = rows
            .iter()
            .take(FIRST_ROWS)
            .position(|row| !row.starts_with(b"#") && cells(row).len() > 1)
            .unwrap_or(0);
        let hash = xxh3_64(block.keys[first]);
        let stood_first = self.0.as_ref().map(|hashes| hashes.contains(&hash));
        let has_a_number = |row: &[u8]| cells(row).iter().any(u8::is_ascii_digit);
        let has_only_names = !rows[first].iter().any(u8::is_ascii_digit)
            || (!has_a_number(rows[first])
                && rows.get(first + 1).is_some_and(|row| has_a_number(row)));
        let is_header = !new[first] && stood_first != Some(false) && has_only_names;
        if !new[first] && stood_first == Some(true) && !has_only_names {
            let cause = "an earlier run began with the same row as this one, so it could be a header or a repeat";
            return Err(
                Error::refused(cause).help("add --header to keep it, or --no-header to drop it")
            );
        }
        let hashes = self.0.get_or_insert_default();
        hashes.retain(|known| *known != hash);
        hashes.insert(0, hash);
        hashes.truncate(MOST_REMEMBERED);
        new[first] |= is_header;
        Ok(is_header)
    }
}
