//! The file or the stream that rows come from.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use indicatif::ProgressBar;

use crate::failure::{Failure, Result};

pub struct Input {
    name: String,
    file: File,
    /// For a regular file: where to start, and its length from there when it was opened. Rows that
    /// are added later are not read, which may be our own output.
    extent: Option<(u64, u64)>,
    /// The copy of a stream.
    spool: Option<File>,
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
        Ok(Self { name: name.display().to_string(), file, extent, spool: None, progress })
    }

    pub fn len(&self) -> Option<u64> {
        self.extent.map(|(_, len)| len)
    }

    pub fn fault(&self, cause: String) -> Failure {
        match cause.split_once(SPOOL_FAILED) {
            Some((_, error)) => Failure::at_run_time(format!("{SPOOL_FAILED}{error}"))
                .help("set TMPDIR to a folder with room, or give the input as a file"),
            None if cause.contains("a quote") => Failure::reading(Path::new(&self.name), cause)
                .help("if quotes are ordinary characters in this file, add --no-quotes"),
            None if cause.starts_with("its separator") => {
                Failure::reading(Path::new(&self.name), cause).help("give it with --separator")
            }
            None => Failure::reading(Path::new(&self.name), cause),
        }
    }

    /// Has a stream copied to a temporary file as it is read, so that it can be read again.
    pub fn keep_a_copy(&mut self) -> Result<()> {
        if self.extent.is_none() {
            self.spool = Some(
                tempfile::tempfile()
                    .map_err(|error| self.fault(format!("{SPOOL_FAILED}{error}")))?,
            );
        }
        Ok(())
    }

    pub fn read(&self) -> impl Read {
        self.progress
            .wrap_read(Tee(&self.file, self.spool.as_ref()).take(self.len().unwrap_or(u64::MAX)))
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

const SPOOL_FAILED: &str = "cannot copy the input to a temporary file: ";

/// Reads the first file, and writes what it read to the second.
struct Tee<'a>(&'a File, Option<&'a File>);

impl Read for Tee<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if let Some(mut copy) = self.1 {
            copy.write_all(&buffer[..count])
                .map_err(|error| io::Error::other(format!("{SPOOL_FAILED}{error}")))?;
        }
        Ok(count)
    }
}
