//! `report.html`: the findings, charts and tables of a run in one file that opens offline.

use std::io::{self, Write};

use askama::Template;
use itertools::Itertools;

use super::table::{Table, tables};
use crate::chart::Drawing;
use crate::folder::Manifest;
use crate::parameter::bytes;
use crate::summary::{Finding, Summary, findings};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: &'a str,
    findings: Vec<Finding>,
    drawings: &'a [Drawing],
    tables: Vec<Table>,
    manifest: &'a Manifest,
    caches: String,
    experiment: &'a str,
}

pub fn write(summary: &Summary<'_>, drawings: &[Drawing], out: &mut dyn Write) -> io::Result<()> {
    let run = summary.run;
    let page = Page {
        title: run.presentation.title.as_deref().unwrap_or("filterbench report"),
        findings: findings(summary),
        drawings,
        tables: tables(summary),
        manifest: &run.manifest,
        caches: run
            .manifest
            .machine
            .caches
            .iter()
            .map(|cache| format!("L{} {}", cache.level, bytes(cache.bytes)))
            .join(", "),
        experiment: run.source.text(),
    };
    page.write_into(out)
}
