//! The format of a saved filter. `docs/formats.md` describes it for other programs.

use std::io::{self, Read, Seek, SeekFrom, Write};

use xxhash_rust::xxh3::Xxh3;

use crate::table::Table;
use crate::{Error, Shape};

const MAGIC: [u8; 8] = *b"FBFILTER";
const VERSION: u64 = 1;
/// The filters, by their number in the header, from 1.
const KINDS: [&str; 7] =
    ["bloom", "split-block", "blocked", "counting", "cuckoo", "semi-sorted", "windowed"];

/// The magic bytes, the version, the kind, the seed, the parameters, and the table's length.
type Header = [u64; 11];

/// A filter that can be saved, and loaded again on any machine and by any later release.
///
/// ```
/// use filterbench_filters::prelude::*;
///
/// let mut filter = Cuckoo::new(1000, 0.001)?;
/// filter.insert("dog")?;
/// let mut file = tempfile::tempfile()?;
/// filter.save(&mut file)?;
///
/// std::io::Seek::rewind(&mut file)?;
/// assert!(Cuckoo::load(&mut file)?.contains("dog"));
/// assert!(Bloom::from_bytes(&filter.to_bytes()).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Save: Sized {
    /// Writes the filter's shape, seed and table, and a checksum: 96 bytes more than the table.
    ///
    /// # Errors
    /// If writing to `out` fails.
    fn save(&self, out: impl Write) -> io::Result<()>;

    /// Reads a filter at the input's position, and leaves the position just after the filter. The input must
    /// be seekable, so that a header that claims more bytes than exist is refused before any allocation.
    ///
    /// # Errors
    /// If the input is damaged, cut short, of a newer format or of another kind of filter.
    fn load(input: impl Read + Seek) -> Result<Self, LoadError>;

    /// What [`save`](Self::save) writes.
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.save(&mut bytes).expect("a Vec takes any bytes");
        bytes
    }

    /// Reads the filter that the bytes start with.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::load(io::Cursor::new(bytes))
    }
}

/// Why a filter could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input does not start as a saved filter does.
    #[error("it is not a saved filter")]
    NotAFilter,
    /// A later release saved it.
    #[error("it has format {0}, and this build reads format {VERSION}")]
    Version(u64),
    /// It is a filter of another type.
    #[error("it is a {found} filter, and not a {wanted} filter")]
    OtherKind {
        /// The filter that was saved.
        found: &'static str,
        /// The filter that was asked for.
        wanted: &'static str,
    },
    /// The input ends before the filter does.
    #[error("it is cut short: it has {found} bytes, and needs {needed}")]
    CutShort {
        /// The bytes from the filter's start to the end of the input.
        found: u64,
        /// The bytes that the header calls for.
        needed: u64,
    },
    /// The bytes are not those that were saved.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The system refused the table's memory.
    #[error(transparent)]
    Memory(Error),
}

/// A shape as the header holds it.
pub trait Stored: Shape {
    /// One of [`KINDS`].
    const KIND: &str;

    /// The shape's fields in the header. Unused fields are 0.
    fn parameters(self) -> [u64; 6];

    /// The shape, if the parameters are in range.
    fn from_parameters(parameters: [u64; 6]) -> Result<Self, Error>;
}

fn checksum(header: &[u8], table: &Table) -> u64 {
    let mut checksum = Xxh3::new();
    checksum.update(header);
    checksum.update(table.bytes());
    checksum.digest()
}

fn header<S: Stored>(shape: S, seed: u64) -> Header {
    let kind = KINDS.iter().take_while(|&&kind| kind != S::KIND).count() as u64 + 1;
    let [a, b, c, d, e, f] = shape.parameters();
    [u64::from_le_bytes(MAGIC), VERSION, kind, seed, a, b, c, d, e, f, shape.memory_bytes()]
}

pub(crate) fn write(
    shape: impl Stored,
    seed: u64,
    table: &Table,
    mut out: impl Write,
) -> io::Result<()> {
    let header = header(shape, seed).map(u64::to_le_bytes);
    out.write_all(header.as_flattened())?;
    out.write_all(table.bytes())?;
    out.write_all(&checksum(header.as_flattened(), table).to_le_bytes())
}

/// The shape, the seed and the table.
pub(crate) fn read<S: Stored>(mut input: impl Read + Seek) -> Result<(S, u64, Table), LoadError> {
    let start = input.stream_position()?;
    let found = input.seek(SeekFrom::End(0))?.saturating_sub(start);
    input.seek(SeekFrom::Start(start))?;
    let mut words = [[0; 8]; size_of::<Header>() / 8];
    let (bytes, overhead) = (words.as_flattened_mut(), size_of::<Header>() as u64 + 8);
    let present = bytes.len().min(found.min(overhead) as usize);
    input.read_exact(&mut bytes[..present])?;
    let read @ [_, version, kind, seed, parameters @ .., len] = words.map(u64::from_le_bytes);
    let kind = usize::try_from(kind).ok().and_then(|kind| KINDS.get(kind.checked_sub(1)?));
    match kind {
        _ if words[0] != MAGIC => return Err(LoadError::NotAFilter),
        _ if found >= 16 && version != VERSION => return Err(LoadError::Version(version)),
        _ if len.checked_add(overhead).is_none_or(|needed| needed > found) => {
            return Err(LoadError::CutShort { found, needed: len.saturating_add(overhead) });
        }
        Some(&found) if found != S::KIND => {
            return Err(LoadError::OtherKind { found, wanted: S::KIND });
        }
        _ => {}
    }
    let shape =
        S::from_parameters(parameters).map_err(|error| LoadError::Damaged(error.to_string()))?;
    if header(shape, seed) != read {
        return Err(LoadError::Damaged("its header contradicts itself".into()));
    }
    let (mut table, mut stored) = (Table::zeroed(len).map_err(LoadError::Memory)?, [0; 8]);
    input.read_exact(table.bytes_mut())?;
    input.read_exact(&mut stored)?;
    match checksum(words.as_flattened(), &table) == u64::from_le_bytes(stored) {
        true => Ok((shape, seed, table)),
        false => Err(LoadError::Damaged("its checksum does not match".into())),
    }
}
