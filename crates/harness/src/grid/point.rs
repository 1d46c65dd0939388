//! One configuration, with everything that its trials need.

use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::experiment::Experiment;
use crate::failure::Failure;
use crate::keys::KeySource;
use crate::registry::{Api, Blueprint, Family, Refusal, Registry, Request, refuse};
use crate::vocabulary::standard::{
    API, BITS_BUDGET, BUILT, CAPACITY, FP_TARGET, HIT_RATIO, KEY_FILE, MAX_SWAPS, MEASURE,
    OCCUPANCY, PROBES, THREADS, TURNOVER,
};
use crate::vocabulary::{Affects, Measure, Settings, Unit, bytes, rounded, standard};

/// The false positives that the default number of probes aims for: a 5% interval over ten trials.
const WANTED_HITS: f64 = 150.0;
const MAX_DEFAULT_PROBES: f64 = 1e8;
/// The bytes allowed for one chunk of keys, with their numbers and the filter's answers.
const KEYS_IN_HAND: u64 = 1 << 20;

/// The probes of each trial that give a rate to 1%. Below 0.04%, where that takes long, they give it to 2% at 0.01%.
pub fn probes_for_a_headline(rate: f64, trials: u32) -> f64 {
    const HITS: f64 = 40_000.0;
    const MOST_IN_ALL: f64 = 1e8;
    rounded(((HITS / rate).min(MOST_IN_ALL) / f64::from(trials)).max(1000.0), 2)
}

#[derive(Clone)]
pub struct Point {
    /// The index of the sweep that this point comes from.
    pub sweep: usize,
    pub settings: Settings,
    pub measure: Measure,
    pub blueprint: Arc<Blueprint>,
    pub keys: KeySource,
    /// The keys to offer; for `fill`, the most that may be needed.
    pub offered: u64,
    /// The absent keys to look up, if the key source has that many left.
    pub probes: u64,
}

impl Point {
    /// Sizes the filter, or says why this point cannot exist.
    pub fn new(
        family: &Family,
        measure: Measure,
        settings: Settings,
        keys: KeySource,
    ) -> Result<Self, Refusal> {
        let blueprint = family.design(&Request(&settings))?;
        let capacity = blueprint.capacity;
        let name = measure.name();
        if measure.replaces_members() && !blueprint.removes {
            return Err(refuse(
                MEASURE,
                format!("it cannot remove keys, which the measure `{name}` needs"),
            ));
        }
        let offered = match (measure.fills_up(), blueprint.slots) {
            (true, Some(slots)) => slots + 1,
            (true, None) => {
                return Err(refuse(
                    MEASURE,
                    format!("it never fills up, so the measure `{name}` has no end"),
                ));
            }
            (false, _) => ((capacity as f64 * settings.number(OCCUPANCY).unwrap_or(1.0)).round()
                as u64)
                .max(1),
        };
        // At least one key must be left over to serve as a probe.
        let needed = offered + 1;
        if needed > keys.supply() {
            return Err(refuse(
                KEY_FILE,
                format!(
                    "key_file has {} distinct keys, and {needed} are needed, with more to serve as probes; set more_keys to `derived`, or the capacity to about half the distinct keys",
                    keys.supply()
                ),
            ));
        }
        let probes = settings.number(PROBES).unwrap_or_else(|| {
            let members = if measure.fills_up() { capacity } else { offered };
            let rate = blueprint.fp_rate(members).or(settings.number(FP_TARGET)).unwrap_or(1e-4);
            (WANTED_HITS / rate).ceil().min(MAX_DEFAULT_PROBES)
        });
        Ok(Self {
            sweep: 0,
            settings,
            measure,
            blueprint: Arc::new(blueprint),
            keys,
            offered,
            probes: probes as u64,
        })
    }

