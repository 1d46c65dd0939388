//! Picks the number of buckets and the width of a fingerprint, for any filter of the cuckoo family.

use std::marker::PhantomData;

use super::design_load::{default_buckets, is_wide_enough};
use super::{CuckooFilter, CuckooShape, Eviction, Layout};
use crate::builder::{Goal, Request, Sizing, budget_bytes, setters};
use crate::error::within;
use crate::limits::{MAX_BUCKETS, MAX_SWAPS};
use crate::probability::least;
use crate::{Builder, Error, HashFunction, Shape};

#[derive(Clone, Debug, Default)]
pub struct Options {
    bucket_size: Option<u32>,
    fingerprint_bits: Option<u32>,
    max_swaps: Option<u32>,
    eviction: Option<Eviction>,
    design_load: Option<f64>,
    slots: Option<u64>,
}

impl<L: Layout> Builder<CuckooShape<L>> {
    setters! {
        /// The slots in a bucket: 1 to 8, by default 4. Semi-sorted buckets have 4, and windows 2
        /// (the default) to 4.
        bucket_size: u32;
        /// The width of a fingerprint: 2 to 32, and at least 4 for semi-sorted buckets and windows.
        /// By default it follows from the target or the budget, and is 16 if there is neither.
        fingerprint_bits: u32;
        /// How hard an insert tries: 500 by default. For windows it is 10,000, or 40,000 if they are searched
        /// breadth first. See [`Eviction`].
        max_swaps: u32;
        /// How an insert makes room; [`Eviction::RandomWalk`] by default.
        eviction: Eviction;
        /// The load factor that `capacity` keys reach. The default is about the highest at which,
        /// with two or more slots a bucket, the chance of a failed insert stays below 1e-6.
        design_load: f64;
        /// The slots in the table, a whole number of buckets.
        slots: u64;
    }
}

impl<L: Layout> Sizing for CuckooShape<L> {
    type Options = Options;

    fn build_with_hash(&self, hash: HashFunction, seed: u64) -> Result<CuckooFilter<L>, Error> {
        CuckooFilter::allocate(*self, hash, seed)
    }

    fn size(request: Request, options: &Options) -> Result<Self, Error> {
        let rules = L::RULES;
        let bucket_size = options.bucket_size.unwrap_or(rules.default_bucket_size);
        let eviction = options.eviction.unwrap_or_default();
        // A search of overlapping windows meets many slots twice. With four times the allowance it fills as
        // far as a walk, for which the default load is fitted: 99.63% against 99.62%, for 3M keys and 4 slots.
        let effort = if rules.overlapping && eviction == Eviction::BreadthFirst { 4 } else { 1 };
        let max_swaps = options.max_swaps.unwrap_or(effort * rules.default_max_swaps);
        let bits = options.fingerprint_bits.unwrap_or(16);
        within("bucket_size", bucket_size, rules.bucket_sizes)?;
        let (capacity, buckets) = table_size::<L>(request.capacity, bucket_size, options)?;
        let shape = Self {
            capacity,
            buckets,
            bucket_size,
            fingerprint_bits: within("fingerprint_bits", bits, rules.fingerprint_bits.clone())?,
            max_swaps: within("max_swaps", max_swaps, 0..=MAX_SWAPS)?,
            eviction,
            layout: PhantomData,
        };
        let slots_are_given = options.slots.is_some() || options.design_load.is_some();
        let width_is_given = options.fingerprint_bits.is_some();
        if width_is_given && (slots_are_given || request.goal.is_none()) {
            return Ok(shape);
        }
        let widths: Vec<Self> = if width_is_given {
            vec![shape]
        } else {
            // Only the default load comes with a promise that the keys fit.
            (rules.fingerprint_bits.map(|fingerprint_bits| Self { fingerprint_bits, ..shape }))
                .skip_while(|shape| {
                    !slots_are_given && shape.fingerprint_bits < 32 && !is_wide_enough(shape)
                })
                .collect()
        };
        match request.goal {
            Some(Goal::FpTarget(target)) if !width_is_given => {
                let lowest = widths[widths.len() - 1].fp_rate(capacity);
                (widths.into_iter().find(|shape| shape.fp_rate(capacity) <= target))
                    .ok_or(Error::TargetTooLow { target, lowest })
            }
            Some(Goal::BitsBudget(budget)) => {
                let bytes = budget_bytes(budget, capacity);
                let needed = 8.0 * widths[0].memory_bytes() as f64 / capacity as f64;
                let widest = widths.into_iter().rfind(|shape| shape.memory_bytes() <= bytes);
                let widest = widest.ok_or(Error::BudgetTooSmall { budget, needed })?;
                Ok(if slots_are_given { widest } else { widest.grown_to(bytes) })
            }
            _ => Ok(shape),
        }
    }
}

