//! Reads a file a block at a time, under all the readings that still fit it.

use std::rc::Rc;

use itertools::Itertools;
use memchr::memchr;

use crate::key::{Key, Rows};
use crate::scan::{Misfit, Scan};
use crate::text::Window;
use crate::{Encoding, Error, Goal, Options, Reading, Source, detect, settle};

/// How far a stream is read ahead, for a row that tells two readings apart.
const LOOK_AHEAD: usize = 1 << 20;

/// Hands out a file's rows, and their keys.
pub struct Reader<'a> {
    source: &'a Source,
    goal: Goal,
    window: Window,
    /// The readings that have agreed on every row so far, the best first. Never empty.
    scans: Vec<Scan>,
    /// The error of the discarded reading that came closest to fitting.
    misfit: Option<Misfit>,
    has_begun: bool,
    /// The rows that the best reading found, and a buffer for the rows of each rival.
    rows: Rows,
    rival_rows: Rows,
}

/// Some whole rows.
pub struct Block<'a> {
    /// In the first block, what stands before the rows: any byte-order mark, title and header.
    pub preamble: Option<&'a [u8]>,
    /// The rows, as they are written.
    pub text: &'a [u8],
    /// Where each row ends in the text, and what it is.
    pub rows: Vec<(usize, RowKind)>,
    /// The key of each row that has one.
    pub keys: Vec<&'a [u8]>,
    /// The best of the readings that have fitted so far.
    pub reading: &'a Reading,
    /// The file's encoding. If it is UTF-16, the block's text has been converted to UTF-8.
    pub encoding: Encoding,
    /// The offset in the file's decoded text at which this block ends.
    pub position: u64,
}

impl<'a> Block<'a> {
    /// Each row as it is written, and what it is.
    pub fn row_texts(&self) -> impl Iterator<Item = (&'a [u8], RowKind)> {
        let starts = [0].into_iter().chain(self.rows.iter().map(|(end, _)| *end));
        starts.zip(&self.rows).map(|(start, &(end, kind))| (&self.text[start..end], kind))
    }
}

/// What a row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// It has a key.
    Keyed,
    /// It is blank, or its key is empty.
    Keyless,
    /// It repeats the header, as in files that were joined.
    Header,
}

/// The readings that fit a text.
struct Round {
    /// The best reading, and the readings that find the same rows and keys.
    agreeing: Vec<Scan>,
    /// The other readings, each with the offset of the first row that it reads differently.
    differing: Vec<(Scan, usize)>,
}

impl<'a> Reader<'a> {
    /// Reads the first rows, to find the file's candidate readings.
    ///
    /// # Errors
    /// If the file is not text, or lacks the key's columns.
    pub fn open(source: &'a Source, options: &Options) -> Result<Self, Error> {
        let mut window = Window::open(source, options.allow_nul())?;
        let readings = detect::readings(&mut window, source.extension(), options)?;
        Ok(Self::new(source, window, readings))
    }

