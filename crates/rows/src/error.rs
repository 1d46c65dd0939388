//! Why a file cannot be read as rows, and which options would help.

use std::{fmt, io};

/// Why a file cannot be read. It displays as the line at fault, if there is one, and then the cause.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The line at fault, from 1.
    pub line: Option<u64>,
    cause: String,
    /// Options that the user could give to make the file readable.
    pub remedies: Vec<Remedy>,
    /// Did the error come from writing the temporary copy, and not from the file itself?
    pub is_in_copy: bool,
}

/// An option that helps under some condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Remedy {
    /// Such as "if each line is a row".
    pub condition: String,
    /// The option's name, without any dashes before it.
    pub option: &'static str,
    /// Its value, if it takes one.
    pub value: Option<String>,
}

impl Error {
    /// An error with no line and no remedy.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into(), remedies: Vec::new(), is_in_copy: false }
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn or_switch(mut self, condition: impl Into<String>, option: &'static str) -> Self {
        self.remedies.push(Remedy { condition: condition.into(), option, value: None });
        self
    }

    pub(crate) fn or_option(
        mut self,
        condition: impl Into<String>,
        option: &'static str,
        value: impl ToString,
    ) -> Self {
        let value = Some(value.to_string());
        self.remedies.push(Remedy { condition: condition.into(), option, value });
        self
    }

    pub(crate) fn suggests(&self, option: &str) -> bool {
        self.remedies.iter().any(|remedy| remedy.option == option)
    }

    pub(crate) fn or_lines(self) -> Self {
        self.or_switch("if each line is a row, whatever it holds", "lines")
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(error.to_string()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))?;
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
