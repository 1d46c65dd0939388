//! What charts show, read back from their SVG.

use crate::Desk;

/// The texts of a chart. It must be well-formed, with every coordinate inside its frame.
fn texts(desk: &Desk, name: &str) -> Vec<String> {
    let svg = desk.read(&format!("out/charts/{name}.svg"));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let frame: Vec<f64> = document
        .root_element()
        .attribute("viewBox")
        .unwrap()
        .split(' ')
        .map(|n| n.parse().unwrap())
        .collect();
    for (x, y) in document
        .descendants()
        .filter_map(|node| node.attribute("points"))
        .flat_map(str::split_whitespace)
        .filter_map(|pair| pair.split_once(','))
    {
        assert!(
            (0.0..=frame[2]).contains(&x.parse().unwrap())
                && (0.0..=frame[3]).contains(&y.parse().unwrap())
        );
    }
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| Some(node.text()?.trim().to_owned()))
        .collect()
}

#[track_caller]
fn assert_shows(desk: &Desk, name: &str, wanted: &[&str]) {
    let texts = texts(desk, name);
    assert!(wanted.iter().all(|text| texts.iter().any(|shown| shown == text)), "{texts:?}");
}

#[test]
fn parameter_that_varies_becomes_a_series_or_a_panel() {
    let desk = Desk::new();
    desk.sweep("--filter bloom,cuckoo --capacity 1k,10k,100k --fp-target 1%,0.1% --trials 2 --x capacity --y fp_rate");
    let labels = [
        "bloom, fp_target 1%",
        "cuckoo, fp_target 0.1%",
        "model",
        "95% interval",
        "1k",
        "100k",
        "false-positive rate, log scale",
    ];
    assert_shows(&desk, "fp_rate-by-capacity", &labels);
    desk.sweep("--filter cuckoo --capacity 500 --bucket-size 2..4 --max-swaps 1..3 --fingerprint-bits 8..11 --measure fill --trials 2");
    assert_shows(
        &desk,
        "load_factor-by-fingerprint_bits",
        &["bucket_size 2", "bucket_size 4", "max_swaps 1", "max_swaps 3"],
    );
}

#[test]
fn metric_on_x_joins_each_filters_points_along_its_own_parameter() {
    let desk = Desk::new();
    let sweeps = "[[sweep]]\nfilter = 'bloom'\ncapacity = 5000\nbits_budget = '8..15'\n[[sweep]]\nfilter = 'cuckoo'\ncapacity = 5000\nfingerprint_bits = '8..15'";
    desk.write(
        "x.toml",
        format!("{sweeps}\n[[chart]]\nx = 'bits_per_key'\ny = 'fp_rate'\ncrossovers = 'bloom'"),
    );
    desk.run("run x.toml --out out");
    assert_shows(
        &desk,
        "fp_rate-by-bits_per_key",
        &["bloom", "cuckoo", "memory (bits per key)", "lower bound for any filter", "crossover"],
    );
}

#[test]
fn no_hits_is_an_upper_bound() {
    let desk = Desk::new();
    let table =
        desk.run("sweep --filter bloom --capacity 100 --fp-target 1e-12 --probes 100k --out out");
    assert!(table.contains("< 3.69e-6"), "{table}");
    assert_shows(&desk, "fp_rate-by-filter", &["upper bound (none seen)"]);
}

#[test]
fn users_text_stays_text() {
    let desk = Desk::new();
    let title = "<script>&\"' 过滤器";
    desk.write("x.toml", format!("title = '''{title}'''\n[[sweep]]\nfilter = 'bloom'\ncapacity = 99\n[[chart]]\ny = 'fp_rate'\ntitle = \"\\u0001<script>&\""));
    desk.run("run x.toml --out out");
    assert_shows(&desk, "fp_rate-by-filter", &["<script>&"]);
    assert!(!desk.read("out/report.html").contains("<script"));
}

#[test]
fn any_pair_of_axes_draws_or_warns_on_any_scale() {
    let desk = Desk::new();
    let names = [
        "filter",
        "max_swaps",
        "fingerprint_bits",
        "hashes",
        "built_slots",
        "fp_rate",
        "false_negatives",
        "insert_failure_rate",
        "load_factor",
    ];
    let mut text = String::from(
        "trials = 2\n[[sweep]]\nfilter = ['bloom', 'cuckoo']\ncapacity = 50\nmax_swaps = [0, 500]\nprobes = 50\n",
    );
    for (x, y) in names.iter().flat_map(|x| names.map(|y| (x, y))) {
        for style in [
            "",
            "x_scale = 'log'\ny_scale = 'log'",
            "kind = 'bar'",
            "kind = 'scatter'\npanels = 'max_swaps'",
        ] {
            text += &format!("[[chart]]\nx = '{x}'\ny = '{y}'\n{style}\n");
        }
    }
    desk.write("x.toml", text);
    desk.run("run x.toml --out out");
    let charts: Vec<_> = std::fs::read_dir(desk.path("out/charts"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert!(charts.len() > 250);
    for chart in charts {
        assert!(
            texts(&desk, chart.file_stem().unwrap().to_str().unwrap())
                .iter()
                .all(|text| !text.contains("NaN") && !text.contains("inf"))
        );
    }
}

#[test]
fn editing_a_runs_charts_redraws_without_measuring() {
    let desk = Desk::new();
    desk.sweep("--filter bloom --capacity 1k,2k");
    let trials = desk.read("out/trials.csv");
    desk.write(
        "out/experiment.toml",
        desk.read("out/experiment.toml")
            + "[[chart]]\nx = 'capacity'\ny = 'bits_set'\ntitle = 'Mine'",
    );
    desk.run("report out");
    assert_shows(&desk, "bits_set-by-capacity", &["Mine"]);
    assert_eq!(desk.read("out/trials.csv"), trials);
}

#[test]
fn every_filter_is_named_and_its_defaults_split_nothing() {
    let (desk, filters) = (
        Desk::new(),
        ["bloom", "split-block", "blocked", "counting", "cuckoo", "semi-sorted", "windowed"],
    );
    desk.sweep(&format!("--filter {} --capacity 500,1k --fp-target 3%,1% --x filter --y bits_per_key --panels capacity --trials 2", filters.join(",")));
    assert_shows(&desk, "bits_per_key-by-filter", &filters);
    let texts = texts(&desk, "bits_per_key-by-filter");
    assert_eq!(texts.iter().filter(|text| text.starts_with("fp_target")).count(), 2);
    assert!(texts.join(" ").contains("bucket_size 2 (windowed)"));
}
