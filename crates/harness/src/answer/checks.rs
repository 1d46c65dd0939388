//! The tests that a run passed, and the caveats on its figures, with advice.

use itertools::Itertools;

use super::wording::{code, in_brackets};
use crate::summary::{Labels, Note, Row, Summary, varying};
use crate::vocabulary::Unit;
use crate::vocabulary::metrics::{FALSE_NEGATIVES, FP_RATE, INSERT_FAILURE_RATE};

/// The most published values that are named as differing.
const MOST_NAMED: usize = 5;

pub fn checks_and_warnings(summary: &Summary<'_>) -> (Vec<String>, Vec<String>) {
    let count = |note: Note, what: &str, advice: &str| {
        // The shares of inserts that failed have the same caveats as the rate, and are not counted again.
        let rows = summary
            .rows
            .iter()
            .filter(|row| row.metric == FP_RATE || !row.metric.is_share_of_tries());
        let count = rows.filter(|row| row.has(note)).count();
        (count > 0).then(|| format!("{what}: {count}. {advice}"))
    };
    let passed = |what: &str, read: fn(&Row<'_>) -> Option<bool>| {
        let tested = summary.rows.iter().filter_map(read).count();
        let passed = summary.rows.iter().filter(|row| read(row) == Some(true)).count();
        (tested > 0).then(|| format!("{what}: {passed} of {tested}."))
    };
    let checks = [
        passed("Rates that agree with their model", |row| {
            row.estimate.predicted.map(|_| row.agrees_with_model == Some(true))
        }),
        count(
            Note::Inconclusive,
            "Rates too uncertain to test against their model, which are inconclusive",
            "Raise `trials` or `probes`.",
        ),
        passed(
            "Rates that meet their fp_target, of those that can be tested within capacity",
            |row| row.meets_target.filter(|_| !row.configuration.is_stressed()),
        ),
        passed("Values that agree with a published one, of those that can be tested", |row| {
            row.agrees_with_reference
        }),
        passed("Configurations with no false negative", |row| {
            (row.metric == FALSE_NEGATIVES).then_some(row.estimate.value == 0.0)
        }),
        rejections(summary),
        count(
            Note::NoHits,
            "Rates with no false positive, shown as upper bounds",
            "Raise `probes` to measure them. A key file can supply only the keys that are not members.",
        ),
        count(
            Note::OneBuild,
            "Rates from one trial, whose interval holds for that build of the filter only",
            "Raise `trials` to allow for other builds.",
        ),
    ];
    let caveats = [
        count(
            Note::Noisy,
            "Noisy timings, whose interval is wider than 10%",
            "Other work on the machine is the usual cause: stop it, or raise `trials`.",
        ),
        count(
            Note::FailedInserts,
            "Timings of a filter that rejected keys",
            "Their time counts, and the rejected keys do not; see insert_failure_rate.",
        ),
    ];
    let warnings = provenance(summary)
        .into_iter()
        .chain(unlike_published(summary))
        .chain(caveats.into_iter().flatten());
    (checks.into_iter().flatten().collect(), warnings.collect())
}

/// The rejected keys that break no promise.
fn rejections(summary: &Summary<'_>) -> Option<String> {
    let rejecting = summary.rows.iter().filter(|row| {
        row.metric == INSERT_FAILURE_RATE
            && row.estimate.value > 0.0
            && row.configuration.is_stressed()
    });
    let worst = rejecting.clone().map(|row| row.estimate.value).reduce(f64::max)?;
    Some(format!(
        "Configurations that rejected keys past their capacity or under churn: {}. The worst rejected {}.",
        rejecting.count(),
        Unit::Share.approximate(worst, 3)
    ))
}

fn unlike_published(summary: &Summary<'_>) -> Vec<String> {
    let differing = summary.rows.iter().filter(|row| row.agrees_with_reference == Some(false));
    let published = summary.rows.iter().filter(|row| row.estimate.reference.is_some());
    let names = varying(published.map(|row| &row.configuration.settings));
    let sentence = |row: &Row<'_>| {
        let settings = &row.configuration.settings;
        format!(
            "The {} of {}{} is {}, and the published one is {}: more apart than chance and its tolerance allow.",
            row.metric.name,
            code(settings.filter()),
            in_brackets(&summary.run.manifest.describe(settings, &names)),
            row.estimate.describe(row.metric),
            row.metric.unit.exact(row.estimate.reference.unwrap_or_default())
        )
    };
    let more = differing.clone().count().saturating_sub(MOST_NAMED);
    let more =
        (more > 0).then(|| format!("Further values that differ from a published one: {more}."));
    differing.take(MOST_NAMED).map(sentence).chain(more).collect()
}

/// Warnings about where the trials come from.
fn provenance(summary: &Summary<'_>) -> Vec<String> {
    let manifest = &summary.run.manifest;
    let mut warnings = Vec::new();
    if !manifest.other_builds.is_empty() {
        warnings
            .push(format!("The trials come from {} different builds.", manifest.builds().count()));
    }
    if !manifest.other_machines.is_empty() {
        let count = manifest.machines().count();
        warnings.push(format!("The timings come from {count} different machines, which the column `machine` keeps apart."));
    }
    for (filter, operations) in &manifest.looped_batches {
        let operations = operations.iter().join(" or ");
        warnings.push(format!(
            "{filter} has no batch call for {operations}, so with api batch those were timed as a loop over its one-key call."
        ));
    }
    if manifest.builds().any(|build| build.debug_assertions)
        && summary.rows.iter().any(|row| row.metric.is_throughput())
    {
        warnings.push("The timings come from a debug build. Build with --release.".into());
    }
    warnings
}
