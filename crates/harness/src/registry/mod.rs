//! The filters that a program offers. Nothing outside this folder matches on a filter's name.

/// The shape that a library builder derives from the request's sizing, and from each named
/// parameter through the builder's method of the same name.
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
mod subject;

use std::sync::Arc;

use itertools::Itertools;

pub use design::{Blueprint, Design, MAX_SWAPS, Refusal, Request};
pub use subject::{Api, Subject};

use crate::failure::Failure;
use crate::filters::Insert;
use crate::parameter::{Measure, Parameter, standard};

/// A kind of filter: its name, its own parameters, and how to size one.
pub struct Family {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) rust_type: Option<&'static str>,
    is_compared: bool,
    #[expect(clippy::type_complexity)]
    design: Box<dyn Fn(&Request<'_>) -> Result<Blueprint, Refusal> + Send + Sync>,
}

impl Family {
    /// `design` sizes a filter for one configuration, and allocates nothing. If it refuses, that
    /// point of the grid is skipped and listed with the reason.
    pub fn new<F: Insert + Send + Sync + 'static>(
        name: &'static str,
        about: &'static str,
        design: impl Fn(&Request<'_>) -> Result<Design<F>, Refusal> + Send + Sync + 'static,
    ) -> Self {
        let design = Box::new(move |request: &Request<'_>| Ok(design(request)?.erase(request)));
        Self { name, about, parameters: Vec::new(), rust_type: None, is_compared: true, design }
    }

    /// Adds parameters of its own. Families that use the same name share a flag and a column.
    #[must_use]
    pub fn with(mut self, parameters: impl IntoIterator<Item = Parameter>) -> Self {
        self.parameters.extend(parameters);
        self
    }

    /// The type whose `builder()` has a method for each parameter, so that `plan` can print the
    /// line that builds a configuration.
    #[must_use]
    pub fn built_by(self, rust_type: &'static str) -> Self {
        Self { rust_type: Some(rust_type), ..self }
    }

    /// `compare` measures it only when asked to.
    #[must_use]
    pub fn compared_on_request(self) -> Self {
        Self { is_compared: false, ..self }
    }

    pub(crate) fn design(&self, request: &Request<'_>) -> Result<Blueprint, Refusal> {
        (self.design)(request)
    }

    /// The standard parameters and its own, as far as they apply to the measure.
    pub(crate) fn parameters_for(&self, measure: Measure) -> Vec<Parameter> {
        let all = standard::sizing()
            .into_iter()
            .chain(self.parameters.clone())
            .chain(standard::workload());
        all.filter(|parameter| parameter.measures.contains(&measure)).collect()
    }
}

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
        ];
        Self { families }
    }

    /// Adds a filter.
    ///
    /// # Panics
    /// If its name is taken, or is not lower case.
    #[must_use]
    pub fn with(mut self, family: Family) -> Self {
        assert!(self.family(family.name).is_none(), "two filters are named {}", family.name);
        assert_eq!(family.name, family.name.to_lowercase(), "a filter's name must be lower case");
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
        self.family(&name.trim().to_lowercase().replace('_', "-")).ok_or_else(unknown)
    }

    /// The filters that `compare` takes by default.
    pub(crate) fn compared(&self) -> Vec<&'static str> {
        self.families.iter().filter(|family| family.is_compared).map(|family| family.name).collect()
    }

    /// The names of the [`parameters`](Self::parameters).
    pub(crate) fn columns(&self) -> Arc<[String]> {
        self.parameters().iter().map(|parameter| parameter.name.into()).collect()
    }

    /// Every key of a sweep, in the order of the columns. Where families share a name, this has the
    /// first one's definition.
    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        let filter =
            Parameter { default: None, ..Parameter::word("filter", "filter", &self.names()) };
        let measure = Parameter::word("measure", "measure", &Measure::ALL.map(Measure::name));
        let own = self.families.iter().flat_map(|family| family.parameters.clone());
        let all = [filter, measure]
            .into_iter()
            .chain(standard::sizing())
            .chain(own)
            .chain(standard::workload());
        all.unique_by(|parameter| parameter.name).collect()
    }
}
