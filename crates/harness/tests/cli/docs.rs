//! Runs what the manual shows.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Desk;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each page's path and text.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|page| page.unwrap().path());
    docs.chain([root().join("README.md")])
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

#[cfg(unix)]
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|rest| &rest[..rest.find(')').unwrap()]);
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let is_anchor = |line: &str| {
                let heading = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#')
                    && heading
                        .replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
                        == anchor
            };
            let is_there = target.exists()
                && (anchor.is_empty()
                    || fs::read_to_string(target).unwrap().lines().any(is_anchor));
            assert!(is_there, "{}: {link}", path.display());
        }
    }
}

/// `.ci/install` and the example's own tests cover the other lines that start with `cargo`.
#[cfg(unix)]
#[test]
#[ignore = "takes two minutes"]
fn every_command_and_experiment_runs() {
    let desk = Desk::new();
    desk.write("ids.txt", (0..30_000).map(|n| format!("id-{}\n", n % 20_000)).collect::<String>());
    desk.write("orders.csv", "id,amount\n1,5\n2,6\n1,7\n");
    desk.write("monday.jsonl", "{\"user\":{\"id\":1}}\n");
    desk.write("tuesday.jsonl", "{\"user\":{\"id\":1}}\n{\"user\":{\"id\":2}}\n");
    let (mut texts, mut ran) = (Vec::new(), 0);
    for (_, page) in pages() {
        for experiment in blocks(&page, "toml") {
            desk.write("widths.toml", experiment);
            desk.run("run widths.toml --fresh");
        }
        texts.extend(blocks(&page, "sh").map(String::from));
    }
    for line in texts.iter().flat_map(|text| text.lines()) {
        if let Some(arguments) =
            line.strip_prefix("filterbench ").or(line.strip_prefix("cargo run --release -- "))
        {
            let output = desk.shell(&format!("\"$0\" {arguments}"));
            // Timings may differ between two runs on a busy machine.
            let is_finding = arguments.starts_with("diff") && output.status.code() == Some(1);
            assert!(
                output.status.success() || is_finding,
                "{line}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            ran += 1;
        }
    }
    assert!(ran > 20);
}

#[test]
fn every_command_has_an_example_and_completions_and_no_colour_if_asked() {
    let desk = Desk::new();
    let (help, completions) = (desk.run("--help"), desk.run("completions bash"));
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = commands
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() > 10 && completions.contains("--fingerprint-bits"));
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(
            desk.run(&format!("{command} --help")).contains(&format!("\n  filterbench {command}")),
            "{command}"
        );
    }
    let has_colour = |variable| {
        desk.command("--help")
            .env("CLICOLOR_FORCE", "1")
            .env_remove("NO_COLOR")
            .env(variable, "1")
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert!(has_colour("CLICOLOR") && !has_colour("NO_COLOR"));
}
