//! The header of a saved filter.

use std::io::{self, Write};

use xxhash_rust::xxh3::Xxh3Default;

use super::error::NEWEST_FORMAT;
use crate::hash::Hasher;
use crate::{Error, HashFunction, LoadError, Shape};

const MAGIC: [u8; 8] = *b"FBFILTER";
/// The filters, by their number in the header, from 1.
const KINDS: [&str; 8] =
    ["bloom", "split-block", "blocked", "counting", "cuckoo", "semi-sorted", "windowed", "growing"];
const KINDS_OF_FORMAT_1: u64 = 7;

pub(super) const HEAD_BYTES: usize = 88;
pub(super) const CHECKSUM_BYTES: usize = 8;

/// A shape as the header holds it.
pub trait Stored: Shape {
    /// One of [`KINDS`].
    const KIND: &str;

    /// The shape's fields in the header. Unused fields are 0.
    fn parameters(self) -> [u64; 6];

    /// The shape, if the parameters are in range.
    fn from_parameters(parameters: [u64; 6]) -> Result<Self, Error>;
}

pub struct Head {
    /// One of [`KINDS`].
    pub(crate) kind: &'static str,
    pub(crate) hasher: Hasher,
    pub(crate) parameters: [u64; 6],
    /// The bytes of the table.
    pub(crate) len: u64,
}

impl Head {
    pub(crate) fn of<S: Stored>(shape: S, hasher: Hasher) -> Self {
        Self { kind: S::KIND, hasher, parameters: shape.parameters(), len: shape.memory_bytes() }
    }

    /// A filter is saved in the oldest format that can hold it, so that older releases can read it too.
    fn to_words(&self) -> [[u8; 8]; HEAD_BYTES / 8] {
        let kind = KINDS.iter().take_while(|&&kind| kind != self.kind).count() as u64 + 1;
        let kind = kind | (self.hasher.function as u64) << 32;
        let format = if kind <= KINDS_OF_FORMAT_1 { 1 } else { 2 };
        let [a, b, c, d, e, f] = self.parameters;
        [u64::from_le_bytes(MAGIC), format, kind, self.hasher.seed, a, b, c, d, e, f, self.len]
            .map(u64::to_le_bytes)
    }

    /// Reads the header that the bytes start with. `before` is the number of bytes of the same filter before it.
    pub(super) fn parse(bytes: &[u8], before: u64) -> Result<Self, LoadError> {
        let (mut words, present) = ([[0; 8]; HEAD_BYTES / 8], bytes.len().min(HEAD_BYTES));
        words.as_flattened_mut()[..present].copy_from_slice(&bytes[..present]);
        let [_, format, kind, seed, parameters @ .., len] = words.map(u64::from_le_bytes);
        if words[0] != MAGIC && before == 0 {
            return Err(LoadError::NotAFilter);
        }
        if present >= 16 && words[0] == MAGIC && !(1..=NEWEST_FORMAT).contains(&format) {
            return Err(LoadError::Version(format));
        }
        if present < HEAD_BYTES {
            return Err(LoadError::CutShort {
                found: before + present as u64,
                needed: before + (HEAD_BYTES + CHECKSUM_BYTES) as u64,
            });
        }
        let unknown = |what| {
            LoadError::Damaged(format!(
                "it names an unknown {what}, unless a later release saved it"
            ))
        };
        let function = *HashFunction::ALL
            .get((kind >> 32) as usize)
            .ok_or_else(|| unknown("hash function"))?;
        let kind = KINDS
            .get((kind as u32).wrapping_sub(1) as usize)
            .ok_or_else(|| unknown("kind of filter"))?;
        let head = Self { kind, hasher: Hasher::new(function, seed), parameters, len };
        if head.to_words() == words { Ok(head) } else { Err(Self::contradiction()) }
    }

    pub(crate) fn contradiction() -> LoadError {
        LoadError::Damaged("its header contradicts itself".into())
    }

    pub(crate) fn expect(&self, wanted: &'static str) -> Result<(), LoadError> {
        if self.kind == wanted {
            Ok(())
        } else {
            Err(LoadError::OtherKind { found: self.kind, wanted })
        }
    }

    pub(crate) fn shape<S: Stored>(&self) -> Result<S, LoadError> {
        self.expect(S::KIND)?;
        let shape = S::from_parameters(self.parameters)
            .map_err(|error| LoadError::Damaged(error.to_string()))?;
        let agrees = (shape.parameters(), shape.memory_bytes()) == (self.parameters, self.len);
        if agrees { Ok(shape) } else { Err(Self::contradiction()) }
    }

    fn checksum(&self, table: &[u8]) -> [u8; CHECKSUM_BYTES] {
        let mut checksum = Xxh3Default::new();
        checksum.update(self.to_words().as_flattened());
        checksum.update(table);
        checksum.digest().to_le_bytes()
    }

    pub(super) fn verify(&self, table: &[u8], checksum: &[u8]) -> Result<(), LoadError> {
        if self.checksum(table) == checksum {
            Ok(())
        } else {
            Err(LoadError::Damaged("its checksum does not match".into()))
        }
    }

    /// Writes the header, the table and their checksum.
    pub(crate) fn write(&self, table: &[u8], mut out: impl Write) -> io::Result<()> {
        out.write_all(self.to_words().as_flattened())?;
        out.write_all(table)?;
        out.write_all(&self.checksum(table))
    }
}
