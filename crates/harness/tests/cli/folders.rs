//! A run's folder: the same bytes every time, and nothing of the user's lost.

use std::fs;

use crate::{Desk, Row, select};

const FLAGS: &str = "--filter bloom,split-block,cuckoo,windowed --measure accuracy,fill,churn --capacity 3k,10k --trials 3";

fn files(desk: &Desk, folder: &str) -> Vec<(String, String)> {
    let names = ["", "charts/"].into_iter().flat_map(|inside| {
        let entries =
            fs::read_dir(desk.path(&format!("{folder}/{inside}"))).unwrap().map(Result::unwrap);
        entries
            .filter(|entry| entry.path().is_file())
            .map(move |entry| format!("{inside}{}", entry.file_name().display()))
    });
    let mut files: Vec<_> =
        names.map(|name| (name.clone(), desk.read(&format!("{folder}/{name}")))).collect();
    files.sort();
    files
}

#[test]
fn report_restores_derived_files_byte_for_byte() {
    let desk = Desk::new();
    desk.sweep(FLAGS);
    let before = files(&desk, "out");
    fs::remove_dir_all(desk.path("out/charts")).unwrap();
    ["summary.csv", "report.html", "swaps-by-load.csv"]
        .iter()
        .for_each(|name| fs::remove_file(desk.path("out").join(name)).unwrap());
    desk.run("report out");
    assert!(files(&desk, "out") == before && before.len() > 10);
}

#[test]
fn counts_depend_on_neither_jobs_nor_vector_level_and_the_saved_experiment_repeats_them() {
    let desk = Desk::new();
    desk.run(&format!("sweep {FLAGS} --jobs 3 --out a"));
    assert!(
        desk.command("run a/experiment.toml --jobs 1 --out b")
            .env("FILTERBENCH_SIMD", "baseline")
            .output()
            .unwrap()
            .status
            .success()
    );
    for name in ["trials.csv", "summary.csv", "swaps.csv", "experiment.toml"] {
        assert!(desk.read(&format!("a/{name}")) == desk.read(&format!("b/{name}")), "{name}");
    }
    assert!(desk.read("b/run.json").contains("\"vector_level\": \"baseline\""));
}

#[test]
fn adding_a_value_changes_no_other_row_and_the_seed_changes_all() {
    let desk = Desk::new();
    let trials = |flags| {
        desk.sweep(&format!("--filter cuckoo --capacity 5k {flags}"));
        select(&desk.rows("out/trials.csv"), "fp_target=0.001")
    };
    let alone = trials("--fp-target 0.001");
    assert_eq!(trials("--fp-target 1%,0.1%,0.001"), alone);
    assert!(trials("--fp-target 0.001 --seed 2").iter().zip(&alone).all(|(a, b)| a != b));
}

/// DuckDB would take the column for one of integers, and round.
#[test]
fn fraction_far_down_a_column_shows_in_its_first_row() {
    let desk = Desk::new();
    let sweep = "sweep --filter bloom --capacity 20 --bits-budget 8,8.5 --probes 1..250 --trials 1 --out out";
    for _ in 0..2 {
        desk.run(sweep);
        for file in ["out/trials.csv", "out/summary.csv"] {
            assert_eq!(
                [desk.rows(file)[0].text("bits_budget"), desk.rows(file)[0].text("occupancy")],
                ["8.0", "1"]
            );
        }
        assert_eq!(desk.rows("out/trials.csv").len(), 500);
    }
}

#[test]
fn default_folder_is_named_after_the_file_or_the_parameters() {
    let desk = Desk::new();
    desk.write("my/widths.toml", "\u{feff}[sweep]\r\nfilter = 'Bloom'\r\ncapacity = 1_000\r\n");
    desk.run("run my/widths.toml");
    desk.run("sweep --filter bloom --capacity 1k --fp-target 1%");
    desk.run("sweep --capacity 1000 --filter bloom --fp-target 0.01");
    assert_eq!(fs::read_dir(desk.path("runs")).unwrap().count(), 2);
    assert!(!desk.read("runs/widths/run.json").contains(&*desk.path("").to_string_lossy()));
}

