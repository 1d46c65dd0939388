//! The counting Bloom filter: a classic one with small counters for bits, so that it can remove.

use std::fmt;

use super::layout::Merge;
use super::probes::{Probes, probing_layout};
use super::rounds::Rounds;
use super::sizing::Search;
use super::{BloomFilter, Layout, model};
use crate::batch::{Chunk, LONG_CHUNK, for_chunks};
use crate::builder::{Request, Sizing, setters};
use crate::error::within;
use crate::limits::{MAX_BITS, MAX_HASHES};
use crate::probability::at_least_once;
use crate::scaling::Scaling;
use crate::stored::Stored;
use crate::table::{Atomics, Reader, Table, View, ViewMut, Word};
use crate::vector::vectorised;
use crate::{Builder, Error, HashFunction, Key, Remove, Shape, VectorLevel};

/// A Bloom filter with counters for bits, which can remove keys.
///
/// A counter that reaches its maximum stays there for good. That can leave a removed key looking
/// like a member, but never loses a key.
pub type Counting = BloomFilter<CountingShape>;

const COUNTER_BITS: std::ops::RangeInclusive<u32> = 2..=16;

/// The parameters of a [`Counting`] filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountingShape {
    counters: u64,
    counter_bits: u32,
    hashes: u32,
}

impl CountingShape {
    /// The number of counters, m.
    pub fn counters(&self) -> u64 {
        self.counters
    }

    /// The width of a counter.
    pub fn counter_bits(&self) -> u32 {
        self.counter_bits
    }

    /// The probes per key, k.
    pub fn hashes(&self) -> u32 {
        self.hashes
    }

    #[inline(always)]
    fn saturated(self) -> u64 {
        (1 << self.counter_bits) - 1
    }

    #[inline(always)]
    fn count(self, word: u64, shift: u64) -> u64 {
        word >> shift & self.saturated()
    }

    #[inline(always)]
    fn lower_all(self, mut table: ViewMut<'_>, hash: u64) -> bool {
        if !self.all_set(table.read(), hash) {
            return false;
        }
        for (offset, shift) in self.cells_of(hash) {
            let word = table.read().word(offset);
            // A false positive that probes one counter twice can find it already at zero.
            let can_fall = (1..self.saturated()).contains(&self.count(word, shift));
            table.store(offset, (word - (u64::from(can_fall) << shift)).to_le());
        }
        true
    }

