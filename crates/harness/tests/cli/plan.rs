//! `plan`: what it lists holds when it is built and measured.

use filterbench::filters::prelude::*;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::{Desk, select};

fn plan(flags: &str) -> Vec<Value> {
    Desk::new().plan(flags)
}

fn number(row: &Value, name: &str) -> f64 {
    row[name].as_f64().unwrap_or_else(|| panic!("{name} of {row}"))
}

#[test]
fn every_listed_filter_meets_the_needs_and_none_beats_another() {
    let rows = plan("--capacity 200M --fp-target 0.1% --memory 384MiB --removes");
    for row in &rows {
        assert!(
            number(row, "memory_bytes") <= f64::from(384 << 20)
                && number(row, "fp_rate") <= 0.001
                && row["removes"] == true
        );
        let costs = ["memory_bytes", "fp_rate", "cache_lines", "lookup_work"];
        let no_worse = rows
            .iter()
            .filter(|other| costs.iter().all(|cost| number(other, cost) <= number(row, cost)));
        assert_eq!(no_worse.count(), 1, "{row}");
    }
    assert!(rows.iter().any(
        |row| row["filter"] == "cuckoo" && number(row, "memory_bytes") <= f64::from(345 << 20)
    ));
}

#[test]
fn rust_line_builds_the_listed_filter() -> Result<(), Box<dyn std::error::Error>> {
    let rows =
        [plan("--capacity 1M --fp-target 0.35%"), plan("--capacity 1k --memory 2kB")].concat();
    macro_rules! listed {
        ($($line:expr;)*) => {$(
            let written: String = stringify!($line).split_whitespace().collect();
            let row = rows.iter().find(|row| row["rust"] == written).unwrap_or_else(|| panic!("{written} in {rows:#?}"));
            assert_eq!(row["memory_bytes"], $line.memory_bytes());
        )*};
    }
    listed! {
        Bloom::builder().capacity(1_000_000).fp_target(0.0035).build()?;
        Cuckoo::builder().capacity(1_000_000).fp_target(0.0035).bucket_size(3).eviction(Eviction::BreadthFirst).build()?;
        SemiSorted::builder().capacity(1_000_000).fp_target(0.0035).fingerprint_bits(11).eviction(Eviction::BreadthFirst).slots(1_114_688).build()?;
        Windowed::builder().capacity(1_000_000).fp_target(0.0035).max_swaps(40_000).eviction(Eviction::BreadthFirst).build()?;
        SplitBlock::builder().capacity(1000).bits_budget(16.0).build()?;
    }
    // A bit less in an emptier table is smaller than the width that the target alone gives.
    assert!(
        number(&rows[0], "memory_bytes")
            < 0.96
                * SemiSorted::builder()
                    .capacity(1_000_000)
                    .fp_target(0.0035)
                    .shape()?
                    .memory_bytes() as f64
    );
    Ok(())
}

