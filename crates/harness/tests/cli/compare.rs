//! `compare`, and any run with a baseline.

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
        let line = printed.lines().find(|line| line.starts_with(&format!("{percent} "))).unwrap();
        assert!(line.contains(&format!("{winner} {:.2}x", ratio.max(1.0 / ratio))), "{line}");
    }
    // The budgets are what bloom needs for those targets.
    for row in select(&rows, "measure=accuracy metric=bits_per_key fp_target=") {
        assert!(["9.59", "19.2"].contains(&row.text("bits_budget")));
        assert!((row.number("value") / row.number("bits_budget") - 1.0).abs() < 1e-3);
    }
    assert_eq!(desk.run("report out"), printed);
}

#[test]
fn ranges_of_least_memory_match_the_librarys_sizes() {
    use filterbench::filters::prelude::*;
    let desk = Desk::new();
    desk.run("compare --filter bloom,cuckoo --capacity 100k --fp-target 1% --trials 1 --out out");
    let text = desk.read("out/experiment.toml");
    let (blooms, cuckoos) =
        text.lines().find(|line| line.starts_with("notes")).unwrap().split_once(';').unwrap();
    let mut ranges = 0;
    for (part, bloom_wins) in [(blooms, true), (cuckoos, false)] {
        let percents =
            part.split(' ').filter_map(|word| word.split_once('%')?.0.parse::<f64>().ok());
        for ends in percents.collect::<Vec<_>>().chunks(2) {
            let target = (ends[0] * ends[1]).sqrt() / 100.0;
            let bloom = Bloom::builder().capacity(100_000).fp_target(target).shape().unwrap();
            let cuckoo = Cuckoo::builder().capacity(100_000).fp_target(target).shape().unwrap();
            assert_eq!(bloom.memory_bytes() < cuckoo.memory_bytes(), bloom_wins, "{ends:?}");
            ranges += 1;
        }
    }
    assert!(ranges >= 6, "{text}");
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
