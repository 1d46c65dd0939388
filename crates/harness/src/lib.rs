//! The harness behind the `filterbench` command, as a library for filters of your own.
//!
//! Implement [`filters::Filter`] and [`filters::Insert`], describe the filter in a [`Family`], add
//! that to a [`Registry`] and call [`main`]. Your program then has every command, for your filter
//! and the built-in ones. `crates/example` in the repository does so in one short file.
//!
//! Data moves one way, and each stage is a module that knows only those before it:
//!
//! ```text
//! vocabulary -> registry -> experiment -> grid -> measure -> folder -> summary -> answer -> chart, report
//! ```

mod answer;
mod chart;
mod check;
mod cli;
mod compare;
mod console;
mod experiment;
mod failure;
mod folder;
#[cfg(test)]
mod fuzz;
mod grid;
mod interrupt;
mod keys;
mod machine;
mod measure;
mod plan;
mod registry;
mod report;
mod run;
mod shapes;
mod summary;
mod vocabulary;

pub use cli::main;
pub use filterbench_filters as filters;
pub use keys::Keys;
pub use registry::{Api, Design, Family, Inserter, Refusal, Registry, Request, refuse};
pub use vocabulary::Parameter;
