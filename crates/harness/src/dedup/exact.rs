//! Exact de-duplication. In a first pass, a filter clears the keys that come only once, which leaves
//! those that repeat and a few false positives. In a second, only these suspects are compared.
//!
//! While the distinct keys are few, the first pass compares them all, and so may be the only one. Either
//! way, no row is written before the whole input has been read.

use std::hash::{BuildHasher, RandomState};

use super::growing::Growing;
use super::key_set::KeySet;
use super::{Input, Sorter, Stop};
use crate::filters::KeyHash;
use crate::rows::{Block, KeySpec, Reader};

/// Past either of these, one pass would take more memory than two.
const FEW_KEYS: usize = 1 << 17;
const FEW_BYTES: usize = 16 << 20;

struct Passes<'a> {
    spec: &'a KeySpec,
    sorter: &'a mut Sorter,
    seed: u64,
    rows: u64,
}

pub fn exact(input: &mut Input, spec: &KeySpec, sorter: &mut Sorter) -> Result<(), Stop> {
    // The result does not depend on the seed, and no file can be made to collide under an unknown one.
    let mut passes = Passes { spec, sorter, seed: RandomState::new().hash_one(0), rows: 0 };
    input.keep_a_copy()?;
    input.len().into_iter().for_each(|len| input.progress.set_length(2 * len));
    let Some(suspects) = passes.first(input)? else { return sorter.release() };
    input.rewind()?;
    passes.second(input, suspects)
}

impl Passes<'_> {
    fn hashes(&self, block: &Block<'_>) -> Vec<KeyHash> {
        block.keys.iter().map(|key| KeySet::hash(key, self.seed)).collect()
    }

    /// Returns the suspects, unless the sorter holds the whole result.
    fn first(&mut self, input: &Input) -> Result<Option<Growing>, Stop> {
        let mut reader =
            Reader::open(input.read(), self.spec).map_err(|cause| input.fault(cause))?;
        let (mut seen, mut suspects) = (Growing::default(), Growing::default());
        let mut few = Some(KeySet::new(0)?);
        self.sorter.hold_back();
        self.sorter.begin(&reader)?;
        while let Some(block) = reader.next_block().map_err(|cause| input.fault(cause))? {
            self.rows += block.rows.len() as u64;
            let (hashes, expected) = (self.hashes(&block), rows_to_come(input, &block));
            let are_many =
                |few: &mut KeySet| few.len() > FEW_KEYS || self.sorter.held_bytes() > FEW_BYTES;
            if let Some(few) = few.take_if(are_many) {
                self.sorter.forget();
                seen.insert(
                    &Vec::from_iter(few.hashes()),
                    expected.saturating_add(few.len() as u64),
                )?;
            }
            let repeats = match &mut few {
                Some(few) => self.sort_at_once(&block, &hashes, few)?,
                None => seen.insert(&hashes, expected)?,
            };
            suspects.insert(&repeats, expected / 4)?;
        }
        Ok(few.is_none().then_some(suspects))
    }

    /// Returns the keys that were known.
    fn sort_at_once(
        &mut self,
        block: &Block<'_>,
        hashes: &[KeyHash],
        known: &mut KeySet,
    ) -> Result<Vec<KeyHash>, Stop> {
        let new = known.insert_some(&block.keys, hashes, &Vec::from_iter(0..hashes.len()))?;
        self.sorter.sort(block, &new)?;
        Ok(hashes.iter().zip(new).filter_map(|(&hash, is_new)| (!is_new).then_some(hash)).collect())
    }

    fn second(&mut self, input: &Input, mut suspects: Growing) -> Result<(), Stop> {
        let mut known = KeySet::new(suspects.len)?;
        let mut reader =
            Reader::open(input.read(), self.spec).map_err(|cause| input.fault(cause))?.trusting();
        self.sorter.begin(&reader)?;
        while let Some(block) = reader.next_block().map_err(|cause| input.fault(cause))? {
            let hashes = self.hashes(&block);
            let new = known.insert_some(&block.keys, &hashes, &suspects.positions(&hashes))?;
            self.sorter.sort(&block, &new)?;
        }
        match self.sorter.tally.kept + self.sorter.tally.dropped == self.rows {
            true => Ok(()),
            false => Err(input.fault("it changed while it was read").into()),
        }
    }
}

/// A guess on the high side, with those of this block.
fn rows_to_come(input: &Input, block: &Block<'_>) -> u64 {
    let unread = input.len().map(|len| len.saturating_sub(input.progress.position()));
    let blocks = |unread: u64| 1.0 + unread as f64 / block.text.len() as f64;
    unread.map_or(u64::MAX, |unread| (1.1 * blocks(unread) * block.rows.len() as f64) as u64)
}
