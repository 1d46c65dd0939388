//! The experiments that are built into the program.

use super::Source;

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*]
    };
}

const PRESETS: &[(&str, &str)] = &presets![
    "quickstart",
    "capacity",
    "fp-target",
    "bucket-size",
    "fingerprint-bits",
    "shapes",
    "max-swaps",
    "winners",
    "tutorial-defaults",
    "swap-tail",
    "fan2014-table3",
    "fan2014-load",
    "fan2014-space",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|(name, _)| *name)
}

pub fn find(name: &str) -> Option<Source> {
    let (name, text) = PRESETS.iter().find(|(known, _)| *known == name.replace('_', "-"))?;
    Some(Source::new(format!("{name}.toml"), *text))
}
