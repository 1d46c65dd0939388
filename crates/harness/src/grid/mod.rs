//! Expands an experiment into its configurations, sized and checked before any trial runs.

mod key_files;
mod point;

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
pub use key_files::KeyFiles;
pub use point::{Point, probes_for_a_headline};
use rayon::prelude::*;

use crate::experiment::{Experiment, MAX_TRIALS, Sweep};
use crate::failure::{Failure, Result};
use crate::filters;
use crate::keys::KeySource;
use crate::registry::{Family, Refusal, Registry, parameter_at_fault, refuse};
use crate::vocabulary::standard::{BUILT, CAPACITY, FILTER, MEASURE};
use crate::vocabulary::{Measure, Parameter, Settings, Unit, Value};

pub struct Grid {
    /// Sorted by their settings, without duplicates.
    pub points: Vec<Point>,
    /// For each filter and reason, the number of points that cannot exist.
    pub skipped: BTreeMap<(&'static str, String), usize>,
    pub key_files: KeyFiles,
}

/// A filter's name, and why a point of it cannot exist.
type Refused = (&'static str, Refusal);

impl Grid {
    pub fn expand(experiment: &Experiment, registry: &Registry) -> Result<Self> {
        Self::with_keys(experiment, registry, || KeyFiles::read(experiment))
    }

    /// Like [`expand`](Self::expand), but the caller supplies the key files, which may be loaded already.
    pub fn with_keys(
        experiment: &Experiment,
        registry: &Registry,
        key_files: impl FnOnce() -> Result<KeyFiles>,
    ) -> Result<Self> {
        Self::sized(experiment, registry, key_files, false)
    }

    /// Unlike [`expand`](Self::expand), it allows a sweep of which no point can exist.
    pub fn of_what_exists(experiment: &Experiment, registry: &Registry) -> Result<Self> {
        Self::sized(experiment, registry, || KeyFiles::read(experiment), true)
    }

    fn sized(
        experiment: &Experiment,
        registry: &Registry,
        key_files: impl FnOnce() -> Result<KeyFiles>,
        may_be_empty: bool,
    ) -> Result<Self> {
        let columns = registry.columns();
        let blocks: Vec<Vec<Block>> =
            experiment.sweeps.iter().map(|sweep| Block::all(sweep, registry)).collect();
        let trials =
            blocks.iter().flatten().map(Block::len).sum::<f64>() * f64::from(experiment.trials);
        if trials > MAX_TRIALS as f64 {
            let [trials, limit] = [trials, MAX_TRIALS as f64].map(|count| Unit::Count.exact(count));
            let failure = Failure::input(format!(
                "{} asks for {trials} trials, and the limit is {limit}",
                experiment.source.name()
            ));
            return Err(failure.help("sweep fewer values, or lower `trials`"));
        }
        let mut grid =
            Self { points: Vec::new(), skipped: BTreeMap::new(), key_files: key_files()? };
        for (number, (sweep, blocks)) in experiment.sweeps.iter().zip(&blocks).enumerate() {
            let error = |(filter, refusal): Refused, prefix: &str| {
                let axis = parameter_at_fault(&refusal)
                    .and_then(|name| sweep.axis(name))
                    .or(sweep.axis(FILTER));
                experiment.source.error(
                    axis.map_or(&sweep.span, |axis| &axis.span),
                    format!("{prefix}{filter}: {refusal}"),
                )
            };
            let earlier = grid.points.len();
            let first =
                grid.add(number, blocks, &columns).map_err(|too_large| error(too_large, ""))?;
            if let Some(first) = first.filter(|_| grid.points.len() == earlier && !may_be_empty) {
                return Err(error(first, "no point of this sweep can exist; "));
            }
        }
        grid.points.sort_unstable_by(|a, b| a.settings.cmp(&b.settings));
        grid.points.dedup_by(|a, b| a.settings == b.settings);
        Ok(grid)
    }

    /// Adds one sweep's points, and returns the first refusal. A table that is too large is an `Err`.
    fn add(
        &mut self,
        sweep: usize,
        blocks: &[Block<'_>],
        columns: &Arc<[String]>,
    ) -> Result<Option<Refused>, Refused> {
        let mut first = None;
        for block in blocks {
            // Points are sized in parallel, in chunks, so that a large grid is not in memory twice.
            let requests = block.expand(columns, &self.key_files).chunks(1024);
            let points = requests.into_iter().flat_map(|some| {
                Vec::from_par_iter(
                    Vec::from_iter(some)
                        .into_par_iter()
                        .map(|(settings, keys)| block.point(settings, keys)),
                )
            });
            for point in points {
                let refusal = match point {
                    Ok(point) => {
                        self.points.extend(Point { sweep, ..point }.with_insert_row());
                        continue;
                    }
                    Err(refusal) => refusal,
                };
                if let Some(filters::Error::TooLarge { .. }) = refusal.downcast_ref() {
                    return Err((block.family.name, refusal));
                }
                *self.skipped.entry((block.family.name, refusal.to_string())).or_default() += 1;
                first.get_or_insert((block.family.name, refusal));
            }
        }
        Ok(first)
    }

    /// The names of the `built_*` columns that some point has, sorted.
    pub fn built_columns(&self) -> Arc<[String]> {
        let names = self.points.iter().flat_map(Point::built).map(|(name, _)| name).unique();
        names.sorted().map(|name| format!("{BUILT}{name}")).collect()
    }
}

/// The part of a sweep that has one filter and one measure: the product of some lists of values.
struct Block<'a> {
    family: &'a Family,
    measure: Measure,
    lists: Vec<(Parameter, Vec<Value>)>,
    /// Is the capacity left to its default, which a key file changes?
    default_capacity: bool,
}

impl<'a> Block<'a> {
    fn all(sweep: &Sweep, registry: &'a Registry) -> Vec<Self> {
        let pairs = sweep.pairs().into_iter();
        pairs
            .filter_map(|(filter, measure)| {
                Some(Self::new(sweep, registry.family(filter)?, measure))
            })
            .collect()
    }

    fn new(sweep: &Sweep, family: &'a Family, measure: Measure) -> Self {
        let parameters = family.parameters_for(measure);
        let given = parameters.iter().filter(|parameter| sweep.axis(parameter.name).is_some());
        let replaced: Vec<_> = given.filter_map(|parameter| parameter.replaces).collect();
        let values = |parameter: &Parameter| match sweep.axis(parameter.name) {
            Some(axis) => Some(axis.values.iter().map(|(value, _)| value.clone()).collect()),
            None if replaced.contains(&parameter.name) => None,
            None => Some(vec![parameter.default.clone()?]),
        };
        let lists = parameters
            .iter()
            .filter_map(|parameter| Some((parameter.clone(), values(parameter)?)))
            .collect();
        let default_capacity = sweep.axis(CAPACITY).is_none() && !replaced.contains(&CAPACITY);
        Self { family, measure, lists, default_capacity }
    }

    fn len(&self) -> f64 {
        self.lists.iter().map(|(_, values)| values.len() as f64).product()
    }

    fn expand(
        &self,
        columns: &Arc<[String]>,
        files: &KeyFiles,
    ) -> impl Iterator<Item = (Settings, KeySource)> {
        self.lists.iter().map(|(_, values)| values).multi_cartesian_product().map(move |values| {
            let mut settings = Settings::empty(columns.clone());
            settings.set(FILTER, Some(self.family.name.into()));
            settings.set(MEASURE, Some(self.measure.name().into()));
            for ((parameter, _), value) in self.lists.iter().zip(values) {
                settings.set(parameter.name, Some(value.clone()));
            }
            let keys = files.source_for(&mut settings);
            if let (KeySource::File { file, .. }, true) = (&keys, self.default_capacity) {
                settings.set(CAPACITY, Some(Value::Number((file.len() / 2) as f64)));
            }
            (settings, keys)
        })
    }

    fn point(&self, settings: Settings, keys: KeySource) -> Result<Point, Refusal> {
        for (parameter, _) in &self.lists {
            if let Some(value) =
                settings.get(parameter.name).filter(|value| !parameter.allows(value))
            {
                return Err(refuse(parameter.name, parameter.complaint(value)));
            }
        }
        Point::new(self.family, self.measure, settings, keys)
    }
}
