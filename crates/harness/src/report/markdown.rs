//! Lays a document out as Markdown, with GitHub's tables.

use std::io::{self, Write};

use itertools::Itertools;

use super::block::{Block, Item, on_one_line, spans};
use super::table::Table;

pub fn write(blocks: &[Block], out: &mut dyn Write) -> io::Result<()> {
    let text = |block: &Block| match block {
        Block::Title(text) => format!("# {}", escaped(text)),
        Block::Failure(text) => format!("> {}", prose(text)),
        Block::Warning(text) => format!("**Warning:** {}", prose(text)),
        Block::Paragraph(text) => prose(text),
        Block::List(items) => items.iter().map(item).join("\n"),
        Block::Table(each) => table(each),
    };
    writeln!(out, "{}", blocks.iter().map(text).filter(|text| !text.is_empty()).format("\n\n"))
}

/// Text that no Markdown reader takes for markup. An underscore within a word is none.
fn escaped(text: &str) -> String {
    let letters = on_one_line(text).chars().collect_vec();
    let is_in_word = |at: usize| {
        [at.wrapping_sub(1), at + 1]
            .iter()
            .all(|&at| letters.get(at).is_some_and(|letter| letter.is_alphanumeric()))
    };
    let escape = |(at, &letter): (usize, &char)| match letter {
        '_' if is_in_word(at) => letter.into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' => {
            format!("\\{letter}")
        }
        _ => String::from(letter),
    };
    letters.iter().enumerate().map(escape).collect()
}

/// Text with its code, for the start of a line, where "-" or "1." would open a list.
fn prose(text: &str) -> String {
    let text = on_one_line(text);
    let piece = |(is_code, piece)| if is_code { format!("`{piece}`") } else { escaped(piece) };
    let mut line = String::from_iter(spans(text.trim()).into_iter().map(piece));
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    if line[digits..].starts_with(if digits == 0 { ['-', '+'] } else { ['.', ')'] }) {
        line.insert(digits, '\\');
    }
    line
}

fn item(Item { text, details, rust }: &Item) -> String {
    let details = details.iter().map(|detail| format!("  - {}", prose(detail)));
    let rust = rust.iter().map(|rust| format!("  ```rust\n  {}\n  ```", on_one_line(rust)));
    [format!("- {}", prose(text))].into_iter().chain(details).chain(rust).join("\n")
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<&str>| format!("| {} |", cells.into_iter().map(escaped).format(" | "));
    let header = line(table.columns.iter().map(|column| column.name.as_str()).collect());
    let rule =
        table.columns.iter().map(|column| if column.holds_figures() { "--:|" } else { "---|" });
    let rows = table.rows().map(|row| line(row.iter().map(|cell| cell.text.as_str()).collect()));
    let grid = [header, format!("|{}", rule.format(""))].into_iter().chain(rows).join("\n");
    let heading = (!table.heading.is_empty()).then(|| format!("## {}", escaped(&table.heading)));
    heading.into_iter().chain([grid]).chain(table.notes.iter().map(|note| prose(note))).join("\n\n")
}
