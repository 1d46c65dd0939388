//! A file's first rows as one separator splits them, and which of them is the header.

use std::borrow::Cow;

use itertools::Itertools;

use super::KeySpec;
use super::split::Splitter;

/// How many rows of titles and notes may stand above the header.
pub const TITLE_ROWS: usize = 50;

pub struct Head {
    pub splitter: Splitter,
    pub rows: Vec<Vec<String>>,
    /// The commonest number of fields above 1, and the rows that have it.
    width: usize,
    pub alike: usize,
    /// Do most rows have a field with text after its closing quote?
    pub misquoted: bool,
    /// Has none, and is no quote left open?
    is_well_quoted: bool,
}

/// The fields that have text. A first one without counts if it is the only such: pandas writes that.
fn filled(row: &[String]) -> usize {
    let count = row.iter().filter(|field| !field.trim().is_empty()).count();
    count + usize::from(count > 0 && count + 1 == row.len() && row[0].is_empty())
}

/// A name that is not UTF-8 is most likely from a spreadsheet in western Europe or the Americas.
fn decoded(field: &[u8]) -> Cow<'_, str> {
    str::from_utf8(field)
        .map_or_else(|_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(field).0, Cow::from)
}

/// Do lone carriage returns end the lines? The first line end tells, in a table the first outside quotes.
/// In plain lines one may be anything, so there they do only if no line feed does.
pub fn has_old_line_ends(text: &[u8], is_table: bool) -> bool {
    let mut is_quoted = false;
    let first = text.iter().position(|&byte| {
        is_quoted ^= byte == b'"';
        !is_quoted && b"\r\n".contains(&byte)
    });
    let is_lone_return = |at: usize| {
        text[at] == b'\r' && text[at..].iter().find(|&&byte| byte != b'\r') != Some(&b'\n')
    };
    (text.contains(&b'\r') && !text.contains(&b'\n'))
        || (is_table && first.is_some_and(is_lone_return))
}

impl Head {
    pub fn new(text: &[u8], splitter: Splitter) -> Self {
        let (mut rows, mut fields, mut start, mut misquoted) = (Vec::new(), Vec::new(), 0, 0);
        while let Ok(row) = splitter.row(text, start, true, usize::MAX, &mut fields)
            && rows.len() < 2 * TITLE_ROWS
        {
            let values =
                fields.iter().map(|field| splitter.value(text, field.clone()).0).collect_vec();
            let keeps_quote = fields
                .iter()
                .zip(&values)
                .any(|(field, value)| field == value && text[value.clone()].starts_with(b"\""));
            misquoted += usize::from(keeps_quote && splitter.quotes);
            rows.push(
                values
                    .into_iter()
                    .map(|value| decoded(&text[value]).replace("\"\"", "\""))
                    .collect_vec(),
            );
            start = row.end;
        }
        let widths = rows.iter().map(Vec::len).filter(|&width| width > 1).counts();
        let (alike, width) =
            widths.into_iter().map(|(width, alike)| (alike, width)).max().unwrap_or((0, 1));
        // The text may have been cut off inside a cell.
        let is_well_quoted = misquoted == 0 && (start == text.len() || rows.len() >= 10);
        Self { splitter, is_well_quoted, misquoted: 2 * misquoted > rows.len(), rows, width, alike }
    }

    /// Do most rows have several fields?
    pub fn is_table(&self) -> bool {
        let rows = || self.rows.iter().filter(|row| filled(row) > 0);
        2 * rows().filter(|row| row.len() > 1).count() > rows().count()
    }

    /// Could it hardly be anything but a table: with sound quotes, and below any title one width?
    pub fn is_plainly_a_table(&self) -> bool {
        let mut rows =
            self.rows.iter().filter(|row| filled(row) > 0).skip_while(|row| row.len() == 1);
        self.is_well_quoted
            && self.alike > 1
            && self.is_table()
            && rows.all(|row| row.len() == self.width)
    }

    /// Does every separator stand between two digits, as a decimal comma does?
    pub fn splits_only_numbers(&self) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        self.rows
            .iter()
            .flat_map(|row| row.windows(2))
            .all(|pair| pair[0].ends_with(is_digit) && pair[1].starts_with(is_digit))
    }

    /// The first row that has as much text as any.
    pub fn fullest_row(&self) -> Option<&[String]> {
        let rows = self.rows.iter().take(TITLE_ROWS).filter(|row| filled(row) > 0);
        rows.min_by_key(|row| std::cmp::Reverse(filled(row).min(self.width))).map(Vec::as_slice)
    }

    /// The header, if nothing names it: the first row with text, unless that is plainly a title. A
    /// title has one field with text or lacks the field `needed`, and only whole rows follow it.
    pub fn header(&self, needed: usize) -> Option<usize> {
        let rows = self.rows.iter().enumerate().filter(|(_, row)| filled(row) > 0).collect_vec();
        let below = rows
            .iter()
            .take(TITLE_ROWS)
            .position(|(_, row)| filled(row) > 1 && row.len() >= needed);
        let is_whole = |table: &[(usize, &Vec<String>)]| {
            10 * table.iter().filter(|(_, row)| row.len() > 1).count() >= 9 * table.len()
        };
        rows.get(below.filter(|&below| is_whole(&rows[below..])).unwrap_or(0))
            .map(|(position, _)| *position)
    }

    /// The row that has all these names, if any has. A title can hold one too, so the fullest row wins.
    pub fn header_with(&self, names: &[&String]) -> Option<Result<usize, String>> {
        let places = |row: &[String]| {
            let place =
                |name: &&String| row.iter().position(|field| KeySpec::normal(field) == **name);
            names.iter().map(place).collect::<Option<Vec<_>>>()
        };
        let rows =
            self.rows.iter().take(TITLE_ROWS).enumerate().filter(|(_, row)| places(row).is_some());
        let fullest = rows.max_set_by_key(|(_, row)| filled(row).min(self.width));
        let &(first, row) = fullest.first()?;
        // A later row that has the names elsewhere is data, unless it stands where a header would.
        let above = self.rows[..first].iter().map(|row| filled(row)).max().unwrap_or(0);
        let is_rival = |&&(position, other): &&(usize, &Vec<String>)| {
            places(other) != places(row)
                && (above >= filled(row)
                    || filled(&self.rows[position - 1]) == 0
                    || (above > 0 && position == first + 1))
        };
        Some(match fullest.iter().find(is_rival) {
            Some((rival, _)) => Err(format!(
                "rows {} and {} could each be the header; remove the rows above it, or give the column by number",
                first + 1,
                rival + 1
            )),
            None => Ok(first),
        })
    }
}
