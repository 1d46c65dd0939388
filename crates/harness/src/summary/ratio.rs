//! The ratio of two estimates, with an interval.

use crate::vocabulary::Unit;

/// `value` is infinite or not a number if the divisor is 0.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// How two values stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Clear,
    /// They are within 1%, which should decide no choice.
    Level,
    /// The trials cannot tell which is the greater.
    Unclear,
}

/// A value with its interval: `(low, value, high)`.
pub type Bounded = (f64, f64, f64);

impl Ratio {
    /// On a log scale, the distances to the ends of the two intervals add in quadrature (the
    /// MOVER method). That allows for lopsided intervals, and errs on the wide side for few trials.
    pub fn of((a_low, a, a_high): Bounded, (b_low, b, b_high): Bounded) -> Self {
        let value = a / b;
        if a == 0.0 || b == 0.0 {
            let or = |quotient: f64, fallback| if quotient.is_nan() { fallback } else { quotient };
            return Self {
                value,
                low: or(a_low / b_high, 0.0),
                high: or(a_high / b_low, f64::INFINITY),
            };
        }
        let factor = |one: f64, other: f64| one.ln().hypot(other.ln()).exp();
        Self {
            value,
            low: value / factor(a / a_low, b_high / b),
            high: value * factor(a_high / a, b / b_low),
        }
    }

    /// With a further uncertainty, given as the logarithm of a factor.
    pub fn widened(self, spread: f64) -> Self {
        let factor = spread.exp();
        Self { low: self.low / factor, high: self.high * factor, ..self }
    }

    pub fn inverse(self) -> Self {
        Self { value: self.value.recip(), low: self.high.recip(), high: self.low.recip() }
    }

    /// The ratio of two values that have no sampling error.
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    pub fn gap(self) -> Gap {
        let is_near = |ratio: f64| ratio.max(ratio.recip()) < 1.01;
        match self.is_clear() {
            true if !is_near(self.value) => Gap::Clear,
            false if !is_near(self.low) || !is_near(self.high) => Gap::Unclear,
            _ => Gap::Level,
        }
    }

    /// Does the interval exclude 1?
    pub fn is_clear(self) -> bool {
        self.low > 1.0 || self.high < 1.0
    }
}

/// Formats a factor, with an extra decimal if it would otherwise round to 1.00.
pub fn factor(value: f64) -> String {
    match value {
        _ if (value - 1.0).abs() < 0.005 && value != 1.0 => format!("{value:.3}"),
        ..9.995 | f64::INFINITY => format!("{value:.2}"),
        _ => Unit::Plain.approximate(value, 3),
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::summary::Sample;

    #[test]
    fn margins_add_in_quadrature_and_zeros_give_bounds() {
        let around =
            |value: f64, margin: f64| (value * (-margin).exp(), value, value * margin.exp());
        let ratio = Ratio::of(around(6.0, 0.3), around(2.0, 0.4));
        assert!(
            (ratio.high - 3.0 * 0.5_f64.exp()).abs() < 1e-9
                && (ratio.low * ratio.high - 9.0).abs() < 1e-9
        );
        let ratio = Ratio::of((8.0, 10.0, 12.0), (0.0, 0.0, 2.0));
        assert!(ratio.low == 4.0 && ratio.high.is_infinite() && ratio.is_clear());
        assert!(!Ratio::of((0.0, 0.0, 2.0), (0.0, 0.0, 2.0)).is_clear());
        assert!(!Ratio::of((0.0, 0.0, 0.0), (0.0, 0.0, 0.0)).is_clear());
    }

    #[test]
    fn interval_that_ends_at_one_is_not_clear_and_a_zero_on_top_keeps_its_bound() {
        assert!(!Ratio { value: 2.0, low: 1.0, high: 3.0 }.is_clear());
        assert!(!Ratio { value: 0.7, low: 0.5, high: 1.0 }.is_clear());
        let ratio = Ratio::of((0.0, 0.0, 2.0), (8.0, 10.0, 12.0));
        assert_eq!([ratio.low, ratio.value, ratio.high], [0.0, 0.0, 0.25]);
    }

    #[test]
    fn factor_near_one_gets_a_further_digit() {
        let factors = [1.0, 1.004, 0.998, 1.02, 0.5, 12.34, f64::INFINITY].map(factor);
        assert_eq!(factors, ["1.00", "1.004", "0.998", "1.02", "0.50", "12.3", "inf"]);
    }

    #[test]
    fn equal_throughputs_differ_clearly_once_in_twenty() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut noisy = || Sample::Ratios((0..5).map(|_| rng.random_range(0.9..1.1)).collect());
        let clear = (0..2000).filter(|_| noisy().over(&noisy(), 0.05).is_clear()).count();
        assert!((70..=130).contains(&clear), "{clear}");
    }
}
