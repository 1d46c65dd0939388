//! `filterbench dedup`: reads its flags, and replaces files only once all has gone well.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

use super::{interrupt, say};
use crate::dedup::{self, Approximate, Input, Output, Size, Sorter, StateFile, Stop, Tally};
use crate::failure::{Failure, Result};
use crate::filters::limits::{MAX_BITS, MAX_HASHES};
use crate::parameter::{Parameter, Unit, standard};
use crate::rows::KeySpec;

pub const HELP: &str = "\
Examples:
  filterbench dedup urls.txt > distinct.txt
  filterbench dedup orders.csv --column id --output orders.csv --dropped repeats.csv
  filterbench dedup today.txt --approximate --capacity 10M --state seen.state";

const DEFAULT_FP_TARGET: f64 = 1e-9;
const ONE_PASS: &str = "In one pass and fixed memory";

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The rows [default: standard input]
    file: Option<PathBuf>,
    /// The key's columns in a CSV or TSV file: names, or numbers from 1 [default: the whole line]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = column)]
    column: Vec<String>,
    /// Pass the header through. A column's name implies this
    #[arg(long)]
    header: bool,
    /// The separator of fields, such as ';' or tab [default: found from the first rows]
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<u8>,
    /// Take quotes for ordinary characters
    #[arg(long)]
    no_quotes: bool,
    /// Where the kept rows go, which may be the input [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Where the dropped rows go
    #[arg(long, value_name = "FILE")]
    dropped: Option<PathBuf>,
    /// Trust a Bloom filter, whose false positives drop distinct rows
    #[arg(long, help_heading = ONE_PASS)]
    approximate: bool,
    /// The most distinct keys, in all runs that share a state
    #[arg(long, value_name = "KEYS", requires = "approximate", help_heading = ONE_PASS, allow_negative_numbers = true, value_parser = |text: &str| standard::named("capacity").parse(text))]
    capacity: Option<f64>,
    /// The chance of dropping a distinct row, once the filter is full [default: 1e-9]
    #[arg(long, value_name = "RATE", requires = "approximate", help_heading = ONE_PASS, allow_negative_numbers = true, value_parser = |text: &str| standard::named("fp_target").parse(text))]
    fp_target: Option<f64>,
    /// The filter's size, in place of a capacity and a target
    #[arg(long, value_name = "M", requires_all = ["approximate", "hashes"], conflicts_with_all = ["capacity", "fp_target"], help_heading = ONE_PASS, value_parser = |text: &str| Parameter::count("bits", "", 1..=MAX_BITS).parse(text))]
    bits: Option<f64>,
    /// The bits that each key sets
    #[arg(long, value_name = "K", requires = "bits", conflicts_with_all = ["capacity", "fp_target"], help_heading = ONE_PASS, value_parser = |text: &str| Parameter::count("hashes", "", 1..=MAX_HASHES.into()).parse(text))]
    hashes: Option<f64>,
    /// Remember the keys in this file, and drop those that earlier runs saw
    #[arg(long, value_name = "FILE", requires = "approximate", help_heading = ONE_PASS)]
    state: Option<PathBuf>,
}

fn column(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("a column needs a name or a number") } else { Ok(text.into()) }
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("it must be `tab` or one ASCII character, and not a quote or a line end"),
    }
}

/// The path, unless it is `-`, which stands for a standard stream.
fn named(path: &Option<PathBuf>) -> Option<&Path> {
    path.as_deref().filter(|path| *path != "-")
}

impl Options {
    fn key_spec(&self, input: &Input) -> KeySpec {
        let file = named(&self.file).map(KeySpec::for_file).unwrap_or_default();
        KeySpec {
            columns: self.column.clone(),
            header: self.header,
            is_table: file.is_table,
            // In one pass, the lines of a stream must not wait.
            may_be_table: !self.approximate || input.len().is_some(),
            separator: self.separator.or(file.separator),
            no_quotes: self.no_quotes,
        }
    }

    /// The size that the flags give, with what they leave out taken from the state's.
    fn size(&self, saved: Option<Size>) -> Option<Size> {
        let (capacity, fp_target) = match saved {
            Some(Size::Target { capacity, fp_target }) => (Some(capacity), fp_target),
            _ => (None, DEFAULT_FP_TARGET),
        };
        match (self.bits.zip(self.hashes), self.capacity.map(|keys| keys as u64).or(capacity)) {
            (Some((bits, hashes)), _) => {
                Some(Size::Explicit { bits: bits as u64, hashes: hashes as u32 })
            }
            (_, Some(capacity)) => {
                Some(Size::Target { capacity, fp_target: self.fp_target.unwrap_or(fp_target) })
            }
            _ => saved.filter(|_| self.fp_target.is_none()),
        }
    }

    fn filter(&self, state: Option<&StateFile>) -> Result<Approximate> {
        let saved = state.map(StateFile::load).transpose()?.flatten();
        match (self.size(saved.as_ref().map(|saved| saved.size)), saved) {
            (size, Some(saved)) if size == Some(saved.size) => Ok(saved),
            (_, Some(saved)) => {
                let failure = Failure::input(format!(
                    "the state was sized by {}, and a filter cannot change its size",
                    saved.size
                ));
                Err(failure.help("leave out the flags that size it, or start a new state"))
            }
            (Some(size), None) => Approximate::new(size),
            (None, None) => {
                let absent = self
                    .state
                    .as_ref()
                    .map(|path| format!(", since there is no state {} yet", path.display()));
                let failure = Failure::input(format!(
                    "--approximate needs a size{}",
                    absent.unwrap_or_default()
                ));
                Err(failure.help(
                    "give --capacity, the most distinct keys, such as 10M; or --bits and --hashes",
                ))
            }
        }
    }

