//! Reads a user's file as rows with keys, a block at a time: for `dedup`, and for key files.

mod encoding;
mod head;
mod key;
mod split;
mod table;
mod unreadable;

use std::io::Read;
use std::ops::Range;
use std::path::Path;

pub use encoding::Encoding;
use encoding::{BOM, Text};
use itertools::Itertools;
use key::Key;
use memchr::memchr_iter;
use split::{Fault, Splitter};
use table::Table;
pub use unreadable::{Doubt, Unreadable};

/// The longest row, with its line end.
const MAX_ROW: usize = 64 << 20;
/// Small enough that a block is still in the core's cache when it is hashed and written.
const BLOCK: usize = 256 << 10;
/// The lines, or at most the bytes, from which a table's layout is found.
const HEAD: (usize, usize) = (100, 1 << 20);

/// What a row's key is.
#[derive(Clone, Default)]
pub struct KeySpec {
    /// Names, or numbers from 1. With none, the key is the whole row.
    pub columns: Vec<String>,
    /// Is there a header, even if no column is named?
    pub header: bool,
    /// Is the file a table, even with no columns or header? A quoted field can then span lines.
    pub is_table: bool,
    /// If nothing says so, may its first rows show that? The reader then waits for those.
    pub may_be_table: bool,
    pub separator: Option<u8>,
    pub no_quotes: bool,
}

impl KeySpec {
    /// For whole rows of a file, as far as its name says what it is.
    pub fn for_file(path: &Path) -> Self {
        let is =
            |known| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known));
        Self { is_table: is("csv"), separator: is("tsv").then_some(b'\t'), ..Self::default() }
    }

    pub fn is_surely_a_table(&self) -> bool {
        self.is_table || self.header || self.separator.is_some() || !self.columns.is_empty()
    }

    /// A column as it is matched: in any case, without the spaces around it, and with one space for any
    /// run of spaces and line breaks inside.
    pub fn normal(name: &str) -> String {
        name.trim().trim_matches('"').split_whitespace().join(" ").to_lowercase()
    }
}

pub struct Reader<R> {
    text: Text<R>,
    /// The bytes up to `len` are read, and those from `start` not yet handed out.
    buffer: Vec<u8>,
    start: usize,
    len: usize,
    is_at_end: bool,
    /// The lines before `buffer`.
    lines: u64,
    splitter: Splitter,
    table: Table,
    preamble: Vec<u8>,
    rows: Vec<(usize, Key)>,
    fields: Vec<Range<usize>>,
    /// Keys that do not stand in the text as they are.
    made: Vec<u8>,
}

/// Some whole rows.
pub struct Block<'a> {
    pub text: &'a [u8],
    /// Where each row ends, and whether it has a key. Blank rows and empty keys have none.
    pub rows: Vec<(usize, bool)>,
    pub keys: Vec<&'a [u8]>,
}

impl<R: Read> Reader<R> {
    pub fn open(input: R, spec: &KeySpec) -> Result<Self, Unreadable> {
        let mut reader = Self {
            text: Text::open(input)?,
            buffer: vec![0; BLOCK],
            start: 0,
            len: 0,
            is_at_end: false,
            lines: 0,
            splitter: Splitter::LINES,
            table: Table::default(),
            preamble: Vec::new(),
            rows: Vec::new(),
            fields: Vec::new(),
            made: Vec::new(),
        };
        // The head must not depend on how a pipe delivers it, nor wait for more than it needs.
        let is_table = spec.is_surely_a_table() || (spec.may_be_table && !spec.no_quotes);
        let head_len = loop {
            let read = &reader.buffer[..reader.len.min(HEAD.1)];
            match memchr_iter(b'\n', read).nth(if is_table { HEAD.0 - 1 } else { 0 }) {
                Some(last) => break last + 1,
                None if reader.is_at_end || read.len() == HEAD.1 => break read.len(),
                None => reader.read_more()?,
            }
        };
        let head = &reader.buffer[..head_len];
        encoding::check_is_text(head)?;
        let mark = if head.starts_with(BOM) { BOM.len() } else { 0 };
        let head = &head[mark..];
        if head::has_old_line_ends(head, spec.is_surely_a_table()) {
            reader.splitter.line_end = b'\r';
        }
        if is_table {
            (reader.splitter, reader.table) = Table::find(head, reader.splitter.line_end, spec)?;
        }
        reader.start = mark;
        for _ in 0..reader.table.rows_above {
            reader.start = loop {
                match reader.next_row(reader.start)? {
                    Some(row) => break row.end,
                    None if reader.is_at_end => break reader.len,
                    None => reader.read_more()?,
                }
            };
        }
        reader.preamble = reader.buffer[..reader.start].to_vec();
        Ok(reader)
    }

