//! A new file that takes the place of another only once it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempPath};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// The unfinished files that have a name, which a signal would leave behind.
static NAMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn named() -> MutexGuard<'static, Vec<PathBuf>> {
    NAMED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a signal handler: removes the unfinished files, then calls `end` while holding the lock, so
/// that no further named file can be created and none can be committed.
pub fn remove_staged_files(end: &dyn Fn()) {
    let named = named();
    named.iter().for_each(|path| _ = fs::remove_file(path));
    end();
}

/// The file that a path leads to, through any links, whether or not it exists yet.
pub fn target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let last =
        std::iter::successors(Some(absolute), next).take(MOST_LINKS).last().unwrap_or_default();
    let in_real_folder = || Some(last.parent()?.canonicalize().ok()?.join(last.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or(last)
}

pub struct Staged {
    target: PathBuf,
    /// Where the system allows it, the file has no name until the end, so that even a kill leaves nothing.
    name: Option<TempPath>,
}

impl Staged {
    pub fn create(path: &Path) -> io::Result<(File, Self)> {
        let mut staged = Self { target: target(path), name: None };
        if !staged.folder().is_dir() {
            return Err(io::Error::other("its folder does not exist"));
        } else if staged.target.is_symlink() {
            return Err(io::Error::other("its links lead in a circle"));
        }
        let file = match nameless::create(staged.folder()) {
            Some(file) => file,
            None => {
                let mut named = named();
                // Unlike a plain temporary file, this gets the permissions of any new file.
                let (file, name) =
                    staged.with_new_name(|path| File::create_new(path))?.into_parts();
                named.push(staged.name.insert(name).to_path_buf());
                file
            }
        };
        if let Ok(old) = staged.target.metadata() {
            #[cfg(unix)]
            super::ownership::copy(&staged.target, &old, &file)?;
            file.set_permissions(old.permissions())?;
        }
        Ok((file, staged))
    }

    fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(Path::new("."))
    }

    fn with_new_name<T>(
        &self,
        make: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<NamedTempFile<T>> {
        let made = tempfile::Builder::new().prefix(".dedup-").make_in(self.folder(), make);
        // The message would show the temporary name.
        made.map_err(|error| error.kind().into())
    }

    pub fn commit(mut self, file: &File, durably: bool) -> io::Result<()> {
        let _no_signal = named();
        let name = match self.name.take() {
            Some(name) => name,
            None => self.with_new_name(|path| nameless::link(file, path))?.into_temp_path(),
        };
        name.persist(&self.target).map_err(|error| error.error)?;
        if durably {
            // Not every system can sync a folder.
            _ = File::open(self.folder()).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    fn descriptor(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// Creates a file with no name. Returns `None` on file systems that cannot, such as NFS.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from(0o666)).ok()?);
        descriptor(&file).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, descriptor(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
