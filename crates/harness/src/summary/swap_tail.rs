//! The distribution of swaps in one insert, and how it changes with the load.

use std::io::{self, Write};

use itertools::Itertools;

use crate::folder::{Configuration, Run, late_fractions};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tail {
    pub inserts: u64,
    pub median: u32,
    pub p99: u32,
    pub worst: u32,
}

impl Tail {
    /// From entries of a [`Swaps`](crate::folder::Swaps) histogram, if there are any.
    pub fn of(entries: impl Iterator<Item = (u8, u32, u64)>) -> Option<Self> {
        let mut inserts = 0_u64;
        let running = entries.sorted_by_key(|&(_, swaps, _)| swaps).map(|(_, swaps, count)| {
            inserts = inserts.saturating_add(count);
            (swaps, inserts)
        });
        let running: Vec<_> = running.collect();
        let percentile = |percent: u128| {
            let is_enough = |&&(_, so_far): &&(u32, u64)| {
                100 * u128::from(so_far) >= percent * u128::from(inserts)
            };
            running.iter().find(is_enough).map(|&(swaps, _)| swaps)
        };
        Some(Self {
            inserts,
            median: percentile(50)?,
            p99: percentile(99)?,
            worst: percentile(100)?,
        })
    }
}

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

#[test]
fn percentiles_are_the_least_swaps_that_cover_their_share() {
    let tail = Tail::of([(9, 7, 1), (8, 0, 50), (9, 3, 48), (8, 400, 1)].into_iter());
    assert_eq!(tail, Some(Tail { inserts: 100, median: 0, p99: 7, worst: 400 }));
}
