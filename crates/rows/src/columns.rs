//! Finds the key's columns in a table's first row.

use itertools::Itertools;

use crate::{Error, normal_name};

/// A column as a user gave it. `3` could be a name or a number.
pub struct Column<'a> {
    pub given: &'a str,
    name: Option<String>,
    /// The column's number, counted from 1.
    pub number: Option<usize>,
}

/// Where a key's columns are, counted from 0.
pub struct Places {
    /// The candidate lists of columns: two if a given number is also the name of another column, else one.
    pub ways: Vec<Vec<usize>>,
    pub is_by_name: bool,
}

impl<'a> Column<'a> {
    pub fn parse(given: &'a str) -> Self {
        let text = normal_name(given);
        let number_after = |prefix| text.strip_prefix(prefix)?.parse::<usize>().ok();
        let (name, number) = match (number_after("number:"), number_after("name:")) {
            (Some(number), _) => (None, Some(number)),
            (_, Some(_)) => (Some(text["name:".len()..].into()), None),
            _ => (Some(text.clone()), number_after("")),
        };
        Self { given, name, number: number.filter(|&number| number > 0) }
    }

    /// The column's positions by name, and its position by number. Text that could be both counts as a name
    /// only if the row `is_header`, or if no one would write the number that way, as with `03`.
    fn places(
        &self,
        names: &[String],
        width: usize,
        is_header: bool,
    ) -> (Vec<usize>, Option<usize>) {
        let named = names.iter().positions(|name| Some(name) == self.name.as_ref()).collect_vec();
        let is_plain =
            |number: usize| self.name.as_ref().is_none_or(|name| *name == number.to_string());
        let number =
            self.number.filter(|&number| number <= width && (is_plain(number) || named.is_empty()));
        (
            if number.is_some() && !is_header { Vec::new() } else { named },
            number.map(|number| number - 1),
        )
    }
}

/// Finds the columns in a row with these names and this width, or returns the first that is not found.
pub fn find<'c>(
    columns: &'c [Column<'c>],
    names: &[String],
    width: usize,
    is_header: bool,
) -> Result<Places, Missing<'c>> {
    let (mut by_name, mut by_number, mut is_by_name) = (Vec::new(), Vec::new(), false);
    for column in columns {
        let (named, numbered) = column.places(names, width, is_header);
        let named = match (&named[..], numbered) {
            ([], None) => return Err(Missing::Absent(column.given)),
            ([_, _, ..], None) => return Err(Missing::NamedTwice(column.given)),
            _ => named.first().copied(),
        };
        by_name.extend(named.or(numbered));
        by_number.extend(numbered.or(named));
        is_by_name |= named.is_some();
    }
    Ok(Places { ways: [by_name, by_number].into_iter().dedup().collect(), is_by_name })
}

/// Why a column was not found in a row.
pub enum Missing<'a> {
    Absent(&'a str),
    NamedTwice(&'a str),
}

impl Missing<'_> {
    pub fn explain(&self, cells: impl Iterator<Item = String>) -> Error {
        match self {
            Self::Absent(given) => no_such("column", given, cells),
            Self::NamedTwice(given) => {
                Error::new(format!("several columns are named `{given}`; give the number of one"))
            }
        }
    }
}

pub fn no_such(kind: &str, given: &str, names: impl Iterator<Item = String>) -> Error {
    const MOST_SHOWN: usize = 30;
    let mut names =
        names.map(|name| format!("`{:.40}`", name.trim().replace(char::is_control, " ")));
    let shown = names.by_ref().take(MOST_SHOWN).join(", ");
    let more = if names.next().is_some() { ", ..." } else { "" };
    let hint = if given.trim() == "0" { ", and they are counted from 1" } else { "" };
    Error::new(format!("it has no {kind} `{given}`; its {kind}s are {shown}{more}{hint}"))
}
