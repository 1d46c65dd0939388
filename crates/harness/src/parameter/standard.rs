//! The parameters that every filter has.

use std::ops::Bound::{Excluded, Included};
use std::sync::LazyLock;

use filterbench_filters::limits::MAX_CAPACITY;

use super::{Domain, Parameter, Unit};

/// What a trial does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Accuracy,
    Fill,
    Speed,
    Churn,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Accuracy, Self::Fill, Self::Speed, Self::Churn];

    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Fill => "fill",
            Self::Speed => "speed",
            Self::Churn => "churn",
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Accuracy => {
                "offer the keys, look up every accepted one, then look up absent keys"
            }
            Self::Fill => "offer keys in order until the first insert fails",
            Self::Speed => "time inserts, lookups and removals",
            Self::Churn => "hold the load while replacing random members",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|measure| measure.name() == name)
    }
}

pub const DEFAULT_CAPACITY: u64 = 1_000_000;
pub const MAX_BITS_BUDGET: f64 = 1e6;
pub const DEFAULT_FP_TARGET: f64 = 0.01;

/// What a filter can be sized for.
pub const GOALS: [&str; 2] = ["fp_target", "bits_budget"];

/// The parameters that say how a filter is measured, and leave the filter and its keys the same.
pub const OF_THE_MEASURE: [&str; 7] =
    ["measure", "probes", "api", "hit_ratio", "threads", "turnover", "machine"];

/// Is it a parameter that every filter has, and not one of a filter's own?
pub fn is_standard(name: &str) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        sizing()
            .iter()
            .chain(&workload())
            .map(|each| each.name)
            .chain(["filter", "measure", "machine"])
            .collect()
    });
    NAMES.contains(&name)
}

/// `capacity`, `fp_target` or `bits_budget`.
pub fn named(name: &str) -> Parameter {
    sizing().into_iter().find(|each| each.name == name).expect("it is a standard parameter")
}

/// The parameters that size a filter, in the order of their columns.
pub fn sizing() -> Vec<Parameter> {
    let rates = Domain::Numbers((Excluded(0.0), Excluded(1.0)), Unit::Share);
    vec![
        Parameter::count("capacity", "keys that the filter is sized for", 1..=MAX_CAPACITY)
            .default(DEFAULT_CAPACITY as f64),
        Parameter::new("fp_target", "false-positive rate to size for", rates)
            .default(DEFAULT_FP_TARGET),
        Parameter::number("bits_budget", "bits per key to size for", MAX_BITS_BUDGET)
            .replaces("fp_target"),
    ]
}

/// The parameters that say what is done to a filter, in the order of their columns.
pub fn workload() -> Vec<Parameter> {
    use Measure::{Accuracy, Churn, Fill, Speed};
    let shares = Domain::Numbers((Included(0.0), Included(1.0)), Unit::Share);
    vec![
        Parameter::share("occupancy", "keys offered, as a share of capacity", 20.0)
            .default(1)
            .only_for(&[Accuracy, Speed, Churn]),
        Parameter::word("keys", "kind of generated keys", &["u64", "sequential", "id", "url"]),
        Parameter::new("key_file", "file of your own keys", Domain::Text).replaces("keys"),
        Parameter::new("key_column", "name or number of the key file's column", Domain::Text),
        Parameter::new(
            "more_keys",
            "source of probes, and of members past the key file's",
            Domain::Words(vec!["derived"]),
        ),
        Parameter::count("probes", "absent keys looked up per trial", 1..=MAX_CAPACITY)
            .only_for(&[Accuracy, Fill, Churn]),
        Parameter::word("api", "calls that are timed", &["batch", "single"]).only_for(&[Speed]),
        Parameter::new("hit_ratio", "share of lookups that are members", shares)
            .default(0.5)
            .only_for(&[Speed]),
        Parameter::count("threads", "threads that work at once", 1..=1024)
            .default(1)
            .only_for(&[Speed]),
        Parameter::number("turnover", "members replaced, as a multiple of capacity", 1000.0)
            .default(1)
            .only_for(&[Churn]),
    ]
}
