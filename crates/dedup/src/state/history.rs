//! Recognises an input that was already run against this state, so that none of its rows can be new.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const MOST_DIGESTS: usize = 2000;

/// The sums of the hashes of the keys that a run read and kept. `kept` recognises the run's output if
/// it comes back as input, as it does when it replaces the input.
#[derive(Clone, Copy, Default)]
pub struct Digests {
    read: u64,
    kept: u64,
}

impl Digests {
    pub fn add(&mut self, keys: &[&[u8]], new: &[bool]) {
        for (key, &is_new) in keys.iter().zip(new) {
            let hash = xxh3_64(key);
            self.read = self.read.wrapping_add(hash);
            self.kept = self.kept.wrapping_add(hash * u64::from(is_new));
        }
    }
}

/// The digests of the latest runs.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct History(VecDeque<u64>);

impl History {
    pub fn has(&self, run: Digests) -> bool {
        self.0.contains(&run.read)
    }

    pub fn add(&mut self, run: Digests) {
        for digest in [run.read, run.kept] {
            if digest != 0 && !self.0.contains(&digest) {
                self.0.push_back(digest);
            }
        }
        self.0.drain(..self.0.len().saturating_sub(MOST_DIGESTS));
    }
}
