//! Feeds damaged experiments, numbers and run folders to everything that reads them. The mutations are
//! seeded; `FUZZ_ROUNDS` asks for more of them.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use crate::Registry;
use crate::answer::Answer;
use crate::experiment::{Experiment, Source, check_names, presets};
use crate::folder::Folder;
use crate::grid::Grid;
use crate::report::{self, Format};
use crate::summary::{Summary, changes};
use crate::vocabulary::{parse_bytes, parse_nanoseconds, parse_numbers};

/// Values at the edges of what is allowed, and pieces of syntax.
const TOKENS: &[&str] = &[
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "64",
    "1e-30",
    "1e308",
    "5e-324",
    "nan",
    "inf",
    "4294967296",
    "18446744073709551615",
    "2^40",
    "2^-1",
    "%",
    "M",
    "..",
    "*",
    "+",
    "/",
    "^",
    "e",
    "é",
    "MiB",
    "us",
    "",
    " ",
    "\n",
    ",",
    "\"",
    "'",
    "[",
    "]",
    "=",
    "null",
    "true",
    "fill",
    "speed",
    "churn",
    "swaps",
    "filter",
    "log",
    "heatmap",
    "winners",
    "frontier",
    "bar",
    "lookup_cost",
];

fn rounds(default: usize) -> usize {
    std::env::var("FUZZ_ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}

/// Replaces some words, or repeats or removes a line.
fn mutated(text: &str, rng: &mut Rng) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || "_.-%^".contains(letter);
    let letters = Vec::from_iter(text.chars());
    let mut words =
        Vec::from_iter(letters.chunk_by(|a, b| is_word(*a) && is_word(*b)).map(String::from_iter));
    for _ in 0..rng.random_range(1..4) {
        let numbers = Vec::from_iter(
            (0..words.len())
                .filter(|&at| words[at].starts_with(|first: char| first.is_ascii_digit())),
        );
        let at = numbers
            .choose(rng)
            .copied()
            .filter(|_| rng.random_bool(0.7))
            .unwrap_or(rng.random_range(0..words.len()));
        words[at] = match rng.random_range(0..5) {
            0 => words.choose(rng).unwrap().clone(),
            1 => TOKENS.choose(rng).unwrap().to_string(),
            _ => TOKENS[rng.random_range(0..14)].into(),
        };
    }
    let text = words.concat();
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    match (rng.random_range(0..6), rng.random_range(0..lines.len().max(1))) {
        (0, at) if at < lines.len() => _ = lines.remove(at),
        (1, at) => lines.insert(at, lines.choose(rng).copied().unwrap_or_default()),
        _ => {}
    }
    lines.concat()
}

/// Returns what `read` does, which says whether the input was accepted.
fn survives(input: &str, read: impl FnOnce() -> bool) -> bool {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| panic!("the input was:\n{input}"))
}

#[test]
fn numbers_and_ranges_are_refused_or_finite_and_in_order() {
    let mut rng = Rng::seed_from_u64(1);
    for _ in 0..10 * rounds(300) {
        let text =
            String::from_iter((0..rng.random_range(1..6)).map(|_| TOKENS[rng.random_range(0..27)]));
        survives(&text, || parse_bytes(&text).is_ok() | parse_nanoseconds(&text).is_ok());
        let numbers = parse_numbers(&text).unwrap_or(vec![0.0]);
        assert!(
            !numbers.is_empty()
                && numbers.is_sorted()
                && numbers.iter().all(|number| number.is_finite()),
            "{text}"
        );
    }
}

#[test]
fn experiments_are_refused_or_expand() {
    let (mut rng, registry, names) =
        (Rng::seed_from_u64(2), Registry::built_in(), Vec::from_iter(presets::names()));
    let accepted = (0..rounds(300)).filter(|_| {
        let text =
            mutated(presets::find(names.choose(&mut rng).unwrap()).unwrap().text(), &mut rng);
        survives(&text, || {
            let Ok(experiment) =
                Experiment::parse(Source::new("fuzzed", &text), Path::new(""), &registry)
            else {
                return false;
            };
            let Ok(grid) = Grid::expand(&experiment, &registry) else { return false };
            let settings = Vec::from_iter(grid.points.iter().map(|point| &point.settings));
            check_names(
                &experiment.presentation,
                &experiment.source,
                &settings,
                &grid.built_columns(),
            )
            .is_ok()
        })
    });
    assert!(accepted.count() > rounds(300) / 20);
}

#[test]
fn run_folders_are_refused_or_reported() {
    let (mut rng, desk) = (Rng::seed_from_u64(3), tempfile::tempdir().unwrap());
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-2");
    let mut files = ["trials.csv", "run.json", "experiment.toml", "swaps.csv", "swaps.pending"]
        .map(|name| (name, fs::read_to_string(sample.join(name)).unwrap()));
    files[2].1 = format!(
        "fp_cost = '1us'\n{}[[chart]]\n[[chart]]\nkind = 'winners'\n[[chart]]\nkind = 'frontier'\n\
         [[chart]]\nx = 'capacity'\ny = 'lookup_cost'\n[[chart]]\nx = 'capacity'\ny = 'filter'\nz = 'fp_rate'\n",
        files[2].1
    );
    let (folder, original) = (Folder::at(desk.path()), Folder::at(&sample).open().unwrap());
    let accepted = (0..rounds(300)).filter(|_| {
        let victim = [0, 0, 0, 0, 1, 2, 3, 4][rng.random_range(0..8)];
        let text = mutated(&files[victim].1, &mut rng);
        for (at, (name, intact)) in files.iter().enumerate() {
            fs::write(desk.path().join(name), if at == victim { &text } else { intact }).unwrap();
        }
        survives(&text, || {
            let Some(run) = folder.open().ok().filter(|run| !run.configurations.is_empty()) else {
                return false;
            };
            let summary = Summary::of(&run);
            changes(&Summary::of(&original), &summary, 0.1);
            let answer = Answer::of(&summary);
            for format in [Format::Table, Format::Markdown, Format::Latex] {
                report::print(&summary, &answer, format, &mut Vec::new()).unwrap();
            }
            report::write_files(&folder, &summary, &answer, false).is_ok()
        })
    });
    assert!(accepted.count() > rounds(300) / 10);
}
