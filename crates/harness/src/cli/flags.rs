//! A flag for each key of an experiment, for the commands that build an experiment from their flags.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches};

use crate::experiment::{Flag, Given};
use crate::failure::{Failure, Result};
use crate::registry::Registry;
use crate::vocabulary::reading::ReadingOption;
use crate::vocabulary::standard::{KEY_COLUMN, KEY_FILE};
use crate::vocabulary::{ChartKind, Domain, Parameter, capitalised, reading};

const TOP: [(&str, &str); 3] = [
    ("title", "The title of the report"),
    ("trials", "Trials of each configuration [default: 10]"),
    ("seed", "The seed of all keys and filters [default: 1]"),
];

const CHART: [(&str, &str); 6] = [
    ("x", "The parameter or metric on the x axis"),
    ("y", "The parameter or metric on the y axis"),
    ("z", "The metric that colours a heat map of x and y"),
    ("series", "Parameters that get a line for each value"),
    ("panels", "Parameters that get a panel for each value"),
    ("kind", "The kind of chart"),
];

fn argument(key: &'static str, help: String, heading: &'static str, value: &'static str) -> Arg {
    let argument = Arg::new(key).long(key.replace('_', "-")).help(help).help_heading(heading);
    let argument =
        argument.value_name(value).action(ArgAction::Append).allow_negative_numbers(true);
    if key.contains('_') { argument.alias(key) } else { argument }
}

/// The flags for the keys above the first `[[sweep]]`.
pub fn top() -> [Arg; 3] {
    TOP.map(|(key, help)| argument(key, help.into(), "Options", "VALUE"))
}

pub fn chart() -> [Arg; 6] {
    let kinds = Vec::from_iter(ChartKind::ALL.iter().map(|kind| kind.traits().name)).join(", ");
    let heading = "Chart (chosen from the parameters that vary, by default)";
    CHART.map(|(key, help)| {
        argument(
            key,
            if key == "kind" { format!("{help}: {kinds}") } else { help.into() },
            heading,
            "NAME",
        )
    })
}

pub fn parameter(parameter: &Parameter) -> Arg {
    let mut help = capitalised(parameter.about);
    if let Domain::Words(words) = &parameter.domain {
        help += &format!(": {}", words.join(", "));
    }
    if let Some(value) = &parameter.default {
        help += &format!(" [default: {}]", parameter.unit().value(value));
    }
    argument(parameter.name, help, "Parameters", "LIST")
}

fn reading_argument(option: &ReadingOption, heading: &'static str) -> Arg {
    let argument = Arg::new(option.key).help(option.about).help_heading(heading);
    match option.value {
        Some(value) => argument.value_name(value),
        None => argument.action(ArgAction::Set).num_args(0).default_missing_value("true"),
    }
}

/// The flags that say how `dedup` parses its files.
pub fn reading() -> impl Iterator<Item = Arg> {
    reading::ALL
        .iter()
        .map(|option| reading_argument(option, "How the files are read").long(option.flag()))
}

/// The flags for parsing key files. `dedup`'s names are aliases, unless a parameter has the same name.
pub fn key_file_reading(registry: &Registry) -> impl Iterator<Item = Arg> {
    let taken =
        Vec::from_iter(registry.parameters().iter().map(|each| each.name.replace('_', "-")));
    reading::ALL.iter().map(move |option| {
        let argument =
            reading_argument(option, "How the key file is read").long(option.key.replace('_', "-"));
        argument.aliases(Some(option.flag()).filter(|flag| !taken.contains(flag)))
    })
}

/// Refuses `--capacity 1,500`, which is either one size or two.
fn check_commas(parameter: &Parameter, list: &str) -> Result<()> {
    const LEAST_SIZE_LIMIT: u64 = 1 << 32;
    let is_size =
        matches!(&parameter.domain, Domain::Counts(range) if *range.end() >= LEAST_SIZE_LIMIT);
    let is_group = |(position, part): (usize, &str)| {
        part.bytes().all(|byte| byte.is_ascii_digit())
            && (part.len() == 3 || (position == 0 && (1..3).contains(&part.len())))
    };
    if !is_size || !list.contains(',') || !list.split(',').enumerate().all(is_group) {
        return Ok(());
    }
    let flag = format!("--{}", parameter.name.replace('_', "-"));
    Err(Failure::input(format!(
        "{flag} {list} could be one number or several, since commas separate values"
    ))
    .help(format!("for one, write {}", list.replace(',', "")))
    .help(format!("for several, write {flag} {}", list.replace(',', &format!(" {flag} ")))))
}

pub fn given(matches: &ArgMatches, registry: &Registry) -> Result<Given> {
    let typed = |key| matches.try_get_many::<String>(key).ok().flatten();
    let parameters = registry.parameters();
    for parameter in &parameters {
        typed(parameter.name)
            .into_iter()
            .flatten()
            .try_for_each(|list| check_commas(parameter, list))?;
    }
    let flag = |key: &'static str| {
        let is_one_value = |value: &str| {
            key == "title"
                || key == "key_separator"
                || (key == KEY_FILE && Path::new(value).exists())
        };
        let values = typed(key)?.flat_map(|value| match is_one_value(value) {
            true => vec![value.clone()],
            false => value.split(',').map(String::from).collect(),
        });
        let values = Vec::from_iter(values);
        // Several columns make one key, as they do in `dedup`.
        Some(Flag { key, values: if key == KEY_COLUMN { vec![values.join(",")] } else { values } })
    };
    let sweep_keys =
        parameters.iter().map(|each| each.name).chain(reading::ALL.map(|option| option.key));
    Ok(Given {
        top: TOP.iter().filter_map(|(key, _)| flag(key)).collect(),
        sweep: sweep_keys.filter_map(flag).collect(),
        chart: CHART.iter().filter_map(|(key, _)| flag(key)).collect(),
    })
}
