//! The filters that a program offers. Nothing outside this folder matches on a filter's name.

/// Computes a shape with one of the library's builders. The builder gets the request's sizing, and each
/// listed parameter through its method of the same name.
macro_rules! shape {
    ($builder:expr, $request:ident, $($read:ident $name:ident),+) => {{
        let mut builder = $request.size($builder);
        $(if let Some(value) = $request.$read(stringify!($name)) {
            builder = builder.$name(value);
        })+
        builder.shape()?
    }};
}

mod bloom;
mod cuckoo;
mod design;
mod family;
mod growing;
mod hash;
mod refusal;
mod subject;

use std::sync::Arc;

use itertools::Itertools;

pub use design::{Blueprint, Design, Request};
pub use family::Family;
pub use hash::HASH;
pub use refusal::{Refusal, parameter_at_fault, refuse};
pub use subject::{Api, Inserter, Subject};

use crate::failure::Failure;
use crate::vocabulary::standard::{FILTER, MEASURE};
use crate::vocabulary::{Measure, Parameter, Role, loosely};

/// The filters that [`main`](crate::main) offers.
pub struct Registry {
    families: Vec<Family>,
}

impl Registry {
    /// The filters of `filterbench-filters`.
    pub fn built_in() -> Self {
        let families = vec![
            bloom::classic(),
            cuckoo::plain(),
            bloom::split_block(),
            cuckoo::semi_sorted(),
            bloom::blocked(),
            cuckoo::windowed(),
            bloom::counting(),
            growing::growing(),
        ];
        Self { families }
    }

    /// Adds a filter.
    ///
    /// # Panics
    /// If another filter has the same name, counting `_` and `-` as equal.
    #[must_use]
    pub fn with(mut self, family: Family) -> Self {
        assert!(self.named(family.name).is_err(), "two filters are named {}", family.name);
        self.families.push(family);
        self
    }

    pub(crate) fn families(&self) -> &[Family] {
        &self.families
    }

    pub(crate) fn family(&self, name: &str) -> Option<&Family> {
        self.families.iter().find(|family| family.name == name)
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.families.iter().map(|family| family.name).collect()
    }

    /// The filter that a user named.
    pub(crate) fn named(&self, name: &str) -> Result<&Family, Failure> {
        let unknown =
            || Failure::input(format!("unknown filter `{name}`")).suggest(name, self.names());
        self.families
            .iter()
            .find(|family| loosely(family.name) == loosely(name))
            .ok_or_else(unknown)
    }

    /// The filters that `compare` takes by default.
    pub(crate) fn compared(&self) -> Vec<&'static str> {
        self.families.iter().filter(|family| family.is_compared).map(|family| family.name).collect()
    }

    /// The filters that `plan` takes by default.
    pub(crate) fn planned(&self) -> Vec<&'static str> {
        self.families.iter().filter(|family| family.is_planned).map(|family| family.name).collect()
    }

    /// The names of the [`parameters`](Self::parameters).
    pub(crate) fn columns(&self) -> Arc<[String]> {
        self.parameters().iter().map(|parameter| parameter.name.into()).collect()
    }

    /// Every key of a sweep, in column order. Where several families have a parameter of the same name,
    /// the first family's definition is used.
    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        let filter = Parameter {
            default: None,
            role: Role::Filter,
            ..Parameter::word(FILTER, FILTER, &self.names())
        };
        let measures = Vec::from_iter(Measure::ALL.iter().map(|measure| measure.name()));
        let measure =
            Parameter { role: Role::Calls, ..Parameter::word(MEASURE, MEASURE, &measures) };
        let own = self.families.iter().flat_map(|family| family.parameters.clone());
        let all = [filter, measure].into_iter().chain(family::with_standard(own));
        all.unique_by(|parameter| parameter.name).collect()
    }
}
