//! Which filter leads on each metric, among those that did the same job.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::finding::Finding;
use super::wording::{code, in_brackets, joined};
use crate::folder::Manifest;
use crate::summary::{Contest, Gap, Labels, Row, Summary, rankings, varying};
use crate::vocabulary::metrics::{BITS_PER_KEY, FP_RATE, KEYS_ACCEPTED, LOOKUP_COST};
use crate::vocabulary::standard::{BITS_BUDGET, CAPACITY, OCCUPANCY};
use crate::vocabulary::{Metric, Ranked, Role, Settings, Unit, in_words, spread, standard};

/// The most sets of conditions that one metric gets a sentence for.
const MOST_SENTENCES: usize = 3;
/// A sentence speaks of at most this many values of a parameter, from the first on.
const MOST_VALUES: usize = 200;

/// One job, with each filter's best row for it, from the best down.
struct Heat<'a> {
    job: &'a Settings,
    rows: Vec<&'a Row<'a>>,
    /// The parameters that tell one filter's rows for this job apart.
    shapes: Vec<&'a str>,
}

/// A finding for each ranked metric that is `wanted`, and that two filters competed on.
pub fn findings(summary: &Summary<'_>, wanted: impl Fn(&Metric) -> bool) -> Vec<Finding> {
    let contests = rankings(&summary.rows);
    let by_metric =
        contests.chunk_by(|a, b| a.metric == b.metric).filter(|all| wanted(all[0].metric));
    let by_metric = by_metric
        .sorted_by_key(|all| (all[0].metric != LOOKUP_COST, all[0].metric.is_throughput()));
    by_metric.flat_map(|contests| of_metric(summary, contests)).collect()
}

/// Sentences on the longest series of jobs that differ in one parameter. Shorter ones would count a
/// filter's lead again for every value of some other parameter.
fn of_metric(summary: &Summary<'_>, contests: &[Contest]) -> Vec<Finding> {
    let metric = contests[0].metric;
    let guests = guests(summary, metric);
    let has_rivals = |contest: &&Contest| {
        let filters =
            contest.ranking.iter().map(|&row| summary.rows[row].configuration.settings.filter());
        !guests.is_empty() || filters.unique().nth(1).is_some()
    };
    let contests = contests.iter().filter(has_rivals).collect_vec();
    let names = varying(contests.iter().map(|contest| &contest.job));
    let values = |name: &str| {
        contests.iter().filter_map(|contest| contest.job.get(name)).sorted().dedup().count()
    };
    let axis = names
        .into_iter()
        .rev()
        .max_by_key(|name| (standard::role(name) == Role::Goal && values(name) > 1, values(name)));
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for contest in contests {
        series.entry(contest.job.without(axis.as_slice())).or_default().push(contest);
    }
    let longest = series.iter().max_set_by_key(|(_, contests)| contests.len());
    let sentence = |(shared, contests): &(&Settings, &Vec<&Contest>)| {
        let heats =
            contests.iter().take(MOST_VALUES).map(|contest| heat(summary, contest, &guests));
        let heats = heats.filter(|heat| heat.rows.len() > 1).collect_vec();
        sentence(
            summary,
            &heats,
            shared,
            axis.filter(|&name| heats.iter().all(|heat| heat.job.get(name).is_some())),
        )
    };
    let mut findings =
        spread(&longest, MOST_SENTENCES).into_iter().filter_map(sentence).collect_vec();
    if longest.len() > MOST_SENTENCES {
        let (subject, count) = (metric.subject(), longest.len());
        findings.push(format!("Those are {MOST_SENTENCES} of {count} sets of conditions for the {subject}. The tables have the others.").into());
    }
    findings
}

/// For a metric that is ranked at a goal: the sound configurations that have an explicit shape and no goal.
/// A finding would mislead if it passed over one that does the job better.
fn guests<'a>(summary: &'a Summary<'a>, metric: &Metric) -> Vec<&'a [Row<'a>]> {
    let is_guest = |rows: &&[Row<'_>]| {
        let configuration = rows[0].configuration;
        !configuration.measure().is_timed()
            && !configuration.is_stressed()
            && configuration.settings.iter().all(|(name, _)| standard::role(name) != Role::Goal)
            && rows.iter().all(|row| row.faults().next().is_none())
    };
    match metric.ranked {
        Some((Ranked::ForGoal(_), _)) => summary.by_configuration().filter(is_guest).collect(),
        _ => Vec::new(),
    }
}

