//! Sets configurations that were given the same job against each other, a metric at a time.

use std::collections::BTreeMap;

use super::{Metric, Ratio, Row};
use crate::parameter::{Measure, Settings, standard};

/// The rows of one metric whose configurations differ only in the filter and its own parameters.
pub struct Contest {
    pub metric: &'static Metric,
    /// What the rows share.
    pub occasion: Settings,
    /// Positions among the summary's rows, from the best to the worst.
    pub ranking: Vec<usize>,
}

/// The job that a configuration was given: its capacity, its target or budget, and its workload.
pub fn occasion(settings: &Settings) -> Settings {
    // Inserts have `threads` only where a filter can use several.
    let is_idle = |name: &str| name == "threads" && settings.number(name) == Some(1.0);
    settings.keeping(|name| {
        standard::is_standard(name) && !["filter", "probes"].contains(&name) && !is_idle(name)
    })
}

/// Is it fair to rank the row? Memory counts only for a rate that is met, and a rate only in a budget.
fn takes_part(row: &Row<'_>, siblings: &[Row<'_>]) -> bool {
    let has = |name| row.configuration.settings.get(name).is_some();
    let does_its_job = || {
        !row.configuration.is_overloaded()
            && siblings.iter().all(|row| {
                row.meets_target != Some(false)
                    && (row.metric.name != "insert_failure_rate" || row.estimate.value == 0.0)
            })
    };
    match (row.metric.name, row.configuration.measure()) {
        ("bits_per_key", Measure::Accuracy) => has("fp_target") && does_its_job(),
        ("fp_rate", Measure::Accuracy) => has("bits_budget") && does_its_job(),
        ("load_factor", Measure::Fill) | ("lookup_cost", _) => true,
        _ => row.metric.is_throughput(),
    }
}

/// Every contest with two or more rows, in the order of the metrics and then of the occasions.
pub fn contests(rows: &[Row<'_>]) -> Vec<Contest> {
    let mut contests = BTreeMap::<_, Vec<usize>>::new();
    let by_configuration = rows.chunk_by(|a, b| std::ptr::eq(a.configuration, b.configuration));
    let with_siblings =
        by_configuration.flat_map(|siblings| siblings.iter().map(move |row| (row, siblings)));
    for (position, (row, siblings)) in with_siblings.enumerate() {
        if takes_part(row, siblings) {
            let mut occasion = occasion(&row.configuration.settings);
            if row.metric.name == "lookup_cost" {
                // It weighs the rate itself, so the target is one more thing to choose.
                occasion = occasion.without(&standard::GOALS);
            }
            contests.entry((row.metric.rank(), occasion)).or_default().push(position);
        }
    }
    let contest = |((_, occasion), mut ranking): ((usize, Settings), Vec<usize>)| {
        let metric = rows[ranking[0]].metric;
        ranking.sort_by(|&a, &b| rows[a].badness().total_cmp(&rows[b].badness()));
        Contest { metric, occasion, ranking }
    };
    contests.into_iter().filter(|(_, rows)| rows.len() > 1).map(contest).collect()
}

/// A row over the baseline's row of the same contest.
pub struct Versus<'a> {
    pub ratio: Ratio,
    /// Absent if the ratio's interval includes 1.
    pub winner: Option<&'a str>,
}

/// Sets each row against the baseline filter's best in its contest.
pub(super) fn against_baseline<'a>(rows: &mut [Row<'a>], baseline: &'a str) {
    let filter = |row: &Row<'a>| row.configuration.settings.word("filter");
    for Contest { metric, ranking, .. } in contests(rows) {
        let Some(&base) = ranking.iter().find(|&&row| filter(&rows[row]) == baseline) else {
            continue;
        };
        for &row in ranking.iter().filter(|&&row| row != base) {
            let ratio = rows[row].over(&rows[base]);
            let is_better = (ratio.low > 1.0) == metric.higher_is_better();
            let winner =
                ratio.is_clear().then(|| if is_better { filter(&rows[row]) } else { baseline });
            rows[row].rare.get_or_insert_default().versus = Some(Versus { ratio, winner });
        }
    }
}
