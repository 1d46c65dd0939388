//! The summary's decisions, on runs whose counts are written by hand.

mod changes;
mod contests;
mod swaps;
mod verdicts;

use std::sync::{Arc, LazyLock};

use super::{Row, Summary};
use crate::experiment::{Presentation, Source};
use crate::folder::{Column, Columns, Configuration, Manifest, Run};
use crate::registry::Registry;
use crate::vocabulary::standard::MACHINE;
use crate::vocabulary::{Counts, Settings, Value};

/// Settings, written as `filter=bloom measure=speed`, and their trials.
pub type Case<'a> = (&'a str, Vec<Counts>);

pub fn run(experiment: &str, cases: Vec<Case<'_>>) -> Run {
    static MANIFEST: LazyLock<String> =
        LazyLock::new(|| serde_json::to_string(&Manifest::here()).unwrap());
    let parameters: Arc<[String]> =
        Registry::built_in().columns().iter().cloned().chain([MACHINE.into()]).collect();
    let configuration = |(written, trials): Case<'_>| {
        let mut settings = Settings::empty(parameters.clone());
        for (name, value) in written.split(' ').filter_map(|pair| pair.split_once('=')) {
            settings.set(name, Value::from_cell(value));
        }
        let trials = (1..).zip(trials).collect();
        Configuration { trials, ..Configuration::new(settings, Settings::empty([].into())) }
    };
    let source = Source::new("test", experiment);
    let mut manifest: Manifest = serde_json::from_str(&MANIFEST).unwrap();
    manifest.parameters = Registry::built_in().parameters().iter().map(Column::of).collect();
    Run {
        presentation: Presentation::parse(&source).unwrap(),
        source,
        manifest,
        configurations: cases.into_iter().map(configuration).collect(),
        columns: Columns { parameters, built: [].into(), added: Vec::new() },
    }
}

fn rows<'s, 'a>(summary: &'s Summary<'a>, metric: &str) -> Vec<&'s Row<'a>> {
    summary.rows.iter().filter(|row| row.metric.name == metric).collect()
}

/// A trial that put a million keys in ten million bits, and saw `hits` false positives in `probes` probes.
pub fn probed(hits: u64, probes: u64) -> Counts {
    Counts {
        offered: Some(1_000_000),
        failures: Some(0),
        members: Some(1_000_000),
        false_negatives: Some(0),
        memory_bytes: Some(1_250_000),
        false_positives: Some(hits),
        probed: Some(probes),
        ..Counts::default()
    }
}

/// Three trials whose lookup times have the geometric mean `nanoseconds`, and are a factor of `spread` apart.
pub fn timed(nanoseconds: f64, spread: f64) -> Vec<Counts> {
    let trial = |factor: f64| Counts {
        looked_up: Some(1_000_000),
        lookup_ns: Some((1e6 * nanoseconds * factor).round() as u64),
        failures: Some(0),
        false_negatives: Some(0),
        ..Counts::default()
    };
    [1.0 / spread, 1.0, spread].map(trial).into()
}

pub fn with(trials: Vec<Counts>, change: impl Fn(&mut Counts)) -> Vec<Counts> {
    Vec::from_iter(trials.into_iter().map(|mut trial| {
        change(&mut trial);
        trial
    }))
}
