//! The library's hash functions, growing filter and shared filters, as the commands offer them.

use filterbench::filters::cuckoo::{CuckooKind, CuckooShape, PlainBuckets, SortedBuckets, Windows};
use filterbench::filters::prelude::*;

use crate::{Desk, only};

#[test]
fn every_hash_passes_the_checks() {
    for hash in &HashFunction::ALL[1..] {
        for filter in ["split-block", "cuckoo"] {
            let printed = Desk::new().run(&format!("check {filter} --hash {hash}"));
            assert!(printed.matches("passed").count() >= 7, "{printed}");
        }
    }
}

#[test]
fn sweep_gives_each_hash_its_own_false_positives_and_compare_its_line_of_rust() {
    let desk = Desk::new();
    desk.run("sweep --filter bloom --hash standard,quick --capacity 10k --keys sequential --trials 3 --out out");
    let rows = desk.rows("out/summary.csv");
    let rates = ["standard", "quick"]
        .map(|hash| only(&rows, &format!("hash={hash} metric=fp_rate")).number("value"));
    assert!(
        rates[0] != rates[1] && rates.iter().all(|rate| (0.007..0.013).contains(rate)),
        "{rates:?}"
    );
    let printed = desk.run("compare --filter bloom,split-block --hash quick --capacity 1k --fp-target 1% --trials 1 --out two");
    assert!(printed.contains(".hash(HashFunction::Quick)"), "{printed}");
}

#[test]
fn growing_is_swept_under_its_target_and_planned_only_on_request() {
    let desk = Desk::new();
    desk.run("sweep --filter growing --initial-capacity 100 --capacity 100,50k --probes 200k --trials 3 --out out");
    let rows = desk.rows("out/summary.csv");
    let grown = only(&rows, "capacity=50000 metric=fp_rate");
    assert!(
        grown.text("agrees_with_model") == "true" && (0.002..0.01).contains(&grown.number("value"))
    );
    assert!(
        !desk.run("plan --capacity 1M").contains("growing")
            && desk.run("plan --capacity 1M --filter growing").contains("growing")
    );
}

#[test]
fn threads_insert_into_one_shared_filter_with_either_call() {
    let desk = Desk::new();
    desk.run("sweep --filter split-block --measure speed --capacity 300k --threads 3 --api batch,single --hit-ratio 1 --trials 1 --out out");
    let rows = desk.rows("out/summary.csv");
    for api in ["batch", "single"] {
        assert!(
            only(&rows, &format!("api={api} threads=3 metric=insert_throughput")).number("value")
                > 0.0
        );
    }
    assert!(rows.iter().all(|row| !row.text("note").contains("lost")));
}

#[test]
fn new_has_the_shape_that_plan_picks() {
    fn compare<L: CuckooKind>(filter: &str) {
        for (capacity, target) in [
            (100, 0.02),
            (30_000, 1e-4),
            (1_000_000, 0.007),
            (1_000_000, 0.0072),
            (200_000_000, 1e-3),
            (5_000_000, 3e-6),
        ] {
            let planned = Desk::new()
                .plan(&format!("--capacity {capacity} --fp-target {target} --filter {filter}"));
            let shape = CuckooShape::<L>::smallest(capacity, target).unwrap();
            // `plan` lets sizes that agree to three digits be decided by their rates.
            let ratio = shape.memory_bytes() as f64 / planned[0]["memory_bytes"].as_f64().unwrap();
            assert!(
                (0.99..=1.0).contains(&ratio) && shape.fp_rate(capacity) <= target,
                "{shape}: {ratio}"
            );
        }
    }
    compare::<PlainBuckets>("cuckoo");
    compare::<SortedBuckets>("semi-sorted");
    compare::<Windows>("windowed");
    let filter = Cuckoo::new(1_000_000, 0.007).unwrap();
    assert!(
        filter.memory_bytes() < 1_390_000 && filter.shape().eviction() == Eviction::BreadthFirst
    );
}
