//! The commands, run as a user runs them.

mod answers;
mod bad_input;
mod browser;
mod charts;
mod compare;
mod dedup;
mod diff;
mod docs;
mod folders;
mod key_files;
mod library;
mod measures;
mod paper;
mod plan;
mod published;
mod resume;
mod shards;
mod statistics;
mod terminal;

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

/// An empty folder to work in.
struct Desk(tempfile::TempDir);

/// A row of a CSV file.
#[derive(Clone, Debug, PartialEq)]
struct Row(HashMap<String, String>);

impl Row {
    fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    fn set(&mut self, column: &str, value: f64) {
        self.0.insert(column.into(), value.to_string());
    }

    fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap_or_else(|_| panic!("{column} of {self:?}"))
    }
}

/// The rows that have all the values in `conditions`, written as `metric=fp_rate filter=bloom`.
fn select(rows: &[Row], conditions: &str) -> Vec<Row> {
    let holds = |row: &&Row| {
        conditions
            .split(' ')
            .filter_map(|each| each.split_once('='))
            .all(|(name, value)| row.text(name) == value)
    };
    rows.iter().filter(holds).cloned().collect()
}

#[track_caller]
fn only(rows: &[Row], conditions: &str) -> Row {
    let mut rows = select(rows, conditions);
    assert_eq!(rows.len(), 1, "{conditions}");
    rows.remove(0)
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name))
            .unwrap()
            .deserialize()
            .map(|row| Row(row.unwrap()))
            .collect()
    }

    /// Changes the rows of a run's `trials.csv`.
    fn edit_trials(&self, folder: &str, mut edit: impl FnMut(&mut Row)) {
        let name = format!("{folder}/trials.csv");
        let header = self.read(&name).lines().next().unwrap().to_owned();
        let lines = self.rows(&name).into_iter().map(|mut row| {
            edit(&mut row);
            header.split(',').map(|column| row.text(column)).collect::<Vec<_>>().join(",") + "\n"
        });
        self.write(&name, format!("{header}\n{}", String::from_iter(lines)));
    }

    /// Sets a value in a run's `run.json`, and returns the file as it was.
    fn edit_manifest(
        &self,
        folder: &str,
        pointer: &str,
        value: impl Into<serde_json::Value>,
    ) -> String {
        let text = self.read(&format!("{folder}/run.json"));
        let mut manifest: serde_json::Value = serde_json::from_str(&text).unwrap();
        *manifest.pointer_mut(pointer).unwrap() = value.into();
        self.write(&format!("{folder}/run.json"), manifest.to_string());
        text
    }

    /// Runs a shell script, in which `$0` is the program.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Output {
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_filterbench")];
        Command::new("sh").current_dir(self.0.path()).args(arguments).output().unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_filterbench"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// Runs a command that reads this text from a pipe.
    fn piped(&self, line: &str, text: &[u8]) -> Output {
        let mut command = self.command(line);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut run = command.spawn().unwrap();
        let mut input = run.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // A refusal closes the pipe.
            scope.spawn(move || _ = input.write_all(text));
            run.wait_with_output().unwrap()
        })
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The `answer.json` of a run.
    fn answer(&self, folder: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("{folder}/answer.json"))).unwrap()
    }

    /// The rows that `plan` lists.
    fn plan(&self, flags: &str) -> Vec<serde_json::Value> {
        serde_json::from_str(&self.run(&format!("plan {flags} --format json"))).unwrap()
    }

    /// Runs a sweep into `out`, and returns its summary.
    #[track_caller]
    fn sweep(&self, flags: &str) -> Vec<Row> {
        self.run(&format!("sweep {flags} --out out --fresh"));
        self.rows("out/summary.csv")
    }

    /// Runs a command that must be refused as a wrong call, with each of `parts` in its message.
    #[track_caller]
    fn refuses(&self, line: &str, parts: &[&str]) {
        let output = self.output(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{line}: {message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{line}: {message}");
        assert!(output.stdout.is_empty());
    }
}

#[test]
fn every_preset_is_built_in_and_listed() {
    let list = Desk::new().run("list");
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/experiments")).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        assert!(list.lines().any(|line| line.starts_with(&format!("{name} "))), "{name}");
    }
}

#[test]
fn check_passes_all_eight_filters() {
    let results: Vec<HashMap<String, String>> =
        serde_json::from_str(&Desk::new().run("check --format json")).unwrap();
    assert_eq!(results.len(), 80);
    // Five filters never fill up, and four of those cannot remove.
    assert_eq!(results.iter().filter(|each| each["result"] == "passed").count(), 80 - 5 - 4);
}
