//! Small helpers for sentences and the lists in them.

use std::fmt::Display;

/// The text, with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    // A Greek letter is a symbol, such as ε, and means something else as a capital.
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// At most `most` of the items, evenly spaced from the first to the last.
pub fn spread<T>(items: &[T], most: usize) -> Vec<&T> {
    match items.len() {
        count if count <= most => items.iter().collect(),
        count => {
            (0..most).map(|i| &items[(i * (count - 1) + (most - 1) / 2) / (most - 1)]).collect()
        }
    }
}

/// A list such as "a, b and c", where `conjunction` is "and".
pub fn in_words(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    match &Vec::from_iter(items.into_iter().map(|item| item.to_string()))[..] {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}
