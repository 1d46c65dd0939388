//! The declaration of a parameter: its name, its role, and the values that it can take.

use std::ops::Bound::{self, Excluded, Included};
use std::ops::{RangeBounds, RangeInclusive};

use super::{Measure, Unit, Value, parse_number};

/// A key of a `[[sweep]]`, which is also a flag of `filterbench sweep` and a column of the results.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) domain: Domain,
    pub(crate) default: Option<Value>,
    pub(crate) role: Role,
    pub(crate) applies_to: fn(Measure) -> bool,
    pub(crate) affects: Affects,
    /// The commands besides `sweep` that have a flag for it.
    pub(crate) commands: &'static [Command],
    /// Another parameter that must be given whenever this one is.
    pub(crate) needs: Option<&'static str>,
    /// The standard parameter whose default is left out when this one is given.
    pub(crate) replaces: Option<&'static str>,
    /// The values that `plan` and `compare` try.
    pub(crate) planned: Vec<Value>,
    /// What the parameter counts, in the singular, as in "each further bit".
    pub(crate) counted: Option<&'static str>,
    pub(crate) is_table_size: bool,
    /// The Rust enum that has a variant for each word, if it is not named after the parameter.
    pub(crate) rust_enum: Option<&'static str>,
}

/// What a parameter decides. Tables, charts and contests treat a parameter by its role alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Which filter is measured.
    Filter,
    /// How many keys the filter is sized for.
    Capacity,
    /// The rate or the memory that the filter is sized for.
    Goal,
    /// The filter's layout. Every filter-specific parameter has this role.
    Shape,
    /// Which keys the filter is given.
    Keys,
    /// Which operations are run on the filter, and how.
    Calls,
    /// Only the width of the confidence intervals.
    Precision,
}

impl Role {
    /// Does this role affect only the measurement, and neither the filter nor its keys?
    pub fn only_measures(self) -> bool {
        matches!(self, Self::Calls | Self::Precision)
    }

    /// Does this role decide the empty filter, whatever is then done with it?
    pub fn builds_the_filter(self) -> bool {
        matches!(self, Self::Filter | Self::Capacity | Self::Goal | Self::Shape)
    }

    /// Does this role describe the workload and its requirements, as opposed to the choice of filter?
    pub fn sets_the_job(self) -> bool {
        !matches!(self, Self::Filter | Self::Shape | Self::Precision)
    }
}

/// Which timed operations a parameter affects. If only lookups, one built filter serves all its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Affects {
    Everything,
    Lookups,
    /// Lookups, and also inserts if the filter can insert on several threads.
    LookupsAndParallelInserts,
}

/// A command that writes its own experiment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Compare,
    Plan,
}

/// Normalises a name, so that users may type it in any case, and with `_` or `-`.
pub fn loosely(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}

/// The values that a parameter can take.
#[derive(Clone, Debug)]
pub enum Domain {
    Counts(RangeInclusive<u64>),
    Numbers((Bound<f64>, Bound<f64>), Unit),
    Words(Vec<&'static str>),
    Text,
}

impl Parameter {
    pub(crate) fn new(name: &'static str, about: &'static str, domain: Domain) -> Self {
        Self {
            name,
            about,
            domain,
            default: None,
            role: Role::Shape,
            applies_to: |_| true,
            affects: Affects::Everything,
            commands: &[],
            needs: None,
            replaces: None,
            planned: Vec::new(),
            counted: None,
            is_table_size: false,
            rust_enum: None,
        }
    }

    /// A parameter that takes whole numbers. `about` is a few words, and labels its axis in charts.
    pub fn count(name: &'static str, about: &'static str, range: RangeInclusive<u64>) -> Self {
        Self::new(name, about, Domain::Counts(range))
    }

    /// A parameter that takes numbers above 0, up to `most`.
    pub fn number(name: &'static str, about: &'static str, most: f64) -> Self {
        Self::new(name, about, Domain::Numbers((Excluded(0.0), Included(most)), Unit::Plain))
    }

    /// A parameter that takes a share above 0, up to `most`, which users may write as a percentage.
    pub fn share(name: &'static str, about: &'static str, most: f64) -> Self {
        Self::new(name, about, Domain::Numbers((Excluded(0.0), Included(most)), Unit::Share))
    }

