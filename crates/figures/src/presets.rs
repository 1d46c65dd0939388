//! The tables that come from the summaries of `compare` and of the presets.

use itertools::Itertools;

use crate::{Result, Row, digits, rows, table};

struct Summary(Vec<Row>);

impl Summary {
    fn of(run: &str) -> Result<Self> {
        Ok(Self(rows(&format!("results/{run}/summary.csv"))?))
    }

    /// A column of the one row that has the values in `conditions`, written as `filter=bloom metric=fp_rate`.
    fn get(&self, column: &str, conditions: &str) -> Result<f64> {
        let pairs = conditions.split(' ').filter_map(|each| each.split_once('=')).collect_vec();
        let rows =
            self.0.iter().filter(|row| pairs.iter().all(|&(name, value)| row[name] == value));
        Ok(rows.exactly_one().map_err(|_| format!("not one row has {conditions}"))?[column]
            .parse()?)
    }
}

fn percent(share: f64) -> String {
    digits(100.0 * share, 3) + "%"
}

/// Writes each value, and the best of them in bold.
fn ranked(values: &[f64], best: fn(f64, f64) -> f64, write: impl Fn(f64) -> String) -> Vec<String> {
    let best = values.iter().copied().fold(f64::NAN, best);
    values
        .iter()
        .map(|&value| if value == best { format!("**{}**", write(value)) } else { write(value) })
        .collect()
}

pub fn headline() -> Result<String> {
    let (summary, filters) =
        (Summary::of("compare")?, ["bloom", "split-block", "cuckoo", "windowed"]);
    let values = |conditions: &str| -> Result<Vec<f64>> {
        filters
            .iter()
            .map(|filter| summary.get("value", &format!("filter={filter} {conditions}")))
            .collect()
    };
    let line = |name: &str, cells| [vec![name.to_owned()], cells].concat();
    let mut lines = Vec::new();
    for (name, target) in [("bits per key, for 1%", "0.01"), ("bits per key, for 0.01%", "0.0001")]
    {
        let bits = values(&format!("measure=accuracy metric=bits_per_key fp_target={target}"))?;
        lines.push(line(name, ranked(&bits, f64::min, |bits| digits(bits, 3))));
    }
    for (name, metric) in [
        ("million lookups a second, at 1%", "lookup"),
        ("million inserts a second, at 1%", "insert"),
    ] {
        let speeds = values(&format!("metric={metric}_throughput fp_target=0.01"))?;
        lines.push(line(name, ranked(&speeds, f64::max, |speed| digits(speed / 1e6, 2))));
    }
    let names = filters.map(|filter| format!("`{filter}`"));
    Ok(table(&["1M keys"].into_iter().chain(names.iter().map(String::as_str)).collect_vec(), lines))
}

pub fn tutorial() -> Result<String> {
    let summary = Summary::of("tutorial-defaults")?;
    let rate = |conditions: &str| summary.get("value", &format!("metric=fp_rate {conditions}"));
    let line = |bits: &str, tutorial: Option<f64>| -> Result<Vec<String>> {
        let best = |filter| rate(&format!("filter={filter} bits_budget={bits}"));
        let mut cells = ranked(&[best("bloom")?, best("cuckoo")?], f64::min, percent);
        cells.insert(1, tutorial.map(percent).unwrap_or_default());
        Ok([vec![bits.into()], cells].concat())
    };
    let lines = [line("9.6", None)?, line("19.2", Some(rate("fingerprint_bits=16")?))?];
    Ok(table(
        &["bits per key", "`bloom`", "`cuckoo` as in tutorials", "`cuckoo`, best shape"],
        lines,
    ))
}

