//! How the bytes arrive makes no difference: in drips, compressed, or cut into blocks.

use std::io::{self, Cursor, Read, Write};

use filterbench_rows::{BOM, Options, Quotes, Reader};
use proptest::prelude::*;

use crate::{columns, keys_in, read, stream};

/// Delivers a few bytes at a time, as a pipe may.
struct Drip(Cursor<Vec<u8>>, usize);

impl Read for Drip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &[u8]) -> Vec<u8> {
    zstd::encode_all(text, 1).unwrap()
}

#[test]
fn compressed_parts_are_read_whole_and_a_cut_is_an_error() {
    for compress in [gzip, zstd] {
        let first = compress(b"n,id\n1,a\n");
        let both = [first.clone(), compress(b"2,b\n")].concat();
        let keys = |bytes: &[u8]| read(&stream(Drip(Cursor::new(bytes.into()), 3)), &columns("id"));
        assert_eq!(keys(&both).unwrap().0, [b"a", b"b"]);
        for len in (4..both.len()).filter(|&len| len != first.len()) {
            assert!(keys(&both[..len]).unwrap_err().to_string().contains("cut short"), "{len}");
        }
        assert!(keys(&compress(&both)).unwrap_err().to_string().contains("compressed twice"));
    }
}

#[test]
fn reading_that_fails_late_gives_way_to_another_in_a_file_and_stops_a_stream() {
    let text = "1,a;x\n".repeat(300_000) + "2;y\n";
    assert!(keys_in("t.csv", &text, &columns("2")) == "x+".repeat(300_000) + "y");
    let error = read(&stream(Cursor::new(text)), &columns("2")).unwrap_err();
    assert!(error.to_string().starts_with("line 1: it could be read as"), "{error}");
}

#[test]
fn stream_hands_out_a_line_before_the_next_arrives() {
    struct Never;
    impl Read for Never {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("the reader waited")
        }
    }
    for line in ["a\n", "a,b\n", "5\" nail\n", "{\"a\":1}\n"] {
        let source = stream(line.as_bytes().chain(Never));
        let mut reader = Reader::open(&source, &Options::default()).unwrap();
        assert_eq!(reader.next_block().unwrap().unwrap().text, line.as_bytes());
    }
}

fn config() -> ProptestConfig {
    let cases = std::env::var("FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, failure_persistence: None, rng_seed, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn keys_are_the_fields_that_the_csv_crate_wrote(
        rows in prop::collection::vec(["[ab\"\n,;\té \\\\]{0,4}"; 3], 0..150),
        separator in prop::sample::select(&b",;\t|"[..]),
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
        let source = stream(Drip(Cursor::new(text.clone()), drip));
        prop_assert_eq!(read(&source, &columns(["x", "y", "z"][column])), Ok((expected.collect(), text)));
    }

    #[test]
    fn any_bytes_are_refused_or_come_back_whole_however_they_arrive(
        parts in prop::collection::vec(prop::sample::select(vec![
            &b"\""[..], b"\"", b",", b",", b";", b"\t", b"\n", b"\n", b"\r", b"\r\n", b"id", b"a", b" ", b"#", b"\\", b"2",
            b"sep=", b"{\"id\":1}", b"\xff\xfe", b"\xd8", BOM,
        ]), 0..40),
        list in prop::sample::select(&["", "", "id", "1", "2", "2,1", "id,a", "id,3"][..]),
        (header, rare, drip) in (any::<bool>(), 0..12, 1..5_usize),
    ) {
        let options = Options {
            header,
            lines: rare == 0,
            ragged: rare == 1,
            quotes: (rare == 2).then_some(Quotes::None),
            skip: (rare == 3).then_some(1),
            separator: (rare == 4).then_some(b';'),
            ..columns(list)
        };
        let text = parts.concat();
        let mut copied = stream(Cursor::new(text.clone()));
        copied.keep_a_copy(true).unwrap();
        let sources = [copied, stream(Cursor::new(text.clone())), stream(Drip(Cursor::new(text.clone()), drip))];
        let [as_a_file, streams @ ..] = sources.map(|source| read(&source, &options).ok());
        prop_assert!(as_a_file.iter().all(|(_, copy)| *copy == text));
        // A stream may stop where a file is read ahead, and never gives other keys.
        prop_assert!(streams.iter().all(|result| result.is_none() || *result == as_a_file));
    }
}
