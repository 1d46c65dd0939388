//! An experiment's TOML text: reads its parts, and points at them in errors.

use std::fmt::Display;
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml_edit::{Document, Item, TableLike, Value};

use crate::failure::{Failure, Result};
use crate::vocabulary::parse_number;
use crate::vocabulary::reading::Spelling;
use crate::vocabulary::standard::KEY_FILE;

/// A range of bytes in a source's text.
pub type Span = Range<usize>;

const MAX_BYTES: u64 = 16 << 20;

pub struct Source {
    name: String,
    text: String,
    /// For text made from flags: the command line, and pairs of (span of the text, span of that line).
    pub(super) flags: Option<(String, Vec<(Span, Span)>)>,
}

/// A value as it was written, with any quotes taken off.
pub struct Written {
    pub text: String,
    pub span: Span,
}

/// A `[[table]]`, and where it starts.
pub type Table<'a> = (&'a dyn TableLike, Span);

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), flags: None }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut text = String::new();
        std::fs::File::open(path)
            .and_then(|file| {
                let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
                decoder.strip_bom(true).build(file).take(MAX_BYTES + 1).read_to_string(&mut text)
            })
            .map_err(|error| Failure::reading(path, error))?;
        if text.len() as u64 > MAX_BYTES {
            return Err(Failure::reading(path, "an experiment may have at most 16 MiB"));
        }
        Ok(Self::new(path.display().to_string(), text))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the user writes a key file's options as flags or as keys of a sweep.
    pub fn spelling(&self) -> Spelling {
        if self.flags.is_some() { Spelling::KeyFileFlag } else { Spelling::SweepKey }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text, with the paths of key files rewritten from relative to `from` to relative to `to`.
    pub fn moved(&self, from: &Path, to: &Path) -> String {
        let mut text = self.text.clone();
        let Ok(document) = self.document() else { return text };
        let sweeps = self.tables(document.as_table(), "sweep").unwrap_or_default();
        let files = sweeps
            .into_iter()
            .flat_map(|(sweep, _)| self.list(sweep, KEY_FILE).unwrap_or_default());
        for Written { text: file, span } in files.rev() {
            // The file and its folder may exist only on another machine, so `canonicalize` can fail.
            let whole =
                |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
            let paths = whole(&from.join(file)).zip(whole(to));
            if let Some(path) = paths.and_then(|(file, to)| pathdiff::diff_paths(file, to)) {
                text.replace_range(span, &Value::from(&*path.to_string_lossy()).to_string());
            }
        }
        text
    }

    /// An error that shows its place in the file, or among the flags.
    pub fn error(&self, span: &Span, message: impl Display) -> Failure {
        let snippet = match &self.flags {
            None => Snippet::source(&self.text)
                .path(&self.name)
                .annotation(AnnotationKind::Primary.span(span.clone())),
            Some((line, origins)) => {
                let origin = origins.iter().find(|(made, _)| made.contains(&span.start));
                let Some((_, origin)) = origin else { return Failure::input(message) };
                Snippet::source(line)
                    .line_numbering(false)
                    .annotation(AnnotationKind::Primary.span(origin.clone()))
            }
        };
        let report = [Level::ERROR.primary_title(message.to_string()).element(snippet)];
        Failure::rendered(&message, Renderer::plain().render(&report))
    }

    pub(super) fn document(&self) -> Result<Document<&str>> {
        Document::parse(self.text.as_str()).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let failure = self.error(&span, error.message());
            let line = self.text.get(..span.start).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
            match line.split_once('=') {
                Some((_, value)) if value.contains('\\') => failure.help("a path with backslashes goes in 'single quotes'"),
                // Such as `capacity = 1M`.
                Some((_, value)) if !value.contains('"') => {
                    failure.help("words, ranges and numbers such as \"1M\" or \"0.1%\" go in quotes, which must be straight")
                }
                _ => failure,
            }
        })
    }

    pub(super) fn key_span(table: &dyn TableLike, key: &str) -> Span {
        table.key(key).and_then(|key| key.span()).unwrap_or_default()
    }

    pub(super) fn only_keys(&self, table: &dyn TableLike, known: &[&str]) -> Result<()> {
        match table.iter().find(|(key, _)| !known.contains(key)) {
            Some((key, _)) => {
                let failure =
                    self.error(&Self::key_span(table, key), format!("unknown key `{key}`"));
                Err(failure.suggest(key, known.iter().copied()))
            }
            None => Ok(()),
        }
    }

    /// Every `[[key]]`. A single `[key]`, or inline tables, will do as well.
    pub(super) fn tables<'a>(
        &self,
        parent: &'a dyn TableLike,
        key: &str,
    ) -> Result<Vec<Table<'a>>> {
        let table = |table: Option<&'a dyn TableLike>, span: Option<Span>| {
            let span = span.unwrap_or_else(|| Self::key_span(parent, key));
            Ok((table.ok_or_else(|| self.error(&span, format!("`{key}` must be a table")))?, span))
        };
        match parent.get(key) {
            None => Ok(Vec::new()),
            Some(Item::ArrayOfTables(tables)) => {
                tables.iter().map(|each| table(Some(each), each.span())).collect()
            }
            Some(Item::Value(Value::Array(values))) => values
                .iter()
                .map(|each| table(each.as_inline_table().map(|each| each as _), each.span()))
                .collect(),
            Some(item) => Ok(vec![table(item.as_table_like(), item.span())?]),
        }
    }

    /// The key's value, or each value of its list. A key that is absent has none.
    pub(super) fn list(&self, table: &dyn TableLike, key: &str) -> Result<Vec<Written>> {
        let Some(item) = table.get(key) else { return Ok(Vec::new()) };
        let whole = item.span().unwrap_or_else(|| Self::key_span(table, key));
        let wrong_type =
            |span: &Span| self.error(span, format!("{key} takes numbers or text in quotes"));
        let values: Vec<_> = match item.as_value().ok_or_else(|| wrong_type(&whole))? {
            Value::Array(values) => values.iter().collect(),
            value => vec![value],
        };
        if values.is_empty() {
            return Err(self
                .error(&whole, format!("{key} is an empty list"))
                .help("give a value, or leave it out"));
        }
        let written = |value: &Value| {
            let span = value.span().unwrap_or_default();
            let text = match value {
                Value::String(text) => text.value().clone(),
                Value::Integer(integer) => integer.value().to_string(),
                Value::Float(_) => self.text[span.clone()].to_owned(),
                _ => return Err(wrong_type(&span)),
            };
            Ok(Written { text, span })
        };
        values.into_iter().map(written).collect()
    }

    pub(super) fn single(&self, table: &dyn TableLike, key: &str) -> Result<Option<Written>> {
        let mut values = self.list(table, key)?;
        match values.get(1) {
            Some(second) => Err(self.error(&second.span, format!("{key} takes one value"))),
            None => Ok(values.pop()),
        }
    }

    pub(super) fn number(&self, written: &Written) -> Result<f64> {
        parse_number(&written.text).map_err(|message| self.error(&written.span, message))
    }

    pub(super) fn whole_number(
        &self,
        table: &dyn TableLike,
        key: &str,
        range: RangeInclusive<u64>,
    ) -> Result<Option<u64>> {
        let Some(written) = self.single(table, key)? else { return Ok(None) };
        let number = self.number(&written)?;
        let is_whole = number.fract() == 0.0 && (0.0..u64::MAX as f64).contains(&number);
        // A seed can have more digits than an `f64` holds.
        match written.text.parse().ok().or(is_whole.then_some(number as u64)) {
            Some(whole) if range.contains(&whole) => Ok(Some(whole)),
            _ => {
                let (low, high) = range.into_inner();
                Err(self.error(
                    &written.span,
                    format!("{key} must be a whole number from {low} to {high}"),
                ))
            }
        }
    }
}
