//! The `Request` that a family receives, and the `Design` that it returns: a filter sized but not built.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::refusal::{Refusal, refuse};
use super::subject::{Abilities, Erased, Inserter, Subject};
use crate::filters::{Builder, Insert, Remove, Shape, Sizing};
use crate::keys::Keys;
use crate::vocabulary::Settings;
use crate::vocabulary::standard::{BITS_BUDGET, CAPACITY, FP_TARGET, SLOTS};

/// One configuration's parameters, checked against their ranges and with their defaults filled in.
pub struct Request<'a>(pub(crate) &'a Settings);

impl Request<'_> {
    /// The number of keys to size for.
    ///
    /// # Errors
    /// If a parameter that [replaces](crate::Parameter::replaces) it was given in its place.
    pub fn capacity(&self) -> Result<u64, Refusal> {
        self.count(CAPACITY).ok_or_else(|| refuse(CAPACITY, "it needs a capacity"))
    }

    /// The false-positive rate to size for.
    ///
    /// # Errors
    /// If `bits_budget`, or another parameter that replaces it, was given in its place.
    pub fn fp_target(&self) -> Result<f64, Refusal> {
        self.number(FP_TARGET)
            .ok_or_else(|| refuse(BITS_BUDGET, "it can be sized only by fp_target"))
    }

    /// Gives one of the library's builders the capacity, and the target or the budget.
    pub fn size<S: Sizing>(&self, mut builder: Builder<S>) -> Builder<S> {
        if let Ok(capacity) = self.capacity() {
            builder = builder.capacity(capacity);
        }
        match (self.fp_target(), self.number(BITS_BUDGET)) {
            (Ok(target), _) => builder.fp_target(target),
            (_, Some(budget)) => builder.bits_budget(budget),
            _ => builder,
        }
    }

    /// The value of a parameter that takes whole numbers, if it has one that fits a `T`.
    pub fn count<T: TryFrom<u64>>(&self, name: &str) -> Option<T> {
        (self.number(name)? as u64).try_into().ok()
    }

    /// The value of a parameter that takes numbers, such as `bits_budget`, if it has one.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.number(name)
    }

    /// The value of a parameter that takes words.
    pub fn word(&self, name: &str) -> &str {
        self.0.word(name)
    }
}

type Model = Arc<dyn Fn(u64) -> f64 + Send + Sync>;
type Build<F> = Box<dyn Fn(u64) -> Result<F, Refusal> + Send + Sync>;

/// What a lookup involves.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub cache_lines: u32,
    pub work: f64,
}

/// A sized filter of type `F`, and what the harness may do with it.
#[must_use]
pub struct Design<F> {
    memory_bytes: u64,
    build: Build<F>,
    abilities: Abilities<F>,
    model: Option<Model>,
    built: Vec<(&'static str, f64)>,
    lookup: Option<Lookup>,
    fills_at: Option<u64>,
}

impl<F: Insert + Send + Sync + 'static> Design<F> {
    /// `build` makes an empty filter from a seed. `memory_bytes` is about what one needs, so that a
    /// run can refuse a filter that does not fit before it starts.
    pub fn new(
        memory_bytes: u64,
        build: impl Fn(u64) -> Result<F, Refusal> + Send + Sync + 'static,
    ) -> Self {
        Self {
            memory_bytes,
            build: Box::new(build),
            abilities: Abilities::none(),
            model: None,
            built: Vec::new(),
            lookup: None,
            fills_at: None,
        }
    }

    /// The design of a filter whose [`Shape`] knows its memory and its model.
    pub fn from_shape(shape: impl Shape<Filter = F> + Send + Sync + 'static) -> Self {
        Self::new(shape.memory_bytes(), move |seed| Ok(shape.build(seed)?))
            .model(move |keys| shape.fp_rate(keys))
    }

