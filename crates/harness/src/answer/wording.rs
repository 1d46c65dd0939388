//! Phrases that several kinds of finding share.

use itertools::Itertools;

use crate::vocabulary::{Unit, rounded};

pub fn code(name: &str) -> String {
    format!("`{name}`")
}

/// A factor above 1, as in "12% more" or "2.4x more".
pub fn times(factor: f64) -> String {
    match factor {
        ..1.995 => format!("{:.0}% more", 100.0 * (factor - 1.0)),
        _ => format!("{}x more", Unit::Plain.exact(rounded(factor, 2))),
    }
}

/// The text in brackets after a space, or nothing if it is empty.
pub fn in_brackets(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!(" ({text})") }
}

/// The parts that are not empty, with `between` between them.
pub fn joined<const N: usize>(parts: [String; N], between: &str) -> String {
    parts.iter().filter(|part| !part.is_empty()).join(between)
}
