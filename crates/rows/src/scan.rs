//! Checks a block of text against one reading: finds its rows and keys, or the first row that does not fit.

use std::rc::Rc;

use memchr::{memchr, memmem, memrchr};

use crate::key::{Key, Rows};
use crate::reading::{Format, KeyPlace, Reading, Standing, Width};
use crate::split::{Fault, Row, Splitter};
use crate::stray_quotes::StrayQuotes;
use crate::text::Window;
use crate::{BLOCK, Error, MAX_ROW, Quotes, json};

/// A reading, and what the rows so far have shown under it.
#[derive(Clone)]
pub struct Scan {
    pub reading: Rc<Reading>,
    seen: Seen,
}

#[derive(Clone, Copy, PartialEq)]
struct Seen {
    width: Width,
    has_stray_quote: bool,
    has_spanned_lines: bool,
    stray_quotes: Option<StrayQuotes>,
}

/// Of two readings that fit, the lower rank wins. The most important field comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    is_lines: bool,
    breaks_rfc_4180: bool,
    has_split_no_row: bool,
    uses_backslashes: bool,
    standing: Standing,
}

/// Why a reading does not fit.
pub struct Misfit {
    pub error: Error,
    /// How close the reading came to fitting. The highest is reported: the table that fitted for longest.
    nearness: (bool, bool, u64),
}

impl Misfit {
    pub fn nearer(earlier: Option<Self>, later: Self) -> Self {
        earlier.filter(|earlier| earlier.nearness >= later.nearness).unwrap_or(later)
    }
}

/// A place in the text, and what is wrong there.
type Wrong = (usize, Error);

impl Scan {
    pub fn new(reading: Rc<Reading>) -> Self {
        let seen = Seen {
            width: reading.width,
            has_stray_quote: false,
            has_spanned_lines: false,
            stray_quotes: reading.stray_quotes,
        };
        Self { reading, seen }
    }

    pub fn has_spanned_lines(&self) -> bool {
        self.seen.has_spanned_lines
    }

    pub fn rank(&self) -> Rank {
        let standing = self.reading.standing;
        Rank {
            is_lines: standing == Standing::Lines,
            breaks_rfc_4180: self.seen.has_stray_quote || standing == Standing::Unquoted,
            has_split_no_row: self.seen.width == Width::Unknown,
            uses_backslashes: self.reading.dialect.quotes == Quotes::Backslash,
            standing,
        }
    }

    /// The best rank that later rows could give this reading.
    pub fn best_possible_rank(&self) -> Rank {
        Rank { has_split_no_row: false, ..self.rank() }
    }

    /// A shortcut for [`read`](Self::read). Returns true if this scan would clearly find the same
    /// rows in `text` as another scan did in going from `before` to `after`. Most rivals differ from
    /// the best reading only at bytes that the text does not contain.
    pub fn follow(&mut self, before: &Self, after: &Self, text: &[u8], has_quotes: bool) -> bool {
        let (ours, theirs) = (&*self.reading, &*before.reading);
        if (&ours.key, ours.preamble_len) != (&theirs.key, theirs.preamble_len) {
            return false;
        }
        let lacks = |bytes: &[u8]| memmem::find(text, bytes).is_none();
        let styles = [ours.dialect.quotes, theirs.dialect.quotes];
        if styles.contains(&Quotes::Backslash) && !lacks(b"\\") {
            return false;
        }
        let is_twin = ours.dialect.separator == theirs.dialect.separator
            && self.seen == before.seen
            && (!has_quotes || (!styles.contains(&Quotes::None) && lacks(b"\"\"")));
        if is_twin {
            self.seen = after.seen;
            return true;
        }
        // With no quote and no separator in the text, whole rows are lines, and `seen` would not change.
        ours.key == KeyPlace::WholeRow
            && !has_quotes
            && !matches!(self.seen.width, Width::Exactly(2..))
            && ours.dialect.separator.is_none_or(|separator| lacks(&[separator]))
    }

    /// Puts the whole rows of the window's first `len` bytes into `rows`, stopping after about `BLOCK` bytes.
    pub fn read(&mut self, window: &Window, len: usize, rows: &mut Rows) -> Result<(), Misfit> {
        self.read_rows(window, len, rows).map_err(|(at, error)| {
            let line = window.line_at(at);
            let reading = &self.reading;
            let has_several_fields =
                reading.dialect.separator.is_some() && self.seen.width != Width::Unknown;
            let nearness = (reading.standing < Standing::Unquoted, has_several_fields, line);
            // Plain lines can fail only by being too long, so suggesting `lines` would not help them.
            let is_lines = reading.standing == Standing::Lines && reading.stray_quotes.is_none();
            let could_be_lines = reading.format() == Format::WholeRows && !is_lines;
            let mut error = if could_be_lines { error.or_lines() } else { error };
            // If the first two rows differ in width, the first is as likely to be wrong as the second.
            if matches!(reading.width, Width::Exactly(_)) && line == reading.title_lines + 2 && error.suggests("ragged") {
                let condition = "if the line above is a title, or a header that lacks a name and columns are numbered";
                error = error.or_option(condition, "skip", line - 1);
            }
            Misfit { error: error.at_line(line), nearness }
        })
    }

