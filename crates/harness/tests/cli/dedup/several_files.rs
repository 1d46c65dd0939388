//! Several inputs, compression and JSON lines.

use std::fs;
use std::io::{Read, Write};

use super::{dedup, ids};
use crate::Desk;

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

#[test]
fn several_files_come_out_under_one_header() {
    let desk = Desk::new();
    desk.write("empty.csv", "");
    desk.write("a.csv", "Monday\r\n\r\nid,v\r\n1,a\r\n2,b");
    desk.write("b.csv.gz", gzip("\u{feff}Tuesday\r\n\r\n\"ID\",v\r\n2,c\r\n3,d"));
    desk.write("c", zstd("id,v\r\n1,e\r\n4,f\r\n"));
    for flags in ["--column id", "--column 1 --header", "--column id --approximate --capacity 9"] {
        let (out, summary) =
            dedup(&desk, &format!("empty.csv a.csv b.csv.gz c --dropped dropped {flags}"), 0);
        assert_eq!(out, "Monday\r\n\r\nid,v\r\n1,a\r\n2,b\r\n3,d\r\n4,f\r\n");
        assert_eq!(desk.read("dropped"), "Monday\r\n\r\nid,v\r\n2,c\r\n1,e\r\n");
        assert!(
            summary.starts_with("6 rows read, 4 kept, 2 dropped")
                && summary.contains("2 later files' headers"),
            "{summary}"
        );
    }
    let output = desk.piped("dedup c - --column id", b"id,v\n4,g\n5,h\n");
    assert_eq!(output.stdout, b"id,v\r\n1,e\r\n4,f\r\n5,h\n");
}

#[test]
fn files_that_are_not_written_alike_are_refused() {
    let desk = Desk::new();
    desk.write("a", "id,v\n1,a\n");
    for (text, flags, part) in [
        ("v,id\nb,2\n", "--column id", "b has the header `v, id`, and a has the header `id, v`"),
        ("id;v\n2;b\n", "--column id", "b is read as a table with semicolons"),
        ("{\"id\":2}\n", "--column id", "b is read as JSON lines"),
        ("2,b,c\n", "--column 2", "b has 3 columns"),
        ("id,v\r2,b\r", "--column id", "b ends its lines in `\\r`"),
    ] {
        desk.write("b", text);
        desk.refuses(&format!("dedup a b {flags}"), &[part]);
    }
    desk.refuses("dedup a gone", &["cannot read gone"]);
    desk.refuses("dedup a b --dropped b", &["the same file"]);
}

#[test]
fn many_keys_in_many_files_take_two_passes_and_few_descriptors() {
    let desk = Desk::new();
    let names = Vec::from_iter((0..300).map(|day| format!("{day}.gz")));
    for (day, name) in (0..).zip(&names) {
        desk.write(name, gzip(&format!("id\n{}", ids(1000 * day..1000 * day + 1500))));
    }
    for (count, last) in [(100, 100_500), (300, 300_500)] {
        let flags = format!("{} --column id", names[..count].join(" "));
        assert!(dedup(&desk, &flags, 0).0 == format!("id\n{}", ids(0..last)));
    }
    #[cfg(unix)]
    assert!(desk.shell("ulimit -n 128; \"$0\" dedup *.gz").status.success());
}

#[test]
fn output_is_compressed_as_its_name_says_and_cut_input_is_an_error() {
    let desk = Desk::new();
    let text = ids(0..200_000) + &ids(0..10);
    for compressed in [gzip(&text), zstd(&text)] {
        desk.write("in", &compressed);
        dedup(&desk, "in -o out.gz --dropped dropped.zst", 0);
        let mut out = String::new();
        flate2::read::GzDecoder::new(fs::File::open(desk.path("out.gz")).unwrap())
            .read_to_string(&mut out)
            .unwrap();
        assert!(
            out == ids(0..200_000) && desk.piped("dedup", &compressed).stdout == out.as_bytes()
        );
        assert_eq!(
            zstd::decode_all(fs::File::open(desk.path("dropped.zst")).unwrap()).unwrap(),
            ids(0..10).as_bytes()
        );
        for len in [0, 1, compressed.len() / 2, compressed.len() - 1] {
            desk.write("cut.gz", &compressed[..len]);
            for mode in ["", " --approximate --capacity 1M"] {
                desk.refuses(
                    &format!("dedup cut.gz -o cut.gz{mode}"),
                    &["cannot read cut.gz", "cut short"],
                );
            }
        }
    }
}

#[test]
fn json_lines_are_keyed_by_a_field() {
    let desk = Desk::new();
    let rows = [
        "{\"id\":1,\"user\":{\"id\":\"a\"}}\n",
        "{\"user\":{\"id\":\"a\"},\"id\":2}\n",
        "{\"id\": 1}\n",
    ];
    desk.write("in.jsonl.gz", gzip(&rows.concat()));
    assert_eq!(dedup(&desk, "in.jsonl.gz --column id", 0).0, rows[..2].concat());
    assert_eq!(dedup(&desk, "in.jsonl.gz --column user.id", 0).0, [rows[0], rows[2]].concat());
    assert_eq!(
        desk.piped("dedup --column id,user.id", rows.concat().as_bytes()).stdout,
        rows.concat().as_bytes()
    );
}