    /// What stands before the first row: any byte-order mark, title and header.
    pub fn preamble(&self) -> &[u8] {
        &self.preamble
    }

    /// Skips the checks that only guard against a damaged file, for one that has passed them.
    pub fn trusting(mut self) -> Self {
        self.table.width = None;
        self
    }

    /// The rows of the preamble, with any blank ones.
    pub fn rows_above(&self) -> usize {
        self.table.rows_above
    }

    pub fn encoding(&self) -> Encoding {
        self.text.encoding
    }

    /// The rows that have arrived, and at least one unless the file has ended.
    pub fn next_block(&mut self) -> Result<Option<Block<'_>>, Unreadable> {
        self.rows.clear();
        self.made.clear();
        loop {
            let mut at = self.start;
            while let Some(row) = self.next_row(at)? {
                let key = self
                    .key_of(at..row.content_end, row.is_split)
                    .map_err(|fault| self.at_line(at, &fault))?;
                at = row.end;
                self.rows.push((at - self.start, key));
            }
            if at > self.start {
                let text = &self.buffer[std::mem::replace(&mut self.start, at)..at];
                let mut keys = Vec::with_capacity(self.rows.len());
                keys.extend(self.rows.iter().filter_map(|(_, key)| match key {
                    Key::None => None,
                    Key::InText(range) => Some(&self.buffer[range.clone()]),
                    Key::Made(range) => Some(&self.made[range.clone()]),
                }));
                let rows = self.rows.iter().map(|(end, key)| (*end, !matches!(key, Key::None)));
                return Ok(Some(Block { text, rows: rows.collect(), keys }));
            } else if self.is_at_end {
                return Ok(None);
            }
            self.lines += memchr_iter(self.splitter.line_end, &self.buffer[..at]).count() as u64;
            self.buffer.copy_within(at..self.len, 0);
            (self.start, self.len) = (0, self.len - at);
            self.read_more()?;
        }
    }

    /// Reads what has arrived. A long row is searched again after each read, so it grows by half at a time.
    fn read_more(&mut self) -> Result<(), Unreadable> {
        let pending = self.len - self.start;
        let wanted = self.len
            + if pending >= BLOCK / 2 {
                (pending / 2).min(MAX_ROW + 1 - pending.min(MAX_ROW))
            } else {
                1
            };
        if wanted > self.buffer.len() {
            self.buffer.resize(wanted + BLOCK / 2, 0);
        }
        while self.len < wanted && !self.is_at_end {
            let room = self.buffer.len().min(wanted.max(self.len + BLOCK));
            let count = self
                .text
                .read(&mut self.buffer[self.len..room])
                .map_err(|fault| self.at_line(self.len, &fault))?;
            (self.len, self.is_at_end) = (self.len + count, count == 0);
        }
        Ok(())
    }

    /// The row that starts here, if the buffer has all of it. Its fields are then in `fields`.
    #[inline(always)]
    fn next_row(&mut self, start: usize) -> Result<Option<split::Row>, Unreadable> {
        let (text, wanted) = (&self.buffer[..self.len], self.table.fields_wanted());
        let row = self.splitter.row(text, start, self.is_at_end, wanted, &mut self.fields);
        let bad_quote = |at, fault| Err(self.at_line(at, fault).doubting(Doubt::Quotes));
        match row {
            Ok(row) if row.end - start <= MAX_ROW => Ok(Some(row)),
            Err(Fault::Unfinished { .. }) if self.len - start <= MAX_ROW => Ok(None),
            Ok(_) | Err(Fault::Unfinished { quote: None }) => {
                Err(self.at_line(start, "the row is longer than the limit of 64 MiB"))
            }
            Err(Fault::Unfinished { quote: Some(at) }) => {
                bad_quote(at, "a quote is not closed within 64 MiB, the limit for a row")
            }
            Err(Fault::Unclosed(at)) => bad_quote(at, "a quote is never closed"),
            Err(Fault::Stray(at)) => bad_quote(
                at,
                "a quote is not closed at the end of its field, and swallows the next rows",
            ),
        }
    }

    #[cold]
    fn at_line(&self, at: usize, fault: &str) -> Unreadable {
        let line =
            self.lines + 1 + memchr_iter(self.splitter.line_end, &self.buffer[..at]).count() as u64;
        format!("line {line}: {fault}").into()
    }
}

#[cfg(test)]
mod tests;
