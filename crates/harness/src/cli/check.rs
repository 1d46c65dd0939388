//! `filterbench check`: runs the conformance suite, and prints what it found.

use indicatif::ProgressBar;

use crate::check::{self, Status};
use crate::console::print;
use crate::failure::{Failure, Result};
use crate::registry::Registry;
use crate::report::{Block, Format, Kind, Table};
use crate::vocabulary::standard::FILTER;

pub fn check(
    filter: Option<&str>,
    hash: Option<&str>,
    format: Format,
    registry: &Registry,
) -> Result<()> {
    let names = match filter {
        None => registry.names(),
        Some(name) => vec![registry.named(name)?.name],
    };
    let progress = ProgressBar::new(names.len() as u64);
    let mut results = Vec::new();
    for name in progress.wrap_iter(names.into_iter()) {
        results.extend(check::run(name, hash, registry));
    }
    progress.finish_and_clear();
    let failed = results.iter().filter(|result| result.result == Status::Failed).count();
    let records =
        results.iter().filter_map(|each| serde_json::to_value(each).ok()?.as_object().cloned());
    let rows = results.iter().map(|each| {
        vec![each.filter.into(), each.check.into(), each.result.to_string(), each.detail.clone()]
    });
    let header = [
        (FILTER, Kind::Label),
        ("check", Kind::Label),
        ("result", Kind::Label),
        ("detail", Kind::Prose),
    ];
    let table = Table::of_texts(&header, &Vec::from_iter(rows));
    print(|out| format.print(out, || records.collect(), || vec![Block::Table(table)]))?;
    match failed {
        0 => Ok(()),
        _ => Err(Failure::at_run_time(format!("{failed} of {} checks failed", results.len()))),
    }
}
