//! The command line: reads the arguments, runs a command, and turns its result into an exit status.

mod check;
mod command_line;
mod compare;
mod dedup;
mod diff;
mod flags;
mod list;
mod merge;
mod plan;
mod sweep;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use itertools::Itertools;

use crate::console::{print, say};
use crate::failure::Failure;
use crate::filters::{HashFunction, VectorLevel};
use crate::folder::Folder;
use crate::registry::Registry;
use crate::report::Format;
use crate::run;

const START: &str = "\
Start with:
  filterbench compare --capacity 1M --fp-target 1%,0.1%
  filterbench plan --capacity 200M --fp-target 0.1% --memory 384MiB --removes
  filterbench run quickstart";

/// Measures Bloom and cuckoo filters, and says how sure it is
#[derive(Parser)]
#[command(name = "filterbench", version, after_help = START)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Set Bloom and cuckoo filters against each other, at an equal rate and in equal memory
    #[command(after_help = compare::HELP)]
    Compare {
        #[command(flatten)]
        options: run::Options,
    },
    /// List the best filters for a capacity, a rate and a memory limit, and measure them
    #[command(after_help = plan::HELP)]
    Plan(plan::Options),
    /// Run an experiment from a TOML file, or a preset
    #[command(
        after_help = "Examples:\n  filterbench run quickstart\n  filterbench run widths.toml --out runs/widths"
    )]
    Run {
        /// A file, or one of the presets that `filterbench list` shows
        experiment: PathBuf,
        #[command(flatten)]
        options: run::Options,
    },
    /// Run a grid of parameters given as flags
    #[command(after_help = sweep::HELP)]
    Sweep {
        #[command(flatten)]
        options: run::Options,
    },
    /// Redraw a run's summary, charts and page from its files, without measuring
    #[command(
        after_help = "Examples:\n  filterbench report runs/quickstart\n  filterbench report runs/quickstart --pdf --format latex > tables.tex"
    )]
    Report {
        /// The folders of runs
        #[arg(required = true, value_name = "DIR")]
        folders: Vec<PathBuf>,
        #[command(flatten)]
        output: run::Output,
    },
    /// Join the shards of an experiment into one run
    #[command(after_help = "Example:\n  filterbench merge runs/widths-*of5 --out runs/widths")]
    Merge(merge::Options),
    /// Compare two runs of an experiment, and exit with 1 on a regression
    #[command(after_help = "Example:\n  filterbench diff runs/before runs/after --threshold 5%")]
    Diff(diff::Options),
    /// Test that a filter keeps its keys, meets its rate and reports its memory
    #[command(after_help = "Example:\n  filterbench check cuckoo")]
    Check {
        /// The filter to check [default: all]
        filter: Option<String>,
        /// The hash function to check it with [default: standard]
        #[arg(long, ignore_case = true, value_parser = clap::builder::PossibleValuesParser::new(HashFunction::ALL.iter().map(|hash| hash.name())))]
        hash: Option<String>,
        /// How to print the results
        #[arg(long, default_value = "table")]
        format: Format,
    },
    /// Keep the first row for each key of one or more files
    #[command(after_help = dedup::HELP)]
    Dedup(dedup::Options),
    /// List the presets, filters, parameters, measures and metrics
    #[command(after_help = "Example:\n  filterbench list")]
    List {
        /// How to print the lists
        #[arg(long, default_value = "table")]
        format: Format,
    },
    /// Print a script that completes commands and flags in your shell
    #[command(
        after_help = "Example:\n  filterbench completions bash > ~/.local/share/bash-completion/completions/filterbench"
    )]
    Completions { shell: clap_complete::Shell },
}

/// Runs the `filterbench` command line with the registry's filters.
pub fn main(registry: Registry) -> ExitCode {
    let mut command = Cli::command()
        .mut_subcommand("compare", |command| command.args(compare::arguments(&registry)))
        .mut_subcommand("dedup", |command| command.args(flags::reading()))
        .mut_subcommand("plan", |command| command.args(plan::arguments(&registry)))
        .mut_subcommand("sweep", |command| command.args(sweep::arguments(&registry)));
    for command in command.get_subcommands() {
        let flags =
            command.get_arguments().filter_map(|argument| argument.get_long()).chain(["help"]);
        let ids = command.get_arguments().map(|argument| argument.get_id().as_str());
        if let Some(name) = flags.duplicates().chain(ids.duplicates()).next() {
            say(Failure::input(format!(
                "a filter's parameter is named `{name}`, as an option of `{}` is; rename it",
                command.get_name()
            )));
            return ExitCode::from(2);
        }
    }
    let matches = command.clone().get_matches();
    let given = flags::given(matches.subcommand().map_or(&matches, |(_, own)| own), &registry);
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Command::Run { options, .. }
    | Command::Compare { options }
    | Command::Sweep { options }
    | Command::Plan(plan::Options { run: options, .. }) = &mut cli.command
    {
        options.command = command_line::recorded(&command, &matches);
    }
    let checked = VectorLevel::from_env().map_err(Failure::input).and(given);
    let result = checked.and_then(|given| match cli.command {
        Command::Run { experiment, options } => {
            run::file_or_preset(&experiment, &options, &registry)
        }
        Command::Compare { options } => crate::compare::compare(&given, &options, &registry),
        Command::Plan(options) => plan::plan(&options, &given, &registry),
        Command::Sweep { options } => sweep::sweep(&given, &options, &registry),
        Command::Report { folders, output } => folders
            .into_iter()
            .map(Folder::at)
            .try_for_each(|folder| run::show(&folder, &folder.open()?, output)),
        Command::Merge(options) => merge::merge(&options),
        Command::Dedup(options) => dedup::dedup(&options, &given),
        Command::Diff(options) => diff::diff(&options),
        Command::Check { filter, hash, format } => {
            check::check(filter.as_deref(), hash.as_deref(), format, &registry)
        }
        Command::Completions { shell } => {
            // `generate` would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, "filterbench", &mut script);
            print(|out| out.write_all(&script))
        }
        Command::List { format } => print(|out| list::list(&registry, format, out)),
    });
    result.map_or_else(
        |failure| {
            say(&failure);
            ExitCode::from(failure.status)
        },
        |()| ExitCode::SUCCESS,
    )
}
