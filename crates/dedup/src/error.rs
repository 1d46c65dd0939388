//! Why a job stopped.

use std::fmt::Display;
use std::path::Path;

use crate::Size;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job stopped. No file has been replaced.
#[derive(Debug)]
pub enum Error {
    /// An input cannot be read as rows.
    Unreadable {
        /// The input's name, for messages.
        name: String,
        /// What is wrong with it.
        cause: filterbench_rows::Error,
    },
    /// The job is at fault, or a file that it names.
    Refused(Problem),
    /// Something went wrong that the job did not cause.
    Failed(Problem),
    /// The filter could take no more keys.
    Overfull(Overfull),
    /// The reader of the pipe with this name closed it before the last row.
    ClosedPipe(String),
}

/// A run that stopped at the first key for which the filter had no room.
#[derive(Debug)]
pub struct Overfull {
    /// How the filter is sized.
    pub size: Size,
    /// The rows before that key.
    pub rows: u64,
    /// The keys that the filter had taken by then.
    pub keys: u64,
    /// Did the filter already hold keys from earlier runs?
    pub had_keys: bool,
    /// A capacity that is enough for `keys`, and for all the rows counted after the filter was full.
    pub needed: u64,
    /// Were the remaining rows counted to the end of the input?
    pub is_all_counted: bool,
}

/// A cause, and what to do about it.
#[derive(Debug)]
pub struct Problem {
    /// One sentence, with no capital or full stop.
    pub cause: String,
    /// What the user can do, if anything.
    pub help: Option<String>,
}

impl Error {
    pub(crate) fn refused(cause: impl Display) -> Self {
        Self::Refused(Problem { cause: cause.to_string(), help: None })
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(Problem { cause: cause.to_string(), help: None })
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        Self::refused(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::failed(format!("cannot write {}: {cause}", path.display()))
    }

    pub(crate) fn unreadable(name: impl Display, cause: filterbench_rows::Error) -> Self {
        match cause.is_in_copy {
            true => Self::failed(format!("cannot copy {name} to a temporary file: {cause}"))
                .help("set TMPDIR to a folder with room for all of its text"),
            false => Self::Unreadable { name: name.to_string(), cause },
        }
    }

    pub(crate) fn help(mut self, help: impl Display) -> Self {
        if let Self::Refused(problem) | Self::Failed(problem) = &mut self {
            problem.help = Some(help.to_string());
        }
        self
    }

    /// The end of a message about something that needs more memory than is free.
    pub(crate) fn lacks_memory(needed: u64, free: u64) -> String {
        format!("needs {} MiB of memory, and {} MiB is free", needed.div_ceil(1 << 20), free >> 20)
    }
}
