//! `report.html`: the findings, charts and tables of a run in one file that opens offline.

use std::io::{self, Write};

use askama::Template;

use super::comparison::comparisons;
use super::table::tables;
use super::text::Table;
use crate::chart::{Drawing, Picture, Spot};
use crate::folder::Manifest;
use crate::summary::{Finding, Summary, answers, findings};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: &'a str,
    answers: Vec<String>,
    notes: &'a [String],
    findings: Vec<Finding>,
    drawings: &'a [Drawing],
    tables: Vec<Table>,
    manifest: &'a Manifest,
    experiment: &'a str,
}

impl Page<'_> {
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

pub fn write(summary: &Summary<'_>, drawings: &[Drawing], out: &mut dyn Write) -> io::Result<()> {
    let run = summary.run;
    let page = Page {
        title: run.presentation.title.as_deref().unwrap_or("filterbench report"),
        answers: answers(summary),
        notes: &run.presentation.notes,
        findings: findings(summary),
        drawings,
        tables: comparisons(summary).into_iter().chain(tables(summary)).collect(),
        manifest: &run.manifest,
        experiment: run.source.text(),
    };
    page.write_into(out)
}
