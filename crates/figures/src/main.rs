//! `figures PAGE...` rewrites what stands between `<!-- NAME -->` and `<!-- end -->` in each page,
//! from the runs in `results/`. `scripts/redraw` calls it from the root of the repository.

mod commands;
mod dedup;
mod library;
mod peers;
mod presets;

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Row = BTreeMap<String, String>;

const END: &str = "<!-- end -->";

fn rows(path: &str) -> Result<Vec<Row>> {
    let mut csv = csv::Reader::from_path(path).map_err(|error| format!("{path}: {error}"))?;
    Ok(csv.deserialize().collect::<csv::Result<_>>()?)
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows = rows.into_iter().map(|cells| format!("| {} |\n", cells.join(" | ")));
    format!("| {} |\n|{}\n{}", header.join(" | "), "---|".repeat(header.len()), rows.format(""))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn median_of<'a>(rows: impl Iterator<Item = &'a Row>, column: &str) -> Result<f64> {
    Ok(median(rows.map(|row| row[column].parse()).try_collect()?))
}

/// Formats the number with enough decimals to show `digits` significant digits.
fn digits(number: f64, digits: i32) -> String {
    // 0.09999 becomes 0.100, with no further digit.
    let rounded: f64 = format!("{number:.*e}", digits as usize - 1).parse().unwrap_or(number);
    format!("{number:.*}", (digits - 1 - rounded.log10().floor() as i32).max(0) as usize)
}

fn block(name: &str) -> Result<String> {
    match name {
        "headline" => presets::headline(),
        "tutorial" => presets::tutorial(),
        "walk" => presets::walk(),
        "table 3" => presets::table_3(),
        "figure 2" => presets::figure_2(),
        "commands" => commands::speed(),
        "dedup" => dedup::speed(),
        "growth" => library::growth(),
        "threads" => library::threads(),
        "ratios" => Ok(peers::Tables::read()?.overview),
        "peers" => Ok(peers::Tables::read()?.details),
        _ => Err(format!("there is no block `{name}`").into()),
    }
}

fn main() -> Result<()> {
    for path in std::env::args().skip(1) {
        let old = fs::read_to_string(&path)?;
        let mut new = String::new();
        for part in old.split_inclusive(END) {
            let Some((before, inside)) =
                part.strip_suffix(END).and_then(|part| part.rsplit_once("<!-- "))
            else {
                new += part;
                continue;
            };
            let name = inside.split(" -->").next().unwrap_or_default();
            new += &format!("{before}<!-- {name} -->\n{}\n{END}", block(name)?.trim_end());
        }
        fs::write(path, new)?;
    }
    Ok(())
}
