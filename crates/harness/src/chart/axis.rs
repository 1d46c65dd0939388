//! An axis: its scale, its range and its ticks.

use itertools::Itertools;

use super::quantity::{Quantity, Reading};
use crate::experiment::Scale;
use crate::summary::Estimate;
use crate::vocabulary::metrics::FP_RATE;
use crate::vocabulary::{Unit, Value, rounded};

pub struct Axis {
    pub label: String,
    pub unit: Unit,
    spacing: Spacing,
    /// The ends, as logarithms on a log axis. They always differ.
    range: (f64, f64),
    /// Does a value of 0 mean that no hits were seen, so that only an upper bound is known?
    has_bounds: bool,
    /// For a parameter, the values that it takes.
    chosen: Vec<f64>,
}

enum Spacing {
    Linear,
    Log,
    /// A categorical axis: these values, evenly spaced.
    Steps(Vec<Value>),
}

fn value_of(reading: &Reading) -> Option<Value> {
    match reading {
        Reading::Number(estimate) => Some(estimate.value.into()),
        Reading::Word(word) => Some(word.clone()),
        Reading::Any => None,
    }
}

/// `positive` has the distinct values above 0, in order.
fn suits_log(quantity: &Quantity, positive: &[f64], has_zero: bool) -> bool {
    let spread = positive.last().zip(positive.first()).map_or(1.0, |(high, low)| high / low);
    match quantity.metric {
        Some(metric) if metric == FP_RATE => spread > 8.0 || has_zero,
        Some(metric) if metric.counts_swaps => spread > 30.0,
        Some(_) => spread > 100.0 && !has_zero,
        // A parameter gets a log scale if the gaps between its values get much wider.
        None => {
            spread >= 8.0
                && (positive.len() == 2
                    || positive[positive.len() - 1] - positive[positive.len() - 2]
                        > 3.0 * (positive[1] - positive[0]))
        }
    }
}

/// The lowest and the highest value to draw, as logarithms on a log axis.
fn extent(estimates: &[&Estimate], is_log: bool) -> (f64, f64) {
    let extremes = estimates.iter().flat_map(|estimate| {
        // A very wide interval is clipped, so that it does not squeeze everything else. The interval above
        // a value of 0 is ignored on a linear axis, which can show the 0 itself.
        let interval = estimate.interval.map(|(low, high)| match estimate.value {
            0.0 => (low, if is_log { high } else { 0.0 }),
            value => (low.max(value / 10.0), high.min(value * if is_log { 10.0 } else { 2.0 })),
        });
        [
            Some(estimate.value),
            interval.map(|(low, _)| low),
            interval.map(|(_, high)| high),
            estimate.predicted,
            estimate.reference,
        ]
    });
    let extremes = extremes
        .flatten()
        .filter(|&value| value > 0.0 || !is_log)
        .map(|value| if is_log { value.log10() } else { value });

    extremes.filter(|value| value.is_finite()).minmax().into_option().unwrap_or((0.0, 1.0))
}

/// The range with a margin, and wide enough to have ticks.
fn padded((low, high): (f64, f64), is_log: bool, unit: Unit) -> (f64, f64) {
    let least_width = match (is_log, high) {
        (true, _) => 0.3,
        (false, 0.0) => {
            if unit == Unit::Share {
                0.02
            } else {
                2.0
            }
        }
        (false, _) => 0.01 * high.abs(),
    };
    let margin = (0.05 * (high - low)).max((least_width - (high - low)) / 2.0);
    (low - margin, high + margin)
}

