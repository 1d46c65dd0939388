//! Writes a run's parameters for people.

use itertools::Itertools;

use crate::folder::Manifest;
use crate::vocabulary::standard::{API, CAPACITY, HIT_RATIO, KEYS, MEASURE, MORE_KEYS, OCCUPANCY};
use crate::vocabulary::{Role, Settings, Unit, Value, standard};

pub trait Labels {
    /// How to write the values of a parameter, or of a `built_*` column.
    fn unit(&self, name: &str) -> Unit;

    /// A parameter's value, with its name unless the value speaks for itself.
    fn describe_value(&self, name: &str, value: &Value) -> String {
        let value = self.unit(name).value(value);
        if standard::speaks_for_itself(name) { value } else { format!("{name} {value}") }
    }

    /// Lists the named parameters with their values, skipping any that has no value.
    fn describe(&self, settings: &Settings, names: &[&str]) -> String {
        names
            .iter()
            .filter_map(|name| Some(self.describe_value(name, settings.get(name)?)))
            .join(", ")
    }

    /// The settings as the conditions of a finding, without those that go without saying.
    fn conditions(&self, settings: &Settings) -> String {
        let phrase = |(name, value): (&str, &Value)| {
            let written = self.unit(name).value(value);
            Some(match name {
                MEASURE | MORE_KEYS => return None,
                _ if standard::role(name) == Role::Precision
                    || standard::is_as_if_absent(name, value) =>
                {
                    return None;
                }
                OCCUPANCY if value.number() == Some(1.0) => return None,
                CAPACITY => format!(
                    "sized for {} {}",
                    [&written, settings.word(KEYS)].join(" ").trim_end(),
                    if written == "1" { "key" } else { "keys" }
                ),
                KEYS if settings.get(CAPACITY).is_some() => return None,
                KEYS => format!("{written} keys"),
                API if written == "batch" => "batch calls".into(),
                API => "one key a call".into(),
                HIT_RATIO => format!("{written} of lookups hit"),
                _ => self.describe_value(name, value),
            })
        };
        settings.iter().filter_map(phrase).join(", ")
    }

    /// A parameter's value by itself, or nothing if it has none.
    fn cell(&self, settings: &Settings, name: &str) -> String {
        settings.get(name).map(|value| self.unit(name).value(value)).unwrap_or_default()
    }
}

impl Labels for Manifest {
    fn unit(&self, name: &str) -> Unit {
        self.column(name).map_or(Unit::Count, |column| column.unit)
    }
}

/// The parameters whose value varies within at least one filter, except those that only set precision.
pub fn varying<'a>(all: impl Iterator<Item = &'a Settings>) -> Vec<&'a str> {
    let by_filter = all.into_group_map_by(|settings| settings.filter());
    let names = by_filter.values().next().map_or(&[][..], |all| all[0].names());
    let varies = |name: &&str| {
        by_filter.values().any(|all| !all.iter().map(|each| each.get(name)).all_equal())
    };
    names
        .iter()
        .map(String::as_str)
        .filter(|name| standard::role(name) != Role::Precision)
        .filter(varies)
        .collect()
}

/// The text of a parameter and its value, and the filters that have that value, in order.
pub type Fixed<'a> = (String, Vec<&'a str>);

/// Lists the parameters that all `filters` share first, then the others as "for FILTERS: ...".
pub fn list_fixed(fixed: &[Fixed<'_>], filters: usize) -> String {
    let groups = fixed.iter().map(|(_, owners)| owners).unique();
    let list = |owners: &Vec<&str>| {
        let texts =
            fixed.iter().filter(|(_, each)| each == owners).map(|(text, _)| text).join(", ");
        if owners.len() == filters { texts } else { format!("for {}: {texts}", owners.join(", ")) }
    };
    groups.sorted_by_key(|owners| owners.len() < filters).map(list).join("; ")
}
