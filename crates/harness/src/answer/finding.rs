//! One thing that a run found.

use serde::Serialize;

/// A sentence or, if there are `details`, the words that introduce them.
#[derive(Serialize)]
pub struct Finding {
    pub text: String,
    pub details: Vec<String>,
}

impl From<String> for Finding {
    fn from(text: String) -> Self {
        Self { text, details: Vec::new() }
    }
}
