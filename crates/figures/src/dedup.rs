//! The table of `dedup` beside polars, from `results/dedup.csv`.

use itertools::Itertools;

use crate::{Result, median_of, rows, table};

pub fn speed() -> Result<String> {
    let rows = rows("results/dedup.csv")?;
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
    Ok(table(&[&["input"], &tools[..]].concat(), lines))
}
