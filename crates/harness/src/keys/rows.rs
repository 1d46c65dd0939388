//! Finds the keys in a file's text: whole lines, or one column of a table.

use csv::{ByteRecord, Reader, ReaderBuilder};
use itertools::Itertools;

/// Where several fit, the first wins: fields hold commas far more often than the others.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
const UNIT_SEPARATOR: u8 = 0x1f;
/// How many rows of titles and notes may stand above the header.
const HEAD_ROWS: usize = 50;
/// A last row that we add. The CSV reader reports no unclosed quote, but one swallows this.
const END: &[u8] = b"\0end\0";

/// Calls `take` with each key. Blank lines and rows with an empty key have none.
pub fn for_each_key(
    mut text: Vec<u8>,
    column: Option<&str>,
    mut take: impl FnMut(&[u8]),
) -> Result<(), String> {
    let Some(column) = column else {
        let lines = text.split(|byte| matches!(byte, b'\n' | b'\r'));
        lines.filter(|line| !is_blank(line)).for_each(take);
        return Ok(());
    };
    let table = Table::find(&text, column)?;
    text.push(b'\n');
    text.extend_from_slice(END);
    let (mut reader, mut row) = (reader(&text, table.separator), ByteRecord::new());
    let line =
        |row: &ByteRecord| line_at(&text, row.position().map_or(0, |position| position.byte()));
    let mut rows_read = 0;
    while reader.read_byte_record(&mut row).map_err(|error| error.to_string())? {
        rows_read += 1;
        if reader.position().byte() == text.len() as u64 {
            return if &row[0] == END {
                Ok(())
            } else {
                Err(format!("line {}: a quote is never closed", line(&row)))
            };
        }
        if rows_read <= table.rows_above || row.iter().all(is_blank) {
            continue;
        }
        let start = row.position().map_or(0, |position| position.byte());
        let fault = match row.get(table.column) {
            _ if has_stray_quote(
                &row,
                &text[start as usize..reader.position().byte() as usize],
                table.separator,
            ) =>
            {
                "a quote is not closed at the end of its field, and swallows the next rows".into()
            }
            _ if !row.iter().skip(table.width).all(is_blank) => {
                format!(
                    "the row has {} fields, and the table {}; a field that holds the separator needs quotes",
                    row.len(),
                    table.width
                )
            }
            None => format!(
                "the row ends after field {}, and the key is field {}",
                row.len(),
                table.column + 1
            ),
            Some(key) => {
                if !is_blank(key) {
                    take(key);
                }
                continue;
            }
        };
        return Err(format!("line {}: {fault}", line(&row)));
    }
    Ok(())
}

/// Does the row span lines only because one stray quote was closed by another? Text then follows
/// the closing quote.
fn has_stray_quote(row: &ByteRecord, written: &[u8], separator: u8) -> bool {
    let breaks = |text: &[u8]| text.iter().any(|byte| b"\r\n".contains(byte));
    let after_quoted = || written.split(|&byte| byte == b'"').skip(2).step_by(2);
    breaks(row.as_slice())
        && after_quoted()
            .any(|rest| rest.first().is_some_and(|next| ![separator, b'\r', b'\n'].contains(next)))
}

fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii().is_empty()
}

