//! Turns a command's flags into an experiment file, so that the same code parses flags and files.

use super::{Source, Span};
use crate::failure::{Failure, Result};
use crate::vocabulary::standard::KEY_COLUMN;
use crate::vocabulary::{parse_number, reading};

/// A flag that the user gave.
#[derive(Clone)]
pub struct Flag {
    /// The key in the file.
    pub key: &'static str,
    pub values: Vec<String>,
}

/// The flags that were given, by their place in an experiment.
pub struct Given {
    pub top: Vec<Flag>,
    pub sweep: Vec<Flag>,
    pub chart: Vec<Flag>,
}

impl Given {
    /// The options for parsing a file of rows, as the flags set them.
    pub fn reading(&self) -> Result<filterbench_rows::Options> {
        let columns = self.get(KEY_COLUMN).map(|flag| reading::columns(&flag.values[0]));
        let mut options = filterbench_rows::Options {
            columns: columns.unwrap_or_default(),
            ..Default::default()
        };
        for option in &reading::ALL {
            let Some(value) = self.get(option.key).map(|flag| flag.values.join(",")) else {
                continue;
            };
            (option.apply)(&mut options, &value).map_err(|why| {
                Failure::input(format!("`{value}` will not do for --{}: {why}", option.flag()))
            })?;
        }
        Ok(options)
    }

    pub fn get(&self, key: &str) -> Option<&Flag> {
        self.top.iter().chain(&self.sweep).find(|flag| flag.key == key)
    }

    /// The number of trials, if that was given. A wrong one is refused when the experiment is parsed.
    pub fn trials(&self) -> Option<u32> {
        Some((parse_number(&self.get("trials")?.values[0]).ok()? as u32).max(1))
    }

    pub fn lacks(&self, key: &str) -> bool {
        self.get(key).is_none()
    }

    pub fn sweep_without<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a Flag> {
        self.sweep.iter().filter(|flag| !keys.contains(&flag.key))
    }
}

/// Builds the text of an experiment file, a line at a time.
#[derive(Clone, Default)]
pub struct Draft {
    text: String,
    /// The flags, as errors show them.
    line: String,
    origins: Vec<(Span, Span)>,
}

impl Draft {
    /// Starts a `[[table]]`.
    pub fn table(&mut self, name: &str) -> &mut Self {
        self.text += &format!("\n[[{name}]]\n");
        self
    }

    /// Adds lines of TOML as they are.
    pub fn lines(&mut self, toml: &str) -> &mut Self {
        self.text += toml;
        self.text += "\n";
        self
    }

    /// Adds a key with its value, or its list of values.
    pub fn set(&mut self, key: &str, values: impl IntoIterator<Item = impl ToString>) -> &mut Self {
        self.write(key, &Vec::from_iter(values.into_iter().map(|value| value.to_string())));
        self
    }

    /// Like [`set`](Self::set) for each flag, but an error in one of these values points at the flag.
    pub fn flags<'a>(&mut self, flags: impl IntoIterator<Item = &'a Flag>) -> &mut Self {
        for Flag { key, values } in flags {
            let name = format!("--{} ", key.replace('_', "-"));
            let typed = format!("{name}{} ", values.join(","));
            let start = self.line.find(&typed).unwrap_or_else(|| {
                self.line += &typed;
                self.line.len() - typed.len()
            });
            let (whole, mut at) = (self.text.len(), start + name.len());
            for (span, value) in self.write(key, values).into_iter().zip(values) {
                self.origins.push((span, at..at + value.len()));
                at += value.len() + 1;
            }
            self.origins.push((whole..self.text.len(), start..start + typed.len() - 1));
        }
        self
    }

    /// Writes `key = values`, and returns the span of each value in the text.
    fn write(&mut self, key: &str, values: &[String]) -> Vec<Span> {
        let is_long = values.iter().map(String::len).sum::<usize>() > 200;
        let (open, between, close) = match (values.len(), is_long) {
            (1, _) => ("", "", "\n"),
            (_, false) => ("[", ", ", "]\n"),
            (_, true) => ("[\n  ", ",\n  ", ",\n]\n"),
        };
        self.text += &format!("{key} = {open}");
        let mut spans = Vec::new();
        for value in values {
            self.text += if spans.is_empty() { "" } else { between };
            let start = self.text.len();
            self.text += &match value.parse::<i64>() {
                Ok(integer) if integer.to_string() == *value => value.clone(),
                _ => toml_edit::Value::from(value).to_string(),
            };
            spans.push(start..self.text.len());
        }
        self.text += close;
        spans
    }

    pub fn finish(self) -> Source {
        let mut source = Source::new("the command line", self.text);
        source.flags = Some((self.line, self.origins));
        source
    }
}
