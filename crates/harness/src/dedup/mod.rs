//! Keeps the first row for each key: exactly, or in one pass and fixed memory.

mod approximate;
mod exact;
mod growing;
mod history;
mod input;
mod key_set;
mod output;
mod place;
mod sorter;
mod state;

pub use approximate::{Approximate, Size};
pub use exact::exact;
pub use input::Input;
pub use output::{Output, remove_staged_files};
pub use place::Place;
pub use sorter::Sorter;
pub use state::StateFile;

use crate::failure::Failure;

/// Why rows stopped being copied.
pub enum Stop {
    /// The reader of the output has seen enough.
    ClosedPipe,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}
