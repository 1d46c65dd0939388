//! One run: checks the paths, copies the rows, and replaces files in an order that cannot lose rows.

use std::path::{Path, PathBuf};

use filterbench_rows::{Format, Options};

use crate::approximate::Approximate;
use crate::inputs::Inputs;
use crate::output::Output;
use crate::paths::{self, Unchanged};
use crate::router::Router;
use crate::state::StateFile;
use crate::{Account, Error, Observer, Result, Tally, WantedSize, exact};

/// What to de-duplicate, how, and where to.
pub struct Job<'a> {
    /// The files, in order. `None` is standard input.
    pub inputs: Vec<Option<&'a Path>>,
    /// How to split the inputs into rows and keys.
    pub options: Options,
    /// Where the kept rows go, which may be an input. `None` is standard output.
    pub output: Option<&'a Path>,
    /// Where the dropped rows go.
    pub dropped: Option<&'a Path>,
    /// How keys are remembered.
    pub mode: Mode,
    /// The memory available to the job, in bytes.
    pub free_memory: u64,
}

/// How keys are remembered.
pub enum Mode {
    /// By their bytes. No row is written before all have been read.
    Exact,
    /// In a Bloom filter, whose false positives drop distinct rows.
    Approximate {
        /// The filter's size. Values that are not given are taken from the saved state.
        size: WantedSize,
        /// A file that keeps the filter from run to run.
        state: Option<PathBuf>,
        /// Is a table's first row known to be data, and not a header?
        has_no_header: bool,
    },
}

/// What a job did.
pub struct Report {
    /// The rows that were kept and dropped.
    pub tally: Tally,
    /// The format in which the rows were read, if there were any.
    pub format: Option<Format>,
    /// For an approximate job, the state of the filter after the run.
    pub account: Option<Account>,
    /// Further lines for the user.
    pub remarks: Vec<String>,
}

impl Job<'_> {
    /// Does the job.
    ///
    /// # Errors
    /// See [`Error`]. A closed pipe is [`Error::ClosedPipe`] only if the job has no `dropped` or state file.
    pub fn run(&self, observer: &dyn Observer) -> Result<Report> {
        let writes_more = self.dropped.is_some() || self.state().is_some();
        self.copy_rows(observer).map_err(|error| match error {
            Error::ClosedPipe(name) if writes_more => {
                Error::failed(format!("the reader of {name} closed it before the last row"))
                    .help("no file was changed, so the same command gives all the rows again")
            }
            other => other,
        })
    }

    fn state(&self) -> Option<&Path> {
        match &self.mode {
            Mode::Approximate { state, .. } => state.as_deref(),
            Mode::Exact => None,
        }
    }

    fn copy_rows(&self, observer: &dyn Observer) -> Result<Report> {
        let replaced_input =
            paths::replaced_input(&self.inputs, self.output, self.dropped, self.state())?
                .map(Unchanged::watch)
                .transpose()?;
        let mut inputs = Inputs::open(&self.inputs, &self.options, observer)?;
        let mut state = None;
        let mut filter = None;
        if let Mode::Approximate { size, state: path, has_no_header } = &self.mode {
            let lock = |path| StateFile::lock(path, &self.options.columns, *has_no_header);
            state = path.as_deref().map(lock).transpose()?;
            let saved = state.as_mut().map(StateFile::load).transpose()?.flatten();
            filter = Some(Approximate::of_size(size, saved, self.free_memory)?);
        }
        let dropped = self.dropped.map(Output::for_rows).transpose()?;
        let kept = self.output.map_or_else(Output::standard, Output::for_rows)?;
        let mut router = Router::new(kept, dropped, self.options.skip > Some(0));
        let new_state = self.state().map(Output::for_bytes).transpose()?;
        let mut remarks = Vec::new();
        if let Some(dropped) = self.dropped.filter(|_| replaced_input.is_some()) {
            // An earlier run removed its dropped rows from this same input, so that file has the only copy.
            remarks.extend(router.keep_earlier_dropped_rows(dropped)?);
        }
        if state.is_some() {
            router.end_every_line();
        }

        let earlier_keys = filter.as_ref().map_or(0, |filter| filter.keys);
        match &mut filter {
            Some(filter) => filter.run(&mut inputs, &mut router, |block, new| {
                state.as_mut().map_or(Ok(()), |state| state.note(block, new))
            })?,
            None => exact::run(&mut inputs, &mut router, self.free_memory)?,
        }
        let (tally, kept, dropped) = router.finish()?;
        if let Some(state) = &state {
            remarks.extend(state.review(&kept)?);
        }

        // Whatever can fail comes before the first file is replaced. The state is replaced last, so that after
        // a crash in between, a rerun outputs the same rows again instead of dropping them all.
        let is_irreversible = replaced_input.is_some() || state.is_some();
        let mut outputs = Vec::from_iter(dropped.into_iter().chain([kept]));
        if is_irreversible {
            outputs.iter_mut().try_for_each(|output| output.secure(observer))?;
        }
        if let (Some(state), Some(filter), Some(mut output)) = (&state, &filter, new_state) {
            state.write(filter, &mut output)?;
            output.secure(observer)?;
            outputs.push(output);
        }
        replaced_input.as_ref().map_or(Ok(()), Unchanged::check)?;
        outputs.into_iter().try_for_each(|output| output.commit(is_irreversible))?;

        let account = filter.map(|filter| filter.account(earlier_keys));
        Ok(Report { tally, format: inputs.format(), account, remarks })
    }
}
