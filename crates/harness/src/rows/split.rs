//! Finds where a row and its fields end, by the rules of CSV (RFC 4180).
//!
//! The `csv` crate gives no row's own bytes, and takes an unclosed quote for a long field.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2};

use super::encoding::BOM;

#[derive(Clone, Copy)]
pub struct Splitter {
    /// A line feed, which takes a carriage return before it along, or else a carriage return.
    pub line_end: u8,
    /// With none, a row is one field.
    pub separator: Option<u8>,
    /// Does a quote at the start of a field open it?
    pub quotes: bool,
}

pub struct Row {
    /// Where its line end starts, and where that ends.
    pub content_end: usize,
    pub end: usize,
    /// Is each field by itself? If not, the last stands for all that were not wanted.
    pub is_split: bool,
}

/// Each has the place of the quote that is at fault.
pub enum Fault {
    /// The text ends first, and more may follow.
    Unfinished {
        quote: Option<usize>,
    },
    Unclosed(usize),
    /// The field spans lines and has text after its closing quote, so that quote opened another.
    Stray(usize),
}

impl Splitter {
    pub const LINES: Self = Self { line_end: b'\n', separator: None, quotes: false };

    /// The row at `start`. `fields` gets at least its first `wanted` fields, with any quotes, if it has them.
    #[inline(always)]
    pub fn row(
        self,
        text: &[u8],
        start: usize,
        is_last: bool,
        wanted: usize,
        fields: &mut Vec<Range<usize>>,
    ) -> Result<Row, Fault> {
        fields.clear();
        let rest = &text[start..];
        let first = start + if rest.starts_with(BOM) { BOM.len() } else { 0 };
        let stop = if self.quotes {
            memchr2(self.line_end, b'"', rest)
        } else {
            memchr(self.line_end, rest)
        };
        let row = match stop {
            Some(at) if rest[at] == b'"' => return self.quoted_row(text, first, is_last, fields),
            Some(at) => self.ending_at(text, start, start + at),
            None if is_last && !rest.is_empty() => self.ending_at(text, start, text.len()),
            None => return Err(Fault::Unfinished { quote: None }),
        };
        let mut from = first;
        if let Some(separator) = self.separator.filter(|_| wanted > 0) {
            for at in memchr_iter(separator, &text[first..row.content_end]).take(wanted) {
                fields.push(from..first + at);
                from = first + at + 1;
            }
        }
        fields.push(from..row.content_end);
        Ok(row)
    }

    #[inline(always)]
    fn ending_at(self, text: &[u8], start: usize, line_end: usize) -> Row {
        let has_return = line_end > start && text[line_end - 1] == b'\r';
        Row {
            content_end: line_end - usize::from(has_return),
            end: text.len().min(line_end + 1),
            is_split: false,
        }
    }

    fn quoted_row(
        self,
        text: &[u8],
        start: usize,
        is_last: bool,
        fields: &mut Vec<Range<usize>>,
    ) -> Result<Row, Fault> {
        let (separator, mut from) = (self.separator.unwrap_or(self.line_end), start);
        loop {
            let is_quoted = text.get(from) == Some(&b'"');
            let closed = if is_quoted { after_closing_quote(text, from, is_last)? } else { from };
            let stop = match text.get(closed) {
                Some(&next) if next == separator || next == self.line_end => Some(closed),
                _ => memchr2(separator, self.line_end, &text[closed..]).map(|at| closed + at),
            };
            let stop =
                stop.or(is_last.then_some(text.len())).ok_or(Fault::Unfinished { quote: None })?;
            let row = text
                .get(stop)
                .is_none_or(|&byte| byte == self.line_end)
                .then(|| self.ending_at(text, closed, stop));
            let end = row.as_ref().map_or(stop, |row| row.content_end);
            if is_quoted
                && !text[closed..end].trim_ascii().is_empty()
                && text[from..closed].contains(&self.line_end)
            {
                return Err(Fault::Stray(from));
            }
            fields.push(from..end);
            match row {
                Some(row) => return Ok(Row { is_split: true, ..row }),
                None => from = stop + 1,
            }
        }
    }

    /// A field without the quotes around it, and whether quotes stand in pairs inside. One with text
    /// after its closing quote is taken as it is.
    #[inline(always)]
    pub fn value(self, text: &[u8], field: Range<usize>) -> (Range<usize>, bool) {
        let written = &text[field.clone()];
        if !self.quotes
            || written.first() != Some(&b'"')
            || after_closing_quote(written, 0, true).ok() != Some(written.len())
        {
            return (field, false);
        }
        let inside = field.start + 1..field.end - 1;
        (inside.clone(), memchr(b'"', &text[inside]).is_some())
    }
}

#[inline(always)]
fn after_closing_quote(text: &[u8], opening: usize, is_last: bool) -> Result<usize, Fault> {
    let mut from = opening + 1;
    while let Some(at) = memchr(b'"', &text[from..]) {
        from += at + 1;
        if text.get(from) != Some(&b'"') {
            return Ok(from);
        }
        from += 1;
    }
    Err(if is_last { Fault::Unclosed(opening) } else { Fault::Unfinished { quote: Some(opening) } })
}
