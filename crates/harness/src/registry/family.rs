//! A kind of filter, as a program describes it to the harness.

use super::{Blueprint, Design, Refusal, Request};
use crate::filters::Insert;
use crate::vocabulary::standard::BUILT;
use crate::vocabulary::{Counts, Measure, Parameter, Role, parse_number, standard};

/// A kind of filter: its name, its own parameters, and how to size one.
pub struct Family {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) rust_type: Option<&'static str>,
    pub(super) is_compared: bool,
    pub(super) is_planned: bool,
    #[expect(clippy::type_complexity)]
    design: Box<dyn Fn(&Request<'_>) -> Result<Blueprint, Refusal> + Send + Sync>,
}

impl Family {
    /// `design` sizes a filter for one configuration, and allocates nothing. If it refuses, that
    /// point of the grid is skipped and listed with the reason.
    ///
    /// # Panics
    /// If the name is not lower-case letters, digits, `-`, `_` and `.`, or could be taken for a number.
    pub fn new<F: Insert + Send + Sync + 'static>(
        name: &'static str,
        about: &'static str,
        design: impl Fn(&Request<'_>) -> Result<Design<F>, Refusal> + Send + Sync + 'static,
    ) -> Self {
        let is_allowed = |letter: char| {
            letter.is_lowercase() || letter.is_ascii_digit() || "-_.".contains(letter)
        };
        assert!(
            !name.is_empty() && name.chars().all(is_allowed) && parse_number(name).is_err(),
            "`{name}` cannot be a filter's name: use lower-case letters, digits, `-`, `_` and `.`, and no number"
        );
        let design = Box::new(move |request: &Request<'_>| Ok(design(request)?.erase(request)));
        Self {
            name,
            about,
            parameters: Vec::new(),
            rust_type: None,
            is_compared: true,
            is_planned: true,
            design,
        }
    }

    /// Adds filter-specific parameters. Families that use the same name share a flag and a column.
    ///
    /// # Panics
    /// If a name is not letters, digits, `_` and `-`, or is that of another column of `trials.csv`.
    #[must_use]
    pub fn with(mut self, parameters: impl IntoIterator<Item = Parameter>) -> Self {
        for parameter in parameters {
            let name = parameter.name;
            let is_allowed = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
            assert!(
                name.starts_with(char::is_alphabetic) && name.chars().all(is_allowed),
                "`{name}` cannot be a parameter's name: use letters, digits, `_` and `-`"
            );
            let is_taken = standard::role(name) != Role::Shape
                || name.starts_with(BUILT)
                || ["configuration", "repeat"].contains(&name)
                || Counts::names().iter().any(|count| count == name);
            assert!(
                !is_taken,
                "`{name}` cannot be a parameter's name: trials.csv has such a column already"
            );
            self.parameters.push(parameter);
        }
        self
    }

    /// The type whose `builder()` has a method for each parameter, so that `plan` and `compare` can print
    /// the line that builds a configuration. A word is written as a variant of an enum that is named after its
    /// parameter, as in `Eviction::BreadthFirst`.
    #[must_use]
    pub fn built_by(self, rust_type: &'static str) -> Self {
        Self { rust_type: Some(rust_type), ..self }
    }

    /// `compare` measures this filter only when `--filter` names it.
    #[must_use]
    pub fn compared_on_request(self) -> Self {
        Self { is_compared: false, ..self }
    }

    /// Both `plan` and `compare` take this filter only when `--filter` names it.
    #[must_use]
    pub fn planned_on_request(self) -> Self {
        Self { is_planned: false, ..self.compared_on_request() }
    }

    pub(crate) fn design(&self, request: &Request<'_>) -> Result<Blueprint, Refusal> {
        (self.design)(request)
    }

    /// The standard and filter-specific parameters that apply to the measure.
    pub(crate) fn parameters_for(&self, measure: Measure) -> Vec<Parameter> {
        let all = with_standard(self.parameters.iter().cloned());
        all.filter(|parameter| (parameter.applies_to)(measure)).collect()
    }
}

/// The standard parameters in column order, with the filter-specific ones after those for sizing.
pub(super) fn with_standard(
    own: impl Iterator<Item = Parameter>,
) -> impl Iterator<Item = Parameter> {
    let sizes = |each: &Parameter| matches!(each.role, Role::Capacity | Role::Goal);
    let (sizing, workload): (Vec<_>, Vec<_>) = standard::all().iter().cloned().partition(sizes);
    sizing.into_iter().chain(own).chain(workload)
}
