//! Finds a table's separator, its header and the key's columns, from its first rows.

use std::cmp::Reverse;

use itertools::Itertools;

use super::head::{Head, TITLE_ROWS};
use super::split::Splitter;
use super::{Doubt, KeySpec, Unreadable};

const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

/// Where the keys stand. The default is that of plain lines.
#[derive(Default)]
pub struct Table {
    /// The rows before the first key: any title, and the header.
    pub rows_above: usize,
    /// From 0. With none, the key is the whole row.
    pub columns: Vec<usize>,
    pub last_column: usize,
    /// The most fields that a row may have, if a name picks the column: any more, and it may have moved.
    pub width: Option<usize>,
}

impl Table {
    pub fn fields_wanted(&self) -> usize {
        if self.columns.is_empty() { 0 } else { self.last_column + 1 }
    }

    pub fn find(text: &[u8], line_end: u8, spec: &KeySpec) -> Result<(Splitter, Self), Unreadable> {
        let separators = spec.separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        let head = |&separator| {
            Head::new(
                text,
                Splitter { line_end, separator: Some(separator), quotes: !spec.no_quotes },
            )
        };
        // Under the right separator, quotes end with their fields, and the most rows have the same number of those.
        let heads = separators
            .iter()
            .map(head)
            .sorted_by_key(|head| (head.misquoted, Reverse(head.alike)))
            .collect_vec();
        if !spec.is_surely_a_table() {
            let table = heads.iter().find(|head| head.is_plainly_a_table());
            return Ok((
                table.map_or(Splitter { line_end, ..Splitter::LINES }, |head| head.splitter),
                Self::default(),
            ));
        }
        let wanted = spec.columns.iter().map(|column| KeySpec::normal(column)).collect_vec();
        let names = wanted.iter().filter(|column| is_name(column, &heads)).collect_vec();
        let needed = wanted.iter().filter_map(|column| column.parse().ok()).max().unwrap_or(0);
        let (head, header) = if names.is_empty() {
            let head = likeliest(&heads, needed)?;
            (head, head.header(needed).filter(|_| spec.header))
        } else if let Some((head, header)) =
            heads.iter().find_map(|head| Some((head, head.header_with(&names)?)))
        {
            (head, Some(header?))
        } else if text.trim_ascii().is_empty() {
            // A file with nothing in it has no keys, whatever they are called.
            return Ok((heads[0].splitter, Self::default()));
        } else {
            // One name with commas in it has reached us in pieces.
            let whole = (spec.columns.len() > 1)
                .then(|| KeySpec { columns: vec![spec.columns.join(",")], ..spec.clone() });
            let found = whole.and_then(|spec| Self::find(text, line_end, &spec).ok());
            return found.ok_or_else(|| no_such_column(text, &heads[0], spec));
        };
        let header_row = header.map_or(&[][..], |header| &head.rows[header]);
        let columns: Vec<_> =
            wanted.iter().map(|column| position(column, header_row)).try_collect()?;
        let last_column = columns.iter().copied().max().unwrap_or(0);
        // With no header, only a row that is too short for the key is taken for a title.
        let titles =
            head.rows.iter().take(TITLE_ROWS).position(|row| row.len() > last_column).unwrap_or(0);
        // With one column nothing separates fields, whatever commas the keys hold.
        let is_single = header_row.len() == 1
            && last_column == 0
            && !wanted.is_empty()
            && spec.separator.is_none();
        let table = Self {
            rows_above: header.map_or(titles, |header| header + 1),
            width: (!names.is_empty()).then_some(header_row.len()),
            columns,
            last_column,
        };
        Ok((
            Splitter { separator: head.splitter.separator.filter(|_| !is_single), ..head.splitter },
            table,
        ))
    }
}

/// A number as large as a year is a name too, if a field holds it and no row has that many.
fn is_name(column: &str, heads: &[Head]) -> bool {
    let rows = || heads.iter().flat_map(|head| &head.rows);
    column.parse().ok().is_none_or(|number: usize| {
        number > 999
            && rows().all(|row| row.len() < number)
            && rows().flatten().any(|field| field.trim() == column)
    })
}

/// The separator, where no name shows it, for a key that ends in the field `needed`. The heads are sorted.
fn likeliest(heads: &[Head], needed: usize) -> Result<&Head, Unreadable> {
    let is_comma = |head: &&Head| head.splitter.separator == Some(b',');
    let (best, comma) = (&heads[0], heads.iter().find(is_comma));
    // A semicolon in a few lines does not make them a table.
    if best.alike == 0 || (needed <= 1 && !best.is_table()) {
        return Ok(comma.unwrap_or(best));
    }
    let is_level = |head: &&Head| (head.misquoted, head.alike) == (best.misquoted, best.alike);
    let mut rivals = heads[1..]
        .iter()
        .take_while(is_level)
        .filter(|head| !(is_comma(head) && head.splits_only_numbers()));
    match rivals.next().filter(|_| needed > 0 && best.splitter.separator != Some(b'\t')) {
        Some(rival) => {
            let [one, other] =
                [best, rival].map(|head| char::from(head.splitter.separator.unwrap_or(0)));
            let cause = format!(
                "its separator could be `{one}` or `{other}`, and no column's name tells which"
            );
            Err(Unreadable::from(cause).doubting(Doubt::Separator))
        }
        None => Ok(best),
    }
}

fn position(column: &str, header: &[String]) -> Result<usize, String> {
    let named = header.iter().positions(|field| KeySpec::normal(field) == column).exactly_one();
    match (column.parse::<usize>(), named) {
        (Ok(0), _) => Err("columns are counted from 1".into()),
        // Such as a year.
        (Ok(number), Ok(named)) if number > header.len() => Ok(named),
        (Ok(number), _) => Ok(number - 1),
        (_, named) => named
            .map_err(|_| format!("several columns are named `{column}`; give the number of one")),
    }
}

fn no_such_column(text: &[u8], head: &Head, spec: &KeySpec) -> Unreadable {
    let Some(header) = head.fullest_row() else {
        let blank = text.iter().take_while(|byte| byte.is_ascii_whitespace());
        let line = 1 + blank.filter(|&&byte| byte == head.splitter.line_end).count();
        return Unreadable::from(format!("line {line}: a quote in the header is not closed"))
            .doubting(Doubt::Quotes);
    };
    let is_there = |column: &&String| {
        let column = KeySpec::normal(column);
        column.parse::<usize>().is_ok()
            || header.iter().any(|field| KeySpec::normal(field) == column)
    };
    let names = header
        .iter()
        .take(30)
        .map(|name| format!("`{:.40}`", name.trim().replace(char::is_control, " ")));
    let unknown = spec.columns.iter().find(|column| !is_there(column)).unwrap_or(&spec.columns[0]);
    format!(
        "it has no column `{unknown}`; its columns are {}{}",
        names.format(", "),
        if header.len() > 30 { ", ..." } else { "" }
    )
    .into()
}
