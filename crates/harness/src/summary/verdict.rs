//! Tests each row against its model, its target and any published value.

use rayon::prelude::*;

use super::Row;
use crate::vocabulary::metrics::FP_RATE;
use crate::vocabulary::standard::FP_TARGET;

/// The chance that a run of sound filters has any verdict against it.
const FALSE_ALARM: f64 = 0.01;

pub fn judge(rows: &mut [Row<'_>]) {
    // Bonferroni's correction: the tests share that chance.
    let significance = FALSE_ALARM / rows.iter().map(Row::tests).sum::<usize>().max(1) as f64;
    rows.par_iter_mut().filter(|row| row.tests() > 0).for_each(|row| {
        let interval = row.sample().interval(significance);
        let ends = interval.unwrap_or((row.estimate.value, row.estimate.value));
        // With no interval, a value outside the tolerance may still be chance.
        let agrees = row.reference().map(|known| covers(ends, known.value, known.tolerance));
        row.agrees_with_reference = agrees.filter(|&agrees| agrees || interval.is_some());
        let model = row.estimate.predicted.filter(|_| row.speaks_for_all_builds());
        row.agrees_with_model =
            model.and_then(|rate| row.if_enough_probes(rate, row.follows(rate, ends)));
        row.meets_target =
            row.target().and_then(|target| row.if_enough_probes(target, ends.0 <= target));
    });
}

fn covers((low, high): (f64, f64), known: f64, tolerance: f64) -> bool {
    low - tolerance <= known && known <= high + tolerance
}

impl Row<'_> {
    /// A target holds at the capacity, which `fill` goes past.
    fn target(&self) -> Option<f64> {
        let applies = self.metric == FP_RATE && !self.configuration.measure().fills_up();
        self.configuration.settings.number(FP_TARGET).filter(|_| applies)
    }

    fn tests(&self) -> usize {
        [self.estimate.predicted, self.target(), self.estimate.reference].iter().flatten().count()
    }

    /// Builds of n keys differ in rate by up to about 10 / sqrt(n), and one trial cannot show it. It
    /// speaks for the others only if that is small beside the noise of its own count.
    fn speaks_for_all_builds(&self) -> bool {
        match &self.configuration.trials[..] {
            [(_, only)] => {
                only.false_positives.unwrap_or(0).saturating_mul(100) <= only.members.unwrap_or(0)
            }
            _ => true,
        }
    }

    /// Gives the verdict `holds` only if the trials can bear it. Where a rate would give fewer than 3 hits,
    /// seeing none confirms nothing.
    fn if_enough_probes(&self, rate: f64, holds: bool) -> Option<bool> {
        let probes: f64 = self
            .configuration
            .counts()
            .filter_map(|trial| trial.probed)
            .map(|probed| probed as f64)
            .sum();
        (if holds { rate * probes >= 3.0 } else { self.speaks_for_all_builds() }).then_some(holds)
    }

    /// A filter that rejects keys turns away more of those that resemble a member. At the most, no two
    /// members are then alike, and the rate is -ln(1 - predicted).
    fn follows(&self, predicted: f64, ends: (f64, f64)) -> bool {
        let has_rejected = !self.configuration.measure().fills_up()
            && self.configuration.counts().any(|trial| trial.failures > Some(0));
        covers(ends, predicted, 1e-8 * predicted)
            || (has_rejected && (predicted..=-(-predicted).ln_1p()).contains(&ends.0))
    }
}
