//! How a growing filter spreads its target over its layers, and what that predicts.

use std::fmt;

use super::layer::LayerShape;

use crate::Error;
use crate::error::within;
use crate::limits::MAX_CAPACITY;
use crate::prelude::*;
use crate::probability::{either, with_hash_collisions};

/// A new layer has room for this share of the keys before it. A larger one leaves more memory waiting for keys; a
/// smaller one gives more layers, each with a lower rate.
const GROWTH: f64 = 1.0 / 3.0;
/// The layers up to this many keys get about equal shares of the target, which takes the least memory.
const USUAL_KEYS: f64 = (1_u64 << 27) as f64;
/// Each layer after those gets this part of what is left, so that some of the target is always left.
const LATER_PARTS: f64 = 6.0;
/// A fingerprint's width is a whole number of bits. It is rounded down if that takes at most this times a layer's share.
const ROUNDING: f64 = 1.4;
const LEAST_LATER_CAPACITY: u64 = 64;

/// The parameters of a [`Growing`](crate::Growing) filter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrowingShape {
    pub(super) initial_capacity: u64,
    pub(super) fp_target: f64,
    pub(super) is_fast: bool,
    /// The size of the first layer.
    pub(super) first_bytes: u64,
}

/// The next layer.
pub(super) struct Step {
    pub shape: LayerShape,
    pub capacity: u64,
    /// The part of the target that is left for the layers after it.
    pub budget: f64,
}

impl GrowingShape {
    /// The keys that fit before the filter first grows.
    pub fn initial_capacity(&self) -> u64 {
        self.initial_capacity
    }

    /// The rate that it stays under.
    pub fn fp_target(&self) -> f64 {
        self.fp_target
    }

    /// The memory that the filter has once it holds this many keys.
    pub fn memory_bytes_for(&self, keys: u64) -> u64 {
        self.layers(keys).map(|(shape, _)| shape.memory_bytes()).sum()
    }

    /// Validates the parameters that a saved filter holds, and sizes nothing.
    pub(super) fn checked(
        initial_capacity: u64,
        fp_target: f64,
        is_fast: bool,
        first_bytes: u64,
    ) -> Result<Self, Error> {
        within("capacity", initial_capacity, 1..=MAX_CAPACITY)?;
        within("fp_target", fp_target, f64::MIN_POSITIVE..=1.0)?;
        Ok(Self { initial_capacity, fp_target, is_fast, first_bytes })
    }

    /// The part of the target that the layers share. The rest is for keys whose 64-bit hashes are equal: enough for
    /// [`MAX_CAPACITY`] keys, or else half of the target.
    pub(super) fn budget(&self) -> f64 {
        self.fp_target - with_hash_collisions(0.0, MAX_CAPACITY).min(self.fp_target / 2.0)
    }

    /// The layer that follows `keys` keys, with at least the capacity `wanted`.
    pub(super) fn step(&self, keys: u64, budget: f64, wanted: u64) -> Result<Step, Error> {
        let usual = match keys {
            0 => self.initial_capacity,
            _ => ((GROWTH * keys as f64) as u64).max(LEAST_LATER_CAPACITY),
        };
        let capacity = usual.max(wanted).min(MAX_CAPACITY);
        let layers_to_come = (USUAL_KEYS / (keys + capacity) as f64).log(1.0 + GROWTH).max(0.0);
        let (share, floor) =
            (budget / (layers_to_come + LATER_PARTS), with_hash_collisions(0.0, capacity));
        let shape = self.layer(capacity, share, floor)?;
        Ok(Step {
            shape,
            capacity,
            budget: budget - (shape.fp_rate(capacity) - floor).clamp(0.0, ROUNDING * share),
        })
    }

    /// The smallest layer whose rate is about `share`, on top of the `floor` that the hash sets.
    fn layer(&self, capacity: u64, share: f64, floor: f64) -> Result<LayerShape, Error> {
        let target = |share: f64| share + floor * (1.0 + 1e-6);
        let other = match self.is_fast {
            true => SplitBlock::builder()
                .capacity(capacity)
                .fp_target(target(share))
                .shape()
                .map(LayerShape::SplitBlock),
            false => Windowed::builder()
                .capacity(capacity)
                .fp_target(target(ROUNDING * share))
                .eviction(Eviction::BreadthFirst)
                .shape()
                .map(LayerShape::Windowed),
        };
        let bloom = LayerShape::Bloom(
            Bloom::builder().capacity(capacity).fp_target(target(share)).shape()?,
        );
        // At low rates, a split-block filter needs many times the memory.
        let most = bloom.memory_bytes() * if self.is_fast { 2 } else { 1 };
        Ok(other.ok().filter(|other| other.memory_bytes() <= most).unwrap_or(bloom))
    }

    /// Each layer that this many distinct keys fill, and the keys in it.
    pub(super) fn layers(&self, keys: u64) -> impl Iterator<Item = (LayerShape, u64)> {
        let (mut left, mut held, mut budget, mut rate) = (Some(keys as f64), 0, self.budget(), 0.0);
        std::iter::from_fn(move || {
            let (offered, step) = (left?, self.step(held, budget, 0).ok()?);
            // A key that is a false positive of the earlier layers is not stored.
            let new = offered * (1.0 - rate);
            left = Some((new - step.capacity as f64) / (1.0 - rate)).filter(|&left| left > 0.0);
            (held, budget, rate) = (
                held + step.capacity,
                step.budget,
                either(rate, step.shape.fp_rate(step.capacity)),
            );
            Some((step.shape, step.capacity.min(new.round() as u64)))
        })
    }
}

impl fmt::Display for GrowingShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "growing: from {} keys, with a rate of at most {:e}",
            self.initial_capacity, self.fp_target
        )
    }
}
