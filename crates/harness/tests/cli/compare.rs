//! `compare`, and any run with a baseline.

use rand::{RngExt, SeedableRng};

use crate::{Desk, Row, only, select};

#[test]
fn bloom_is_smaller_at_one_percent_and_larger_at_a_hundredth_of_that() {
    let desk = Desk::new();
    let printed = desk.run(
        "compare --filter bloom,cuckoo --capacity 100k --fp-target 1%,0.01% --trials 2 --out out",
    );
    let rows = desk.rows("out/summary.csv");
    for (target, percent, winner) in [("0.01", "1%", "bloom"), ("0.0001", "0.01%", "cuckoo")] {
        let bits = |filter| {
            only(
                &rows,
                &format!("measure=accuracy metric=bits_per_key fp_target={target} filter={filter}"),
            )
        };
        let ratio = bits("cuckoo").number("value") / bits("bloom").number("value");
        assert!((bits("cuckoo").number("ratio") / ratio - 1.0).abs() < 1e-4);
        assert_eq!(bits("cuckoo").text("winner"), winner);
        let line = printed
            .lines()
            .skip_while(|line| !line.contains("against"))
            .find(|line| line.starts_with(&format!("{percent} ")))
            .unwrap();
        assert!(line.contains(&format!("{winner} {:.2}x", ratio.max(1.0 / ratio))), "{line}");
    }
    // The budgets are what bloom needs for those targets.
    for row in select(&rows, "measure=accuracy metric=bits_per_key fp_target=") {
        assert!(["9.6", "19.2"].contains(&row.text("bits_budget")));
        assert!((row.number("value") / row.number("bits_budget") - 1.0).abs() < 1e-3);
    }
    assert_eq!(desk.run("report out"), printed);
}

#[test]
fn sentence_on_the_models_holds_at_targets_between_those_that_it_tried() {
    let desk = Desk::new();
    desk.run("compare --filter bloom,semi-sorted,windowed --capacity 100k --fp-target 5% --trials 1 --out out");
    let answer = desk.answer("out");
    let sentence = answer["findings"].as_array().unwrap().last().unwrap()["text"].as_str().unwrap();
    let percents =
        sentence.split(' ').filter_map(|word| word.split_once('%')?.0.parse::<f64>().ok());
    let [_, top, bloom_down_to, rivals_from, bottom] = percents.collect::<Vec<_>>()[..] else {
        panic!("{sentence}")
    };
    for (from, to, bloom_wins) in
        [(top, 1.03 * bloom_down_to, true), (0.97 * rivals_from, bottom, false)]
    {
        for step in 0..=60 {
            let percent = from * (to / from).powf(f64::from(step) / 60.0);
            let least = |filters| {
                desk.plan(&format!("--capacity 100k --fp-target {percent}% --filter {filters}"))[0]
                    ["memory_bytes"]
                    .as_f64()
                    .unwrap()
            };
            let ratio = least("bloom") / least("semi-sorted,windowed");
            assert!(if bloom_wins { ratio < 1.01 } else { ratio > 1.0 }, "{percent}%: {sentence}");
        }
    }
    assert!(desk.read("out/charts/models-by-fp_target.svg").contains("as a share of bloom"));
}

#[test]
fn no_shape_that_plan_finds_beats_the_one_that_compare_enters() {
    let (desk, mut rng) = (Desk::new(), rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(15));
    for _ in 0..6 {
        let capacity = 10_f64.powf(rng.random_range(2.0..5.0)).round();
        let targets =
            [(); 3].map(|()| format!("{:.1e}", 10_f64.powf(rng.random_range(-4.0..-1.0))));
        let budgets = [(); 2].map(|()| rng.random_range(7..24).to_string());
        // A shard of many records every entry, and measures next to nothing.
        desk.run(&format!(
            "compare --capacity {capacity} --fp-target {} --bits-budget {} --shard 9999/9999 --out out --fresh",
            targets.join(","), budgets.join(",")
        ));
        let manifest: serde_json::Value = serde_json::from_str(&desk.read("out/run.json")).unwrap();
        let entries = manifest["profiles"].as_array().unwrap();
        assert!(entries.len() >= 20);
        for entry in entries {
            let settings = &entry["settings"];
            let (goal, measure) = match settings["bits_budget"].as_f64() {
                Some(bits) => (format!("--memory {}", (bits * capacity / 8.0).floor()), "fp_rate"),
                None => (format!("--fp-target {}", settings["fp_target"]), "memory_bytes"),
            };
            let flags = format!(
                "--capacity {capacity} {goal} --filter {}",
                settings["filter"].as_str().unwrap()
            );
            for planned in desk.plan(&flags) {
                assert!(
                    planned[measure].as_f64().unwrap() >= 0.9999 * entry[measure].as_f64().unwrap(),
                    "{planned} beats {entry}"
                );
                assert_eq!(planned["eviction"], settings["eviction"]);
            }
        }
    }
}

