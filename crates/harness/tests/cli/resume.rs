//! Runs that stop and go on.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use rand::{RngExt, SeedableRng};

use crate::{Desk, select};

const SWEEP: &str =
    "sweep --filter bloom,cuckoo --measure accuracy,fill,churn --max-swaps 20,500 --trials 6";

fn same_results(desk: &Desk, folders: [&str; 2]) {
    for name in ["trials.csv", "summary.csv", "swaps.csv", "run.json", "report.html"] {
        let [a, b] = folders.map(|folder| desk.read(&format!("{folder}/{name}")));
        assert!(a == b, "{name}");
    }
    let [a, b] = folders.map(|folder| fs::read_dir(desk.path(folder)).unwrap().count());
    assert_eq!(a, b);
}

fn rows(desk: &Desk) -> usize {
    fs::read_to_string(desk.path("out/trials.csv")).unwrap_or_default().matches('\n').count()
}

#[test]
fn run_killed_at_twenty_moments_ends_as_an_unbroken_one() {
    let (desk, mut rng) = (Desk::new(), rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(6));
    let sweep = format!("{SWEEP} --capacity 20k..40k+1k");
    desk.run(&format!("{sweep} --jobs 1 --out whole"));
    let (total, mut killed) = (desk.read("whole/trials.csv").lines().count(), 0);
    for round in 1..=30 {
        let mut command = desk.command(&format!("{sweep} --jobs 2 --out out"));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // Some die as they start up or tidy up, and the others on their way.
        let is_on_its_way = round % 4 != 0 && round < 28;
        while is_on_its_way && rows(&desk) < total * round / 27 && run.try_wait().unwrap().is_none()
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_micros(
            rng.random_range(0..if is_on_its_way { 3000 } else { 80_000 }),
        ));
        let before = rows(&desk);
        run.kill().unwrap();
        killed += usize::from(!run.wait().unwrap().success());
        assert!(rows(&desk) >= before);
    }
    assert!(killed >= 20, "{killed}");
    desk.run(&format!("{sweep} --out out"));
    same_results(&desk, ["whole", "out"]);
}

#[test]
fn widened_grid_runs_only_what_is_missing() {
    let desk = Desk::new();
    let narrow = "sweep --filter bloom --measure accuracy,speed --capacity 1k --trials 2 --out out";
    desk.run(narrow);
    let before = desk.rows("out/trials.csv");
    let output = desk.output("sweep --filter bloom,cuckoo --measure accuracy,speed --capacity 1k --hit-ratio 0,0.5 --trials 3 --out out");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("has 6 of the trials already; 18 to go")
    );
    // Timings would not come out the same twice.
    let after = desk.rows("out/trials.csv");
    assert!(before.iter().all(|old| {
        after.iter().any(|new| old.0.iter().all(|(name, value)| new.text(name) == value))
    }));
    assert_eq!(after.len(), 24);
    desk.refuses(narrow, &["does not ask for", "--fresh"]);

    desk.run(
        "sweep --filter cuckoo --measure fill --max-swaps 500 --capacity 2k --trials 2 --out a",
    );
    ["a", "b"]
        .iter()
        .for_each(|out| _ = desk.run(&format!("{SWEEP} --capacity 2k,3k --out {out}")));
    same_results(&desk, ["a", "b"]);
}

#[test]
fn torn_row_is_reported_as_missing_and_redone() {
    let (desk, sweep) = (Desk::new(), format!("{SWEEP} --capacity 2k"));
    ["whole", "out"].iter().for_each(|out| _ = desk.run(&format!("{sweep} --out {out}")));
    let trials = desk.read("out/trials.csv");
    for cut in [1, 7, 100, 1000] {
        desk.write("out/trials.csv", &trials[..trials.len() - cut]);
        assert!(desk.run("report out").contains("\nThis run is partial"));
        assert!(desk.read("out/report.html").contains("(partial run)"));
        desk.run(&format!("{sweep} --out out"));
        same_results(&desk, ["whole", "out"]);
    }
}

#[test]
fn other_seeds_keys_builds_and_machines_are_not_mixed_in() {
    let desk = Desk::new();
    let keys =
        |count| desk.write("ids.txt", (0..count).map(|n| format!("{n}\n")).collect::<String>());
    let sweep = |flags| {
        format!(
            "sweep --filter bloom --measure accuracy,speed --key-file ids.txt --capacity 500 --out out {flags}"
        )
    };
    keys(1000);
    desk.run(&sweep("--trials 1"));
    let trials = desk.read("out/trials.csv");
    desk.refuses(&sweep("--trials 2 --seed 2"), &["another seed, 1"]);
    keys(1001);
    desk.refuses(&sweep("--trials 2"), &["ids.txt has changed"]);
    keys(1000);
    let manifest = desk.edit_manifest("out", "/machine/cpu", "Z80");
    desk.refuses(&sweep("--trials 2"), &["timings from another machine (Z80"]);
    desk.write("out/run.json", manifest);
    desk.edit_manifest("out", "/build/id", "0");
    desk.refuses(&sweep("--trials 2"), &["another build", "--mix-builds"]);
    assert_eq!(desk.read("out/trials.csv"), trials);
    assert!(
        desk.run(&sweep("--trials 2 --mix-builds"))
            .contains("warning: The trials come from 2 different builds")
    );
}

