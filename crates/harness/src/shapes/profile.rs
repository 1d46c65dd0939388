//! What a filter's model says of one configuration. A run keeps this, so that a report needs no registry.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::registry::{Blueprint, Family};
use crate::vocabulary::standard::{BUILT, FILTER};
use crate::vocabulary::{Parameter, Record, Role, Settings, Value, capitalised, standard};

#[derive(Deserialize, Serialize)]
pub struct Profile {
    /// The filter, its capacity, its goal and its own parameters.
    pub settings: Record,
    /// The `built_*` columns.
    pub built: Record,
    /// The parameters that tell this filter from others of its kind, in words.
    pub shape: String,
    pub memory_bytes: u64,
    pub bits_per_key: f64,
    /// The model's rate at the capacity, or the target if the filter has no model.
    pub fp_rate: Option<f64>,
    pub load_factor: Option<f64>,
    /// How many extra keys it typically accepts before an insert fails, as a share of its capacity.
    pub headroom: Option<f64>,
    pub never_rejects: bool,
    pub cache_lines: Option<u32>,
    pub lookup_work: Option<f64>,
    pub removes: bool,
    /// The Rust expression that builds it.
    pub rust: Option<String>,
}

impl Profile {
    pub fn of(family: &Family, settings: &Settings, blueprint: &Blueprint) -> Self {
        let capacity = blueprint.capacity as f64;
        let built = blueprint
            .built
            .iter()
            .map(|&(name, value)| (format!("{BUILT}{name}"), Value::measured(value).to_json()));
        Self {
            settings: Self::identity(settings),
            built: built.collect(),
            shape: shape(family, settings, blueprint),
            memory_bytes: blueprint.memory_bytes,
            bits_per_key: blueprint.bits_per_key(),
            fp_rate: blueprint.fp_rate(blueprint.capacity).or(settings.number(standard::FP_TARGET)),
            load_factor: blueprint.slots.map(|slots| capacity / slots as f64),
            headroom: blueprint.fills_at.map(|keys| (keys as f64 / capacity - 1.0).max(0.0)),
            never_rejects: blueprint.inserts_in_parallel || blueprint.is_shared,
            cache_lines: blueprint.lookup.map(|lookup| lookup.cache_lines),
            lookup_work: blueprint.lookup.map(|lookup| lookup.work),
            removes: blueprint.removes,
            rust: rust(family, settings),
        }
    }

    /// The part of a configuration's settings that its profile has.
    pub fn identity(settings: &Settings) -> Record {
        settings.with_roles(Role::builds_the_filter).to_record()
    }

    pub fn filter(&self) -> &str {
        self.settings.get(FILTER).and_then(|name| name.as_str()).unwrap_or_default()
    }
}

/// The parameters that must be given to build the filter: its sizing, and those that lack their default.
pub fn given<'a>(
    family: &'a Family,
    settings: &'a Settings,
) -> impl Iterator<Item = (&'a str, &'a Value)> {
    settings.iter().filter(|&(name, value)| match standard::role(name) {
        Role::Shape => family
            .parameters
            .iter()
            .any(|own| own.name == name && own.default.as_ref() != Some(value)),
        role => matches!(role, Role::Capacity | Role::Goal),
    })
}

/// The filter's own parameters that planning tries, that were derived, or that have an unusual value.
fn shape(family: &Family, settings: &Settings, blueprint: &Blueprint) -> String {
    let part = |each: &Parameter| {
        let derived = blueprint.built.iter().find(|(name, _)| *name == each.name);
        let value = settings.get(each.name).cloned().or(derived.map(|&(_, value)| value.into()))?;
        let is_usual = match &each.planned[..] {
            [] => each.default.as_ref() == Some(&value),
            [only] => *only == value,
            _ => false,
        };
        (!is_usual && !each.is_table_size)
            .then(|| format!("{} {}", each.name, each.unit().value(&value)))
    };
    family.parameters.iter().filter_map(part).join(", ")
}

fn rust(family: &Family, settings: &Settings) -> Option<String> {
    let camel_case = |name: &str| name.split(['_', '-']).map(capitalised).join("");
    let calls = given(family, settings).map(|(name, value)| {
        let own = family.parameters.iter().find(|own| own.name == name);
        let is_count = own.or(standard::find(name)).is_some_and(|each| each.is_count());
        let digits = value.to_string();
        match value {
            Value::Word(word) => {
                let type_name = own
                    .and_then(|own| own.rust_enum)
                    .map_or_else(|| camel_case(name), String::from);
                format!(".{name}({type_name}::{})", camel_case(word))
            }
            Value::Number(number) if !is_count => format!(".{name}({number:?})"),
            Value::Number(_) if digits.len() <= 4 => format!(".{name}({digits})"),
            Value::Number(_) => {
                let mut groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
                format!(".{name}({})", groups.join("_"))
            }
        }
    });
    Some(format!("{}::builder(){}.build()?", family.rust_type?, calls.format("")))
}