#[test]
fn each_way_out_of_an_impossible_plan_works() {
    let desk = Desk::new();
    for (flags, ways) in [
        ("--capacity 200M --fp-target 0.1% --memory 100MiB --removes", 2),
        ("--capacity 200M --fp-target 0.1% --memory 300MiB", 3),
        ("--capacity 1000 --fp-target 10% --memory 700 --removes", 3),
        ("--capacity 200M --memory 384", 3),
    ] {
        let output = desk.output(&format!("plan {flags}"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && message.contains("nothing can fit"),
            "{message}"
        );
        // 200M keys at 0.1% hold 238 MiB of information.
        assert_eq!(
            message.contains("no filter of any design could do with less than 238 MiB"),
            flags.contains("100MiB")
        );
        let helps: Vec<_> =
            message.lines().filter_map(|line| line.strip_prefix("help: ")).collect();
        assert!(helps.len() >= ways, "{message}");
        for help in helps {
            let mut words: Vec<_> = flags.split(' ').collect();
            match help.split([' ', ',']).collect::<Vec<_>>()[..] {
                ["leave", "out", flag, ..] => words.retain(|word| *word != flag),
                [_, flag, "to", value, ..] => {
                    let at = words.iter().position(|word| *word == flag).unwrap();
                    words[at + 1] = value;
                }
                _ => panic!("{help}"),
            }
            assert!(!plan(&words.join(" ")).is_empty());
        }
    }
}

#[test]
fn planned_filters_take_their_capacity_and_meet_their_target() {
    let (desk, mut rng) = (Desk::new(), rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(5));
    let (mut experiment, mut planned) = (String::from("trials = 8\n"), 0);
    for _ in 0..200 {
        let capacity = 10_f64.powf(rng.random_range(0.0..6.0)).round();
        let target = 10_f64.powf(rng.random_range(-4.0..-0.7));
        let removes = if rng.random() { " --removes" } else { "" };
        let rows = plan(&format!("--capacity {capacity} --fp-target {target:.2e}{removes}"));
        // The smallest, and any other.
        for row in [&rows[0], &rows[rng.random_range(0..rows.len())]] {
            let parameters = [
                "filter",
                "capacity",
                "fp_target",
                "bucket_size",
                "block_bits",
                "slots",
                "fingerprint_bits",
                "eviction",
                "max_swaps",
            ];
            let lines = parameters
                .iter()
                .filter(|name| !row[name].is_null())
                .map(|name| format!("{name} = {}\n", row[name]));
            experiment += &format!("[[sweep]]\n{}", String::from_iter(lines));
            planned += 1;
        }
    }
    desk.write(
        "x.toml",
        experiment + "[[chart]]\nx = 'capacity'\ny = 'fp_rate'\nkind = 'frontier'",
    );
    desk.run("run x.toml --out out");
    let rows = desk.rows("out/summary.csv");
    let rates = select(&rows, "metric=fp_rate");
    assert!(rates.len() > planned * 3 / 4);
    // Filters of a few keys differ too much from build to build for 8 trials to confirm their rate.
    assert!(select(&rates, "meets_target=true").len() > rates.len() * 4 / 5);
    assert!(rates.iter().all(|row| row.text("meets_target") != "false"
        && row.number("predicted") <= row.number("fp_target")));
    for metric in ["insert_failure_rate", "false_negatives"] {
        assert_eq!(select(&rows, &format!("metric={metric} value=0")).len(), rates.len());
    }
}

#[test]
fn headroom_is_where_measured_fills_end() {
    let desk = Desk::new();
    for filter in ["cuckoo", "semi-sorted", "windowed"] {
        for row in plan(&format!("--capacity 30k --fp-target 0.1% --filter {filter}")) {
            let flags = format!(
                "--filter {filter} --measure fill --capacity 30k --fp-target 0.1% --bucket-size {} --max-swaps {} --eviction breadth-first",
                row["bucket_size"], row["max_swaps"]
            );
            let accepted = select(&desk.sweep(&flags), "metric=keys_accepted")[0].number("value");
            assert!(
                (accepted / 30_000.0 - 1.0 - number(&row, "headroom")).abs() < 0.01,
                "{accepted} {row}"
            );
        }
    }
}

#[test]
fn verify_confirms_the_shortlist_and_reports_it() {
    let desk = Desk::new();
    let printed = desk.run("plan --capacity 20k --fp-target 1% --removes --filter cuckoo,counting --verify --trials 4 --out out");
    assert_eq!(printed.matches("confirmed").count(), 2, "{printed}");
    assert!(
        desk.read("out/report.html")
            .replace("<wbr>", "")
            .contains("<code>Counting::builder().capacity(20_000).fp_target(0.01).build()?</code>")
    );
}

#[test]
fn cost_of_a_false_positive_picks_the_target_and_the_order() {
    let rows = plan("--capacity 20k --fp-cost 1us --filter split-block,bloom --trials 2");
    let costs: Vec<_> = rows.iter().map(|row| number(row, "measured_lookup_cost")).collect();
    assert!(costs.is_sorted() && rows.len() >= 4);
    for (row, cost) in rows.iter().zip(costs) {
        let expected =
            1e9 / number(row, "measured_lookup_throughput") + 1000.0 * number(row, "fp_rate");
        // The geometric mean of sums is a little above the sum of geometric means.
        assert!((0.999..1.5).contains(&(cost / expected)), "{row}");
    }
    assert!(
        rows.iter().any(|row| row["fp_target"] == 3e-3)
            && rows.iter().any(|row| row["fp_target"] == 3e-5)
    );
}

#[test]
fn rate_that_follows_from_a_cost_gives_way_to_what_can_be_built() {
    let desk = Desk::new();
    for flags in ["split-block --fp-cost 10ms --memory 8MB", "cuckoo --fp-cost 5s"] {
        assert!(
            desk.run(&format!("plan --capacity 1M --dry-run --filter {flags}")).contains("trials")
        );
    }
    assert!(number(&plan("--capacity 1M --filter split-block --memory 50MB")[0], "fp_rate") < 1e-9);
}

#[test]
fn unclear_needs_are_refused() {
    let desk = Desk::new();
    desk.refuses("plan --capacity 1M --memory 384M", &["384MB", "384MiB"]);
    desk.refuses("plan --capacity 1M --fp-target 5", &["`5%`"]);
    desk.refuses("plan --capacity 0", &["capacity must be from 1"]);
    desk.refuses("plan --capacity 1M --fp-cost 50", &["50us"]);
    desk.refuses("plan --capacity 1M --out here", &["--out", "--verify"]);
}

#[test]
fn stress_adds_churn_and_overload_and_leaves_the_plans_own_verdict_and_charts() {
    let desk = Desk::new();
    desk.write("keys.csv", String::from_iter((0..20_000).map(|n| format!("key {n},{}\n", n % 7))));
    let flags =
        "plan --key-file keys.csv --filter bloom,cuckoo --fp-target 0.01% --memory 60kB --trials 4";
    let rows: Vec<Value> =
        serde_json::from_str(&desk.run(&format!("{flags} --stress --out a --format json")))
            .unwrap();
    let [bloom, cuckoo] =
        ["bloom", "cuckoo"].map(|name| rows.iter().find(|row| row["filter"] == name).unwrap());
    assert!(
        rows.iter()
            .all(|row| row["verdict"] == "confirmed" && row["measured_insert_failure_rate"] == 0)
    );
    assert!(
        bloom["churn_fp_rate"].is_null() && number(bloom, "overload_5_insert_failure_rate") == 0.0
    );
    assert!(number(bloom, "overload_5_fp_rate") > 1.2 * number(bloom, "fp_rate"));
    assert!(
        number(cuckoo, "overload_5_insert_failure_rate") > 0.0
            && number(cuckoo, "churn_swaps_per_insert") > 0.3
    );

    let output = desk.output(&format!("{flags} --verify --out b"));
    assert!(String::from_utf8(output.stderr).unwrap().contains("each a whole row; --key-column"));
    let chart = "charts/fp_rate-by-bits_per_key.svg";
    assert_eq!(desk.read(&format!("a/{chart}")), desk.read(&format!("b/{chart}")));
    let page = desk.read("a/report.html");
    for text in [
        "at most 60 kB",
        "rejected keys past their capacity",
        "<h3>Churn",
        "Swaps under churn",
        "; for cuckoo: bucket_size",
    ] {
        assert!(page.contains(text), "{text}");
    }
}
