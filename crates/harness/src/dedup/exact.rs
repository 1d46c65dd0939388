//! Exact de-duplication in two passes. In the first, a filter clears the keys that come only once, which
//! leaves those that repeat and a few false positives. In the second, only these suspects are compared.

use std::hash::{BuildHasher, RandomState};

use super::key_set::KeySet;
use super::{Input, Sorter, Stop};
use crate::failure::{Failure, Result};
use crate::filters::KeyHash;
use crate::filters::prelude::*;
use crate::rows::{KeySpec, Reader};

/// A false positive costs a key's bytes and about 20 more. At this size that is under a bit per key.
const BITS_PER_KEY: f64 = 16.0;

/// Bloom filters, of which a larger one is added whenever the last is full.
#[derive(Default)]
struct Growing {
    filters: Vec<SplitBlock>,
    len: u64,
    capacity: u64,
    found: Vec<bool>,
}

impl Growing {
    /// Sets `found` where a key is in one of the first `count` filters.
    fn look_up(&mut self, count: usize, hashes: &[KeyHash], found: &mut [bool]) {
        self.found.resize(hashes.len(), false);
        for filter in &self.filters[..count] {
            filter.contains_batch(hashes, &mut self.found);
            found.iter_mut().zip(&self.found).for_each(|(found, here)| *found |= here);
        }
    }

    /// Adds the keys, and returns those that were there. `expected` guesses how many are still to come.
    fn insert(&mut self, hashes: &[KeyHash], expected: u64) -> Result<Vec<KeyHash>> {
        if self.len >= self.capacity {
            // The guess counts rows, and most of them may be repeats.
            let capacity =
                expected.min((8 * self.capacity).max(8 << 20)).max(self.capacity / 2).max(1 << 16);
            self.filters.push(
                SplitBlock::builder()
                    .capacity(capacity)
                    .bits_budget(BITS_PER_KEY)
                    .build()
                    .map_err(Failure::at_run_time)?,
            );
            self.capacity += capacity;
        }
        let (last, mut seen) = (self.filters.len() - 1, vec![false; hashes.len()]);
        self.filters[last].insert_new_batch(hashes, &mut seen);
        seen.iter_mut().for_each(|is_new| *is_new = !*is_new);
        self.look_up(last, hashes, &mut seen);
        let repeats: Vec<_> =
            hashes.iter().zip(seen).filter_map(|(&hash, seen)| seen.then_some(hash)).collect();
        self.len += (hashes.len() - repeats.len()) as u64;
        Ok(repeats)
    }
}

pub fn exact(input: &mut Input, spec: &KeySpec, sorter: &mut Sorter) -> Result<(), Stop> {
    // The result does not depend on the seed, and no file can be made to collide under an unknown one.
    let seed = RandomState::new().hash_one(0);
    let hashes = |keys: &[&[u8]]| Vec::from_iter(keys.iter().map(|key| KeyHash::of(key, seed)));
    input.keep_a_copy()?;
    input.len().into_iter().for_each(|len| input.progress.set_length(2 * len));
    let (mut seen, mut suspects, mut rows) = (Growing::default(), Growing::default(), 0);
    let mut reader = Reader::open(input.read(), spec).map_err(|cause| input.fault(cause))?;
    while let Some(block) = reader.next_block().map_err(|cause| input.fault(cause))? {
        let unread = input
            .len()
            .map(|len| len.saturating_sub(input.progress.position()) + block.text.len() as u64);
        let expected = unread.map_or(u64::MAX, |bytes| {
            (1.1 * bytes as f64 * block.rows.len() as f64 / block.text.len() as f64) as u64
        });
        let repeats = seen.insert(&hashes(&block.keys), expected)?;
        suspects.insert(&repeats, expected / 4)?;
        rows += block.rows.len() as u64;
    }
    drop((reader, seen));

    input.rewind()?;
    let mut known = KeySet::new(suspects.len)?;
    let mut reader =
        Reader::open(input.read(), spec).map_err(|cause| input.fault(cause))?.trusting();
    sorter.begin(&reader)?;
    while let Some(block) = reader.next_block().map_err(|cause| input.fault(cause))? {
        let (hashes, mut new) = (hashes(&block.keys), vec![false; block.keys.len()]);
        suspects.look_up(suspects.filters.len(), &hashes, &mut new);
        let (mut positions, mut count) = (vec![0; new.len() + 1], 0);
        for (position, is_suspect) in new.iter_mut().enumerate() {
            // With no branch, since suspects come at random.
            positions[count] = position;
            count += usize::from(std::mem::replace(is_suspect, true));
        }
        for some in positions[..count].chunks(64) {
            known.warm(some.iter().map(|&position| hashes[position]));
            for &position in some {
                new[position] = known.insert(hashes[position], block.keys[position])?;
            }
        }
        sorter.sort(&block, &new)?;
    }
    match sorter.tally.kept + sorter.tally.dropped == rows {
        true => Ok(()),
        false => Err(input.fault("it changed while it was read").into()),
    }
}