#[test]
fn other_results_and_users_files_are_not_overwritten() {
    let desk = Desk::new();
    desk.write("mine/summary.csv", "mine");
    desk.refuses(
        "sweep --filter bloom --capacity 1k --out mine --fresh",
        &["summary.csv exists, and is not from a run"],
    );
    assert_eq!(desk.read("mine/summary.csv"), "mine");

    desk.run("sweep --filter bloom --capacity 1k,2k --out out");
    desk.write("out/charts/kept.svg", desk.read("out/charts/fp_rate-by-capacity.svg"));
    desk.write("out/charts/bits_per_key-by-capacity.svg", "mine");
    desk.run("report out");
    assert_eq!(desk.read("out/charts/bits_per_key-by-capacity.svg"), "mine");
    desk.refuses(
        "sweep --filter bloom --capacity 1k --out out",
        &["does not ask for", "capacity 2k"],
    );
    desk.run("sweep --filter bloom --capacity 1k,2k --out out");
    desk.write("out/experiment.toml", desk.read("out/experiment.toml") + "# mine");
    desk.refuses(
        "sweep --filter bloom --capacity 1k,2k --out out",
        &["experiment.toml was edited"],
    );
    desk.run("sweep --filter bloom --capacity 1k --out out --fresh");
    assert!(
        desk.path("out/charts/kept.svg").exists()
            && !desk.path("out/charts/fp_rate-by-capacity.svg").exists()
    );
}

#[test]
fn damaged_or_newer_folders_are_refused_with_the_place() {
    let desk = Desk::new();
    desk.sweep("--filter bloom --capacity 1k --trials 2");
    let trials = desk.read("out/trials.csv");
    let last = trials.lines().last().unwrap();
    for (text, part) in [
        (format!("{}\n", &trials[..trials.len() - 20]), "line: 3"),
        (format!("{trials}{last}\n"), "twice"),
        ("a,b\n".into(), "line 1"),
    ] {
        desk.write("out/trials.csv", text);
        desk.refuses("report out", &["trials.csv", part]);
    }
    desk.edit_manifest("out", "/format", 99);
    for command in
        ["report out", "diff out out", "merge out --out new", "sweep --filter bloom --out out"]
    {
        desk.refuses(command, &["format 99", "newer"]);
    }
}

/// The samples are never regenerated: they stand for what users have stored. That of format 2 is of
/// a run that was widened and then killed.
#[test]
fn folders_of_every_format_still_open_whole() {
    for sample in ["format-1", "format-2"] {
        let desk = Desk::new();
        let folder = format!("{}/tests/{sample}", env!("CARGO_MANIFEST_DIR"));
        for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            desk.write(
                &format!("old/{}", file.file_name().display()),
                fs::read(file.path()).unwrap(),
            );
        }
        let (stored, trials) = (desk.rows("old/summary.csv"), desk.read("old/trials.csv"));
        assert_eq!(desk.run("report old").contains("This run is partial"), sample == "format-2");
        let now = desk.rows("old/summary.csv");
        // A test that passed with a wide interval is now inconclusive.
        let is_kept = |new: &Row, name: &str, value: &str| {
            new.text(name) == value
                || (value == "true" && new.text(name).is_empty())
                || (name == "note" && value.is_empty() && new.text(name) == "inconclusive")
        };
        for row in &stored {
            assert!(
                now.iter().any(|new| row.0.iter().all(|(name, value)| is_kept(new, name, value))),
                "{row:?}"
            );
        }
        assert!(stored.len() > 30);
        desk.run("diff old old");
        assert_eq!(desk.read("old/trials.csv"), trials);
    }
}

/// A lock on the folder itself would not reach other clients of NFS.
#[test]
fn folder_is_locked_through_a_file_that_goes_with_the_run() {
    let desk = Desk::new();
    let sweep = "sweep --filter bloom --capacity 100 --out out";
    desk.write("out/.filterbench-lock", "");
    let other_run = std::fs::File::open(desk.path("out/.filterbench-lock")).unwrap();
    other_run.lock().unwrap();
    desk.refuses(sweep, &["another run is using out"]);
    other_run.unlock().unwrap();
    desk.run(sweep);
    assert!(!desk.path("out/.filterbench-lock").exists());
}
