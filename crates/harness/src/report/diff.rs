//! Prints what changed between two runs, and fails on a regression.

use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use super::table::{Column, Kind, Table};
use super::{Block, Format};
use crate::console::{print, say};
use crate::failure::{Failure, Result};
use crate::folder::{Folder, Run};
use crate::summary::{Change, Summary, Verdict, changes, factor, varying};
use crate::vocabulary::standard::{FILTER, MEASURE};
use crate::vocabulary::{Record, Unit, Value};

/// `paths` has the old run's folder, then the new run's.
pub fn diff(paths: [&Path; 2], threshold: f64, format: Format) -> Result<()> {
    let runs = [Folder::at(paths[0]).open()?, Folder::at(paths[1]).open()?];
    let (old, new) = (Summary::of(&runs[0]), Summary::of(&runs[1]));
    let (changes, unmatched) = changes(&old, &new, threshold);
    let [_, only_new] = unmatched;
    if only_new == new.by_configuration().count() {
        let failure = Failure::input(format!(
            "{} and {} have no configuration in common",
            paths[0].display(),
            paths[1].display()
        ));
        return Err(failure.help("run the same experiment into both"));
    }
    let records = || changes.iter().map(record).collect();
    print(|out| format.print(out, records, || vec![table(&changes, &runs[1], threshold, format)]))?;

    let count = |verdict| changes.iter().filter(|change| change.verdict == verdict).count();
    let mut warnings = Vec::new();
    for ((path, run), unmatched) in paths.iter().zip(&runs).zip(unmatched) {
        warnings
            .extend(run.partiality().map(|partiality| format!("{}: {partiality}", path.display())));
        warnings.extend(
            (unmatched > 0)
                .then(|| format!("configurations that only {} has: {unmatched}", path.display())),
        );
    }
    warnings.extend(
        runs[0]
            .manifest
            .changed_keys(&runs[1].manifest)
            .map(|name| format!("the key file {name} has changed")),
    );
    let advice = [
        (Verdict::OtherMachine, "timings from different machines, which get no verdict"),
        (
            Verdict::Unclear,
            "values that look worse than the threshold, which more `trials` would settle",
        ),
    ];
    warnings.extend(
        advice
            .iter()
            .filter(|(verdict, _)| count(*verdict) > 0)
            .map(|(verdict, what)| format!("{what}: {}", count(*verdict))),
    );
    warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    match count(Verdict::Regression) {
        0 => Ok(()),
        count => Err(Failure::at_run_time(format!(
            "regressions past {}: {count}",
            Unit::Share.exact(threshold)
        ))),
    }
}

fn table(changes: &[Change<'_>], run: &Run, threshold: f64, format: Format) -> Block {
    if changes.is_empty() {
        return Block::Paragraph(
            "No change: each value that is compared is 0 in both runs.".into(),
        );
    }
    let shown = changes
        .iter()
        .sorted_by_key(|change| change.verdict)
        .take(format.row_limit().whole)
        .collect_vec();
    let settings = || shown.iter().map(|change| &change.new.configuration.settings);
    let names = [FILTER, MEASURE].into_iter().chain(varying(settings())).unique();
    let parameters = names.map(|name| Column::parameter(name, &run.manifest, settings()));
    let column = |name, kind, cell: fn(&Change<'_>) -> String| {
        Column::words(name, kind, shown.iter().map(|change| cell(change)))
    };
    let results = [
        column("metric", Kind::Label, |change| change.new.metric.name.into()),
        column("old", Kind::Figures, |change| change.old.estimate.describe(change.old.metric)),
        column("new", Kind::Figures, |change| change.new.estimate.describe(change.new.metric)),
        column("new / old", Kind::Figures, |Change { ratio, .. }| {
            let [value, low, high] = [ratio.value, ratio.low, ratio.high].map(factor);
            if low == high { value } else { format!("{value} [{low}, {high}]") }
        }),
        column("verdict", Kind::Prose, |change| change.verdict.name().into()),
    ];
    let more = changes.len() - shown.len();
    let more = (more > 0).then(|| format!("There are {more} more, which --format csv prints."));
    let tally = changes.iter().map(|change| change.verdict).sorted().dedup_with_count();
    let tally = tally.map(|(count, verdict)| format!("{} {count}", verdict.name())).join(", ");
    let tally = format!(
        "At a threshold of {}: {tally}. The intervals hold together with 95% confidence.",
        Unit::Share.exact(threshold)
    );
    Block::Table(Table::new("", parameters.chain(results)).with_note(more).with_note([tally]))
}

fn record(Change { old, new, ratio, verdict }: &Change<'_>) -> Record {
    let settings = &new.configuration.settings;
    let values = settings.values().map(|value| json!(value.map(Value::to_json)));
    let mut record = Record::from_iter(settings.names().iter().cloned().zip(values));
    record.insert("metric".into(), new.metric.name.into());
    let numbers = [
        ("old", old.estimate.value),
        ("new", new.estimate.value),
        ("ratio", ratio.value),
        ("low", ratio.low),
        ("high", ratio.high),
    ];
    record.extend(numbers.map(|(name, number)| {
        (name.into(), json!(number.is_finite().then(|| Value::measured(number).to_json())))
    }));
    record.insert("verdict".into(), verdict.name().into());
    record
}
