//! Tests each row against its model, its target and any published value.

use rayon::prelude::*;

use super::Row;
use crate::vocabulary::metrics::FP_RATE;
use crate::vocabulary::standard::FP_TARGET;

/// The chance that a run of correct filters gets any failing verdict.
const FALSE_ALARM: f64 = 0.01;

pub fn judge(rows: &mut [Row<'_>]) {
    // Bonferroni's correction: `FALSE_ALARM` is divided among all the tests.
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
    /// A target applies only up to the capacity, and `fill` inserts more keys than that.
    fn target(&self) -> Option<f64> {
        let applies = self.metric == FP_RATE && !self.configuration.measure().fills_up();
        self.configuration.settings.number(FP_TARGET).filter(|_| applies)
    }

    fn tests(&self) -> usize {
        [self.estimate.predicted, self.target(), self.estimate.reference].iter().flatten().count()
    }

    /// Builds of n keys differ in rate by up to about 10 / sqrt(n), which one trial cannot show. A single
    /// trial represents other builds only if that spread is small compared with its own sampling error.
    fn speaks_for_all_builds(&self) -> bool {
        match &self.configuration.trials[..] {
            [(_, only)] => {
                only.false_positives.unwrap_or(0).saturating_mul(100) <= only.members.unwrap_or(0)
            }
            _ => true,
        }
    }

    /// Returns `holds` only if the trials support that verdict. A failure must apply to other builds too. A
    /// pass needs enough probes to expect 3 hits at `rate`: with fewer, seeing none confirms nothing.
    fn if_enough_probes(&self, rate: f64, holds: bool) -> Option<bool> {
        let probes: f64 = self
            .configuration
            .counts()
            .filter_map(|trial| trial.probed)
            .map(|probed| probed as f64)
            .sum();
        (if holds { rate * probes >= 3.0 } else { self.speaks_for_all_builds() }).then_some(holds)
    }

    /// A filter that rejects inserts is likelier to reject keys that collide with a member, which raises
    /// its rate. In the extreme no two members collide, and the rate is -ln(1 - predicted).
    fn follows(&self, predicted: f64, ends: (f64, f64)) -> bool {
        let has_rejected = !self.configuration.measure().fills_up()
            && self.configuration.counts().any(|trial| trial.failures > Some(0));
        covers(ends, predicted, 1e-8 * predicted)
            || (has_rejected && (predicted..=-(-predicted).ln_1p()).contains(&ends.0))
    }
}
