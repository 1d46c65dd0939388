//! One `[[sweep]]`: a list of values for each of its keys.

use itertools::Itertools;
use toml_edit::TableLike;

use super::source::{Source, Span, Table, Written};
use crate::failure::{Failure, Result};
use crate::registry::Registry;
use crate::vocabulary::standard::{FILTER, KEY_FILE, MEASURE};
use crate::vocabulary::{
    Domain, Measure, Parameter, Value, loosely, parse_numbers, reading, standard,
};

/// The keys above the first table.
pub(super) const TOP_KEYS: [&str; 7] =
    ["title", "seed", "trials", "notes", "baseline", "fp_cost", "recommend"];

pub struct Sweep {
    pub span: Span,
    /// How to parse the sweep's key files. The key's columns are not set here, since they can be swept.
    pub reading: filterbench_rows::Options,
    axes: Vec<Swept>,
}

pub struct Swept {
    pub name: &'static str,
    pub span: Span,
    /// Each value is allowed for at least one of the sweep's filters.
    pub values: Vec<(Value, Span)>,
}

impl Sweep {
    pub(super) fn parse(
        source: &Source,
        (table, span): Table<'_>,
        registry: &Registry,
    ) -> Result<Self> {
        let known = registry.parameters();
        if let Some(key) = TOP_KEYS.into_iter().find(|key| table.contains_key(key)) {
            let failure = source.error(
                &Source::key_span(table, key),
                format!("`{key}` belongs to the whole experiment"),
            );
            return Err(failure.help("move it above the first [[sweep]]"));
        }
        let keys = known
            .iter()
            .map(|parameter| parameter.name)
            .chain(reading::ALL.map(|option| option.key));
        source.only_keys(table, &keys.collect_vec())?;
        if !table.contains_key(FILTER) {
            let failure = source.error(&span, "the sweep names no filter");
            return Err(
                failure.help(format!("set `filter` to some of {}", registry.names().join(", ")))
            );
        }
        let mut sweep = Self { span, reading: key_file_reading(source, table)?, axes: Vec::new() };
        // `filter` and `measure` come first, and decide what the other keys may be.
        for parameter in known.iter().filter(|parameter| table.contains_key(parameter.name)) {
            let (name, span) = (parameter.name, Source::key_span(table, parameter.name));
            let definitions = match name {
                FILTER | MEASURE => vec![parameter.clone()],
                _ => sweep.definitions(name, registry),
            };
            if definitions.is_empty() {
                let failure =
                    source.error(&span, format!("{name} applies to nothing in this sweep"));
                return Err(failure.help(where_it_applies(parameter, registry)));
            }
            let values = source
                .list(table, name)?
                .into_iter()
                .map(|written| values(source, &written, &definitions));
            sweep.axes.push(Swept {
                name,
                span,
                values: values.flatten_ok().collect::<Result<_>>()?,
            });
        }
        for parameter in standard::all() {
            let (name, Some(axis)) = (parameter.name, sweep.axis(parameter.name)) else { continue };
            if let Some(other) = parameter.replaces.filter(|other| sweep.axis(other).is_some()) {
                return Err(source.error(&axis.span, format!("give {other} or {name}, not both")));
            } else if let Some(other) = parameter.needs.filter(|other| sweep.axis(other).is_none())
            {
                return Err(source.error(&axis.span, format!("{name} needs a {other}")));
            }
        }
        Ok(sweep)
    }

    pub fn axis(&self, name: &str) -> Option<&Swept> {
        self.axes.iter().find(|axis| axis.name == name)
    }

