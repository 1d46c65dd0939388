//! How an approximate job's filter is sized.

use std::fmt;

use serde::{Deserialize, Serialize};

const DEFAULT_FP_TARGET: f64 = 1e-9;

/// How the filter is sized, which also says when it is full.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Size {
    /// The filter is full when it holds `capacity` keys.
    Target {
        /// The most distinct keys.
        capacity: u64,
        /// The false-positive rate at capacity.
        fp_target: f64,
    },
    /// The filter is full when half its bits are set.
    Explicit {
        /// The bits of the table.
        bits: u64,
        /// The bits that each key sets.
        hashes: u32,
    },
    /// The filter grows, and is never full.
    Growing {
        /// The false-positive rate that it stays under.
        fp_target: f64,
    },
}

/// As much of a [`Size`] as the user gave.
#[derive(Clone, Copy, Default)]
pub struct WantedSize {
    /// The most distinct keys. With neither this nor `explicit`, the filter grows.
    pub capacity: Option<u64>,
    /// The false-positive rate at capacity; by default 1e-9.
    pub fp_target: Option<f64>,
    /// The bits and the hashes, in place of `capacity` and `fp_target`.
    pub explicit: Option<(u64, u32)>,
}

impl WantedSize {
    /// The complete size, with missing values taken from the saved filter's size.
    pub(crate) fn completed(&self, saved: Option<Size>) -> Size {
        let (saved_capacity, fp_target) = match saved {
            Some(Size::Target { capacity, fp_target }) => (Some(capacity), fp_target),
            Some(Size::Growing { fp_target }) => (None, fp_target),
            _ => (None, DEFAULT_FP_TARGET),
        };
        let fp_target = self.fp_target.unwrap_or(fp_target);
        match (self.explicit, self.capacity.or(saved_capacity)) {
            (Some((bits, hashes)), _) => Size::Explicit { bits, hashes },
            (_, Some(capacity)) => Size::Target { capacity, fp_target },
            _ => saved.filter(|_| self.fp_target.is_none()).unwrap_or(Size::Growing { fp_target }),
        }
    }
}

impl Size {
    /// Compares targets with a tolerance, since a state's JSON may have lost their last digits.
    pub(crate) fn is_same(self, other: Self) -> bool {
        use Size::{Explicit, Growing, Target};
        let is_near = |x: f64, y: f64| (x / y - 1.0).abs() < 1e-9;
        match (self, other) {
            (Target { capacity: a, fp_target: x }, Target { capacity: b, fp_target: y }) => {
                a == b && is_near(x, y)
            }
            (Explicit { bits: a, hashes: x }, Explicit { bits: b, hashes: y }) => (a, x) == (b, y),
            (Growing { fp_target: x }, Growing { fp_target: y }) => is_near(x, y),
            _ => false,
        }
    }
}

/// Formats the size as command-line flags.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Target { capacity, fp_target } => {
                write!(f, "--capacity {capacity} --fp-target {fp_target:e}")
            }
            Self::Explicit { bits, hashes } => write!(f, "--bits {bits} --hashes {hashes}"),
            Self::Growing { fp_target } => {
                write!(f, "--fp-target {fp_target:e} with no --capacity")
            }
        }
    }
}
