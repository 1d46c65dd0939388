//! An exact set of keys, whose bytes go to a temporary file once memory is short.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, Read, Seek, SeekFrom, Write};

use filterbench_filters::KeyHash;

use crate::{Error, Result};

/// What the table takes for each key.
const ENTRY_BYTES: u64 = 24;
/// The slots of a table of 4 MiB.
const SMALL_TABLE: usize = 1 << 18;

/// The table is our own, with linear probing, so that the cache misses of a batch can overlap.
pub struct KeySet {
    /// Each key's hash, and where the key stands in the log.
    slots: Vec<(u64, u64)>,
    len: usize,
    log: Log,
}

/// Each key's length and bytes. The start is in `file`, and the rest in `tail`.
struct Log {
    file: Option<File>,
    spilled: u64,
    tail: Vec<u8>,
    most_in_memory: usize,
}

impl KeySet {
    pub fn new(expected: u64, free: u64) -> Result<Self> {
        if expected * ENTRY_BYTES > free / 4 * 3 {
            let lack = Error::lacks_memory(expected * ENTRY_BYTES, free);
            return Err(Error::failed(format!("{expected} keys repeat, which {lack}"))
                .help("--approximate needs about 6.5 bytes for each distinct key"));
        }
        Ok(Self::within(expected, (free / 8).min(1 << 30) as usize))
    }

    fn within(expected: u64, most_in_memory: usize) -> Self {
        let log = Log { file: None, spilled: 0, tail: Vec::new(), most_in_memory };
        Self { slots: vec![(0, 0); (expected + expected / 2) as usize + 1024], len: 0, log }
    }

    /// The set takes only these hashes: 0 marks a free slot.
    pub fn hash(key: &[u8], seed: u64) -> KeyHash {
        KeyHash(KeyHash::of(key, seed).0.max(1))
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn hashes(&self) -> impl Iterator<Item = KeyHash> {
        self.slots.iter().filter(|slot| slot.0 != 0).map(|slot| KeyHash(slot.0))
    }

    /// Inserts the keys at these positions, and says of every key whether it is new. A key at any other
    /// position counts as new.
    pub fn insert_some(
        &mut self,
        keys: &[&[u8]],
        hashes: &[KeyHash],
        positions: &[usize],
    ) -> Result<Vec<bool>> {
        let mut new = vec![true; keys.len()];
        for some in positions.chunks(64) {
            self.warm(some.iter().map(|&position| hashes[position].0));
            for &position in some {
                new[position] = self.insert(hashes[position].0, keys[position])?;
            }
        }
        Ok(new)
    }

    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// The first slot from this one on that is free or has the hash.
    #[inline]
    fn seek(&self, from: usize, hash: u64) -> usize {
        let mut slots = (from..self.slots.len()).chain(0..from);
        slots
            .find(|&slot| [0, hash].contains(&self.slots[slot].0))
            .expect("the table is never full")
    }

    /// Brings what inserting these keys will read into the cache, in loops whose misses overlap.
    fn warm(&self, hashes: impl Iterator<Item = u64> + Clone) {
        black_box(hashes.clone().fold(0, |all, hash| all ^ self.slots[self.home(hash)].0));
        let places = Vec::from_iter(hashes.map(|hash| {
            self.slots[self.seek(self.home(hash), hash)].1.wrapping_sub(self.log.spilled) as usize
        }));
        let byte = |at: usize| self.log.tail.get(at).copied().unwrap_or(0);
        black_box(places.into_iter().fold(0, |all, at| all ^ byte(at) ^ byte(at.wrapping_add(48))));
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![(0, 0); 2 * self.slots.len()];
        for entry in
            std::mem::replace(&mut self.slots, larger).into_iter().filter(|entry| entry.0 != 0)
        {
            let slot = self.seek(self.home(entry.0), 0);
            self.slots[slot] = entry;
        }
    }

    /// Says whether the key is new.
    #[inline]
    fn insert(&mut self, hash: u64, key: &[u8]) -> Result<bool> {
        let failed = |error| {
            Error::failed(format!("cannot keep keys in a temporary file: {error}"))
                .help("set TMPDIR to a folder with room")
        };
        let mut slot = self.seek(self.home(hash), hash);
        while self.slots[slot].0 != 0 {
            if self.log.has(self.slots[slot].1, key).map_err(failed)? {
                return Ok(false);
            }
            slot = self.seek(slot + 1, hash);
        }
        self.slots[slot] = (hash, self.log.push(key).map_err(failed)?);
        self.len += 1;
        // Long probes cost more than a small table's memory does.
        let fifths = if self.slots.len() < SMALL_TABLE { 1 } else { 4 };
        if self.len > self.slots.len() / 5 * fifths {
            self.grow();
        }
        Ok(true)
    }
}

impl Log {
    #[inline]
    fn has(&self, at: u64, key: &[u8]) -> io::Result<bool> {
        let is_key = |stored: &[u8]| {
            stored.split_first_chunk().is_some_and(|(len, rest)| {
                u32::from_le_bytes(*len) as usize == key.len() && rest.starts_with(key)
            })
        };
        let Some(mut file) = self.file.as_ref().filter(|_| at < self.spilled) else {
            return Ok(is_key(&self.tail[(at - self.spilled) as usize..]));
        };
        let mut stored = vec![0; (4 + key.len() as u64).min(self.spilled - at) as usize];
        file.seek(SeekFrom::Start(at))?;
        file.read_exact(&mut stored)?;
        Ok(is_key(&stored))
    }

    #[inline]
    fn push(&mut self, key: &[u8]) -> io::Result<u64> {
        if self.tail.len() > self.most_in_memory {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile()?),
            };
            self.spilled = file.seek(SeekFrom::End(0))? + self.tail.len() as u64;
            file.write_all(&self.tail)?;
            self.tail.clear();
        }
        let at = self.spilled + self.tail.len() as u64;
        self.tail.extend((key.len() as u32).to_le_bytes());
        self.tail.extend_from_slice(key);
        Ok(at)
    }
}

#[test]
fn keys_with_one_hash_stay_distinct_in_memory_and_on_disk() {
    for most_in_memory in [0, 50, 1 << 20] {
        let (mut set, mut oracle) =
            (KeySet::within(0, most_in_memory), std::collections::HashSet::new());
        for n in 0..6000_usize {
            let key = "x".repeat(n * n % 23) + &(n % 401).to_string();
            assert_eq!(
                set.insert((key.len() as u64 % 7).wrapping_neg() << 58 | 1, key.as_bytes())
                    .unwrap(),
                oracle.insert(key.clone())
            );
        }
        assert_eq!(set.log.file.is_some(), most_in_memory < 100);
    }
}