    /// The values of a parameter, of which there are none if the sweep does not name it.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.axis(name).into_iter().flat_map(|axis| &axis.values).map(|(value, _)| value)
    }

    /// Each pair of a filter and a measure, with the filter's name.
    pub fn pairs(&self) -> Vec<(&str, Measure)> {
        let words = |name| self.values(name).filter_map(Value::word);
        let measures =
            words(MEASURE).filter_map(Measure::named).pad_using(1, |_| Measure::Accuracy);
        words(FILTER).unique().cartesian_product(measures.sorted().dedup().collect_vec()).collect()
    }

    /// The definition of this key for each of the sweep's filters and measures to which it applies.
    fn definitions(&self, name: &str, registry: &Registry) -> Vec<Parameter> {
        let pairs = self
            .pairs()
            .into_iter()
            .filter_map(|(filter, measure)| Some((registry.family(filter)?, measure)));
        pairs
            .flat_map(|(family, measure)| family.parameters_for(measure))
            .filter(|known| known.name == name)
            .collect()
    }
}

fn key_file_reading(source: &Source, table: &dyn TableLike) -> Result<filterbench_rows::Options> {
    let mut options = filterbench_rows::Options::default();
    for option in reading::ALL.iter().filter(|option| table.contains_key(option.key)) {
        let (key, span) = (option.key, Source::key_span(table, option.key));
        if !table.contains_key(KEY_FILE) {
            return Err(source.error(&span, format!("{key} needs a key_file")));
        }
        let text = match table.get(key).and_then(|item| item.as_bool()) {
            Some(is_on) => is_on.to_string(),
            None => source.single(table, key)?.map(|written| written.text).unwrap_or_default(),
        };
        (option.apply)(&mut options, &text)
            .map_err(|why| source.error(&span, format!("`{text}` will not do for {key}: {why}")))?;
    }
    Ok(options)
}

fn where_it_applies(parameter: &Parameter, registry: &Registry) -> String {
    let has_it = |own: &[Parameter]| own.iter().any(|own| own.name == parameter.name);
    let owners = registry.families().iter().filter(|family| has_it(&family.parameters));
    match owners.map(|family| family.name).join(", ") {
        owners if owners.is_empty() => {
            format!("it needs the measure {}", Measure::list(parameter.applies_to, " or "))
        }
        owners => format!("it is a parameter of {owners}"),
    }
}

/// The values that one written value or range stands for.
fn values(
    source: &Source,
    written: &Written,
    definitions: &[Parameter],
) -> Result<Vec<(Value, Span)>> {
    let Written { text, span } = written;
    let parameter = &definitions[0];
    if text.trim().is_empty() {
        return Err(source.error(span, format!("{} has an empty value", parameter.name)));
    }
    let values: Vec<Value> = match &parameter.domain {
        Domain::Text => vec![text.as_str().into()],
        Domain::Words(_) => {
            let words = definitions.iter().flat_map(|each| {
                if let Domain::Words(words) = &each.domain { &words[..] } else { &[] }
            });
            vec![words.copied().find(|word| loosely(word) == loosely(text)).unwrap_or(text).into()]
        }
        Domain::Counts(_) | Domain::Numbers(..) if text.contains(',') => {
            let failure = source.error(span, format!("{} has a comma in `{text}`", parameter.name));
            return Err(failure.help("write several values as a list, such as [2, 4], and one with no comma, such as 1000 or 0.5"));
        }
        Domain::Counts(_) if text.starts_with('0') && text.len() == 3 => {
            let failure = source.error(span, format!("{} has the value `{text}`", parameter.name));
            return Err(failure
                .help("commas separate values; write a large number as 1000000, 1_000_000 or 1M"));
        }
        Domain::Counts(_) | Domain::Numbers(..) => {
            let numbers = parse_numbers(text)
                .map_err(|message| source.error(span, format!("{}: {message}", parameter.name)))?;
            numbers.into_iter().map(Value::Number).collect()
        }
    };
    let Some(wrong) =
        values.iter().find(|value| !definitions.iter().any(|each| each.allows(value)))
    else {
        return Ok(values.into_iter().map(|value| (value, span.clone())).collect());
    };
    if let Domain::Words(words) = &parameter.domain {
        let failure = source.error(span, format!("unknown {} `{text}`", parameter.name));
        return Err(failure.suggest(text, words.iter().copied()));
    }
    let failure = source.error(span, parameter.complaint(wrong));
    Err(parameter
        .hint(text, wrong.number().unwrap_or(0.0))
        .into_iter()
        .fold(failure, Failure::help))
}
