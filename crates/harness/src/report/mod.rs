//! Lays out a run's answer and its evidence: as files in its folder, and as printed text.

mod block;
mod comparison;
pub mod diff;
mod entrants;
mod files;
mod format;
mod latex;
mod main_rows;
mod markdown;
mod measures;
mod opening;
mod page;
mod table;
mod terminal;

use std::io::{self, Write};

pub use block::Block;
use entrants::Entrants;
pub use entrants::{AS_PLANNED, UNDER_STRESS, overload};
pub use files::write_files;
pub use format::Format;
use main_rows::RowLimit;
pub use table::{Kind, Table};

use crate::answer::Answer;
use crate::summary::Summary;

/// Prints a run. Programs get the summary.
pub fn print(
    summary: &Summary<'_>,
    answer: &Answer<'_>,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Csv => summary.write_csv(out),
        Format::Json => summary.write_json(out),
        _ => format.print(out, Vec::new, || document(answer, Some(summary), format)),
    }
}

/// The answer and its main evidence, to be printed. A plan that measures nothing has no summary.
pub fn document(answer: &Answer<'_>, summary: Option<&Summary<'_>>, format: Format) -> Vec<Block> {
    let mut blocks = Vec::from_iter(answer.question.clone().map(Block::Title));
    blocks.extend(opening::opening(answer));
    blocks.push(opening::findings(answer));
    let tables = |of: fn(&Summary<'_>, RowLimit) -> Vec<Table>| {
        Vec::from_iter(
            summary
                .into_iter()
                .flat_map(|summary| of(summary, format.row_limit()))
                .map(Block::Table),
        )
    };
    // The page has all of these.
    match (tables(comparison::comparisons), Entrants::of(&answer.cases)) {
        (comparisons, None) if comparisons.is_empty() => blocks.extend(tables(measures::tables)),
        (comparisons, Some(entrants)) if comparisons.is_empty() => {
            blocks.extend(entrants.in_full())
        }
        (comparisons, entrants) => {
            blocks.extend(comparisons);
            blocks.extend(entrants.and_then(|entrants| entrants.measured(true)).map(Block::Table));
        }
    }
    blocks.extend(opening::closing(answer));
    blocks
}