    /// The predicted false-positive rate for a number of keys. Measurements are tested against it.
    pub fn model(self, model: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Self {
        Self { model: Some(Arc::new(model)), ..self }
    }

    /// Records a part of the resulting shape, in the column `built_<name>`.
    ///
    /// Two names have a meaning: `capacity` is used if the request has none, and `slots` says that
    /// the filter fills up at that many keys at the latest, so that `fill` can measure it.
    pub fn built(mut self, name: &'static str, value: impl Into<u64>) -> Self {
        self.built.push((name, value.into() as f64));
        self
    }

    /// For `plan`: the cache lines that a member's lookup reads, and roughly its time in cache as a
    /// multiple of `split-block`'s.
    pub fn looks_up(self, cache_lines: u32, work: f64) -> Self {
        Self { lookup: Some(Lookup { cache_lines, work }), ..self }
    }

    /// For `plan`: how many keys the filter typically accepts before an insert fails.
    pub fn fills_at(self, keys: u64) -> Self {
        Self { fills_at: Some(keys), ..self }
    }

    /// The filter can remove keys, so removals are timed and `churn` can measure it.
    pub fn removes(mut self) -> Self
    where
        F: Remove,
    {
        self.abilities.remove = Some(super::subject::remove);
        self
    }

    /// Several threads can insert into the filter at once, and such an insert never fails. With `threads` above 1, each
    /// calls the function that `share` returns with its part of the keys.
    pub fn shared_by(mut self, share: fn(&mut F) -> Inserter<'_>) -> Self {
        self.abilities.share = Some(share);
        self
    }

    /// The filter can insert a batch on several threads of its own, and such an insert never fails.
    pub fn inserts_in_parallel_by(mut self, insert: fn(&mut F, Keys<'_>, NonZeroUsize)) -> Self {
        self.abilities.insert_parallel = Some(insert);
        self
    }

    /// The filter is built once from all its keys. Its inserts only collect them, and `finish`,
    /// which is timed with them, must run before any lookup.
    pub fn finished_by(mut self, finish: fn(&mut F)) -> Self {
        self.abilities.finish = Some(finish);
        self
    }

    /// `set` raises `max_swaps` in place, so that one `fill` serves a whole sweep of it. The filter must
    /// behave the same under any limit until its first failure, and that failure must change nothing.
    pub fn raises_max_swaps_by(mut self, set: fn(&mut F, u32)) -> Self {
        self.abilities.set_max_swaps = Some(set);
        self
    }

    pub(super) fn erase(self, request: &Request<'_>) -> Blueprint {
        let Self { memory_bytes, build, abilities, model, built, lookup, fills_at } = self;
        let find =
            |wanted| built.iter().find(|(name, _)| *name == wanted).map(|&(_, value)| value as u64);
        Blueprint {
            capacity: request.capacity().ok().or(find(CAPACITY)).unwrap_or(1),
            slots: find(SLOTS),
            removes: abilities.remove.is_some(),
            inserts_in_parallel: abilities.insert_parallel.is_some(),
            is_shared: abilities.share.is_some(),
            raises_max_swaps: abilities.set_max_swaps.is_some(),
            build: Box::new(move |seed| Ok(Box::new(Erased { filter: build(seed)?, abilities }))),
            memory_bytes,
            model,
            built,
            lookup,
            fills_at,
        }
    }
}

/// A [`Design`] whose filter's type is erased.
pub struct Blueprint {
    pub capacity: u64,
    pub memory_bytes: u64,
    pub slots: Option<u64>,
    pub removes: bool,
    pub inserts_in_parallel: bool,
    pub is_shared: bool,
    pub raises_max_swaps: bool,
    pub built: Vec<(&'static str, f64)>,
    pub lookup: Option<Lookup>,
    pub fills_at: Option<u64>,
    model: Option<Model>,
    build: Build<Box<dyn Subject>>,
}

impl Blueprint {
    pub fn build(&self, seed: u64) -> Result<Box<dyn Subject>, Refusal> {
        (self.build)(seed)
    }

    /// The bits per key when the filter holds its capacity.
    pub fn bits_per_key(&self) -> f64 {
        8.0 * self.memory_bytes as f64 / self.capacity as f64
    }

    pub fn fp_rate(&self, keys: u64) -> Option<f64> {
        self.model.as_ref().map(|model| model(keys))
    }
}
