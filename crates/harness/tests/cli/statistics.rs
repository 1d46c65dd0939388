//! Intervals and verdicts hold up.

use itertools::Itertools;

use crate::{Desk, only, select};

/// Deals the trials of one long run out to `runs` configurations of ten each. Trials are
/// independent, so that is as many runs, with one start of the program.
fn deal(desk: &Desk, flags: &str, runs: usize) -> Vec<crate::Row> {
    desk.sweep(&format!("{flags} --trials {}", 10 * runs));
    let mut trials = csv::Reader::from_path(desk.path("out/trials.csv")).unwrap();
    let header = trials.headers().unwrap().clone();
    let label = header.iter().position(|name| name == "turnover").unwrap();
    let mut dealt = csv::Writer::from_writer(Vec::new());
    dealt.write_record(&header).unwrap();
    for (i, row) in trials.records().enumerate() {
        let cells = row
            .unwrap()
            .iter()
            .enumerate()
            .map(|(at, cell)| if at == label { (i / 10).to_string() } else { cell.into() })
            .collect_vec();
        dealt.write_record(cells).unwrap();
    }
    desk.write("out/trials.csv", dealt.into_inner().unwrap());
    desk.run("report out");
    select(&desk.rows("out/summary.csv"), "metric=fp_rate")
}

#[test]
fn intervals_cover_the_exact_rate_and_are_not_needlessly_wide() {
    for (filter, keys) in [
        ("bloom", "10"),
        ("bloom", "1000"),
        ("bloom", "100k"),
        ("split-block", "1000"),
        ("cuckoo", "10"),
        ("cuckoo", "1000"),
    ] {
        let runs = deal(&Desk::new(), &format!("--filter {filter} --capacity {keys}"), 1000);
        let covered = runs
            .iter()
            .filter(|run| {
                (run.number("low")..=run.number("high")).contains(&run.number("predicted"))
            })
            .count();
        let sorted = |read: fn(&crate::Row) -> f64| {
            runs.iter().map(read).sorted_by(f64::total_cmp).collect_vec()
        };
        let (values, widths) = (
            sorted(|run| run.number("value")),
            sorted(|run| run.number("high") - run.number("low")),
        );
        let relative_width = widths[500] / (values[975] - values[25]);
        println!(
            "{filter}, {keys} keys: {covered} of 1000 cover, at {relative_width:.2} times the width"
        );
        assert!(covered >= 920 && relative_width <= 1.5);
        assert!(runs.iter().all(|run| run.text("agrees_with_model") != "false"));
    }
}

#[test]
fn one_trials_interval_is_labelled_and_passes_no_verdict_on_a_small_filter() {
    let desk = Desk::new();
    let rows = desk.sweep("--filter bloom --capacity 10,100k --trials 1");
    let [small, large] =
        [10, 100_000].map(|keys| only(&rows, &format!("metric=fp_rate capacity={keys}")));
    assert_eq!([small.text("agrees_with_model"), large.text("agrees_with_model")], ["", "true"]);
    assert_eq!(large.text("note"), "interval holds for this build only");
}

/// Multiplies a column of `trials.csv` by a factor for each row, in turn.
fn scale(desk: &Desk, column: &str, factors: &[f64]) {
    let text = desk.read("out/trials.csv");
    let at = text.lines().next().unwrap().split(',').position(|name| name == column).unwrap();
    let mut lines =
        text.lines().map(|line| line.split(',').map(String::from).collect_vec()).collect_vec();
    for (cells, factor) in
        lines[1..].iter_mut().filter(|cells| !cells[at].is_empty()).zip(factors.iter().cycle())
    {
        cells[at] = (cells[at].parse::<f64>().unwrap() * factor).round().to_string();
    }
    desk.write("out/trials.csv", lines.iter().map(|cells| cells.join(",")).join("\n"));
}

#[test]
fn table_and_page_say_when_a_rate_disagrees_with_its_model() {
    let desk = Desk::new();
    desk.sweep("--filter bloom --capacity 20k");
    scale(&desk, "false_positives", &[1.3]);
    assert!(desk.run("report out").contains("DISAGREES WITH ITS MODEL: `bloom` has a rate of 1.3"));
    assert!(desk.read("out/report.html").contains("MISSES ITS TARGET; DISAGREES WITH ITS MODEL"));
}

#[test]
fn noisy_timing_is_flagged_with_what_to_do() {
    let desk = Desk::new();
    desk.sweep("--filter split-block --measure speed --capacity 100 --trials 4");
    scale(&desk, "lookup_ns", &[1.0, 100.0]);
    let printed = desk.run("report out").split_whitespace().join(" ");
    assert!(
        printed.contains("stop it, or raise `trials`") && printed.contains("M (rough)"),
        "{printed}"
    );
    assert_eq!(
        only(&desk.rows("out/summary.csv"), "metric=lookup_throughput").text("note"),
        "noisy"
    );
}

#[test]
fn published_values_stand_beside_ours_and_allow_for_their_rounding() {
    let desk = Desk::new();
    let reference = |filter, values| {
        format!("[[reference]]\nsource = 'A paper'\nwhere = {{ filter = '{filter}' }}\n{values}\n")
    };
    let references = reference("bloom", "fp_rate = '1.5%'\nbits_per_key = 9.6")
        + &reference("split-block", "fp_rate = '1%'\nbits_per_key = 10.60");
    desk.write(
        "x.toml",
        format!("[[sweep]]\nfilter = ['bloom', 'split-block']\ncapacity = '50k'\n{references}"),
    );
    assert!(desk.run("run x.toml --out out").contains("and the published one is 1.5%"));
    let rows = select(&desk.rows("out/summary.csv"), "");
    let judged = rows.iter().filter(|row| row.text("reference_source") == "A paper");
    let judged =
        judged.map(|row| (row.text("reference"), row.text("agrees_with_reference"))).collect_vec();
    assert_eq!(judged, [("0.015", "false"), ("9.6", "true"), ("0.01", "true"), ("10.6", "false")]);
    assert!(desk.read("out/charts/fp_rate-by-filter.svg").contains("Published values: A paper"));
}

#[test]
fn verdicts_claim_no_more_than_the_counts_and_the_model_allow() {
    let desk = Desk::new();
    let verdicts = |flags| {
        let row = only(&desk.sweep(flags), "metric=fp_rate");
        ["agrees_with_model", "meets_target"].map(|name| row.text(name).to_owned())
    };
    assert_eq!(verdicts("--filter bloom --capacity 1k --fp-target 1e-7 --probes 1k"), ["", ""]);
    assert_eq!(
        verdicts("--filter cuckoo --measure fill --capacity 1000 --fp-target 0.62%"),
        ["true", ""]
    );
    assert_eq!(
        verdicts(
            "--filter cuckoo --capacity 10k --fingerprint-bits 4 --occupancy 3 --max-swaps 20 --probes 100k"
        ),
        ["true", ""]
    );
    let rows =
        desk.sweep("--filter cuckoo --measure fill --slots 32 --fingerprint-bits 8 --trials 3");
    assert!(only(&rows, "metric=load_factor").number("high") <= 1.0);
}
