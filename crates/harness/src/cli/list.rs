//! `filterbench list`: everything that an experiment can name.

use std::io::{self, Write};

use crate::experiment::{Presentation, presets};
use crate::registry::Registry;
use crate::report::{Block, Format, Kind, Table};
use crate::vocabulary::standard::{FILTER, MEASURE};
use crate::vocabulary::{Measure, Parameter, Record, metrics, standard};

pub fn list(registry: &Registry, format: Format, out: &mut dyn Write) -> io::Result<()> {
    let (mut tables, mut records) = (Vec::new(), Vec::new());
    let mut section = |header: &[&str], rows: Vec<Vec<String>>| {
        let record = |row: &Vec<String>| {
            Record::from_iter(
                header.iter().zip(row).map(|(&name, cell)| (name.into(), cell.as_str().into())),
            )
        };
        records.extend(rows.iter().map(record));
        let kinds = [Kind::Label].into_iter().chain(std::iter::repeat(Kind::Prose));
        tables.push(Block::Table(Table::of_texts(
            &Vec::from_iter(header.iter().copied().zip(kinds)),
            &rows,
        )));
    };
    let title = |name| Presentation::parse(&presets::find(name)?).ok()?.title;
    section(
        &["preset", "question"],
        presets::names().map(|name| vec![name.into(), title(name).unwrap_or_default()]).collect(),
    );
    let families = registry.families();
    section(
        &[FILTER, "what it is"],
        families.iter().map(|family| vec![family.name.into(), family.about.into()]).collect(),
    );
    section(
        &[MEASURE, "what is done"],
        Measure::ALL
            .iter()
            .map(|measure| vec![measure.name().into(), measure.traits().about.into()])
            .collect(),
    );
    let measures =
        |test: &dyn Fn(Measure) -> bool| match Measure::ALL.iter().all(|&each| test(each)) {
            true => "all".into(),
            false => Measure::list(test, ", "),
        };
    let row = |owner: String, parameter: &Parameter| {
        let default = parameter.default.as_ref().map(|value| parameter.unit().value(value));
        vec![
            parameter.name.into(),
            owner,
            parameter.allowed(),
            default.unwrap_or_default(),
            parameter.about.into(),
        ]
    };
    let shared = standard::all().iter().map(|each| row(measures(&each.applies_to), each));
    let own = families
        .iter()
        .flat_map(|family| family.parameters.iter().map(|each| row(family.name.into(), each)));
    section(&["parameter", "for", "values", "default", "meaning"], shared.chain(own).collect());
    let metrics = metrics::ALL.iter().map(|metric| {
        vec![
            metric.name.into(),
            measures(&|measure| metric.is_given_by(measure)),
            metric.label.into(),
        ]
    });
    section(&["metric", "of", "meaning"], metrics.collect());
    format.print(out, || records, || tables)
}
