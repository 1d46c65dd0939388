//! A parameter's value, and a row of them.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

/// Named values for programs, as CSV and JSON have them.
pub type Record = serde_json::Map<String, serde_json::Value>;

/// Numbers sort by size, and before words.
#[derive(Clone, Debug)]
pub enum Value {
    Number(f64),
    /// The thin pointer makes a `Value` 16 bytes instead of 24, which matters as runs hold millions.
    Word(Arc<String>),
}

impl Value {
    /// Reads a value as [`Display`](fmt::Display) wrote it.
    pub fn from_cell(cell: &str) -> Option<Self> {
        match cell.parse() {
            _ if cell.is_empty() => None,
            Ok(number) if f64::is_finite(number) && Self::Number(number).to_string() == cell => {
                Some(Self::Number(number))
            }
            _ => Some(cell.into()),
        }
    }

    /// Users' text, with a leading apostrophe if a spreadsheet would take it for a formula.
    pub fn from_user_text(text: &str) -> Self {
        if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            return format!("'{text}").as_str().into();
        }
        Self::from_cell(text).unwrap_or_else(|| text.into())
    }

    /// Rounds to six digits, as platforms' logarithms differ in the last bits. Large counts stay whole.
    pub fn measured(number: f64) -> Self {
        Self::Number(if number >= 1e6 { number.round() } else { super::rounded(number, 6) })
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            &Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
                (number as i64).into()
            }
            &Self::Number(number) => number.into(),
            Self::Word(word) => word.as_str().into(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Word(_) => None,
        }
    }

    pub fn word(&self) -> Option<&str> {
        match self {
            Self::Number(_) => None,
            Self::Word(word) => Some(word),
        }
    }
}

impl From<&str> for Value {
    fn from(word: &str) -> Self {
        Self::Word(Arc::new(word.into()))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if *number != 0.0 && !(1e-12..1e21).contains(&number.abs()) => {
                write!(f, "{number:e}")
            }
            Self::Number(number) => write!(f, "{number}"),
            Self::Word(word) => f.write_str(word),
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            _ => self.word().cmp(&other.word()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

/// A value, or none, for each of a run's columns. Rows sort by their values from left to right.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Settings {
    /// Only the columns that have a value, in order, since most have none. `Reverse` sorts a row
    /// that has a value in some column after one whose next value lies further right.
    values: Box<[(Reverse<usize>, Value)]>,
    names: Names,
}

/// The names that all rows of a run share, and that comparisons therefore skip.
#[derive(Clone, Debug)]
struct Names(Arc<[String]>);

impl Ord for Names {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Names {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Names {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Names {}

impl Settings {
    pub fn empty(names: Arc<[String]>) -> Self {
        Self::of(names, [].into_iter())
    }

    fn of(names: Arc<[String]>, values: impl Iterator<Item = Option<Value>>) -> Self {
        let present = values
            .take(names.len())
            .enumerate()
            .filter_map(|(column, value)| Some((Reverse(column), value?)));
        // Copying allocates the exact size. Shrinking the `Vec` would leave a gap in the heap per row.
        Self { values: Vec::from_iter(present)[..].into(), names: Names(names) }
    }

    /// Parses a row. `words` interns the words of all rows, so that equal words share one allocation.
    pub fn from_cells<'a>(
        names: Arc<[String]>,
        cells: impl Iterator<Item = &'a str>,
        words: &mut BTreeSet<Value>,
    ) -> Self {
        let shared = |cell| match Value::from_cell(cell)? {
            word @ Value::Word(_) => {
                words.get(&word).cloned().or_else(|| words.insert(word.clone()).then_some(word))
            }
            number => Some(number),
        };
        Self::of(names, cells.map(shared))
    }

    /// The same values, rearranged to match another list of columns.
    #[must_use]
    pub fn under(&self, names: &Arc<[String]>) -> Self {
        Self::of(names.clone(), names.iter().map(|name| self.get(name).cloned()))
    }

    pub fn names(&self) -> &[String] {
        &self.names.0
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find_map(|(known, value)| (known == name).then_some(value))
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.number()
    }

    /// The value if it is a word, and otherwise the empty string.
    pub fn word(&self, name: &str) -> &str {
        self.get(name).and_then(Value::word).unwrap_or_default()
    }

    /// The filter's name.
    pub fn filter(&self) -> &str {
        self.word("filter")
    }

    /// Sets or clears a value, if there is such a column.
    pub fn set(&mut self, name: &str, mut value: Option<Value>) {
        let named = self.names().iter().zip(self.values());
        *self = Self::of(
            self.names.0.clone(),
            named.map(|(known, old)| if known == name { value.take() } else { old.cloned() }),
        );
    }

    #[must_use]
    pub fn without(&self, names: &[&str]) -> Self {
        self.keeping(|name| !names.contains(&name))
    }

    #[must_use]
    pub fn keeping(&self, keep: impl Fn(&str) -> bool) -> Self {
        let kept = self.values.iter().filter(|(Reverse(column), _)| keep(&self.names()[*column]));
        Self { values: kept.cloned().collect(), names: self.names.clone() }
    }

    /// The columns that have a value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.values.iter().map(|(Reverse(column), value)| (self.names()[*column].as_str(), value))
    }

    pub fn to_record(&self) -> Record {
        self.iter().map(|(name, value)| (name.into(), value.to_json())).collect()
    }

    /// Does `other` have every value that these settings have?
    pub fn is_part_of(&self, other: &Self) -> bool {
        self.iter().all(|(name, value)| other.get(name) == Some(value))
    }

    /// The values that all these settings share, unless there are no settings.
    pub fn shared<'a>(all: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut all = all.into_iter();
        let first = all.next()?.clone();
        Some(
            all.fold(first, |shared, each| {
                shared.keeping(|name| shared.get(name) == each.get(name))
            }),
        )
    }

    /// The value, or none, in each column.
    pub fn values(&self) -> impl Iterator<Item = Option<&Value>> {
        let mut present = self.values.iter().peekable();
        (0..self.names().len())
            .map(move |column| present.next_if(|(at, _)| at.0 == column).map(|(_, value)| value))
    }

    /// The row as CSV cells. In the columns listed in `fractions`, whole numbers are written like `8.0`.
    pub fn cells(&self, fractions: &[usize]) -> impl Iterator<Item = String> {
        self.values().enumerate().map(move |(column, value)| match value {
            Some(Value::Number(number)) if number.fract() == 0.0 && fractions.contains(&column) => {
                format!("{number:.1}")
            }
            _ => value.map(Value::to_string).unwrap_or_default(),
        })
    }
}

/// A line `name=value` for each column that has a value.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(name, value)| writeln!(f, "{name}={value}"))
    }
}
