//! The answer that `compare` and `plan` open with, in each of its layouts.

use filterbench::filters::prelude::*;
use serde_json::Value;

use crate::{Desk, only};

fn choices(answer: &Value) -> &[Value] {
    answer["choices"].as_array().unwrap()
}

fn best_for<'a>(answer: &'a Value, purpose: &str, target: f64) -> &'a Value {
    let is_it = |choice: &&Value| {
        choice["best_for"].as_array().unwrap().contains(&purpose.into())
            && choice["job"]["fp_target"] == target
    };
    choices(answer).iter().find(is_it).unwrap()
}

#[test]
fn compare_opens_with_each_choice_and_every_layout_has_the_same() {
    let desk = Desk::new();
    let printed = desk.run("compare --capacity 100k --trials 3 --out out");
    let answer = desk.answer("out");
    let bloom = Bloom::new(100_000, 0.01).unwrap();
    let smallest = best_for(&answer, "memory", 0.01);
    assert!(smallest["filter"] == "bloom" && smallest["memory_bytes"] == bloom.memory_bytes());
    assert_eq!(smallest["ties"][0], "It is level with `semi-sorted` in memory.");
    assert!(smallest["catch"].as_str().unwrap().contains("cannot remove keys"));
    assert_eq!(best_for(&answer, "removal", 0.01)["filter"], "semi-sorted");
    // Its true rate is 1.00%.
    assert!(
        smallest["fp_rate_source"] == "measured"
            && (smallest["fp_rate"].as_f64().unwrap() / 0.01 - 1.0).abs() < 0.02
    );
    // With its default 2 slots, `windowed` would need 11.6 bits.
    let windowed = only(
        &desk.rows("out/summary.csv"),
        "filter=windowed measure=accuracy fp_target=0.01 metric=bits_per_key",
    );
    assert!(windowed.number("value") < 10.2 && windowed.text("eviction") == "breadth-first");

    let (markdown, page) = (
        desk.run("report out --format markdown"),
        desk.read("out/report.html").replace("<wbr>", ""),
    );
    let unbroken = printed.replace("\n        .", ".");
    for choice in choices(&answer) {
        let [filter, rust] = ["filter", "rust"].map(|name| choice[name].as_str().unwrap());
        let size = format!("{:.0} KiB", choice["memory_bytes"].as_f64().unwrap() / 1024.0);
        assert!(
            printed.lines().take(15).any(|line| line.contains(filter) && line.contains(&size)),
            "{printed}"
        );
        assert!(
            [&unbroken, &markdown, &page]
                .iter()
                .all(|text| text.contains(rust) && text.contains(&size)),
            "{rust}"
        );
    }
    assert!(printed.lines().all(|line| line.chars().count() <= 100), "{printed}");
}

#[test]
fn plan_opens_with_its_choices_and_marks_them_for_programs() {
    let desk = Desk::new();
    let flags = "--capacity 200M --fp-target 0.1% --memory 384MiB --removes";
    let start = desk.run(&format!("plan {flags}")).lines().take(15).collect::<Vec<_>>().join("\n");
    for text in [
        "memory, removal  semi-sorted  309 MiB  0.0905%",
        "cuckoo       335 MiB",
        "more memory than `semi-sorted`",
        "SemiSorted::builder()",
    ] {
        assert!(start.contains(text), "{start}");
    }
    let rows = desk.plan(flags);
    assert!(rows[0]["best_for"] == "memory, removal" && rows[1]["best_for"].is_null());
}

#[test]
fn plan_whose_inserts_failed_says_so_first_and_chooses_another_everywhere() {
    let desk = Desk::new();
    let line =
        "plan --capacity 20k --removes --filter semi-sorted,cuckoo --verify --trials 3 --out out";
    desk.run(line);
    assert_eq!(choices(&desk.answer("out"))[0]["filter"], "semi-sorted");
    desk.edit_trials("out", |row| {
        if row.text("filter") == "semi-sorted" && row.text("measure") == "accuracy" {
            row.set("failures", 200.0);
        }
    });
    let output = desk.output(line);
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        printed.lines().nth(2).unwrap().starts_with("INSERTS FAILED: `semi-sorted` rejected 1.0"),
        "{printed}"
    );
    assert_eq!(desk.run("report out"), printed);
    assert!(choices(&desk.answer("out")).iter().all(|choice| choice["filter"] == "cuckoo"));
    let page = desk.read("out/report.html");
    assert!(page.find("INSERTS FAILED") < page.find("<table"));
    assert!(!page.lines().any(|line| line.contains("<td>semi-sorted")
        && (line.contains("agrees") || line.contains("confirmed"))));
    let warnings = desk.output("report out --format csv").stderr;
    assert!(String::from_utf8(warnings).unwrap().starts_with("warning: INSERTS FAILED"));
}

