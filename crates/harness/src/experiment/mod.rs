//! A checked experiment, from a file or from flags. Each value keeps its span, for error messages.

mod draft;
mod names;
mod presentation;
pub mod presets;
mod size;
mod source;
mod sweep;

use std::path::{Path, PathBuf};

pub use draft::{Draft, Flag, Given};
pub use names::check_names;
pub use presentation::{Aim, Chart, Name, Presentation, Reference, Scale, Selection};
pub use size::Size;
pub use source::{Source, Span};
pub use sweep::{Sweep, Swept};

use crate::failure::{Failure, Result};
use crate::registry::Registry;

/// The most trials that one run may have.
pub const MAX_TRIALS: u64 = 10_000_000;

pub struct Experiment {
    pub source: Source,
    /// The folder that key files are relative to.
    pub base: PathBuf,
    pub seed: u64,
    pub trials: u32,
    pub sweeps: Vec<Sweep>,
    pub presentation: Presentation,
}

impl Experiment {
    pub fn parse(source: Source, base: &Path, registry: &Registry) -> Result<Self> {
        let document = source.document()?;
        let root = document.as_table();
        source
            .only_keys(root, &[&sweep::TOP_KEYS[..], &["sweep", "chart", "reference"]].concat())?;
        let seed = source.whole_number(root, "seed", 0..=u64::MAX)?.unwrap_or(1);
        let trials = source.whole_number(root, "trials", 1..=MAX_TRIALS)?.unwrap_or(10) as u32;
        let sweeps = source
            .tables(root, "sweep")?
            .into_iter()
            .map(|table| Sweep::parse(&source, table, registry));
        let sweeps: Vec<_> = sweeps.collect::<Result<_>>()?;
        if sweeps.is_empty() {
            let failure = Failure::input(format!("{} has no [[sweep]]", source.name()));
            return Err(failure.help("add the lines `[[sweep]]` and `filter = \"bloom\"`"));
        }
        let presentation = Presentation::parse(&source)?;
        Ok(Self { source, base: base.into(), seed, trials, sweeps, presentation })
    }
}
