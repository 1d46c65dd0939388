//! The options that say how to parse a file of rows. They are flags of `dedup`, and also keys of a sweep,
//! where they apply to its key files.

use filterbench_rows::{Error, Options, Quotes, Remedy};

use crate::failure::Failure;

/// The prefix of an option's name when the option applies to a key file.
const PREFIX: &str = "key_";

pub struct ReadingOption {
    /// The option's name in a `[[sweep]]`.
    pub key: &'static str,
    /// The placeholder for the option's value in the help, or `None` for a switch.
    pub value: Option<&'static str>,
    pub about: &'static str,
    pub apply: fn(&mut Options, &str) -> Result<(), &'static str>,
}

pub const ALL: [ReadingOption; 7] = [
    ReadingOption {
        key: "key_header",
        value: None,
        about: "The table has a header. A column's name implies this",
        apply: |options, text| switch(text).map(|is_on| options.header = is_on),
    },
    ReadingOption {
        key: "key_skip",
        value: Some("N"),
        about: "The table starts after this many lines [default: after any title]",
        apply: |options, text| {
            options.skip = Some(text.trim().parse().or(Err("it must be a number of lines"))?);
            Ok(())
        },
    },
    ReadingOption {
        key: "key_separator",
        value: Some("CHARACTER"),
        about: "The separator of fields, such as ';' or tab [default: the one that all rows fit]",
        apply: |options, text| {
            Options::parse_separator(text).map(|byte| options.separator = Some(byte))
        },
    },
    ReadingOption {
        key: "key_quotes",
        value: Some("STYLE"),
        about: "How a quote is written inside quotes: doubled, backslash, or none if no field is quoted [default: the one that all rows fit]",
        apply: |options, text| text.parse().map(|quotes| options.quotes = Some(quotes)),
    },
    ReadingOption {
        key: "key_no_quotes",
        value: None,
        about: "Take quotes for ordinary characters",
        apply: |options, text| {
            switch(text)
                .map(|is_on| options.quotes = is_on.then_some(Quotes::None).or(options.quotes))
        },
    },
    ReadingOption {
        key: "key_ragged",
        value: None,
        about: "Rows may differ in their number of fields",
        apply: |options, text| switch(text).map(|is_on| options.ragged = is_on),
    },
    ReadingOption {
        key: "key_lines",
        value: None,
        about: "Each line is a row and a key, whatever it holds",
        apply: |options, text| switch(text).map(|is_on| options.lines = is_on),
    },
];

fn switch(text: &str) -> Result<bool, &'static str> {
    text.parse().or(Err("it must be true or false"))
}

impl ReadingOption {
    /// The option's name as a flag of `dedup`, without the leading dashes.
    pub fn flag(&self) -> String {
        self.key[PREFIX.len()..].replace('_', "-")
    }
}

/// Splits a comma-separated list of the columns that together form a key.
pub fn columns(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

/// Where the user would write an option.
#[derive(Clone, Copy)]
pub enum Spelling {
    DedupFlag,
    KeyFileFlag,
    SweepKey,
}

impl Spelling {
    /// Adds a help line for each option that could fix the error.
    pub fn advise(self, failure: Failure, error: &Error) -> Failure {
        let advice = |remedy: &Remedy| format!("{}, use {}", remedy.condition, self.write(remedy));
        error.remedies.iter().map(advice).fold(failure, Failure::help)
    }

    fn write(self, Remedy { option, value, .. }: &Remedy) -> String {
        let flag = |prefix: &str| match value.as_deref() {
            Some(value @ (";" | "|")) => format!("--{prefix}{option} '{value}'"),
            Some(value) => format!("--{prefix}{option} {value}"),
            None => format!("--{prefix}{option}"),
        };
        match self {
            Self::DedupFlag => flag(""),
            Self::KeyFileFlag => flag("key-"),
            Self::SweepKey => {
                let value = value.as_ref().map_or("true".into(), |value| format!("\"{value}\""));
                format!("{PREFIX}{} = {value}", option.replace('-', "_"))
            }
        }
    }
}
