//! A flag for each key of an experiment, for the commands that write their own.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches};

use crate::experiment::Flag;
use crate::parameter::{Domain, Parameter};
use crate::registry::Registry;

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
    ("kind", "line, scatter, bar, heatmap, frontier or winners"),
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
    let heading = "Chart (chosen from the parameters that vary, by default)";
    CHART.map(|(key, help)| argument(key, help.into(), heading, "NAME"))
}

pub fn parameter(parameter: &Parameter) -> Arg {
    let mut help = parameter.about[..1].to_uppercase() + &parameter.about[1..];
    if let Domain::Words(words) = &parameter.domain {
        help += &format!(": {}", words.join(", "));
    }
    if let Some(value) = &parameter.default {
        help += &format!(" [default: {}]", parameter.unit().value(value));
    }
    argument(parameter.name, help, "Parameters", "LIST")
}

/// The flags that were given, by their place in an experiment.
pub struct Given {
    pub top: Vec<Flag>,
    pub sweep: Vec<Flag>,
    pub chart: Vec<Flag>,
}

impl Given {
    pub fn read(matches: &ArgMatches, registry: &Registry) -> Self {
        let flag = |key: &'static str| {
            let values = matches.try_get_many::<String>(key).ok()??.flat_map(|value| {
                match key == "title" || (key == "key_file" && Path::new(value).exists()) {
                    true => vec![value.clone()],
                    false => value.split(',').map(String::from).collect(),
                }
            });
            Some(Flag { key, values: values.collect() })
        };
        Self {
            top: TOP.iter().filter_map(|(key, _)| flag(key)).collect(),
            sweep: registry.parameters().iter().filter_map(|each| flag(each.name)).collect(),
            chart: CHART.iter().filter_map(|(key, _)| flag(key)).collect(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Flag> {
        self.top.iter().chain(&self.sweep).find(|flag| flag.key == key)
    }

    pub fn lacks(&self, key: &str) -> bool {
        self.get(key).is_none()
    }

    pub fn sweep_without<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a Flag> {
        self.sweep.iter().filter(|flag| !keys.contains(&flag.key))
    }
}
