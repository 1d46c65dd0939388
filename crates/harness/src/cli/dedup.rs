//! `filterbench dedup`: reads its flags, and replaces files only once all has gone well.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use same_file::Handle;

use super::{interrupt, say};
use crate::dedup::{self, Approximate, Input, Output, Place, Size, Sorter, StateFile, Stop};
use crate::failure::{Failure, Result};
use crate::filters::limits::{MAX_BITS, MAX_HASHES};
use crate::parameter::{Parameter, standard};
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

    fn filter(&self, state: Option<&mut StateFile>) -> Result<Approximate> {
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
        let place =
            |path, stream| named(path).map_or_else(|| Place::of_stream(stream), Place::of_path);
        let (input, output) =
            (place(&self.file, Handle::stdin()), place(&self.output, Handle::stdout()));
        let in_place = input.is_some() && input == output && named(&self.output).is_some();
        let places = [
            ("the input", input),
            ("the output", output.filter(|_| !in_place)),
            ("--dropped", self.dropped.as_deref().and_then(Place::of_path)),
            ("--state", self.state.as_deref().and_then(Place::of_path)),
        ];
        for ((name, place), (other_name, other)) in places.iter().tuple_combinations() {
            if place.is_some() && place == other {
                let failure = Failure::input(format!("{name} and {other_name} are the same file"));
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
    let mut state =
        options.state.as_deref().map(|path| StateFile::lock(path, &spec)).transpose()?;
    let mut filter = options.approximate.then(|| options.filter(state.as_mut())).transpose()?;
    interrupt::on_signal(dedup::remove_staged_files);
    let open =
        |path: &Option<PathBuf>| path.as_deref().map(|path| Output::open(Some(path))).transpose();
    let (mut sorter, new_state) = (
        Sorter::new(Output::open(named(&options.output))?, open(&options.dropped)?),
        open(&options.state)?,
    );

    let earlier = filter.as_ref().map_or(0, |filter| filter.keys);
    match &mut filter {
        Some(filter) => filter.run(
            &input,
            &spec,
            &mut sorter,
            state.as_mut().map(|state| &mut state.digests),
        )?,
        None => dedup::exact(&mut input, &spec, &mut sorter)?,
    }
    let remark = state.as_ref().map(|state| state.review(&sorter.kept)).transpose()?.flatten();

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

    let account = filter.map(|filter| filter.account(earlier, state.is_some()));
    Ok([sorter.tally.to_string()].into_iter().chain(account).chain(remark).join("\n"))
}
