//! The distribution of swaps in one insert, and how it changes with the load.

use std::io::{self, Write};

use itertools::Itertools;

use crate::folder::{Configuration, Run, late_fractions};
use crate::vocabulary::Tail;

/// The tail at each percent of load, with the load at which that percent starts.
pub fn by_load(configuration: &Configuration) -> Vec<(f64, Tail)> {
    let percents = configuration.swaps.iter().chunk_by(|&(percent, _, _)| percent);
    percents
        .into_iter()
        .filter_map(|(percent, entries)| Some((f64::from(percent) / 100.0, Tail::of(entries)?)))
        .collect()
}

/// Writes `swaps-by-load.csv`.
pub fn write_csv(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let names = run.configurations[0].settings.names().iter().map(String::as_str);
    csv.write_record(names.chain(["load_factor", "inserts", "median", "p99", "worst"]))?;
    let fractions = late_fractions(&run.configurations);
    for configuration in &run.configurations {
        let cells: Vec<_> = configuration.settings.cells(&fractions).collect();
        for (load, tail) in by_load(configuration) {
            csv.serialize((&cells, load, tail.inserts, tail.median, tail.p99, tail.worst))?;
        }
    }
    csv.flush()
}
