//! `--shard` and `merge`.

use crate::{Desk, select};

const SWEEP: &str = "sweep --filter bloom,cuckoo --measure accuracy,fill,churn --max-swaps 20,500 --key-file in/ids.txt --capacity 100,2k --trials 7";

fn with_keys() -> Desk {
    let desk = Desk::new();
    desk.write("in/ids.txt", (0..6000).map(|n| format!("{n}\n")).collect::<String>());
    desk
}

#[test]
fn five_shards_merge_into_the_whole_run() {
    let desk = with_keys();
    desk.run(&format!("{SWEEP} --out whole"));
    for shard in 1..=5 {
        assert!(
            desk.run(&format!("{SWEEP} --shard {shard}/5 --out deep/er/{shard}"))
                .contains(&format!("It is shard {shard}/5"))
        );
    }
    for _ in 0..2 {
        desk.run("merge deep/er/4 deep/er/2 deep/er/5 deep/er/1 deep/er/3 --out merged");
    }
    for name in
        ["trials.csv", "summary.csv", "swaps.csv", "experiment.toml", "run.json", "report.html"]
    {
        assert!(
            desk.read(&format!("whole/{name}")) == desk.read(&format!("merged/{name}")),
            "{name}"
        );
    }
}

#[test]
fn shards_have_equal_work_and_their_own_folders() {
    let desk = Desk::new();
    desk.write(
        "x.toml",
        "trials = 3\n[[sweep]]\nfilter = 'bloom'\ncapacity = '10k..400k+30k'\nprobes = 1",
    );
    let work = [1, 2, 3, 4].map(|shard| {
        desk.run(&format!("run x.toml --shard {shard}/4"));
        desk.rows(&format!("runs/x-{shard}of4/trials.csv"))
            .iter()
            .map(|row| row.number("offered"))
            .sum::<f64>()
    });
    assert!(work.iter().all(|keys| (keys / work[0] - 1.0).abs() < 0.03), "{work:?}");
    desk.refuses("run x.toml --shard 0/4", &["from 1 to N"]);
    desk.refuses("run x.toml --shard 2/4 --out runs/x-1of4", &["shard 1/4"]);
}

#[test]
fn missing_repeated_unfinished_and_foreign_shards_are_named() {
    let desk = with_keys();
    for (out, flags) in [
        ("a", "1/4"),
        ("b", "2/4"),
        ("b2", "2/4"),
        ("c", "3/4"),
        ("seeded", "4/4 --seed 2"),
        ("split", "3/3"),
        ("wider", "4/4 --probes 9"),
    ] {
        desk.run(&format!("{SWEEP} --out {out} --shard {flags}"));
    }
    let trials = desk.read("c/trials.csv");
    desk.write("c/trials.csv", &trials[..trials.len() - 1]);
    let faults = [
        "shard 2/4 is repeated: in b and in b2",
        "shard 3/4 in c is unfinished",
        "a shard is missing: 4/4",
        "seeded is foreign beside a: it is from another seed",
        "a split into 3 shards",
        "wider is foreign beside a: it is from another experiment",
    ];
    desk.refuses("merge seeded a b b2 c split wider --out out", &faults);
    desk.refuses("merge a b --out a --partial", &["among the folders"]);
    assert!(!desk.path("out").exists());

    // What there is can be merged, and finished in one place. A later merge must not undo that.
    assert!(desk.run("merge a b c --out out --partial").contains("This run is partial"));
    ["out", "whole"].iter().for_each(|out| _ = desk.run(&format!("{SWEEP} --out {out}")));
    desk.refuses("merge a b c --out out --partial", &["trials that these shards do not"]);
    assert!(desk.read("out/summary.csv") == desk.read("whole/summary.csv"));
}

#[test]
fn more_shards_than_trials_merge_too() {
    let desk = Desk::new();
    (1..=3).for_each(|shard| {
        _ = desk.run(&format!(
            "sweep --filter bloom --capacity 9 --trials 1 --shard {shard}/3 --out {shard}"
        ))
    });
    desk.run("merge 3 2 1 --out out");
    assert_eq!(desk.rows("out/trials.csv").len(), 1);
}

#[test]
fn timings_of_different_machines_stay_apart() {
    let desk = Desk::new();
    (1..=2).for_each(|shard| _ = desk.run(&format!("sweep --filter split-block --measure accuracy,speed --capacity 9k --trials 4 --shard {shard}/2 --out {shard}")));
    let trials = |metric| {
        select(&desk.rows("out/summary.csv"), metric)
            .iter()
            .map(|row| row.number("trials"))
            .collect::<Vec<_>>()
    };
    desk.run("merge 1 2 --out out");
    assert_eq!(trials("metric=lookup_throughput"), [4.0]);
    desk.edit_manifest("2", "/machine/cpu", "Z80");
    assert!(desk.run("merge 1 2 --out out --fresh").contains("2 different machines"));
    assert_eq!(
        [
            trials("metric=lookup_throughput machine=1"),
            trials("metric=lookup_throughput machine=2")
        ],
        [[2.0], [2.0]]
    );
    assert_eq!(trials("metric=fp_rate machine="), [4.0]);
    assert!(desk.read("out/report.html").contains("Machine 2: Z80"));
}
