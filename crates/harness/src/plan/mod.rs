//! `filterbench plan`: lists the filters that meet a user's needs, and measures the best of them.

mod candidate;
mod experiment;
mod listing;
mod measured;
mod nearest;
mod needs;
mod ranges;
mod verify;

use itertools::Itertools;
use nearest::nearest;
pub use needs::Needs;
pub use ranges::memory_ranges;
pub use verify::Measuring;

use crate::console::print;
use crate::failure::{Failure, Result};
use crate::registry::Registry;
use crate::run;

pub fn plan(
    needs: &Needs,
    measuring: Option<Measuring<'_>>,
    options: &run::Options,
    registry: &Registry,
) -> Result<()> {
    let frontier = needs.frontier(registry);
    if frontier.is_empty() {
        let (why, ways) = nearest(needs, registry);
        let failure = Failure::at_run_time(format!("nothing can fit {needs}: {why}"));
        print(|out| listing::write(needs, &[], options.format, out))?;
        return Err(ways.into_iter().fold(failure, Failure::help));
    }
    if let Some(measuring) = measuring {
        return verify::verify(needs, &frontier, &measuring, options, registry);
    }
    let entries = frontier.iter().map(|candidate| listing::Entry { candidate, measured: None });
    print(|out| listing::write(needs, &entries.collect_vec(), options.format, out))
}
