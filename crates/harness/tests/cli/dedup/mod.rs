//! `dedup`: no row is lost, whatever goes wrong.

mod ordinary_files;
mod replacing;
mod several_files;
mod state;
mod tables;

use std::collections::HashSet;
use std::fs;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Desk;

fn ids(range: std::ops::Range<u32>) -> String {
    range.map(|n| format!("id-{n}\n")).collect()
}

/// The standard output and error of a command that must exit with this status.
#[track_caller]
fn dedup(desk: &Desk, flags: &str, status: i32) -> (String, String) {
    let output = desk.output(&format!("dedup {flags}"));
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_eq!(output.status.code(), Some(status), "{flags}: {error}");
    (out, error)
}

/// The number that follows some words.
fn after(text: &str, words: &str) -> f64 {
    text.split_once(words)
        .unwrap_or_else(|| panic!("{text}"))
        .1
        .split([' ', ';', '\n'])
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

fn files(desk: &Desk) -> Vec<String> {
    let mut names = Vec::from_iter(
        fs::read_dir(desk.path(""))
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap()),
    );
    names.sort();
    names
}

#[test]
fn first_row_of_each_id_is_kept() {
    let desk = Desk::new();
    let first = "100000740653-18ce555853dc4a29b9341d0dbabd8bef\n";
    let distinct = format!(
        "id\n{first}100000740477-3a26d0de672f41c7b31db7452fc72001\n100000740585-aef972b483004ab5b4b6ba129e1f3e7b\n"
    );
    desk.write("ids", format!("{distinct}{first}"));
    for flags in ["", " --approximate --bits 1000000 --hashes 7"] {
        let (out, summary) = dedup(&desk, &format!("ids --column id --dropped dropped{flags}"), 0);
        assert_eq!((out, desk.read("dropped")), (distinct.clone(), format!("id\n{first}")));
        assert!(summary.starts_with("4 rows read, 3 kept, 1 dropped"), "{summary}");
    }
}

