//! Ranks configurations that were given the same job, one metric at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::row::Versus;
use super::{Fault, Gap, Row};
use crate::vocabulary::metrics::LOOKUP_COST;
use crate::vocabulary::{Measure, Metric, Ranked, Role, Settings, standard};

/// The rows of one metric whose configurations differ only in the filter and its own parameters.
pub struct Contest {
    pub metric: &'static Metric,
    /// The settings that the rows share.
    pub job: Settings,
    /// Positions among the summary's rows, from the best to the worst.
    pub ranking: Vec<usize>,
}

/// The job that a configuration was given: its capacity, its target or budget, and its workload.
fn job(settings: &Settings) -> Settings {
    let is_idle =
        |name: &str| settings.get(name).is_some_and(|value| standard::is_as_if_absent(name, value));
    settings.keeping(|name| standard::role(name).sets_the_job() && !is_idle(name))
}

/// The filters, each with its keys, that lost or rejected keys or missed their goal under any measure. They win nothing.
fn disqualified(rows: &[Row<'_>]) -> BTreeSet<Settings> {
    let has_failed = |row: &&Row<'_>| row.faults().any(|fault| fault != Fault::DisagreesWithModel);
    rows.iter().filter(has_failed).map(|row| row.configuration.settings.of_the_filter()).collect()
}

/// Is it fair to rank the row? Memory is ranked only at a target, and a rate only under a budget.
fn takes_part(row: &Row<'_>) -> bool {
    let measure = row.configuration.measure();
    row.metric.ranked.is_some_and(|(ranked, _)| match ranked {
        Ranked::Always => true,
        Ranked::Under(only) => measure == only,
        Ranked::ForGoal(goal) => {
            measure == Measure::Accuracy
                && row.configuration.settings.get(goal).is_some()
                && !row.configuration.is_overloaded()
        }
    })
}

/// Every contest with two or more rows, in the order of the metrics and then of the jobs.
pub fn contests(rows: &[Row<'_>]) -> Vec<Contest> {
    rankings(rows).into_iter().filter(|contest| contest.ranking.len() > 1).collect()
}

/// The contests, and also the jobs that only one row was given.
pub fn rankings(rows: &[Row<'_>]) -> Vec<Contest> {
    let mut contests = BTreeMap::<_, Vec<usize>>::new();
    let disqualified = disqualified(rows);
    let has_failed = |row: &Row<'_>| {
        !disqualified.is_empty()
            && disqualified.contains(&row.configuration.settings.of_the_filter())
    };
    for (position, row) in rows.iter().enumerate() {
        if takes_part(row) && !has_failed(row) {
            let mut job = job(&row.configuration.settings);
            if row.metric == LOOKUP_COST {
                // The cost already includes the rate, so different targets and budgets can compete.
                job = job.with_roles(|role| role != Role::Goal);
            }
            contests.entry((row.metric.rank(), job)).or_default().push(position);
        }
    }
    let contest = |((_, job), mut ranking): ((usize, Settings), Vec<usize>)| {
        let metric = rows[ranking[0]].metric;
        ranking.sort_by(|&a, &b| rows[a].badness().total_cmp(&rows[b].badness()));
        Contest { metric, job, ranking }
    };
    contests.into_iter().map(contest).collect()
}

/// Compares each row with the baseline filter's best row in the same contest.
pub(super) fn against_baseline<'a>(rows: &mut [Row<'a>], baseline: &'a str) {
    let filter = |row: &Row<'a>| row.configuration.settings.filter();
    for Contest { metric, ranking, .. } in contests(rows) {
        let Some(&base) = ranking.iter().find(|&&row| filter(&rows[row]) == baseline) else {
            continue;
        };
        for &row in ranking.iter().filter(|&&row| row != base) {
            let ratio = rows[row].over(&rows[base]);
            let is_better = (ratio.low > 1.0) == metric.higher_is_better;
            let winner = (ratio.gap() == Gap::Clear)
                .then(|| if is_better { filter(&rows[row]) } else { baseline });
            rows[row].rare.get_or_insert_default().versus = Some(Versus { ratio, winner });
        }
    }
}
