//! The arithmetic that the models and the sizing rules share.

/// The mean of `value(X)`, where X counts the successes in `trials` tries of the given `chance`.
/// `value` must lie in 0..=1 and never decrease.
///
/// Terms are summed outwards from the mode and are all positive, so tiny means keep their precision.
pub(crate) fn binomial_mean(trials: u64, chance: f64, mut value: impl FnMut(u64) -> f64) -> f64 {
    const NEGLIGIBLE: f64 = 1e-17;
    if chance >= 1.0 {
        return value(trials);
    }
    let mode = (((trials as f64 + 1.0) * chance) as u64).min(trials);
    if mode > 400 && value(mode / 2) >= 1.0 {
        return 1.0;
    }
    let odds = chance / (1.0 - chance);
    let step_up = |from: u64| odds * (trials - from) as f64 / (from + 1) as f64;
    let (mut sum, mut total) = (value(mode), 1.0);
    let mut weight = 1.0;
    for x in (0..mode).rev() {
        weight /= step_up(x);
        if weight < NEGLIGIBLE {
            break;
        }
        sum += weight * value(x);
        total += weight;
    }
    weight = 1.0;
    for x in mode..trials {
        weight *= step_up(x);
        if weight <= NEGLIGIBLE * sum {
            break;
        }
        sum += weight * value(x + 1);
        total += weight;
    }
    (sum / total).min(1.0)
}

/// The chance of at least one success in `trials` tries.
pub(crate) fn at_least_once(trials: f64, chance: f64) -> f64 {
    if trials == 0.0 { 0.0 } else { -(trials * (-chance).ln_1p()).exp_m1() }
}

/// The chance that one of two independent events happens.
pub(crate) fn either(a: f64, b: f64) -> f64 {
    a + (1.0 - a) * b
}

/// Adds to `rate` the chance that an absent key has the same 64-bit hash as one of `keys`.
pub(crate) fn with_hash_collisions(rate: f64, keys: u64) -> f64 {
    either(rate, keys as f64 / 2f64.powi(64))
}

/// The least number in `low..=high` for which `enough` holds, given that it holds for all larger ones.
pub(crate) fn least(mut low: u64, mut high: u64, enough: impl Fn(u64) -> bool) -> Option<u64> {
    if !enough(high) {
        return None;
    }
    while low < high {
        let middle = low + (high - low) / 2;
        if enough(middle) { high = middle } else { low = middle + 1 }
    }
    Some(high)
}

#[test]
fn binomial_mean_has_the_moments_that_algebra_gives() {
    for (trials, chance) in
        [(1, 0.3), (7, 0.5), (40, 0.99), (1000, 1e-9), (100_000, 0.02), (5, 1.0)]
    {
        let n = trials as f64;
        let squares = binomial_mean(trials, chance, |x| (x as f64 / n).powi(2));
        assert!(
            (squares / (chance * (1.0 - chance) / n + chance * chance) - 1.0).abs() < 1e-9,
            "{trials}"
        );
        let any = binomial_mean(trials, chance, |x| f64::from(x > 0));
        assert!((any / at_least_once(n, chance) - 1.0).abs() < 1e-9, "{trials}");
    }
    // A step function at the mean must not trigger the shortcut for values that have already reached 1.
    assert!((binomial_mean(10_001, 0.5, |x| f64::from(x > 5000)) - 0.5).abs() < 1e-9);
    assert_eq!((either(0.5, 0.2), with_hash_collisions(0.0, 1 << 62)), (0.6, 0.25));
}
