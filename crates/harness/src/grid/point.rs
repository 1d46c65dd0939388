//! One configuration, with everything that its trials need.

use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::experiment::Experiment;
use crate::failure::Failure;
use crate::keys::KeySource;
use crate::parameter::{BUILT, Measure, Settings, Unit, bytes};
use crate::registry::{Api, Blueprint, Family, MAX_SWAPS, Refusal, Registry, Request};

/// The false positives that the default number of probes aims for: a 5% interval over ten trials.
const WANTED_HITS: f64 = 150.0;
const MAX_DEFAULT_PROBES: f64 = 1e8;
/// The bytes of a chunk of keys, with their numbers and answers.
const KEYS_IN_HAND: u64 = 1 << 20;

#[derive(Clone)]
pub struct Point {
    /// The position of the sweep that asks for it.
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
        let offered = match (measure, blueprint.slots) {
            (Measure::Fill, None) => {
                return Err("it never fills up, so the measure `fill` has no end".into());
            }
            (Measure::Fill, Some(slots)) => slots + 1,
            (Measure::Churn, _) if !blueprint.removes => {
                return Err("it cannot remove keys, which the measure `churn` needs".into());
            }
            _ => ((capacity as f64 * settings.number("occupancy").unwrap_or(1.0)).round() as u64)
                .max(1),
        };
        // A probe must be left over.
        let needed = offered + 1;
        if needed > keys.supply() {
            return Err(format!(
                "key_file has {} distinct keys, and {needed} are needed, with more to serve as probes; set more_keys to `derived`, or the capacity to about half the distinct keys",
                keys.supply()
            )
            .into());
        }
        let probes = settings.number("probes").unwrap_or_else(|| {
            let members = if measure == Measure::Fill { capacity } else { offered };
            let rate = blueprint.fp_rate(members).or(settings.number("fp_target")).unwrap_or(1e-4);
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

    /// The parameters whose values one filter can serve in turn: for `speed`, those that multiply
    /// lookups only.
    pub fn served_in_turn(&self) -> &'static [&'static str] {
        let in_parallel = self.blueprint.inserts_in_parallel && self.api() == Api::Batch;
        match self.measure {
            Measure::Speed if in_parallel => &["hit_ratio"],
            Measure::Speed => &["hit_ratio", "threads"],
            Measure::Fill if self.blueprint.raises_max_swaps => &[MAX_SWAPS],
            _ => &[],
        }
    }

    pub fn max_swaps(&self) -> Option<u32> {
        Request(&self.settings).count(MAX_SWAPS)
    }

    pub fn threads(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.settings.number("threads").unwrap_or(1.0) as usize)
            .unwrap_or(NonZeroUsize::MIN)
    }

    /// For `speed`, inserts and removals get a point without those parameters.
    pub fn with_insert_row(self) -> impl Iterator<Item = Self> {
        let inserts = self.hit_ratio().map(|_| Self {
            settings: self.settings.without(self.served_in_turn()),
            ..self.clone()
        });
        inserts.into_iter().chain([self])
    }

    pub fn hit_ratio(&self) -> Option<f64> {
        self.settings.number("hit_ratio")
    }

    pub fn api(&self) -> Api {
        if self.settings.word("api") == "single" { Api::Single } else { Api::Batch }
    }

    /// The members that `churn` replaces.
    pub fn replacements(&self) -> u64 {
        (self.settings.number("turnover").unwrap_or(0.0) * self.blueprint.capacity as f64).ceil()
            as u64
    }

    /// What one trial holds: the filter, a bit for each key that may be rejected, and churn's members.
    pub fn memory_bytes(&self) -> u64 {
        let rejections = if self.blueprint.slots.is_some() { self.offered / 8 } else { 0 };
        let members = if self.measure == Measure::Churn { 8 * self.offered } else { 0 };
        // Each thread of `speed` holds a round of keys.
        let rounds = (self.threads().get() as u64 - 1) * (48 << 20);
        self.blueprint.memory_bytes + rejections + members + rounds + KEYS_IN_HAND
    }

    /// An error at the value that makes it too large, if it needs more than `memory`.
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
            (self.settings.word("filter"), Unit::Count.exact(self.blueprint.capacity as f64));
        let own = registry.family(filter).into_iter().flat_map(|family| &family.parameters);
        let sizes = own.filter(|each| each.is_table_size).map(|each| each.name);
        let span = sizes.chain(["capacity", "bits_budget", "threads"]).find_map(place);
        let limit = if max_ram == Some(memory) { "allowed by --max-ram" } else { "available" };
        let message = format!(
            "{filter} for {keys} keys needs {} of memory, and {} is {limit}",
            bytes(self.memory_bytes()),
            bytes(memory)
        );
        let failure = experiment.source.error(span.unwrap_or(&sweep.span), message);
        Err(failure.help("rates and loads change little above 10M keys, so a smaller filter gives nearly the same answer"))
    }

    /// The shape that resulted, under a run's `built_*` columns.
    pub fn built_under(&self, columns: &Arc<[String]>) -> Settings {
        let mut shape = Settings::empty(columns.clone());
        self.built()
            .for_each(|(name, value)| shape.set(&format!("{BUILT}{name}"), Some(value.into())));
        shape
    }

    /// The shape that resulted: a name and a value for each `built_*` column.
    pub fn built(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let always = [("capacity", self.blueprint.capacity as f64)];
        always.into_iter().chain(self.blueprint.built.iter().copied())
    }
}
