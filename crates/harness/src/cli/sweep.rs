//! `filterbench sweep`: a flag for each of the registry's parameters, and for a chart.

use std::path::Path;

use clap::Arg;

use super::flags;
use crate::experiment::{Draft, Experiment, Given};
use crate::failure::Result;
use crate::grid::Grid;
use crate::registry::Registry;
use crate::run::{Options, run};
use crate::vocabulary::standard::FILTER;

pub const HELP: &str = "\
Each parameter takes values or inclusive ranges, separated by commas: 1k,1M  4..16  0.8..1+0.01  '1k..1M*10'
The sweep is their product.

Examples:
  filterbench sweep --filter bloom,cuckoo --fp-target 1%,0.1% --key-file ids.txt
  filterbench sweep --filter cuckoo --measure fill --bucket-size 2,4,8 --fingerprint-bits 4..16";

pub fn arguments(registry: &Registry) -> Vec<Arg> {
    let parameters = registry.parameters();
    let parameters =
        parameters.iter().map(|each| flags::parameter(each).required(each.name == FILTER));
    parameters
        .chain(flags::key_file_reading(registry))
        .chain(flags::top())
        .chain(flags::chart())
        .collect()
}

pub fn sweep(given: &Given, options: &Options, registry: &Registry) -> Result<()> {
    let mut draft = Draft::default();
    draft.flags(&given.top).table("sweep").flags(&given.sweep);
    if !given.chart.is_empty() {
        draft.table("chart").flags(&given.chart);
    }
    let experiment = Experiment::parse(draft.finish(), Path::new(""), registry)?;
    let grid = Grid::expand(&experiment, registry)?;
    run(&experiment, grid, |digest| format!("sweep-{}", &digest[..8]), options, registry)
}
