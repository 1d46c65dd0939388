//! The file or the stream that rows come from, and how to read it more than once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Bytes;
use super::compression::{decompressed, is_compressed};
use crate::Error;

pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv"];
pub const JSON_EXTENSIONS: &[&str] = &["json", "jsonl", "ndjson"];
const COMPRESSED_EXTENSIONS: [&str; 3] = ["gz", "zst", "zstd"];

/// Does the name say that the file's rows have fields?
pub fn is_named_as_a_table(path: &Path) -> bool {
    [TABLE_EXTENSIONS, JSON_EXTENSIONS].concat().contains(&&*extension(path).0)
}

/// A name's extension in lower case, from before any `.gz` or `.zst`, and whether it has one of those.
fn extension(path: &Path) -> (String, bool) {
    let last =
        |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    match COMPRESSED_EXTENSIONS.contains(&&*last(path)) {
        true => (last(&path.with_extension("")), true),
        false => (last(path), false),
    }
}

/// A file or a stream, which may be compressed with gzip or zstd.
pub struct Source {
    name: String,
    /// In lower case, and from before any `.gz` or `.zst`.
    extension: String,
    origin: Origin,
}

enum Origin {
    /// Only `len` bytes are read. Any that are added later may be our own output.
    File {
        place: Place,
        len: u64,
        is_compressed: bool,
    },
    /// Whoever reads it takes it.
    Stream(Mutex<Option<Bytes>>),
    Copied(Arc<Mutex<Copy>>),
}

enum Place {
    /// It is open only while it is read, since there may be thousands.
    Path(PathBuf),
    /// Standard input, from `start` on.
    Open { file: Arc<Mutex<File>>, start: u64 },
}

/// A stream, and a temporary file with as much of it as has been read.
struct Copy {
    stream: Bytes,
    file: File,
    len: u64,
    /// Is this the last time that the copy is read? What has been read is then freed.
    is_last_pass: bool,
}

impl Source {
    /// Opens a file, a named pipe or a device.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (extension, is_named_compressed) = extension(path);
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if is_named_compressed && metadata.is_file() && metadata.len() < 4 {
            return Err(Error::new("it is cut short: no compressed file is that small"));
        }
        Ok(Self { extension, ..Self::of_file(path.display().to_string(), file, Some(path))? })
    }

    /// A file that is open already, such as standard input, from where it stands.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn handle(name: &str, file: File) -> Result<Self, Error> {
        Self::of_file(name.into(), file, None)
    }

    /// Bytes that can be read only once.
    pub fn stream(name: &str, bytes: impl Read + Send + 'static) -> Self {
        let origin = Origin::Stream(Mutex::new(Some(Box::new(bytes))));
        Self { name: name.into(), extension: String::new(), origin }
    }

    fn of_file(name: String, mut file: File, path: Option<&Path>) -> Result<Self, Error> {
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
        }
        // The kernel's own files, such as those in /proc, claim to be empty.
        if !metadata.is_file() || metadata.len() == 0 {
            return Ok(Self::stream(&name, file));
        }
        let start = file.stream_position()?;
        let len = metadata.len().saturating_sub(start);
        let place = match path {
            Some(path) => Place::Path(path.into()),
            None => Place::Open { file: Arc::new(Mutex::new(file)), start },
        };
        let (is_compressed, _) = is_compressed(place.read(len)?)?;
        let origin = Origin::File { place, len, is_compressed };
        Ok(Self { name, extension: String::new(), origin })
    }

    /// Copies a stream to a temporary file as it is read, so that it can be read again. With
    /// `also_compressed`, a compressed file is copied too, so that it is decompressed only once.
    ///
    /// # Errors
    /// If no temporary file can be made.
    pub fn keep_a_copy(&mut self, also_compressed: bool) -> Result<(), Error> {
        let is_compressed = matches!(self.origin, Origin::File { is_compressed: true, .. });
        if !self.can_be_read_again() || (is_compressed && also_compressed) {
            let file = tempfile::tempfile().map_err(in_copy)?;
            let copy = Copy { stream: self.read()?, file, len: 0, is_last_pass: false };
            self.origin = Origin::Copied(Arc::new(Mutex::new(copy)));
        }
        Ok(())
    }

    /// Says that it will be read only once more, so that its copy can shrink as the output grows.
    pub fn before_last_pass(&self) {
        if let Origin::Copied(copy) = &self.origin {
            lock(copy).is_last_pass = true;
        }
    }

    /// What to call it in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Is it a regular file, or a stream with a copy?
    pub fn can_be_read_again(&self) -> bool {
        !matches!(self.origin, Origin::Stream(_))
    }

    /// The bytes of its text, if that is known before it is read.
    pub fn known_len(&self) -> Option<u64> {
        match self.origin {
            Origin::File { len, is_compressed: false, .. } => Some(len),
            _ => None,
        }
    }

    pub(crate) fn extension(&self) -> &str {
        &self.extension
    }

    /// Its bytes from the start, decompressed.
    pub(super) fn read(&self) -> io::Result<Bytes> {
        match &self.origin {
            Origin::File { place, len, .. } => decompressed(place.read(*len)?),
            Origin::Stream(stream) => {
                decompressed(lock(stream).take().ok_or_else(|| io::Error::other("it was read"))?)
            }
            Origin::Copied(copy) => Ok(Box::new(At { shared: copy.clone(), position: 0 })),
        }
    }
}

impl Place {
    fn read(&self, len: u64) -> io::Result<Bytes> {
        Ok(match self {
            Self::Path(path) => Box::new(File::open(path)?.take(len)),
            Self::Open { file, start } => {
                Box::new(At { shared: file.clone(), position: *start }.take(len))
            }
        })
    }
}

/// One of several readers of the same bytes.
struct At<T> {
    shared: Arc<Mutex<T>>,
    position: u64,
}

trait ReadAt {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

impl<T: ReadAt> Read for At<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = lock(&self.shared).read_at(self.position, buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl ReadAt for File {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.seek(SeekFrom::Start(position))?;
        self.read(buffer)
    }
}

impl ReadAt for Copy {
    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if position < self.len {
            let count = self.file.read_at(position, buffer)?;
            if self.is_last_pass {
                free(&self.file, position..position + count as u64);
            }
            return Ok(count);
        }
        let count = self.stream.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            // A terminal would wait for more if it were asked again.
            self.stream = Box::new(io::empty());
        }
        let end = self.file.seek(SeekFrom::End(0));
        end.and_then(|_| self.file.write_all(&buffer[..count])).map_err(in_copy)?;
        self.len += count as u64;
        Ok(count)
    }
}

/// Gives back the room of each piece of the file that ends in the range, where the system can.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn free(file: &File, read: Range<u64>) {
    const PIECE: u64 = 4 << 20;
    let [start, end] = [read.start, read.end].map(|at| at - at % PIECE);
    #[cfg(target_os = "linux")]
    if start < end {
        use rustix::fs::{FallocateFlags, fallocate};
        _ = fallocate(
            file,
            FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE,
            start,
            end - start,
        );
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn in_copy(error: io::Error) -> io::Error {
    let mut error = Error::new(error.to_string());
    error.is_in_copy = true;
    io::Error::other(error)
}
