//! `--state`: from day to day, no row is lost and none comes twice.

use std::fs;

use super::{dedup, ids};
use crate::Desk;

#[test]
fn state_keeps_its_count_and_lets_each_header_through() {
    let desk = Desk::new();
    let day = |range| desk.write("day", format!("id\n{}", ids(range)));
    let flags = "day --column id --approximate --state state";
    day(0..600);
    dedup(&desk, &format!("{flags} --capacity 1000"), 0);
    let state = fs::read(desk.path("state")).unwrap();
    day(600..1200);
    desk.write("out", "yesterday");
    let message = dedup(&desk, &format!("{flags} --capacity 1000 --output out"), 1).1;
    assert!(
        message.contains("after 400 rows") && message.contains("--capacity 1200 is enough"),
        "{message}"
    );
    assert!(fs::read(desk.path("state")).unwrap() == state && desk.read("out") == "yesterday");
    // The way to a larger state that the manual gives.
    desk.write("earlier", format!("id\n{}", ids(0..600)));
    dedup(&desk, "earlier --column id --approximate --capacity 9k --state larger", 0);
    assert_eq!(
        dedup(&desk, "day --column id --approximate --state larger", 0).0.lines().count(),
        601
    );
    // Repeats take no room, and the capacity itself fits.
    day(300..1000);
    assert_eq!(dedup(&desk, flags, 0).0, format!("id\n{}", ids(600..1000)));
    assert_eq!(dedup(&desk, "day --column ID --approximate --state state", 0).0, "id\n");
    desk.refuses("dedup day --approximate --state state", &["--column id", "whole lines"]);
    desk.refuses(&format!("dedup {flags} --capacity 2000"), &["--capacity 1000 --fp-target 1e-9"]);
    let other_run = fs::File::open(desk.path("state.lock")).unwrap();
    other_run.lock().unwrap();
    desk.refuses(&format!("dedup {flags}"), &["another run is using state"]);
}

#[cfg(unix)]
#[test]
fn retry_after_a_lost_output_gives_all_of_it() {
    let desk = Desk::new();
    let run = "\"$0\" dedup in --approximate --capacity 300k --state state";
    // The smaller fits the pipe, so no write of it fails.
    for count in [300_000, 4000] {
        desk.write("in", ids(0..count));
        let output = desk.shell(&format!(
            "({run} --dropped dropped; echo $? >&2) | (read -r line && echo \"$line\")"
        ));
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.stdout, b"id-0\n");
        assert!(
            message.contains("closed it before the last row") && message.ends_with("\n1\n"),
            "{message}"
        );
        let output = desk.shell(&format!("trap '' XFSZ; ulimit -f 8; {run} --output out"));
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("cannot write out")
        );
        assert_eq!(super::files(&desk), ["in", "state.lock"]);
    }
    assert!(desk.shell(&format!("{run} | cat")).stdout == ids(0..4000).as_bytes());
    assert!(desk.shell(run).stdout.is_empty());
}

#[test]
fn day_that_is_run_again_keeps_its_output() {
    let desk = Desk::new();
    let run = |files: &str, status| {
        dedup(&desk, &format!("{files} --approximate --capacity 1k --state state"), status).1
    };
    for (day, range) in [("one", 0..20), ("two", 10..30), ("three", 25..40), ("quiet", 5..15)] {
        desk.write(day, ids(range));
    }
    assert!(run("one -o new-one", 0).contains("started a new state"));
    assert!(!run("two -o two", 0).contains("new state"));
    run("three -o new", 0);
    let state = fs::read(desk.path("state")).unwrap();
    for (files, output, rows) in
        [("one -o new-one", "new-one", 0..20), ("two -o two", "two", 20..30)]
    {
        assert!(run(files, 2).contains(&format!("{output} would lose")));
        assert!(desk.read(output) == ids(rows) && fs::read(desk.path("state")).unwrap() == state);
    }
    assert!(run("one", 0).contains("warning: this input has been through state before"));
    // Another input with nothing new is a quiet day, and no mistake.
    assert!(!run("quiet -o new", 0).contains("warning") && desk.read("new").is_empty());
    assert!(run("quiet -o missing/new", 2).contains("its folder does not exist"));

    desk.write("sample", include_bytes!("../../format-1-history.state"));
    desk.write("in", "a\nb\na\n");
    assert!(dedup(&desk, "in --approximate --state sample", 0).1.contains("been through sample"));
}

/// The sample is never regenerated: it stands for what users have stored.
#[test]
fn state_of_format_1_remembers_and_any_damage_to_it_is_refused() {
    let (desk, sample) = (Desk::new(), include_bytes!("../../format-1.state"));
    desk.write("in", "n;id\n1;a\n2;c\n1;b\n1;c\n");
    let flags = "in --column id,n --approximate --state state";
    let flipped =
        (0..sample.len()).map(|at| [&sample[..at], &[sample[at] ^ 1], &sample[at + 1..]].concat());
    let resized = [
        &sample[..0],
        &sample[..20],
        &sample[..60],
        &sample[..sample.len() - 1],
        &[&sample[..], b"\n"].concat(),
    ]
    .map(Vec::from);
    for damaged in flipped.chain(resized) {
        desk.write("state", &damaged);
        desk.refuses(&format!("dedup {flags}"), &["cannot read state", "damaged"]);
        assert!(fs::read(desk.path("state")).unwrap() == damaged);
    }
    desk.write("state", sample);
    let (out, summary) = dedup(&desk, flags, 0);
    assert!(out == "n;id\n2;c\n1;c\n" && summary.contains("holds 4 of 5 keys"), "{summary}");
}

