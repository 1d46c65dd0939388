//! The parameters that every filter has.

use std::ops::Bound::{Excluded, Included};
use std::sync::LazyLock;

use filterbench_filters::limits::MAX_CAPACITY;

use super::Command::{Compare, Plan};
use super::{Affects, Domain, Measure, Parameter, Role, Settings, Unit, Value};

pub const DEFAULT_CAPACITY: u64 = 1_000_000;
pub const MAX_BITS_BUDGET: f64 = 1e6;
pub const DEFAULT_FP_TARGET: f64 = 0.01;

/// The first two columns. Their parameters are defined in the registry, which knows the filters.
pub const FILTER: &str = "filter";
pub const MEASURE: &str = "measure";
/// The column that keeps timings apart in a run that was merged from different machines.
pub const MACHINE: &str = "machine";

/// The prefix of the columns that describe the filter as it was built, such as `built_slots`.
pub const BUILT: &str = "built_";
/// Shape fields and filter-specific parameters that the harness treats specially.
pub const SLOTS: &str = "slots";
pub const MAX_SWAPS: &str = "max_swaps";
pub const EVICTION: &str = "eviction";
/// The parts of a shape that a table's memory is proportional to.
pub const TABLE_SIZES: [&str; 5] = [CAPACITY, SLOTS, "buckets", "bits", "counters"];

/// Declares a constant for each parameter's name, and lists the parameters in [`all`].
macro_rules! parameters {
    ($($constant:ident: $name:literal, $role:ident, $make:ident($($argument:expr),*) $(.$method:ident($($value:expr),*))*;)*) => {
        $(pub const $constant: &str = $name;)*

        /// The standard parameters, in column order. Filter-specific ones go after the sizing ones.
        pub fn all() -> &'static [Parameter] {
            static ALL: LazyLock<Vec<Parameter>> = LazyLock::new(|| {
                vec![$(Parameter { role: Role::$role, ..Parameter::$make($constant, $($argument),*)$(.$method($($value),*))* }),*]
            });
            &ALL
        }
    };
}

parameters! {
    CAPACITY: "capacity", Capacity, count("keys that the filter is sized for", 1..=MAX_CAPACITY)
        .default(DEFAULT_CAPACITY as f64).flag_of(&[Compare]);
    FP_TARGET: "fp_target", Goal, new("false-positive rate to size for", Domain::Numbers((Excluded(0.0), Excluded(1.0)), Unit::Share))
        .default(DEFAULT_FP_TARGET).flag_of(&[Compare]);
    BITS_BUDGET: "bits_budget", Goal, number("bits per key to size for", MAX_BITS_BUDGET)
        .replaces(FP_TARGET).counting("bit per key").flag_of(&[Compare]);
    OCCUPANCY: "occupancy", Keys, share("keys offered, as a share of capacity", 20.0)
        .default(1).only_for(|measure| !measure.fills_up());
    KEYS: "keys", Keys, word("kind of generated keys", &["u64", "sequential", "id", "url"])
        .flag_of(&[Compare, Plan]);
    KEY_FILE: "key_file", Keys, new("file of your own keys", Domain::Text)
        .replaces(KEYS).flag_of(&[Compare, Plan]);
    KEY_COLUMN: "key_column", Keys, new("name or number of the key file's column", Domain::Text)
        .needs(KEY_FILE).flag_of(&[Compare, Plan]);
    MORE_KEYS: "more_keys", Keys, new("source of probes, and of members past the key file's", Domain::Words(vec!["derived"]))
        .needs(KEY_FILE);
    PROBES: "probes", Precision, count("absent keys looked up per trial", 1..=MAX_CAPACITY)
        .only_for(|measure| !measure.is_timed());
    API: "api", Calls, word("calls that are timed", &["batch", "single"])
        .only_for(Measure::is_timed).flag_of(&[Compare, Plan]);
    HIT_RATIO: "hit_ratio", Calls, new("share of lookups that are members", Domain::Numbers((Included(0.0), Included(1.0)), Unit::Share))
        .default(0.5).only_for(|measure| measure == Measure::Speed).affects(Affects::Lookups).flag_of(&[Compare]);
    THREADS: "threads", Calls, count("threads that work at once", 1..=1024)
        .default(1).only_for(|measure| measure == Measure::Speed).affects(Affects::LookupsAndParallelInserts);
    TURNOVER: "turnover", Calls, number("members replaced, as a multiple of capacity", 1000.0)
        .default(1).only_for(Measure::replaces_members);
}

/// The standard parameter with this name, if there is one.
pub fn find(name: &str) -> Option<&'static Parameter> {
    all().iter().find(|each| each.name == name)
}

/// The standard parameter that one of this file's constants names.
pub fn named(name: &str) -> &'static Parameter {
    find(name).expect("it is a standard parameter")
}

/// The role of any column before the `built_*` ones.
pub fn role(name: &str) -> Role {
    match name {
        FILTER => Role::Filter,
        MEASURE | MACHINE => Role::Calls,
        _ => find(name).map_or(Role::Shape, |parameter| parameter.role),
    }
}

/// The names of the standard parameters that pass a test.
pub fn names(test: impl Fn(&Parameter) -> bool) -> Vec<&'static str> {
    all().iter().filter(|each| test(each)).map(|each| each.name).collect()
}

impl Settings {
    /// Only the parameters whose role passes the test.
    #[must_use]
    pub fn with_roles(&self, test: impl Fn(Role) -> bool) -> Self {
        self.keeping(|name| test(role(name)))
    }

    /// The settings that define the filter and its keys, without those that only say how to measure it.
    #[must_use]
    pub fn of_the_filter(&self) -> Self {
        self.with_roles(|role| !role.only_measures())
    }
}

/// Is a value of this parameter understood without the parameter's name?
pub fn speaks_for_itself(name: &str) -> bool {
    [FILTER, MEASURE, EVICTION].contains(&name)
}

/// Does a configuration without this parameter behave as if it had the default? For example, inserts that
/// cannot use threads are the same as inserts with `threads = 1`.
pub fn is_optional(name: &str) -> bool {
    find(name).is_some_and(|each| each.affects == Affects::LookupsAndParallelInserts)
}

/// Is this value equivalent to leaving the parameter out?
pub fn is_as_if_absent(name: &str, value: &Value) -> bool {
    is_optional(name) && named(name).default.as_ref() == Some(value)
}
