//! What each measure reports, and how a grid expands.

use crate::{Desk, only, select};

#[test]
fn summary_has_the_contracts_columns_with_defaults_filled_in() {
    let desk = Desk::new();
    let rows = desk.sweep("--filter bloom,cuckoo --capacity 20k --bucket-size 2,4");
    let header = desk.read("out/summary.csv");
    assert!(header.starts_with("filter,measure,capacity,fp_target,bits_budget,"));
    assert!(header.contains(",built_slots,metric,value,low,high,predicted,trials,"));
    // `bucket_size` does not multiply Bloom's trials.
    assert_eq!(desk.rows("out/trials.csv").len(), 30);
    let bloom = only(&rows, "filter=bloom metric=fp_rate");
    assert_eq!(
        ["fp_target", "bucket_size", "hashes", "built_hashes", "keys", "occupancy"]
            .map(|name| bloom.text(name)),
        ["0.01", "", "", "7", "u64", "1"]
    );
    let cuckoo = only(&rows, "bucket_size=4 metric=fp_rate");
    assert_eq!(
        ["max_swaps", "eviction", "fingerprint_bits", "built_fingerprint_bits"]
            .map(|name| cuckoo.text(name)),
        ["500", "random-walk", "", "10"]
    );
    for row in [bloom, cuckoo] {
        assert!(
            row.number("low") < row.number("value") && row.number("value") < row.number("high")
        );
        assert_eq!(
            ["agrees_with_model", "meets_target", "trials"].map(|name| row.text(name)),
            ["true", "true", "10"]
        );
    }
    assert!(select(&rows, "filter=bloom metric=load_factor").is_empty());
    assert!((only(&rows, "metric=bits_set").number("value") - 0.518).abs() < 0.002);
}

#[test]
fn explicit_shape_wins_and_the_summary_shows_the_missed_target() {
    let rows = Desk::new().sweep(
        "--filter cuckoo --slots 4000 --design-load 0.9 --fingerprint-bits 6 --fp-target 1%",
    );
    let rate = only(&rows, "metric=fp_rate");
    assert_eq!(
        ["capacity", "built_capacity", "agrees_with_model", "meets_target"]
            .map(|name| rate.text(name)),
        ["", "3600", "true", "false"]
    );
}

#[test]
fn overload_shows_failures_and_no_false_negative() {
    let rows = Desk::new()
        .sweep("--filter bloom,cuckoo,semi-sorted --capacity 5k --occupancy 2 --trials 3");
    assert!(select(&rows, "metric=false_negatives").iter().all(|row| row.number("value") == 0.0));
    let value = |conditions| only(&rows, conditions).number("value");
    assert_eq!(value("filter=bloom metric=insert_failure_rate"), 0.0);
    let stored = value("filter=cuckoo metric=keys_accepted");
    assert!(
        (value("filter=cuckoo metric=insert_failure_rate") - (1.0 - stored / 10_000.0)).abs()
            < 1e-5
    );
    assert!(
        value("filter=cuckoo metric=marginal_failure_rate") > 0.98
            && value("filter=cuckoo metric=load_factor") > 0.99
    );
    // Memory is divided among the keys accepted, not those offered.
    assert!((value("filter=cuckoo metric=bits_per_key") - 10.0).abs() < 0.05);
}

#[test]
fn rate_against_hashes_has_its_minimum_at_seven() {
    let rows = Desk::new()
        .sweep("--filter bloom --capacity 50k --bits-budget 10 --hashes 1,7,16 --probes 200k");
    for (row, rate) in select(&rows, "metric=fp_rate").iter().zip([0.0952, 0.00819, 0.0271]) {
        assert!(
            (row.number("value") / rate - 1.0).abs() < 0.03
                && (row.number("predicted") / rate - 1.0).abs() < 0.002
        );
    }
}

#[test]
fn one_fill_serves_each_max_swaps_as_a_fill_of_its_own_would() {
    let desk = Desk::new();
    let flags = "--filter cuckoo,windowed --measure fill --capacity 5k --eviction random-walk,breadth-first --trials 3 --max-swaps";
    let together = desk.sweep(&format!("{flags} 0,5,50,500"));
    for max_swaps in [5, 500] {
        assert_eq!(
            desk.sweep(&format!("{flags} {max_swaps}")),
            select(&together, &format!("max_swaps={max_swaps}"))
        );
    }
}

