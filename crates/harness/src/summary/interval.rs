//! Estimates and confidence intervals, from a configuration's trials.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::function::beta::beta_reg;

use super::Ratio;

/// What the trials of one configuration found for one metric. It is never empty.
#[derive(Clone)]
pub enum Sample {
    /// Successes and tries, by trial.
    Shares(Vec<(u64, u64)>),
    /// Values to average.
    Values(Vec<f64>),
    /// Positive values whose errors are proportional, such as throughputs: a geometric mean.
    Ratios(Vec<f64>),
    /// A count of what these trials did, with no sampling error.
    Exact(f64),
    /// An extreme or a quantile, for which no interval is claimed.
    Observed(f64),
}

impl Sample {
    pub fn value(&self) -> f64 {
        match self {
            Self::Shares(trials) => pooled(trials).0,
            Self::Values(values) => mean(values),
            Self::Ratios(values) => mean(&logarithms(values)).exp(),
            Self::Exact(value) | Self::Observed(value) => *value,
        }
    }

    /// The ratio of this sample's value to the other's. Timings get Welch's interval, on their logarithms.
    pub fn over(&self, other: &Self, significance: f64) -> Ratio {
        let welch = || {
            let (Self::Ratios(ours), Self::Ratios(theirs)) = (self, other) else { return None };
            // The variance of each mean, and its degrees of freedom.
            let [(a, a_freedom), (b, b_freedom)] = [ours, theirs]
                .map(|values| (variance_of_mean(&logarithms(values)), values.len() as f64 - 1.0));
            let freedom = (a + b).powi(2) / (a * a / a_freedom + b * b / b_freedom);
            let factor = (student_quantile(freedom, significance)? * (a + b).sqrt()).exp();
            let value = self.value() / other.value();
            Some(Ratio { value, low: value / factor, high: value * factor })
        };
        welch()
            .unwrap_or_else(|| Ratio::of(self.bounded(significance), other.bounded(significance)))
    }

    /// Returns `(low, value, high)`. A single timing says nothing about the spread, so it gets 0 to
    /// infinity. Any other value that has no interval is treated as exact.
    fn bounded(&self, significance: f64) -> (f64, f64, f64) {
        let value = self.value();
        let unknown =
            if matches!(self, Self::Ratios(_)) { (0.0, f64::INFINITY) } else { (value, value) };
        let (low, high) = self.interval(significance).unwrap_or(unknown);
        (low, value, high)
    }

    /// An interval that misses the true value with a chance of about `significance`.
    pub fn interval(&self, significance: f64) -> Option<(f64, f64)> {
        match self {
            Self::Shares(trials) => Some(share_interval(trials, significance)),
            Self::Values(values) => {
                mean_interval(values, significance).map(|(low, high)| (low.max(0.0), high))
            }
            Self::Ratios(values) => mean_interval(&logarithms(values), significance)
                .map(|(low, high)| (low.exp(), high.exp())),
            Self::Exact(value) => Some((*value, *value)),
            Self::Observed(_) => None,
        }
    }
}

fn mean(values: &[f64]) -> f64 {
    // Sums the offsets from the first value, so that the mean of equal values has no rounding error.
    values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64
}

fn logarithms(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.ln()).collect()
}

fn normal_quantile(significance: f64) -> f64 {
    -Normal::standard().inverse_cdf(significance / 2.0)
}

fn student_quantile(freedom: f64, significance: f64) -> Option<f64> {
    // statrs loses its digits with many degrees of freedom: at 10 million it gives 1.912 for 1.960. There,
    // the first terms of the Cornish-Fisher expansion are exact to nine digits.
    if freedom > 1e4 && freedom.is_finite() {
        let z = normal_quantile(significance);
        let (first, second) =
            ((z.powi(3) + z) / 4.0, (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0);
        return Some(z + first / freedom + second / freedom.powi(2));
    }
    let student = StudentsT::new(0.0, 1.0, freedom).ok()?;
    Some(-student.inverse_cdf(significance / 2.0))
}

fn variance_of_mean(values: &[f64]) -> f64 {
    let (centre, count) = (mean(values), values.len() as f64);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0) / count
}

