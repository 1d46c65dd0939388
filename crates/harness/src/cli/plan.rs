//! The flags of `filterbench plan`, and the needs that they state.

use std::path::Path;

use clap::Arg;
use itertools::Itertools;

use super::flags;
use crate::experiment::Given;
use crate::failure::{Failure, Result};
use crate::keys::KeyFile;
use crate::plan::{self, Measuring, Needs};
use crate::registry::Registry;
use crate::run;
use crate::vocabulary::reading::Spelling;
use crate::vocabulary::standard::{CAPACITY, FP_TARGET, KEY_COLUMN, KEY_FILE};
use crate::vocabulary::{Command, parse_bytes, parse_nanoseconds, reading, standard};

pub const HELP: &str = "\
Examples:
  filterbench plan --capacity 200M --fp-target 0.1% --memory 384MiB --removes
  filterbench plan --capacity 1M --memory 2MiB --verify
  filterbench plan --key-file ids.txt --memory 2MiB --removes --stress
  filterbench plan --capacity 1M --fp-cost 50us";

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The keys that the filter must hold, such as 200M [default: the distinct keys of --key-file]
    #[arg(long = "capacity", value_name = "KEYS", required_unless_present = "key_file", allow_negative_numbers = true, value_parser = |text: &str| standard::named(CAPACITY).parse(text))]
    keys_held: Option<f64>,
    /// The highest false-positive rate, such as 0.1% [default: 1%, without --memory or --fp-cost]
    #[arg(long = "fp-target", alias = "fp_target", value_name = "RATE", allow_negative_numbers = true, value_parser = |text: &str| standard::named(FP_TARGET).parse(text))]
    highest_rate: Option<f64>,
    /// The most memory, such as 384MiB. Without --fp-target, find the lowest rate in it
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<(u64, bool)>,
    /// The filter must be able to remove keys
    #[arg(long)]
    removes: bool,
    /// What a false positive costs, such as 50us: measure, and rank by lookup time + rate x cost
    #[arg(long, value_name = "TIME", value_parser = parse_nanoseconds)]
    fp_cost: Option<f64>,
    /// The filters to choose from [default: all]
    #[arg(long = "filter", value_name = "LIST", value_delimiter = ',')]
    filters: Vec<String>,
    /// Measure the best configuration of each filter, and write a report
    #[arg(long)]
    verify: bool,
    /// As --verify, and also measure them under churn, and with 2% and 5% too many keys
    #[arg(long)]
    stress: bool,
    #[command(flatten)]
    pub run: run::Options,
}

/// The bytes, and whether the text has a unit.
fn memory(text: &str) -> Result<(u64, bool), String> {
    Ok((parse_bytes(text)?, text.trim_end().ends_with(char::is_alphabetic)))
}

pub fn arguments(registry: &Registry) -> Vec<Arg> {
    let parameters = registry.parameters();
    let workload = parameters.iter().filter(|each| each.is_flag_of(Command::Plan));
    let arguments =
        workload.map(|each| flags::parameter(each).value_name("VALUE")).chain(flags::top());
    let explained = arguments.map(|argument| match argument.get_id().as_str() {
        "trials" => {
            argument.help("Trials of each configuration [default: 10, down to 3 for large filters]")
        }
        _ => argument,
    });
    let measuring = explained.map(|argument| argument.help_heading("When measuring"));
    measuring.chain(flags::key_file_reading(registry)).collect()
}

fn distinct_keys(given: &Given) -> Result<u64> {
    let path = Path::new(given.get(KEY_FILE).map_or("", |flag| &flag.values[0]));
    let file = KeyFile::read(path, &given.reading()?);
    file.map(|file| file.len())
        .map_err(|cause| Spelling::KeyFileFlag.advise(Failure::reading(path, &cause), &cause))
}

pub fn plan(options: &Options, given: &Given, registry: &Registry) -> Result<()> {
    let filters = options.filters.iter().map(|name| Ok(registry.named(name)?.name));
    let filters: Vec<_> = filters.collect::<Result<_>>()?;
    let is_open = options.memory.is_none() && options.fp_cost.is_none();
    let needs = Needs {
        capacity: options.keys_held.map_or_else(|| distinct_keys(given), |keys| Ok(keys as u64))?,
        fp_target: options.highest_rate.or(is_open.then_some(standard::DEFAULT_FP_TARGET)),
        memory: options.memory.map(|(bytes, _)| bytes),
        memory_lacks_unit: options.memory.is_some_and(|(_, has_unit)| !has_unit),
        removes: options.removes,
        fp_cost: options.fp_cost,
        filters: if filters.is_empty() {
            registry.planned()
        } else {
            filters.into_iter().unique().collect()
        },
    };
    let measures = options.verify || options.stress || options.fp_cost.is_some();
    let unused =
        given.top.iter().chain(&given.sweep).map(|flag| flag.key).chain(options.run.first_given());
    let counts_keys = |key: &&str| {
        options.keys_held.is_none()
            && ([KEY_FILE, KEY_COLUMN].contains(key)
                || reading::ALL.iter().any(|option| option.key == *key))
    };
    if let Some(key) = unused.into_iter().find(|key| !measures && !counts_keys(key)) {
        let failure = Failure::input(format!(
            "--{} applies only to a plan that is measured",
            key.replace('_', "-")
        ));
        return Err(failure.help("add --verify"));
    }
    if let Some(flag) = given.sweep.iter().find(|flag| flag.values.len() > 1) {
        return Err(Failure::input(format!(
            "--{} takes one value in a plan",
            flag.key.replace('_', "-")
        )));
    }
    if let Some(file) = given.get(KEY_FILE).filter(|_| !measures) {
        run::announce_keys(&file.values[0], !given.lacks(KEY_COLUMN), needs.capacity);
    }
    let measuring = measures.then_some(Measuring { given, stress: options.stress });
    plan::plan(&needs, measuring, &options.run, registry)
}
