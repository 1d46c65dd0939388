//! Exact de-duplication. In a first pass, a filter clears the keys that come only once, which leaves
//! those that repeat and a few false positives. In a second, only these suspects are compared.
//!
//! While the distinct keys are few, the first pass compares them all, and so may be the only one. Either
//! way, no row is written before the whole input has been read.

use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;

use filterbench_filters::KeyHash;
use filterbench_filters::prelude::*;
use filterbench_rows::{Block, Goal};

use crate::inputs::{Inputs, Progress};
use crate::key_set::KeySet;
use crate::router::Router;
use crate::{Error, Result};

/// Past either of these, one pass would take more memory than two.
const FEW_KEYS: usize = 1 << 17;
const FEW_BYTES: usize = 16 << 20;

/// A false positive costs a key's bytes and about 20 more. At this rate that is a few bits per key.
const FP_TARGET: f64 = 0.02;

struct Passes<'a> {
    router: &'a mut Router,
    seed: u64,
    free_memory: u64,
}

pub fn run(inputs: &mut Inputs<'_>, router: &mut Router, free_memory: u64) -> Result<()> {
    // The result does not depend on the seed, and no file can be made to collide under an unknown one.
    let mut passes = Passes { router, seed: RandomState::new().hash_one(0), free_memory };
    inputs.prepare_two_passes()?;
    passes.first(inputs)?.map_or(Ok(()), |suspects| passes.second(inputs, suspects))
}

impl Passes<'_> {
    fn hashes(&self, block: &Block<'_>) -> Vec<KeyHash> {
        block.keys.iter().map(|key| KeySet::hash(key, self.seed)).collect()
    }

    /// Returns the suspects, unless the router holds the whole result.
    fn first(&mut self, inputs: &mut Inputs<'_>) -> Result<Option<Growing>> {
        let (mut seen, mut suspects) = (filter()?, filter()?);
        let mut few = Some(KeySet::new(0, self.free_memory)?);
        self.router.hold_back();
        inputs.first_pass(Goal::Repeats, |block, progress| {
            let expected = rows_to_come(block, progress);
            let are_many =
                |few: &mut KeySet| few.len() > FEW_KEYS || self.router.held_bytes() > FEW_BYTES;
            if let Some(few) = few.take_if(are_many) {
                self.router.forget();
                add(
                    &mut seen,
                    &Vec::from_iter(few.hashes()),
                    expected.saturating_add(few.len() as u64),
                )?;
            }
            let hashes = self.hashes(block);
            let repeats = match &mut few {
                Some(few) => self.route_at_once(block, &hashes, few)?,
                None => add(&mut seen, &hashes, expected)?,
            };
            add(&mut suspects, &repeats, expected / 4)?;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(few.is_none().then_some(suspects))
    }

    /// Returns the keys that were known.
    fn route_at_once(
        &mut self,
        block: &Block<'_>,
        hashes: &[KeyHash],
        known: &mut KeySet,
    ) -> Result<Vec<KeyHash>> {
        let new = known.insert_some(&block.keys, hashes, &Vec::from_iter(0..hashes.len()))?;
        self.router.route(block, &new)?;
        Ok(hashes.iter().zip(new).filter_map(|(&hash, is_new)| (!is_new).then_some(hash)).collect())
    }

    fn second(&mut self, inputs: &mut Inputs<'_>, suspects: Growing) -> Result<()> {
        let mut known = KeySet::new(suspects.len(), self.free_memory)?;
        inputs.second_pass(|block| {
            let hashes = self.hashes(block);
            let new = known.insert_some(&block.keys, &hashes, &positions(&suspects, &hashes))?;
            self.router.route(block, &new)
        })
    }
}

fn filter() -> Result<Growing> {
    Growing::builder()
        .capacity(1 << 10)
        .fp_target(FP_TARGET)
        .fast(true)
        .build()
        .map_err(Error::failed)
}

/// Adds the keys, and returns the probable repeats. `expected` estimates how many keys are still to come.
fn add(filter: &mut Growing, hashes: &[KeyHash], expected: u64) -> Result<Vec<KeyHash>> {
    // The guess counts rows, and most of them may be repeats.
    filter.set_next_capacity(expected.min((8 * filter.len()).max(8 << 20)));
    let mut new = vec![false; hashes.len()];
    filter.try_insert_new_batch(hashes, &mut new).map_err(Error::failed)?;
    Ok(hashes.iter().zip(new).filter_map(|(&hash, is_new)| (!is_new).then_some(hash)).collect())
}

/// The positions in `hashes` of the keys that the filter may have.
fn positions(filter: &Growing, hashes: &[KeyHash]) -> Vec<usize> {
    let (mut positions, mut count) = (vec![0; hashes.len() + 1], 0);
    filter.contains_iter(hashes).enumerate().for_each(|(position, found)| {
        // Branch-free, since hits come at random and would be mispredicted.
        positions[count] = position;
        count += usize::from(found);
    });
    positions.truncate(count);
    positions
}

/// A guess on the high side, with those of this block.
fn rows_to_come(block: &Block<'_>, progress: Progress) -> u64 {
    let unread = progress.total.map(|total| total.saturating_sub(progress.done));
    let blocks = |unread: u64| 1.0 + unread as f64 / block.text.len() as f64;
    unread.map_or(u64::MAX, |unread| (1.1 * blocks(unread) * block.rows.len() as f64) as u64)
}
