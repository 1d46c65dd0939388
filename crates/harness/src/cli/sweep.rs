//! `filterbench sweep`: a flag for each of the registry's parameters, and for a chart.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches};

use super::run::{Options, run};
use crate::experiment::{Experiment, Flag, Section, Source};
use crate::failure::Result;
use crate::parameter::Domain;
use crate::registry::Registry;

pub const HELP: &str = "\
Each parameter takes values or inclusive ranges, separated by commas: 1k,1M  4..16  0.8..1+0.01  '1k..1M*10'
The sweep is their product.

Examples:
  filterbench sweep --filter bloom,cuckoo --fp-target 1%,0.1% --key-file ids.txt
  filterbench sweep --filter cuckoo --measure fill --bucket-size 2,4,8 --fingerprint-bits 4..16";

/// Each flag's place in an experiment file, its key and its help.
fn keys(registry: &Registry) -> Vec<(Section, &'static str, String)> {
    let parameters = registry.parameters().into_iter().map(|parameter| {
        let choices = match &parameter.domain {
            Domain::Words(words) => format!(": {}", words.join(", ")),
            _ => String::new(),
        };
        let default = parameter
            .default
            .as_ref()
            .map(|value| format!(" [default: {}]", parameter.unit().value(value)));
        let about = parameter.about[..1].to_uppercase() + &parameter.about[1..];
        (Section::Sweep, parameter.name, format!("{about}{choices}{}", default.unwrap_or_default()))
    });
    let others = [
        (Section::Top, "title", "The title of the report"),
        (Section::Top, "trials", "Trials of each configuration [default: 10]"),
        (Section::Top, "seed", "The seed of all keys and filters [default: 1]"),
        (Section::Chart, "x", "The parameter or metric on the x axis"),
        (Section::Chart, "y", "The parameter or metric on the y axis"),
        (Section::Chart, "series", "Parameters that get a line for each value"),
        (Section::Chart, "panels", "Parameters that get a panel for each value"),
    ];
    parameters.chain(others.map(|(section, key, help)| (section, key, help.into()))).collect()
}

pub fn arguments(registry: &Registry) -> Vec<Arg> {
    let argument = |(section, key, help): (Section, &'static str, String)| {
        let (heading, value) = match section {
            Section::Top => ("Options", "VALUE"),
            Section::Sweep => ("Parameters", "LIST"),
            Section::Chart => ("Chart (chosen from the parameters that vary, by default)", "NAME"),
        };
        let argument = Arg::new(key)
            .long(key.replace('_', "-"))
            .help(help)
            .help_heading(heading)
            .value_name(value);
        let argument = argument
            .action(ArgAction::Append)
            .allow_negative_numbers(true)
            .required(key == "filter");
        if key.contains('_') { argument.alias(key) } else { argument }
    };
    keys(registry).into_iter().map(argument).collect()
}

pub fn sweep(matches: &ArgMatches, options: &Options, registry: &Registry) -> Result<()> {
    let flags = keys(registry).into_iter().filter_map(|(section, key, _)| {
        let values = matches.get_many::<String>(key)?.flat_map(|value| {
            let is_whole = key == "title" || (key == "key_file" && Path::new(value).exists());
            if is_whole {
                vec![value.clone()]
            } else {
                value.split(',').map(String::from).collect()
            }
        });
        Some(Flag { section, key, values: values.collect() })
    });
    let experiment =
        Experiment::parse(Source::from_flags(flags.collect()), Path::new(""), registry)?;
    run(&experiment, |digest| format!("sweep-{}", &digest[..8]), options, registry)
}