/// Student's interval, which needs at least two trials.
fn mean_interval(values: &[f64], significance: f64) -> Option<(f64, f64)> {
    let margin = student_quantile(values.len() as f64 - 1.0, significance)?
        * variance_of_mean(values).sqrt();
    Some((mean(values) - margin, mean(values) + margin))
}

/// The share of successes over all trials, and the total number of tries.
fn pooled(trials: &[(u64, u64)]) -> (f64, f64) {
    let tries: f64 = trials.iter().map(|&(_, tries)| tries as f64).sum();
    (trials.iter().map(|&(successes, _)| successes as f64).sum::<f64>() / tries, tries)
}

/// Tries within a trial share one build of the filter, and small filters differ a lot from build to build.
/// So the interval uses an effective sample size, estimated from the spread between trials and capped at
/// the real number of tries (Korn and Graubard, 1998).
fn share_interval(trials: &[(u64, u64)], significance: f64) -> (f64, f64) {
    let ((share, tries), count) = (pooled(trials), trials.len() as f64);
    let squares: f64 = trials
        .iter()
        .map(|&(successes, tries)| (successes as f64 - share * tries as f64).powi(2))
        .sum();
    let effective = student_quantile(count - 1.0, significance).filter(|_| squares > 0.0).map_or(
        tries,
        |student| {
            let variance = squares * count / (count - 1.0) / (tries * tries);
            tries.min(
                share * (1.0 - share) / variance
                    * (normal_quantile(significance) / student).powi(2),
            )
        },
    );
    clopper_pearson(share * effective, effective, significance)
}

/// The exact binomial interval.
fn clopper_pearson(successes: f64, tries: f64, significance: f64) -> (f64, f64) {
    let failures = tries - successes;
    if successes.min(failures) > 1e5 {
        // Here `beta_reg` stops short of converging, and Wilson's interval agrees to 1e-5.
        let z = normal_quantile(significance);
        let margin = z * (successes * failures / tries + z * z / 4.0).sqrt();
        let bound = |margin: f64| (successes + z * z / 2.0 + margin) / (tries + z * z);
        return (bound(-margin), bound(margin));
    }
    let (share, tail) = (successes / tries, significance / 2.0);
    let low = match successes {
        0.0 => 0.0,
        _ => crossing(1e-300, share, |rate| beta_reg(successes, failures + 1.0, rate) > tail),
    };
    let high = match (successes, failures) {
        (_, ..=0.0) => 1.0,
        (0.0, _) => -(tail.ln() / tries).exp_m1(),
        _ => crossing(share, 1.0, |rate| beta_reg(successes + 1.0, failures, rate) > 1.0 - tail),
    };
    (low, high)
}