    /// Only the output may replace the input. Says whether it does.
    fn check_paths(&self) -> Result<bool> {
        if [&self.dropped, &self.state]
            .into_iter()
            .any(|path| path.is_some() && named(path).is_none())
        {
            return Err(Failure::input("--dropped and --state need a file's name, and not `-`"));
        }
        let stream = |path, handle: fn() -> std::io::Result<same_file::Handle>| match named(path) {
            Some(path) => (Some(Output::target(path)), None),
            None => (
                None,
                handle()
                    .ok()
                    .filter(|handle| handle.as_file().metadata().is_ok_and(|each| each.is_file())),
            ),
        };
        let file = |path: &Option<PathBuf>| (path.as_deref().map(Output::target), None);
        let places = [
            ("the input", stream(&self.file, same_file::Handle::stdin)),
            ("the output", stream(&self.output, same_file::Handle::stdout)),
            ("--dropped", file(&self.dropped)),
            ("--state", file(&self.state)),
        ];
        let places = places.map(|(name, (path, handle))| {
            let handle = handle.or_else(|| {
                same_file::Handle::from_path(path.as_ref().filter(|path| path.is_file())?).ok()
            });
            (name, path.filter(|path| !path.exists()), handle)
        });
        let mut in_place = false;
        for (a, b) in places
            .iter()
            .tuple_combinations()
            .filter(|(a, b)| (a.1.is_some() && a.1 == b.1) || (a.2.is_some() && a.2 == b.2))
        {
            in_place = b.0 == "the output" && named(&self.output).is_some();
            if !in_place {
                let failure = Failure::input(format!("{} and {} are the same file", a.0, b.0));
                return Err(failure.help("only --output can replace the input"));
            }
        }
        Ok(in_place)
    }
}

pub fn dedup(options: &Options) -> Result<()> {
    let style =
        ProgressStyle::with_template("{spinner} {wide_bar} {binary_bytes_per_sec}  {elapsed}");
    let progress = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    // Rows and the bar would overwrite each other.
    if named(&options.output).is_none() && std::io::stdout().is_terminal() {
        progress.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
    let result = copy_rows(options, &progress);
    progress.finish_and_clear();
    match result {
        Ok(summary) => {
            say(summary);
            Ok(())
        }
        // The pipe is then that of the dropped rows.
        Err(Stop::ClosedPipe) => named(&options.output)
            .filter(|path| path.is_file() || !path.exists())
            .map_or(Ok(()), |path| {
                Err(Failure::writing(path, "the reader of --dropped closed its pipe"))
            }),
        Err(Stop::Failed(failure)) => Err(failure),
    }
}

/// Returns what to say at the end.
fn copy_rows(options: &Options, progress: &ProgressBar) -> Result<String, Stop> {
    let in_place = options.check_paths()?;
    if named(&options.file).is_none() && std::io::stdin().is_terminal() {
        say("reading rows from the keyboard; end them with Ctrl-D, or name a file");
    }
    let mut input = Input::open(named(&options.file), progress.clone())?;
    let spec = options.key_spec(&input);
    let state = options.state.as_deref().map(|path| StateFile::lock(path, &spec)).transpose()?;
    let mut filter = options.approximate.then(|| options.filter(state.as_ref())).transpose()?;
    interrupt::on_signal(dedup::remove_staged_files);
    let open =
        |path: &Option<PathBuf>| path.as_deref().map(|path| Output::open(Some(path))).transpose();
    let (mut sorter, new_state) = (
        Sorter::new(Output::open(named(&options.output))?, open(&options.dropped)?),
        open(&options.state)?,
    );

    let earlier = filter.as_ref().map_or(0, |filter| filter.keys);
    match &mut filter {
        Some(filter) => filter.run(&input, &spec, &mut sorter)?,
        None => dedup::exact(&mut input, &spec, &mut sorter)?,
    }

    // Whatever can fail comes before the first file is replaced, and the state is replaced last: a
    // run that dies in between then gives the same rows again, and not none.
    let (mut outputs, is_final) = (
        Vec::from_iter(sorter.dropped.into_iter().chain([sorter.kept])),
        in_place || state.is_some(),
    );
    outputs.iter_mut().filter(|_| is_final).try_for_each(Output::secure)?;
    if let (Some(state), Some(filter), Some(out)) = (&state, &filter, new_state) {
        outputs.push(state.stage(filter, out)?);
    }
    outputs.into_iter().try_for_each(|output| output.commit(is_final))?;

    let Tally { kept, dropped, keyless, above } = sorter.tally;
    let mut summary = format!("{} rows read, {kept} kept, {dropped} dropped", kept + dropped);
    if keyless > 0 {
        summary += &format!("; {keyless} of the kept are blank or have an empty key");
    }
    if above > 1 {
        summary += &format!("; the first {above} rows passed through as title and header");
    }
    if let Some(filter) = filter {
        let of = match filter.size {
            Size::Target { capacity, .. } => format!(" of {capacity}"),
            Size::Explicit { .. } => String::new(),
        };
        let loss = Unit::Plain.approximate(filter.expected_loss(earlier), 3);
        summary += &format!(
            "\nexpected number of distinct rows lost: {loss}; the filter holds {}{of} keys",
            filter.keys
        );
        if state.is_some() && filter.fullness() > 0.8 {
            summary += &format!(
                "\nwarning: the state is {:.0}% full\nhelp: {}",
                100.0 * filter.fullness(),
                dedup::TO_GROW
            );
        }
    }
    Ok(summary)
}