    /// Reads a file again, in the one way that an earlier reader ended with.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn again(source: &'a Source, reading: &Reading) -> Result<Self, Error> {
        let window = reading.reopen(source)?;
        Ok(Self::new(source, window, vec![reading.clone()]))
    }

    fn new(source: &'a Source, window: Window, readings: Vec<Reading>) -> Self {
        let mut scans = Vec::from_iter(readings.into_iter().map(Rc::new).map(Scan::new));
        scans.sort_by_key(Scan::rank);
        Self {
            source,
            goal: Goal::Keys,
            window,
            scans,
            misfit: None,
            has_begun: false,
            rows: Rows::default(),
            rival_rows: Rows::default(),
        }
    }

    /// Says what two readings must agree on, if both fit. By default that is every key.
    #[must_use]
    pub fn with_goal(self, goal: Goal) -> Self {
        Self { goal, ..self }
    }

    /// Has a cell spanned lines, in a file that neither its name nor the options call a table?
    pub fn has_joined_lines(&self) -> bool {
        let best = &self.scans[0];
        best.has_spanned_lines() && !best.reading.is_called_a_table
    }

    /// After the last block: the reading that the whole file fits, for [`again`](Self::again).
    pub fn into_reading(self) -> Reading {
        let is_checked = self.window.is_at_end && self.window.text().is_empty();
        Reading { is_checked, ..Reading::clone(&self.scans[0].reading) }
    }

    /// The rows that have arrived. Only the first block can have none, and only if the file has none.
    ///
    /// # Errors
    /// At a row that fits no reading, or on which two good readings disagree. Do not use the reader
    /// after that.
    pub fn next_block(&mut self) -> Result<Option<Block<'_>>, Error> {
        if !self.find_rows()? {
            return Ok(None);
        }
        let start = self.rows.start;
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let encoding = self.window.encoding;
        let position = self.window.position() + self.rows.end() as u64;
        let text = self.window.take(self.rows.end());
        let mut keys = Vec::with_capacity(self.rows.rows.len());
        let rows = self.rows.rows.iter().map(|(end, key)| {
            keys.extend(self.rows.bytes_of(key, text));
            let kind = match key {
                Key::None => RowKind::Keyless,
                Key::Header => RowKind::Header,
                Key::InText(_) | Key::Made(_) => RowKind::Keyed,
            };
            (end - start, kind)
        });
        let rows = rows.collect();
        let (preamble, text) = text.split_at(start);
        let preamble = is_first.then_some(preamble);
        let reading = &self.scans[0].reading;
        Ok(Some(Block { preamble, text, rows, keys, reading, encoding, position }))
    }

    /// Puts the next rows that the readings agree on into `rows`. Says whether there is a block.
    fn find_rows(&mut self) -> Result<bool, Error> {
        loop {
            let Round { agreeing, mut differing } = self.scan_with_all()?;
            if self.rows.rows.is_empty() && !self.window.is_at_end {
                self.window.read_more()?;
                continue;
            }
            let best = &agreeing[0];
            // The leader may be only a rival. If no usable reading agrees with it, every other counts
            // as a tie.
            let usable =
                agreeing.iter().filter(|scan| !scan.reading.is_only_a_rival).map(Scan::rank).min();
            let is_as_good = |other: &Scan| usable.is_none_or(|rank| other.rank() <= rank);
            differing.retain(|(other, _)| !other.reading.is_only_a_rival || is_as_good(other));
            let tie = differing.iter().find(|(other, _)| is_as_good(other));
            if !differing.is_empty() && self.source.can_be_read_again() {
                let winner = settle::winner(self.source, &self.scans, self.goal)?;
                self.scans = vec![self.scans.swap_remove(winner)];
            } else if let Some((other, at)) = tie {
                if self.window.is_at_end || self.window.text().len() >= LOOK_AHEAD {
                    let doubt = settle::doubt(&best.reading, &other.reading);
                    return Err(doubt.at_line(self.window.line_at(*at)));
                }
                self.window.read_more()?;
            } else {
                // A stream continues with the best reading. If that fails later, the others cannot take over.
                self.scans = agreeing;
                return Ok(!self.rows.rows.is_empty() || !self.has_begun);
            }
        }
    }

    /// Checks the window's text against each reading, and discards the readings that it does not fit.
    fn scan_with_all(&mut self) -> Result<Round, Error> {
        let (round, best) = self.scan_led_by_first()?;
        if best == 0 {
            return Ok(round);
        }
        // These rows show another reading to be better, so scan them again with that one in the lead.
        self.scans[..=best].rotate_right(1);
        Ok(self.scan_led_by_first()?.0)
    }

    /// Scans with the first reading in the lead. Also returns the index of the reading that now ranks best.
    fn scan_led_by_first(&mut self) -> Result<(Round, usize), Error> {
        let mut lead = self.scans[0].clone();
        while let Err(misfit) = lead.read(&self.window, self.window.text().len(), &mut self.rows) {
            self.give_up(0, misfit)?;
            lead = self.scans[0].clone();
        }
        let len = self.rows.end();
        let has_quotes = self.scans.len() > 1 && memchr(b'"', &self.window.text()[..len]).is_some();
        let mut ranks = vec![lead.rank()];
        let mut round = Round { agreeing: vec![lead], differing: Vec::new() };
        while let Some(mut rival) = self.scans.get(ranks.len()).cloned() {
            let text = &self.window.text()[..len];
            let difference =
                match rival.follow(&self.scans[0], &round.agreeing[0], text, has_quotes) {
                    true => Ok(None),
                    false => rival
                        .read(&self.window, len, &mut self.rival_rows)
                        .map(|()| self.rows.first_difference(&self.rival_rows)),
                };
            ranks.extend(difference.is_ok().then(|| rival.rank()));
            match difference {
                Ok(None) => round.agreeing.push(rival),
                Ok(Some(at)) => round.differing.push((rival, at)),
                Err(misfit) => self.give_up(ranks.len(), misfit)?,
            }
        }
        Ok((round, ranks.iter().position_min().unwrap_or(0)))
    }

    /// Discards the reading at `position`. Fails if no usable reading would be left.
    fn give_up(&mut self, position: usize, misfit: Misfit) -> Result<(), Error> {
        let nearest = Misfit::nearer(self.misfit.take(), misfit);

        let mut others = self.scans.iter().enumerate().filter(|(other, _)| *other != position);
        if others.all(|(_, scan)| scan.reading.is_only_a_rival) {
            return Err(nearest.error);
        }
        self.scans.remove(position);
        self.misfit = Some(nearest);
        Ok(())
    }
}
