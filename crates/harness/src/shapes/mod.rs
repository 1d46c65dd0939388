//! Finds each filter's best shapes from its model alone: nothing here allocates a table or measures one.

mod candidate;
mod curves;
mod profile;
mod search;

pub use candidate::{Candidate, Goal, Variant};
pub use curves::Curves;
pub use profile::{Profile, given};
pub use search::{best, frontier};

/// A filter that lets more absent keys through than this is of no use, unless a target asks for it.
pub const HIGHEST_USEFUL_RATE: f64 = 0.5;