/// The line of the first row at or after this byte.
fn line_at(text: &[u8], byte: u64) -> usize {
    let start = byte as usize
        + text[byte as usize..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    1 + (0..start)
        .filter(|&i| text[i] == b'\n' || (text[i] == b'\r' && text[i + 1] != b'\n'))
        .count()
}

fn reader(text: &[u8], separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}

/// Where the keys stand in a table.
struct Table {
    separator: u8,
    /// The rows before the first key: any title, and the header.
    rows_above: usize,
    column: usize,
    /// The most fields that a row may have.
    width: usize,
}

impl Table {
    fn find(text: &[u8], column: &str) -> Result<Self, String> {
        // Under the right separator, the most rows have the same number of fields, and more than one.
        let heads = SEPARATORS.map(|separator| {
            let rows: Vec<_> =
                reader(text, separator).into_byte_records().take(2 * HEAD_ROWS).flatten().collect();
            let widths = rows.iter().map(ByteRecord::len).filter(|&width| width > 1).counts();
            let (alike, width) =
                widths.into_iter().map(|(width, alike)| (alike, width)).max().unwrap_or((0, 1));
            (separator, rows, alike, width)
        });
        let likeliest: Vec<_> =
            heads.iter().sorted_by_key(|(_, _, alike, _)| std::cmp::Reverse(alike)).collect();
        let name_of = |field: &[u8]| String::from_utf8_lossy(field).trim().to_lowercase();
        let wanted = name_of(column.as_bytes());
        let &(separator, ref rows, _, width) = likeliest[0];
        if let Ok(number) = wanted.parse::<usize>() {
            let rows_above = rows.iter().position(|row| row.len() == width).unwrap_or(0);
            let column = number.checked_sub(1).ok_or("columns are counted from 1")?;
            return Ok(Self { separator, rows_above, column, width: usize::MAX });
        }
        for &&(separator, ref rows, _, width) in &likeliest {
            let named = |row: &ByteRecord| {
                row.iter().positions(|field| name_of(field) == wanted).collect_vec()
            };
            // A title can be the column's name too, so a row as wide as the table comes first.
            let headers =
                rows.iter().take(HEAD_ROWS).enumerate().filter(|(_, row)| !named(row).is_empty());
            if let Some((above, header)) = headers.min_by_key(|(_, row)| row.len() < width) {
                return match named(header)[..] {
                    // With one column nothing separates fields, whatever commas the keys hold.
                    [column] if header.len() == 1 => Ok(Self {
                        separator: UNIT_SEPARATOR,
                        rows_above: above + 1,
                        column,
                        width: 1,
                    }),
                    [column] => {
                        Ok(Self { separator, rows_above: above + 1, column, width: header.len() })
                    }
                    _ => {
                        Err(format!("several columns are named `{column}`; give the number of one"))
                    }
                };
            }
        }
        let is_header =
            |row: &&ByteRecord| row.iter().filter(|field| !is_blank(field)).count() == width;
        match rows.iter().find(is_header).or(rows.first()) {
            Some(header) => {
                let names = header
                    .iter()
                    .take(30)
                    .map(|name| format!("`{:.40}`", String::from_utf8_lossy(name).trim()));
                Err(format!("it has no column `{column}`; its columns are {}", names.format(", ")))
            }
            None => Err("it holds no keys".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str, column: Option<&str>) -> Result<String, String> {
        let mut keys = Vec::new();
        for_each_key(text.into(), column, |key| {
            keys.push(String::from_utf8_lossy(key).into_owned())
        })?;
        Ok(keys.join("+"))
    }

    #[test]
    fn tables_as_people_save_them_give_the_same_keys() {
        for text in [
            "n,id\n1,a\n2,\"b,c\"\n",
            "n;id\r\n1,5;a\r\n2,5;b,c",
            "n\t ID \r1\ta\r\r2\tb,c\r",
            "id\n\nExport, March\nn,id\n1,a\n,\n3,\n2,\"b,c\"\n\n",
            "id\na\nb,c\n",
            "sep=;\nnote;id\n\"two\nlines\";a\n;b,c\n",
        ] {
            assert_eq!(keys(text, Some("id")).as_deref(), Ok("a+b,c"), "{text:?}");
        }
        assert_eq!(keys("title\n1,5;a;1,5\n2,5;b;2,5\n", Some("2")).as_deref(), Ok("a+b"));
    }

    #[test]
    fn lines_are_keys_exactly_as_written() {
        assert_eq!(keys("a\r\n\n \"b, \nA", None).as_deref(), Ok("a+ \"b, +A"));
    }

    #[test]
    fn faults_name_their_line() {
        let fault = |text| keys(text, Some("id")).unwrap_err();
        assert!(
            fault("n,id\n1,\"a\n2,b\n3,\"c\n4,d\n").starts_with("line 2: a quote is not closed")
        );
        assert!(
            fault("n,id\n1,a,\nSmith, J,b\n")
                .starts_with("line 3: the row has 3 fields, and the table 2")
        );
        assert_eq!(fault("n,id\r\n1,a\r\n2,\"b\r\n3,c\r\n"), "line 3: a quote is never closed");
        assert_eq!(
            fault("n,id\n1,a\n\n2\n"),
            "line 4: the row ends after field 1, and the key is field 2"
        );
        assert_eq!(
            fault("title\nn,key\n1,a\n"),
            "it has no column `id`; its columns are `n`, `key`"
        );
    }
}
