//! The file or the stream that rows come from.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use indicatif::ProgressBar;

use crate::failure::{Failure, Result};
use crate::rows::{Doubt, Unreadable};

pub struct Input {
    name: String,
    file: File,
    /// For a regular file: where to start, and its length from there when it was opened. Rows that
    /// are added later are not read, which may be our own output.
    extent: Option<(u64, u64)>,
    /// The copy of a stream.
    spool: Option<File>,
    spool_error: OnceCell<io::Error>,
    pub progress: ProgressBar,
}

impl Input {
    /// With no path, standard input.
    pub fn open(path: Option<&Path>, progress: ProgressBar) -> Result<Self> {
        let name = path.unwrap_or(Path::new("standard input"));
        let open = || {
            let mut file =
                path.map_or_else(|| same_file::Handle::stdin()?.as_file().try_clone(), File::open)?;
            // Files of the kernel's own, such as those in /proc, claim to be empty.
            let extent = match file.metadata()? {
                metadata if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                metadata if metadata.is_file() && metadata.len() > 0 => {
                    let start = file.stream_position()?;
                    Some((start, metadata.len().saturating_sub(start)))
                }
                _ => None,
            };
            Ok((file, extent))
        };
        let (file, extent) = open().map_err(|error: io::Error| Failure::reading(name, error))?;
        Ok(Self {
            name: name.display().to_string(),
            file,
            extent,
            spool: None,
            spool_error: OnceCell::new(),
            progress,
        })
    }

    pub fn len(&self) -> Option<u64> {
        self.extent.map(|(_, len)| len)
    }

    pub fn fault(&self, cause: impl Into<Unreadable>) -> Failure {
        let cause = cause.into();
        let failure = Failure::reading(Path::new(&self.name), &cause);
        match (self.spool_error.get(), cause.doubt) {
            (Some(error), _) => spool_failure(error),
            (_, Some(Doubt::Quotes)) => {
                failure.help("if quotes are ordinary characters in this file, add --no-quotes")
            }
            (_, Some(Doubt::Separator)) => failure.help("give it with --separator"),
            (None, None) => failure,
        }
    }

    /// Has a stream copied to a temporary file as it is read, so that it can be read again.
    pub fn keep_a_copy(&mut self) -> Result<()> {
        if self.extent.is_none() {
            self.spool = Some(tempfile::tempfile().map_err(|error| spool_failure(&error))?);
        }
        Ok(())
    }

    pub fn read(&self) -> impl Read {
        self.progress.wrap_read(Tee(self).take(self.len().unwrap_or(u64::MAX)))
    }

    /// Goes back to the start, after all has been read.
    pub fn rewind(&mut self) -> Result<()> {
        if let Some(spool) = self.spool.take() {
            self.extent = Some((0, self.progress.position()));
            self.file = spool;
        }
        let (start, len) = self.extent.unwrap_or_default();
        self.progress.set_length(2 * len);
        self.file
            .seek(SeekFrom::Start(start))
            .map(drop)
            .map_err(|error| self.fault(error.to_string()))
    }
}

fn spool_failure(error: &io::Error) -> Failure {
    Failure::at_run_time(format!("cannot copy the input to a temporary file: {error}"))
        .help("set TMPDIR to a folder with room, or give the input as a file")
}

/// Reads the input, and adds what it read to any copy.
struct Tee<'a>(&'a Input);

impl Read for Tee<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Input { file, spool, spool_error, .. } = self.0;
        let count = (&*file).read(buffer)?;
        if let Some(mut copy) = spool.as_ref() {
            copy.write_all(&buffer[..count])
                .map_err(|error| spool_error.get_or_init(|| error).kind())?;
        }
        Ok(count)
    }
}