    /// A parameter that takes one of these words, by default the first.
    pub fn word(name: &'static str, about: &'static str, words: &[&'static str]) -> Self {
        let default = words.first().map(|&word| Value::from(word));
        Self { default, ..Self::new(name, about, Domain::Words(words.to_vec())) }
    }

    /// The value to use when an experiment gives none. Without one, the filter derives it.
    #[must_use]
    pub fn default(self, value: impl Into<f64>) -> Self {
        Self { default: Some(Value::Number(value.into())), ..self }
    }

    /// This parameter is an alternative to a standard one, `capacity` or `fp_target`. When it is given,
    /// the standard parameter's default is not applied.
    #[must_use]
    pub fn replaces(self, name: &'static str) -> Self {
        Self { replaces: Some(name), ..self }
    }

    /// `plan` and `compare` try each of these values. Otherwise they keep to the default.
    #[must_use]
    pub fn planned(self, values: impl IntoIterator<Item = u32>) -> Self {
        Self { planned: values.into_iter().map(|value| f64::from(value).into()).collect(), ..self }
    }

    /// `plan` and `compare` use this word, which is better than the default.
    #[must_use]
    pub fn prefers(self, word: &'static str) -> Self {
        Self { planned: vec![word.into()], ..self }
    }

    /// Names one of what the parameter counts, so that a finding can speak of "each further bit".
    #[must_use]
    pub fn counting(self, noun: &'static str) -> Self {
        Self { counted: Some(noun), ..self }
    }

    /// Marks the parameter as the number of bits or slots in the table. The error for a filter that is
    /// too large then points at this parameter, and `plan` shows the memory in its place.
    #[must_use]
    pub fn table_size(self) -> Self {
        Self { is_table_size: true, ..self }
    }

    pub(super) fn only_for(self, applies_to: fn(Measure) -> bool) -> Self {
        Self { applies_to, ..self }
    }

    pub(super) fn affects(self, affects: Affects) -> Self {
        Self { affects, ..self }
    }

    pub(super) fn flag_of(self, commands: &'static [Command]) -> Self {
        Self { commands, ..self }
    }

    pub(super) fn needs(self, name: &'static str) -> Self {
        Self { needs: Some(name), ..self }
    }

    /// Does the command have a flag for this parameter? `compare` sizes filters itself, so it takes only
    /// those filter-specific parameters that have a default.
    pub(crate) fn is_flag_of(&self, command: Command) -> bool {
        let is_own =
            self.role == Role::Filter || (self.role == Role::Shape && self.default.is_some());
        self.commands.contains(&command) || (command == Command::Compare && is_own)
    }

    pub(crate) fn is_count(&self) -> bool {
        matches!(self.domain, Domain::Counts(_))
    }

    pub(crate) fn unit(&self) -> Unit {
        match self.domain {
            Domain::Counts(_) => Unit::Count,
            Domain::Numbers(_, unit) => unit,
            Domain::Words(_) | Domain::Text => Unit::Plain,
        }
    }

    pub(crate) fn allows(&self, value: &Value) -> bool {
        match (&self.domain, value) {
            (Domain::Counts(range), &Value::Number(number)) => {
                number.fract() == 0.0 && number >= 0.0 && range.contains(&(number as u64))
            }
            (Domain::Numbers(bounds, _), Value::Number(number)) => bounds.contains(number),
            (Domain::Words(words), Value::Word(word)) => words.contains(&word.as_str()),
            (Domain::Text, _) => true,
            _ => false,
        }
    }

    /// Describes the values that [`allows`](Self::allows) accepts, as words to follow "must be".
    pub(crate) fn allowed(&self) -> String {
        let count = |&count: &u64| match count {
            count if count > 1 << 30 && count.is_power_of_two() => format!("2^{}", count.ilog2()),
            count => Unit::Count.exact(count as f64),
        };
        match &self.domain {
            Domain::Counts(range) if range.start() == range.end() => count(range.start()),
            Domain::Counts(range) => {
                format!("from {} to {}", count(range.start()), count(range.end()))
            }
            Domain::Numbers((low, high), _) => match (low, high) {
                (Excluded(low), Excluded(high)) => format!("above {low} and below {high}"),
                (Excluded(low), Included(high)) => format!("above {low} and at most {high}"),
                (Included(low), Included(high)) => format!("from {low} to {high}"),
                _ => "a number".into(),
            },
            Domain::Words(words) => words.join(" or "),
            Domain::Text => "text".into(),
        }
    }

    /// Reads one allowed number.
    pub(crate) fn parse(&self, text: &str) -> Result<f64, String> {
        let number = parse_number(text)?;
        match self.allows(&number.into()) {
            true => Ok(number),
            false => Err([self.complaint(&number.into())]
                .into_iter()
                .chain(self.hint(text, number))
                .collect::<Vec<_>>()
                .join("; ")),
        }
    }

    /// What the user may have meant by a number that is not allowed.
    pub(crate) fn hint(&self, text: &str, number: f64) -> Option<String> {
        (self.unit() == Unit::Share && !text.contains('%') && self.allows(&(number / 100.0).into()))
            .then(|| format!("for a percentage, write `{number}%`"))
    }

    /// Says why the value is not allowed.
    pub(crate) fn complaint(&self, value: &Value) -> String {
        let is_fraction = value.number().is_some_and(|number| number.fract() != 0.0);
        let whole = if is_fraction && self.unit() == Unit::Count { "a whole number " } else { "" };
        format!("{} must be {whole}{}, not {value}", self.name, self.allowed())
    }
}
