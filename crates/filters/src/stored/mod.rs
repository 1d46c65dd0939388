//! Saving, loading and viewing. `docs/formats.md` describes the format for other programs.

mod error;
mod head;
#[cfg(feature = "serde")]
mod serde;
mod source;

use std::io::{self, Read, Write};

pub use error::LoadError;
pub use head::{Head, Stored};
pub use source::{Open, Slice, Source};

use crate::Estimate;
use crate::table::View;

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

    /// Reads a filter at the input's position, and leaves the position just after the filter. Memory is taken
    /// only as the bytes arrive, so a header that claims more than exist does no harm.
    ///
    /// # Errors
    /// If the input is damaged, cut short, of a newer format or of another kind of filter.
    fn load(input: impl Read) -> Result<Self, LoadError>;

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
        Self::load(bytes)
    }
}

/// A filter whose saved bytes can be used where they are, at any address, with no copy and no allocation.
///
/// ```
/// use filterbench_filters::prelude::*;
///
/// let mut filter = SplitBlock::new(1000, 0.01)?;
/// filter.insert("dog")?;
/// let bytes = filter.to_bytes();
/// assert!(SplitBlock::view(&bytes)?.contains("dog"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Lookups are fastest if the table, which starts at byte 88, starts on a cache line.
pub trait Viewable {
    /// The filter over a borrowed table. It looks keys up, and cannot change.
    type View<'a>: Estimate + Send + Sync + Open<View<'a>>;

    /// The filter that the bytes start with. This reads all of it, to check its checksum.
    ///
    /// # Errors
    /// As [`Save::load`].
    fn view(bytes: &[u8]) -> Result<Self::View<'_>, LoadError> {
        Open::next(&mut Slice::new(bytes, true))
    }

    /// Like [`view`](Self::view), in constant time: it reads only the header. Damage to the table then
    /// gives wrong answers, false negatives included, but never a panic or a read out of bounds.
    ///
    /// # Errors
    /// If the header is damaged, of a newer format or of another kind of filter, or the bytes are cut short.
    fn view_unverified(bytes: &[u8]) -> Result<Self::View<'_>, LoadError> {
        Open::next(&mut Slice::new(bytes, false))
    }
}
