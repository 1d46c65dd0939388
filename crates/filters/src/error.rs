//! Why a filter could not be built or merged, or could not take a key.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// Why a filter could not be built or merged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter has a value that the filter does not support.
    #[error("{parameter} must be {allowed}, not {value}")]
    OutOfRange {
        /// The parameter's name.
        parameter: &'static str,
        /// The value given.
        value: String,
        /// The values that are allowed.
        allowed: String,
    },
    /// The parameters given do not determine a shape, or contradict each other.
    #[error("{0}")]
    Unclear(&'static str),
    /// No shape within the limits has a rate as low as the target.
    #[error("fp_target {target:e} is out of reach: for this many keys the limit is {lowest:.1e}")]
    TargetTooLow {
        /// The rate asked for.
        target: f64,
        /// The lowest rate that this filter can have.
        lowest: f64,
    },
    /// No shape that takes the capacity fits in the budget.
    #[error("bits_budget {budget} is too small: this filter needs {needed:.2} bits per key")]
    BudgetTooSmall {
        /// The bits per key allowed.
        budget: f64,
        /// The bits per key of the smallest shape.
        needed: f64,
    },
    /// The shape that was asked for is beyond the [limits](crate::limits).
    #[error("capacity {capacity} needs a larger table than the limit of {limit} {unit}")]
    TooLarge {
        /// The keys asked for.
        capacity: u64,
        /// The size of the largest table.
        limit: u64,
        /// What `limit` counts.
        unit: &'static str,
    },
    /// Two filters cannot be merged. The text says in what they differ.
    #[error("the filters cannot be merged, since they have different {0}")]
    Unlike(String),
    /// The system refused the table's memory.
    #[error("there is not enough memory for a table of {bytes} bytes")]
    OutOfMemory {
        /// The size of the table.
        bytes: u64,
    },
}

impl Error {
    pub(crate) fn out_of_range(
        parameter: &'static str,
        value: impl Display,
        allowed: impl Display,
    ) -> Self {
        Self::OutOfRange { parameter, value: value.to_string(), allowed: allowed.to_string() }
    }
}

/// Passes `value` through if it lies in `range`.
pub(crate) fn within<T: PartialOrd + Display>(
    parameter: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, Error> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (low, high) = range.into_inner();
    let allowed = if low == high { low.to_string() } else { format!("from {low} to {high}") };
    Err(Error::out_of_range(parameter, value, allowed))
}

/// The filter had no room for a key. It still holds every key that it accepted before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the filter has no room for this key")]
pub struct Full;

/// The filter had no room for some keys of a batch. It accepted all the others.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the filter has no room for {} of the keys", positions.len())]
pub struct Rejected {
    /// Where the rejected keys stand in the batch, in ascending order.
    pub positions: Vec<usize>,
}

impl Rejected {
    pub(crate) fn unless_empty(positions: Vec<usize>) -> Result<(), Self> {
        if positions.is_empty() { Ok(()) } else { Err(Self { positions }) }
    }
}
