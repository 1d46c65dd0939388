//! Prints rows of named values for programs: as CSV, or as JSON with the same names.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::{Map, Value};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
}

pub type Record = Map<String, Value>;

/// Prints the records, or calls `table` for `Format::Table`. A missing value is empty, or `null` in JSON.
pub fn print_records(
    records: &[Record],
    format: Format,
    out: &mut dyn Write,
    table: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let names = records.iter().flat_map(Map::keys).unique().collect_vec();
    let values = |record: &Record| {
        names
            .iter()
            .map(|&name| (name.clone(), record.get(name).cloned().unwrap_or_default()))
            .collect::<Record>()
    };
    match format {
        Format::Table => table(out),
        Format::Json => {
            serde_json::to_writer_pretty(&mut *out, &records.iter().map(values).collect_vec())?;
            writeln!(out)
        }
        Format::Csv if records.is_empty() => Ok(()),
        Format::Csv => {
            let mut csv = csv::Writer::from_writer(out);
            csv.write_record(&names)?;
            for record in records {
                csv.write_record(values(record).into_iter().map(|(_, value)| match value {
                    Value::Null => String::new(),
                    Value::String(text) => text,
                    other => other.to_string(),
                }))?;
            }
            csv.flush()
        }
    }
}
