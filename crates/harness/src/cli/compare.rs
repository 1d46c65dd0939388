//! The flags of `filterbench compare`.

use clap::Arg;

use super::flags;
use crate::compare::{TARGETS, TRIALS};
use crate::registry::Registry;
use crate::vocabulary::Command;
use crate::vocabulary::standard::{BITS_BUDGET, FILTER, FP_TARGET};

pub const HELP: &str = "\
Each filter enters in its best shape, unless a flag sets that, and is set against the first. Parameters take lists and ranges, as in `filterbench sweep`.

Examples:
  filterbench compare --capacity 1M --fp-target 1%,0.1%
  filterbench compare --filter bloom,cuckoo --key-file ids.txt --api single";

pub fn arguments(registry: &Registry) -> Vec<Arg> {
    let parameters = registry.parameters();
    let arguments = parameters
        .iter()
        .filter(|each| each.is_flag_of(Command::Compare))
        .map(flags::parameter)
        .chain(flags::top());
    let explained = arguments.map(|argument| match argument.get_id().as_str() {
        FILTER => {
            argument.help(format!("The filters [default: {}]", registry.compared().join(",")))
        }
        FP_TARGET => {
            argument.help(format!("The rates to compare at [default: {}]", TARGETS.join(",")))
        }
        BITS_BUDGET => argument.help(
            "The bits per key to compare in [default: what the first filter needs for each rate]",
        ),
        "trials" => argument.help(format!("Trials of each configuration [default: {TRIALS}]")),
        name if parameters.iter().any(|each| {
            each.name == name
                && each.planned.iter().any(|value| Some(value) != each.default.as_ref())
        }) =>
        {
            let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
            argument.help(format!(
                "{} [default: the best for each filter]",
                help.split(" [").next().unwrap_or_default()
            ))
        }
        _ => argument,
    });
    explained.chain(flags::key_file_reading(registry)).collect()
}
