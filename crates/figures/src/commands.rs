//! The table of each command's time and memory, from `results/commands.csv`.

use itertools::Itertools;

use crate::{Result, digits, median_of, rows, table};

pub fn speed() -> Result<String> {
    let rows = rows("results/commands.csv")?;
    let line = |job: &String| -> Result<Vec<String>> {
        let of_job = || rows.iter().filter(|row| row["job"] == *job);
        let mut cells = vec![job.clone()];
        for input in of_job().map(|row| &row["input"]).unique() {
            let rounds = || of_job().filter(|row| row["input"] == *input);
            let (microseconds, kib) =
                (median_of(rounds(), "microseconds")?, median_of(rounds(), "peak_kib")?);
            let cost = format!("{} s, {:.0} MiB", digits(microseconds / 1e6, 2), kib / 1024.0);
            cells.extend([input.clone(), cost]);
        }
        cells.resize(5, String::new());
        Ok(cells)
    };
    let lines: Vec<_> = rows.iter().map(|row| &row["job"]).unique().map(line).try_collect()?;
    Ok(table(&["command", "small", "", "large", ""], lines))
}
