//! `--dry-run`: says what a run would take.

use serde_json::json;

use crate::console;
use crate::failure::Result;
use crate::folder::Folder;
use crate::machine::resident_memory;
use crate::measure::{Schedule, Work};
use crate::report::{Block, Format, Kind, Table};
use crate::vocabulary::{Record, bytes, rounded};

/// The bytes and seconds that the summary and the charts take, per trial and per configuration.
const EACH_TRIAL: (u64, f64) = (450, 5e-6);
const EACH_CONFIGURATION: (u64, f64) = (2000, 60e-6);

pub fn print(
    folder: &Folder,
    (configurations, done): (usize, u64),
    work: &Work<'_>,
    schedule: &Schedule,
    format: Format,
) -> Result<()> {
    let (held, left) = (resident_memory().unwrap_or(0), work.trials());
    let forecast = schedule.forecast(work)?;
    let (trials, reported) = (done + left, (configurations as u64).min(done + left));
    let reporting = trials * EACH_TRIAL.0 + reported * EACH_CONFIGURATION.0;
    let memory = (held + forecast.memory_bytes).max(held.min(32 << 20) + reporting);
    let seconds = rounded(
        forecast.seconds + trials as f64 * EACH_TRIAL.1 + reported as f64 * EACH_CONFIGURATION.1,
        2,
    );
    let record = [
        ("configurations", json!(configurations)),
        ("trials", json!(trials)),
        ("trials_done", json!(done)),
        ("peak_memory_bytes", json!(memory)),
        ("seconds", json!(seconds)),
        ("jobs", json!(schedule.jobs)),
    ];
    let record = Record::from_iter(record.map(|(name, value)| (name.into(), value)));
    let rows = [
        ("folder", folder.path().display().to_string()),
        ("configurations", configurations.to_string()),
        ("trials", format!("{trials}, of which {done} are done")),
        ("peak memory", format!("about {}, with --jobs {}", bytes(memory), schedule.jobs)),
        ("time", format!("about {} on this machine", duration(seconds))),
    ];
    let rows = rows.map(|(name, value)| vec![name.into(), value]);
    let table = Table::of_texts(&[("dry run", Kind::Label), ("forecast", Kind::Prose)], &rows);
    console::print(|out| format.print(out, || vec![record], || vec![Block::Table(table)]))
}

pub fn duration(seconds: f64) -> String {
    let units =
        [(172_800.0, 86_400.0, "days"), (7200.0, 3600.0, "hours"), (120.0, 60.0, "minutes")];
    let (_, length, unit) =
        units.into_iter().find(|(from, ..)| seconds >= *from).unwrap_or((0.0, 1.0, "s"));
    format!("{} {unit}", rounded(seconds / length, 2))
}
