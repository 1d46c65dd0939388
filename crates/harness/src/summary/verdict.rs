//! Tests each row against its model, its target and any published value.

use rayon::prelude::*;

use super::Row;
use crate::vocabulary::metrics::FP_RATE;
use crate::vocabulary::standard::FP_TARGET;

/// The chance that a run of correct filters gets any failing verdict.
const FALSE_ALARM: f64 = 0.01;

/// A verdict in a value's favour needs a 95% interval that ends within this factor of what was expected.
/// With a wider one, the test would have passed a wrong value too.
const CONCLUSIVE: f64 = 1.25;

pub fn judge(rows: &mut [Row<'_>]) {
    // Bonferroni's correction: `FALSE_ALARM` is divided among all the tests.
    let significance = FALSE_ALARM / rows.iter().map(Row::tests).sum::<usize>().max(1) as f64;
    rows.par_iter_mut().filter(|row| row.tests() > 0).for_each(|row| {
        let interval = row.sample().interval(significance);
        let ends = interval.unwrap_or((row.estimate.value, row.estimate.value));
        let (low, high) = row.estimate.interval.unwrap_or(ends);
        let is_near = |from: f64, to: f64| from <= low * CONCLUSIVE && high <= to * CONCLUSIVE;
        row.agrees_with_reference = row.reference().and_then(|known| {
            let agrees = covers(ends, known.value, known.tolerance);
            // With no interval, a value outside the tolerance may still be chance.
            let is_near = is_near(known.value - known.tolerance, known.value + known.tolerance);
            (if agrees { is_near } else { interval.is_some() }).then_some(agrees)
        });
        let speaks_for_all = row.speaks_for_all_builds();
        row.agrees_with_model =
            row.estimate.predicted.filter(|_| speaks_for_all).and_then(|rate| {
                let most = row.highest_allowed(rate);
                let agrees = covers(ends, rate, 1e-8 * rate) || (rate..=most).contains(&ends.0);
                (!agrees || is_near(rate, most)).then_some(agrees)
            });
        row.meets_target = row.target().and_then(|target| {
            let meets = ends.0 <= target;
            (if meets { is_near(0.0, target) } else { speaks_for_all }).then_some(meets)
        });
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

    /// A single trial represents other builds only if their `unseen_spread` is small compared with its own
    /// sampling error.
    fn speaks_for_all_builds(&self) -> bool {
        match &self.configuration.trials[..] {
            [(_, only)] => {
                only.false_positives.unwrap_or(0).saturating_mul(100) <= only.members.unwrap_or(0)
            }
            _ => true,
        }
    }

    /// A filter that rejects inserts is likelier to reject keys that collide with a member, which raises
    /// its rate. In the extreme no two members collide, and the rate is -ln(1 - predicted).
    fn highest_allowed(&self, predicted: f64) -> f64 {
        let has_rejected = !self.configuration.measure().fills_up()
            && self.configuration.counts().any(|trial| trial.failures > Some(0));
        if has_rejected { -(-predicted).ln_1p() } else { predicted }
    }
}
