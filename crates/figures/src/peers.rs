//! Our throughput divided by each peer's, from `results/peers/trials.csv`: as `ratios.csv`, and as tables.

use std::collections::BTreeMap;
use std::fmt::Write;

use itertools::Itertools;

use crate::{Result, Row, median, rows};

/// Each of our filters and its peer, and the cache lines that a lookup reads if that is fixed.
const PAIRS: [(&str, &str, Option<f64>); 4] = [
    ("bloom", "fastbloom", None),
    ("split-block", "sbbf-rs-safe", Some(1.0)),
    ("split-block", "sbbf-rs", None),
    ("cuckoo", "cuckoofilter", Some(2.0)),
];
/// The kind of keys, and which of our calls. The peers have only one-key calls.
const CASES: [(&str, &str); 3] = [("u64", "batch"), ("u64", "single"), ("id", "batch")];
/// Each operation, and the columns with its keys and its time.
const OPERATIONS: [(&str, &str, &str); 3] = [
    ("insert", "offered", "insert_ns"),
    ("lookup", "looked_up", "lookup_ns"),
    ("remove", "removed", "remove_ns"),
];

/// For each number of keys, the median nanoseconds per key.
fn times(
    rows: &[Row],
    filter: &str,
    (keys, api): (&str, &str),
    (_, count, time): (&str, &str, &str),
) -> BTreeMap<u64, f64> {
    let rows = rows
        .iter()
        .filter(|row| row["filter"] == filter && row["keys"] == keys && row["api"] == api);
    let each = rows.filter_map(|row| {
        Some((
            row["built_capacity"].parse().ok()?,
            row[time].parse::<f64>().ok()? / row[count].parse::<f64>().ok()?,
        ))
    });
    each.into_group_map().into_iter().map(|(size, times)| (size, median(times))).collect()
}

pub struct Tables {
    pub overview: String,
    pub details: String,
}

impl Tables {
    pub fn read() -> Result<Self> {
        let rows = rows("results/peers/trials.csv")?;
        let mut csv = csv::Writer::from_path("results/peers/ratios.csv")?;
        csv.write_record([
            "filter",
            "peer",
            "keys",
            "api",
            "operation",
            "capacity",
            "our_ns",
            "peer_ns",
            "ratio",
        ])?;
        let (mut overview, mut cells, mut floors) = (String::new(), String::new(), String::new());
        let floor = times(&rows, "floor", CASES[0], OPERATIONS[1]);
        for (filter, peer, lines) in PAIRS {
            overview += &format!("| `{filter}` | {peer} |");
            for case @ (keys, api) in CASES {
                let mut ratios = Vec::new();
                for operation in OPERATIONS {
                    let (ours, theirs) = (
                        times(&rows, filter, case, operation),
                        times(&rows, peer, (keys, "single"), operation),
                    );
                    let mut line = String::new();
                    for (size, ours, theirs) in
                        ours.iter().filter_map(|(size, ours)| Some((size, ours, theirs.get(size)?)))
                    {
                        let ratio = theirs / ours;
                        csv.serialize((
                            filter,
                            peer,
                            keys,
                            api,
                            operation.0,
                            size,
                            [*ours, *theirs, ratio].map(|n| format!("{n:.3}")),
                        ))?;
                        let mark = if ratio < 1.0 { "**" } else { "" };
                        line += &format!(" {mark}{ratio:.2}x{mark} ({ours:.1} / {theirs:.1}) |");
                        ratios.push(ratio);
                    }
                    if !line.is_empty() {
                        cells += &format!(
                            "| `{filter}` / {peer} | {keys} | {api} | {} |{line}\n",
                            operation.0
                        );
                    }
                }
                let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>()
                    / ratios.len() as f64)
                    .exp();
                overview += &format!(
                    " {mean:.2}x ({:.2}x) |",
                    ratios.iter().copied().fold(f64::NAN, f64::min)
                );
            }
            overview += "\n";
            if let Some(lines) = lines {
                let ours = times(&rows, filter, CASES[0], OPERATIONS[1]);
                let shares = ours
                    .values()
                    .zip(floor.values())
                    .map(|(ours, floor)| format!("{:.2}x", ours / lines / floor));
                floors +=
                    &format!("| `{filter}` batch lookup, per line | {} |\n", shares.format(" | "));
            }
        }
        csv.flush()?;

        let overview = format!(
            "| ours | peer | batch, `u64` | one key, `u64` | batch, 43-byte ids |\n|---|---|---|---|---|\n{overview}"
        );
        Ok(Self { overview, details: details(&rows, &cells, &floors, &floor)? })
    }
}

fn details(rows: &[Row], cells: &str, floors: &str, floor: &BTreeMap<u64, f64>) -> Result<String> {
    const SIZES: &str = "100k keys | 1M | 10M | 100M |";
    let mut out = String::new();
    writeln!(
        out,
        "Each cell, with our and the peer's nanoseconds per key. Those that we lose are bold.\n"
    )?;
    writeln!(
        out,
        "| ours / peer | keys | calls | operation | {SIZES}\n|---|---|---|---|---|---|---|---|\n{cells}"
    )?;
    writeln!(
        out,
        "The memory floor, and our time as a multiple of it.\n\n| | {SIZES}\n|---|---|---|---|---|"
    )?;
    writeln!(
        out,
        "| one random cache line | {} |\n{floors}",
        floor.values().map(|ns| format!("{ns:.2} ns")).format(" | ")
    )?;
    writeln!(
        out,
        "Peers with no counterpart here, in nanoseconds per key.\n\n| peer | operation | {SIZES}\n|---|---|---|---|---|---|"
    )?;
    for (peer, operation) in ["qfilter", "xorf"].into_iter().cartesian_product(OPERATIONS) {
        let times = times(rows, peer, CASES[1], operation);
        if !times.is_empty() {
            writeln!(
                out,
                "| {peer} | {} | {} |",
                operation.0,
                times.values().map(|ns| format!("{ns:.1}")).format(" | ")
            )?;
        }
    }
    let has = |column: &str| {
        let affected =
            rows.iter().filter(|row| row[column].parse().is_ok_and(|count: u64| count > 0));
        affected.map(|row| row["filter"].as_str()).dedup().pad_using(1, |_| "none").join(", ")
    };
    writeln!(
        out,
        "\nFilters that rejected keys in these runs: {}. Filters that lost keys: {}.",
        has("failures"),
        has("false_negatives")
    )?;
    Ok(out)
}
