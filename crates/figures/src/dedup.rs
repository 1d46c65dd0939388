//! The table of `dedup` beside polars, from `results/dedup.csv`.

use itertools::Itertools;

use crate::{Result, median_of, rows, table};

pub fn speed() -> Result<String> {
    let all = rows("results/dedup.csv")?;
    // Only the tools that de-duplicate have their rows counted.
    let (rows, alone): (Vec<_>, Vec<_>) = all.into_iter().partition(|row| !row["lines"].is_empty());
    let tools = rows.iter().map(|row| row["tool"].as_str()).unique().collect_vec();
    let mut lines = Vec::new();
    for input in rows.chunk_by(|a, b| a["input"] == b["input"]) {
        if !input.iter().map(|row| &row["lines"]).all_equal() {
            return Err(format!(
                "the tools keep different numbers of rows of {}",
                input[0]["input"]
            )
            .into());
        }
        let of =
            |tool: &str, column| median_of(input.iter().filter(|row| row["tool"] == tool), column);
        let mut cells = vec![format!(
            "{}, {:.0} MB",
            input[0]["input"].replace(';', ","),
            of(tools[0], "bytes")? / 1e6
        )];
        for &tool in &tools {
            let (seconds, peer) = (of(tool, "seconds")?, of(tools[0], "seconds")?);
            let ratio = if tool == tools[0] {
                String::new()
            } else {
                format!(" (**{:.1}x**)", peer / seconds)
            };
            cells.push(format!("{seconds:.2} s{ratio}, {:.0} MiB", of(tool, "peak_kib")? / 1024.0));
        }
        lines.push(cells);
    }
    let on_gzip =
        rows.iter().filter(|row| alone.iter().any(|other| other["input"] == row["input"]));
    let exact = median_of(on_gzip.filter(|row| row["tool"] == "exact"), "seconds")?;
    let mut shares = Vec::new();
    for tool in alone.iter().map(|row| row["tool"].as_str()).unique() {
        let seconds = median_of(alone.iter().filter(|row| row["tool"] == tool), "seconds")?;
        shares.push(format!("{:.2}x the time of `{tool}` ({seconds:.2} s)", exact / seconds));
    }
    Ok(format!(
        "{}\nOn gzip, exact `dedup` takes {},\nwhich only decompress to a new file.\n",
        table(&[&["input"], &tools[..]].concat(), lines),
        shares.join(" and ")
    ))
}
