//! Everything that is derived from a run's folder: its summary, charts, page and printed tables.

mod comparison;
pub mod diff;
mod page;
mod records;
mod table;
mod text;

use std::io::{self, Write};

pub use records::{Format, Record, print_records};
pub use table::measured;
pub use text::aligned;

use crate::chart::{self, Drawing};
use crate::failure::Result;
use crate::folder::{CHARTS, Folder, REPORT, SUMMARY, SWAP_TAILS};
use crate::summary::{Summary, answers, findings, swap_tail};

/// Writes the derived files, and returns any warnings about the charts.
pub fn write_files(folder: &Folder, summary: &Summary<'_>) -> Result<Vec<String>> {
    let (drawings, mut warnings) = chart::draw_all(summary)?;
    folder.write(SUMMARY, |out| summary.write_csv(out))?;
    if summary.run.configurations.iter().any(|configuration| !configuration.swaps.is_empty()) {
        folder.write(SWAP_TAILS, |out| swap_tail::write_csv(summary.run, out))?;
    }
    for Drawing { name, picture, .. } in &drawings {
        if folder.is_users_chart(&format!("{name}.svg")) {
            warnings.push(format!(
                "{CHARTS}/{name}.svg is a file of yours, so that chart is only in {REPORT}"
            ));
            continue;
        }
        folder
            .write(&format!("{CHARTS}/{name}.svg"), |out| out.write_all(picture.svg.as_bytes()))?;
    }
    // A chart that the experiment no longer asks for would show old data.
    folder
        .remove_charts_but(&Vec::from_iter(drawings.iter().map(|drawing| drawing.name.as_str())))?;
    folder.write(REPORT, |out| page::write(summary, &drawings, out))?;
    Ok(warnings)
}

pub fn print(summary: &Summary<'_>, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Csv => summary.write_csv(out),
        Format::Json => summary.write_json(out),
        Format::Table => {
            if let Some(title) = &summary.run.presentation.title {
                writeln!(out, "{}\n", title.replace(char::is_control, " "))?;
            }
            // The terminal gets the comparisons if there are any, else the full tables. The page has both.
            let tables = Some(comparison::comparisons(summary)).filter(|tables| !tables.is_empty());
            let tables = tables.unwrap_or_else(|| table::tables(summary));
            tables.iter().try_for_each(|table| writeln!(out, "{table}"))?;
            for paragraphs in [&answers(summary), &summary.run.presentation.notes] {
                for paragraph in paragraphs {
                    let paragraph = paragraph.replace(char::is_control, " ");
                    writeln!(
                        out,
                        "{}",
                        textwrap::fill(
                            &paragraph,
                            textwrap::Options::new(100).subsequent_indent("  ")
                        )
                    )?;
                }
                if !paragraphs.is_empty() {
                    writeln!(out)?;
                }
            }
            findings(summary).iter().try_for_each(|finding| {
                let label = if finding.is_warning { "warning: " } else { "" };
                writeln!(out, "{}", textwrap::fill(&format!("{label}{}", finding.text), 100))
            })
        }
    }
}
