//! Lays a document out for a terminal.

use std::io::{self, Write};

use itertools::Itertools;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use super::block::{Block, Item, on_one_line};
use super::table::{Column, Kind, Table};

const WIDTH: usize = 100;
const GAP: usize = 2;
/// Prose is not broken into lines narrower than this.
const LEAST_PROSE: usize = 19;

pub fn write(blocks: &[Block], out: &mut dyn Write) -> io::Result<()> {
    let text = |block: &Block| match block {
        Block::Title(text) | Block::Paragraph(text) => filled(text, "", ""),
        Block::Failure(text) => filled(text, "", "  "),
        Block::Warning(text) => filled(text, "warning: ", "  "),
        Block::List(items) => items.iter().map(item).join("\n"),
        Block::Table(each) => table(each),
    };
    let texts = blocks.iter().map(text).filter(|text| !text.is_empty()).collect_vec();
    if texts.is_empty() { Ok(()) } else { writeln!(out, "{}", texts.join("\n\n")) }
}

/// Names such as `split-block` stay whole.
fn options<'a>(width: usize) -> Options<'a> {
    Options::new(width).word_splitter(WordSplitter::NoHyphenation)
}

fn filled(text: &str, first: &str, further: &str) -> String {
    textwrap::fill(
        &on_one_line(text),
        options(WIDTH).initial_indent(first).subsequent_indent(further),
    )
}

fn item(Item { text, details, rust }: &Item) -> String {
    let details = details.iter().map(|detail| filled(detail, "  - ", "    "));
    // Rust may be broken before any call.
    let rust = rust
        .iter()
        .map(|rust| filled(&rust.replace(").", ") ."), "    ", "        ").replace(") .", ")."));
    [filled(text, "", "  ")].into_iter().chain(details).chain(rust).join("\n")
}

fn table(table: &Table) -> String {
    let heading = Some(filled(&table.heading, "", "")).filter(|heading| !heading.is_empty());
    let table = &with_fitting_header(table);
    let parts =
        table.split(WIDTH + GAP, |column| least_width(column) + GAP).into_iter().map(aligned);
    let notes = table.notes.iter().map(|note| format!("\n{}", filled(note, "", "")));
    heading.into_iter().chain(parts).join("\n\n") + &String::from_iter(notes)
}

/// If the table is too wide, breaks each name that is wider than its cells into lines, at its underscores.
fn with_fitting_header(table: &Table) -> Table {
    let mut table = table.clone();
    if table.columns.iter().map(|column| natural_width(column) + GAP).sum::<usize>() > WIDTH + GAP {
        for column in &mut table.columns {
            let is_wider = column.cells.iter().all(|cell| cell.text.len() < column.name.len());
            if column.name.len() > 9 && is_wider {
                column.name = column.name.replace('_', "_\n").replace("per_\n", "per_");
            }
        }
    }
    table
}

fn natural_width(column: &Column) -> usize {
    let cells = column.cells.iter().map(|cell| cell.text.as_str());
    column.name.lines().chain(cells).map(display_width).max().unwrap_or(0)
}

fn least_width(column: &Column) -> usize {
    natural_width(column).min(if column.kind == Kind::Prose { LEAST_PROSE } else { WIDTH / 2 })
}

/// Aligned columns, with a rule under the header. The room that is left goes to those that are broken into lines.
fn aligned(columns: Vec<Column>) -> String {
    let natural = columns.iter().map(natural_width).collect_vec();
    let mut widths = columns.iter().map(least_width).collect_vec();
    for _ in widths.iter().map(|width| width + GAP).sum()..WIDTH + GAP {
        let narrowest =
            (0..widths.len()).filter(|&at| widths[at] < natural[at]).min_by_key(|&at| widths[at]);
        narrowest.into_iter().for_each(|at| widths[at] += 1);
    }
    let header = columns.iter().map(|column| &column.name).collect_vec();
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(&header);
    for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
        let cells = columns.iter().zip(&widths);
        table.add_row(
            cells.map(|(column, &width)| textwrap::fill(&column.cells[row].text, options(width))),
        );
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, GAP as u16)));
    let mut lines = table.trim_fmt().lines().map(String::from).collect_vec();
    let width = lines.iter().map(|line| display_width(line)).max().unwrap_or(0);
    let header_lines = header.iter().map(|name| name.lines().count()).max().unwrap_or(0);
    lines.insert(header_lines.min(lines.len()), "-".repeat(width));
    lines.join("\n")
}
