//! The reader, against files as people save them and against the `csv` crate.

use proptest::prelude::*;

use super::*;

/// Delivers a few bytes at a time, as a pipe may.
struct Drip<'a>(&'a [u8], usize);

impl Read for Drip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

/// The keys, and the file as it was written back.
fn read(input: impl Read, spec: &KeySpec) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut reader = Reader::open(input, spec).map_err(|fault| fault.to_string())?;
    let (encoding, mut keys, mut copy) = (reader.encoding(), Vec::new(), Vec::new());
    encoding.write(reader.preamble(), &mut copy).unwrap();
    while let Some(block) = reader.next_block().map_err(|fault| fault.to_string())? {
        assert_eq!(block.rows.iter().filter(|(_, has_key)| *has_key).count(), block.keys.len());
        assert_eq!(block.rows.last().unwrap().0, block.text.len());
        keys.extend(block.keys.iter().map(|key| key.to_vec()));
        encoding.write(block.text, &mut copy).unwrap();
    }
    Ok((keys, copy))
}

fn columns(list: &str) -> KeySpec {
    KeySpec {
        columns: list.split_terminator(',').map(String::from).collect(),
        ..KeySpec::default()
    }
}

fn keys(text: impl AsRef<[u8]>, spec: &KeySpec) -> Result<String, String> {
    let (keys, copy) = read(text.as_ref(), spec)?;
    assert_eq!(copy, text.as_ref());
    Ok(String::from_utf8_lossy(&keys.join(&b'+')).into())
}

#[test]
fn tables_as_people_save_them_give_the_same_keys() {
    for text in [
        "n,id\n1,a\n2,\"b,c\"\n",
        "\u{feff}\"id\";n\r\na;1,5\r\n\u{feff}b,c;2,5",
        "n\t ID \r1\ta\r\r2\tb,c\r",
        "id\n\nExport, March\nn,id\n1,a\n,\n3,\n2,\"b,c\"\n\n",
        "id,,\nn,id,note\n1,a,\n,,\n2,\"b,c\",,,\n",
        "id\na\nb,c\n",
        "Report,,\nSorted by,id,\nid,name,x\na,1,1\n\"b,c\",1,1\n",
        "id,note\na,\"1\r2\r3\r4\"\n\"b,c\",\"5\r6\"\n",
        "id,note\ra,\"1\n2\n3\n4\"\r\"b,c\",\"5\n6\"\r",
        ",id\n0,a\n1,\"b,c\"\n",
        "sep=;\nnote;id\n\"two\nlines\";a\n;b,c\n",
    ] {
        assert_eq!(keys(text, &columns("id")).as_deref(), Ok("a+b,c"), "{text:?}");
        for write in [u16::to_le_bytes, u16::to_be_bytes] {
            let marked = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
            assert_eq!(
                keys(Vec::from_iter(marked.encode_utf16().flat_map(write)), &columns("id"))
                    .as_deref(),
                Ok("a+b,c")
            );
        }
    }
    assert_eq!(keys("title\n1,5;a;1,5\n2,5;b;2,5\n", &columns("2")).as_deref(), Ok("a+b"));
    let with_header = KeySpec { header: true, ..columns("1") };
    assert_eq!(keys("\nExport,,\nid,n,m\na,1,1\nb,2,2\n", &with_header).as_deref(), Ok("a+b"));
    assert_eq!(keys("id\na,1\nb\nc\n", &with_header).as_deref(), Ok("a,1+b+c"));
}

#[test]
fn with_no_name_to_go_by_neither_a_separator_nor_a_title_is_guessed() {
    let header = |list| KeySpec { header: true, ..columns(list) };
    for (text, spec, expected) in [
        ("\"a\",\"u\",\"x;y\"\n\"b\",\"v\",\"z;y\"\n", columns("2"), "u+v"),
        ("a;1\nb\nc\na;2\nd\n", columns("1"), "a;1+b+c+a;2+d"),
        ("x, y\ta\nx, z\tb\n", columns("1"), "x, y+x, z"),
        (",id\n0,a\n1,b\n", header("2"), "a+b"),
        ("id,v\na,1,\nb,2,\n", header("1"), "a+b"),
        ("name\na\nb, c\nd, e\nf\n", header(""), "a+b, c+d, e+f"),
    ] {
        assert_eq!(keys(text, &spec).as_deref(), Ok(expected), "{text:?}");
    }
    assert_eq!(keys(b"n,\"Gr\xf6\xdfe, cm\"\n1,a\n", &columns("größe, CM")).as_deref(), Ok("a"));
    assert!(
        keys("a,u,x|y\nb,v,z|y\n", &columns("2"))
            .unwrap_err()
            .starts_with("its separator could be `|` or `,`")
    );
    assert!(
        keys("Report,\nby,id\nid,n\na,1\n", &columns("id"))
            .unwrap_err()
            .starts_with("rows 2 and 3 could each be")
    );
}

#[test]
fn title_that_holds_the_name_is_not_taken_for_the_header() {
    for (text, rows) in [
        ("Report,Orders\nFilter,id\n\nid,n\na,5\n", "rows 2 and 4"),
        ("Filter,id\n\nid,n\na,5\n", "rows 1 and 3"),
        ("Report,Orders\nFilter,id\nDay,Monday\nid,n\na,5\n", "rows 2 and 4"),
    ] {
        assert!(keys(text, &columns("id")).unwrap_err().starts_with(rows), "{text:?}");
    }
    for text in ["id,kind\na,id\nb,id\n", "Export\nid,kind\na,name\nb,id\n"] {
        assert_eq!(keys(text, &columns("id")).as_deref(), Ok("a+b"), "{text:?}");
    }
}

