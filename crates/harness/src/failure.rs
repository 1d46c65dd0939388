//! Why a command stopped, in words for its user, and with which exit status.

use std::fmt::{self, Display};
use std::path::Path;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub status: u8,
    /// What went wrong, without the `error:` prefix, the source snippet or the help.
    cause: String,
    /// The whole message.
    text: String,
}

impl Failure {
    /// A mistake in the command line or in an input, with exit status 2.
    pub fn input(cause: impl Display) -> Self {
        Self::rendered(&cause, format!("error: {cause}"))
    }

    /// Like `input`, but `text` is the whole message, already formatted.
    pub fn rendered(cause: impl Display, text: String) -> Self {
        Self { status: 2, cause: cause.to_string(), text }
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// A failure that the input did not cause.
    pub fn at_run_time(message: impl Display) -> Self {
        Self { status: 1, ..Self::input(message) }
    }

    pub fn reading(path: &Path, cause: impl Display) -> Self {
        Self::input(format!("cannot read {}: {cause}", path.display()))
    }

    pub fn writing(path: &Path, cause: impl Display) -> Self {
        Self::at_run_time(format!("cannot write {}: {cause}", path.display()))
    }

    /// The same message, for something that does not stop the command.
    pub fn as_warning(&self) -> String {
        self.text.replacen("error", "warning", 1)
    }

    /// Adds a `help:` line that says what to do.
    pub fn help(mut self, help: impl Display) -> Self {
        self.text += &format!("\nhelp: {help}");
        self
    }

    /// Adds the known name nearest to `unknown` or, if none is near, all of them.
    pub fn suggest<'a>(self, unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let likeness = |name: &str| strsim::jaro_winkler(&unknown.to_lowercase(), name);
        match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if likeness(nearest) > 0.75 => {
                self.help(format!("did you mean `{nearest}`?"))
            }
            _ => self.help(format!("choose from {}", known.join(", "))),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
