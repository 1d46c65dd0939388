//! The part of a file's text that has been read and not yet handed out.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter};

use super::binary::known_format;
use super::{Bytes, Encoding, Source};
use crate::{BLOCK, Error, MAX_ROW};

pub struct Window {
    input: Bytes,
    pub encoding: Encoding,
    /// `buffer[..len]` has been read, and `buffer[..start]` has been handed out.
    buffer: Vec<u8>,
    start: usize,
    len: usize,
    pub is_at_end: bool,
    /// The bytes and the lines that came before `buffer`.
    bytes_before: u64,
    lines_before: u64,
    /// The byte by which lines are counted.
    pub line_end: u8,
    allows_nul: bool,
}

impl Window {
    pub fn open(source: &Source, allows_nul: bool) -> Result<Self, Error> {
        let (encoding, input) = Encoding::decode(source.read()?)?;
        Ok(Self {
            input,
            encoding,
            buffer: vec![0; BLOCK],
            start: 0,
            len: 0,
            is_at_end: false,
            bytes_before: 0,
            lines_before: 0,
            line_end: b'\n',
            allows_nul,
        })
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[self.start..self.len]
    }

    /// Where the text starts in the file.
    pub fn position(&self) -> u64 {
        self.bytes_before + self.start as u64
    }

    /// The number of the line that holds this byte of the text.
    pub fn line_at(&self, at: usize) -> u64 {
        let lines = memchr_iter(self.line_end, &self.buffer[..self.start + at]).count();
        self.lines_before + lines as u64 + 1
    }

    /// Hands out the first bytes of the text.
    pub fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        &self.buffer[self.start - count..self.start]
    }

    /// Reads until `find` gives an answer, the file ends, or the text is longer than any row.
    pub fn read_until<T>(&mut self, find: impl Fn(&[u8]) -> Option<T>) -> Result<Option<T>, Error> {
        loop {
            let found = find(self.text());
            if found.is_some() || self.is_at_end || self.text().len() > MAX_ROW {
                return Ok(found);
            }
            self.read_more()?;
        }
    }

    /// Reads what has arrived. Callers search the text again after each call, so a long text grows by half.
    pub fn read_more(&mut self) -> Result<(), Error> {
        self.lines_before = self.line_at(0) - 1;
        self.bytes_before = self.position();
        self.buffer.copy_within(self.start..self.len, 0);
        let pending = self.len - std::mem::take(&mut self.start);
        self.len = pending;
        let to_the_limit = (MAX_ROW + 1).saturating_sub(pending).max(1);
        let wanted = pending + if pending < BLOCK / 2 { 1 } else { to_the_limit.min(pending / 2) };
        if wanted > self.buffer.len() {
            self.buffer.resize(wanted + BLOCK / 2, 0);
        }
        while self.len < wanted && !self.is_at_end {
            let room = self.buffer.len().min(wanted.max(self.len + BLOCK));
            match self.input.read(&mut self.buffer[self.len..room]) {
                Ok(0) => self.is_at_end = true,
                Ok(count) => self.len += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::from(error).at_line(self.line_at(self.len))),
            }
        }
        self.check_is_text(pending)
    }

    /// Splitting a binary file at its line feeds would only garble it.
    fn check_is_text(&self, from: usize) -> Result<(), Error> {
        if let Some(format) = known_format(self.text()).filter(|_| self.position() == 0) {
            return Err(Error::new(format));
        }
        let nul = memchr(0, &self.text()[from..]).filter(|_| !self.allows_nul);
        let Some(nul) = nul else { return Ok(()) };
        let cause = "it holds a NUL byte, so it is not text, or is UTF-16 with no byte-order mark";
        Err(Error::new(cause).at_line(self.line_at(from + nul)).or_lines().or_option(
            "if it is a table all the same",
            "separator",
            "CHARACTER",
        ))
    }
}
