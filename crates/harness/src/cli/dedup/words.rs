//! Puts what a de-duplication did, or why it stopped, into words.

use filterbench_dedup::{Account, Error, Overfull, Problem, Report, Size, Tally};
use filterbench_rows::Format;

use crate::failure::Failure;
use crate::vocabulary::reading::Spelling;
use crate::vocabulary::{Unit, rounded};

const TO_GROW: &str = "a state that was given a size cannot grow: pass the earlier outputs through a new state, which grows if it is given none";
/// A state file gets a warning once it is fuller than this.
const NEARLY_FULL: f64 = 0.8;

pub fn report(report: &Report, has_state: bool) -> String {
    let account = report.account.iter().map(|each| account(each, has_state));
    let lines = [tally(report)].into_iter().chain(account).chain(report.remarks.iter().cloned());
    Vec::from_iter(lines).join("\n")
}

fn tally(report: &Report) -> String {
    let Tally { kept, dropped, keyless, repeated_headers, title_lines, later_headers } =
        report.tally;
    let counted = |count: u64, one: &str, several: &str| match count {
        0 => None,
        1 => Some(format!("1 {one}")),
        _ => Some(format!("{count} {several}")),
    };
    let parts = [
        Some(format!("{} rows read, {kept} kept, {dropped} dropped", kept + dropped)),
        counted(
            keyless,
            "of the kept is blank or has an empty key",
            "of the kept are blank or have an empty key",
        ),
        counted(
            repeated_headers,
            "of the dropped repeats the header",
            "of the dropped repeat the header",
        ),
        counted(
            title_lines,
            "line above the table passed through",
            "lines above the table passed through",
        ),
        counted(
            later_headers,
            "later file's header was left out",
            "later files' headers were left out",
        ),
        report
            .format
            .as_ref()
            .filter(|format| **format != Format::WholeRows)
            .map(|format| format!("read as {format}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

fn account(&Account { size, keys, fullness, expected_loss }: &Account, has_state: bool) -> String {
    let of = match size {
        Size::Target { capacity, .. } => format!(" of {capacity}"),
        Size::Explicit { .. } | Size::Growing { .. } => String::new(),
    };
    let bound = if matches!(size, Size::Growing { .. }) { "at most " } else { "" };
    let loss = format!("{bound}{}", Unit::Plain.approximate(expected_loss, 3));
    let account =
        format!("expected number of distinct rows lost: {loss}; the filter holds {keys}{of} keys");
    match has_state && fullness > NEARLY_FULL {
        true => format!(
            "{account}\nwarning: the state is {:.0}% full\nhelp: {TO_GROW}",
            100.0 * fullness
        ),
        false => account,
    }
}

pub fn failure(error: Error) -> Failure {
    let with_help = |failure, help: Option<String>| help.into_iter().fold(failure, Failure::help);
    match error {
        Error::Unreadable { name, cause } => {
            Spelling::DedupFlag.advise(Failure::reading(name.as_ref(), &cause), &cause)
        }
        Error::Refused(Problem { cause, help }) => with_help(Failure::input(cause), help),
        Error::Failed(Problem { cause, help }) => with_help(Failure::at_run_time(cause), help),
        Error::Overfull(stop) => overfull(&stop),
        Error::ClosedPipe(name) => {
            Failure::at_run_time(format!("the reader of {name} closed it before the last row"))
        }
    }
}

fn overfull(
    &Overfull { size, rows, keys, had_keys, needed, is_all_counted }: &Overfull,
) -> Failure {
    let (limit, larger) = match size {
        Size::Target { capacity, .. } => (
            format!("it has reached its capacity of {capacity} keys"),
            format!("--capacity {needed}"),
        ),
        Size::Explicit { hashes, .. } => {
            let bits = rounded(1.06 * (needed + 10) as f64 * f64::from(hashes) / 2_f64.ln(), 2);
            let larger = format!("--bits {} (a capacity of {needed})", Unit::Count.exact(bits));
            (format!("half its bits are set, by {keys} keys"), larger)
        }
        Size::Growing { .. } => unreachable!("a growing filter is never full"),
    };
    let what = if had_keys { "the state's keys and this input" } else { "this input" };
    let advice = match is_all_counted {
        true => format!("{larger} is enough for {what}"),
        false => format!("the stream goes on, so {what} may need more than {larger}"),
    };
    let failure = Failure::at_run_time(format!(
        "stopped after {rows} rows, before the filter is overfull: {limit}"
    ));
    if had_keys { failure.help(TO_GROW) } else { failure }.help(advice)
}
