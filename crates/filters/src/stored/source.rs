//! Where a saved filter is read from: a stream, which is copied, or a slice, which is borrowed.

use std::io::{self, Read};

use super::head::{CHECKSUM_BYTES, HEAD_BYTES, Head};
use crate::LoadError;
use crate::table::{Table, View};

pub trait Source {
    type Table;

    fn head(&mut self) -> Result<Head, LoadError>;

    /// The table that follows the header.
    fn table(&mut self, head: &Head) -> Result<Self::Table, LoadError>;

    /// For a filter of several records: all that is still to be read, if the source is borrowed.
    fn rest(&self) -> Option<Self::Table> {
        None
    }
}

/// A filter that can be read, with its table in a `T`.
pub trait Open<T>: Sized {
    /// Reads what follows the header.
    fn open(head: &Head, source: &mut impl Source<Table = T>) -> Result<Self, LoadError>;

    fn next(source: &mut impl Source<Table = T>) -> Result<Self, LoadError> {
        Self::open(&source.head()?, source)
    }

    fn from_stream<R: Read>(input: R) -> Result<Self, LoadError>
    where
        Stream<R>: Source<Table = T>,
    {
        Self::next(&mut Stream { input, done: 0 })
    }
}

pub struct Stream<R> {
    input: R,
    done: u64,
}

impl<R: Read> Stream<R> {
    /// Reads until the buffer is full or the input ends, and returns the number of bytes read.
    fn fill(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.input.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.done += filled as u64;
        Ok(filled)
    }
}

impl<R: Read> Source for Stream<R> {
    type Table = Table;

    fn head(&mut self) -> Result<Head, LoadError> {
        let (mut bytes, before) = ([0; HEAD_BYTES], self.done);
        let present = self.fill(&mut bytes)?;
        Head::parse(&bytes[..present], before)
    }

    fn table(&mut self, head: &Head) -> Result<Table, LoadError> {
        let needed = head.len.saturating_add(self.done + CHECKSUM_BYTES as u64);
        let (mut table, mut checksum) = (Table::untouched(head.len), [0; CHECKSUM_BYTES]);
        match &mut table {
            Ok(table) => _ = (self.fill(table.bytes_mut())?, self.fill(&mut checksum)?),
            // The memory is to blame only if the input does have that many bytes.
            Err(_) => {
                self.done +=
                    io::copy(&mut (&mut self.input).take(needed - self.done), &mut io::sink())?
            }
        }
        if self.done < needed {
            return Err(LoadError::CutShort { found: self.done, needed });
        }
        let mut table = table.map_err(LoadError::Memory)?;
        head.verify(table.bytes_mut(), &checksum)?;
        Ok(table)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Slice<'a> {
    rest: &'a [u8],
    done: u64,
    verifies: bool,
}

impl<'a> Slice<'a> {
    pub(crate) fn new(bytes: &'a [u8], verifies: bool) -> Self {
        Self { rest: bytes, done: 0, verifies }
    }

    fn take(&mut self, count: u64) -> Result<&'a [u8], LoadError> {
        let parts = usize::try_from(count).ok().and_then(|count| self.rest.split_at_checked(count));
        let (taken, rest) = parts.ok_or_else(|| LoadError::CutShort {
            found: self.done + self.rest.len() as u64,
            needed: self.done.saturating_add(count),
        })?;
        (self.rest, self.done) = (rest, self.done + count);
        Ok(taken)
    }
}

impl<'a> Source for Slice<'a> {
    type Table = View<'a>;

    fn head(&mut self) -> Result<Head, LoadError> {
        let head = Head::parse(self.rest, self.done)?;
        self.take(HEAD_BYTES as u64).map(|_| head)
    }

    /// The checksum serves as the bytes that a view needs after its table.
    fn table(&mut self, head: &Head) -> Result<View<'a>, LoadError> {
        let bytes = self.take(head.len.saturating_add(CHECKSUM_BYTES as u64))?;
        if self.verifies {
            let (table, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
            head.verify(table, checksum)?;
        }
        Ok(View::new(bytes))
    }

    fn rest(&self) -> Option<View<'a>> {
        (self.rest.len() >= CHECKSUM_BYTES).then(|| View::new(self.rest))
    }
}