impl<L: Layout> CuckooShape<L> {
    /// The smallest shape that takes `capacity` keys with a rate of at most `fp_target`, over every bucket size from 2
    /// up, with [`Eviction::BreadthFirst`].
    ///
    /// # Errors
    /// If a value is out of range, or no shape meets the target.
    pub fn smallest(capacity: u64, fp_target: f64) -> Result<Self, Error> {
        let builder = CuckooFilter::<L>::builder()
            .capacity(capacity)
            .fp_target(fp_target)
            .eviction(Eviction::BreadthFirst);
        let sizes = L::RULES.bucket_sizes.filter(|&size| size >= 2);
        let shapes = sizes.filter_map(|size| builder.clone().bucket_size(size).shape().ok());
        // If there is none, the default bucket size tells why.
        shapes
            .map(|shape| shape.narrowed(fp_target))
            .min_by_key(Shape::memory_bytes)
            .map_or_else(|| builder.shape(), Ok)
    }

    /// Widths are whole bits, so a shape can be well below its target. A bit less, in a table that is a little
    /// emptier, may then meet it in less memory.
    fn narrowed(self, fp_target: f64) -> Self {
        let narrower = Self { fingerprint_bits: self.fingerprint_bits - 1, ..self };
        if !L::RULES.fingerprint_bits.contains(&narrower.fingerprint_bits)
            || !is_wide_enough(&narrower)
        {
            return self;
        }
        let with_pairs = |pairs: u64| Self { buckets: 2 * pairs as u32, ..narrower };
        let pairs = least(self.buckets() / 2, MAX_BUCKETS / 2, |pairs| {
            with_pairs(pairs).fp_rate(self.capacity) <= fp_target
        });
        pairs
            .map(with_pairs)
            .filter(|shape| (shape.memory_bytes() as f64) <= 0.995 * self.memory_bytes() as f64)
            .unwrap_or(self)
    }

    /// Spends the budget left over by a whole-bit fingerprint width on more buckets, which lowers the rate.
    fn grown_to(self, bytes: u64) -> Self {
        let with_pairs = |pairs: u64| Self { buckets: 2 * pairs as u32, ..self };
        let too_many = least(1, MAX_BUCKETS / 2, |pairs| with_pairs(pairs).memory_bytes() > bytes);
        with_pairs(too_many.map_or(MAX_BUCKETS / 2, |pairs| pairs - 1))
    }
}

/// The capacity and the number of buckets, from any two of capacity, `slots` and `design_load`.
fn table_size<L: Layout>(
    capacity: Option<u64>,
    bucket_size: u32,
    options: &Options,
) -> Result<(u64, u32), Error> {
    let rules = L::RULES;
    if let Some(load) = options.design_load.filter(|load| !(*load > 0.0 && *load <= 1.0)) {
        return Err(Error::out_of_range("design_load", load, "above 0 and at most 1"));
    }
    let most_slots = rules.slots(MAX_BUCKETS, bucket_size);
    let default = |capacity| default_buckets(&rules, bucket_size, capacity);
    let Some(slots) = options.slots else {
        let capacity =
            capacity.ok_or(Error::Unclear("the filter needs a capacity or a number of slots"))?;
        let buckets = match options.design_load {
            // The factor keeps 1000 / (1 / 1.2) from rounding up to 1201.
            Some(load) => {
                rules.buckets((capacity as f64 / load * (1.0 - 1e-14)).ceil() as u64, bucket_size)
            }
            None => default(capacity),
        };
        let too_large = Error::TooLarge { capacity, limit: MAX_BUCKETS, unit: "buckets" };
        let buckets = u32::try_from(buckets).or(Err(too_large))?;
        return Ok((capacity, buckets));
    };
    let buckets =
        rules.buckets(within("slots", slots, bucket_size.into()..=most_slots)?, bucket_size);
    let whole = rules.slots(buckets, bucket_size);
    if whole != slots {
        let allowed = format!("a multiple of bucket_size {bucket_size}, such as {whole}");
        return Err(Error::out_of_range("slots", slots, allowed));
    }
    let capacity = match (capacity, options.design_load) {
        (Some(_), Some(_)) => {
            return Err(Error::Unclear(
                "at most two of capacity, slots and design_load can be given",
            ));
        }
        (Some(capacity), None) => capacity,
        (None, Some(load)) => (slots as f64 * load).round() as u64,
        (None, None) => {
            least(1, slots, |keys| default(keys) > buckets).map_or(slots, |keys| keys - 1)
        }
    };
    Ok((capacity.max(1), buckets as u32))
}