/// Bisects on a log scale. `Beta::inverse_cdf` would do the same, but can hang for many tries.
fn crossing(mut low: f64, mut high: f64, is_past: impl Fn(f64) -> bool) -> f64 {
    while high > low * (1.0 + 1e-8) {
        let middle = low.sqrt() * high.sqrt();
        if is_past(middle) { high = middle } else { low = middle }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are SciPy's `t.ppf(0.975, freedom)`.
    #[test]
    fn students_quantile_holds_for_any_number_of_trials() {
        for (freedom, known) in
            [(9.0, 2.262_157_162_8), (10_001.0, 1.960_201_216_2), (1e7, 1.959_964_221_8)]
        {
            assert!((student_quantile(freedom, 0.05).unwrap() - known).abs() < 1e-8, "{freedom}");
        }
    }

    use crate::vocabulary::rounded;

    fn interval(sample: Sample) -> (f64, f64) {
        let (low, high) = sample.interval(0.05).unwrap();
        (rounded(low, 6), rounded(high, 6))
    }

    #[test]
    fn one_trial_has_the_exact_binomial_interval() {
        let of = |successes, tries| interval(Sample::Shares(vec![(successes, tries)]));
        assert_eq!(of(0, 1_000_000), (0.0, 3.68887e-6));
        assert_eq!(of(10, 10_000_000), (4.79539e-7, 1.83903e-6));
        assert_eq!(of(100, 1_000_000), (8.13647e-5, 1.21625e-4));
        assert_eq!(of(10, 10), (0.691503, 1.0));
    }

    #[test]
    fn interval_does_not_jump_where_the_method_changes() {
        let below = clopper_pearson(1e5, 1e9, 0.05);
        let above = clopper_pearson(1e5 + 1e-3, 1e9, 0.05);
        assert!((below.0 / above.0 - 1.0).abs() < 2e-5 && (below.1 / above.1 - 1.0).abs() < 2e-5);
    }

    #[test]
    fn mean_has_students_interval() {
        // The standard error is sqrt(0.5), and t(4) is 2.776445.
        assert_eq!(interval(Sample::Values(vec![1.0, 2.0, 3.0, 4.0, 5.0])), (1.03676, 4.96324));
        assert_eq!(Sample::Values(vec![1.0]).interval(0.05), None);
        assert_eq!(rounded(Sample::Ratios(vec![1.0, 100.0]).value(), 9), 10.0);
    }

    /// The expected values here and below are SciPy's.
    #[test]
    fn ratio_of_timings_has_welchs_interval() {
        let [ours, theirs] = [&[10.0, 12.0, 11.0, 15.0][..], &[5.0, 5.1, 5.3]]
            .map(|times| Sample::Ratios(times.into()));
        let ratio = ours.over(&theirs, 0.05);
        assert_eq!(
            [ratio.low, ratio.value, ratio.high].map(|end| rounded(end, 5)),
            [1.7645, 2.3115, 3.028]
        );
        let once = Sample::Ratios(vec![100.0]).over(&theirs, 0.05);
        assert_eq!((once.low, once.high), (0.0, f64::INFINITY));
        let exact = Sample::Values(vec![6.0]).over(&Sample::Exact(2.0), 0.05);
        assert_eq!([exact.low, exact.value, exact.high], [3.0; 3]);
    }

    #[test]
    fn uneven_trials_have_korn_and_graubards_interval() {
        assert_eq!(
            interval(Sample::Shares(vec![(30, 1000), (90, 2000), (20, 1500), (75, 1000)])),
            (0.0112146, 0.0951026)
        );
        assert_eq!(interval(Sample::Shares(vec![(200_000, 500_000)])), (0.398643, 0.401359));
        assert_eq!(interval(Sample::Shares(vec![(0, 10), (0, 30)])), (0.0, 0.0880973));
    }

    #[test]
    fn many_hits_have_wilsons_interval_to_ten_digits() {
        let (low, high) = clopper_pearson(100_001.0, 400_000.0, 1e-6);
        assert!((low - 0.246668433732).abs() < 1e-10 && (high - 0.253366474338).abs() < 1e-10);
    }

    #[test]
    fn trials_that_differ_widen_the_interval() {
        let alike = interval(Sample::Shares(vec![(100, 10_000); 10]));
        let apart = interval(Sample::Shares([(50, 10_000), (150, 10_000)].repeat(5)));
        assert_eq!(alike, interval(Sample::Shares(vec![(1000, 100_000)])));
        assert!(apart.1 - apart.0 > 5.0 * (alike.1 - alike.0));
    }

    #[test]
    fn extreme_levels_with_two_trials_stay_within_bounds() {
        let (low, high) =
            Sample::Shares(vec![(1, 1 << 40), (900, 1 << 40)]).interval(1e-9).unwrap();
        assert!((0.0..1e-10).contains(&low) && 1e-9 < high && high <= 1.0);
    }
}
