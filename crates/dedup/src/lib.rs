//! Keeps the first row for each key: exactly, or approximately in one pass.
//!
//! Describe the work in a [`Job`] and [`run`](Job::run) it. Files are replaced only once everything
//! has succeeded, so after an [`Error`] every file is unchanged.

mod approximate;
mod error;
mod exact;
mod inputs;
mod job;
mod key_set;
mod observer;
mod output;
mod paths;
mod router;
mod size;
mod state;

pub use approximate::Account;
use error::Result;
pub use error::{Error, Overfull, Problem};
pub use job::{Job, Mode, Report};
pub use observer::Observer;
pub use output::remove_staged_files;
pub use router::Tally;
pub use size::{Size, WantedSize};
