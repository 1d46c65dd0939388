//! A file's first rows, as one dialect splits them.

use std::borrow::Cow;
use std::ops::Range;

use crate::head::{HEAD_ROWS, Head};
use crate::key::unquote;
use crate::split::{Dialect, Fault, Splitter};
use crate::{Quotes, normal_name};

/// The most columns that are searched for a name.
const MAX_NAMES: usize = 100_000;

pub struct Table<'a> {
    pub dialect: Dialect,
    pub rows: Vec<Row<'a>>,
    /// What ended the rows early, if anything did.
    pub fault: Option<Fault>,
}

pub struct Row<'a> {
    /// The row's range in the text, including its line end.
    pub span: Range<usize>,
    pub text: &'a [u8],
    pub width: usize,
    /// Its fields as they are written, up to the last that has text.
    pub filled: Vec<&'a [u8]>,
}

impl<'a> Table<'a> {
    pub fn new(head: &Head<'a>, dialect: Dialect) -> Self {
        let text = head.text;
        let mut splitter = Splitter::new(dialect, text, head.start, MAX_NAMES.min(text.len() + 1));
        let (mut rows, mut counted) = (Vec::new(), 0);
        while splitter.has_more() && counted < HEAD_ROWS {
            let from = splitter.position;
            let (content, width) = match splitter.row() {
                Ok(row) => (row.content, row.width),
                // A comment's quotes need not be sound.
                Err(_) if text[from] == b'#' => (splitter.take_line_whole(), 1),
                Err(fault) => return Self { dialect, rows, fault: Some(fault) },
            };
            let fields = splitter.fields.iter().take(width);
            let mut filled = Vec::from_iter(fields.map(|field| &text[field.clone()]));
            while filled.pop_if(|field| matches!(field.trim_ascii(), b"" | b"\"\"")).is_some() {}
            let row = Row { span: from..splitter.position, text: &text[content], width, filled };
            counted += usize::from(row.is_content());
            rows.push(row);
        }
        Self { dialect, rows, fault: None }
    }

    /// A row's fields as a user would read them. Text that is not UTF-8 is decoded as Windows-1252,
    /// since it most likely comes from a spreadsheet in western Europe or the Americas.
    pub fn cells(&self, row: usize) -> impl Iterator<Item = String> {
        self.rows[row].filled.iter().map(|field| {
            let mut value = Vec::new();
            match self.dialect.quotes {
                Quotes::None => value.extend_from_slice(field),
                _ => unquote(field.trim_ascii(), &mut value),
            }
            let western = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(&value).0;
            str::from_utf8(&value).map_or_else(western, Cow::from).into_owned()
        })
    }

    pub fn names(&self, row: usize) -> Vec<String> {
        self.cells(row).map(|cell| normal_name(&cell)).collect()
    }
}

impl Row<'_> {
    pub fn is_blank(&self) -> bool {
        self.filled.is_empty()
    }

    /// Is it neither blank nor a comment?
    pub fn is_content(&self) -> bool {
        !self.is_blank() && !self.text.starts_with(b"#")
    }
}
