//! Why a file cannot be read as rows.

use std::fmt;

/// It displays as a message that names the line at fault, if one is.
#[derive(Debug, PartialEq)]
pub struct Unreadable {
    cause: String,
    pub doubt: Option<Doubt>,
}

/// What the reader may have got wrong, and a user could tell it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    Quotes,
    Separator,
}

impl Unreadable {
    pub(super) fn doubting(self, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..self }
    }
}

impl<T: Into<String>> From<T> for Unreadable {
    fn from(cause: T) -> Self {
        Self { cause: cause.into(), doubt: None }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}
