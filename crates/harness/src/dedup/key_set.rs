//! An exact set of keys, whose bytes go to a temporary file once memory is short.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use hashbrown::HashTable;

use crate::failure::{Failure, Result};
use crate::filters::KeyHash;
use crate::machine::available_memory;
use crate::parameter::bytes;

/// What the table takes for each key, at the most.
const ENTRY_BYTES: u64 = 40;

pub struct KeySet {
    /// Each key's hash, and where it stands in the log.
    table: HashTable<(u64, u64)>,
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
    pub fn new(expected: u64) -> Result<Self> {
        let free = available_memory();
        if expected * ENTRY_BYTES > free / 4 * 3 {
            let message = format!(
                "{expected} keys repeat, which takes {} of memory, and {} is free",
                bytes(expected * ENTRY_BYTES),
                bytes(free)
            );
            return Err(Failure::at_run_time(message)
                .help("--approximate needs about 5 bytes for each distinct key"));
        }
        Ok(Self::within(expected, (free / 8).min(1 << 30) as usize))
    }

    fn within(expected: u64, most_in_memory: usize) -> Self {
        let log = Log { file: None, spilled: 0, tail: Vec::new(), most_in_memory };
        // The filter of suspects lets a few more through.
        Self { table: HashTable::with_capacity((expected + expected / 50) as usize), log }
    }

    /// Says whether the key is new.
    #[inline]
    pub fn insert(&mut self, KeyHash(hash): KeyHash, key: &[u8]) -> Result<bool> {
        let failed = |error| {
            Failure::at_run_time(format!("cannot keep keys in a temporary file: {error}"))
                .help("set TMPDIR to a folder with room")
        };
        for &(_, at) in self.table.iter_hash(hash).filter(|(other, _)| *other == hash) {
            if self.log.has(at, key).map_err(failed)? {
                return Ok(false);
            }
        }
        self.table.insert_unique(
            hash,
            (hash, self.log.push(key).map_err(failed)?),
            |&(hash, _)| hash,
        );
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
        for n in 0..600_usize {
            let key = "x".repeat(n * n % 23) + &"y".repeat(n % 5);
            assert_eq!(
                set.insert(KeyHash(key.len() as u64 % 2), key.as_bytes()).unwrap(),
                oracle.insert(key.clone())
            );
        }
        assert_eq!(set.log.file.is_some(), most_in_memory < 100);
    }
}
