//! `filterbench plan`: lists the filters that meet a user's needs, and measures the best of them.

mod experiment;
mod nearest;
mod needs;
mod records;
mod verify;

use itertools::Itertools;
use nearest::nearest;
pub use needs::Needs;
use records::records;
pub use verify::Measuring;

use crate::answer::{Answer, Case};
use crate::console::print;
use crate::failure::{Failure, Result};
use crate::registry::Registry;
use crate::report::{self, Block};
use crate::run;
use crate::shapes::Candidate;

const NEXT_STEP: &str = "Add --verify to measure rates and speeds, and to get a page to send; --stress adds churn and overload.";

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
        print(|out| options.format.print(out, Vec::new, Vec::new))?;
        return Err(ways.into_iter().fold(failure, Failure::help));
    }
    if let Some(measuring) = measuring {
        return verify::verify(needs, &frontier, &measuring, options, registry);
    }
    let profiles = frontier.iter().map(Candidate::profile).collect_vec();
    let answer = Answer::from_models(needs.question(), Case::from_models(needs.aim(), &profiles));
    let blocks = || {
        let mut blocks = report::document(&answer, None, options.format);
        blocks.push(Block::Paragraph(NEXT_STEP.into()));
        blocks
    };
    print(|out| options.format.print(out, || records(&answer), blocks))
}
