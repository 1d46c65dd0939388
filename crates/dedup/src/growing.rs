//! A growing set of Bloom filters: another filter is added whenever the last one is full.

use filterbench_filters::KeyHash;
use filterbench_filters::prelude::*;

use crate::{Error, Result};

/// A false positive costs a key's bytes and about 20 more. At this size that is under a bit per key.
const BITS_PER_KEY: f64 = 16.0;

#[derive(Default)]
pub struct Growing {
    filters: Vec<SplitBlock>,
    pub len: u64,
    capacity: u64,
    found: Vec<bool>,
}

impl Growing {
    /// The positions in `hashes` of the keys that may have been inserted.
    pub fn positions(&mut self, hashes: &[KeyHash]) -> Vec<usize> {
        let mut found = vec![false; hashes.len()];
        self.look_up(self.filters.len(), hashes, &mut found);
        let (mut positions, mut count) = (vec![0; found.len() + 1], 0);
        for (position, found) in found.into_iter().enumerate() {
            // Branch-free, since hits come at random and would be mispredicted.
            positions[count] = position;
            count += usize::from(found);
        }
        positions.truncate(count);
        positions
    }

    /// Sets `found` where a key is in one of the first `count` filters.
    fn look_up(&mut self, count: usize, hashes: &[KeyHash], found: &mut [bool]) {
        self.found.resize(hashes.len(), false);
        for filter in &self.filters[..count] {
            filter.contains_batch(hashes, &mut self.found);
            found.iter_mut().zip(&self.found).for_each(|(found, here)| *found |= here);
        }
    }

    /// Adds the keys, and returns the probable repeats. `expected` estimates how many keys are still to come.
    pub fn insert(&mut self, hashes: &[KeyHash], expected: u64) -> Result<Vec<KeyHash>> {
        if self.len >= self.capacity {
            // The guess counts rows, and most of them may be repeats.
            let capacity =
                expected.min((8 * self.capacity).max(8 << 20)).max(self.capacity / 2).max(1 << 16);
            self.filters.push(
                SplitBlock::builder()
                    .capacity(capacity)
                    .bits_budget(BITS_PER_KEY)
                    .build()
                    .map_err(Error::failed)?,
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
