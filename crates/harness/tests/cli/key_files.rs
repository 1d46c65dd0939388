//! Sweeps on the user's own keys.

use crate::{Desk, only, select};

fn ids() -> impl Iterator<Item = String> {
    // 4000 distinct keys, a quarter of them twice.
    (0..5000).map(|n| format!("é-{}", n % 4000))
}

#[test]
fn repeats_are_not_false_positives_and_capacity_is_half_the_distinct_keys() {
    let desk = Desk::new();
    desk.write("ids.txt", ids().collect::<Vec<_>>().join("\n"));
    let rows = desk.sweep(
        "--filter bloom,cuckoo --fp-target 1e-7 --key-file ids.txt --measure accuracy,fill,churn",
    );
    for row in select(&rows, "metric=fp_rate") {
        assert_eq!(
            ["value", "capacity", "keys", "key_file"].map(|name| row.text(name)),
            ["0", "2000", "", "ids.txt"]
        );
    }
    assert!(select(&rows, "metric=false_negatives").iter().all(|row| row.text("value") == "0"));
    assert_eq!(select(&desk.rows("out/trials.csv"), "measure=accuracy probed=2000").len(), 20);
    assert!(desk.read("out/run.json").contains("\"digest\": \"xxh3-128:"));
    desk.refuses(
        "sweep --filter bloom --key-file ids.txt --capacity 4000",
        &["4000 distinct keys, and 4001 are needed"],
    );
}

#[test]
fn churn_and_overload_on_a_small_file_are_as_on_generated_keys() {
    let desk = Desk::new();
    desk.write("ids.txt", ids().collect::<Vec<_>>().join("\n"));
    for (flags, metric) in [
        ("--measure churn", "swaps_per_insert"),
        ("--occupancy 1.5 --more-keys derived", "insert_failure_rate"),
    ] {
        let value = |flags: &str| {
            only(
                &desk.sweep(&format!("--filter cuckoo --capacity 3900 {flags}")),
                &format!("metric={metric}"),
            )
            .number("value")
        };
        let generated = value(flags.trim_end_matches(" --more-keys derived"));
        assert!(
            (value(&format!("{flags} --key-file ids.txt")) / generated - 1.0).abs() < 0.05,
            "{metric}"
        );
    }
    let printed =
        desk.run("plan --key-file ids.txt --memory 8kB --filter cuckoo --stress --trials 2");
    assert!(
        printed.starts_with("Which filter for 4k keys") && printed.contains("confirmed"),
        "{printed}"
    );
    assert!(printed.contains("5% too many") && printed.contains("churn"), "{printed}");
}

#[test]
fn the_same_keys_however_saved_give_the_same_counts() {
    let desk = Desk::new();
    let counts = |content: Vec<u8>, flags| {
        desk.write("keys", content);
        desk.sweep(&format!("--filter bloom --key-file keys{flags}"));
        desk.rows("out/trials.csv")
            .iter()
            .map(|row| row.number("false_positives"))
            .collect::<Vec<_>>()
    };
    let lines =
        |prefix: &str, end: &str| ids().map(|id| format!("{prefix}{id}{end}")).collect::<String>();
    let clean = counts(lines("", "\n").into(), "");
    assert_eq!(counts(format!("\u{feff}{}", lines("", "\r\n\r\n")).into(), ""), clean);
    let table = format!("\u{feff}Export\r\n\r\nnote\t Id \r\n{}", lines("\"a\tb\"\t", "\r\n"));
    assert_eq!(
        counts(table.encode_utf16().flat_map(u16::to_le_bytes).collect(), " --key-column id"),
        clean
    );
    assert_eq!(counts(lines("1,5;", "\n").into(), " --key-column 2 --key-separator ;"), clean);
}

#[test]
fn key_file_is_relative_to_the_experiment_and_to_its_saved_copy() {
    let desk = Desk::new();
    ["study/a/ids.txt", "study/b/ids.txt"]
        .iter()
        .for_each(|name| desk.write(name, ids().collect::<Vec<_>>().join("\n")));
    desk.write(
        "study/x.toml",
        "[[sweep]]\nfilter = 'bloom'\nkey_file = ['a/ids.txt', 'b/ids.txt']",
    );
    desk.run("run study/x.toml");
    desk.run("run runs/x/experiment.toml --out again");
    assert_eq!(desk.read("runs/x/trials.csv"), desk.read("again/trials.csv"));
    only(&desk.rows("again/summary.csv"), "metric=fp_rate key_file=b/ids.txt");
}

