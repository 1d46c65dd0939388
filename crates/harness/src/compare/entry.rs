//! Enters each filter in a comparison in its best shape, as `plan` would choose it.

use itertools::{Either, Itertools};
use rayon::prelude::*;

use crate::experiment::{Draft, Flag, Given, Sweep};
use crate::grid::{Grid, probes_for_a_headline};
use crate::registry::{Family, Registry, Request};
use crate::shapes::{self, Goal, Variant};
use crate::vocabulary::standard::{FILTER, KEY_FILE, MEASURE, PROBES};
use crate::vocabulary::{Measure, Settings, standard};

/// A capacity, and the key files that it goes with.
pub struct Workload {
    pub capacity: u64,
    key_files: Option<Flag>,
}

impl Workload {
    /// Those of the grid. Without `--capacity`, each key file has its own.
    pub fn all(given: &Given, sweep: &Sweep, grid: &Grid) -> Vec<Self> {
        let pairs = grid
            .points
            .iter()
            .map(|point| (point.blueprint.capacity, point.settings.get(KEY_FILE)));
        let pairs = pairs.sorted().dedup().collect_vec();
        let workload = |same: &[(u64, _)]| {
            let is_used =
                |written| same.iter().any(|(_, name)| *name == grid.key_files.name_of(written));
            let key_files = given.get(KEY_FILE).map(|flag| {
                let used = flag
                    .values
                    .iter()
                    .zip(sweep.values(KEY_FILE))
                    .filter(|(_, written)| is_used(*written));
                Flag { key: KEY_FILE, values: used.map(|(typed, _)| typed.clone()).collect() }
            });
            Self { capacity: same[0].0, key_files }
        };
        pairs.chunk_by(|a, b| a.0 == b.0).map(workload).collect()
    }
}

/// One filter, sized for one goal.
pub struct Entry<'a> {
    pub workload: &'a Workload,
    pub bits_per_key: f64,
    family: &'a Family,
    settings: Settings,
    fp_rate: Option<f64>,
}

/// A filter's name, and why it cannot enter.
type Refused = (&'static str, String);

impl<'a> Entry<'a> {
    /// An entry or a refusal for each filter, workload and goal, and each value that the sweep gives a filter's own parameters.
    pub fn all(
        families: &[&'a Family],
        sweep: &Sweep,
        workloads: &'a [Workload],
        goals: &[Goal],
        registry: &Registry,
    ) -> (Vec<Self>, Vec<Refused>) {
        let pinnings = |&family: &&'a Family| {
            let given = family.parameters.iter().filter(|each| sweep.axis(each.name).is_some());
            let values = given
                .map(|each| sweep.values(each.name).map(|value| (each.name, value)).collect_vec());
            values.multi_cartesian_product().map(move |values| {
                let mut pinned = Settings::empty(registry.columns());
                values.into_iter().for_each(|(name, value)| pinned.set(name, Some(value.clone())));
                (family, pinned)
            })
        };
        let cases = itertools::iproduct!(families.iter().flat_map(pinnings), workloads, goals)
            .collect_vec();
        cases.into_par_iter().partition_map(|((family, pinned), workload, &goal)| {
            match Self::new(family, &pinned, workload, goal) {
                Ok(entry) => Either::Left(entry),
                Err(reason) => Either::Right((family.name, reason)),
            }
        })
    }

    /// A filter that has no model, or whose model misses the target, enters in its plain shape.
    fn new(
        family: &'a Family,
        pinned: &Settings,
        workload: &'a Workload,
        goal: Goal,
    ) -> Result<Self, String> {
        if let Some((own, value)) = family
            .parameters
            .iter()
            .filter_map(|own| Some((own, pinned.get(own.name)?)))
            .find(|(own, value)| !own.allows(value))
        {
            return Err(own.complaint(value));
        }
        let settings = match shapes::best(family, pinned, workload.capacity, goal) {
            Some(best) => best.settings,
            None => Variant::plain(family, pinned).settings_for(workload.capacity, goal),
        };
        let blueprint =
            family.design(&Request(&settings)).map_err(|refusal| {
                match Variant::all(family, pinned).len() {
                    1 => refusal.to_string(),
                    _ => format!("none of its shapes will do. In the default one, {refusal}"),
                }
            })?;
        let fp_rate = blueprint.fp_rate(workload.capacity).or(settings.number(standard::FP_TARGET));
        Ok(Self { workload, bits_per_key: blueprint.bits_per_key(), family, settings, fp_rate })
    }

    pub fn filter(&self) -> &'static str {
        self.family.name
    }

    /// Adds the entry's sweep, with the flags that describe the workload.
    pub fn write(&self, draft: &mut Draft, given: &Given, trials: u32) {
        draft
            .table("sweep")
            .set(FILTER, [self.filter()])
            .set(MEASURE, [Measure::Accuracy.name(), Measure::Speed.name()]);
        shapes::given(self.family, &self.settings)
            .for_each(|(name, value)| _ = draft.set(name, [value]));
        let is_workload = |flag: &&Flag| {
            let is_sizing = self.settings.names().iter().any(|name| name == flag.key)
                && standard::role(flag.key).builds_the_filter();
            !is_sizing && flag.key != KEY_FILE
        };
        draft.flags(&self.workload.key_files).flags(given.sweep.iter().filter(is_workload));
        draft.set(PROBES, [probes_for_a_headline(self.fp_rate.unwrap_or(0.0), trials)]);
    }
}
