//! Adds each trial to a run's folder as it ends, so that a run that is killed loses only those in flight.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Columns, Folder, PENDING_SWAPS, TRIALS, swaps, trials};
use crate::failure::{Failure, Result};
use crate::vocabulary::{Counts, Settings, Swaps};

/// How often the files are synced. A power failure loses the trials of about this much time.
const SYNC_EVERY: Duration = Duration::from_secs(5);

pub struct Journal {
    folder: PathBuf,
    added_columns: usize,
    files: Mutex<Files>,
}

/// The open files. Holding their lock keeps other threads from writing to them.
pub struct Files {
    trials: File,
    swaps: Option<File>,
    pub added: u64,
    synced: Instant,
    /// The first write error. Nothing is written after it, since the file may end in half a row.
    fault: Option<Failure>,
}

impl Journal {
    /// Opens the `trials.csv` that [`Folder::save`] wrote.
    pub fn open(folder: &Folder, columns: &Columns) -> Result<Self> {
        let path = folder.0.join(TRIALS);
        let trials = File::options()
            .append(true)
            .open(&path)
            .map_err(|error| Failure::writing(&path, error))?;
        let files = Files { trials, swaps: None, added: 0, synced: Instant::now(), fault: None };
        Ok(Self {
            folder: folder.0.clone(),
            added_columns: columns.added.len(),
            files: Mutex::new(files),
        })
    }

    pub fn hold(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(
        &self,
        [settings, built]: [&Settings; 2],
        repeat: u32,
        counts: &Counts,
        swaps: &Swaps,
    ) -> Result<()> {
        let row = trials::row([settings, built], repeat, counts, self.added_columns);
        let histogram = (!swaps.is_empty()).then(|| swaps::pending_line(settings, repeat, swaps));
        let mut files = self.hold();
        if files.fault.is_none() {
            let written = row.and_then(|row| self.append(&mut files, &row, histogram));
            files.fault =
                written.err().map(|error| Failure::writing(&self.folder.join(TRIALS), error));
        }
        files.fault.clone().map_or(Ok(()), Err)
    }

    /// Writes the histogram before the row, because the reader ignores a histogram that has no row.
    fn append(&self, files: &mut Files, row: &[u8], histogram: Option<String>) -> io::Result<()> {
        if let Some(line) = histogram {
            let file = match &mut files.swaps {
                Some(file) => file,
                none => none.insert(File::create(self.folder.join(PENDING_SWAPS))?),
            };
            file.write_all(line.as_bytes())?;
        }
        files.trials.write_all(row)?;
        files.added += 1;
        if files.synced.elapsed() > SYNC_EVERY {
            files.swaps.iter().chain([&files.trials]).try_for_each(File::sync_data)?;
            files.synced = Instant::now();
        }
        Ok(())
    }
}