    /// The parameters that can vary without a new filter being built: those that affect only lookups or,
    /// for `fill`, `max_swaps`.
    pub fn served_in_turn(&self) -> Vec<&'static str> {
        if self.measure.fills_up() && self.blueprint.raises_max_swaps {
            return vec![MAX_SWAPS];
        }
        let inserts_in_parallel = self.blueprint.is_shared
            || (self.blueprint.inserts_in_parallel && self.api() == Api::Batch);
        standard::names(|parameter| {
            (parameter.applies_to)(self.measure)
                && match parameter.affects {
                    Affects::Everything => false,
                    Affects::Lookups => true,
                    Affects::LookupsAndParallelInserts => !inserts_in_parallel,
                }
        })
    }

    pub fn max_swaps(&self) -> Option<u32> {
        Request(&self.settings).count(MAX_SWAPS)
    }

    pub fn threads(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.settings.number(THREADS).unwrap_or(1.0) as usize)
            .unwrap_or(NonZeroUsize::MIN)
    }

    /// This point and, if it times lookups, a copy without the lookup parameters for inserts and removals.
    pub fn with_insert_row(self) -> impl Iterator<Item = Self> {
        let inserts = self.hit_ratio().map(|_| Self {
            settings: self.settings.without(&self.served_in_turn()),
            ..self.clone()
        });
        inserts.into_iter().chain([self])
    }

    pub fn hit_ratio(&self) -> Option<f64> {
        self.settings.number(HIT_RATIO)
    }

    pub fn api(&self) -> Api {
        if self.settings.word(API) == "single" { Api::Single } else { Api::Batch }
    }

    /// The number of members that `churn` replaces.
    pub fn replacements(&self) -> u64 {
        (self.settings.number(TURNOVER).unwrap_or(0.0) * self.blueprint.capacity as f64).ceil()
            as u64
    }

    /// One trial's memory: the filter, a bit for each key that may be rejected, and churn's list of members.
    pub fn memory_bytes(&self) -> u64 {
        let rejections = if self.blueprint.slots.is_some() { self.offered / 8 } else { 0 };
        let members = if self.measure.replaces_members() { 8 * self.offered } else { 0 };
        // Each thread of `speed` holds a round of keys.
        let rounds = (self.threads().get() as u64 - 1) * (48 << 20);
        self.blueprint.memory_bytes + rejections + members + rounds + KEYS_IN_HAND
    }

    /// Fails if a trial needs more than `memory`. The error points at the value that makes it so large.
    pub fn fits(
        &self,
        experiment: &Experiment,
        registry: &Registry,
        memory: u64,
        max_ram: Option<u64>,
    ) -> Result<(), Failure> {
        if self.memory_bytes() <= memory {
            return Ok(());
        }
        let sweep = &experiment.sweeps[self.sweep];
        let place = |name: &str| {
            let mut values = sweep.axis(name)?.values.iter();
            values.find(|(value, _)| Some(value) == self.settings.get(name)).map(|(_, span)| span)
        };
        let (filter, keys) =
            (self.settings.filter(), Unit::Count.exact(self.blueprint.capacity as f64));
        let own = registry.family(filter).into_iter().flat_map(|family| &family.parameters);
        let sizes = own.filter(|each| each.is_table_size).map(|each| each.name);
        let span = sizes.chain([CAPACITY, BITS_BUDGET, THREADS]).find_map(place);
        let limit = if max_ram == Some(memory) { "allowed by --max-ram" } else { "available" };
        let message = format!(
            "{filter} for {keys} keys needs {} of memory, and {} is {limit}",
            bytes(self.memory_bytes()),
            bytes(memory)
        );
        let failure = experiment.source.error(span.unwrap_or(&sweep.span), message);
        Err(failure.help("rates and loads change little above 10M keys, so a smaller filter gives nearly the same answer"))
    }

    /// The filter's shape as built, as a row of the run's `built_*` columns.
    pub fn built_under(&self, columns: &Arc<[String]>) -> Settings {
        let mut shape = Settings::empty(columns.clone());
        self.built()
            .for_each(|(name, value)| shape.set(&format!("{BUILT}{name}"), Some(value.into())));
        shape
    }

    /// The filter's shape as built: a name and a value for each `built_*` column.
    pub fn built(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let always = [(CAPACITY, self.blueprint.capacity as f64)];
        always.into_iter().chain(self.blueprint.built.iter().copied())
    }
}
