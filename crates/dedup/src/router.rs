//! Sends each row to the output for kept rows or the one for dropped rows, and counts them.

use std::path::Path;

use filterbench_rows::{BOM, Block, Encoding, Options, Reader, RowKind, Source};

use crate::output::Output;
use crate::{Error, Result};

/// How many bytes of an existing file of dropped rows are kept in memory, to compare its header.
const HEADER_ROOM: usize = 1 << 20;

/// What became of the rows.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The rows kept, including rows with no key but not the header.
    pub kept: u64,
    /// The rows dropped, including repeated headers.
    pub dropped: u64,
    /// Blank rows, and those with an empty key.
    pub keyless: u64,
    /// Rows that repeated the header.
    pub repeated_headers: u64,
    /// The lines that passed through above the first header, or above the first row if there is none.
    pub title_lines: u64,
    /// The later files whose title and header were left out.
    pub later_headers: u64,
}

pub struct Router {
    kept: Sink,
    dropped: Option<Sink>,
    pub tally: Tally,
    /// Did the user say how many lines stand above each file's table?
    skips_lines: bool,
    has_preamble: bool,
    has_header: bool,
    ends_every_line: bool,
    /// When adding to an existing file of dropped rows: the start of its text, and its encoding.
    earlier_dropped: Option<(Vec<u8>, Encoding)>,
}

/// An output, and how the rows in it end.
struct Sink {
    output: Output,
    /// The rows, while they are held back.
    held: Option<Vec<u8>>,
    style: Style,
    /// The last byte so far, including held rows, and the last byte from before rows were held back.
    last_byte: Option<u8>,
    last_byte_written: Option<u8>,
}

#[derive(Clone, Copy)]
struct Style {
    encoding: Encoding,
    line_end: &'static [u8],
}

impl Router {
    pub fn new(kept: Output, dropped: Option<Output>, skips_lines: bool) -> Self {
        Self {
            kept: Sink::new(kept),
            dropped: dropped.map(Sink::new),
            tally: Tally::default(),
            skips_lines,
            has_preamble: false,
            has_header: false,
            ends_every_line: false,
            earlier_dropped: None,
        }
    }

    fn sinks(&mut self) -> impl Iterator<Item = &mut Sink> {
        [&mut self.kept].into_iter().chain(&mut self.dropped)
    }

    /// For outputs that will be concatenated: adds any missing line end, both after this run's last
    /// row and after text that is already in the output.
    pub fn end_every_line(&mut self) {
        self.ends_every_line = true;
        for sink in self.sinks().filter(|sink| sink.last_byte.is_none()) {
            sink.last_byte = sink.output.last_byte_before_ours();
        }
    }

    /// Copies the rows now in `path` to the dropped output. If there are any, returns a remark for the user.
    pub fn keep_earlier_dropped_rows(&mut self, path: &Path) -> Result<Option<String>> {
        let has_text = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        let Some(sink) = self.dropped.as_mut().filter(|_| has_text) else { return Ok(None) };
        let unreadable = |cause| Error::unreadable(path.display(), cause);
        let source = Source::open(path).map_err(unreadable)?;
        let as_lines = Options { lines: true, ..Options::default() };
        let mut reader = Reader::open(&source, &as_lines).map_err(unreadable)?;
        let mut start = Vec::new();
        while let Some(block) = reader.next_block().map_err(unreadable)? {
            sink.style.encoding = block.encoding;
            for text in [block.preamble.unwrap_or_default(), block.text] {
                start.extend(text.iter().take(HEADER_ROOM - start.len()));
                sink.write_as_it_is(text)?;
            }
        }
        self.earlier_dropped =
            Some((start, sink.style.encoding)).filter(|(start, _)| !start.is_empty());
        Ok(Some(format!(
            "{} keeps the rows that it had, since the input no longer has them",
            path.display()
        )))
    }

    /// Keeps rows in memory until they are released or forgotten.
    pub fn hold_back(&mut self) {
        for sink in self.sinks() {
            (sink.held, sink.last_byte_written) = (Some(Vec::new()), sink.last_byte);
        }
    }

    pub fn held_bytes(&mut self) -> usize {
        self.sinks().flat_map(|sink| &sink.held).map(Vec::len).sum()
    }

    /// Discards the held rows, resets the counts, and stops holding rows back.
    pub fn forget(&mut self) {
        (self.tally, self.has_preamble, self.has_header) = (Tally::default(), false, false);
        for sink in self.sinks() {
            (sink.held, sink.last_byte) = (None, sink.last_byte_written);
        }
    }