    fn lower_chunk(self, level: VectorLevel, table: ViewMut<'_>, chunk: Chunk<'_>) -> usize {
        vectorised!(level, {
            let mut removed = 0;
            self.each_in_order(
                table,
                chunk,
                #[inline(always)]
                |table, _, hash| removed += usize::from(self.lower_all(table, hash)),
            );
            removed
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    counter_bits: Option<u32>,
    hashes: Option<u32>,
}

impl Builder<CountingShape> {
    setters! {
        /// The width of a counter, from 2 to 16; 4 by default.
        counter_bits: u32;
        /// The probes per key, from 1 to 64; by default, the number with the lowest rate.
        hashes: u32;
    }
}

impl Sizing for CountingShape {
    type Options = Options;

    fn build_with_hash(&self, hash: HashFunction, seed: u64) -> Result<Counting, Error> {
        Counting::allocate(*self, hash, seed)
    }

    fn size(request: Request, options: &Options) -> Result<Self, Error> {
        let counter_bits = within("counter_bits", options.counter_bits.unwrap_or(4), COUNTER_BITS)?;
        // The fewest counters that fill whole bytes.
        let per_unit = 8 >> counter_bits.trailing_zeros().min(3);
        let unit_bytes = per_unit * u64::from(counter_bits) / 8;
        let shape = |units, hashes| Self { counters: units * per_unit, counter_bits, hashes };
        let rate = |units, hashes, keys| shape(units, hashes).fp_rate(keys);
        let max_units = MAX_BITS / 8 / unit_bytes;
        let (units, hashes) =
            Search { unit_bytes, max_units, hashes: options.hashes, rate }.solve(request)?;
        Ok(shape(units, hashes))
    }
}

impl Shape for CountingShape {
    type Filter = Counting;

    fn memory_bytes(&self) -> u64 {
        (self.counters * u64::from(self.counter_bits)).div_ceil(8)
    }

    fn fp_rate(&self, keys: u64) -> f64 {
        model::scattered_rate(self.counters, self.hashes, keys)
    }

    fn build(&self, seed: u64) -> Result<Counting, Error> {
        self.build_with_hash(HashFunction::Standard, seed)
    }
}

impl Probes for CountingShape {
    #[inline(always)]
    fn probes(self) -> u32 {
        self.hashes
    }

    #[inline(always)]
    fn span(self) -> u64 {
        self.counters
    }

    #[inline(always)]
    fn locate(self, _: u64, draw: u64, scaling: Scaling) -> u64 {
        scaling.scale(draw, self.counters) * u64::from(self.counter_bits)
    }

    /// Uses aligned words, which never straddle a cache line, unless counters of this width straddle them.
    #[inline(always)]
    fn split(self, bit: u64) -> (u64, u64) {
        let shift = bit & if self.counter_bits.is_power_of_two() { 63 } else { 7 };
        ((bit - shift) / 8, shift)
    }

    #[inline(always)]
    fn flag(self, word: u64, shift: u64) -> u64 {
        u64::from(self.count(word, shift) != 0)
    }

    #[inline(always)]
    fn raised(self, word: u64, unit: u64) -> u64 {
        word + if !word & (unit * self.saturated()) == 0 { 0 } else { unit }
    }

    #[inline(always)]
    fn raise_shared(self, table: Atomics<'_, impl Word>, offset: u64, unit: u64) {
        table.raise_counter(8 * offset + u64::from(unit.trailing_zeros()), self.counter_bits);
    }
}

impl Layout for CountingShape {
    const CELLS: &str = "counters";
    const HAS_BITS: bool = false;

    probing_layout!();

    fn cells(self) -> u64 {
        self.counters
    }

    #[inline(always)]
    fn set_new(self, _: VectorLevel, table: ViewMut<'_>, hash: u64) -> bool {
        !self.all_set(table.read(), hash) && self.raise_all(table, hash)
    }

    fn chance_of_a_cell(self) -> f64 {
        at_least_once(self.hashes.into(), 1.0 / self.counters as f64)
    }

    fn rate_of(self, level: VectorLevel, table: impl Reader) -> f64 {
        (self.count_set(level, table) as f64 / self.counters as f64).powi(self.hashes as i32)
    }

    /// Counters add up, or the lower one stays, so that every key of the result can still be removed.
    fn merge(self, how: Merge, table: &mut Table, other: View<'_>) {
        let mut table = table.view_mut();
        for bit in (0..self.counters).map(|counter| counter * u64::from(self.counter_bits)) {
            let [ours, theirs] =
                [table.read(), other].map(|each| self.count(each.bits_from(bit), 0));
            let merged = match how {
                Merge::Union => (ours + theirs).min(self.saturated()),
                Merge::Intersection => ours.min(theirs),
            };
            table.flip(bit, ours ^ merged);
        }
    }

    fn count_set(self, level: VectorLevel, table: impl Reader) -> u64 {
        vectorised!(level, {
            let mut set = 0;
            for counter in 0..self.counters {
                set += self.flag(table.bits_from(counter * u64::from(self.counter_bits)), 0);
            }
            set
        })
    }
}

impl Remove for Counting {
    #[inline]
    fn remove(&mut self, key: impl Key) -> bool {
        self.shape.lower_all(self.table.view_mut(), self.hasher.hash(&key))
    }

    fn remove_batch<K: Key>(&mut self, keys: &[K]) -> usize {
        let mut removed = 0;
        for_chunks(keys, LONG_CHUNK, self.hasher, self.level, |chunk| {
            removed += self.shape.lower_chunk(self.level, self.table.view_mut(), chunk);
        });
        removed
    }
}

impl Stored for CountingShape {
    const KIND: &str = "counting";

    fn parameters(self) -> [u64; 6] {
        [self.counters, self.hashes.into(), self.counter_bits.into(), 0, 0, 0]
    }

    fn from_parameters([counters, hashes, counter_bits, ..]: [u64; 6]) -> Result<Self, Error> {
        let counter_bits = within("counter_bits", counter_bits as u32, COUNTER_BITS)?;
        let counters = within("counters", counters, 1..=MAX_BITS / u64::from(counter_bits))?;
        Ok(Self {
            counters,
            counter_bits,
            hashes: within("hashes", hashes as u32, 1..=MAX_HASHES)?,
        })
    }
}

impl fmt::Display for CountingShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { counters, counter_bits, hashes } = self;
        write!(f, "counting: m = {counters} counters of {counter_bits} bits, k = {hashes}")
    }
}
