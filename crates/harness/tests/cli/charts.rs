//! What charts show, read back from their SVG.

use crate::{Desk, only};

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
fn filter_that_lacks_a_charts_metric_is_named_in_its_caption_and_in_a_warning() {
    let desk = Desk::new();
    let output = desk.output("sweep --filter bloom,cuckoo --capacity 1k --occupancy 0.5,1 --x load_factor --y fp_rate --out out");
    let text = "leaves out bloom, for which there is no load_factor";
    assert!(String::from_utf8(output.stderr).unwrap().contains(text));
    assert!(texts(&desk, "fp_rate-by-load_factor").join(" ").contains(text));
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
    assert_eq!(desk.read("out/report.html").matches("<script").count(), 1);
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
            + "[[chart]]\nx = 'capacity'\ny = 'bits_set'\ntitle = 'Mine'\nx_label = 'Keys <n>'\ny_label = 'Ones'\ncolours = { bloom = '#12ab34' }\n\
               [[chart]]\nx = 'capacity'\ny = 'fp_rate'\nx_label = ''",
    );
    desk.run("report out");
    assert_shows(&desk, "bits_set-by-capacity", &["Mine", "Keys <n>", "Ones"]);
    assert!(desk.read("out/charts/bits_set-by-capacity.svg").contains("#12AB34"));
    assert!(!desk.read("out/charts/fp_rate-by-capacity.svg").contains("inf"));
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
    assert!(texts.join(" ").contains("for windowed: bucket_size 2"));
}

/// The text that the page shows for each point or cell.
fn tips(desk: &Desk) -> Vec<String> {
    let page = desk.read("out/report.html");
    // The first chart, without its narrow form.
    let page = page.split("class=\"chart narrow\"").next().unwrap();
    page.split("data-tip=\"").skip(1).map(|rest| rest[..rest.find('"').unwrap()].into()).collect()
}

#[test]
fn heat_map_has_a_cell_with_its_value_for_each_shape() {
    let desk = Desk::new();
    let rows = desk.sweep("--filter cuckoo --measure fill --capacity 2k --bucket-size 1,2,4 --fingerprint-bits 4,8 --max-swaps 5,500 --x fingerprint_bits --y bucket_size --z load_factor");
    let load = only(&rows, "metric=load_factor bucket_size=2 fingerprint_bits=8 max_swaps=500")
        .number("value");
    let labels = [&format!("{:.1}%", 100.0 * load), "max_swaps 5", "max_swaps 500"];
    assert_shows(&desk, "load_factor-by-fingerprint_bits-and-bucket_size", &labels);
    let wanted = format!(
        "cuckoo, bucket_size 2, fingerprint_bits 8, max_swaps 500\nload_factor: {:.2}% [",
        100.0 * load
    );
    assert!(tips(&desk).len() == 12 && tips(&desk).iter().any(|tip| tip.starts_with(&wanted)));
    desk.refuses("sweep --filter bloom --x capacity --z fp_rate", &["a heat map needs"]);
}

/// Rewrites `out/trials.csv` so that each lookup took the nanoseconds that `time` gives for its filter.
fn plant_times(desk: &Desk, time: impl Fn(&str) -> f64) {
    desk.edit_trials("out", |row| {
        if !row.text("lookup_ns").is_empty() {
            row.set("lookup_ns", (row.number("looked_up") * time(row.text("filter"))).round());
        }
    });
    desk.run("report out");
}

#[test]
fn winner_changes_where_the_lower_rate_pays_for_the_slower_lookup() {
    let desk = Desk::new();
    desk.sweep("--filter split-block,cuckoo --measure speed --capacity 20k --bits-budget 16 --trials 2 --kind winners");
    plant_times(&desk, |filter| if filter == "cuckoo" { 3.0 } else { 1.0 });
    // The rates are 0.13% and 0.02%, so 2 ns are worth it from a cost of 1.8 µs.
    let winners: Vec<_> =
        tips(&desk).iter().map(|tip| tip.lines().take(2).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(winners[4..6], ["split-block fp_cost: 1 µs", "cuckoo fp_cost: 3 µs"]);
    assert_eq!(winners.iter().filter(|tip| tip.starts_with("cuckoo")).count(), 8);
}

#[test]
fn frontier_fades_the_beaten_points_and_a_filter_keeps_its_colour() {
    let desk = Desk::new();
    let (bloom, split_block) = ("fill=\"#0072B2\"", "fill=\"#009E73\"");
    // At an equal rate split-block needs more memory, but it is quicker.
    desk.sweep("--filter bloom,split-block --measure speed --capacity 20k --trials 2 --kind frontier --y lookup_throughput");
    for (time, unbeaten) in [(1.0, [1, 1]), (9.0, [1, 0])] {
        plant_times(&desk, |filter| if filter == "bloom" { 4.0 } else { time });
        let svg = desk.read("out/charts/lookup_throughput-by-bits_per_key.svg");
        // The legend has one marker of each.
        assert_eq!([bloom, split_block].map(|colour| svg.matches(colour).count() - 1), unbeaten);
    }
}

#[test]
fn caches_are_marked_where_the_tables_outgrow_them() {
    let desk = Desk::new();
    desk.sweep(
        "--filter split-block --measure speed --capacity 1k,100k --bits-budget 16 --trials 1",
    );
    let caches = serde_json::json!([{"level": 1, "bytes": 20_000}, {"level": 2, "bytes": 1 << 30}]);
    desk.edit_manifest("out", "/machine/caches", caches);
    desk.run("report out");
    let svg = desk.read("out/charts/lookup_throughput-by-capacity.svg");
    let document = roxmltree::Document::parse(&svg).unwrap();
    let x = |label: &str| {
        document
            .descendants()
            .find(|node| node.has_tag_name("text") && node.text().map(str::trim) == Some(label))
            .map(|node| node.attribute("x").unwrap().parse::<f64>().unwrap())
    };
    // 20,000 bytes hold 10k keys, which is half way on a log scale.
    assert!(
        (x("L1 19.5 KiB").unwrap() - x("1k").unwrap().midpoint(x("100k").unwrap())).abs() < 30.0
    );
    assert!(!svg.contains("L2"));
}
