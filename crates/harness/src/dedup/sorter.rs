//! Sends each row to the kept or the dropped ones, and counts them.

use std::fmt;
use std::io::Read;

use super::{Output, Stop};
use crate::rows::{Block, Encoding, Reader};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// With those that have no key, and without the header.
    pub kept: u64,
    pub dropped: u64,
    pub keyless: u64,
    /// The title and the header.
    pub above: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kept, dropped, keyless, above } = *self;
        write!(f, "{} rows read, {kept} kept, {dropped} dropped", kept + dropped)?;
        if keyless > 0 {
            write!(f, "; {keyless} of the kept are blank or have an empty key")?;
        }
        if above > 1 {
            write!(f, "; the first {above} rows passed through as title and header")?;
        }
        Ok(())
    }
}

pub struct Sorter {
    pub kept: Output,
    pub dropped: Option<Output>,
    pub tally: Tally,
    encoding: Encoding,
    /// The dropped and the kept rows, while they are held back.
    held: Option<[Vec<u8>; 2]>,
}

impl Sorter {
    pub fn new(kept: Output, dropped: Option<Output>) -> Self {
        Self { kept, dropped, tally: Tally::default(), encoding: Encoding::Bytes, held: None }
    }

    /// Both outputs get the header, so that each is a table like the input.
    pub(super) fn begin(&mut self, reader: &Reader<impl Read>) -> Result<(), Stop> {
        (self.encoding, self.tally.above) = (reader.encoding(), reader.rows_above());
        [true, false].into_iter().try_for_each(|is_kept| self.write(is_kept, reader.preamble()))
    }

    /// Keeps rows in memory until they are released or forgotten.
    pub(super) fn hold_back(&mut self) {
        self.held = Some(Default::default());
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.held.iter().flatten().map(Vec::len).sum()
    }

    pub(super) fn forget(&mut self) {
        (self.held, self.tally) = (None, Tally::default());
    }

    pub(super) fn release(&mut self) -> Result<(), Stop> {
        let [dropped, kept] = self.held.take().unwrap_or_default();
        self.write(true, &kept)?;
        self.write(false, &dropped)?;
        self.flush()
    }

    fn write(&mut self, is_kept: bool, rows: &[u8]) -> Result<(), Stop> {
        let out = if is_kept { Some(&mut self.kept) } else { self.dropped.as_mut() };
        match (out, &mut self.held) {
            (None, _) => {}
            (Some(_), Some(held)) => held[usize::from(is_kept)].extend_from_slice(rows),
            (Some(out), None) => out.write(|out| self.encoding.write(rows, out))?,
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Stop> {
        [&mut self.kept].into_iter().chain(&mut self.dropped).try_for_each(Output::flush)
    }

    /// Writes the block's rows, as far as `new` says of their keys whether they are new.
    pub(super) fn sort(&mut self, block: &Block<'_>, new: &[bool]) -> Result<(), Stop> {
        // Neighbours that go the same way are written together.
        let (mut new, mut run, mut is_kept) = (new.iter(), 0..0, true);
        for &(end, has_key) in &block.rows {
            let Some(&keeps) = (if has_key { new.next() } else { Some(&true) }) else { break };
            if keeps != is_kept {
                self.write(is_kept, &block.text[run.clone()])?;
                (run.start, is_kept) = (run.end, keeps);
            }
            run.end = end;
            self.tally.kept += u64::from(keeps);
            self.tally.dropped += u64::from(!keeps);
            self.tally.keyless += u64::from(!has_key);
        }
        self.write(is_kept, &block.text[run])?;
        // The next block may be long in coming.
        self.flush()
    }
}