/// If the guest held about as many of the same keys, within the job's budget or at its target: did it come
/// near that goal, as a shape that was sized for it would?
fn uses_up_goal(guest: &[Row<'_>], contest: &Contest) -> Option<bool> {
    let Some((Ranked::ForGoal(goal), _)) = contest.metric.ranked else { return None };
    let estimate = |metric| guest.iter().find(|row| row.metric == metric).map(|row| row.estimate);
    let allowed = contest.job.number(goal)?;
    // One more bit of fingerprint takes a little over a bit per key, and halves the rate.
    let (reached, least) = match goal {
        BITS_BUDGET => (estimate(BITS_PER_KEY)?.value, allowed - 1.1),
        _ => (estimate(FP_RATE)?.interval?.1, allowed / 2.0),
    };
    let keys =
        |settings: &Settings| settings.with_roles(|role| role == Role::Keys).without(&[OCCUPANCY]);
    let wanted = contest.job.number(CAPACITY)? * contest.job.number(OCCUPANCY).unwrap_or(1.0);
    let does_job = reached <= allowed
        && (0.9..1.1).contains(&(estimate(KEYS_ACCEPTED)?.value / wanted))
        && keys(&guest[0].configuration.settings) == keys(&contest.job);
    does_job.then_some(reached >= least)
}

fn heat<'a>(summary: &'a Summary<'a>, contest: &'a Contest, guests: &[&'a [Row<'a>]]) -> Heat<'a> {
    let guests = guests.iter().filter_map(|guest| {
        Some((
            guest.iter().find(|row| row.metric == contest.metric)?,
            uses_up_goal(guest, contest)?,
        ))
    });
    let (guests, modest): (Vec<_>, Vec<_>) = guests.partition(|&(_, uses_up_goal)| uses_up_goal);
    let mut rows = contest.ranking.iter().map(|&row| &summary.rows[row]).collect_vec();
    rows.extend(guests.into_iter().map(|(row, _)| row));
    // A guest that leaves much of the goal unused may win, but is not held to have lost or to be level.
    let is_ahead = |row: &&Row<'_>| {
        rows.iter()
            .all(|other| row.badness() < other.badness() && row.over(other).gap() == Gap::Clear)
    };
    let winner = modest
        .into_iter()
        .map(|(row, _)| row)
        .filter(is_ahead)
        .min_by(|a, b| a.badness().total_cmp(&b.badness()));
    let rows = rows.into_iter().chain(winner);
    let rows = rows.sorted_by(|a, b| a.badness().total_cmp(&b.badness())).collect_vec();
    let mut shapes = varying(rows.iter().map(|row| &row.configuration.settings));
    shapes.retain(|name| {
        standard::role(name) == Role::Shape
            || (contest.metric == LOOKUP_COST && standard::role(name) == Role::Goal)
    });
    let rows = rows.into_iter().unique_by(|row| row.configuration.settings.filter()).collect();
    Heat { job: &contest.job, rows, shapes }
}

impl<'a> Heat<'a> {
    fn filter(&self, place: usize) -> &'a str {
        self.rows[place].configuration.settings.filter()
    }

    /// Are the leaders within 1%, and not merely too uncertain to be told apart?
    fn is_level(&self) -> bool {
        self.rows[1..self.leaders().len()]
            .iter()
            .all(|row| self.rows[0].over(row).gap() == Gap::Level)
    }

    /// The leader, and the filters that are not clearly behind it, by name.
    fn leaders(&self) -> Vec<&'a str> {
        let is_tied =
            |&place: &usize| place == 0 || self.rows[0].over(self.rows[place]).gap() != Gap::Clear;
        (0..self.rows.len()).take_while(is_tied).map(|place| self.filter(place)).sorted().collect()
    }

    /// The factor by which the leader is ahead of the next. Against a rate with no hits, it is a lower bound.
    fn margin(&self) -> f64 {
        let ratio = self.rows[0].over(self.rows[1]);
        let lead = if self.rows[0].metric.higher_is_better { ratio } else { ratio.inverse() };
        if lead.value.is_finite() { lead.value } else { lead.low }
    }
}

