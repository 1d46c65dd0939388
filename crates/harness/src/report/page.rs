//! `report.html`: a run's answer, charts, tables and numbers, in one file that opens offline.

use std::io::{self, Write};

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::block::{Block, spans};
use super::comparison::comparisons;
use super::entrants::Entrants;
use super::main_rows::RowLimit;
use super::{measures, opening};
use crate::answer::Answer;
use crate::chart::{Drawing, Picture, Spot};
use crate::folder::Manifest;
use crate::registry::Registry;
use crate::summary::Summary;

const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = include_str!("../../templates/report.js");
/// A summary with more rows, at about 130 bytes each, would make the page too large to send.
const MOST_CSV_ROWS: usize = 100_000;
/// A chart gives way to its narrow form before its text would shrink below this share of its size.
const LEAST_SCALE: f64 = 0.85;
/// The page's padding, and a scroll bar.
const PAGE_MARGINS: f64 = 48.0;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: &'a str,
    opening: Vec<Block>,
    findings: Vec<Block>,
    /// Each filter's name, and what it is.
    filters: Vec<(&'a str, &'a str)>,
    drawings: &'a [Drawing],
    tables: Vec<Block>,
    checks: Vec<Block>,
    csv: Option<String>,
    manifest: &'a Manifest,
    experiment: &'a str,
}

impl Page<'_> {
    /// The digest by which the page's policy allows its own script, and no other.
    fn script_digest() -> String {
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    }

    /// A link's target that holds a whole file.
    fn data_url(media_type: &str, text: &str) -> String {
        format!("data:{media_type};charset=utf-8;base64,{}", BASE64_STANDARD.encode(text))
    }

    /// The width of the window below which a chart is shown in its narrow form.
    fn breakpoint(picture: &Picture) -> f64 {
        (LEAST_SCALE * picture.size.0 + PAGE_MARGINS).round()
    }

    /// The CSS classes that open a spot's tooltip towards the picture's middle, and the spot's position.
    fn place(picture: &Picture, spot: &Spot) -> (String, String) {
        let percent = |(x, y): (f64, f64)| (100.0 * x / picture.size.0, 100.0 * y / picture.size.1);
        let ((x, y), (width, height)) = (percent(spot.centre), percent(spot.size));
        let classes = [(x > 50.0, " west"), (y > 50.0, " north")].into_iter().filter(|(is, _)| *is);
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        (
            classes.map(|(_, class)| class).collect(),
            format!("left:{left:.1}%;top:{top:.1}%;width:{width:.1}%;height:{height:.1}%"),
        )
    }
}

pub fn write(
    summary: &Summary<'_>,
    answer: &Answer<'_>,
    drawings: &[Drawing],
    out: &mut dyn Write,
) -> io::Result<()> {
    let (run, limit) = (summary.run, RowLimit::SCROLLING);
    let mut tables = Vec::from_iter(comparisons(summary, limit).into_iter().map(Block::Table));
    tables.extend(Entrants::of(&answer.cases).into_iter().flat_map(|entrants| entrants.in_full()));
    tables.extend(measures::tables(summary, limit).into_iter().map(Block::Table));
    let mut csv = Vec::new();
    if summary.rows.len() <= MOST_CSV_ROWS {
        summary.write_csv(&mut csv)?;
    }
    // A folder need not say what its filters are.
    let built_in = Registry::built_in();
    let about = |filter| {
        run.manifest
            .about
            .get(filter)
            .map(String::as_str)
            .or(built_in.family(filter).map(|family| family.about))
    };
    let filters = run.configurations.iter().map(|each| each.settings.filter()).dedup();
    let page = Page {
        title: answer.question.as_deref().unwrap_or("filterbench report"),
        opening: opening::opening(answer),
        findings: vec![opening::findings(answer)],
        filters: filters.filter_map(|filter| Some((filter, about(filter)?))).collect(),
        drawings,
        tables,
        checks: opening::closing(answer),
        csv: String::from_utf8(csv).ok().filter(|csv| !csv.is_empty()),
        manifest: &run.manifest,
        experiment: run.source.text(),
    };
    page.write_into(out)
}
