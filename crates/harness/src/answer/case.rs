//! The jobs for which a filter is recommended, and the filters that compete for each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use crate::experiment::Aim;
use crate::shapes::Profile;
use crate::summary::{Fault, Labels, Row, Summary};
use crate::vocabulary::metrics::{FP_RATE, LOOKUP_COST};
use crate::vocabulary::standard::{BITS_BUDGET, CAPACITY, FP_TARGET, MEASURE, OCCUPANCY, TURNOVER};
use crate::vocabulary::{Metric, Role, Settings, Value};

pub struct Case<'a> {
    pub aim: Aim,
    /// The capacity, the goal and the workload.
    pub job: Settings,
    /// The parameters that tell this case from the others, each with its value for people.
    pub labels: Vec<(String, String)>,
    /// From the best for the aim down. Those with a fault come last.
    pub entrants: Vec<Entrant<'a>>,
}

/// One sized filter, and what was measured of it.
#[derive(Clone)]
pub struct Entrant<'a> {
    pub profile: &'a Profile,
    /// The rows of its job. A plan that measures nothing has none.
    pub rows: Vec<&'a Row<'a>>,
    /// The rows under churn or past the capacity.
    pub stressed: Vec<&'a Row<'a>>,
}

impl<'a> Entrant<'a> {
    pub fn row(&self, metric: &Metric) -> Option<&'a Row<'a>> {
        self.rows.iter().copied().find(|row| row.metric == metric)
    }

    pub fn value(&self, metric: &Metric) -> Option<f64> {
        self.row(metric).map(|row| row.estimate.value)
    }

    /// The gravest fault. Under stress, only lost keys count.
    pub fn fault(&self) -> Option<Fault> {
        let stressed = self
            .stressed
            .iter()
            .flat_map(|row| row.faults())
            .filter(|&fault| fault == Fault::LostKeys);
        self.rows.iter().flat_map(|row| row.faults()).chain(stressed).min()
    }

    pub fn verdict(&self) -> &'static str {
        // Where there is a model, meeting a target that lies far above it confirms little.
        let rate = self.row(FP_RATE).and_then(|row| {
            row.estimate.predicted.map_or(row.meets_target, |_| row.agrees_with_model)
        });
        self.fault().map_or(if rate.is_some() { "confirmed" } else { "inconclusive" }, Fault::name)
    }

    /// The model's rate, which has no noise, or else the measured one.
    pub fn rate(&self) -> Option<f64> {
        match self.row(FP_RATE) {
            Some(Row { estimate, .. }) => {
                estimate.predicted.or(estimate.upper_bound(FP_RATE)).or(Some(estimate.value))
            }
            None => self.profile.fp_rate,
        }
    }

    /// The figure that the aim wants least of.
    pub fn score(&self, aim: Aim) -> Option<f64> {
        match aim {
            Aim::Memory => Some(self.profile.memory_bytes as f64),
            Aim::Rate => self.rate(),
            Aim::Cost => self.value(LOOKUP_COST),
        }
    }
}

impl<'a> Case<'a> {
    fn new(aim: Aim, job: Settings, mut entrants: Vec<Entrant<'a>>) -> Self {
        entrants.sort_by_cached_key(|each| {
            (each.fault().is_some(), Value::Number(each.score(aim).unwrap_or(f64::MAX)))
        });
        Self { aim, job, labels: Vec::new(), entrants }
    }

    pub fn from_models(aim: Aim, profiles: &'a [Profile]) -> Self {
        let entrant = |profile| Entrant { profile, rows: Vec::new(), stressed: Vec::new() };
        Self::new(aim, Settings::empty([].into()), profiles.iter().map(entrant).collect())
    }

    /// The labels as words, such as " at fp_target 1%", or nothing if this is the only case.
    pub fn at(&self) -> String {
        let labels = self.labels.iter().map(|(name, value)| format!("{name} {value}")).join(", ");
        if labels.is_empty() { labels } else { format!(" at {labels}") }
    }
}

