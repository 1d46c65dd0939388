//! Prints a plan's configurations, for people or for programs.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::Needs;
use super::candidate::Candidate;
use super::measured::Measured;

use crate::report::{Format, Record, aligned, print_records};
use crate::summary::Row;
use crate::vocabulary::metrics::{
    BITS_PER_KEY, FP_RATE, INSERT_FAILURE_RATE, LOAD_FACTOR, LOOKUP_COST, LOOKUP_THROUGHPUT,
    MEMORY_BYTES, SWAPS_PER_INSERT,
};
use crate::vocabulary::standard::{BUILT, FILTER, OCCUPANCY};
use crate::vocabulary::{Metric, Unit, Value, bytes};

pub struct Entry<'a> {
    pub candidate: &'a Candidate<'a>,
    pub measured: Option<Measured<'a>>,
}

/// The filter's name and shape.
pub fn name(candidate: &Candidate<'_>) -> String {
    let shape = candidate.shape().map(|(name, value)| format!(", {name} {value}"));
    format!("{}{}", candidate.family.name, shape.format(""))
}

pub fn headroom(candidate: &Candidate<'_>) -> String {
    match (candidate.headroom(), candidate.blueprint.inserts_in_parallel) {
        (Some(share), _) => format!("{:.1}%", 100.0 * share),
        (None, false) => "unknown".into(),
        (None, true) => "never fails".into(),
    }
}

