//! Where rows go: a stream, or a file that is replaced whole or not at all.

#[cfg(unix)]
mod ownership;
#[cfg(unix)]
mod pipe;
mod staged;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use staged::Staged;
pub use staged::{remove_staged_files, target};

use crate::{Error, Observer, Result};

pub struct Output {
    name: PathBuf,
    file: File,
    out: BufWriter<Encoder>,
    /// Set if `file` is to replace another.
    staged: Option<Staged>,
}

pub enum Encoder {
    Plain(File),
    Gzip(GzEncoder<File>),
    Zstd(zstd::Encoder<'static, File>),
}

impl Output {
    pub fn standard() -> Result<Self> {
        let file = same_file::Handle::stdout().and_then(|handle| handle.as_file().try_clone());
        Self::new(Path::new("standard output"), file.map(|file| (file, None)), "")
    }

    /// Opens an output for rows, which is compressed if its name ends in `.gz` or `.zst`.
    pub fn for_rows(path: &Path) -> Result<Self> {
        Self::new(
            path,
            open(path),
            &path.extension().unwrap_or_default().to_string_lossy().to_lowercase(),
        )
    }

    pub fn for_bytes(path: &Path) -> Result<Self> {
        Self::new(path, open(path), "")
    }

    fn new(
        name: &Path,
        opened: io::Result<(File, Option<Staged>)>,
        extension: &str,
    ) -> Result<Self> {
        let output = opened.and_then(|(file, staged)| {
            let out =
                BufWriter::with_capacity(1 << 19, Encoder::new(file.try_clone()?, extension)?);
            Ok(Self { name: name.into(), file, out, staged })
        });
        output.map_err(|error| Error::refused(format!("cannot write {}: {error}", name.display())))
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    #[inline]
    pub fn write(
        &mut self,
        content: impl FnOnce(&mut BufWriter<Encoder>) -> io::Result<()>,
    ) -> Result<()> {
        content(&mut self.out).map_err(|error| self.explain(error))
    }

    #[cold]
    fn explain(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Error::ClosedPipe(self.name.display().to_string()),
            _ => Error::writing(&self.name, error),
        }
    }

    /// Flushes the output unless it is a staged file, since a stream's reader may be waiting.
    pub fn flush_stream(&mut self) -> Result<()> {
        if self.staged.is_some() { Ok(()) } else { self.write(Write::flush) }
    }

    /// Flushes the output and ends any compressed stream. Call it after the last write.
    pub fn finish(&mut self) -> Result<()> {
        self.write(|out| {
            out.flush()?;
            match out.get_mut() {
                Encoder::Plain(_) => Ok(()),
                Encoder::Gzip(encoder) => encoder.try_finish(),
                Encoder::Zstd(encoder) => encoder.do_finish(),
            }
        })
    }

    /// If the output is standard output appended to a file (a shell's `>>`), that file's last byte so far.
    pub fn last_byte_before_ours(&self) -> Option<u8> {
        let is_added_to = self.staged.is_none() && self.file.metadata().ok()?.is_file();
        let mut earlier = File::open(is_added_to.then_some("/dev/stdout")?).ok()?;
        same_file::Handle::from_file(self.file.try_clone().ok()?)
            .ok()
            .filter(|ours| same_file::Handle::stdout().is_ok_and(|standard| standard == *ours))?;
        let mut last = [0; 2];
        let count = earlier.metadata().ok()?.len().min(2) as usize;
        earlier.seek(SeekFrom::End(-(count as i64))).ok()?;
        earlier.read_exact(&mut last[..count]).ok()?;
        // In UTF-16, a NUL stands beside the line end.
        last.into_iter().rfind(|&byte| byte != 0)
    }

    /// Would the output replace a longer file? Call this after `finish`.
    pub fn replaces_a_longer_file(&self) -> bool {
        let len =
            |metadata: io::Result<fs::Metadata>| metadata.map_or(0, |metadata| metadata.len());
        self.staged.is_some() && len(self.name.metadata()) > len(self.file.metadata())
    }

    /// Waits until a finished output is safe: on the disk, or taken by the reader of a pipe.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn secure(&mut self, observer: &dyn Observer) -> Result<()> {
        let result = self.file.metadata().and_then(|metadata| match metadata.file_type() {
            kind if kind.is_file() => self.file.sync_data(),
            #[cfg(unix)]
            kind if std::os::unix::fs::FileTypeExt::is_fifo(&kind) => {
                let name = self.name.display();
                let notice = || {
                    observer.notice(&format!("waiting for the reader of {name} to take its rows"))
                };
                pipe::wait_until_read(&self.file, pipe::PATIENCE, notice)
            }
            _ => Ok(()),
        });
        result.map_err(|error| self.explain(error))
    }

    /// Moves a finished file into place. With `durably`, the move survives a power loss.
    pub fn commit(self, durably: bool) -> Result<()> {
        let result = self.staged.map_or(Ok(()), |staged| staged.commit(&self.file, durably));
        result.map_err(|error| Error::writing(&self.name, error))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<Staged>)> {
    let is_descriptor = path.starts_with("/dev/fd") || path.parent() == Some(Path::new("/dev"));
    match path.metadata() {
        // A device, a pipe or a descriptor such as /dev/stdout is not ours to replace.
        Ok(old) if !old.is_file() || is_descriptor => {
            Ok((File::options().append(true).open(path)?, None))
        }
        Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => Staged::create(path).map(|(file, staged)| (file, Some(staged))),
    }
}

impl Encoder {
    fn new(file: File, extension: &str) -> io::Result<Self> {
        Ok(match extension {
            "gz" => Self::Gzip(GzEncoder::new(file, flate2::Compression::default())),
            "zst" | "zstd" => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
            _ => Self::Plain(file),
        })
    }

    fn as_write(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(file) => file,
            Self::Gzip(encoder) => encoder,
            Self::Zstd(encoder) => encoder,
        }
    }
}

impl Write for Encoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.as_write().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.as_write().flush()
    }
}
