//! The measure `churn`: replaces random members while the load stays where it is.

use std::collections::VecDeque;

use rand::RngExt;

use super::trial::CHUNK;
use super::{Outcome, Trial};
use crate::filters::OnFull;
use crate::folder::{Counts, Swaps};
use crate::registry::Api;

pub fn churn(mut trial: Trial<'_>) -> Outcome {
    let point = trial.point;
    trial.offer(0..point.offered);
    let mut members = trial.members(0..point.offered);
    let held = members.len();
    // Each round removes this many and inserts as many, so the load dips by at most 0.05%.
    let round = (held as u64 / 2000).clamp(1, CHUNK);
    // Half of a key file's spare keys are kept for probes. Once the rest are used, keys that were
    // removed or rejected come back, the oldest first.
    let used = point.offered + point.replacements().min((point.keys.supply() - point.offered) / 2);
    let (mut fresh, mut retired) = (point.offered..used, VecDeque::new());
    let recycles = used < point.offered + point.replacements();
    let (mut offered, mut failures, mut swaps, mut lost) = (0, 0, 0, 0);
    let mut histogram = Swaps::default();
    while offered < point.replacements() {
        let count = round.min(point.replacements() - offered) as usize;
        // A failed insert has left a place, which this round fills without a removal.
        let leaving: Vec<_> = (held.saturating_sub(count)..members.len())
            .map(|_| members.swap_remove(trial.rng.random_range(0..members.len() as u64) as usize))
            .collect();
        lost +=
            leaving.len() - trial.keys.with(&leaving, |keys| trial.filter.remove(keys, Api::Batch));
        retired.extend(leaving.iter().filter(|_| recycles));
        let arriving: Vec<_> =
            (0..count).filter_map(|_| fresh.next().or_else(|| retired.pop_front())).collect();
        let attempts = trial.attempt(&arriving, OnFull::Continue);
        if let Some(slots) = point.blueprint.slots {
            histogram.record_at(held as u64, slots, &attempts);
        }
        for (number, attempt) in arriving.into_iter().zip(attempts) {
            swaps += u64::from(attempt.swaps);
            failures += u64::from(!attempt.accepted);
            match attempt.accepted {
                true => members.push(number),
                false if recycles => retired.push_back(number),
                false => {}
            }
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
