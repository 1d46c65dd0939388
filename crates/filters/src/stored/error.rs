//! Why a saved filter is refused.

use std::io;

use crate::Error;

pub(super) const NEWEST_FORMAT: u64 = 2;

/// Why a filter could not be loaded or viewed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The input does not start as a saved filter does.
    #[error("the input is not a saved filter")]
    NotAFilter,
    /// A later release saved it.
    #[error("the saved filter has format {0}, and this build reads formats up to {newest}", newest = NEWEST_FORMAT)]
    Version(u64),
    /// It is a filter of another type.
    #[error("the input is a {found} filter, and not a {wanted} filter")]
    OtherKind {
        /// The filter that was saved.
        found: &'static str,
        /// The filter that was asked for.
        wanted: &'static str,
    },
    /// The input ends before the filter does.
    #[error("the saved filter is cut short: it has {found} bytes, and needs {needed}")]
    CutShort {
        /// The bytes from the filter's start to the end of the input.
        found: u64,
        /// The bytes that the header calls for.
        needed: u64,
    },
    /// The bytes are not those that were saved.
    #[error("the saved filter is damaged: {0}")]
    Damaged(String),
    /// The system refused the table's memory.
    #[error(transparent)]
    Memory(Error),
}
