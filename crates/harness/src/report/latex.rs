//! Lays a document's tables out as LaTeX floats that need no package. Its prose becomes comments.

use std::io::{self, Write};

use itertools::Itertools;

use super::block::{Block, on_one_line, spans};
use super::table::{Column, Kind, Table};

/// The letters of `\footnotesize` that fit in a column of 3.33 inches, and across two of them.
const ONE_COLUMN: usize = 58;
const TWO_COLUMNS: usize = 120;
/// The space between two columns, in letters.
const GAP: usize = 2;
/// Prose that is longer than this is broken into lines.
const PROSE: usize = 30;

pub fn write(blocks: &[Block], out: &mut dyn Write) -> io::Result<()> {
    let mut title = "";
    for block in blocks {
        let comments = match block {
            Block::Table(each) => {
                write!(out, "{}", table(each, std::mem::take(&mut title)))?;
                continue;
            }
            Block::Title(text) => {
                title = text;
                continue;
            }
            Block::Failure(text) | Block::Warning(text) | Block::Paragraph(text) => vec![text],
            Block::List(items) => items
                .iter()
                .flat_map(|item| [&item.text].into_iter().chain(&item.details).chain(&item.rust))
                .collect(),
        };
        comments.into_iter().try_for_each(|text| writeln!(out, "% {}", prose(text)))?;
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '`' => "\\textasciigrave{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '"' => "\\texttt{\\char34}".into(),
        '±' => "$\\pm$".into(),
        '≤' => "$\\leq$".into(),
        '≥' => "$\\geq$".into(),
        '≈' => "$\\approx$".into(),
        'µ' => "$\\mu$".into(),
        _ => letter.into(),
    };
    // Two hyphens would join into a dash. A row that starts with `[` or `*` would be taken for an option of `\\`.
    let text = String::from_iter(on_one_line(text).chars().map(escape))
        .replace("--", "-{}-")
        .replace("--", "-{}-");
    if text.starts_with(['[', '*']) { format!("{{}}{text}") } else { text }
}

fn prose(text: &str) -> String {
    let piece = |(is_code, piece)| {
        if is_code { format!("\\texttt{{{}}}", escaped(piece)) } else { escaped(piece) }
    };
    spans(text).into_iter().map(piece).collect()
}

fn letters(column: &Column) -> usize {
    column
        .cells
        .iter()
        .map(|cell| &cell.text)
        .chain([&column.name])
        .map(|text| text.chars().count())
        .max()
        .unwrap_or(0)
}

fn width(column: &Column) -> usize {
    GAP + if column.kind == Kind::Prose { letters(column).min(PROSE) } else { letters(column) }
}

fn table(table: &Table, title: &str) -> String {
    let sentence =
        |text: &str| escaped(text) + if text.ends_with(['.', '?', '!']) { "" } else { "." };
    let headings =
        [title, &table.heading].into_iter().filter(|text| !text.is_empty()).map(sentence);
    let caption = headings.chain(table.notes.iter().map(|note| prose(note))).join(" ");
    let is_narrow = table.columns.iter().map(width).sum::<usize>() <= ONE_COLUMN;
    let float = if is_narrow { "table" } else { "table*" };
    let parts = table.split(TWO_COLUMNS, width).into_iter().map(tabular).join("\n\\medskip\n");
    format!(
        "\\begin{{{float}}}\n\\centering\n\\caption{{{caption}}}\n\\smallskip\\footnotesize\\renewcommand{{\\arraystretch}}{{1.15}}\\setlength{{\\tabcolsep}}{{4pt}}\n{parts}\\end{{{float}}}\n"
    )
}

fn tabular(columns: Vec<Column>) -> String {
    let alignment = |column: &Column| match column.kind {
        Kind::Figures | Kind::Companion => "r".into(),
        Kind::Prose if letters(column) > PROSE => format!("p{{{}em}}", PROSE / 2),
        Kind::Label | Kind::Prose => String::from("l"),
    };
    let line =
        |cells: Vec<&str>| format!("{} \\\\\n", cells.into_iter().map(escaped).format(" & "));
    let header = line(columns.iter().map(|column| column.name.as_str()).collect());
    let part = Table { heading: String::new(), notes: Vec::new(), columns };
    let rows = part.rows().map(|row| line(row.iter().map(|cell| cell.text.as_str()).collect()));
    format!(
        "\\begin{{tabular}}{{{}}}\n\\hline\n{header}\\hline\n{}\\hline\n\\end{{tabular}}\n",
        part.columns.iter().map(alignment).format(""),
        rows.format("")
    )
}
