//! One of the fixed filters that a growing filter consists of, and lookups in several of them.

use std::borrow::Borrow;
use std::io::{self, Write};

use crate::batch::hash_all;
use crate::bloom::{BloomFilter, BloomShape, SplitBlockShape};
use crate::cuckoo::{CuckooFilter, CuckooShape, Windows};
use crate::hash::{Hasher, mix};
use crate::iter::BATCH;
use crate::prelude::*;
use crate::stored::{Head, Open, Source};
use crate::table::{Bytes, Table};
use crate::traits::one_answer_each;
use crate::{Error, Key, LoadError, VectorLevel};

#[derive(Clone, Copy)]
pub(super) enum LayerShape {
    Bloom(BloomShape),
    SplitBlock(SplitBlockShape),
    Windowed(CuckooShape<Windows>),
}

/// A layer's keys are the hashes of the growing filter's keys.
#[derive(Clone, Debug)]
pub(super) enum Layer<T = Table> {
    Bloom(BloomFilter<BloomShape, T>),
    SplitBlock(BloomFilter<SplitBlockShape, T>),
    Windowed(CuckooFilter<Windows, T>),
}

/// Evaluates the expression with `$inner` bound to what a [`Layer`] or a [`LayerShape`] holds.
macro_rules! inside {
    ($enum:ident, $value:expr, $inner:ident => $work:expr) => {
        match $value {
            $enum::Bloom($inner) => $work,
            $enum::SplitBlock($inner) => $work,
            $enum::Windowed($inner) => $work,
        }
    };
}

impl LayerShape {
    pub(super) fn memory_bytes(&self) -> u64 {
        inside!(Self, self, shape => shape.memory_bytes())
    }

    pub(super) fn fp_rate(&self, keys: u64) -> f64 {
        inside!(Self, self, shape => shape.fp_rate(keys))
    }

    /// Builds the `nth` layer, from 0. Layers hash a key's hash again, each with its own seed, so that their false
    /// positives are independent.
    pub(super) fn build(&self, hasher: Hasher, nth: usize) -> Result<Layer, Error> {
        let seed = mix(hasher.salt.wrapping_add(nth as u64));
        Ok(match self {
            Self::Bloom(shape) => Layer::Bloom(shape.build(seed)?),
            Self::SplitBlock(shape) => Layer::SplitBlock(shape.build(seed)?),
            Self::Windowed(shape) => Layer::Windowed(shape.build(seed)?),
        })
    }
}

impl<T: Bytes> Layer<T> {
    #[inline]
    pub(super) fn contains(&self, hash: u64) -> bool {
        inside!(Self, self, filter => filter.contains(hash))
    }

    pub(super) fn contains_batch(&self, hashes: &[u64], found: &mut [bool]) {
        inside!(Self, self, filter => filter.contains_batch(hashes, found));
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        inside!(Self, self, filter => filter.memory_bytes())
    }

    pub(super) fn current_fp_rate(&self) -> f64 {
        inside!(Self, self, filter => filter.current_fp_rate())
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bloom(a), Self::Bloom(b)) => a == b,
            (Self::SplitBlock(a), Self::SplitBlock(b)) => a == b,
            (Self::Windowed(a), Self::Windowed(b)) => a == b,
            _ => false,
        }
    }
}

impl Layer {
    /// Inserts each key that is new, in order, and says which were. Returns how many keys it dealt with: all, unless one
    /// finds no room.
    pub(super) fn insert_new_batch(&mut self, hashes: &[u64], new: &mut [bool]) -> usize {
        match self {
            Self::Bloom(filter) => filter.insert_new_batch(hashes, new),
            Self::SplitBlock(filter) => filter.insert_new_batch(hashes, new),
            Self::Windowed(filter) => {
                // This also brings the keys' buckets into the cache.
                filter.contains_batch(hashes, new);
                for (done, (hash, answer)) in hashes.iter().zip(new).enumerate() {
                    let was_found = *answer;
                    match if was_found { Ok(false) } else { filter.try_insert_new(hash) } {
                        Ok(is_new) => *answer = is_new,
                        Err(_) => return done,
                    }
                }
            }
        }
        hashes.len()
    }