fn sentence(
    summary: &Summary<'_>,
    heats: &[Heat<'_>],
    shared: &Settings,
    axis: Option<&str>,
) -> Option<Finding> {
    let (manifest, metric) = (&summary.run.manifest, heats.first()?.rows[0].metric);
    let filters =
        heats.iter().flat_map(|heat| (0..heat.rows.len()).map(|place| heat.filter(place)));
    let filters = filters.unique().sorted_by_key(|filter| manifest.rank(filter)).collect_vec();
    let at = |some: &[&Heat<'_>]| {
        axis.map(|name| format!(" at {name} {}", values(manifest, name, heats, some)))
            .unwrap_or_default()
    };
    let outcome =
        |heat: &Heat<'_>| (heat.leaders().into_iter().map(code).collect_vec(), heat.is_level());
    let outcomes = heats.iter().map(outcome).collect_vec();
    let clause = |wanted: &(Vec<String>, bool)| {
        let won = heats
            .iter()
            .zip(&outcomes)
            .filter(|(_, outcome)| *outcome == wanted)
            .map(|(heat, _)| heat)
            .collect_vec();
        let names = in_words(&wanted.0, "and");
        match (wanted.0.len(), wanted.1) {
            (1, _) => lead(summary, &won, &at(&won)),
            (count, true) if count == filters.len() => format!("they are level{}", at(&won)),
            (count, false) if count == filters.len() => {
                format!("there is no clear difference{}", at(&won))
            }
            (_, true) => format!("{names} share the lead{}, within 1%", at(&won)),
            (_, false) => format!("{names} share the lead{}, with no clear difference", at(&won)),
        }
    };
    let absences = filters.iter().filter_map(|&filter| {
        let missed = heats
            .iter()
            .filter(|heat| (0..heat.rows.len()).all(|place| heat.filter(place) != filter))
            .collect_vec();
        (!missed.is_empty()).then(|| format!("{} has no entry{}", code(filter), at(&missed)))
    });
    let details = outcomes.iter().unique().map(clause).chain(absences).collect_vec();
    let cost = summary.run.presentation.fp_cost.filter(|_| metric == LOOKUP_COST);
    let cost =
        cost.map(|cost| format!("fp_cost {}", Unit::Nanoseconds.exact(cost))).unwrap_or_default();
    let conditions = in_brackets(&joined([manifest.conditions(shared), cost], ", "));
    let (names, (_, verb)) = (in_words(filters.into_iter().map(code), "and"), metric.ranked?);
    // A recommendation has looked for the best shapes. A sweep has only those that it was given.
    let has_shapes = heats[0]
        .rows
        .iter()
        .flat_map(|row| row.configuration.settings.iter())
        .any(|(name, _)| standard::role(name) == Role::Shape);
    let shapes = if has_shapes && manifest.profiles.is_empty() {
        ", each in the best shape that this run tried,"
    } else {
        ""
    };
    Some(Finding { text: format!("Which of {names}{shapes} {verb}{conditions}?"), details })
}

/// The values of a parameter in some of the heats. Four or more in a row are given by their ends.
fn values(manifest: &Manifest, name: &str, heats: &[Heat<'_>], some: &[&Heat<'_>]) -> String {
    let is_among = |heat: &Heat<'_>| some.iter().any(|each| std::ptr::eq(*each, heat));
    let runs = heats.split(|heat| !is_among(heat)).flat_map(|run| {
        let values = run.iter().map(|heat| manifest.cell(heat.job, name)).collect_vec();
        match &values[..] {
            [first, _, _, .., last] if run[0].job.number(name).is_some() => {
                vec![format!("{first} to {last}")]
            }
            _ => values,
        }
    });
    in_words(runs, "and")
}

/// The clause for heats that one filter won clearly.
fn lead(summary: &Summary<'_>, won: &[&Heat<'_>], at: &str) -> String {
    let (best, name) = (won[0].rows[0], code(won[0].filter(0)));
    let shapes = won.iter().map(|heat| {
        summary.run.manifest.describe(&heat.rows[0].configuration.settings, &heat.shapes)
    });
    let shape = shapes.dedup().exactly_one().map(|shape| in_brackets(&shape)).unwrap_or_default();
    let next = won
        .iter()
        .map(|heat| code(heat.filter(1)))
        .dedup()
        .exactly_one()
        .unwrap_or("the next".into());
    let (least, most) =
        won.iter().map(|heat| heat.margin()).minmax().into_option().unwrap_or_default();
    let span = |write: fn(f64) -> String| [least, most].map(write).iter().dedup().join(" to ");
    let factors = span(|factor| format!("{}x", Unit::Plain.approximate(factor, 2)));
    let margins = match (best.metric.higher_is_better, most) {
        (true, ..1.5) => {
            span(|factor| format!("{:.0}%", 100.0 * (factor - 1.0)))
                + if best.metric.is_throughput() { " faster than" } else { " more than" }
        }
        (true, _) if best.metric.is_throughput() => factors + " as fast as",
        (true, _) => factors + " that of",
        (false, ..20.0) => {
            span(|factor| format!("{:.0}%", 100.0 * (1.0 - factor.recip()))) + " less than"
        }
        (false, _) => factors + " lower than",
    };
    let value = if won.len() == 1 {
        format!("{}, ", best.estimate.describe(best.metric))
    } else {
        String::new()
    };
    let bound =
        if won.iter().any(|heat| heat.rows[0].estimate.value == 0.0) { "at least " } else { "" };
    format!("{name}{shape}{at}: {value}{bound}{margins} {next}")
}
