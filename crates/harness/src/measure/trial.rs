//! One filter with one trial's keys, and the steps that the measures share.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::failure::{Failure, Result};
use crate::filters::{Attempt, Fill, KeyHash, OnFull};
use crate::grid::Point;
use crate::keys::{KeyStream, probe};
use crate::registry::{Api, Subject};
use crate::vocabulary::{Counts, Swaps, rounded};

/// The keys passed to a filter at a time: few enough not to push its table out of the cache, and enough
/// that reading the clock costs under 1%.
pub const CHUNK: u64 = 8192;

/// What one trial of one point found.
#[derive(Default)]
pub struct Outcome {
    pub counts: Counts,
    pub swaps: Swaps,
}

pub struct Trial<'a> {
    pub point: &'a Point,
    pub filter: Box<dyn Subject>,
    pub keys: KeyStream<'a>,
    pub rng: Xoshiro256PlusPlus,
    /// A bitmap of the rejected keys' numbers. It extends only as far as the highest of them.
    rejected: Vec<u64>,
}

/// The ranges of at most [`CHUNK`] numbers that make up `range`.
pub fn chunks(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    chunks_of(CHUNK, range)
}

pub fn chunks_of(len: u64, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    range.step_by(len as usize).map(move |start| start..end.min(start + len))
}

impl<'a> Trial<'a> {
    /// The keys and the filter's seed follow from `seed` and `repeat` alone, so that all
    /// configurations are compared on the same keys.
    pub fn new(point: &'a Point, seed: u64, repeat: u32) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(KeyHash::of(u64::from(repeat), seed).0);
        let keys = point.keys.shuffled(&mut rng);
        let filter = (point.blueprint.build(rng.random())).map_err(|refusal| {
            Failure::at_run_time(format!("{}: {refusal}", point.settings.filter()))
        })?;
        Ok(Self { point, filter, keys, rng, rejected: Vec::new() })
    }

    /// Starts again with an empty filter and another seed.
    pub fn again(mut self) -> Result<Self> {
        let (point, seed) = (self.point, self.rng.random());
        drop(self);
        Self::new(point, seed, 0)
    }

    pub fn reject(&mut self, number: u64) {
        let word = (number / 64) as usize;
        self.rejected.resize(self.rejected.len().max(word + 1), 0);
        self.rejected[word] |= 1 << (number % 64);
    }

    pub fn was_rejected(&self, number: u64) -> bool {
        self.rejected.get((number / 64) as usize).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    /// The numbers in the range whose keys were not rejected.
    pub fn members(&self, range: Range<u64>) -> Vec<u64> {
        if self.rejected.is_empty() {
            range.collect()
        } else {
            range.filter(|&number| !self.was_rejected(number)).collect()
        }
    }

    /// Offers the keys in order, and returns what became of each that was tried.
    pub fn attempt(&mut self, numbers: &[u64], on_full: OnFull) -> Vec<Attempt> {
        let mut attempts = Vec::with_capacity(numbers.len());
        self.keys.with(numbers, |keys| self.filter.insert_in_order(keys, on_full, &mut attempts));
        attempts
    }

    /// Offers the range's keys in order, continuing past failures. Returns the totals of failures and swaps.
    pub fn offer(&mut self, range: Range<u64>) -> (u64, u64) {
        let (mut failures, mut swaps) = (0, 0);
        for chunk in chunks(range) {
            let attempts = self.attempt(&Vec::from_iter(chunk.clone()), OnFull::Continue);
            for (number, attempt) in chunk.zip(attempts) {
                swaps += u64::from(attempt.swaps);
                if !attempt.accepted {
                    failures += 1;
                    self.reject(number);
                }
            }
        }
        (failures, swaps)
    }

    /// The filter's answer for each key.
    pub fn look_up(&mut self, numbers: &[u64], api: Api) -> Vec<bool> {
        let mut found = vec![false; numbers.len()];
        self.keys.with(numbers, |keys| self.filter.contains(keys, api, &mut found));
        found
    }

    /// Counts the keys whose lookup returns `answer`.
    pub fn count(&mut self, numbers: &[u64], answer: bool) -> u64 {
        self.look_up(numbers, Api::Batch)
            .into_iter()
            .map(|found| u32::from(found == answer))
            .sum::<u32>()
            .into()
    }

    /// How many of the accepted keys below `end` the filter has lost.
    pub fn false_negatives(&mut self, end: u64) -> u64 {
        chunks(0..end).map(|chunk| self.count(&self.members(chunk), false)).sum()
    }

    /// The filter's members, memory and fill. If it reports no fill, each member is counted as one slot.
    pub fn size(&self, members: u64) -> Counts {
        let memory_bytes = Some(self.filter.memory_bytes());
        let counts = Counts { members: Some(members), memory_bytes, ..Counts::default() };
        let designed = self.point.blueprint.slots.map(|total| Fill::Slots { used: members, total });
        match self.filter.fill().or(designed) {
            Some(Fill::Slots { used, total }) => {
                Counts { used_slots: Some(used), total_slots: Some(total), ..counts }
            }
            Some(Fill::Bits { set, total }) => {
                Counts { set_bits: Some(set), total_bits: Some(total), ..counts }
            }
            None => counts,
        }
    }

    /// The model's rate, rounded to nine digits because platforms' logarithms differ in the last bits.
    pub fn predicted_fp_rate(&self, members: u64) -> Option<f64> {
        self.point.blueprint.fp_rate(members).map(|rate| rounded(rate, 9))
    }

    /// Looks up absent keys in a filter that holds `members` of the first `used` keys. Returns those
    /// counts and the prediction, with the filter's [`size`](Self::size).
    pub fn probe(&mut self, members: u64, used: u64) -> Counts {
        let probed = self.point.probes.min(self.point.keys.supply() - used);
        let hits = chunks(0..probed)
            .map(|chunk| self.count(&Vec::from_iter(chunk.map(probe)), true))
            .sum();
        Counts {
            predicted_fp_rate: self.predicted_fp_rate(members),
            probed: Some(probed),
            false_positives: Some(hits),
            ..self.size(members)
        }
    }
}
