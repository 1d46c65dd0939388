//! The parts of a document for people, which each format lays out in its own way.

use super::table::Table;

/// In all but a title and a table, code stands between backticks.
pub enum Block {
    Title(String),
    Failure(String),
    Warning(String),
    Paragraph(String),
    List(Vec<Item>),
    Table(Table),
}

#[derive(Default)]
pub struct Item {
    pub text: String,
    pub details: Vec<String>,
    pub rust: Option<String>,
}

impl From<String> for Item {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// The text in pieces, each with whether it is code. A backtick that has no partner is text.
pub fn spans(text: &str) -> Vec<(bool, &str)> {
    let paired = text.matches('`').count() / 2 * 2;
    let pieces = text.splitn(paired + 1, '`').enumerate();
    pieces.map(|(at, piece)| (at % 2 == 1, piece)).filter(|(_, piece)| !piece.is_empty()).collect()
}

/// A user's text as one line. The console replaces any other control characters.
pub fn on_one_line(text: &str) -> String {
    text.replace(['\n', '\t'], " ")
}
