//! `filterbench list`: everything that an experiment can name.

use std::io::{self, Write};

use itertools::Itertools;

use crate::experiment::{Presentation, presets};
use crate::parameter::{Measure, Parameter, standard};
use crate::registry::Registry;
use crate::report::aligned;
use crate::summary::metrics;

pub fn list(registry: &Registry, out: &mut dyn Write) -> io::Result<()> {
    let mut section =
        |header: &[&str], rows: Vec<Vec<String>>| writeln!(out, "{}\n", aligned(header, rows));
    let title = |name| Presentation::parse(&presets::find(name)?).ok()?.title;
    section(
        &["preset", "question"],
        presets::names().map(|name| vec![name.into(), title(name).unwrap_or_default()]).collect(),
    )?;
    let families = registry.families();
    section(
        &["filter", "what it is"],
        families.iter().map(|family| vec![family.name.into(), family.about.into()]).collect(),
    )?;
    section(
        &["measure", "what is done"],
        Measure::ALL.map(|measure| vec![measure.name().into(), measure.about().into()]).into(),
    )?;
    let measures = |measures: &[Measure]| match measures.len() == Measure::ALL.len() {
        true => "all".into(),
        false => measures.iter().map(|measure| measure.name()).join(", "),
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
    let shared = standard::sizing()
        .into_iter()
        .chain(standard::workload())
        .map(|each| row(measures(each.measures), &each));
    let own = families
        .iter()
        .flat_map(|family| family.parameters.iter().map(|each| row(family.name.into(), each)));
    section(&["parameter", "for", "values", "default", "meaning"], shared.chain(own).collect())?;
    let metrics = metrics::ALL
        .iter()
        .map(|metric| vec![metric.name.into(), measures(metric.measures), metric.label.into()]);
    section(&["metric", "of", "meaning"], metrics.collect())
}