#[cfg(unix)]
#[test]
fn state_waits_for_a_slow_reader() {
    let desk = Desk::new();
    desk.write("in", ids(0..100));
    let run = "\"$0\" dedup in --approximate --capacity 1k --state state";
    let output = desk.shell(&format!("({run}; echo $? >status) | sleep 2.5"));
    assert!(desk.read("status") == "1\n" && !desk.path("state").exists(), "{output:?}");
    assert_eq!(desk.shell(&format!("{run} | (sleep 0.2; cat)")).stdout, ids(0..100).as_bytes());
    assert!(desk.path("state").exists());
}

#[cfg(unix)]
#[test]
fn reader_that_closes_early_is_an_error_if_a_file_goes_unwritten_and_is_never_silent() {
    let desk = Desk::new();
    desk.write("in", ids(0..300_000));
    for (flags, status) in [("", "0\n"), ("--dropped dropped", "1\n")] {
        let output = desk.shell(&format!("(\"$0\" dedup in {flags}; echo $? >status) | head -n 1"));
        assert!(String::from_utf8_lossy(&output.stderr).contains("closed it before the last row"));
        assert_eq!(desk.read("status"), status);
    }
}

#[test]
fn each_days_header_passes_without_a_flag() {
    for (name, key, title) in [
        ("day.csv", "", ""),
        ("day.txt", "", ""),
        ("day.csv", " --column 1", ""),
        ("day.csv", "", "Export\n"),
    ] {
        let desk = Desk::new();
        let run = |text: String, flags: &str, status| {
            desk.write(name, text);
            dedup(
                &desk,
                &format!("{name}{key} --approximate --capacity 1k --state state{flags}"),
                status,
            )
        };
        run(format!("{title}id,v1\n1,a\n"), "", 0);
        let (out, summary) = run(format!("{title}id,v1\n1,a\n2,b\n"), "", 0);
        assert!(
            out.ends_with("id,v1\n2,b\n") && summary.contains("kept the first row as a header"),
            "{out}"
        );
        // A repeat that only happens to come first is no header.
        assert_eq!(run("2,b\n3,c\n".into(), "", 0).0, "3,c\n");
        assert!(run("2,b\n4,d\n".into(), "", 2).1.contains("--no-header"));
        assert_eq!(run("2,b\n4,d\n".into(), " --no-header", 0).0, "4,d\n");
    }
}

/// The sample is never regenerated: it stands for what users have stored.
#[test]
fn state_remembers_the_row_that_stood_first() {
    let desk = Desk::new();
    desk.write("state", include_bytes!("../../format-1-first-rows.state"));
    desk.write("in", "k,01\na,1\nb,2\n");
    assert!(dedup(&desk, "in --approximate --state state", 2).1.contains("a header or a repeat"));
    assert_eq!(dedup(&desk, "in --approximate --state state --header", 0).0, "k,01\nb,2\n");
}

#[cfg(unix)]
#[test]
fn days_appended_to_one_file_stay_separate_rows() {
    let desk = Desk::new();
    desk.write("all", "earlier");
    desk.write("one", "a\nb");
    desk.write("two", "b\nc");
    desk.shell("for day in one two; do \"$0\" dedup $day --approximate --capacity 9 --state state >>all; done");
    assert_eq!(desk.read("all"), "earlier\na\nb\nc\n");
}

#[test]
fn state_takes_its_own_target_again() {
    let desk = Desk::new();
    desk.write("in", "a\n");
    for exponent in 20..45 {
        let flags =
            format!("in --approximate --capacity 9 --fp-target 2^-{exponent} --state {exponent}");
        assert_eq!([0, 1, 2].map(|_| dedup(&desk, &flags, 0).0), ["a\n", "", ""]);
    }
}

/// This sample is never regenerated either.
#[test]
fn state_of_format_2_remembers_grows_and_any_damage_to_it_is_refused() {
    let (desk, sample) = (Desk::new(), include_bytes!("../../format-2.state"));
    let flags = "in --column id,n --approximate --state state";
    desk.write("in", "n;id\n1;a\n2;c\n1;b\n1;c\n");
    for at in (0..sample.len()).step_by(37) {
        for damaged in
            [[&sample[..at], &[sample[at] ^ 1], &sample[at + 1..]].concat(), sample[..at].to_vec()]
        {
            desk.write("state", &damaged);
            desk.refuses(&format!("dedup {flags}"), &["cannot read state", "damaged"]);
        }
    }
    desk.write("state", sample);
    desk.refuses(&format!("dedup {flags} --capacity 10"), &["--fp-target 1e-6 with no --capacity"]);
    let (out, summary) = dedup(&desk, flags, 0);
    assert!(out == "n;id\n2;c\n1;c\n" && summary.contains("holds 4 keys"), "{summary}");
}

#[test]
fn state_with_no_size_never_fills_up_and_loses_no_row() {
    let desk = Desk::new();
    let lines =
        |keys: std::ops::Range<u32>| String::from_iter(keys.map(|key| format!("key {key}\n")));
    let mut known = 0;
    for keys in [10, 1024, 1025, 400_000, 400_001] {
        desk.write("in", lines(known / 2..keys) + &lines(known..keys));
        let (out, summary) = dedup(&desk, "in --approximate --state state", 0);
        assert!(out == lines(known..keys) && !summary.contains("warning"), "{summary}");
        assert!(
            summary.contains("lost: at most") && summary.contains(&format!("holds {keys} keys")),
            "{summary}"
        );
        known = keys;
    }
}