/// Random tables, as different programs write them, against a hash set of their fields.
#[test]
fn output_is_that_of_a_hash_set_byte_for_byte() {
    let (desk, mut rng) = (Desk::new(), Xoshiro256PlusPlus::seed_from_u64(7));
    for round in 0..120 {
        let mut pick = |options: &[&'static str]| options[rng.random_range(0..options.len())];
        let (separator, end, mark, title) = (
            pick(&[",", ";", "\t"]),
            pick(&["\n", "\r\n"]),
            pick(&["", "\u{feff}"]),
            pick(&["", "Export"]),
        );
        let (columns, picked) =
            [("y", &[1][..]), ("Y,x", &[1, 0]), ("3 --header", &[2]), ("x,2,z", &[0, 1, 2])]
                [round % 4];
        let header = format!("{mark}{title}{end}x{separator} Y {separator}z{end}");
        let (mut input, mut kept, mut dropped, mut seen) =
            (header.clone(), header.clone(), header, HashSet::new());
        // With that many, the exact mode takes two passes.
        let count = if round < 4 { 300_000 } else { rng.random_range(1..200) };
        for row in 1..=count {
            let letters = ["a", "b", "é", "\"", "\n", ",", ";", " ", "7", "𝄞"];
            let fields = [(); 3].map(|()| {
                String::from_iter(
                    (0..rng.random_range(0..if count > 200 { 12 } else { 3 }))
                        .map(|_| letters[rng.random_range(0..10)]),
                )
            });
            let written = fields.each_ref().map(|field| {
                match field.contains(['"', '\n', ',', ';', ' ']) || rng.random() {
                    true => format!("\"{}\"", field.replace('"', "\"\"")),
                    false => field.clone(),
                }
            });
            let line = written.join(separator) + if row < count || rng.random() { end } else { "" };
            let key: Vec<_> = picked.iter().map(|&column| fields[column].clone()).collect();
            let is_kept = key.iter().all(String::is_empty) || seen.insert(key);
            *(if is_kept { &mut kept } else { &mut dropped }) += &line;
            input += &line;
        }
        let utf16 = !mark.is_empty() && rng.random();
        let encoded = |text: &str| {
            if utf16 {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            } else {
                text.as_bytes().to_vec()
            }
        };
        desk.write("in", encoded(&input));
        desk.write("dropped", "");
        let mode = if round % 3 == 1 { " --approximate --capacity 300k" } else { "" };
        dedup(&desk, &format!("in --column {columns} --output in --dropped dropped{mode}"), 0);
        assert!(
            [fs::read(desk.path("in")).unwrap(), fs::read(desk.path("dropped")).unwrap()]
                == [encoded(&kept), encoded(&dropped)],
            "{columns}: {input:.2000}"
        );
    }
}

#[test]
fn result_is_the_same_wherever_one_pass_gives_way_to_two() {
    let desk = Desk::new();
    let repeats = ids(0..10);
    for count in [1 << 17, (1 << 17) + 1, 155_000, 180_000, 210_000] {
        desk.write("in", [&*repeats, &ids(0..count), &repeats].concat());
        let (out, summary) = dedup(&desk, "in --dropped dropped", 0);
        assert!(out == ids(0..count) && desk.read("dropped") == repeats.repeat(2), "{count}");
        assert!(summary.contains(&format!("{count} kept, 20 dropped")), "{summary}");
    }
    // Few keys, and more dropped rows than are held back.
    let row = |n: u32| format!("{},{n:01000}\n", n % 7);
    desk.write("in", String::from_iter((0..20_000).map(row)));
    assert_eq!(
        dedup(&desk, "in --column 1 --dropped dropped", 0).0,
        String::from_iter((0..7).map(row))
    );
    assert!(desk.read("dropped") == String::from_iter((7..20_000).map(row)));
}

#[test]
fn exact_mode_prints_nothing_of_a_file_with_a_bad_row() {
    let desk = Desk::new();
    for count in [50_000, 300_000] {
        desk.write("in", format!("id\n{}\"open\n", ids(0..count)));
        let (out, error) = dedup(&desk, "in --column id", 2);
        assert!(out.is_empty() && error.contains(&format!("line {}", count + 2)), "{error}");
        assert!(error.contains("--no-quotes"));
    }
    desk.write("in", "id\n1\n");
    assert!(!dedup(&desk, "in --column 'a quote'", 2).1.contains("--no-quotes"));
}

#[cfg(unix)]
#[test]
fn lines_of_any_bytes_pass_through_a_pipe_as_through_a_file() {
    let (desk, mut rng) = (Desk::new(), Xoshiro256PlusPlus::seed_from_u64(8));
    // The long rows come first, so the filter is sized for too few and must grow.
    let lines = (0..700_000).map(|n| {
        let bytes = rng
            .random_range(0..400_000_u32)
            .to_le_bytes()
            .map(|byte| if byte.is_ascii_whitespace() { b'"' } else { byte });
        [&b"x".repeat(if n < 50 { 20_000 } else { 3 })[..], &bytes, b"\n"].concat()
    });
    let (lines, mut seen) = (Vec::from_iter(lines), HashSet::new());
    desk.write("in", lines.concat());
    let expected: Vec<u8> =
        lines.iter().filter(|line| seen.insert(*line)).flatten().copied().collect();
    for script in [
        "\"$0\" dedup in --lines",
        "\"$0\" dedup --lines <in",
        "cat in | \"$0\" dedup - --lines",
        "cat in | \"$0\" dedup --lines --approximate --capacity 400k",
    ] {
        assert!(desk.shell(script).stdout == expected, "{script}");
    }
}

#[test]
fn line_ends_and_marks_are_no_part_of_a_key_and_blank_rows_stay() {
    let desk = Desk::new();
    desk.write("lines", "\u{feff}a\r\n\na\n\nA\n a\n \n \na");
    let (out, summary) = dedup(&desk, "lines", 0);
    assert_eq!(out, "\u{feff}a\r\n\n\nA\n a\n \n \n");
    assert!(
        summary.starts_with("9 rows read, 7 kept, 2 dropped; 4 of the kept are blank"),
        "{summary}"
    );
    // The lines inside a quoted field are not rows.
    desk.write("notes.CSV", "1,\"a\nsame\nb\"\n2,\"c\nsame\nd\"\n1,\"a\nsame\nb\"\n");
    assert_eq!(dedup(&desk, "notes.CSV", 0).0, "1,\"a\nsame\nb\"\n2,\"c\nsame\nd\"\n");
    desk.write("notes.txt", desk.read("notes.CSV").replace(',', "\t"));
    let (out, summary) = dedup(&desk, "notes.txt", 0);
    assert!(out.lines().count() == 6 && summary.contains("use --lines"), "{summary}");
    desk.write("prose", "so,\"he\nsame\nsame\nsaid\"\nand left\nsame\n");
    assert_eq!(dedup(&desk, "prose", 0).0.matches("same").count(), 1);
    desk.write("pairs", "ab,c\na,bc\n\"ab\",c\n");
    assert_eq!(dedup(&desk, "pairs --column 1,2", 0).0, "ab,c\na,bc\n");
    desk.write("empty", "");
    assert_eq!(
        dedup(&desk, "empty --column id", 0),
        (String::new(), "0 rows read, 0 kept, 0 dropped\n".into())
    );
}

#[test]
fn exact_loses_no_distinct_row_and_approximate_says_how_many_it_does() {
    let desk = Desk::new();
    desk.write("500k", ids(0..500_000));
    desk.write("100k", ids(0..100_000));
    assert!(dedup(&desk, "500k", 0).0 == desk.read("500k"));
    // Half of 1M bits are set by 99,021 keys at 7 each.
    desk.write("98k", ids(0..98_000));
    for (flags, expected) in
        [("500k --capacity 500k --fp-target 1%", 832.0), ("98k --bits 1000000 --hashes 7", 119.0)]
    {
        let summary = dedup(&desk, &format!("{flags} --approximate"), 0).1;
        let (said, lost) = (after(&summary, "rows lost: "), after(&summary, " kept, "));
        assert!(
            (said / expected - 1.0).abs() < 0.02 && (lost - said).abs() < 4.0 * said.sqrt(),
            "{summary}"
        );
    }
    let (out, message) = dedup(&desk, "100k --approximate --bits 1000000 --hashes 7", 1);
    assert!(
        (out.lines().count() as f64 / 98_900.0 - 1.0).abs() < 0.005
            && message.contains("half its bits are set"),
        "{message}"
    );
    assert!(message.contains("--bits 1.1M"), "{message}");
    dedup(&desk, "100k --approximate --bits 1.1M --hashes 7", 0);
}

#[cfg(unix)]
#[test]
fn rows_leave_as_they_arrive_and_a_signal_leaves_no_file() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    let desk = Desk::new();
    let mut command =
        desk.command("dedup --approximate --capacity 9 --dropped dropped --state state");
    let mut run = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (run.stdin.take().unwrap(), BufReader::new(run.stdout.take().unwrap()).lines());
    for (sent, passed) in [("a\n", "a"), ("a\nb\n", "b")] {
        input.write_all(sent.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), passed);
    }
    desk.shell(&format!("kill {}", run.id()));
    assert!(!run.wait().unwrap().success());
    assert_eq!(files(&desk), ["state.lock"]);
}