/// The steps from two filters' shapes to their rates and sizes, for the page on how filters work.
pub fn walk() -> Result<String> {
    let summary = Summary::of("compare")?;
    let get = |filter: &str, column: &str, metric: &str| {
        summary.get(
            column,
            &format!("filter={filter} measure=accuracy fp_target=0.001 metric={metric}"),
        )
    };
    let both = |metric| {
        Ok::<_, Box<dyn std::error::Error>>([
            get("bloom", "value", metric)?,
            get("cuckoo", "value", metric)?,
        ])
    };
    let ([bloom_bits, cuckoo_bits], [bloom_rate, cuckoo_rate]) =
        (both("bits_per_key")?, both("fp_rate")?);
    let (hashes, set) =
        (get("bloom", "built_hashes", "bits_set")?, get("bloom", "value", "bits_set")?);
    let [slots, width, load] = ["bucket_size", "built_fingerprint_bits", "value"]
        .map(|column| get("cuckoo", column, "load_factor"));
    let (slots, width, load) = (slots?, width?, load?);
    let (compared, fingerprints) = (2.0 * slots * load, width.exp2() - 1.0);
    let mebibytes = |bits: f64| digits(bits * 1e6 / 8.0 / 1024.0 / 1024.0, 3);
    let steps = [
        format!(
            "`bloom` gets {bloom_bits:.1} bits per key, or {} MiB, and sets {hashes} bits for each key. With all the keys in, {} of its bits are set.",
            mebibytes(bloom_bits),
            percent(set)
        ),
        format!(
            "So an absent key finds its {hashes} bits set with a chance of {set:.3}^{hashes} = {}. We measured {}.",
            percent(set.powf(hashes)),
            percent(bloom_rate)
        ),
        format!(
            "`cuckoo` gets {slots} slots a bucket and fingerprints of {width} bits. It is sized for a load of {}, at which it is all but sure to take every key.",
            percent(load)
        ),
        format!(
            "A lookup meets 2 x {slots} x {load:.3} = {compared:.2} fingerprints, and each matches once in {fingerprints} times. That makes {}. We measured {}.",
            percent(compared / fingerprints),
            percent(cuckoo_rate)
        ),
        format!(
            "With its empty slots, `cuckoo` takes {width} / {load:.3} = {cuckoo_bits:.1} bits per key, or {} MiB. That is {:.0}% less than `bloom`, and it can remove keys.",
            mebibytes(cuckoo_bits),
            100.0 * (1.0 - cuckoo_bits / bloom_bits)
        ),
    ];
    Ok((1..).zip(steps).map(|(number, step)| format!("{number}. {step}")).join("\n"))
}

pub fn table_3() -> Result<String> {
    let summary = Summary::of("fan2014-table3")?;
    let line = |(filter, shape): (&str, &str)| -> Result<Vec<String>> {
        let both = |metric: &str| -> Result<[f64; 2]> {
            let conditions = format!("filter={filter} metric={metric}");
            Ok([summary.get("value", &conditions)?, summary.get("reference", &conditions)?])
        };
        let (keys, bits, rate) = (both("keys_accepted")?, both("bits_per_key")?, both("fp_rate")?);
        Ok(vec![
            format!("`{filter}`, {shape}"),
            format!("{:.2} ({:.2})", keys[0] / 1e6, keys[1] / 1e6),
            format!("{:.2} ({:.2})", bits[0], bits[1]),
            format!("{:.3}% ({:.2}%)", 100.0 * rate[0], 100.0 * rate[1]),
        ])
    };
    let filters = [
        ("cuckoo", "12 bits"),
        ("semi-sorted", "13 bits"),
        ("bloom", "k = 9"),
        ("blocked", "k = 9"),
    ];
    Ok(table(
        &["filter", "keys, millions", "bits per key", "rate"],
        filters.map(line).into_iter().collect::<Result<Vec<_>>>()?,
    ))
}

pub fn figure_2() -> Result<String> {
    let summary = Summary::of("fan2014-load")?;
    let line = |power: u32| -> Result<Vec<String>> {
        let cells = (4..=8).map(|bits| {
            let conditions = format!(
                "metric=lowest_load_factor slots={} fingerprint_bits={bits}",
                4_u64 << power
            );
            let [ours, theirs] =
                ["value", "reference"].map(|column| summary.get(column, &conditions));
            Ok(format!("{} ({})", percent(ours?), percent(theirs?)))
        });
        [Ok(format!("2^{power}"))].into_iter().chain(cells).collect()
    };
    Ok(table(
        &["buckets", "4 bits", "5", "6", "7", "8"],
        [15, 20, 25].map(line).into_iter().collect::<Result<Vec<_>>>()?,
    ))
}
