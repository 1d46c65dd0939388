//! The measures `accuracy` and `fill`.

use super::trial::chunks;
use super::{Outcome, Trial};
use crate::filters::OnFull;
use crate::grid::Point;
use crate::vocabulary::{Counts, Swaps};

pub fn accuracy(mut trial: Trial<'_>) -> Outcome {
    let offered = trial.point.offered;
    let marginal = offered.div_ceil(100);
    let (early_failures, early_swaps) = trial.offer(0..offered - marginal);
    let (late_failures, late_swaps) = trial.offer(offered - marginal..offered);
    trial.filter.finish();
    let failures = early_failures + late_failures;
    let counts = Counts {
        offered: Some(offered),
        failures: Some(failures),
        marginal_offered: Some(marginal),
        marginal_failures: Some(late_failures),
        swaps: trial.point.blueprint.slots.map(|_| early_swaps + late_swaps),
        false_negatives: Some(trial.false_negatives(offered)),
        ..trial.probe(offered - failures, offered)
    };
    Outcome { counts, ..Outcome::default() }
}

/// Fills one filter to the first failure under each point's `max_swaps`, from the lowest up. The key that
/// failed is offered again under the next limit, so each outcome equals that of a separate fill.
pub fn fill(mut trial: Trial<'_>, points: &[&Point]) -> Vec<Outcome> {
    let slots = trial.point.offered - 1;
    let (mut members, mut swaps, mut histogram) = (0, 0, Swaps::default());
    let mut outcomes = Vec::new();
    for point in points {
        if let Some(max_swaps) = point.max_swaps() {
            trial.filter.set_max_swaps(max_swaps);
        }
        let mut failure = None;
        for chunk in chunks(members..point.offered) {
            let mut attempts = trial.attempt(&Vec::from_iter(chunk), OnFull::Stop);
            failure = attempts.pop_if(|attempt| !attempt.accepted);
            histogram.record(members, slots, &attempts);
            members += attempts.len() as u64;
            swaps += attempts.iter().map(|attempt| u64::from(attempt.swaps)).sum::<u64>();
            if failure.is_some() {
                break;
            }
        }
        trial.filter.finish();
        let offered = members + u64::from(failure.is_some());
        let counts = Counts {
            offered: Some(offered),
            failures: Some(offered - members),
            swaps: Some(swaps + failure.map_or(0, |attempt| u64::from(attempt.swaps))),
            false_negatives: Some(trial.false_negatives(members)),
            ..trial.probe(members, offered)
        };
        outcomes.push(Outcome { counts, swaps: histogram.clone() });
    }
    outcomes
}
