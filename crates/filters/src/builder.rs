//! Turns a capacity, a goal and any explicit parameters into a shape.

use crate::error::within;
use crate::limits::MAX_CAPACITY;
use crate::{Error, HashFunction, Shape};

/// What to size a filter for.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    FpTarget(f64),
    BitsBudget(f64),
}

/// The validated part of a request that is common to all filters.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub(crate) capacity: Option<u64>,
    pub(crate) goal: Option<Goal>,
}

/// The size in whole bytes of `budget` bits for each of `capacity` keys.
pub(crate) fn budget_bytes(budget: f64, capacity: u64) -> u64 {
    // The last factor keeps 19.2 x 1000 from rounding to just under 19200.
    (budget * capacity as f64 / 8.0 * (1.0 + 4.0 * f64::EPSILON)) as u64
}

/// A shape that a [`Builder`] can derive. Only this crate's shapes implement it.
pub trait Sizing: Shape {
    /// The parameters specific to this filter, each of them optional.
    #[doc(hidden)]
    type Options: Clone + Default + std::fmt::Debug;

    #[doc(hidden)]
    fn size(request: Request, options: &Self::Options) -> Result<Self, Error>;

    /// Like [`Shape::build`], with a choice of the hash function.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if the system refuses the table.
    fn build_with_hash(&self, hash: HashFunction, seed: u64) -> Result<Self::Filter, Error>;
}

/// Sets a filter's parameters, and derives those that are left out.
///
/// With [`fp_target`](Self::fp_target) it finds the smallest shape that meets the target, and with
/// [`bits_budget`](Self::bits_budget) the lowest rate that fits. A parameter that you set is used
/// exactly as given, even if the filter then misses the target or rejects keys.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<S: Sizing> {
    request: Request,
    hash: HashFunction,
    seed: Option<u64>,
    pub(crate) options: S::Options,
}

impl<S: Sizing> Default for Builder<S> {
    fn default() -> Self {
        Self {
            request: Request { capacity: None, goal: None },
            hash: HashFunction::Standard,
            seed: None,
            options: Default::default(),
        }
    }
}

impl<S: Sizing> Builder<S> {
    /// The number of keys to size the filter for.
    pub fn capacity(mut self, keys: u64) -> Self {
        self.request.capacity = Some(keys);
        self
    }

    /// The highest false-positive rate allowed at capacity, as a fraction. Replaces a budget.
    pub fn fp_target(mut self, rate: f64) -> Self {
        self.request.goal = Some(Goal::FpTarget(rate));
        self
    }

    /// The most memory allowed, in bits per key of capacity. Replaces a target.
    pub fn bits_budget(mut self, bits_per_key: f64) -> Self {
        self.request.goal = Some(Goal::BitsBudget(bits_per_key));
        self
    }

    /// The hash function; [`HashFunction::Standard`] by default.
    pub fn hash(mut self, hash: HashFunction) -> Self {
        self.hash = hash;
        self
    }

    /// The seed of the hash function: by default 0, or a random one for [`HashFunction::Siphash`], which alone
    /// stops a determined adversary. Filters with different seeds have independent false positives.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Derives the shape, and allocates nothing.
    ///
    /// # Errors
    /// If a value is out of range or missing, or no shape meets the target or the budget.
    pub fn shape(&self) -> Result<S, Error> {
        if let Some(capacity) = self.request.capacity {
            within("capacity", capacity, 1..=MAX_CAPACITY)?;
        }
        match self.request.goal {
            Some(Goal::FpTarget(rate)) if !(rate > 0.0 && rate < 1.0) => {
                Err(Error::out_of_range("fp_target", rate, "above 0 and below 1"))
            }
            Some(Goal::BitsBudget(bits)) if !(bits > 0.0 && bits.is_finite()) => {
                Err(Error::out_of_range("bits_budget", bits, "a finite number above 0"))
            }
            _ => S::size(self.request, &self.options),
        }
    }

    /// Derives the shape, and allocates an empty filter.
    ///
    /// # Errors
    /// As [`shape`](Self::shape), or if the system refuses the memory.
    pub fn build(&self) -> Result<S::Filter, Error> {
        self.shape()?
            .build_with_hash(self.hash, self.seed.unwrap_or_else(|| self.hash.default_seed()))
    }
}

/// Defines [`Builder`] methods that each set the option of the same name.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $name: $type) -> Self {
            self.options.$name = Some($name);
            self
        }
    )*};
}
pub(crate) use setters;