    pub(super) fn save(&self, out: impl Write) -> io::Result<()> {
        inside!(Self, self, filter => filter.save(out))
    }
}

impl<T: Bytes> Open<T> for Layer<T> {
    fn open(head: &Head, source: &mut impl Source<Table = T>) -> Result<Self, LoadError> {
        match head.kind {
            "bloom" => Open::open(head, source).map(Self::Bloom),
            "split-block" => Open::open(head, source).map(Self::SplitBlock),
            "windowed" => Open::open(head, source).map(Self::Windowed),
            kind => Err(LoadError::Damaged(format!("one of its layers is a {kind} filter"))),
        }
    }
}

/// The keys of a batch that no layer has had so far.
#[derive(Default)]
pub(super) struct Missing {
    pub hashes: Vec<u64>,
    /// Each one's position in the batch.
    pub places: Vec<u16>,
    /// Room for a layer's answers.
    pub answers: Vec<bool>,
}

impl Missing {
    /// Starts again, with every key of a batch of fewer than 2^16.
    pub(super) fn start(&mut self, keys: &[impl Key], hasher: Hasher) {
        hash_all(keys, hasher, VectorLevel::current(), &mut self.hashes);
        self.places.clear();
        self.places.extend((0..keys.len()).map(|place| place as u16));
        self.answers.resize(keys.len(), false);
    }

    /// Drops the keys that one of the layers has.
    pub(super) fn drop_those_in<T: Bytes>(
        &mut self,
        layers: impl Iterator<Item: Borrow<Layer<T>>>,
    ) {
        for layer in layers {
            let count = self.hashes.len();
            let (hashes, places, found) =
                (&mut self.hashes[..count], &mut self.places[..count], &mut self.answers[..count]);
            layer.borrow().contains_batch(hashes, found);
            // Most layers have few of the keys or none, so whole stretches move at once. With more, a loop with
            // no branch is quicker.
            let (hits, mut left) = (found.iter().map(|&found| u16::from(found)).sum::<u16>(), 0);
            if usize::from(hits) * 32 < count {
                let mut start = 0;
                for _ in 0..=hits {
                    let end = first_true(found, start);
                    hashes.copy_within(start..end, left);
                    places.copy_within(start..end, left);
                    (left, start) = (left + end - start, (end + 1).min(count));
                }
            } else {
                for i in 0..count {
                    (hashes[left], places[left]) = (hashes[i], places[i]);
                    left += usize::from(!found[i]);
                }
            }
            self.hashes.truncate(left);
            self.places.truncate(left);
        }
    }
}

/// The position of the first `true` from `start` on, or else the length. It skips 32 values at a time.
fn first_true(values: &[bool], start: usize) -> usize {
    let groups = values[start..].as_chunks::<32>().0.iter();
    let start = start + 32 * groups.take_while(|group| **group == [false; 32]).count();
    start + values[start..].iter().take_while(|&&value| !value).count()
}

/// Looks the keys up in the layers that `layers` gives, a slice at a time.
pub(super) fn contains_batch<T: Bytes, I: Iterator<Item: Borrow<Layer<T>>>>(
    layers: impl Fn() -> I,
    hasher: Hasher,
    keys: &[impl Key],
    found: &mut [bool],
) {
    one_answer_each(keys, found);
    let mut missing = Missing::default();
    for (keys, found) in keys.chunks(BATCH).zip(found.chunks_mut(BATCH)) {
        missing.start(keys, hasher);
        missing.drop_those_in(layers());
        found.fill(true);
        missing.places.iter().for_each(|&place| found[usize::from(place)] = false);
    }
}
