//! The distinct keys of a user's file.

use std::hint::black_box;
use std::path::Path;

use filterbench_rows::{Error, Options, Reader, Source};
use hashbrown::HashTable;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::machine::available_memory;
use crate::vocabulary::bytes;

/// Keys in the order of their first occurrence.
pub struct KeyFile {
    text: Vec<u8>,
    /// Where each key starts in `text`, and where the last one ends.
    bounds: Vec<usize>,
}

impl KeyFile {
    pub fn read(path: &Path, options: &Options) -> Result<Self, Error> {
        Self::parse(&Source::open(path)?, options)
    }

    pub(super) fn parse(source: &Source, options: &Options) -> Result<Self, Error> {
        // Each key also takes an entry in `bounds` and in `seen`, and all three buffers grow by doubling.
        let limit = (available_memory() / 4).min(16 << 30);
        let (mut reader, mut file) =
            (Reader::open(source, options)?, Self { text: Vec::new(), bounds: vec![0] });
        let mut seen = HashTable::<(u32, u32)>::new();
        // Half of each hash is kept, so that growing the set reads no key again.
        let spread = |half: u32| u64::from(half) * 0x1_0000_0001;
        while let Some(block) = reader.next_block()? {
            for key in block.keys {
                let half = xxh3_64(key) as u32;
                let is_key =
                    |&(other, known): &(u32, u32)| other == half && file.key(known.into()) == key;
                if seen.find(spread(half), is_key).is_none() {
                    seen.insert_unique(spread(half), (half, file.len() as u32), |&(half, _)| {
                        spread(half)
                    });
                    file.text.extend_from_slice(key);
                    file.bounds.push(file.text.len());
                }
            }
            if file.text.len() as u64 + 24 * file.len() > limit {
                return Err(Error::new(format!(
                    "its distinct keys take more than {}, the limit with this much free memory; use a sample of them",
                    bytes(limit)
                )));
            }
        }
        match file.len() {
            0 => Err(Error::new("it holds no keys")),
            1 => {
                Err(Error::new("it holds one distinct key, and a trial needs a member and a probe"))
            }
            _ => Ok(file),
        }
    }

    pub fn len(&self) -> u64 {
        self.bounds.len() as u64 - 1
    }

    /// The keys at these positions, loaded into the cache. Each step is a separate short loop, so that
    /// many cache misses overlap.
    pub fn keys(&self, positions: &[u64]) -> Vec<&[u8]> {
        let bound = |position: u64| self.bounds[position as usize];
        let ends = Vec::from_iter(positions.iter().map(|&at| (bound(at), bound(at + 1))));
        black_box(
            ends.iter().fold(0, |all, &(start, end)| all ^ self.text[start] ^ self.text[end - 1]),
        );
        ends.into_iter().map(|(start, end)| &self.text[start..end]).collect()
    }

    fn key(&self, position: u64) -> &[u8] {
        &self.text[self.bounds[position as usize]..self.bounds[position as usize + 1]]
    }

    /// XXH3-128 of each key's length and bytes, so the same keys in another encoding match.
    pub fn digest(&self) -> String {
        let mut digest = Xxh3::new();
        for key in (0..self.len()).map(|position| self.key(position)) {
            digest.update(&(key.len() as u64).to_le_bytes());
            digest.update(key);
        }
        format!("xxh3-128:{:032x}", digest.digest128())
    }
}