#[cfg(unix)]
#[test]
fn signals_stop_a_long_trial_and_say_how_to_go_on() {
    // Tests that run in the background ignore Ctrl-C, and the command would inherit that. It does not
    // inherit a handler.
    let always = std::sync::Arc::new(true.into());
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, always).unwrap();
    let desk = Desk::new();
    for signal in ["-INT", "-TERM"] {
        // The second configuration would take hours.
        let mut command = desk.command("sweep --filter bloom --capacity 1k --probes 1,1000G --trials 1 --jobs 2 --out out --fresh");
        _ = fs::remove_dir_all(desk.path("out"));
        let run = command.stderr(Stdio::piped()).spawn().unwrap();
        while rows(&desk) < 2 {
            std::thread::sleep(Duration::from_millis(5));
        }
        desk.refuses("sweep --filter bloom --out out", &["another run is using"]);
        assert!(desk.shell(&format!("kill {signal} {}", run.id())).status.success());
        let output = run.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            message.contains("1 of 2 trials are saved in out")
                && message.contains("run the same command again"),
            "{message}"
        );
        assert!(!output.status.success());
    }
}

#[cfg(unix)]
#[test]
fn run_goes_on_after_a_write_has_failed() {
    let (desk, sweep) = (Desk::new(), format!("{SWEEP} --capacity 500..800+100"));
    desk.run(&format!("{sweep} --out whole"));
    // A limit on a file's size, in blocks of 512 bytes, fails a write part-way as a full disk does.
    for blocks in [1, 9, 20, 50] {
        let output =
            desk.shell(&format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {sweep} --out out"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1)
                && message.contains("cannot write")
                && message.contains("to go on"),
            "{message}"
        );
    }
    assert!(rows(&desk) > 10);
    desk.run(&format!("{sweep} --out out"));
    same_results(&desk, ["whole", "out"]);
}

#[test]
fn dry_run_counts_what_is_left_and_writes_nothing() {
    let desk = Desk::new();
    let forecast = |flags: &str| -> serde_json::Value {
        let json =
            desk.run(&format!("sweep --filter bloom --out out --dry-run --format json {flags}"));
        serde_json::from_str::<serde_json::Value>(&json).unwrap()[0].take()
    };
    let mebibytes = |flags: &str| forecast(flags)["peak_memory_bytes"].as_u64().unwrap() >> 20;
    // Each table has 1000 MiB.
    let large = "--bits 8388608000 --hashes 1 --jobs 4";
    assert!((4000..4200).contains(&mebibytes(&format!("{large} --max-ram 1TiB"))));
    assert!((2000..2700).contains(&mebibytes(&format!("{large} --max-ram 2500MiB"))));
    assert!(!desk.path("out").exists());
    desk.refuses(
        &format!("sweep --filter bloom --out out {large} --max-ram 100MiB"),
        &["needs 1000 MiB", "100 MiB is allowed by --max-ram"],
    );
    desk.run("sweep --filter bloom --capacity 1k --trials 3 --out out");
    let left = forecast("--capacity 1k,2k");
    assert!(
        left["trials"] == 20 && left["trials_done"] == 3 && left["seconds"].as_f64() > Some(0.0)
    );
    assert_eq!(select(&desk.rows("out/trials.csv"), "").len(), 3);
}

/// Writes `trials.csv` again as a spreadsheet does, with a column of notes at each of these positions.
fn annotate(desk: &Desk, folder: &str, positions: &[usize]) {
    let name = format!("{folder}/trials.csv");
    let lines = Vec::from_iter(desk.read(&name).lines().enumerate().map(|(number, line)| {
        let mut cells = Vec::from_iter(line.split(',').map(|cell| match cell.parse::<f64>() {
            Ok(small) if small > 0.0 && small < 1e-4 => {
                format!("{small:.5E}").replace(".00000", "")
            }
            _ => cell.into(),
        }));
        for &at in positions {
            let note =
                if number == 0 { format!("note{at}") } else { format!("\"row {number}, {at}\"") };
            cells.insert(at.min(cells.len()), note);
        }
        cells.join(",") + "\r\n"
    }));
    desk.write(&name, format!("\u{feff}{}", lines.concat()));
}

#[test]
fn trials_that_went_through_a_spreadsheet_stay_with_the_columns_that_were_added() {
    let desk = Desk::new();
    let sweep = "sweep --filter cuckoo --measure fill --capacity 500 --fp-target 0.00001,2^-20 --probes 10 --out out";
    desk.run(&format!("{sweep} --trials 2"));
    let swaps = desk.read("out/swaps.csv");
    annotate(&desk, "out", &[0, 4, 999]);
    assert!(desk.read("out/trials.csv").contains(",1E-5,"));
    desk.run("report out");
    assert!(desk.rows("out/summary.csv").iter().any(|row| row.text("fp_target") == "0.00001"));
    let output = desk.output(&format!("{sweep} --trials 2"));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("has 4 of the trials already"),
        "{output:?}"
    );
    assert_eq!(desk.read("out/swaps.csv"), swaps);
    desk.run(&format!("{sweep} --trials 3"));
    for at in [0, 4, 999] {
        let notes = Vec::from_iter(
            desk.rows("out/trials.csv").iter().map(|row| row.text(&format!("note{at}")).to_owned()),
        );
        let note = |number| format!("row {number}, {at}");
        assert_eq!(notes, [note(1), note(2), String::new(), note(3), note(4), String::new()]);
    }
}

#[test]
fn merge_keeps_added_columns() {
    let desk = Desk::new();
    for shard in [1, 2] {
        desk.run(&format!(
            "sweep --filter bloom --capacity 1k,2k --trials 2 --shard {shard}/2 --out part{shard}"
        ));
    }
    annotate(&desk, "part2", &[999]);
    desk.run("merge part1 part2 --out all");
    let noted =
        desk.rows("all/trials.csv").into_iter().filter(|row| !row.text("note999").is_empty());
    assert_eq!(noted.count(), desk.rows("part2/trials.csv").len());
    annotate(&desk, "all", &[0]);
    desk.refuses("merge part1 part2 --out all", &["that these shards do not"]);
}
