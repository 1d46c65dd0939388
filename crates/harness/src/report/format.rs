//! Prints results in the format that was asked for: as a document for people, or as records for programs.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::Value;

use super::block::Block;
use super::main_rows::RowLimit;
use super::{latex, markdown, terminal};
use crate::vocabulary::Record;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
    Markdown,
    Latex,
}

impl Format {
    /// Does the output show its reader the prose around the tables, and so any failure?
    pub fn has_prose(self) -> bool {
        matches!(self, Self::Table | Self::Markdown)
    }

    pub fn row_limit(self) -> RowLimit {
        if self == Self::Markdown { RowLimit::SCROLLING } else { RowLimit::AT_A_GLANCE }
    }

    /// Prints the records or the blocks. A value that a record lacks is empty, or `null` in JSON.
    pub fn print(
        self,
        out: &mut dyn Write,
        records: impl FnOnce() -> Vec<Record>,
        blocks: impl FnOnce() -> Vec<Block>,
    ) -> io::Result<()> {
        match self {
            Self::Table => terminal::write(&blocks(), out),
            Self::Markdown => markdown::write(&blocks(), out),
            Self::Latex => latex::write(&blocks(), out),
            Self::Json => {
                serde_json::to_writer_pretty(&mut *out, &completed(&records()))?;
                writeln!(out)
            }
            Self::Csv => write_csv(completed(&records()), out),
        }
    }
}

/// The records, each with the names of all.
fn completed(records: &[Record]) -> Vec<Record> {
    let names = records.iter().flat_map(Record::keys).unique().collect_vec();
    let complete = |record: &Record| {
        names
            .iter()
            .map(|&name| (name.clone(), record.get(name).cloned().unwrap_or_default()))
            .collect()
    };
    records.iter().map(complete).collect()
}

fn write_csv(records: Vec<Record>, out: &mut dyn Write) -> io::Result<()> {
    let Some(first) = records.first() else { return Ok(()) };
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(first.keys())?;
    for record in records {
        csv.write_record(record.into_iter().map(|(_, value)| match value {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        }))?;
    }
    csv.flush()
}
