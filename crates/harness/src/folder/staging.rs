//! Replaces a folder's files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};

use super::Folder;
use crate::failure::{Failure, Result};

/// Starts the name of a file that is not yet in its place.
const PREFIX: &str = ".filterbench-unfinished-";

impl Folder {
    /// Replaces a derived file with what `content` writes.
    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.replace(name, content, |_| Ok(()))
    }

    /// The same for a file that cannot be derived again, and so must outlast a loss of power.
    pub(super) fn store(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.replace(name, content, File::sync_data)
    }

    fn replace(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
        sync: fn(&File) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.0.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
            // Unlike a plain temporary file, this gets the permissions of any new file.
            let staged = tempfile::Builder::new()
                .prefix(PREFIX)
                .make_in(&self.0, |path| File::create_new(path))?;
            let mut out = BufWriter::with_capacity(1 << 16, staged.as_file());
            content(&mut out)?;
            sync(out.into_inner().map_err(io::IntoInnerError::into_error)?)?;
            staged.persist(&path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| Failure::writing(&path, error))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.0.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Failure::writing(&path, error))
            }
            _ => Ok(()),
        }
    }

    /// Removes what a killed process was in the middle of writing.
    pub(super) fn remove_staged(&self) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
        {
            _ = fs::remove_file(entry.path());
        }
    }
}
