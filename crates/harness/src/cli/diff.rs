//! The flags of `filterbench diff`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::report::{self, Format};
use crate::vocabulary::parse_number;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The folder of the earlier run
    old: PathBuf,
    /// The folder of the later run
    new: PathBuf,
    /// A regression is a rise of more than this in time per key, memory or a rate
    #[arg(long, value_name = "SHARE", default_value = "10%", value_parser = threshold, allow_negative_numbers = true)]
    threshold: f64,
    /// How to print the results
    #[arg(long, default_value = "table")]
    format: Format,
}

fn threshold(text: &str) -> Result<f64, String> {
    match parse_number(text)? {
        ..0.0 => Err("it cannot be below 0".into()),
        number if number >= 1.0 && !text.contains('%') => {
            Err(format!("for a percentage, write `{number}%`"))
        }
        number => Ok(number),
    }
}

pub fn diff(options: &Options) -> Result<()> {
    report::diff::diff([&options.old, &options.new], options.threshold, options.format)
}
