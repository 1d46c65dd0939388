//! What the runs in `results/` say, held to `plan` and to their own rows.

use std::path::Path;

use serde_json::Value;

use crate::{Desk, Row, select};

fn file(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../results").join(name).to_str().unwrap().into()
}

fn rows(run: &str, conditions: &str) -> Vec<Row> {
    select(&Desk::new().rows(&file(&format!("{run}/summary.csv"))), conditions)
}

fn first_finding(run: &str) -> Value {
    Desk::new().answer(&file(run))["findings"][0].take()
}

#[test]
fn tutorials_cuckoo_filter_has_its_best_shape_in_each_budget() {
    let budgeted = rows("tutorial-defaults", "filter=cuckoo metric=fp_rate design_load=");
    assert_eq!(budgeted.len(), 5);
    for row in budgeted {
        let bytes = (125_000.0 * row.number("bits_budget")).round();
        let best = &Desk::new().plan(&format!("--filter cuckoo --capacity 1M --memory {bytes}"))[0];
        assert!(
            (row.number("value") / best["fp_rate"].as_f64().unwrap() - 1.0).abs() < 0.02,
            "{best}"
        );
    }
}

#[test]
fn map_of_winners_has_the_filter_with_the_lowest_rate_in_each_budget() {
    let trials = Desk::new().rows(&file("winners/trials.csv"));
    for (keys, bits) in itertools::iproduct!([10_000, 100_000, 1_000_000, 10_000_000], [12, 16, 24])
    {
        let entered = select(&trials, &format!("capacity={keys} bits_budget={bits} hit_ratio=0"));
        let lowest = entered.iter().map(|row| row.number("predicted_fp_rate")).fold(1.0, f64::min);
        let best = &Desk::new().plan(&format!("--capacity {keys} --memory {}", keys * bits / 8))[0];
        assert!(lowest < 1.001 * best["fp_rate"].as_f64().unwrap(), "{best}");
    }
}

#[test]
fn quickstarts_targets_split_three_to_three() {
    let details = first_finding("quickstart")["details"].to_string();
    assert!(
        details.contains("`cuckoo` at fp_target 0.01%, 0.03% and 0.1%:")
            && details.contains("`bloom` at fp_target 0.3%, 1% and 3%:")
    );
}

#[test]
fn semi_sorted_has_the_lowest_rate_in_the_papers_table() {
    assert!(
        first_finding("fan2014-table3")["details"][0]
            .as_str()
            .unwrap()
            .starts_with("`semi-sorted`: 0.09")
    );
}

#[test]
fn every_preset_is_published_as_it_is_with_notes() {
    let desk = Desk::new();
    for preset in Path::new(env!("CARGO_MANIFEST_DIR")).join("experiments").read_dir().unwrap() {
        let path = preset.unwrap().path();
        let run = file(path.file_stem().unwrap().to_str().unwrap());
        assert_eq!(desk.read(&format!("{run}/experiment.toml")), desk.read(path.to_str().unwrap()));
        assert!(desk.answer(&run)["notes"][0].is_string(), "{run}");
    }
}
