//! Reads a file's first rows, and finds what does not depend on the separator: how lines end, and
//! where the rows begin.

use memchr::memchr_iter;

use crate::stray_quotes::{SEPARATORS, has_odd_quote};
use crate::text::Window;
use crate::{BOM, Error, Options, Quotes};

/// A header is looked for in this many rows, not counting comments, or in about `HEAD_BYTES` if that is less.
pub const HEAD_ROWS: usize = 100;
const HEAD_BYTES: usize = 1 << 20;

pub struct Head<'a> {
    /// Whole rows, from the start of the file.
    pub text: &'a [u8],
    /// Where the rows begin, after any byte-order mark, `sep=` line and lines to skip.
    pub start: usize,
    pub line_end: u8,
    /// The separator, if the options or a `sep=` line give one.
    pub separator: Option<u8>,
    /// Can a quote enclose a field?
    pub has_quoting: bool,
}

impl<'a> Head<'a> {
    /// The result does not depend on how a pipe splits the text. Unless `is_table`, one row is usually enough.
    pub fn read(window: &'a mut Window, options: &Options, is_table: bool) -> Result<Self, Error> {
        let has_quoting = !options.lines && options.quotes != Some(Quotes::None);
        let skip = options.skip.unwrap_or(0);
        let line_end = line_end(window, options, has_quoting && skip == 0, is_table)?;
        window.line_end = line_end;
        let mark = if window.text().starts_with(BOM) { BOM.len() } else { 0 };
        let stated = stated_separator(&window.text()[mark..], line_end).filter(|_| !options.lines);
        let separator = options.separator.or(stated);
        let start = match skip.max(usize::from(stated.is_some())).checked_sub(1) {
            None => Some(mark),
            Some(last) => {
                window.read_until(|text| Some(memchr_iter(line_end, text).nth(last)? + 1))?
            }
        };
        if start.is_none() && !window.is_at_end {
            return Err(Error::new("the lines to skip are longer than the limit of 64 MiB"));
        }
        let start = start.unwrap_or(window.text().len());
        let len = window.read_until(|text| {
            let text = &text[start..];
            let mut wanted = if is_table || stated.is_some() { HEAD_ROWS } else { 1 };
            let (mut from, mut rows) = (0, 0);
            row_ends(text, &[line_end], separator, has_quoting).find(|&end| {
                let row = text[std::mem::replace(&mut from, end)..end].trim_ascii();
                rows += usize::from(is_content(row));
                // If a row spans lines, only later rows can show whether the cause is a stray quote.
                wanted = if row.contains(&line_end) { HEAD_ROWS } else { wanted };
                rows >= wanted || end - row.len() > HEAD_BYTES
            })
        })?;
        let text = &window.text()[..len.map_or(window.text().len(), |len| start + len)];
        Ok(Self { text, start, line_end, separator, has_quoting })
    }

    /// The lines that are not blank or a comment.
    pub fn lines(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let line_end = self.line_end;
        self.text[self.start..]
            .split(move |&byte| byte == line_end)
            .filter(|line| is_content(line.trim_ascii()))
    }

    /// Does the first line hold this separator? If that line leaves a quote open, a second must too.
    pub fn starts_with_fields(&self, separator: u8) -> bool {
        let mut lines = self.lines();
        let first = lines.next().unwrap_or_default();
        first.contains(&separator)
            && (!has_odd_quote(first) || lines.any(|line| line.contains(&separator)))
    }

    pub fn lines_before(&self, at: usize) -> u64 {
        memchr_iter(self.line_end, &self.text[..at]).count() as u64
    }
}

fn is_content(line: &[u8]) -> bool {
    !line.is_empty() && !line.starts_with(b"#")
}

/// Detects the byte that ends lines, from the first line end outside quotes. Plain lines may contain
/// a carriage return, so for them it counts only if no line feed follows, other than at the very end.
fn line_end(
    window: &mut Window,
    options: &Options,
    has_quoting: bool,
    is_table: bool,
) -> Result<u8, Error> {
    let first = |text: &[u8], ends| row_ends(text, ends, options.separator, has_quoting).next();
    let after_returns =
        |text: &[u8], end: usize| text[end - 1..].iter().copied().find(|&byte| byte != b'\r');
    if window.read_until(|text| after_returns(text, first(text, b"\r\n")?))? == Some(b'\n') {
        return Ok(b'\n');
    }
    let text = window.text();
    let Some(line) = first(text, b"\r").map(|end| &text[..end]) else {
        // There is one line, or a quote is never closed.
        return Ok(if text.contains(&b'\r') && !text.contains(&b'\n') { b'\r' } else { b'\n' });
    };
    let has_fields = is_table || line.iter().any(|byte| *byte == b'"' || SEPARATORS.contains(byte));
    if has_fields && !options.lines {
        return Ok(b'\r');
    }
    let line_feed = window.read_until(|text| {
        first(text, b"\n")
            .filter(|&end| end < text.len())
            .or((text.len() > HEAD_BYTES).then_some(usize::MAX))
    })?;
    Ok(if line_feed.is_some_and(|end| end <= HEAD_BYTES) { b'\n' } else { b'\r' })
}

/// The separator that a first line such as `sep=;` states, as Excel reads it.
fn stated_separator(text: &[u8], line_end: u8) -> Option<u8> {
    let line = text.split(|&byte| byte == line_end).next()?;
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    let (&separator, name) = line.split_last()?;
    let is_possible = separator == b'\t' || (separator.is_ascii_punctuation() && separator != b'"');
    (is_possible && name.eq_ignore_ascii_case(b"sep=")).then_some(separator)
}

/// The offset after each byte of `line_ends` that is outside quotes. In a valid table these are the
/// ends of its rows, whichever of the usual separators it has.
fn row_ends(
    text: &[u8],
    line_ends: &[u8],
    separator: Option<u8>,
    has_quoting: bool,
) -> impl Iterator<Item = usize> {
    let (mut is_quoted, mut may_open) = (false, has_quoting);
    let mark = if text.starts_with(BOM) { BOM.len() } else { 0 };
    text.iter().enumerate().skip(mark).filter_map(move |(at, byte)| {
        let is_toggle = *byte == b'"' && (is_quoted || may_open);
        let is_edge =
            SEPARATORS.contains(byte) || Some(*byte) == separator || b"\r\n".contains(byte);
        is_quoted ^= is_toggle;
        may_open = has_quoting && (is_toggle || is_edge || (may_open && *byte == b' '));
        (!is_quoted && line_ends.contains(byte)).then_some(at + 1)
    })
}