    fn read_rows(&mut self, window: &Window, len: usize, rows: &mut Rows) -> Result<(), Wrong> {
        let reading = self.reading.clone();
        let is_last = window.is_at_end && len == window.text().len();
        let text = &window.text()[..len];
        let start = if window.position() == 0 { reading.preamble_len } else { 0 };
        rows.restart(start);
        let lines_len = memrchr(reading.dialect.line_end, text).map_or(0, |last| last + 1);
        let text = if is_last { text } else { &text[..lines_len] };
        if start > text.len() {
            return Ok(());
        }
        let mut splitter = Splitter::new(reading.dialect, text, start, reading.fields_needed());
        // In a table of one column, a value may well equal the header, so repeated headers are not detected.
        let header = reading
            .header
            .as_ref()
            .filter(|header| header.names.len() > 1)
            .map(|header| &header.text[..]);
        let watches_quotes = self.seen.stray_quotes.is_some() && memchr(b'"', text).is_some();
        let fields = if let KeyPlace::Json(fields) = &reading.key { &fields[..] } else { &[] };
        let mut json = json::Parser::new(fields, reading.is_checked);
        let mut open_quote = None;
        while splitter.has_more() && splitter.position < start + BLOCK {
            let from = splitter.position;
            let row = match splitter.row() {
                Ok(row) if splitter.position - from <= MAX_ROW => row,
                Ok(_) => return Err((from, too_long())),
                Err(Fault::Unclosed(quote)) if !is_last => {
                    open_quote = Some(quote);
                    break;
                }
                Err(fault) => return Err(explain(fault)),
            };
            let content = &text[row.content.clone()];
            let key = if content
                .iter()
                .all(|byte| byte.is_ascii_whitespace() || reading.blank.contains(byte))
            {
                Key::None
            } else {
                if self.seen.width != Width::Exactly(row.width)
                    || row.has_stray_quote
                    || watches_quotes
                {
                    self.check(&row, content, window.position() == 0 && from == start)
                        .map_err(|error| (from, error))?;
                }
                match &reading.key {
                    _ if header == Some(content) => Key::Header,
                    KeyPlace::WholeRow => Key::InText(row.content),
                    KeyPlace::Columns { .. } if row.width < splitter.fields.len() => Key::None,
                    KeyPlace::Columns { columns, unquotes } => {
                        rows.key_of_fields(text, &splitter.fields, columns, *unquotes)
                    }
                    KeyPlace::Json(_) => {
                        json.key(text, row.content, rows).map_err(|error| (from, error))?
                    }
                }
            };
            self.seen.has_spanned_lines |= splitter.has_spanned_lines;
            if self.seen.has_stray_quote
                && self.seen.has_spanned_lines
                && !reading.is_quoting_stated
            {
                return Err((from, may_swallow_rows()));
            }
            rows.rows.push((splitter.position, key));
        }
        match open_quote {
            _ if !rows.rows.is_empty() || len - start <= MAX_ROW => Ok(()),
            Some(quote) => {
                Err((quote, bad_quote("a quote is not closed within 64 MiB, the limit for a row")))
            }
            None => Err((start, too_long())),
        }
    }

    /// Does a row that is not blank fit?
    #[inline(never)]
    fn check(&mut self, row: &Row, content: &[u8], is_first: bool) -> Result<(), Error> {
        let seen = &mut self.seen;
        seen.has_stray_quote |= row.has_stray_quote;
        if seen.stray_quotes.as_mut().is_some_and(|quotes| quotes.show_a_table(content, is_first)) {
            let cause = "a quote seems to open or close a cell of several lines, and the rows do not make a sound table";
            return Err(bad_quote(cause));
        }
        let needed = self.reading.fields_needed();
        match seen.width {
            Width::Exactly(_) if row.width < needed => {
                let cause = format!(
                    "the row ends after field {}, and the key is field {needed}",
                    row.width
                );
                Err(Error::new(cause)
                    .or_switch("if such rows are totals or notes, to be kept", "ragged"))
            }
            Width::Exactly(width) if row.width != width => Err(ragged(row.width, width)),
            Width::Unknown if content.starts_with(b"#") => Ok(()),
            Width::Unknown if row.width > 1 => {
                seen.width = Width::Exactly(row.width);
                Ok(())
            }
            // Without this error, any separator that the file lacks would fit, and quoted cells would be cut.
            Width::Unknown if row.has_stray_quote => {
                Err(bad_quote("a quote stands inside a field"))
            }
            _ => Ok(()),
        }
    }
}

pub fn explain(fault: Fault) -> Wrong {
    match fault {
        Fault::Unclosed(at) => (at, bad_quote("a quote is never closed")),
        Fault::Misquoted(at) => (at, bad_quote("a quote is not closed at the end of its field")),
        Fault::LineFeed(at) => {
            (at, Error::new("it ends in a line feed, and the lines before it in a carriage return"))
        }
    }
}

fn bad_quote(cause: &str) -> Error {
    Error::new(cause).or_switch("if quotes are ordinary characters in this file", "no-quotes")
}

/// A stray quote at the start of a field is closed by the next quote that comes before a separator,
/// and swallows the rows in between. The only sign of that is a later quote out of place.
fn may_swallow_rows() -> Error {
    bad_quote("a cell spans lines and a quote stands inside a field, so a stray quote may have swallowed rows")
        .or_option("if the cells of several lines are meant", "quotes", "doubled")
}

fn too_long() -> Error {
    Error::new("the row is longer than the limit of 64 MiB")
}

fn ragged(found: usize, width: usize) -> Error {
    let (more, likely) = match found > width {
        true => ("more", "a field may hold the separator without quotes"),
        false => ("fewer", "it may be a total or a note, or have lost a field"),
    };
    Error::new(format!(
        "the row has {more} fields than the {width} of the first: it has {found}, so {likely}"
    ))
    .or_switch("if rows may differ in length, and the key is in its place in each", "ragged")
}
