//! `filterbench dedup`: turns its flags into a job, runs the job, and shows its progress.

mod words;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use filterbench_dedup::{Error, Job, Mode, Observer, WantedSize, remove_staged_files};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::console::say;
use crate::experiment::Given;
use crate::failure::{Failure, Result};
use crate::filters::limits::{MAX_BITS, MAX_HASHES};
use crate::interrupt;
use crate::machine::available_memory;
use crate::vocabulary::standard::{CAPACITY, FP_TARGET};
use crate::vocabulary::{Parameter, standard};

pub const HELP: &str = "\
Examples:
  filterbench dedup urls.txt > distinct.txt
  filterbench dedup orders.csv --column id --output orders.csv --dropped repeats.csv
  filterbench dedup monday.jsonl.gz tuesday.jsonl.gz --column user.id -o week.jsonl.zst
  filterbench dedup today.txt --approximate --state seen.state";

const ONE_PASS: &str = "In one pass";

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Lines, tables or JSON lines, which may be compressed with gzip or zstd [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The key's columns: names, numbers from 1, or fields of JSON [default: the whole row]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = column)]
    column: Vec<String>,
    /// Where the kept rows go, which may be an input; compressed if it ends in .gz or .zst [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Where the dropped rows go
    #[arg(long, value_name = "FILE")]
    dropped: Option<PathBuf>,
    /// Trust a Bloom filter, whose false positives drop distinct rows
    #[arg(long, help_heading = ONE_PASS)]
    approximate: bool,
    /// The most distinct keys, in all runs that share a state. It is faster, in fixed memory [default: grow as needed]
    #[arg(long, value_name = "KEYS", requires = "approximate", help_heading = ONE_PASS, allow_negative_numbers = true, value_parser = |text: &str| standard::named(CAPACITY).parse(text))]
    capacity: Option<f64>,
    /// The highest chance of dropping a distinct row [default: 1e-9]
    #[arg(long, value_name = "RATE", requires = "approximate", help_heading = ONE_PASS, allow_negative_numbers = true, value_parser = |text: &str| standard::named(FP_TARGET).parse(text))]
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
    /// The table's first row is an ordinary one, even if an earlier run began with it too
    #[arg(long, conflicts_with = "key_header", help_heading = ONE_PASS)]
    no_header: bool,
}

fn column(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("a column needs a name or a number") } else { Ok(text.into()) }
}

/// The path, unless it is `-`, which stands for a standard stream.
fn named(path: &Path) -> Option<&Path> {
    Some(path).filter(|path| *path != "-")
}

impl Options {
    fn job(&self, given: &Given) -> Result<Job<'_>> {
        if self.dropped.iter().chain(&self.state).any(|path| named(path).is_none()) {
            return Err(Failure::input("--dropped and --state need a file's name, and not `-`"));
        }
        let size = WantedSize {
            capacity: self.capacity.map(|keys| keys as u64),
            fp_target: self.fp_target,
            explicit: self.bits.zip(self.hashes).map(|(bits, hashes)| (bits as u64, hashes as u32)),
        };
        let files = self.files.iter().map(|path| named(path));
        Ok(Job {
            inputs: if self.files.is_empty() { vec![None] } else { files.collect() },
            options: filterbench_rows::Options { columns: self.column.clone(), ..given.reading()? },
            output: self.output.as_deref().and_then(named),
            dropped: self.dropped.as_deref(),
            mode: match self.approximate {
                true => Mode::Approximate {
                    size,
                    state: self.state.clone(),
                    has_no_header: self.no_header,
                },
                false => Mode::Exact,
            },
            free_memory: available_memory(),
        })
    }
}

struct Terminal(ProgressBar);

impl Observer for Terminal {
    fn progress(&self, done: u64, total: Option<u64>) {
        total.into_iter().for_each(|total| self.0.set_length(total));
        self.0.set_position(done);
    }

    fn notice(&self, message: &str) {
        self.0.suspend(|| say(message));
    }
}

pub fn dedup(options: &Options, given: &Given) -> Result<()> {
    let job = options.job(given)?;
    if job.inputs.contains(&None) && io::stdin().is_terminal() {
        say("reading rows from the keyboard; end them with Ctrl-D, or name a file");
    }
    let style =
        ProgressStyle::with_template("{spinner} {wide_bar} {binary_bytes_per_sec}  {elapsed}");
    let progress = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    // Rows and the bar would overwrite each other.
    if job.output.is_none() && io::stdout().is_terminal() {
        progress.set_draw_target(ProgressDrawTarget::hidden());
    }
    interrupt::on_signal(remove_staged_files);
    let result = job.run(&Terminal(progress.clone()));
    progress.finish_and_clear();
    match result {
        Ok(report) => say(words::report(&report, options.state.is_some())),
        // A reader such as `head` has seen enough, and nothing else was to be written.
        Err(Error::ClosedPipe(name)) => {
            say(format!("stopped: the reader of {name} closed it before the last row"))
        }
        Err(error) => return Err(words::failure(error)),
    }
    Ok(())
}
