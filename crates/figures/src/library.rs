//! The tables of the growing and the shared filter beside their peers, from `scripts/growth-and-threads`.

use itertools::Itertools;

use crate::{Result, Row, digits, median, rows, table};

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or(f64::NAN)
}

pub fn growth() -> Result<String> {
    let all = rows("results/growth.csv")?;
    let line = |sizes: &[Row]| {
        let mean =
            |read: &dyn Fn(&Row) -> f64| sizes.iter().map(read).sum::<f64>() / sizes.len() as f64;
        let speed =
            |column| format!("{}M", digits(mean(&|row| number(row, column).ln()).exp() / 1e6, 2));
        let worst = sizes.iter().map(|row| number(row, "fp_rate")).fold(0.0, f64::max);
        vec![
            format!("`{}`", sizes[0]["filter"]),
            digits(mean(&|row| 8.0 * number(row, "bytes") / number(row, "keys")), 3),
            format!("{}%", digits(100.0 * worst, 2)),
            speed("lookups"),
            speed("inserts"),
        ]
    };
    let lines = all.chunk_by(|a, b| a["filter"] == b["filter"]).map(line);
    Ok(table(&["filter", "mean bits per key", "highest rate", "lookups/s", "inserts/s"], lines))
}

pub fn threads() -> Result<String> {
    let mut all = rows("results/threads.csv")?;
    all.retain(|row| !row["insert_ns"].is_empty());
    let line = |capacity: u64| {
        let speed = |filter: &str, api: &str| {
            let own = all.iter().filter(|row| {
                row["filter"] == filter
                    && row["api"] == api
                    && row["capacity"] == capacity.to_string()
            });
            median(own.map(|row| 1e3 * number(row, "offered") / number(row, "insert_ns")).collect())
        };
        let peer = speed("fastbloom-atomic", "single");
        let ours = |api| {
            format!(
                "{}M ({}x)",
                digits(speed("bloom", api), 2),
                digits(speed("bloom", api) / peer, 3)
            )
        };
        let keys = if capacity < 1_000_000 {
            format!("{}k", capacity / 1000)
        } else {
            format!("{}M", capacity / 1_000_000)
        };
        vec![keys, format!("{}M", digits(peer, 2)), ours("batch"), ours("single")]
    };
    let capacities = all.iter().map(|row| number(row, "capacity") as u64).sorted().dedup();
    Ok(table(&["keys", "fastbloom", "`bloom`, batch", "`bloom`, one key"], capacities.map(line)))
}
