//! Runs a grid's trials, and gives their counts.

mod batch_calls;
mod churn;
mod counted;
mod forecast;
mod jobs;
mod queue;
mod schedule;
mod speed;
mod trial;
mod work;

pub use batch_calls::looped_batches;
pub use schedule::Schedule;
pub use trial::{Outcome, Trial};
pub use work::Work;
