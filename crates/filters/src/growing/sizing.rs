//! Builds a growing filter's shape from a request, and the filter from its shape.

use super::{Growing, GrowingShape};
use crate::builder::{Goal, Request, Sizing, setters};
use crate::probability::{either, with_hash_collisions};
use crate::{Builder, Error, HashFunction, Shape};

#[derive(Clone, Debug, Default)]
pub struct Options {
    fast: Option<bool>,
}

impl Builder<GrowingShape> {
    setters! {
        /// Grow by [`SplitBlock`](crate::SplitBlock) layers, for faster inserts in more memory.
        /// It has no effect on layers whose rate is so low that they would need twice the memory.
        fast: bool;
    }
}

impl Sizing for GrowingShape {
    type Options = Options;

    fn size(request: Request, options: &Options) -> Result<Self, Error> {
        let (Some(capacity), Some(Goal::FpTarget(target))) = (request.capacity, request.goal)
        else {
            return Err(Error::Unclear(
                "a growing filter needs a capacity to start with and an fp_target, and cannot keep to a bits_budget",
            ));
        };
        let lowest = 2.0 * with_hash_collisions(0.0, capacity);
        if target < lowest {
            return Err(Error::TargetTooLow { target, lowest });
        }
        let shape = Self::checked(capacity, target, options.fast == Some(true), 0)?;
        Ok(Self { first_bytes: shape.step(0, shape.budget(), 0)?.shape.memory_bytes(), ..shape })
    }

    fn build_with_hash(&self, hash: HashFunction, seed: u64) -> Result<Growing, Error> {
        Growing::allocate(*self, hash, seed)
    }
}

impl Shape for GrowingShape {
    type Filter = Growing;

    /// The memory before it grows; see [`memory_bytes_for`](Self::memory_bytes_for).
    fn memory_bytes(&self) -> u64 {
        self.first_bytes
    }

    fn fp_rate(&self, keys: u64) -> f64 {
        self.layers(keys).map(|(shape, keys)| shape.fp_rate(keys)).fold(0.0, either)
    }

    fn build(&self, seed: u64) -> Result<Growing, Error> {
        self.build_with_hash(HashFunction::Standard, seed)
    }
}