    /// Writes the block's rows. `new` has a flag for each keyed row, and writing stops where the
    /// flags run out.
    pub fn route(&mut self, block: &Block<'_>, new: &[bool]) -> Result<()> {
        if let Some(preamble) = block.preamble {
            self.begin_file(preamble, block)?;
        }
        let mut new = new.iter();
        // Consecutive rows for the same output are written together.
        let (mut run, mut is_run_kept) = (0..0, true);
        for &(end, kind) in &block.rows {
            let is_kept = match kind {
                RowKind::Keyed => new.next().copied(),
                RowKind::Keyless => Some(true),
                RowKind::Header => Some(false),
            };
            let Some(is_kept) = is_kept else { break };
            if is_kept != is_run_kept {
                self.write(is_run_kept, &block.text[run.clone()])?;
                (run.start, is_run_kept) = (run.end, is_kept);
            }
            run.end = end;
            self.tally.kept += u64::from(is_kept);
            self.tally.dropped += u64::from(!is_kept);
            self.tally.keyless += u64::from(kind == RowKind::Keyless);
            self.tally.repeated_headers += u64::from(kind == RowKind::Header);
        }
        self.write(is_run_kept, &block.text[run])?;
        // Flush now, since the next block may not arrive for a long time.
        self.sinks().try_for_each(|sink| sink.output.flush_stream())
    }

    #[inline]
    fn write(&mut self, is_kept: bool, rows: &[u8]) -> Result<()> {
        let sink = if is_kept { Some(&mut self.kept) } else { self.dropped.as_mut() };
        sink.map_or(Ok(()), |sink| sink.write(rows))
    }

    /// Both outputs get the first file's title and header, so that each is a table like the input.
    fn begin_file(&mut self, preamble: &[u8], block: &Block<'_>) -> Result<()> {
        let has_header = block.reading.header().is_some();
        let without_mark = preamble.strip_prefix(BOM).unwrap_or(preamble);
        if without_mark.is_empty()
            && block.rows.is_empty()
            && (self.has_preamble || preamble.is_empty())
        {
            return Ok(());
        }
        if self.has_preamble && (self.has_header || !has_header) {
            // Without a header, lines that looked like a title may be data rows.
            let is_left_out = has_header || self.skips_lines;
            self.tally.later_headers += u64::from(is_left_out);
            return if is_left_out { Ok(()) } else { self.kept.write(without_mark) };
        }
        let preamble = if self.has_preamble { without_mark } else { preamble };
        (self.has_preamble, self.has_header) = (true, has_header);
        self.tally.title_lines = block.reading.title_lines();
        let style = Style::of(preamble, block);
        self.sinks().for_each(|sink| sink.style = style);
        self.kept.write(preamble)?;
        match (&mut self.dropped, &self.earlier_dropped) {
            (Some(sink), Some((start, encoding)))
                if !start.starts_with(preamble.trim_ascii_end()) || *encoding != style.encoding =>
            {
                let name = sink.output.name().display();
                Err(Error::refused(format!(
                    "{name} has rows under another header, which may be nowhere else"
                ))
                .help("move it away, or name another file with --dropped"))
            }
            (Some(sink), None) => sink.write(preamble),
            _ => Ok(()),
        }
    }

    /// Writes what is held back and ends the outputs, which are then ready to be put in their places.
    pub fn finish(mut self) -> Result<(Tally, Output, Option<Output>)> {
        let ends_every_line = self.ends_every_line;
        for sink in self.sinks() {
            if let Some(held) = sink.held.take() {
                sink.write_as_it_is(&held)?;
            }
            if ends_every_line {
                sink.end_line()?;
            }
            sink.output.finish()?;
        }
        Ok((self.tally, self.kept.output, self.dropped.map(|sink| sink.output)))
    }
}

impl Style {
    /// The encoding and line end of a file's first line.
    fn of(preamble: &[u8], block: &Block<'_>) -> Self {
        let first_row = &block.text[..block.rows.first().map_or(0, |(end, _)| *end)];
        let line_end: &[u8] = match block.reading.line_end() {
            b'\r' => b"\r",
            _ if preamble.ends_with(b"\r\n") || first_row.ends_with(b"\r\n") => b"\r\n",
            _ => b"\n",
        };
        Self { encoding: block.encoding, line_end }
    }
}

impl Sink {
    fn new(output: Output) -> Self {
        let style = Style { encoding: Encoding::Bytes, line_end: b"\n" };
        Self { output, held: None, style, last_byte: None, last_byte_written: None }
    }

    /// Writes rows, on a line of their own even if a file's last row had no line end.
    #[inline]
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        if !rows.is_empty() {
            self.end_line()?;
        }
        self.write_as_it_is(rows)
    }

    #[inline]
    fn end_line(&mut self) -> Result<()> {
        match (self.last_byte, self.style.line_end) {
            (None | Some(b'\n'), _) | (Some(b'\r'), b"\r") => Ok(()),
            (Some(b'\r'), _) => self.write_as_it_is(b"\n"),
            (_, line_end) => self.write_as_it_is(line_end),
        }
    }

    #[inline]
    fn write_as_it_is(&mut self, text: &[u8]) -> Result<()> {
        if text != BOM {
            self.last_byte = text.last().copied().or(self.last_byte);
        }
        match &mut self.held {
            Some(held) => held.extend_from_slice(text),
            None => self.output.write(|out| self.style.encoding.write(text, out))?,
        }
        Ok(())
    }
}