/// A case for each of the experiment's aims, and each capacity, goal and workload.
pub fn cases<'a>(summary: &'a Summary<'a>) -> Vec<Case<'a>> {
    let aims = &summary.run.presentation.recommend;
    let entrants = if aims.is_empty() { Vec::new() } else { entrants(summary) };
    let mut cases = Vec::new();
    for &aim in aims {
        let goal = match aim {
            Aim::Memory => Some(FP_TARGET),
            Aim::Rate => Some(BITS_BUDGET),
            Aim::Cost => None,
        };
        let mut jobs = BTreeMap::<Settings, Vec<Entrant<'a>>>::new();
        let has_goal = |job: &Settings| goal.is_none_or(|goal| job.get(goal).is_some());
        // A plan in a budget also has the filters that can be sized only by a target. They join in if they fit.
        let has_guests = aims[..] == [Aim::Rate];
        let (sized, guests): (Vec<_>, Vec<_>) = entrants.iter().partition(|(job, _)| has_goal(job));
        let without_goals = |job: &Settings| {
            job.keeping(|name| Some(name) == goal || ![FP_TARGET, BITS_BUDGET].contains(&name))
        };
        for (job, entrant) in sized {
            jobs.entry(without_goals(job)).or_default().push(entrant.clone());
        }
        let filters =
            jobs.values().flatten().map(|each| each.profile.filter()).unique().collect_vec();
        for (own, guest) in guests
            .into_iter()
            .filter(|(_, each)| has_guests && !filters.contains(&each.profile.filter()))
        {
            let own = without_goals(own);
            if filters.is_empty() {
                jobs.entry(own.clone()).or_default();
            }
            for (job, entrants) in &mut jobs {
                if own.is_part_of(job)
                    && job.number(BITS_BUDGET).is_none_or(|most| guest.profile.bits_per_key <= most)
                {
                    entrants.push(guest.clone());
                }
            }
        }
        // Targets run from the highest down, as budgets run from the smallest up.
        let order = |(job, _): &(Settings, _)| {
            (job.get(CAPACITY).cloned(), Reverse(job.get(FP_TARGET).cloned()))
        };
        cases.extend(
            jobs.into_iter()
                .sorted_by_key(order)
                .map(|(job, entrants)| Case::new(aim, job, entrants)),
        );
    }
    if let Some(shared) = Settings::shared(cases.iter().map(|case| &case.job)) {
        for case in &mut cases {
            let own = case.job.iter().filter(|(name, _)| shared.get(name).is_none());
            case.labels = own
                .map(|(name, _)| (name.into(), summary.run.manifest.cell(&case.job, name)))
                .collect();
        }
    }
    cases
}

/// The keys and the calls, which a counted row and a row of inserts have only some of.
fn workload(row: &Row<'_>) -> Settings {
    let settings =
        row.configuration.settings.with_roles(|role| matches!(role, Role::Keys | Role::Calls));
    settings.without(if row.configuration.is_stressed() {
        &[MEASURE, TURNOVER, OCCUPANCY]
    } else {
        &[MEASURE]
    })
}

/// Each profile under each workload, with its job.
fn entrants<'a>(summary: &'a Summary<'a>) -> Vec<(Settings, Entrant<'a>)> {
    let mut by_profile = HashMap::<_, Vec<_>>::new();
    for rows in
        summary.by_configuration().filter(|rows| !rows[0].configuration.measure().fills_up())
    {
        by_profile
            .entry(Profile::identity(&rows[0].configuration.settings))
            .or_default()
            .push((workload(&rows[0]), rows));
    }
    let planned =
        by_profile.values().flatten().filter(|(_, rows)| !rows[0].configuration.is_stressed());
    let all = BTreeSet::from_iter(planned.map(|(workload, _)| workload));
    let is_whole =
        |part: &&&Settings| !all.iter().any(|other| other != *part && part.is_part_of(other));
    let workloads = all.iter().filter(is_whole).collect_vec();

    let mut entrants = Vec::new();
    for (profile, workload) in summary.run.manifest.profiles.iter().cartesian_product(workloads) {
        let own = by_profile.get(&profile.settings).into_iter().flatten();
        let rows = own.filter(|(part, _)| part.is_part_of(workload)).flat_map(|(_, rows)| *rows);
        let (stressed, rows): (Vec<_>, Vec<_>) =
            rows.partition(|row| row.configuration.is_stressed());
        let Some(first) = rows.first() else { continue };
        let mut job = first
            .configuration
            .settings
            .with_roles(|role| matches!(role, Role::Capacity | Role::Goal));
        workload.iter().for_each(|(name, value)| job.set(name, Some(value.clone())));
        entrants.push((job, Entrant { profile, rows, stressed }));
    }
    entrants
}
