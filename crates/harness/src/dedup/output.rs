//! Where rows go: a stream, or a file that is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;

use super::Stop;
use crate::failure::{Failure, Result};

/// The files that are being written beside their targets.
static STAGED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes those files, and calls `end` before any other can be made or take its place.
pub fn remove_staged_files(end: &dyn Fn()) {
    let staged = STAGED.lock().unwrap_or_else(PoisonError::into_inner);
    staged.iter().for_each(|path| _ = fs::remove_file(path));
    end();
}

pub struct Output {
    name: PathBuf,
    out: BufWriter<File>,
    /// The file that is written, and the one that it will replace.
    staged: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// The file that a path leads to, through any links, whether or not it exists yet.
    pub fn target(path: &Path) -> PathBuf {
        let folder = || {
            Some(
                std::path::absolute(path)
                    .ok()?
                    .parent()?
                    .canonicalize()
                    .ok()?
                    .join(path.file_name()?),
            )
        };
        path.canonicalize().ok().or_else(folder).unwrap_or_else(|| path.into())
    }

    /// With no path, standard output.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let name = path.unwrap_or(Path::new("standard output"));
        let open = || -> io::Result<_> {
            let Some(path) = path else {
                return Ok((same_file::Handle::stdout()?.as_file().try_clone()?, None));
            };
            let old = fs::metadata(path).ok();
            // A device, a pipe or a descriptor such as /dev/stdout is not ours to replace.
            if old.as_ref().is_some_and(|old| {
                !old.is_file()
                    || path.starts_with("/dev/fd")
                    || path.parent() == Some(Path::new("/dev"))
            }) {
                return Ok((File::options().append(true).open(path)?, None));
            } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
                return Err(io::Error::other("it is read-only"));
            }
            let (target, mut all) =
                (Self::target(path), STAGED.lock().unwrap_or_else(PoisonError::into_inner));
            let folder = target.parent().unwrap_or(Path::new("."));
            if !folder.is_dir() {
                return Err(io::Error::other("its folder does not exist"));
            }
            // Unlike a plain temporary file, this gets the permissions of any new file.
            let made = tempfile::Builder::new()
                .prefix(".dedup-")
                .make_in(folder, |path| File::create_new(path));
            let (file, staged) = made.map_err(|error| io::Error::from(error.kind()))?.into_parts();
            all.push(staged.to_path_buf());
            old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
            Ok((file, Some((staged, target))))
        };
        let (file, staged) = open()
            .map_err(|error| Failure::input(format!("cannot write {}: {error}", name.display())))?;
        Ok(Self { name: name.into(), out: BufWriter::with_capacity(1 << 19, file), staged })
    }

    pub fn write(
        &mut self,
        content: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Stop> {
        content(&mut self.out).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Stop::ClosedPipe,
            _ => Failure::writing(&self.name, error).into(),
        })
    }

    pub(super) fn flush(&mut self) -> Result<(), Stop> {
        self.write(Write::flush)
    }

    /// The file that this will replace, if that is longer than what has been flushed.
    pub(super) fn longer_file(&self) -> Option<&Path> {
        let (staged, target) = self.staged.as_ref()?;
        (target.metadata().ok()?.len() > staged.metadata().ok()?.len()).then_some(&self.name)
    }

    /// Waits until the rows are safe: on the disk, or taken by the reader of a pipe.
    pub fn secure(&mut self) -> Result<(), Stop> {
        self.write(|out| {
            out.flush()?;
            match out.get_ref().metadata()? {
                metadata if metadata.is_file() => out.get_ref().sync_data(),
                #[cfg(unix)]
                metadata if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) => {
                    drained(out.get_ref())
                }
                _ => Ok(()),
            }
        })
    }

    /// Puts the file in its place. If `durably`, that outlasts a loss of power.
    pub fn commit(mut self, durably: bool) -> Result<(), Stop> {
        self.flush()?;
        let Some((staged, target)) = self.staged else { return Ok(()) };
        let _no_signal = STAGED.lock();
        staged.persist(&target).map_err(|error| Failure::writing(&self.name, error.error))?;
        // Not every system can sync a folder.
        if let Some(folder) = target.parent().filter(|_| durably) {
            _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

/// A write succeeds as soon as the pipe has room, so a reader such as `head` can leave rows unread
/// without any failing. One that reads nothing for a while may be waiting for us to exit.
#[cfg(unix)]
fn drained(pipe: &File) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    const PATIENCE_MS: u32 = 2000;
    let (mut before, mut idle) = (u64::MAX, 0);
    while let Ok(unread @ 1..) = rustix::io::ioctl_fionread(pipe)
        && idle < PATIENCE_MS
    {
        let mut watched = [PollFd::new(pipe, PollFlags::empty())];
        if poll(&mut watched, Some(&Timespec { tv_sec: 0, tv_nsec: 1_000_000 }))
            .is_ok_and(|ready| ready > 0)
        {
            return if rustix::io::ioctl_fionread(pipe) == Ok(0) {
                Ok(())
            } else {
                Err(io::ErrorKind::BrokenPipe.into())
            };
        }
        (idle, before) = (if unread < before { 0 } else { idle + 1 }, unread);
    }
    Ok(())
}