#[test]
fn flags_fix_the_shape_and_each_key_file_has_its_own_capacity() {
    let desk = Desk::new();
    for (name, keys) in [("a.txt", 2000), ("b.txt", 6000)] {
        desk.write(name, (0..keys).map(|n| format!("id {n}\n")).collect::<String>());
    }
    desk.run("compare --filter bloom,cuckoo,semi-sorted --key-file a.txt,b.txt --fp-target 3% --bucket-size 2 --eviction random-walk --trials 1 --out out");
    let rows = select(&desk.rows("out/summary.csv"), "metric=fp_rate fp_target=0.03 filter=cuckoo");
    let cells = rows.iter().map(|row| {
        ["key_file", "capacity", "bucket_size", "eviction"].map(|name| row.text(name)).join(" ")
    });
    assert_eq!(cells.collect::<Vec<_>>(), ["a.txt 1000 2 random-walk", "b.txt 3000 2 random-walk"]);
    assert!(desk.read("out/run.json").contains("of semi-sorted: bucket_size must be 4, not 2"));
}

#[test]
fn winner_is_named_only_if_the_interval_leaves_out_one() {
    let desk = Desk::new();
    let sweep = |filter, budget| {
        format!("[[sweep]]\nfilter = '{filter}'\ncapacity = '20k'\nbits_budget = {budget}\n")
    };
    desk.write(
        "x.toml",
        format!(
            "baseline = 'Bloom'\n{}{}{}",
            sweep("bloom", "[5, 14]"),
            sweep("blocked", "5"),
            sweep("split-block", "5")
        ),
    );
    let printed = desk.run("run x.toml --out out");
    let rows = desk.rows("out/summary.csv");
    let rate = |filter| only(&rows, &format!("metric=fp_rate bits_budget=5 filter={filter}"));
    let includes_one =
        |row: &Row| row.number("ratio_low") <= 1.0 && 1.0 <= row.number("ratio_high");
    assert!(includes_one(&rate("blocked")) && !includes_one(&rate("split-block")));
    assert_eq!(
        [rate("blocked").text("winner"), rate("split-block").text("winner")],
        ["no clear difference", "bloom"]
    );
    assert!(printed.contains("no clear difference"));
}

#[test]
fn compares_on_the_users_keys() {
    let desk = Desk::new();
    desk.write("ids.txt", (0..4000).map(|n| format!("id {n}\n")).collect::<String>());
    let json = desk.run("compare --filter cuckoo,split-block --key-file ids.txt --fp-target 3% --trials 1 --format json");
    let rows: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    assert!(rows.iter().all(|row| row["key_file"] == "ids.txt" && row["capacity"] == 2000));
    // One timing of each cannot tell them apart.
    let timings: Vec<_> = rows
        .iter()
        .filter(|row| row["metric"] == "lookup_throughput" && row["filter"] == "split-block")
        .collect();
    assert!(timings.len() == 2 && timings.iter().all(|row| row["winner"] == "no clear difference"));
}

#[test]
fn wrong_comparisons_are_refused() {
    let desk = Desk::new();
    desk.refuses("compare --filter bloom", &["nothing to compare"]);
    desk.refuses("compare --fp-target 5", &["--fp-target 5", "`5%`"]);
    desk.refuses("compare --bits-budget 0", &["--bits-budget 0"]);
    desk.write("x.toml", "baseline = 'cukoo'\n[[sweep]]\nfilter = ['bloom', 'cuckoo']");
    desk.refuses("run x.toml", &["x.toml:1", "did you mean `cuckoo`"]);
}
