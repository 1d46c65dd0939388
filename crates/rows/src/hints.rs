//! What the options, a file's name and a `sep=` line say about how to read the file.

use crate::head::Head;
use crate::json::{self, FieldPath};
use crate::reading::{KeyPlace, Standing, Width};
use crate::split::Dialect;
use crate::stray_quotes::{SEPARATORS, StrayQuotes};
use crate::text::{JSON_EXTENSIONS, TABLE_EXTENSIONS};
use crate::{Options, Quotes, Reading};

pub struct Hints<'a> {
    pub head: Head<'a>,
    pub extension: &'a str,
    pub options: &'a Options,
}

impl Hints<'_> {
    /// Must a table's first rows be seen before any can be read?
    pub fn need_a_table(extension: &str, options: &Options) -> bool {
        TABLE_EXTENSIONS.contains(&extension)
            || options.separator.is_some()
            || options.header
            || !options.columns.is_empty()
    }

    fn say_table(&self) -> bool {
        TABLE_EXTENSIONS.contains(&self.extension) || self.head.separator.is_some()
    }

    pub fn say_json(&self) -> bool {
        let opens_a_value = |line: &[u8]| matches!(line.trim_ascii().first(), Some(b'{' | b'['));
        let is_named_so =
            JSON_EXTENSIONS.contains(&self.extension) && self.head.lines().any(opens_a_value);
        let is_json = is_named_so || self.head.lines().next().is_some_and(json::is_object);
        is_json && !self.say_table() && !self.options.lines
    }

    pub fn known_separator(&self) -> Option<u8> {
        // A file may be named wrongly, so the first line with any separator must bear the name out.
        let has_fields = |line: &&[u8]| line.iter().any(|byte| SEPARATORS.contains(byte));
        let has_tabs = self.extension == "tsv"
            && self.head.lines().find(has_fields).is_none_or(|line| line.contains(&b'\t'));
        self.head.separator.or(has_tabs.then_some(b'\t'))
    }

    fn separators(&self) -> impl Iterator<Item = u8> + use<> {
        let separators =
            self.known_separator().map_or(SEPARATORS.into(), |separator| vec![separator]);
        separators.into_iter().take(if self.options.lines { 0 } else { usize::MAX })
    }

    fn dialect(&self, separator: Option<u8>, quotes: Quotes) -> Dialect {
        Dialect { line_end: self.head.line_end, separator, quotes }
    }

    /// The candidate dialects: each separator with each style of quoting, and then a single column.
    pub fn dialects(&self) -> impl Iterator<Item = Dialect> {
        let styles = |separator| match self.options.quotes {
            Some(quotes) => vec![quotes],
            // Files with tabs are often written with no quoting at all.
            None if separator == b'\t' => vec![Quotes::Doubled, Quotes::Backslash, Quotes::None],
            None => vec![Quotes::Doubled, Quotes::Backslash],
        };
        let tables = self.separators().flat_map(move |separator| {
            styles(separator).into_iter().map(move |quotes| self.dialect(Some(separator), quotes))
        });
        let quotes = if self.head.has_quoting {
            self.options.quotes.unwrap_or(Quotes::Doubled)
        } else {
            Quotes::None
        };
        let may_be_one_column = self.known_separator().is_none() || self.options.lines;
        tables.chain(may_be_one_column.then(|| self.dialect(None, quotes)))
    }

    /// The candidate dialects when the key is the whole row: those of tables, and then plain lines.
    pub fn whole_row_dialects(&self) -> impl Iterator<Item = Dialect> {
        let is_table = |dialect: &Dialect| {
            // Without quoting or a fixed width, a separator that the file lacks would read plain
            // lines, but skip their test for stray quotes.
            let is_checked = dialect.quotes != Quotes::None && !self.options.ragged;
            let is_stated = self.options.ragged
                && self.known_separator().is_some()
                && dialect.quotes != Quotes::None;
            dialect.separator.is_some_and(|separator| {
                is_checked || is_stated || self.head.starts_with_fields(separator)
            })
        };
        let tables = self.dialects().filter(is_table).filter(|_| self.head.has_quoting);
        tables.chain([self.dialect(None, Quotes::None)])
    }

    fn standing(&self, dialect: Dialect) -> Standing {
        let is_guessed_unquoted = dialect.quotes == Quotes::None && self.options.quotes.is_none();
        match dialect.separator {
            None if dialect.quotes == Quotes::None => Standing::Lines,
            None if self.extension == "tsv" => Standing::Table,
            None => Standing::TitledOrOneColumn,
            Some(_) if is_guessed_unquoted && self.extension != "tsv" => Standing::Unquoted,
            // Spreadsheets write semicolons where numbers have a decimal comma.
            Some(b',' | b';') if self.extension == "csv" => Standing::Named,
            Some(b'\t') if self.extension == "tsv" => Standing::Named,
            Some(_) => Standing::Table,
        }
    }

    /// A reading of all the rows, with no title or header above them.
    pub fn reading(&self, dialect: Dialect, key: KeyPlace) -> Reading {
        let standing = self.standing(dialect);
        let is_split = dialect.separator.is_some();
        let in_first_line = Vec::from_iter(
            self.separators().filter(|&separator| self.head.starts_with_fields(separator)),
        );
        let stray_quotes = StrayQuotes::new(
            self.say_table() && standing == Standing::Lines,
            !in_first_line.is_empty(),
        );
        Reading {
            dialect,
            key,
            width: if is_split && !self.options.ragged { Width::Unknown } else { Width::Any },
            preamble_len: self.head.start,
            header: None,
            title_lines: self.head.lines_before(self.head.start),
            blank: if self.say_table() { self.separators().collect() } else { in_first_line },
            stray_quotes: (!is_split && self.head.has_quoting).then_some(stray_quotes),
            standing,
            is_only_a_rival: false,
            is_checked: false,
            is_called_a_table: Self::need_a_table(self.extension, self.options),
            is_quoting_stated: self.options.quotes.is_some(),
            allows_nul: self.options.allow_nul(),
        }
    }

    /// The reading of JSON lines by these fields.
    pub fn json(&self, fields: Vec<FieldPath>) -> Reading {
        // A file that is named as JSON may be one value over many lines, which must not be cut.
        let is_parsed = !fields.is_empty() || JSON_EXTENSIONS.contains(&self.extension);
        let key = if is_parsed { KeyPlace::Json(fields) } else { KeyPlace::WholeRow };
        Reading {
            stray_quotes: None,
            blank: Vec::new(),
            ..self.reading(self.dialect(None, Quotes::None), key)
        }
    }
}
