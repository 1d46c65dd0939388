//! Picks a table size and a number of probes, for any filter of the Bloom family.

use crate::Error;
use crate::builder::{Goal, Request, budget_bytes};
use crate::error::within;
use crate::limits::MAX_HASHES;
use crate::probability::{least, with_hash_collisions};

/// The shapes that one filter can have. Its table grows in units: bytes, or blocks.
pub(super) struct Search<Rate> {
    pub(super) unit_bytes: u64,
    pub(super) max_units: u64,
    /// The number of probes, if the caller has fixed it.
    pub(super) hashes: Option<u32>,
    /// The model: the rate for a number of units, of probes and of keys.
    pub(super) rate: Rate,
}

impl<Rate: Fn(u64, u32, u64) -> f64> Search<Rate> {
    /// The number of units and of probes that serve the request best.
    pub(super) fn solve(&self, request: Request) -> Result<(u64, u32), Error> {
        let (Some(capacity), Some(goal)) = (request.capacity, request.goal) else {
            return Err(Error::Unclear(
                "the filter needs a capacity, and an fp_target or a bits_budget",
            ));
        };
        self.check_hashes()?;
        let rate = |units| (self.rate)(units, self.best_hashes(units, capacity), capacity);
        let too_large =
            Error::TooLarge { capacity, limit: self.max_units * self.unit_bytes, unit: "bytes" };
        let units = match goal {
            Goal::FpTarget(target) => {
                // Doubling first keeps the search away from huge tables, whose best k is slow to model.
                let mut high = (capacity / 8 / self.unit_bytes).clamp(1, self.max_units);
                while high < self.max_units && rate(high) > target {
                    high = (2 * high).min(self.max_units);
                }
                // Decides which error to report if no table is enough: too many keys, or too low a rate.
                let is_many =
                    capacity as f64 * -target.log2() > (self.max_units * self.unit_bytes) as f64;
                let unmet = || match is_many && target > with_hash_collisions(0.0, capacity) {
                    true => too_large,
                    false => Error::TargetTooLow { target, lowest: rate(high) },
                };
                least(1, high, |units| rate(units) <= target).ok_or_else(unmet)?
            }
            Goal::BitsBudget(budget) => {
                let needed = (8 * self.unit_bytes) as f64 / capacity as f64;
                match budget_bytes(budget, capacity) / self.unit_bytes {
                    0 => return Err(Error::BudgetTooSmall { budget, needed }),
                    units if units <= self.max_units => units,
                    _ => return Err(too_large),
                }
            }
        };
        Ok((units, self.best_hashes(units, capacity)))
    }

    /// The number of probes for a table whose size is given.
    pub(super) fn hashes_for(&self, units: u64, request: Request) -> Result<u32, Error> {
        self.check_hashes()?;
        (self.hashes.or_else(|| Some(self.best_hashes(units, request.capacity?))))
            .ok_or(Error::Unclear("a filter of given bits needs hashes or a capacity"))
    }

    fn check_hashes(&self) -> Result<u32, Error> {
        within("hashes", self.hashes.unwrap_or(1), 1..=MAX_HASHES)
    }

    /// The rate falls and then rises with k, and the best k is below the bits per key.
    fn best_hashes(&self, units: u64, keys: u64) -> u32 {
        self.hashes.unwrap_or_else(|| {
            let most = (8 * units * self.unit_bytes / keys + 1).min(MAX_HASHES.into());
            let rate = |hashes| (self.rate)(units, hashes as u32, keys);
            least(1, most, |k| k == most || rate(k) <= rate(k + 1)).unwrap_or(most) as u32
        })
    }
}
