//! The options with which a user says how to read a file.

use std::str::FromStr;

use itertools::Itertools;

/// How to read a file. Whatever is left out is detected from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The key's columns: names, or numbers from 1. With none, the key is the whole row.
    /// `name:3` and `number:3` say which is meant.
    pub columns: Vec<String>,
    /// Is there a header, even if no column is named?
    pub header: bool,
    /// What stands between a row's fields.
    pub separator: Option<u8>,
    /// How fields are quoted.
    pub quotes: Option<Quotes>,
    /// Is each line a row, whatever it holds?
    pub lines: bool,
    /// The number of lines above the table. If it is given, titles are not detected.
    pub skip: Option<usize>,
    /// May rows differ in their number of fields?
    pub ragged: bool,
}

impl Options {
    /// Has the user said outright what the rows are? A NUL byte then does not make the file binary.
    pub(crate) fn allow_nul(&self) -> bool {
        self.lines || self.separator.is_some()
    }

    /// Reads a separator as users type it.
    ///
    /// # Errors
    /// If it is neither `tab` nor one ASCII character that can separate fields.
    pub fn parse_separator(text: &str) -> Result<u8, &'static str> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(b'\t'),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
            _ => Err("it must be `tab` or one ASCII character, and not a quote or a line end"),
        }
    }
}

/// How a field is quoted, so that it can hold separators and line breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quotes {
    /// In quotes, with each quote inside written twice (RFC 4180).
    Doubled,
    /// In quotes, with a backslash before each quote inside, as Spark writes. Or with none, and a
    /// backslash before each separator and line end, as MySQL does.
    Backslash,
    /// Not at all: a quote is an ordinary character.
    None,
}

impl FromStr for Quotes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "doubled" => Ok(Self::Doubled),
            "backslash" => Ok(Self::Backslash),
            "none" => Ok(Self::None),
            _ => Err("it must be `doubled`, `backslash` or `none`"),
        }
    }
}

/// A column's name as it is matched: in lower case, without spaces or quotes around it, and with one
/// space for each run of spaces and line breaks inside.
pub fn normal_name(name: &str) -> String {
    name.trim().trim_matches('"').split_whitespace().join(" ").to_lowercase()
}