#[test]
fn name_may_be_a_year_or_span_lines() {
    assert_eq!(keys("name,2025,2026\nx,a,1\n", &columns("2025")).as_deref(), Ok("a"));
    assert_eq!(keys("n,\"Order\r\nID\"\n1,a\n", &columns("order id")).as_deref(), Ok("a"));
    assert!(keys("1,3\n2,4\n", &columns("3")).unwrap_err().starts_with("line 1: the row ends"));
}

#[test]
fn keys_are_exactly_as_written_but_for_quotes() {
    assert_eq!(keys("a\r\n\n \t\n \"b, \nA\rB\r", &columns("")).as_deref(), Ok("a+ \"b, +A\rB"));
    assert_eq!(
        keys("id,n\n\"a\"\"\",1\na\",2\n\"a\"b,3\n ,4\n\"\",5\n", &columns("id")).as_deref(),
        Ok("a\"+a\"+\"a\"b+ ")
    );
    let plain = KeySpec { no_quotes: true, ..columns("id") };
    assert_eq!(keys("id,n\n\"a,1\n\"b\",2\n", &plain).as_deref(), Ok("\"a+\"b\""));
}

#[test]
fn faults_name_their_line() {
    let fault = |text: &[u8]| keys(text, &columns("id")).unwrap_err();
    assert!(
        fault(b"n,id\n1,\"a\n2,b\n3,\"c\n4,d\n")
            .starts_with("line 2: a quote is not closed at the end")
    );
    assert!(
        fault(b"n,id\n1,a,\nSmith, J,b\n")
            .starts_with("line 3: the row has more fields than the 2")
    );
    assert_eq!(fault(b"n,id\r\n1,a\r\n2,\"b\r\n3,c\r\n"), "line 3: a quote is never closed");
    assert_eq!(
        fault(b"n,id\n1,a\n\n2\n"),
        "line 4: the row ends after field 1, and the key is field 2; if the row is a total or a note, remove it"
    );
    assert_eq!(fault(b"title\nn,key\n1,a\n"), "it has no column `id`; its columns are `n`, `key`");
    assert_eq!(fault(b"\xff\xfei\0d\0\n\0a\0\n\0\0\xd8a\0"), "line 3: this is not valid UTF-16");
    assert!(fault(b"i\0d\0\n\0a\0\n\0").contains("UTF-16 with no byte-order mark"));
    let far = format!("n,id\n{}7\n", "1,\"a\nb\"\n".repeat(100_000));
    assert!(fault(far.as_bytes()).starts_with("line 200002: "));
}

#[test]
fn row_may_fill_its_limit_and_no_more() {
    let row = |len: usize| {
        b"id\n".chain(std::io::repeat(b'x').take(len as u64 - 1)).chain(&b"\nlast"[..])
    };
    assert_eq!(read(row(MAX_ROW), &columns("id")).map(|(keys, _)| keys.len()), Ok(2));
    assert_eq!(
        read(row(MAX_ROW + 1), &columns("id")).unwrap_err(),
        "line 2: the row is longer than the limit of 64 MiB"
    );
    let endless = b"id\na\n\"".chain(std::io::repeat(b'\n'));
    assert!(
        read(endless, &columns("id"))
            .unwrap_err()
            .starts_with("line 3: a quote is not closed within 64 MiB")
    );
}

fn config() -> ProptestConfig {
    let cases = std::env::var("FUZZ_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    ProptestConfig {
        cases,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn keys_are_the_fields_that_the_csv_crate_wrote(
        rows in prop::collection::vec(["[ab\"\n,;\té ]{0,4}"; 3], 0..150),
        separator in prop::sample::select(&b",;\t"[..]),
        (crlf, always_quotes, column, drip) in (any::<bool>(), any::<bool>(), 0..3_usize, 1..50_usize),
    ) {
        let mut csv = csv::WriterBuilder::new()
            .delimiter(separator)
            .terminator(if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .quote_style(if always_quotes { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
            .from_writer(Vec::new());
        csv.write_record(["x", "y", "z", "last"]).unwrap();
        rows.iter().for_each(|row| csv.write_record(row.iter().map(String::as_str).chain(["."])).unwrap());
        let text = csv.into_inner().unwrap();
        let expected = rows.iter().map(|row| row[column].as_bytes().to_vec()).filter(|key| !key.is_empty());
        prop_assert_eq!(read(Drip(&text, drip), &columns(["x", "y", "z"][column])), Ok((expected.collect(), text.clone())));
    }

    #[test]
    fn any_bytes_are_refused_or_come_back_whole_however_they_arrive(
        parts in prop::collection::vec(prop::sample::select(vec![
            &b"\""[..], b"\"", b",", b",", b";", b"\t", b"\n", b"\n", b"\r", b"\r\n", b"id", b"a", b" ", b"\0", b"\xff\xfe", b"\xfe\xff", b"\xd8", BOM,
        ]), 0..40),
        list in prop::sample::select(&["", "id", "1", "2", "2,1", "id,a", "id,3"][..]),
        (header, is_table, no_quotes, drip) in (any::<bool>(), any::<bool>(), any::<bool>(), 1..5_usize),
    ) {
        let (text, spec) = (parts.concat(), KeySpec { header, is_table, no_quotes, may_be_table: drip > 2, ..columns(list) });
        let whole = read(&text[..], &spec);
        prop_assert!(whole.iter().all(|(_, copy)| *copy == text));
        prop_assert_eq!(read(Drip(&text, drip), &spec).ok(), whole.ok());
    }
}