impl Axis {
    /// An axis with a step for each value.
    pub fn steps<'a>(quantity: &Quantity, readings: impl Iterator<Item = &'a Reading>) -> Self {
        let values = readings.filter_map(value_of).sorted().dedup().collect_vec();
        let range = (-0.5, values.len().max(1) as f64 - 0.5);
        Self {
            label: quantity.label.clone(),
            unit: quantity.unit,
            spacing: Spacing::Steps(values),
            range,
            has_bounds: false,
            chosen: Vec::new(),
        }
    }

    /// An axis that holds all the readings, on the scale given or else one that suits them.
    pub fn fit<'a>(
        quantity: &Quantity,
        readings: impl Iterator<Item = &'a Reading> + Clone,
        scale: Option<Scale>,
        from_zero: bool,
    ) -> Self {
        let mut estimates = Vec::new();
        for reading in readings.clone() {
            match reading {
                Reading::Number(estimate) => estimates.push(estimate),
                Reading::Word(_) => return Self::steps(quantity, readings),
                Reading::Any => {}
            }
        }
        let has_bounds = quantity.metric.is_some_and(|metric| metric.is_share_of_tries());
        let values = estimates
            .iter()
            .map(|estimate| estimate.value)
            .sorted_by(f64::total_cmp)
            .dedup()
            .collect_vec();
        let positive = &values[values.partition_point(|&value| value <= 0.0)..];
        let has_zero = positive.len() < values.len();
        let wants_log = scale
            .map_or_else(|| suits_log(quantity, positive, has_zero), |scale| scale == Scale::Log);
        if wants_log && has_zero && quantity.metric.is_none() {
            return Self::steps(quantity, readings);
        }
        let is_log = wants_log && (has_bounds || !positive.is_empty());
        let (mut low, high) = extent(&estimates, is_log);
        let is_measured = quantity.metric.is_some();
        let from_zero = !is_log
            && (from_zero
                || quantity.metric.is_some_and(|metric| metric.is_throughput())
                || (is_measured && low < 0.25 * high));
        if from_zero {
            low = 0.0;
        }
        let (mut low, high) = padded((low, high), is_log, quantity.unit);
        if from_zero || (!is_log && low < 0.0) {
            low = if from_zero && !has_zero { 0.0 } else { low.max(-0.03 * high) };
        }
        let spacing = if is_log { Spacing::Log } else { Spacing::Linear };
        let chosen = if is_measured { Vec::new() } else { values };
        Self {
            label: quantity.label.clone(),
            unit: quantity.unit,
            spacing,
            range: (low, high),
            has_bounds,
            chosen,
        }
    }

    pub fn full_label(&self) -> String {
        format!("{}{}", self.label, if self.is_log() { ", log scale" } else { "" })
    }

    pub fn is_log(&self) -> bool {
        matches!(self.spacing, Spacing::Log)
    }

    /// The number of steps, if the axis has them.
    pub fn step_count(&self) -> Option<usize> {
        if let Spacing::Steps(values) = &self.spacing { Some(values.len()) } else { None }
    }

    /// The number of steps, if they are words. Each then needs its label, since a reader cannot interpolate.
    pub fn word_count(&self) -> Option<usize> {
        self.step_count().filter(|_| matches!(&self.spacing, Spacing::Steps(values) if values.iter().any(|value| value.word().is_some())))
    }

    /// The reading as a number on this axis. On a stepped axis, that is the index of its step.
    pub fn locate(&self, reading: &Reading) -> Option<Estimate> {
        match (&self.spacing, reading) {
            (Spacing::Steps(values), _) => Some(Estimate {
                value: values.binary_search(&value_of(reading)?).ok()? as f64,
                ..Estimate::default()
            }),
            (_, Reading::Number(estimate)) => Some(*estimate),
            _ => None,
        }
    }

    /// Where the value lies, from 0 at one end to 1 at the other.
    pub fn fraction(&self, value: f64) -> Option<f64> {
        let scaled = if self.is_log() { value.log10() } else { value };
        scaled.is_finite().then(|| (scaled - self.range.0) / (self.range.1 - self.range.0))
    }

    pub fn value_at(&self, fraction: f64) -> f64 {
        let scaled = self.range.0 + fraction * (self.range.1 - self.range.0);
        if self.is_log() { 10_f64.powf(scaled) } else { scaled }
    }

    /// Is the estimate a rate with no hits on a log axis, and so drawn at its upper bound?
    pub fn is_bound(&self, estimate: &Estimate) -> bool {
        self.is_log() && self.has_bounds && estimate.value == 0.0
    }

    /// The [`fraction`](Self::fraction) at which the estimate's mark goes.
    pub fn shown(&self, estimate: &Estimate) -> Option<f64> {
        self.fraction(if self.is_bound(estimate) { estimate.interval?.1 } else { estimate.value })
    }

    /// Each tick's fraction and label, from the first candidate set whose labels do not overlap. `room`
    /// gives the space that a label needs, as a fraction of the axis.
    pub fn ticks(&self, room: impl Fn(&str) -> f64) -> Vec<(f64, String)> {
        let fits = |ticks: &Vec<(f64, String)>| {
            ticks.iter().tuple_windows().all(|(a, b)| b.0 - a.0 >= (room(&a.1) + room(&b.1)) / 2.0)
        };
        if let Spacing::Steps(values) = &self.spacing {
            let ticks = || {
                values.iter().enumerate().map(|(i, value)| {
                    ((i as f64 + 0.5) / values.len() as f64, self.unit.value(value))
                })
            };
            return (1..=values.len())
                .map(|every| ticks().step_by(every).collect())
                .find(fits)
                .unwrap_or_default();
        }
        let (low, high) = (self.value_at(0.0), self.value_at(1.0));
        let mut candidates = Vec::new();
        let is_round = |&value: &f64| self.unit != Unit::Count || self.unit.exact(value).len() <= 5;
        if (1..=16).contains(&self.chosen.len()) && self.chosen.iter().all(is_round) {
            candidates.push(self.chosen.clone());
        }
        if self.is_log() && high > 6.0 * low {
            let decades = self.range.0.floor() as i32..=self.range.1.ceil() as i32;
            let multiples = |multiples: &[f64], every: i32| {
                let decades = decades.clone().filter(|decade| decade % every == 0);
                decades
                    .cartesian_product(multiples)
                    .map(|(decade, multiple)| multiple * 10_f64.powi(decade))
                    .collect()
            };
            if high < 300.0 * low {
                candidates.push(multiples(&[1.0, 2.0, 5.0], 1));
            }
            if high < 5000.0 * low {
                candidates.push(multiples(&[1.0, 3.0], 1));
            }
            candidates.extend([1, 2, 3, 5, 10, 50].map(|every| multiples(&[1.0], every)));
        } else {
            let unit = 10_f64.powf(((high - low) / 12.0).log10().floor());
            let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0]
                .map(|multiple| multiple * unit)
                .into_iter();
            for step in steps.filter(|&step| {
                (high - low) / step < 11.0 && (step >= 1.0 || self.unit != Unit::Count)
            }) {
                candidates.push(
                    ((low / step).ceil() as i64..=(high / step).floor() as i64)
                        .map(|n| n as f64 * step)
                        .collect(),
                );
            }
        }
        let is_tiny = self.unit == Unit::Share && self.is_log() && low < 1e-6;
        let label = |value: f64| {
            if is_tiny {
                format!("{:e}", rounded(value, 6))
            } else {
                self.unit.exact(rounded(value, 12))
            }
        };
        let tick = |&value: &f64| {
            Some((self.fraction(value).filter(|at| (-1e-9..=1.0).contains(at))?, label(value)))
        };
        let mut sets =
            candidates.iter().map(|values: &Vec<f64>| values.iter().filter_map(tick).collect_vec());
        sets.find(|ticks| !ticks.is_empty() && fits(ticks))
            .unwrap_or_else(|| vec![(0.5, self.unit.approximate(self.value_at(0.5), 3))])
    }
}
