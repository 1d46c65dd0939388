//! The measure `churn`: replaces random members while the load stays where it is.

use rand::RngExt;

use super::trial::CHUNK;
use super::{Outcome, Trial};
use crate::filters::OnFull;
use crate::keys::FIRST_DERIVED;
use crate::registry::Api;
use crate::vocabulary::{Counts, Swaps};

pub fn churn(mut trial: Trial<'_>) -> Outcome {
    let point = trial.point;
    trial.offer(0..point.offered);
    let mut members = trial.members(0..point.offered);
    let held = members.len();
    // Each round removes this many and inserts as many, so the load dips by at most 0.05%.
    let round = (held as u64 / 2000).clamp(1, CHUNK);
    // Half of a key file's spare keys are kept for probes. Once the rest are used, new keys are derived.
    // Reinserting a removed key would not do: it would find its old slot free, and need no swap.
    let used = point.offered + point.replacements().min((point.keys.supply() - point.offered) / 2);
    let mut fresh = (point.offered..used).chain(FIRST_DERIVED..);
    let (mut offered, mut failures, mut swaps, mut lost) = (0, 0, 0, 0);
    let mut histogram = Swaps::default();
    while offered < point.replacements() {
        let count = round.min(point.replacements() - offered) as usize;
        // After failed inserts there are fewer members than `held`, so this round removes fewer.
        let leaving: Vec<_> = (held.saturating_sub(count)..members.len())
            .map(|_| members.swap_remove(trial.rng.random_range(0..members.len() as u64) as usize))
            .collect();
        lost +=
            leaving.len() - trial.keys.with(&leaving, |keys| trial.filter.remove(keys, Api::Batch));
        let arriving: Vec<_> = fresh.by_ref().take(count).collect();
        let attempts = trial.attempt(&arriving, OnFull::Continue);
        if let Some(slots) = point.blueprint.slots {
            histogram.record_at(held as u64, slots, &attempts);
        }
        for (number, attempt) in arriving.into_iter().zip(attempts) {
            swaps += u64::from(attempt.swaps);
            failures += u64::from(!attempt.accepted);
            members.extend(attempt.accepted.then_some(number));
        }
        offered += count as u64;
    }
    let missing: u64 = members.chunks(CHUNK as usize).map(|chunk| trial.count(chunk, false)).sum();
    let counts = Counts {
        offered: Some(offered),
        failures: Some(failures),
        swaps: point.blueprint.slots.map(|_| swaps),
        false_negatives: Some(lost as u64 + missing),
        ..trial.probe(members.len() as u64, used)
    };
    Outcome { counts, swaps: histogram }
}
