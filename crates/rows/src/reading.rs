//! One way to read a file: what a row is, which rows stand above the first, and where the key is.

use std::fmt;

use crate::json::FieldPath;
use crate::split::Dialect;
use crate::stray_quotes::StrayQuotes;
use crate::text::Window;
use crate::{Error, Source};

/// One way to read a file.
#[derive(Clone, Debug)]
pub struct Reading {
    pub(crate) dialect: Dialect,
    pub(crate) key: KeyPlace,
    pub(crate) width: Width,
    /// The bytes before the first row: any byte-order mark, title and header.
    pub(crate) preamble_len: usize,
    pub(crate) header: Option<Header>,
    /// The lines above the header, or above the first row if there is none.
    pub(crate) title_lines: u64,
    /// The bytes, besides whitespace, that a blank row may contain.
    pub(crate) blank: Vec<u8>,
    /// The test for stray quotes, which only a reading with no separator has.
    pub(crate) stray_quotes: Option<StrayQuotes>,
    pub(crate) standing: Standing,
    /// Is this reading too unlikely to be used, and kept only to cast doubt on another?
    pub(crate) is_only_a_rival: bool,
    /// Has the whole file been found to fit this reading?
    pub(crate) is_checked: bool,
    pub(crate) is_called_a_table: bool,
    pub(crate) is_quoting_stated: bool,
    pub(crate) allows_nul: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KeyPlace {
    WholeRow,
    /// Fields, counted from 0. With `unquotes`, their quotes are no part of the key.
    Columns {
        columns: Vec<usize>,
        unquotes: bool,
    },
    /// Each line is JSON. With no fields, the key is the line.
    Json(Vec<FieldPath>),
}

/// The number of fields that each row must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Exactly(usize),
    /// The width of the first row that has several fields. Earlier rows are titles, or the only column.
    Unknown,
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// As it is written, without its line end.
    pub text: Vec<u8>,
    /// The header's fields, normalised for matching names.
    pub names: Vec<String>,
}

/// How plausible a reading is, which decides between two that both fit. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// A table with a separator that the file's name implies.
    Named,
    /// A table with any other separator.
    Table,
    /// A table under comments, or under a title that a blank row sets apart.
    SetApart,
    /// A table right under a title, or one column. The same rows can be either.
    TitledOrOneColumn,
    /// A table read without quoting, although neither the options nor the file's name say so.
    Unquoted,
    Lines,
}

/// The kind of rows that a file has. Files must agree on this to share one header.
#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    /// Lines, or the rows of a table, each a key as a whole.
    WholeRows,
    /// A table, with its separator unless it has one column.
    Table(Option<u8>),
    /// A JSON object on each line.
    JsonLines,
}

impl Reading {
    /// What the rows are.
    pub fn format(&self) -> Format {
        match &self.key {
            KeyPlace::Columns { .. } => Format::Table(self.dialect.separator),
            KeyPlace::Json(fields) if !fields.is_empty() => Format::JsonLines,
            _ => Format::WholeRows,
        }
    }

    /// The header's names, as [`normal_name`](crate::normal_name) gives them.
    pub fn header(&self) -> Option<&[String]> {
        self.header.as_ref().map(|header| &header.names[..])
    }

    /// The lines above the header or, if there is none, above the first row.
    pub fn title_lines(&self) -> u64 {
        self.title_lines
    }

    /// The number of fields in each row, if that was known from the start.
    pub fn width(&self) -> Option<usize> {
        match self.width {
            Width::Exactly(width) => Some(width),
            Width::Unknown | Width::Any => None,
        }
    }

    /// The last byte of each line end.
    pub fn line_end(&self) -> u8 {
        self.dialect.line_end
    }

    /// The bytes that may separate fields. Plain lines have none.
    pub fn possible_separators(&self) -> &[u8] {
        &self.blank
    }

    /// Opens the file again from its start, and reads as far as its first row.
    pub(crate) fn reopen(&self, source: &Source) -> Result<Window, Error> {
        let mut window = Window::open(source, self.allows_nul)?;
        window.line_end = self.line_end();
        window.read_until(|text| (text.len() > self.preamble_len).then_some(()))?;
        Ok(window)
    }

    /// How many of a row's fields the key needs.
    pub(crate) fn fields_needed(&self) -> usize {
        match &self.key {
            KeyPlace::Columns { columns, .. } => columns.iter().max().map_or(0, |last| last + 1),
            _ => 0,
        }
    }
}

/// Such as "a table with commas".
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WholeRows => f.write_str("whole rows"),
            Self::JsonLines => f.write_str("JSON lines"),
            Self::Table(None) => f.write_str("one column"),
            Self::Table(Some(b',')) => f.write_str("a table with commas"),
            Self::Table(Some(b';')) => f.write_str("a table with semicolons"),
            Self::Table(Some(b'\t')) => f.write_str("a table with tabs"),
            Self::Table(Some(b'|')) => f.write_str("a table with bars"),
            Self::Table(Some(other)) => write!(f, "a table with `{}`", other.escape_ascii()),
        }
    }
}
