//! Finds a table's separator, its header and the key's columns, from its first rows.

use std::cmp::Reverse;

use itertools::Itertools;

use super::KeySpec;
use super::split::Splitter;

/// Where several fit, the first wins: fields hold commas far more often than the others.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
/// How many rows of titles and notes may stand above the header.
const TITLE_ROWS: usize = 50;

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

/// The first rows, as one separator splits them.
struct Head {
    splitter: Splitter,
    rows: Vec<Vec<String>>,
    /// The commonest number of fields above 1, and the rows that have it.
    width: usize,
    alike: usize,
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|field| !field.trim().is_empty()).count()
}

impl Head {
    fn new(text: &[u8], splitter: Splitter) -> Self {
        let (mut rows, mut fields, mut start) = (Vec::new(), Vec::new(), 0);
        while let Ok(row) = splitter.row(text, start, true, usize::MAX, &mut fields)
            && rows.len() < 2 * TITLE_ROWS
        {
            let value = |field: &std::ops::Range<usize>| {
                String::from_utf8_lossy(&text[splitter.value(text, field.clone()).0])
                    .replace("\"\"", "\"")
            };
            rows.push(fields.iter().map(value).collect_vec());
            start = row.end;
        }
        let widths = rows.iter().map(Vec::len).filter(|&width| width > 1).counts();
        let (alike, width) =
            widths.into_iter().map(|(width, alike)| (alike, width)).max().unwrap_or((0, 1));
        Self { splitter, rows, width, alike }
    }

    /// The header, if nothing names it: the first row that looks like the table's. A title has one
    /// field with text, or fewer fields than the table.
    fn header(&self) -> Option<usize> {
        let is_table = 2 * self.alike
            > self.rows.iter().filter(|row| filled(row) > 0).count().min(TITLE_ROWS) / 2 + 1;
        let mut rows = self.rows.iter().take(TITLE_ROWS);
        let wide = rows.position(|row| is_table && row.len() >= self.width && filled(row) > 1);
        wide.or(self.rows.iter().position(|row| filled(row) > 0))
    }

    /// The row that has all these names. A title can be a column's name too, so a full row comes first.
    fn header_with(&self, names: &[&String]) -> Option<usize> {
        let has_all = |row: &Vec<String>| {
            names.iter().all(|&name| row.iter().any(|field| KeySpec::normal(field) == *name))
        };
        let rows = self.rows.iter().take(TITLE_ROWS).enumerate().filter(|(_, row)| has_all(row));
        let is_only_field = |row: &[String]| filled(row) == 1 && self.width > 1;
        rows.min_by_key(|(_, row)| (row.len() < self.width, is_only_field(row)))
            .map(|(position, _)| position)
    }
}

impl Table {
    pub fn fields_wanted(&self) -> usize {
        if self.columns.is_empty() { 0 } else { self.last_column + 1 }
    }

    pub fn find(text: &[u8], line_end: u8, spec: &KeySpec) -> Result<(Splitter, Self), String> {
        let separators = spec.separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        let head = |&separator| {
            Head::new(
                text,
                Splitter { line_end, separator: Some(separator), quotes: !spec.no_quotes },
            )
        };
        // Under the right separator, the most rows have the same number of fields, and more than one.
        let heads = separators
            .iter()
            .map(head)
            .sorted_by_key(|head| {
                (Reverse(head.alike), head.alike == 0 && head.splitter.separator != Some(b','))
            })
            .collect_vec();
        let wanted = spec.columns.iter().map(|column| KeySpec::normal(column)).collect_vec();
        let names = wanted.iter().filter(|column| column.parse::<usize>().is_err()).collect_vec();
        let (head, header) =
            match heads.iter().find_map(|head| Some((head, head.header_with(&names)?))) {
                _ if names.is_empty() => (&heads[0], heads[0].header().filter(|_| spec.header)),
                Some((head, header)) => (head, Some(header)),
                // A file with nothing in it has no keys, whatever they are called.
                None if text.trim_ascii().is_empty() => {
                    return Ok((heads[0].splitter, Self::default()));
                }
                None => return Err(no_such_column(text, &heads[0], spec)),
            };
        let header_row = header.map_or(&[][..], |header| &head.rows[header]);
        let position = |column: &String| match (
            column.parse::<usize>(),
            header_row.iter().positions(|field| KeySpec::normal(field) == *column).exactly_one(),
        ) {
            (Ok(0), _) => Err("columns are counted from 1".to_owned()),
            // Such as a year.
            (Ok(number), Ok(named)) if number > header_row.len() => Ok(named),
            (Ok(number), _) => Ok(number - 1),
            (_, named) => named.map_err(|_| {
                format!("several columns are named `{column}`; give the number of one")
            }),
        };
        let columns: Vec<_> = wanted.iter().map(position).try_collect()?;
        let last_column = columns.iter().copied().max().unwrap_or(0);
        // With no header, only a row that is too short for the key is taken for a title.
        let titles =
            head.rows.iter().take(TITLE_ROWS).position(|row| row.len() > last_column).unwrap_or(0);
        let table = Self {
            rows_above: header.map_or(titles, |header| header + 1),
            width: (!names.is_empty()).then_some(header_row.len()),
            columns,
            last_column,
        };
        // With one column nothing separates fields, whatever commas the keys hold.
        let is_single = header_row.len() == 1
            && last_column == 0
            && !wanted.is_empty()
            && spec.separator.is_none();
        Ok((
            Splitter { separator: head.splitter.separator.filter(|_| !is_single), ..head.splitter },
            table,
        ))
    }
}

fn no_such_column(text: &[u8], head: &Head, spec: &KeySpec) -> String {
    let Some(header) = head.header().map(|header| &head.rows[header]) else {
        let line = 1 + text
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace())
            .filter(|&&byte| byte == head.splitter.line_end)
            .count();
        return format!("line {line}: a quote in the header is not closed");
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
}