#[test]
fn unusable_key_files_are_refused() {
    let desk = Desk::new();
    desk.refuses(
        "sweep --filter bloom --key-file gone.txt",
        &["cannot use the key file gone.txt", "--key-file gone.txt"],
    );
    for (content, part) in [
        ("", "no keys"),
        ("\n \n", "no keys"),
        ("a\na\n", "one distinct key"),
        ("PK\x03\x04", "not text"),
    ] {
        desk.write("keys.txt", content);
        desk.refuses("sweep --filter bloom --key-file keys.txt", &["keys.txt", part]);
    }
}

#[test]
fn several_columns_make_one_key() {
    let desk = Desk::new();
    let rows = (0..600).map(|n| format!("{},{}\n", n % 20, n / 20));
    desk.write("keys.csv", format!("tenant,ts\n{}", String::from_iter(rows)));
    for flags in ["--key-column tenant,ts", "--key-column tenant --key-column ts"] {
        let rows = desk.sweep(&format!("--filter bloom --key-file keys.csv {flags}"));
        let row = only(&rows, "metric=fp_rate");
        assert_eq!([row.text("key_column"), row.text("capacity")], ["tenant,ts", "300"]);
    }
    assert!(
        desk.run("plan --key-file keys.csv --key-column tenant,ts")
            .starts_with("Which filter for 600 keys")
    );
}

#[test]
fn key_file_takes_the_options_of_dedup() {
    let desk = Desk::new();
    let rows = (0..100).map(|n| format!("{n},5;{}\n", n % 40));
    desk.write("keys", format!("Export; March, 2026\na,b;c\n{}", String::from_iter(rows)));
    let file = "--key-file keys --key-column 2";
    desk.refuses(&format!("sweep --filter bloom {file}"), &["--key-separator ';'"]);
    let flags = format!("{file} --key-separator ; --key-skip 1 --key-header");
    assert_eq!(desk.sweep(&format!("--filter bloom {flags}"))[0].text("capacity"), "20");
    desk.run("run out/experiment.toml --out out");
    assert!(
        desk.run(&format!("plan {file} --separator ; --skip 1 --header"))
            .starts_with("Which filter for 40 keys")
    );
    desk.run(&format!("compare --filter bloom,cuckoo --fp-target 1% --trials 1 {flags}"));

    let sweep = "[[sweep]]\nfilter = 'bloom'\nkey_file = 'keys'\nkey_column = 2\n";
    desk.write("x.toml", sweep);
    desk.refuses("run x.toml", &["key_separator = \";\""]);
    let settled = format!("{sweep}key_separator = ';'\nkey_skip = 1\n");
    desk.write("x.toml", format!("{settled}key_header = true\n{settled}"));
    desk.refuses("run x.toml", &["other options"]);
    desk.refuses("sweep --filter bloom --key-header", &["needs a key_file"]);
}

#[test]
fn binary_key_file_is_refused() {
    let desk = Desk::new();
    let uuids =
        (0..200_000_u64).flat_map(|n| xxhash_rust::xxh3::xxh3_128(&n.to_le_bytes()).to_le_bytes());
    desk.write("uuids.bin", Vec::from_iter(uuids));
    desk.refuses("sweep --filter bloom --key-file uuids.bin", &["not text"]);
    desk.refuses("plan --key-file uuids.bin", &["not text"]);
}

#[test]
fn a_name_that_a_spreadsheet_would_run_stays_text() {
    let desk = Desk::new();
    desk.write("=1+1", "a\nb\nc\nd\n");
    assert_eq!(desk.sweep("--filter bloom --key-file ./=1+1")[0].text("key_file"), "'=1+1");
}

#[test]
#[ignore = "reads gov-hosts.txt and urls.txt from the folder in FILTERBENCH_DATA"]
fn real_keys_meet_their_targets_and_agree_with_the_models() {
    let (desk, folder) = (
        Desk::new(),
        std::path::PathBuf::from(
            std::env::var_os("FILTERBENCH_DATA").expect("FILTERBENCH_DATA is set"),
        ),
    );
    for (name, distinct) in [("gov-hosts.txt", 153_744), ("urls.txt", 47_940)] {
        desk.write(name, std::fs::read(folder.join(name)).unwrap());
        let rows = desk.sweep(&format!(
            "--filter bloom,split-block,cuckoo --fp-target 1%,0.1% --trials 40 --key-file {name}"
        ));
        let good = format!(
            "metric=fp_rate capacity={} agrees_with_model=true meets_target=true",
            distinct / 2
        );
        assert_eq!(
            (select(&rows, &good).len(), select(&rows, "metric=false_negatives value=0").len()),
            (6, 6)
        );
    }
}
