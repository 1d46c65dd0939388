//! A job's files, read one after another as one table.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;

use filterbench_rows::{Block, Encoding, Format, Goal, Options, Reader, Reading, Source};
use itertools::Itertools;

use crate::{Error, Observer, Result};

/// Each copy keeps a file open. With more inputs than this, compressed ones are decompressed twice instead.
const MOST_COPIES: usize = 100;

pub struct Inputs<'a> {
    sources: Vec<Source>,
    options: &'a Options,
    observer: &'a dyn Observer,
    /// How each file was read the first time.
    readings: Vec<Reading>,
    /// The first file with rows, which the others must be like.
    model: Option<Model>,
    /// The bytes that have been read, and all that will be if that is known.
    done: Cell<u64>,
    total: Option<u64>,
}

struct Model {
    name: String,
    reading: Reading,
    encoding: Encoding,
}

/// How far a pass has come.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The bytes of text so far, with the latest block's.
    pub done: u64,
    /// Those of all the inputs, if that is known.
    pub total: Option<u64>,
    /// Is the latest block from a stream, which may never end?
    pub is_stream: bool,
}

impl<'a> Inputs<'a> {
    pub fn open(
        paths: &[Option<&Path>],
        options: &'a Options,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        if paths.iter().filter(|path| path.is_none()).count() > 1 {
            return Err(Error::refused("standard input can be read only once"));
        }
        let open = |path: &Option<&Path>| match path {
            Some(path) => {
                Source::open(path).map_err(|cause| Error::unreadable(path.display(), cause))
            }
            None => {
                let name = "standard input";
                let file =
                    same_file::Handle::stdin().and_then(|handle| handle.as_file().try_clone());
                let source = file.map_err(Into::into).and_then(|file| Source::handle(name, file));
                source.map_err(|cause| Error::unreadable(name, cause))
            }
        };
        let sources: Vec<_> = paths.iter().map(open).try_collect()?;
        let total = sources.iter().map(Source::known_len).sum();
        Ok(Self {
            sources,
            options,
            observer,
            readings: Vec::new(),
            model: None,
            done: Cell::new(0),
            total,
        })
    }

    /// Makes sure that there can be a second pass, and counts it into the progress.
    pub fn prepare_two_passes(&mut self) -> Result<()> {
        self.total = self.total.map(|total| 2 * total);
        let are_few = self.sources.len() <= MOST_COPIES;
        self.sources.iter_mut().try_for_each(|source| {
            source.keep_a_copy(are_few).map_err(|cause| Error::unreadable(source.name(), cause))
        })
    }

    pub fn format(&self) -> Option<Format> {
        self.model.as_ref().map(|model| model.reading.format())
    }

    /// Gives each block of each file to `take`, until that has had enough.
    pub fn first_pass(
        &mut self,
        goal: Goal,
        mut take: impl FnMut(&Block<'_>, Progress) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let total = self.sources.iter().map(Source::known_len).sum();
        let mut model = None;
        for source in &self.sources {
            let reader = Reader::open(source, self.options).map(|reader| reader.with_goal(goal));
            let reading = self.read(source, reader, |block| {
                if block.preamble.is_some() {
                    Model::check(&mut model, source.name(), block)?;
                }
                take(
                    block,
                    Progress {
                        done: self.done.get(),
                        total,
                        is_stream: !source.can_be_read_again(),
                    },
                )
            })?;
            let Some(reading) = reading else { break };
            self.readings.push(reading);
        }
        self.model = model;
        Ok(())
    }

    /// Gives `take` the same rows again.
    pub fn second_pass(&mut self, mut take: impl FnMut(&Block<'_>) -> Result<()>) -> Result<()> {
        self.total = Some(2 * self.done.get());
        for (source, reading) in self.sources.iter().zip(&self.readings) {
            source.before_last_pass();
            self.read(source, Reader::again(source, reading), |block| {
                take(block).map(ControlFlow::Continue)
            })?;
        }
        match Some(self.done.get()) == self.total {
            true => Ok(()),
            false => Err(Error::refused("the input changed while it was read")),
        }
    }

    /// Returns how the file was read, unless `take` had enough before its end.
    fn read(
        &self,
        source: &Source,
        reader: Result<Reader<'_>, filterbench_rows::Error>,
        mut take: impl FnMut(&Block<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<Option<Reading>> {
        let unreadable = |cause| Error::unreadable(source.name(), cause);
        let mut reader = reader.map_err(unreadable)?;
        let before = self.done.get();
        while let Some(block) = reader.next_block().map_err(unreadable)? {
            self.done.set(before + block.position);
            self.observer.progress(self.done.get(), self.total);
            if take(&block)?.is_break() {
                return Ok(None);
            }
        }
        if reader.has_joined_lines() && self.readings.len() < self.sources.len() {
            let name = source.name();
            self.observer.notice(&format!("{name} is read as a table with cells of several lines; if each line is a row, use --lines"));
        }
        Ok(Some(reader.into_reading()))
    }
}

impl Model {
    /// Can the file that starts with this block stand under the model's header? The first becomes the model.
    fn check(model: &mut Option<Self>, name: &str, block: &Block<'_>) -> Result<()> {
        let Block { reading, encoding, .. } = *block;
        if block.keys.is_empty() && reading.header().is_none() {
            return Ok(());
        }
        let model = model.get_or_insert_with(|| Self {
            name: name.into(),
            reading: reading.clone(),
            encoding,
        });
        let names = |reading: &Reading| match reading.header() {
            Some(names) => format!("the header `{:.200}`", names.join(", ")),
            None => "no header".into(),
        };
        let [ours, theirs] = if reading.format() != model.reading.format() {
            [reading, &model.reading].map(|reading| format!("is read as {}", reading.format()))
        } else if reading.header() != model.reading.header() {
            [reading, &model.reading].map(|reading| format!("has {}", names(reading)))
        } else if reading
            .width()
            .zip(model.reading.width())
            .is_some_and(|(ours, theirs)| ours != theirs)
        {
            [reading, &model.reading]
                .map(|reading| format!("has {} columns", reading.width().unwrap_or(0)))
        } else if encoding != model.encoding {
            [encoding, model.encoding].map(|encoding| format!("is in {encoding}"))
        } else if reading.line_end() != model.reading.line_end() {
            [reading, &model.reading]
                .map(|reading| format!("ends its lines in `{}`", reading.line_end().escape_ascii()))
        } else {
            return Ok(());
        };
        Err(Error::refused(format!("{name} {ours}, and {} {theirs}", model.name))
            .help("the rows of all inputs go into one output, so they must be written alike"))
    }
}
