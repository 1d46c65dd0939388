//! Tells plain lines that happen to hold quotes from a table that is damaged.
//!
//! Any file can be read as lines, so that reading needs a test of its own. Without one, a table with
//! one bad row would be cut at the line breaks inside its cells. A cell of several lines has a quote
//! without a partner on its first line and on its last, each at the edge of a field.

use memchr::{memchr, memchr_iter, memmem};

/// The separators that are tried.
pub const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// Counts the quotes that could open or close a cell of several lines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StrayQuotes {
    /// Does the user or the file's name say that it is a table?
    is_called_a_table: bool,
    /// Could the file's first line be a row of several fields?
    starts_as_a_table: bool,
    /// The number of lines with such a quote, and whether one after the file's first had it beside a
    /// separator.
    lines: u64,
    is_beside_a_separator: bool,
    /// Could the latest such quote open a cell?
    is_open: bool,
    /// Cells that were opened and closed, less the quotes that did neither.
    cells: i64,
}

/// Where a quote stands in its line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    /// At an end of the line, or a space away from a separator, as in prose.
    Loose,
    BesideSeparator,
}

impl StrayQuotes {
    pub fn new(is_called_a_table: bool, starts_as_a_table: bool) -> Self {
        Self { is_called_a_table, starts_as_a_table, ..Self::default() }
    }

    /// Takes the next line, and says whether the file now looks like a table with cells of several lines.
    pub fn show_a_table(&mut self, line: &[u8], is_first: bool) -> bool {
        let opening = |at: usize| edge(line[..at].iter().rev());
        let closing = |at: usize| edge(line[at + 1..].iter());
        // A line can close one cell and open the next.
        let closes_first = |at| {
            self.lines > 0 && closing(at) == Some(Edge::BesideSeparator) && opening(at).is_none()
        };
        if !has_odd_quote(line) && !memchr(b'"', line).is_some_and(closes_first) {
            return false;
        }
        let opens = memchr_iter(b'"', line).filter_map(opening).max();
        let closes = memchr_iter(b'"', line).filter_map(closing).max();
        if self.is_open && closes.is_some() {
            (self.cells, self.is_open) = (self.cells + 1, false);
        } else {
            self.cells -= i64::from(self.is_open) + i64::from(opens.is_none());
            self.is_open = opens.is_some();
        }
        // The table's separator may be none of the usual ones.
        let follows_no_word = |at: usize| !line[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        if self.is_called_a_table && memchr_iter(b'"', line).any(follows_no_word) {
            return true;
        }
        let Some(edge) = opens.max(closes) else { return false };
        self.lines += 1;
        self.is_beside_a_separator |= edge == Edge::BesideSeparator && !is_first;
        self.starts_as_a_table
            || (self.is_beside_a_separator && self.lines >= 2)
            || self.cells + i64::from(self.is_open) >= 2
    }
}

/// Is there a quote without a partner, whether or not a backslash escapes one?
pub fn has_odd_quote(line: &[u8]) -> bool {
    let is_odd = |count: usize| count % 2 == 1;
    let is_escaped = |at: &usize| line.get(at + 2).is_some_and(|next| !SEPARATORS.contains(next));
    is_odd(memchr_iter(b'"', line).count())
        && !is_odd(memmem::find_iter(line, b"\\\"").filter(is_escaped).count())
}

/// Is a quote at the edge of a field? `outwards` gives the bytes next to it, leading away from it.
fn edge<'a>(outwards: impl Iterator<Item = &'a u8>) -> Option<Edge> {
    match outwards.enumerate().find(|(_, byte)| **byte != b' ') {
        Some((_, byte)) if !SEPARATORS.contains(byte) && *byte != b'\r' => None,
        Some((0, _)) => Some(Edge::BesideSeparator),
        _ => Some(Edge::Loose),
    }
}
