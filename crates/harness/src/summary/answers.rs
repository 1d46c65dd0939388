//! What a run found, in sentences: who leads on each metric, or else how far the metric ranges.

use itertools::Itertools;

use super::contest::{Contest, contests};
use super::ratio::factor;
use super::{Labels, Row, Summary, varying};
use crate::vocabulary::metrics::{FP_RATE, LOOKUP_COST};
use crate::vocabulary::standard::{CAPACITY, FILTER, MEASURE};
use crate::vocabulary::{Measure, Metric, Role, metrics, standard};

/// The most leaders that a sentence names, and the most jobs that it lists for one leader.
const MOST_LISTED: usize = 6;

pub fn answers(summary: &Summary<'_>) -> Vec<String> {
    let contests = contests(&summary.rows);
    let by_metric = contests.chunk_by(|a, b| a.metric == b.metric);
    let by_metric = by_metric.sorted_by_key(|contests| contests[0].metric.is_throughput());
    let mut answers = by_metric.map(|contests| leaders(summary, contests)).collect_vec();
    for &measure in Measure::ALL {
        if !contests.iter().any(|contest| contest.job.word(MEASURE) == measure.name()) {
            answers.extend(
                metrics::shown(measure)
                    .main
                    .iter()
                    .filter_map(|metric| range(summary, measure, metric)),
            );
        }
    }
    answers
}

fn leaders(summary: &Summary<'_>, contests: &[Contest]) -> String {
    let (rows, manifest, metric) = (&summary.rows, &summary.run.manifest, contests[0].metric);
    let settings = |row: usize| &rows[row].configuration.settings;
    let places = varying(contests.iter().map(|contest| &contest.job));
    let own =
        varying(contests.iter().flat_map(|contest| &contest.ranking).map(|&row| settings(row)));
    let is_choice = |name: &str| {
        standard::role(name) == Role::Shape || (metric == LOOKUP_COST && name != CAPACITY)
    };
    let own =
        own.into_iter().filter(|name| is_choice(name) && !places.contains(name)).collect_vec();
    let name = |row: usize| match manifest.describe(settings(row), &own) {
        own if own.is_empty() => settings(row).filter().to_owned(),
        own => format!("{} ({own})", settings(row).filter()),
    };
    // Each contest's leader, if it is clear, and its margin over the next.
    let outcomes = contests.iter().map(|contest| {
        let [best, next] = [0, 1].map(|place| contest.ranking[place]);
        let ratio = rows[best].over(&rows[next]);
        let lead = if metric.higher_is_better { ratio } else { ratio.inverse() };
        let margin = if lead.value.is_finite() { lead.value } else { lead.low };
        (ratio.is_clear().then(|| name(best)), margin, contest)
    });
    let outcomes = outcomes.collect_vec();
    let mut heading = metric.ranked.map_or("", |(_, heading)| heading).to_owned();
    if let Some(cost) = summary.run.presentation.fp_cost.filter(|_| metric == LOOKUP_COST) {
        heading += &format!(" {}", metric.unit.exact(cost));
    }
    if let [(leader, margin, contest)] = &outcomes[..] {
        let [best, next] = [0, 1].map(|place| contest.ranking[place]);
        let value = rows[best].estimate.describe(metric);
        return match leader {
            Some(leader) => format!(
                "{heading}: {leader}, with {value}, by {}x over {}.",
                factor(*margin),
                name(next)
            ),
            None => format!(
                "{heading}: {}, with {value}, and no clear difference from {}.",
                name(best),
                name(next)
            ),
        };
    }
    let leaders = outcomes
        .iter()
        .map(|(leader, ..)| leader)
        .unique()
        .sorted_by_key(|leader| leader.is_none())
        .collect_vec();
    let parts = leaders.iter().take(MOST_LISTED).map(|&leader| {
        let won = outcomes.iter().filter(|outcome| outcome.0 == *leader).collect_vec();
        let place = match (won.len(), &places[..]) {
            (count, _) if count == contests.len() => format!("in all {count} cases"),
            (..=MOST_LISTED, [place]) => {
                let values = won.iter().filter_map(|(.., contest)| contest.job.get(place));
                format!(
                    "at {place} {}",
                    values.map(|value| manifest.unit(place).value(value)).format(", ")
                )
            }
            (1, _) => format!("at {}", manifest.describe(&won[0].2.job, &places)),
            (count, _) => format!("in {count} of {} cases", contests.len()),
        };
        let margins =
            won.iter().map(|outcome| outcome.1).minmax().into_option().unwrap_or_default();
        let margins = [margins.0, margins.1]
            .map(|margin| factor(margin) + "x")
            .into_iter()
            .dedup()
            .join(" to ");
        match leader {
            Some(leader) => format!("{leader} {place}, by {margins} over the next"),
            None => format!("no clear difference between the first two {place}"),
        }
    });
    let more = if leaders.len() > MOST_LISTED { "; and others" } else { "" };
    format!("{heading}: {}{more}.", parts.format("; "))
}

fn range(summary: &Summary<'_>, measure: Measure, metric: &Metric) -> Option<String> {
    let rows = summary
        .rows
        .iter()
        .filter(|row| row.configuration.measure() == measure && row.metric == metric);
    let (low, high) = rows
        .clone()
        .minmax_by(|a, b| a.estimate.value.total_cmp(&b.estimate.value))
        .into_option()?;
    let mut names = varying(rows.clone().map(|row| &row.configuration.settings));
    let filters = rows.map(|row| row.configuration.settings.filter()).unique().collect_vec();
    if filters.len() > 1 {
        names.insert(0, FILTER);
    }
    let end = |row: &Row<'_>| {
        format!(
            "{} ({})",
            row.estimate.describe(row.metric),
            summary.run.manifest.describe(&row.configuration.settings, &names)
        )
    };
    let is_of_all =
        summary.run.configurations.iter().all(|each| filters.contains(&each.settings.filter()));
    let whose = if is_of_all { String::new() } else { format!(" of {}", filters.join(", ")) };
    let heading = format!("Under {}, {}{whose}", measure.name(), metric.name);
    match low.estimate.value == high.estimate.value {
        true if high.estimate.value == 0.0 && metric != FP_RATE => None,
        true => Some(format!("{heading} is {}.", high.estimate.describe(high.metric))),
        false => Some(format!("{heading} ranges from {} to {}.", end(low), end(high))),
    }
}
