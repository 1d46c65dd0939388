//! The tables that set each filter against a baseline: who wins, and by how much.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::text::{MAX_ROWS, Table};
use crate::parameter::{Settings, standard};
use crate::summary::{Contest, Row, Summary, contests, factor, varying};

/// A table for the contests at an equal rate, one for those in equal memory, and one for the rest.
pub fn comparisons(summary: &Summary<'_>) -> Vec<Table> {
    let Some(baseline) = &summary.run.presentation.baseline else { return Vec::new() };
    let mut contests = contests(&summary.rows);
    contests.retain(|contest| {
        contest.metric.name != "lookup_cost"
            && contest.ranking.iter().any(|&row| summary.rows[row].versus().is_some())
    });
    let sizing = |contest: &Contest| {
        standard::GOALS.into_iter().find(|name| contest.occasion.get(name).is_some())
    };
    let kinds = [
        (Some("fp_target"), "At an equal rate"),
        (Some("bits_budget"), "In equal memory"),
        (None, "With the shapes given"),
    ];
    let table = |(by, heading): (Option<&str>, &str)| {
        let contests = contests.iter().filter(|contest| sizing(contest) == by).collect_vec();
        (!contests.is_empty()).then(|| table(summary, &baseline.text, heading, by, &contests))
    };
    kinds.into_iter().filter_map(table).collect()
}

fn table(
    summary: &Summary<'_>,
    baseline: &str,
    heading: &str,
    by: Option<&str>,
    contests: &[&Contest],
) -> Table {
    let (rows, manifest) = (&summary.rows, &summary.run.manifest);
    let job = |settings: &Settings| settings.without(&standard::OF_THE_MEASURE);
    let jobs = contests.iter().map(|contest| job(&contest.occasion)).collect_vec();
    let places = by.into_iter().chain(varying(jobs.iter())).unique().collect_vec();
    let entrants = contests
        .iter()
        .flat_map(|contest| &contest.ranking)
        .map(|&row| &rows[row].configuration.settings);
    let own = varying(entrants).into_iter().filter(|name| !standard::is_standard(name));
    let own = ["filter"].into_iter().chain(own).collect_vec();
    let (same_ways, other_ways) =
        ["api", "hit_ratio", "threads"].into_iter().partition::<Vec<_>, _>(|name| {
            contests.iter().filter_map(|contest| contest.occasion.get(name)).all_equal()
        });
    let column = |contest: &Contest| {
        let parts = [
            contest.metric.short_label().into(),
            manifest.describe(&contest.occasion, &other_ways),
        ];
        parts.iter().filter(|part| !part.is_empty()).join(", ")
    };
    // Memory or rate comes first.
    let columns = contests
        .iter()
        .sorted_by_key(|contest| contest.metric.is_throughput())
        .map(|contest| column(contest))
        .unique()
        .collect_vec();

    // For each job: a line for each rival, and then one for the best of all.
    let mut lines = BTreeMap::<_, Vec<String>>::new();
    for (contest, job) in contests.iter().zip(&jobs) {
        let at = columns.iter().position(|name| *name == column(contest)).unwrap_or(0);
        let mut put = |rank: usize, rival: String, cell| {
            lines.entry((job, rank, rival)).or_insert_with(|| vec![String::new(); columns.len()])
                [at] = cell;
        };
        for row in
            contest.ranking.iter().map(|&row| &rows[row]).filter(|row| row.versus().is_some())
        {
            let settings = &row.configuration.settings;
            put(
                manifest.rank(settings.word("filter")),
                manifest.describe(settings, &own),
                verdict(row),
            );
        }
        let [best, next] = [0, 1].map(|place| &rows[contest.ranking[place]]);
        let mut names = manifest.describe(&best.configuration.settings, &own);
        if !best.over(next).is_clear() {
            names += &format!(" or {}", manifest.describe(&next.configuration.settings, &own));
        }
        put(
            usize::MAX,
            "(best of all)".into(),
            format!("{names}: {}", best.estimate.describe(best.metric)),
        );
    }
    let cells = |((job, _, rival), cells): (&(&Settings, usize, String), &Vec<String>)| {
        let places = places.iter().map(|name| {
            job.get(name).map(|value| manifest.unit(name).value(value)).unwrap_or_default()
        });
        places.chain([rival.clone()]).chain(cells.iter().cloned()).collect()
    };
    let fixed =
        jobs[0].iter().map(|(name, _)| name).filter(|name| !places.contains(name)).collect_vec();
    let timed = contests.iter().rev().find(|contest| contest.metric.name == "lookup_throughput");
    let fixed = [
        Some(manifest.describe(&jobs[0], &fixed)),
        timed.map(|contest| manifest.describe(&contest.occasion, &same_ways)),
    ];
    Table {
        heading: format!(
            "{heading}: who wins, and by what factor, with its 95% interval ({})",
            fixed.iter().flatten().filter(|part| !part.is_empty()).join(", ")
        ),
        header: places
            .iter()
            .map(|&name| name.into())
            .chain([format!("{baseline} against")])
            .chain(columns.clone())
            .collect(),
        rows: lines.iter().take(MAX_ROWS).map(cells).collect(),
        left_out: lines.len().saturating_sub(MAX_ROWS),
    }
}

fn verdict(row: &Row<'_>) -> String {
    let Some((ratio, winner)) =
        row.versus().and_then(|versus| Some((versus.ratio, versus.winner?)))
    else {
        return "no clear difference".into();
    };
    let ratio = if ratio.low > 1.0 { ratio } else { ratio.inverse() };
    let [low, value, high] = [ratio.low, ratio.value, ratio.high].map(factor);
    match ratio.high.is_finite() {
        false => format!("{winner} at least {low}x"),
        true if low == high => format!("{winner} {value}x"),
        true => format!("{winner} {value}x [{low}, {high}]"),
    }
}
