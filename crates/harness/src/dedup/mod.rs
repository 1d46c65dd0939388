//! Keeps the first row for each key: exactly, or in one pass and fixed memory.

mod approximate;
mod exact;
mod input;
mod key_set;
mod output;
mod place;
mod state;

use std::fmt;
use std::io::Read;

pub use approximate::{Approximate, Size};
pub use exact::exact;
pub use input::Input;
pub use output::{Output, remove_staged_files};
pub use place::Place;
pub use state::StateFile;

use crate::failure::Failure;
use crate::rows::{Block, Encoding, Reader};

/// Why rows stopped being copied.
pub enum Stop {
    /// The reader of the output has seen enough.
    ClosedPipe,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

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

/// Sends each row to where it belongs.
pub struct Sorter {
    pub kept: Output,
    pub dropped: Option<Output>,
    pub tally: Tally,
    encoding: Encoding,
}

impl Sorter {
    pub fn new(kept: Output, dropped: Option<Output>) -> Self {
        Self { kept, dropped, tally: Tally::default(), encoding: Encoding::Bytes }
    }

    /// Both outputs get the header, so that each is a table like the input.
    fn begin(&mut self, reader: &Reader<impl Read>) -> Result<(), Stop> {
        (self.encoding, self.tally.above) = (reader.encoding(), reader.rows_above());
        [true, false].into_iter().try_for_each(|is_kept| self.write(is_kept, reader.preamble()))
    }

    fn write(&mut self, is_kept: bool, rows: &[u8]) -> Result<(), Stop> {
        let out = if is_kept { Some(&mut self.kept) } else { self.dropped.as_mut() };
        out.map_or(Ok(()), |out| out.write(|out| self.encoding.write(rows, out)))
    }

    /// Writes the block's rows, as far as `new` says of their keys whether they are new.
    fn sort(&mut self, block: &Block<'_>, new: &[bool]) -> Result<(), Stop> {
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
        [&mut self.kept].into_iter().chain(&mut self.dropped).try_for_each(Output::flush)
    }
}
