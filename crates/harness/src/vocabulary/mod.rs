//! The concepts that all stages share: parameters and their values, measures, counts, metrics and kinds
//! of chart. Each is declared once here with its properties, so that no stage keeps a list of its own.

mod amount;
mod chart_kind;
mod counts;
mod measure;
mod metric;
pub mod metrics;
mod number;
mod parameter;
pub mod reading;
mod settings;
mod shard;
pub mod standard;
mod swaps;
mod unit;
mod words;

pub use amount::{parse_bytes, parse_nanoseconds, parse_pixels};
pub use chart_kind::{ChartKind, Marks};
pub use counts::Counts;
pub use measure::Measure;
pub use metric::{Formula, Metric, Ranked};
pub use number::{parse_number, parse_numbers, rounded};
pub use parameter::{Affects, Command, Domain, Parameter, Role, loosely};
pub use settings::{Record, Settings, Value};
pub use shard::Shard;
pub use swaps::{Swaps, Tail};
pub use unit::{Notation, Unit, bytes};
pub use words::{capitalised, in_words, spread};