#[test]
fn plan_by_cost_has_one_order_in_the_terminal_and_on_the_page() {
    let desk = Desk::new();
    let rows =
        desk.plan("--capacity 20k --fp-cost 50us --filter split-block,cuckoo --trials 2 --out out");
    let page = desk.read("out/report.html").replace("<wbr>", "");
    let evidence = &page[page.find("id=\"tables\"").unwrap()..];
    let places = Vec::from_iter(
        rows.iter().map(|row| evidence.find(row["rust"].as_str().unwrap()).unwrap()),
    );
    assert!(places.len() >= 4 && places.is_sorted());
    assert_eq!(choices(&desk.answer("out"))[0]["rust"], rows[0]["rust"]);
}

#[test]
fn rate_of_few_probes_is_the_models_and_says_so() {
    let desk = Desk::new();
    desk.write("ids.txt", (0..600).map(|n| format!("id {n}\n")).collect::<String>());
    let printed = desk.run(
        "compare --filter bloom,split-block --key-file ids.txt --fp-target 1% --trials 3 --out out",
    );
    assert!(
        printed.contains("% (model)")
            && printed.contains("inconclusive")
            && !printed.contains("confirmed"),
        "{printed}"
    );
    let page = desk.read("out/report.html");
    assert!(page.contains("<pre>filterbench compare --filter bloom,split-block --key-file ids.txt --fp-target 1% --trials 3</pre>"));
    assert!(page.contains("It needs the key file <code>ids.txt</code>"));
}

#[test]
fn memory_in_which_nothing_is_useful_is_refused_with_the_likely_unit() {
    let output = Desk::new().output("plan --capacity 200M --memory 384");
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && output.stdout.is_empty());
    assert!(message.contains("help: set --memory to 384MiB, if its unit is missing"), "{message}");
}

#[test]
fn recorded_command_has_no_folder_and_stays_one_command() {
    let desk = Desk::new();
    desk.write("secret/my ids.txt", "a\nb\nc\nd\n");
    let mut command = desk.command("sweep --filter bloom --key-lines --jobs 1 --out secret/out");
    assert!(
        command
            .args(["--key-file", "secret/my ids.txt", "--title", "a; $(b)"])
            .output()
            .unwrap()
            .status
            .success()
    );
    let manifest: Value = serde_json::from_str(&desk.read("secret/out/run.json")).unwrap();
    assert_eq!(
        manifest["command"],
        "filterbench sweep --filter bloom --key-lines --key-file 'my ids.txt' --title 'a; $(b)'"
    );
}

#[test]
fn long_and_wide_tables_keep_their_main_rows_within_100_columns() {
    let desk = Desk::new();
    let printed = desk.run("sweep --filter cuckoo,windowed --measure fill,churn --capacity 200,1k --bucket-size 2..4 --fingerprint-bits 6..20 --max-swaps 5,50 --eviction random-walk,breadth-first --probes 100 --trials 2");
    assert!(printed.contains("of 720 rows, with only some values of"), "{printed}");
    for text in [printed, desk.run("list"), desk.run("check bloom")] {
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    }
}

#[test]
fn users_own_answer_json_is_kept() {
    let desk = Desk::new();
    desk.write("out/answer.json", "{}");
    desk.sweep("--filter bloom --capacity 100");
    desk.sweep("--filter bloom --capacity 200");
    assert_eq!(desk.read("out/answer.json"), "{}");
}

#[test]
fn shape_that_is_off_its_goal_is_named_and_wins_nothing() {
    let desk = Desk::new();
    for (keys, failure) in [
        (
            "measure = 'speed'\nfp_target = '0.1%'\nfingerprint_bits = 4",
            "MISSES ITS TARGET: `cuckoo` has a rate of 38.9% by its model",
        ),
        (
            "fp_target = '0.1%'\nfingerprint_bits = 8",
            "MISSES ITS TARGET: `cuckoo` has a rate of 2.",
        ),
        (
            "bits_budget = 12\nbits = 500000",
            "EXCEEDS ITS BUDGET: `bloom` takes 50.0 bits per key, for a budget of 12.",
        ),
    ] {
        desk.write("x.toml", format!("recommend = ['memory', 'rate']\ntrials = 2\n[[sweep]]\nfilter = ['bloom', 'cuckoo']\ncapacity = '10k'\n{keys}"));
        desk.output("run x.toml --out out --fresh");
        let answer = desk.answer("out");
        assert!(answer["failures"][0].as_str().unwrap().starts_with(failure), "{answer}");
        assert!(!choices(&answer).is_empty());
        assert!(
            choices(&answer)
                .iter()
                .all(|choice| !failure.contains(choice["filter"].as_str().unwrap()))
        );
    }
}

#[test]
fn one_lucky_build_is_no_winner_and_rejected_keys_win_no_speed() {
    let desk = Desk::new();
    let printed = desk
        .run("sweep --filter bloom,split-block --capacity 32 --bits-budget 8 --trials 1 --out one");
    assert!(
        printed.contains("no clear difference") && printed.contains("filter only: 2."),
        "{printed}"
    );
    desk.output("compare --capacity 20k --trials 2 --fp-target 1% --filter bloom,cuckoo --bucket-size 2 --max-swaps 2 --out two");
    let rows = desk.rows("two/summary.csv");
    assert!(rows.iter().all(|row| row.text("filter") != "cuckoo" || row.text("winner").is_empty()));
}
