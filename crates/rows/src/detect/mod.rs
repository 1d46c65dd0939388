//! Proposes the readings that the options, a file's name and its first rows allow. It chooses none.

mod starts;

use itertools::Itertools;
use starts::{FirstRow, splits_most_rows, starts};

use crate::columns::{self, Column};
use crate::head::Head;
use crate::hints::Hints;
use crate::reading::{Header, KeyPlace, Standing, Width};
use crate::stray_quotes::SEPARATORS;
use crate::table::Table;
use crate::text::{JSON_EXTENSIONS, Window};
use crate::{Error, Options, Quotes, Reading, json, scan};

/// Returns the candidate readings, of which at least one is usable and not only a rival.
pub fn readings(
    window: &mut Window,
    extension: &str,
    options: &Options,
) -> Result<Vec<Reading>, Error> {
    let has_structure =
        Hints::need_a_table(extension, options) || JSON_EXTENSIONS.contains(&extension);
    let head = Head::read(window, options, has_structure)?;
    let hints = Hints { head, extension, options };
    if hints.say_json() {
        return Ok(vec![hints.json(json::fields(&options.columns, hints.head.lines())?)]);
    }
    let tables = hints.dialects().map(|dialect| Table::new(&hints.head, dialect)).collect_vec();
    let is_empty = tables
        .iter()
        .any(|table| table.fault.is_none() && table.rows.iter().all(|row| row.is_blank()));
    if options.columns.is_empty() || is_empty {
        return Ok(whole_rows(&hints, &tables));
    }
    // The columns may be a single name that was split at its commas.
    let whole = [options.columns.join(",")];
    by_columns(&hints, &tables, &options.columns)
        .or_else(|error| by_columns(&hints, &tables, &whole).or(Err(error)))
}

/// The same reading, for a table that starts with this row.
fn starting_at(
    reading: Reading,
    head: &Head<'_>,
    table: &Table<'_>,
    start: usize,
    is_header: bool,
) -> Reading {
    let row = &table.rows[start];
    Reading {
        preamble_len: if is_header { row.span.end } else { row.span.start },
        header: is_header.then(|| Header { text: row.text.into(), names: table.names(start) }),
        title_lines: head.lines_before(row.span.start),
        ..reading
    }
}

/// The likeliest header when no column name identifies it. Prefers a row with several fields, and
/// then the fewest rows of another width below it. A row right under a title is doubtful unless the
/// rows below it all have its width.
fn likeliest_header<'t>(
    hints: &Hints<'_>,
    tables: &'t [Table<'t>],
) -> Option<(&'t Table<'t>, usize)> {
    let first_row = if hints.options.skip.is_some() { FirstRow::First } else { FirstRow::Header };
    let quoted = tables.iter().filter(|table| table.dialect.quotes == tables[0].dialect.quotes);
    let headers = quoted.filter_map(|table| {
        Some((table, starts(table, first_row, hints.known_separator().is_some()).pop()?))
    });
    let best = headers.min_by_key(|(table, start)| {
        let rows = table.rows[start.row..].iter().filter(|row| row.is_content());
        let others = rows.filter(|row| row.width != table.rows[start.row].width).count();
        let is_doubtful = start.standing == Standing::TitledOrOneColumn
            && (others > 0 || !splits_most_rows(table));
        (is_doubtful, table.rows[start.row].width == 1, others, table.rows[start.row].span.start)
    });
    best.map(|(table, start)| (table, start.row))
}

/// Only where rows end matters here, so a table's width is left for its rows to show.
fn whole_rows(hints: &Hints<'_>, tables: &[Table<'_>]) -> Vec<Reading> {
    let header = likeliest_header(hints, tables).filter(|_| hints.options.header);
    let readings =
        hints.whole_row_dialects().map(|dialect| hints.reading(dialect, KeyPlace::WholeRow));
    let under_header = |reading| {
        header.iter().fold(reading, |reading, &(table, row)| {
            starting_at(reading, &hints.head, table, row, true)
        })
    };
    readings.map(under_header).collect()
}

fn by_columns(
    hints: &Hints<'_>,
    tables: &[Table<'_>],
    given: &[String],
) -> Result<Vec<Reading>, Error> {
    let columns = given.iter().map(|given| Column::parse(given)).collect_vec();
    let is_named = columns.iter().any(|column| column.number.is_none());
    let is_header = is_named || hints.options.header;
    let is_table =
        tables.iter().any(|table| table.dialect.quotes != Quotes::None && splits_most_rows(table));
    let first_row = match hints.options.skip {
        Some(_) => FirstRow::First,
        None if is_named => FirstRow::Named,
        None if is_header => FirstRow::Header,
        None => FirstRow::Any,
    };
    let mut readings = Vec::new();
    for table in tables {
        let is_one_column = table.dialect.separator.is_none();
        for start in starts(table, first_row, hints.known_separator().is_some()) {
            let width = table.rows[start.row].width;
            let Ok(places) = columns::find(&columns, &table.names(start.row), width, is_header)
            else {
                continue;
            };
            for columns in places.ways {
                let key = KeyPlace::Columns { columns, unquotes: hints.head.has_quoting };
                let mut reading = hints.reading(table.dialect, key);
                reading.width =
                    if reading.width == Width::Any { Width::Any } else { Width::Exactly(width) };
                reading.standing = reading.standing.max(start.standing);
                reading.is_only_a_rival =
                    !start.is_likely || (is_one_column && is_table && !is_named);
                readings.push(starting_at(
                    reading,
                    &hints.head,
                    table,
                    start.row,
                    is_header || places.is_by_name,
                ));
            }
        }
    }
    if readings.iter().all(|reading| reading.is_only_a_rival) {
        return Err(no_such_column(hints, tables, &columns));
    }
    // A header that is repeated further down does not make a separate reading.
    Ok(readings
        .into_iter()
        .unique_by(|reading| (reading.dialect, reading.key.clone(), reading.width))
        .collect())
}

fn no_such_column(hints: &Hints<'_>, tables: &[Table<'_>], columns: &[Column<'_>]) -> Error {
    let Some((table, start)) = likeliest_header(hints, tables) else {
        let (at, error) =
            tables[0].fault.map_or((0, Error::new("it has no header")), scan::explain);
        return error.at_line(hints.head.lines_before(at) + 1);
    };
    let find = |table: &Table<'_>, row: usize| {
        columns::find(columns, &table.names(row), table.rows[row].width, true)
    };
    let mut error = match find(table, start) {
        Err(missing) => missing.explain(table.cells(start)),
        Ok(_) => Error::new("its first rows could be titles, or rows of a table")
            .or_switch("if it has one column", "lines"),
    };
    if table.rows[start].width == 1
        && table.rows[start].text.iter().any(|byte| SEPARATORS.contains(byte))
    {
        error = error.or_option("if that is several columns", "separator", "CHARACTER");
    }
    let rows = tables.iter().flat_map(|table| (0..table.rows.len()).map(move |row| (table, row)));
    let later =
        rows.filter(|&(table, row)| table.rows[row].is_content() && find(table, row).is_ok());
    let skip = later
        .map(|(table, row)| hints.head.lines_before(table.rows[row].span.start))
        .find(|&lines| lines > 0);
    skip.into_iter().fold(error, |error, lines| {
        error.or_option(format!("if the table starts on line {}", lines + 1), "skip", lines)
    })
}