pub fn write(
    needs: &Needs,
    entries: &[Entry<'_>],
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    print_records(&entries.iter().map(record).collect_vec(), format, out, |out| {
        if entries.is_empty() {
            return Ok(());
        }
        writeln!(out, "For {needs}, from the models:\n\n{}\n", predictions(entries))?;
        if entries.iter().any(|entry| entry.measured.is_some()) {
            writeln!(out, "Measured, with 95% intervals:\n\n{}\n", measurements(entries))?;
        }
        if let Some(table) = under_stress(entries) {
            writeln!(
                out,
                "With too many keys, and with each key replaced once at the capacity:\n\n{table}\n"
            )?;
        }
        for (number, entry) in (1..).zip(entries) {
            entry.candidate.rust().map_or(Ok(()), |rust| writeln!(out, "{number:<2} {rust}"))?;
        }
        writeln!(out, "\n{}", textwrap::fill(&advice(needs, entries), 100))
    })
}

fn predictions(entries: &[Entry<'_>]) -> String {
    let rows = (1..).zip(entries).map(|(number, Entry { candidate, .. })| {
        let blueprint = &candidate.blueprint;
        vec![
            format!("{number}"),
            name(candidate),
            bytes(blueprint.memory_bytes),
            Unit::Plain.approximate(blueprint.bits_per_key(), 3),
            Unit::Share.approximate(candidate.fp_rate, 3),
            candidate
                .load_factor()
                .map(|load| Unit::Share.approximate(load, 3))
                .unwrap_or_default(),
            headroom(candidate),
            blueprint.lookup.map(|lookup| lookup.cache_lines.to_string()).unwrap_or_default(),
            blueprint.lookup.map(|lookup| format!("{:.1}", lookup.work)).unwrap_or_default(),
        ]
    });
    let header = [
        "",
        FILTER,
        "memory",
        BITS_PER_KEY.name,
        FP_RATE.name,
        LOAD_FACTOR.name,
        "headroom",
        "cache_lines",
        "lookup_work",
    ];
    aligned(&header, rows)
}

fn measurements(entries: &[Entry<'_>]) -> String {
    let measured = (1..)
        .zip(entries)
        .filter_map(|(number, entry)| Some((number, entry, entry.measured.as_ref()?)));
    let metrics = measured
        .clone()
        .flat_map(|(.., each)| &each.rows)
        .map(|row| row.metric)
        .unique_by(|metric| metric.name)
        .collect_vec();
    let rows = measured.map(|(number, entry, measured)| {
        let cells = metrics
            .iter()
            .map(|metric| measured.row(metric).map(crate::report::measured).unwrap_or_default());
        [format!("{number}"), entry.candidate.family.name.into()]
            .into_iter()
            .chain(cells)
            .chain([measured.verdict().into()])
            .collect()
    });
    let header =
        ["", FILTER].into_iter().chain(metrics.iter().map(|metric| metric.name)).chain(["verdict"]);
    aligned(&header.collect_vec(), rows)
}

const UNDER_STRESS: [&Metric; 3] = [INSERT_FAILURE_RATE, FP_RATE, SWAPS_PER_INSERT];

/// The percentage by which the row's keys exceed the capacity. Among stressed rows, `None` means churn.
fn overload(row: &Row<'_>) -> Option<f64> {
    let occupancy = row.configuration.settings.number(OCCUPANCY)?;
    row.configuration.is_overloaded().then(|| (100.0 * (occupancy - 1.0)).round())
}

fn under_stress(entries: &[Entry<'_>]) -> Option<String> {
    let mut lines = Vec::new();
    for (number, Entry { candidate, measured }) in (1..).zip(entries) {
        let rows = measured.as_ref().map_or(&[][..], |measured| &measured.stressed);
        for rows in rows.chunk_by(|a, b| overload(a) == overload(b)) {
            let cell = |metric| {
                rows.iter().find(|row| row.metric == metric).map(|row| crate::report::measured(row))
            };
            let case =
                overload(rows[0]).map_or("churn".into(), |percent| format!("{percent}% too many"));
            let labels = [format!("{number}"), candidate.family.name.into(), case];
            lines.push([labels, UNDER_STRESS.map(cell).map(Option::unwrap_or_default)].concat());
        }
    }
    (!lines.is_empty()).then(|| {
        aligned(&[["", FILTER, "case"], UNDER_STRESS.map(|metric| metric.name)].concat(), lines)
    })
}

fn advice(needs: &Needs, entries: &[Entry<'_>]) -> String {
    let best = |what: &str, cost: &dyn Fn(&Entry<'_>) -> Option<f64>| {
        let costs =
            (1..).zip(entries).filter_map(|(number, entry)| Some((number, entry, cost(entry)?)));
        let (number, entry, _) = costs.min_by(|a, b| a.2.total_cmp(&b.2))?;
        Some(format!("{what}: {number} ({}).", entry.candidate.family.name))
    };
    let leaders = |what: &str, metric: &Metric| {
        let rows = (1..).zip(entries).filter_map(|(number, entry)| {
            Some((number, entry, entry.measured.as_ref()?.row(metric)?))
        });
        let rows = rows.sorted_by(|a, b| a.2.badness().total_cmp(&b.2.badness())).collect_vec();
        let (&(number, entry, best), others) = rows.split_first()?;
        let level = others
            .iter()
            .filter(|(.., row)| !row.over(best).is_clear())
            .map(|(number, ..)| number)
            .sorted()
            .join(", ");
        let level = if level.is_empty() {
            level
        } else {
            format!(", with no clear difference from {level}")
        };
        Some(format!("{what}: {number} ({}){level}.", entry.candidate.family.name))
    };
    let fastest = leaders("Fastest lookups", LOOKUP_THROUGHPUT);
    let is_measured = fastest.is_some();
    let parts = [
        leaders("Least lookup time + rate x cost", LOOKUP_COST),
        match needs.fp_target {
            Some(_) => best("Least memory", &|entry| Some(entry.candidate.blueprint.memory_bytes as f64)),
            None => best("Lowest rate", &|entry| Some(entry.candidate.fp_rate)),
        },
        fastest.or_else(|| best("Least work for a lookup", &|entry| Some(entry.candidate.blueprint.lookup?.work))),
        Some("Headroom is how far past its capacity a filter typically gets before an insert fails. A lookup reads \
              its cache_lines, and in cache takes roughly lookup_work times as long as the quickest filter's.".into()),
        (!is_measured).then(|| "Add --verify to measure rates and speeds, and to get a report; --stress adds churn and overload.".into()),
    ];
    parts.iter().flatten().join(" ")
}

fn record(Entry { candidate, measured }: &Entry<'_>) -> Record {
    let blueprint = &candidate.blueprint;
    let number = |number: f64| Value::measured(number).to_json();
    let mut record = Record::new();
    record.extend(candidate.settings.iter().map(|(name, value)| (name.into(), value.to_json())));
    record.extend(
        blueprint.built.iter().map(|&(name, value)| (format!("{BUILT}{name}"), number(value))),
    );
    let predictions = [
        (MEMORY_BYTES.name, json!(blueprint.memory_bytes)),
        (BITS_PER_KEY.name, number(blueprint.bits_per_key())),
        (FP_RATE.name, number(candidate.fp_rate)),
        (LOAD_FACTOR.name, json!(candidate.load_factor().map(number))),
        ("headroom", json!(candidate.headroom().map(number))),
        ("cache_lines", json!(blueprint.lookup.map(|lookup| lookup.cache_lines))),
        ("lookup_work", json!(blueprint.lookup.map(|lookup| number(lookup.work)))),
        ("removes", json!(blueprint.removes)),
        ("rust", json!(candidate.rust())),
    ];
    record.extend(predictions.map(|(name, value)| (name.into(), value)));
    if let Some(measured) = measured {
        for row in &measured.rows {
            let (name, (low, high)) = (row.metric.name, row.estimate.interval.unzip());
            record.insert(format!("measured_{name}"), number(row.estimate.value));
            record.insert(format!("measured_{name}_low"), json!(low.map(number)));
            record.insert(format!("measured_{name}_high"), json!(high.map(number)));
        }
        for row in measured.stressed.iter().filter(|row| UNDER_STRESS.contains(&row.metric)) {
            let case =
                overload(row).map_or("churn".into(), |percent| format!("overload_{percent}"));
            record.insert(format!("{case}_{}", row.metric.name), number(row.estimate.value));
        }
        record.insert("verdict".into(), measured.verdict().into());
    }
    record
}
