//! Finds where a row and its fields end, by the rules of CSV (RFC 4180).
//!
//! The `csv` crate is not used: it gives no row's raw bytes, and takes an unclosed quote for a long field.

use std::ops::Range;

use crate::marks::Marks;
use crate::{BOM, Quotes};

/// The bytes that give a file its structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// A line feed (a carriage return before it is part of the line end), or else a carriage return.
    pub line_end: u8,
    /// With no separator, a row is one field.
    pub separator: Option<u8>,
    pub quotes: Quotes,
}

/// Splits a text into rows. The text ends with a line end, or with the file.
pub struct Splitter<'a> {
    dialect: Dialect,
    text: &'a [u8],
    marks: Marks<'a>,
    /// Where the next row starts.
    pub position: usize,
    /// The first `fields_wanted` fields of the latest row, including any quotes.
    pub fields: Vec<Range<usize>>,
    /// Has a field had a line end in it?
    pub has_spanned_lines: bool,
}

pub struct Row {
    /// The row without its line end or any byte-order mark, which concatenated files can have inside.
    pub content: Range<usize>,
    /// The number of its fields.
    pub width: usize,
    /// Does the row have a harmless quote that RFC 4180 forbids, as in `12" nail`?
    pub has_stray_quote: bool,
}

/// Why a row cannot be split. Each variant holds the offset of the byte at fault.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// The text ends inside a quoted field.
    Unclosed(usize),
    /// Quotes seem to enclose a separator or a line end, and do not enclose a whole field.
    Misquoted(usize),
    /// A line feed, where lines end in a carriage return.
    LineFeed(usize),
}

/// What the stray quotes of a row's fields have been so far.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strays {
    None,
    Harmless,
    /// A field had an unpaired quote before its end, which a quote in a later field may close: `="a,b"`.
    Opened,
}

impl<'a> Splitter<'a> {
    pub fn new(dialect: Dialect, text: &'a [u8], position: usize, fields_wanted: usize) -> Self {
        let Dialect { line_end, separator, quotes } = dialect;
        let quote = if quotes == Quotes::None { line_end } else { b'"' };
        let marks =
            Marks::new(text, position, [line_end, b'\n', separator.unwrap_or(b'\n'), quote]);
        Self {
            dialect,
            text,
            marks,
            position,
            fields: vec![0..0; fields_wanted],
            has_spanned_lines: false,
        }
    }

    pub fn has_more(&self) -> bool {
        self.position < self.text.len()
    }

    /// After a fault: takes the row's first line for a row of one field, and goes on with the next.
    pub fn take_line_whole(&mut self) -> Range<usize> {
        let len = self.text[self.position..].iter().position(|&byte| byte == self.dialect.line_end);
        let line = self.position..len.map_or(self.text.len(), |len| self.position + len + 1);
        let fields = std::mem::take(&mut self.fields);
        *self = Self { fields, ..Self::new(self.dialect, self.text, line.end, 0) };
        self.fields.iter_mut().take(1).for_each(|field| *field = line.clone());
        line
    }

    /// The next row. After a fault, call `take_line_whole` before reading further rows.
    #[inline(always)]
    pub fn row(&mut self) -> Result<Row, Fault> {
        let text = self.text;
        let mark = if text[self.position..].starts_with(BOM) { BOM.len() } else { 0 };
        let start = self.position + mark;
        let (mut from, mut width, mut strays) = (start, 0, Strays::None);
        loop {
            let mut stop = self.marks.next();
            if text.get(stop) == Some(&b'"') {
                stop = self.end_of_field_with_quote(from, stop, &mut strays)?;
            }
            if self.dialect.quotes == Quotes::Backslash
                && stop < text.len()
                && self.is_escaped(stop)
            {
                // MySQL escapes separators and line ends in this way, and quotes no field.
                self.has_spanned_lines |= text[stop] == self.dialect.line_end;
                if stop + 1 == text.len() && text[stop] == self.dialect.line_end {
                    return Err(Fault::Unclosed(stop));
                }
                continue;
            }
            let byte = text.get(stop).copied().unwrap_or(self.dialect.line_end);
            let is_last = Some(byte) != self.dialect.separator;
            let end = stop - usize::from(is_last && stop > from && text[stop - 1] == b'\r');
            if let Some(field) = self.fields.get_mut(width) {
                *field = from..end;
            }
            width += 1;
            if !is_last {
                from = stop + 1;
            } else if byte == self.dialect.line_end {
                self.position = text.len().min(stop + 1);
                let has_stray_quote = strays != Strays::None;
                return Ok(Row { content: start..end, width, has_stray_quote });
            } else {
                return Err(Fault::LineFeed(stop));
            }
        }
    }

