//! `join OUT RUN...` joins the one-trial runs of `scripts/peers` into `OUT/trials.csv`. They come from
//! two builds on purpose, which `filterbench` itself would not mix.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use itertools::Itertools;

type Row = BTreeMap<String, String>;

/// Joins the runs' rows under all their columns, and numbers each configuration's repeats anew.
fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (out, runs) = paths.split_first().ok_or("usage: join OUT RUN...")?;
    let (mut columns, mut rows) = (Vec::new(), Vec::<Row>::new());
    for run in runs {
        let mut trials = csv::Reader::from_path(run.join("trials.csv"))?;
        columns.extend(trials.headers()?.iter().map(String::from));
        rows.extend(trials.deserialize().collect::<Result<Vec<_>, _>>()?);
    }
    let (built, mut columns): (Vec<_>, Vec<_>) =
        columns.into_iter().unique().partition(|name| name.starts_with("built_"));
    let at = columns.iter().position(|name| name == "configuration").ok_or("there are no runs")?;
    columns.splice(at..at, built.into_iter().sorted());
    rows.sort_by(|a, b| {
        (&a["filter"], &a["configuration"]).cmp(&(&b["filter"], &b["configuration"]))
    });
    let mut joined = csv::Writer::from_path(out.join("trials.csv"))?;
    joined.write_record(&columns)?;
    for repeats in rows.chunk_by_mut(|a, b| a["configuration"] == b["configuration"]) {
        for (repeat, row) in (1..).zip(repeats) {
            row.insert("repeat".into(), format!("{repeat}"));
            joined.write_record(
                columns.iter().map(|name| row.get(name).map_or("", String::as_str)),
            )?;
        }
    }
    Ok(joined.flush()?)
}