#[test]
fn bad_input_names_its_place_and_changes_no_file() {
    let desk = Desk::new();
    desk.write("in", "n,id\n1,a\n");
    dedup(&desk, "in --column id --approximate --capacity 9 --state state --output out", 0);
    let state = fs::read(desk.path("state")).unwrap();
    for (text, part) in [
        ("n,key\n1,b\n", "no column `id`; its columns are `n`, `key`"),
        ("n,id\n1,b\n2\n", "line 3: the row ends after field 1"),
        ("n,id\n1,b\n2,\"c\n3,d\n", "line 3: a quote is never closed"),
    ] {
        desk.write("in", text);
        desk.refuses("dedup in --column id", &["cannot read in", part]);
        desk.refuses(
            "dedup in --column id --approximate --state state --output out --dropped new",
            &[part],
        );
    }
    assert!(fs::read(desk.path("state")).unwrap() == state && desk.read("out") == "n,id\n1,a\n");
    desk.refuses("dedup in --dropped ./in", &["the input and --dropped are the same file"]);
    desk.refuses("dedup in --output new --dropped new", &["the same file"]);
    desk.refuses("dedup in --approximate --capacity 9 --state .", &["a regular file"]);
    desk.refuses("dedup in --capacity 9", &["--approximate"]);
    assert_eq!(files(&desk), ["in", "out", "state", "state.lock"]);
}

#[test]
#[ignore = "reads gov-hosts.txt and urls.txt from the folder in FILTERBENCH_DATA"]
fn real_files_give_what_awk_gives() {
    let desk = Desk::new();
    for (name, lines) in [("gov-hosts.txt", 153_744), ("urls.txt", 47_940)] {
        let path = std::path::Path::new(
            &std::env::var_os("FILTERBENCH_DATA").expect("FILTERBENCH_DATA is set"),
        )
        .join(name);
        let awk = std::process::Command::new("awk")
            .arg("!seen[$0]++")
            .arg(&path)
            .output()
            .unwrap()
            .stdout;
        let ours = desk.command("dedup").arg(&path).output().unwrap().stdout;
        // awk ends a last line that had no end.
        assert!(ours == awk || ours == awk[..awk.len() - 1], "{name}");
        assert_eq!(ours.split_inclusive(|&byte| byte == b'\n').count(), lines);
    }
}
