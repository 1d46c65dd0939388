//! A folder on the disk: locks it, and replaces its files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::failure::{Failure, Result};

/// The prefix of a staged file, which is renamed once it is completely written.
const PREFIX: &str = ".filterbench-unfinished-";

/// The lock file. A lock on the folder itself would not be seen by other NFS clients.
const LOCK: &str = ".filterbench-lock";

pub struct Folder(pub(super) PathBuf);

/// No other run can take the folder while this exists.
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

impl Folder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Locks the folder, and first creates it if necessary.
    pub fn lock(&self) -> Result<Lock> {
        let cannot_use = |error| {
            Failure::input(format!("cannot write to the folder {}: {error}", self.0.display()))
        };
        fs::create_dir_all(&self.0).map_err(cannot_use)?;
        let path = self.0.join(LOCK);
        let file = File::options().create(true).read(true).write(true).truncate(false).open(&path);
        let file = file.and_then(Handle::from_file).map_err(cannot_use)?;
        // Some file systems have no locks. Also, a run that just ended may have removed the file we opened.
        let is_held = matches!(file.as_file().try_lock(), Err(fs::TryLockError::WouldBlock));
        if is_held || !Handle::from_path(&path).is_ok_and(|current| current == file) {
            let failure = Failure::input(format!("another run is using {}", self.0.display()));
            return Err(failure.help("wait for it, or choose another folder with --out"));
        }
        self.remove_staged();
        Ok(Lock { path, _file: file })
    }

    /// Replaces a derived file with what `content` writes.
    pub fn write(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.replace(name, content, |_| Ok(()))
    }

    /// Like `write`, for a file that cannot be derived again, and so must survive a power failure.
    pub(super) fn store(
        &self,
        name: &str,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.replace(name, content, File::sync_data)?;
        // The new name is safe only once the folder is synced too, which not every system can do.
        _ = File::open(&self.0).and_then(|folder| folder.sync_all());
        Ok(())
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
    fn remove_staged(&self) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
        {
            _ = fs::remove_file(entry.path());
        }
    }
}
