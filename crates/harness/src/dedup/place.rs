//! Tells whether two names, or a name and a standard stream, lead to the same file.

use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::Output;

#[derive(PartialEq)]
pub enum Place {
    File(Handle),
    /// Where a file is yet to be made.
    Vacant(PathBuf),
}

/// A device or a pipe has no place: it can serve several ends.
impl Place {
    pub fn of_path(path: &Path) -> Option<Self> {
        match Output::target(path) {
            target if !target.exists() => Some(Self::Vacant(target)),
            target if target.is_file() => Handle::from_path(target).ok().map(Self::File),
            _ => None,
        }
    }

    pub fn of_stream(stream: io::Result<Handle>) -> Option<Self> {
        let stream = stream.ok()?;
        stream.as_file().metadata().ok()?.is_file().then_some(Self::File(stream))
    }
}
