//! `diff`, on runs with planted timings and rates.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::Desk;

/// The exit status, and the filter and metric of each regression.
fn regressions(desk: &Desk, flags: &str) -> (Option<i32>, Vec<String>) {
    let output = desk.output(&format!("diff old new --format json{flags}"));
    let rows: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let found = rows.iter().filter(|row| row["verdict"] == "regression");
    (
        output.status.code(),
        found.map(|row| format!("{} {}", row["filter"], row["metric"]).replace('"', "")).collect(),
    )
}

/// Gives every operation 10 ns a key, within 8%, and cuckoo's lookups `slowdown` times that.
fn plant(desk: &Desk, folder: &str, slowdown: f64, rng: &mut Xoshiro256PlusPlus) {
    desk.edit_trials(folder, |row| {
        for (time, keys) in
            [("insert_ns", "offered"), ("lookup_ns", "looked_up"), ("remove_ns", "removed")]
        {
            let factor =
                if time == "lookup_ns" && row.text("filter") == "cuckoo" { slowdown } else { 1.0 };
            if !row.text(time).is_empty() {
                row.set(
                    time,
                    (row.number(keys) * 10.0 * factor * rng.random_range(0.92..1.08)).round(),
                );
            }
        }
    });
}

#[test]
fn noise_is_no_regression_and_a_slowdown_is() {
    let (desk, mut rng) = (Desk::new(), Xoshiro256PlusPlus::seed_from_u64(3));
    desk.run("sweep --filter split-block,cuckoo --measure speed --capacity 10k --occupancy 0.5 --out old");
    for name in ["run.json", "experiment.toml", "trials.csv"] {
        desk.write(&format!("new/{name}"), desk.read(&format!("old/{name}")));
    }
    for _ in 0..20 {
        plant(&desk, "old", 1.0, &mut rng);
        plant(&desk, "new", 1.0, &mut rng);
        assert_eq!(regressions(&desk, ""), (Some(0), vec![]));
        plant(&desk, "new", 1.3, &mut rng);
        assert_eq!(regressions(&desk, ""), (Some(1), vec!["cuckoo lookup_throughput".into()]));
    }
    assert_eq!(regressions(&desk, " --threshold 40%").0, Some(0));
    assert!(desk.run("diff new old").contains("improvement 1"));
    desk.edit_manifest("new", "/machine/cpu", "Z80");
    assert!(desk.run("diff old new").contains("another machine 5"));
}

#[test]
fn another_seed_is_no_regression_and_a_doubled_rate_or_a_lost_key_is() {
    let desk = Desk::new();
    let sweep = "sweep --filter bloom,cuckoo --capacity 300,10k --fp-target 1%,0.1%";
    desk.run(&format!("{sweep} --out old"));
    for seed in 2..22 {
        desk.run(&format!("{sweep} --out new --fresh --seed {seed}"));
        assert_eq!(regressions(&desk, ""), (Some(0), vec![]));
        desk.edit_trials("new", |row| {
            if [row.text("filter"), row.text("capacity"), row.text("fp_target")]
                == ["bloom", "10000", "0.001"]
            {
                row.set("false_positives", 2.0 * row.number("false_positives"));
            }
        });
        assert_eq!(regressions(&desk, ""), (Some(1), vec!["bloom fp_rate".into()]));
    }
    desk.run(&format!("{sweep} --out new --fresh"));
    let mut lost = 1.0;
    desk.edit_trials("new", |row| row.set("false_negatives", std::mem::take(&mut lost)));
    assert_eq!(
        regressions(&desk, " --threshold 90%"),
        (Some(1), vec!["bloom false_negatives".into()])
    );
}

#[test]
fn runs_with_nothing_in_common_are_refused() {
    let desk = Desk::new();
    desk.run("sweep --filter bloom --capacity 1k --out old");
    desk.run("sweep --filter bloom --capacity 2k --out new");
    desk.refuses("diff old new", &["no configuration in common"]);
    desk.refuses("diff old new --threshold 5", &["`5%`"]);
    desk.refuses("diff old gone", &["gone is not a run's folder"]);
}

#[test]
fn runs_whose_compared_values_are_all_zero_have_not_changed() {
    let desk = Desk::new();
    let sweep = "sweep --filter cuckoo --measure churn --capacity 1k --fingerprint-bits 32";
    desk.run(&format!("{sweep} --out old"));
    desk.run(&format!("{sweep} --out new"));
    assert!(desk.run("diff old new").starts_with("No change"));
}