    /// The separator or the line end after a field that starts at `from`, and has its first quote at `quote`.
    #[inline(always)]
    fn end_of_field_with_quote(
        &mut self,
        from: usize,
        quote: usize,
        strays: &mut Strays,
    ) -> Result<usize, Fault> {
        // People type a space after a separator.
        if self.text[from..quote].iter().any(|&byte| byte != b' ') {
            return self.end_of_stray_field(quote, quote, strays);
        }
        let closing = self.closing_quote(quote)?;
        let stop = self.marks.next();
        let after = &self.text[closing + 1..stop];
        if self.text.get(stop) != Some(&b'"') && after.iter().all(|byte| b" \r".contains(byte)) {
            return Ok(stop);
        }
        // `"Weird Al" Yankovic` is one field, unless a quote is unpaired or they enclose a separator
        // or line end.
        let is_structure =
            |&byte: &u8| byte == self.dialect.line_end || Some(byte) == self.dialect.separator;
        if self.text[quote..closing].iter().any(is_structure) {
            return Err(Fault::Misquoted(quote));
        }
        let mut own = Strays::None;
        let end = self.end_of_stray_field(quote, stop, &mut own)?;
        if self.text[quote..end].iter().filter(|&&byte| byte == b'"').count() % 2 == 1 {
            return Err(Fault::Misquoted(quote));
        }
        if *strays == Strays::None {
            *strays = Strays::Harmless;
        }
        Ok(end)
    }

    /// The end of a field whose quotes, the first of them at `first`, are ordinary characters. `mark`
    /// is the latest mark that was taken.
    #[cold]
    fn end_of_stray_field(
        &mut self,
        first: usize,
        mut mark: usize,
        strays: &mut Strays,
    ) -> Result<usize, Fault> {
        let (mut last, mut is_odd) = (first, false);
        while self.text.get(mark) == Some(&b'"') {
            (last, is_odd) = (mark, !is_odd);
            mark = self.marks.next();
        }
        let ends_in_quote = self.text[last + 1..mark].trim_ascii().is_empty();
        *strays = match (*strays, is_odd, ends_in_quote) {
            (Strays::Opened, true, true) => return Err(Fault::Misquoted(first)),
            (Strays::Opened, ..) | (_, true, false) => Strays::Opened,
            _ => Strays::Harmless,
        };
        Ok(mark)
    }

    fn is_escaped(&self, at: usize) -> bool {
        self.text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
    }

    #[inline(always)]
    fn closing_quote(&mut self, opening: usize) -> Result<usize, Fault> {
        loop {
            let at = self.marks.next();
            match self.text.get(at) {
                None => return Err(Fault::Unclosed(opening)),
                Some(b'"') if self.dialect.quotes == Quotes::Backslash => {
                    if !self.is_escaped(at) {
                        return Ok(at);
                    }
                }
                Some(b'"') if self.text.get(at + 1) == Some(&b'"') => _ = self.marks.next(),
                Some(b'"') => return Ok(at),
                Some(&byte) => self.has_spanned_lines |= Some(byte) != self.dialect.separator,
            }
        }
    }
}
