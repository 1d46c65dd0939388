//! Writes the files that are derived from a run's trials.

use serde::Serialize;

use super::page;
use crate::answer::Answer;
use crate::chart::{self, Drawing, Pdf};
use crate::failure::Result;
use crate::folder::{ANSWER, CHARTS, Folder, REPORT, SUMMARY, SWAP_TAILS, signature};
use crate::summary::{Summary, swap_tail};

#[derive(Serialize)]
struct Signed<'a> {
    #[serde(flatten)]
    answer: &'a Answer<'a>,
    signature: String,
}

/// Writes the derived files, and returns any warnings about them. Every chart gets a PDF `with_pdf`. Without
/// that, only one that has a PDF already, which would otherwise show old data.
pub fn write_files(
    folder: &Folder,
    summary: &Summary<'_>,
    answer: &Answer<'_>,
    with_pdf: bool,
) -> Result<Vec<String>> {
    let (drawings, mut warnings) = chart::draw_all(summary)?;
    folder.write(SUMMARY, |out| summary.write_csv(out))?;
    if summary.run.configurations.iter().any(|configuration| !configuration.swaps.is_empty()) {
        folder.write(SWAP_TAILS, |out| swap_tail::write_csv(summary.run, out))?;
    }
    folder.write(REPORT, |out| page::write(summary, answer, &drawings, out))?;

    let mut write_unless_users = |name: &str, bytes: &[u8]| {
        if folder.is_users(name) {
            warnings.push(format!(
                "{name} is a file of yours, so it is left as it is; {REPORT} has what it would hold"
            ));
            return Ok(());
        }
        folder.write(name, |out| out.write_all(bytes))
    };
    let json = serde_json::to_string_pretty(&Signed { answer, signature: signature(ANSWER) });
    write_unless_users(ANSWER, (json.expect("the keys of its maps are text") + "\n").as_bytes())?;
    let (mut kept, mut converter) = (Vec::new(), None);
    for Drawing { name, picture, .. } in &drawings {
        let [svg, pdf] = ["svg", "pdf"].map(|extension| format!("{name}.{extension}"));
        write_unless_users(&format!("{CHARTS}/{svg}"), picture.svg.as_bytes())?;
        let path = format!("{CHARTS}/{pdf}");
        if with_pdf || (folder.path().join(&path).exists() && !folder.is_users(&path)) {
            let pdf_maker = converter.take().map_or_else(Pdf::new, Ok)?;
            write_unless_users(&path, &converter.insert(pdf_maker).convert(picture, &pdf)?)?;
        }
        kept.extend([svg, pdf]);
    }
    // A chart that the experiment no longer asks for would show old data.
    folder.remove_charts_but(&kept)?;
    Ok(warnings)
}
