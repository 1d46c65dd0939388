//! Decides whether a run may write to a folder, and which of the trials there it can keep.

use std::fs::{self, File};
use std::io::Read;

use super::{
    ANSWER, CHARTS, EXPERIMENT, MANIFEST, PENDING_SWAPS, REPORT, SUMMARY, SWAP_TAILS, SWAPS, TRIALS,
};
use super::{Earlier, Folder, Manifest, digest};
use crate::experiment::Source;
use crate::failure::{Failure, Result};

/// The result files, in order of removal. The trials go first, so that they never outlive their description.
const RESULTS: [&str; 6] = [TRIALS, SWAPS, PENDING_SWAPS, SUMMARY, SWAP_TAILS, REPORT];

/// What the user allows.
#[derive(Clone, Copy)]
pub struct Allowed {
    /// To replace the run that is there.
    pub fresh: bool,
    /// To add to the trials of another build.
    pub mix_builds: bool,
}

/// The text by which a chart or an answer shows that a run wrote it. It holds the file's name, so that a
/// renamed copy is the user's.
pub fn signature(file: &str) -> String {
    format!("data-filterbench=\"{file}\"")
}

impl Folder {
    /// The folder's earlier run, if a new run with this manifest can keep its trials. Fails if the new run
    /// would overwrite anything else. An `experiment.toml` equal to a text in `experiment` may be replaced.
    pub fn earlier(
        &self,
        experiment: [&str; 2],
        manifest: &Manifest,
        allowed: Allowed,
    ) -> Result<Option<Earlier>> {
        let exists = |name: &str| self.0.join(name).exists();
        let saved = Source::read(&self.0.join(EXPERIMENT)).ok();
        // The experiment that is being run may itself lie in the folder.
        let may_replace_experiment = !exists(EXPERIMENT)
            || saved.as_ref().is_some_and(|saved| experiment.contains(&saved.text()));
        if !self.is_ours() {
            let others = RESULTS
                .into_iter()
                .chain([MANIFEST])
                .chain((!may_replace_experiment).then_some(EXPERIMENT));
            return others.into_iter().find(|name| exists(name)).map_or(Ok(None), |name| {
                let failure = Failure::input(format!(
                    "{} exists, and is not from a run",
                    self.0.join(name).display()
                ));
                Err(failure.help("choose another folder with --out"))
            });
        }
        if allowed.fresh {
            return Ok(None);
        }
        let or_fresh = |failure: Failure| failure.help(Self::WAYS_OUT);
        let old = Manifest::read(&self.0.join(MANIFEST)).map_err(or_fresh)?;
        if !may_replace_experiment
            && saved.is_none_or(|saved| digest(saved.text()) != old.experiment)
        {
            let failure = Failure::input(format!(
                "{} was edited after its run",
                self.0.join(EXPERIMENT).display()
            ));
            return Err(or_fresh(
                failure.help("to keep the edits, run that file with --out set to its folder"),
            ));
        }
        let trials =
            exists(TRIALS).then(|| self.read_trials(&old)).transpose().map_err(or_fresh)?;
        let Some((columns, configurations)) = trials.filter(|(_, all)| !all.is_empty()) else {
            return Ok(None);
        };
        let shards = match (old.shard, manifest.shard) {
            (Some(old), Some(new)) if old != new => Some(format!("shard {old}")),
            (None, Some(_)) => Some("a run that is not a shard".into()),
            _ => None,
        };
        match old.difference(manifest).or(shards) {
            Some(what) => Err(self.holds(&format!("trials of {what}"))),
            None if old.build != manifest.build && !allowed.mix_builds => Err(self
                .holds("trials of another build of this program")
                .help("if its filters and measures are the same, go on with --mix-builds")),
            None => Ok(Some(Earlier { manifest: old, columns, configurations })),
        }
    }

    const WAYS_OUT: &str =
        "choose another folder with --out, or replace the run that is there with --fresh";

    /// The error that refuses a folder because it holds `what`.
    pub fn holds(&self, what: &str) -> Failure {
        Failure::input(format!("{} holds {what}", self.0.display())).help(Self::WAYS_OUT)
    }

    /// Did a run write here? `trials.csv` or `run.json` suffices, so `--fresh` can replace a damaged run.
    fn is_ours(&self) -> bool {
        let start = |name| {
            let mut text = String::new();
            _ = File::open(self.0.join(name)).map(|file| file.take(200).read_to_string(&mut text));
            text
        };
        start(TRIALS).starts_with("filter,measure,capacity,fp_target,")
            || ["\"format\"", "\"build\"", "\"debug_assertions\""]
                .iter()
                .all(|key| start(MANIFEST).contains(key))
    }

    /// Removes the results of an earlier run.
    pub fn clear(&self) -> Result<()> {
        RESULTS.into_iter().try_for_each(|name| self.remove(name))?;
        if !self.is_users(ANSWER) {
            self.remove(ANSWER)?;
        }
        self.remove_charts_but(&[])
    }

    /// Is there a file at this path in the folder, which is not empty and lacks its [`signature`]?
    pub fn is_users(&self, name: &str) -> bool {
        let path = self.0.join(name);
        let signature = signature(name.rsplit('/').next().unwrap_or(name));
        // JSON escapes the signature's quotes.
        let is_ours = |bytes: Vec<u8>| {
            bytes.is_empty()
                || String::from_utf8_lossy(&bytes).replace('\\', "").contains(&signature)
        };
        path.exists() && !fs::read(path).is_ok_and(is_ours)
    }

    /// Removes the charts that a run drew, unless their files have one of these names. Users' own files stay.
    pub fn remove_charts_but(&self, kept: &[String]) -> Result<()> {
        for entry in fs::read_dir(self.0.join(CHARTS)).into_iter().flatten().flatten() {
            let file = entry.file_name().to_string_lossy().into_owned();
            let is_old =
                (file.ends_with(".svg") || file.ends_with(".pdf")) && !kept.contains(&file);
            let name = format!("{CHARTS}/{file}");
            if is_old && !self.is_users(&name) {
                self.remove(&name)?;
            }
        }
        Ok(())
    }
}