#[test]
fn swaps_are_recorded_against_load() {
    let desk = Desk::new();
    let rows = desk.sweep("--filter cuckoo --measure fill --slots 40k --trials 4");
    let tail = desk.rows("out/swaps-by-load.csv");
    let at = |load: &str| {
        ["inserts", "median", "p99", "worst"]
            .map(|name| only(&tail, &format!("load_factor={load}")).number(name))
    };
    assert_eq!(at("0.02"), [1600.0, 0.0, 0.0, 0.0]);
    assert!(at("0.95").windows(2).skip(1).all(|pair| 1.0 < pair[0] && pair[0] < pair[1]));
    let accepted = 4.0 * only(&rows, "metric=keys_accepted").number("value");
    assert!((tail.iter().map(|row| row.number("inserts")).sum::<f64>() - accepted).abs() < 0.5);
    assert!(only(&rows, "metric=swaps_worst").number("value") <= 500.0);
}

#[test]
fn churn_holds_the_load_and_fails_only_when_it_is_too_high() {
    let desk = Desk::new();
    let rows = desk.sweep("--filter cuckoo --measure churn --slots 8k --design-load 0.9,0.97 --max-swaps 100 --turnover 2 --trials 4");
    let value =
        |load, metric| only(&rows, &format!("design_load={load} metric={metric}")).number("value");
    assert_eq!(
        [value(0.9, "load_factor"), value(0.9, "false_negatives"), value(0.97, "false_negatives")],
        [0.9, 0.0, 0.0]
    );
    assert!(value(0.9, "insert_failure_rate") < 1e-4 && value(0.97, "insert_failure_rate") > 0.01);
    assert_eq!(select(&desk.rows("out/trials.csv"), "design_load=0.9 offered=14400").len(), 4);
    let rows = desk.sweep("--filter counting,semi-sorted,windowed --measure churn --capacity 1,3k");
    assert!(select(&rows, "metric=fp_rate").iter().all(|row| match row.text("capacity") {
        "1" => row.text("agrees_with_model") != "false",
        _ => row.text("agrees_with_model") == "true",
    }));
}

#[test]
fn hit_ratio_multiplies_lookups_only_and_failures_stand_beside_timings() {
    let desk = Desk::new();
    let rows = desk.sweep("--filter bloom,cuckoo --measure speed --capacity 200 --occupancy 2 --max-swaps 5 --hit-ratio 0,1 --trials 2");
    let count = |metric| select(&rows, &format!("metric={metric}")).len();
    assert_eq!(
        ["lookup_throughput", "insert_throughput", "remove_throughput", "bits_per_key"].map(count),
        [4, 2, 1, 2]
    );
    assert!(
        only(&rows, "filter=cuckoo metric=insert_throughput hit_ratio=")
            .text("note")
            .contains("some inserts failed")
    );
    for trial in select(&desk.rows("out/trials.csv"), "filter=cuckoo hit_ratio=") {
        assert_eq!(trial.number("removed"), trial.number("offered") - trial.number("failures"));
    }
}

#[test]
fn results_print_as_csv_or_json_in_the_summarys_words() {
    let desk = Desk::new();
    assert_eq!(
        desk.run("sweep --filter bloom --capacity 1k --out out --format csv"),
        desk.read("out/summary.csv")
    );
    let json: serde_json::Value =
        serde_json::from_str(&desk.run("report out --format json")).unwrap();
    assert_eq!(
        (&json[0]["metric"], &json[0]["capacity"], &json[0]["meets_target"]),
        (&"fp_rate".into(), &1000.into(), &true.into())
    );
    assert_eq!(json[0]["value"], desk.rows("out/summary.csv")[0].number("value"));
}

#[test]
fn threads_multiply_all_lookups_and_the_bloom_familys_inserts() {
    let desk = Desk::new();
    let rows = desk.sweep("--filter split-block,cuckoo --measure speed --capacity 300k --bits-budget 30 --threads 1,3 --trials 1");
    let threads = |conditions| {
        select(&rows, conditions)
            .iter()
            .map(|row| row.text("threads").to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(threads("metric=lookup_throughput"), ["1", "3", "1", "3"]);
    assert_eq!(threads("metric=insert_throughput"), ["", "1", "3"]);
    assert_eq!(select(&desk.rows("out/trials.csv"), "hit_ratio=0.5 false_negatives=0").len(), 4);
}
