//! Keeps a job from writing over what it reads.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use itertools::Itertools;
use same_file::Handle;

use crate::output::target;
use crate::{Error, Result};

/// The file behind a path or a standard stream. Devices and pipes have no `Place`: they can be shared.
#[derive(PartialEq)]
enum Place {
    File(Handle),
    /// Where a file is yet to be made.
    Vacant(PathBuf),
}

impl Place {
    fn of_path(path: &Path) -> Option<Self> {
        match target(path) {
            target if !target.exists() => Some(Self::Vacant(target)),
            target if target.is_file() => Handle::from_path(target).ok().map(Self::File),
            _ => None,
        }
    }

    fn of(path: Option<&Path>, stream: fn() -> io::Result<Handle>) -> Option<Self> {
        let Some(path) = path else {
            let stream = stream().ok()?;
            return stream.as_file().metadata().ok()?.is_file().then_some(Self::File(stream));
        };
        Self::of_path(path)
    }
}

/// Returns the output if it replaces an input. Any other overlap with a written file is an error.
pub fn replaced_input<'a>(
    inputs: &[Option<&Path>],
    output: Option<&'a Path>,
    dropped: Option<&Path>,
    state: Option<&Path>,
) -> Result<Option<&'a Path>> {
    let same_file = |one: &str, other: &str| {
        Error::refused(format!("{one} and {other} are the same file"))
            .help("only --output can replace an input")
    };
    let outputs = [
        ("the output", Place::of(output, Handle::stdout)),
        ("--dropped", dropped.and_then(Place::of_path)),
        ("--state", state.and_then(Place::of_path)),
    ];
    for ((name, place), (other_name, other)) in outputs.iter().tuple_combinations() {
        if place.is_some() && place == other {
            return Err(same_file(name, other_name));
        }
    }
    let mut replaced = None;
    for input in inputs.iter().filter_map(|input| Place::of(*input, Handle::stdin)) {
        match outputs.iter().position(|(_, place)| place.as_ref() == Some(&input)) {
            Some(0) if output.is_some() => replaced = output,
            Some(other) => return Err(same_file("the input", outputs[other].0)),
            None => {}
        }
    }
    Ok(replaced)
}

/// Checks that an input does not change before it is replaced, since rows added meanwhile would be lost.
pub struct Unchanged<'a> {
    path: &'a Path,
    stamp: Option<(u64, SystemTime)>,
}

impl<'a> Unchanged<'a> {
    pub fn watch(path: &'a Path) -> Result<Self> {
        let watched = Self { path, stamp: stamp(path) };
        watched.check().map(|()| watched)
    }

    pub fn check(&self) -> Result<()> {
        let path = self.path.display();
        let cause = match writer(self.path) {
            Some(process) => format!("process {process} has {path} open for writing"),
            None if stamp(self.path) != self.stamp => format!("{path} changed while it was read"),
            None => return Ok(()),
        };
        Err(Error::refused(format!("{cause}, so replacing it could lose rows"))
            .help("no file was changed; wait until nothing writes to it, or name another --output"))
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// A process that has the file open for writing, and would go on writing to the old file once it is
/// replaced. Only Linux shows such processes, and only the user's own unless the user is root.
fn writer(path: &Path) -> Option<u32> {
    let path = path.canonicalize().ok()?;
    fs::read_dir("/proc").ok()?.flatten().find_map(|process| {
        let id = process.file_name().to_str()?.parse().ok()?;
        let mut descriptors = fs::read_dir(process.path().join("fd")).ok()?.flatten();
        // The permissions of a link in `/proc/PID/fd` show the mode in which the file was opened.
        let writes = descriptors.any(|link| {
            link.path().read_link().is_ok_and(|file| file == path)
                && link.metadata().is_ok_and(|link| !link.permissions().readonly())
        });
        writes.then_some(id)
    })
}
