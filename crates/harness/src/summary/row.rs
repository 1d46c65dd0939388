//! One metric of one configuration: its estimate, and the verdicts on it.

use super::{Ratio, Sample};
use crate::experiment::Reference;
use crate::folder::{Configuration, Run};
use crate::vocabulary::metrics::FP_RATE;
use crate::vocabulary::{Counts, Formula, Metric, Notation, Tail, Unit};

/// The chance that one interval misses its true value.
pub const LEVEL: f64 = 0.05;

/// A measured value, and what it is compared with.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub value: f64,
    /// The 95% interval.
    pub interval: Option<(f64, f64)>,
    pub predicted: Option<f64>,
    /// A published value.
    pub reference: Option<f64>,
}

impl Estimate {
    /// The top of the interval, for a false-positive rate with no hits.
    pub fn upper_bound(&self, metric: &Metric) -> Option<f64> {
        self.interval.filter(|_| self.value == 0.0 && metric == FP_RATE).map(|(_, high)| high)
    }

    /// The significant digits that a sentence may give. Three of a rate need a precision of about 2%.
    pub fn digits(&self, metric: &Metric) -> usize {
        let spread = self.interval.map_or(0.0, |(low, high)| (high - low) / 2.0 / self.value);
        match spread {
            _ if !metric.is_share_of_tries() || self.value == 0.0 => 3,
            ..0.025 => 3,
            ..0.25 => 2,
            _ => 1,
        }
    }

    /// The value with its unit; a rate with no hits is its upper bound.
    pub fn describe(&self, metric: &Metric) -> String {
        self.describe_in(
            metric,
            metric.unit.notation([self.upper_bound(metric).unwrap_or(self.value)]),
        )
    }

    pub fn describe_in(&self, metric: &Metric, notation: Notation) -> String {
        let write = |number| metric.unit.write(notation, number, self.digits(metric));
        self.upper_bound(metric).map_or_else(
            || write(self.value) + metric.suffix,
            |bound| format!("below {}", write(bound)),
        )
    }
}

/// A run can have millions of rows, so a row stores little that can be recomputed.
pub struct Row<'a> {
    pub configuration: &'a Configuration,
    pub metric: &'static Metric,
    pub estimate: Estimate,
    /// Each verdict is absent where there is nothing to test, or too little to test it with.
    pub agrees_with_model: Option<bool>,
    pub meets_target: Option<bool>,
    pub agrees_with_reference: Option<bool>,
    pub(super) rare: Option<Box<Rare<'a>>>,
}

/// The fields that most rows lack, boxed to keep a row small.
#[derive(Default)]
pub(super) struct Rare<'a> {
    pub versus: Option<Versus<'a>>,
    reference: Option<&'a Reference>,
    /// Stored only if it cannot be recomputed from the configuration's trials alone.
    pub sample: Option<Sample>,
}

impl<'a> Row<'a> {
    pub(super) fn new(
        run: &'a Run,
        configuration: &'a Configuration,
        metric: &'static Metric,
        sample: &Sample,
    ) -> Self {
        let reference = (run.presentation.references.iter()).find(|known| {
            known.metric.text == metric.name
                && known.selection.matches(&configuration.settings, |_| false)
        });
        let estimate = Estimate {
            value: sample.value(),
            interval: sample.interval(LEVEL).map(|(low, high)| {
                (low, if metric.unit == Unit::Share { high.min(1.0) } else { high })
            }),
            predicted: (metric == FP_RATE).then(|| predicted(configuration)).flatten(),
            reference: reference.map(|reference| reference.value),
        };
        Self {
            configuration,
            metric,
            estimate,
            agrees_with_model: None,
            meets_target: None,
            agrees_with_reference: None,
            rare: reference.map(|_| Box::new(Rare { reference, ..Rare::default() })),
        }
    }

    pub(super) fn sample(&self) -> Sample {
        let own = self
            .rare
            .as_ref()
            .and_then(|rare| rare.sample.clone())
            .or_else(|| sample(self.metric, self.configuration));
        own.unwrap_or(Sample::Observed(self.estimate.value))
    }

    /// The comparison with the experiment's baseline.
    pub fn versus(&self) -> Option<&Versus<'a>> {
        self.rare.as_ref()?.versus.as_ref()
    }

    pub(super) fn reference(&self) -> Option<&'a Reference> {
        self.rare.as_ref()?.reference
    }

    pub fn reference_source(&self) -> Option<&'a str> {
        self.reference().map(|reference| reference.source.as_str())
    }

    /// The row's value, negated if higher is better, so that the best sorts first.
    pub fn badness(&self) -> f64 {
        if self.metric.higher_is_better { -self.estimate.value } else { self.estimate.value }
    }

    /// The ratio of this row's value to the other's.
    pub fn over(&self, other: &Row<'_>) -> Ratio {
        let ratio = self.sample().over(&other.sample(), LEVEL);
        ratio.widened(self.unseen_spread().hypot(other.unseen_spread()))
    }

    /// Builds of n keys differ in rate by a share of up to about 10 / sqrt(n), which one trial cannot show.
    fn unseen_spread(&self) -> f64 {
        match &self.configuration.trials[..] {
            [(_, only)] if self.metric == FP_RATE => {
                only.members.map_or(0.0, |keys| 10.0 / (keys as f64).sqrt())
            }
            _ => 0.0,
        }
    }
}

/// A row's comparison with the baseline filter's best row in the same contest.
pub struct Versus<'a> {
    pub ratio: Ratio,
    /// Absent unless the gap is clear.
    pub winner: Option<&'a str>,
}

/// The metric's sample from the configuration's trials, if they recorded the counts that it needs.
pub(super) fn sample(metric: &Metric, configuration: &Configuration) -> Option<Sample> {
    if !metric.is_given_by(configuration.measure()) {
        return None;
    }
    let pairs = |read: fn(&Counts) -> Option<(u64, u64)>| {
        let pairs: Vec<_> =
            configuration.counts().filter_map(read).filter(|&(_, whole)| whole > 0).collect();
        (!pairs.is_empty()).then_some(pairs)
    };
    let quotients =
        |read| Some(pairs(read)?.into_iter().map(|(part, whole)| part as f64 / whole as f64));
    Some(match metric.formula {
        Formula::Share(read) => Sample::Shares(pairs(read)?),
        Formula::Mean(read) => Sample::Values(quotients(read)?.collect()),
        Formula::Lowest(read) => Sample::Observed(quotients(read)?.fold(f64::INFINITY, f64::min)),
        Formula::Throughput(read) if quotients(read)?.any(|keys| keys == 0.0) => {
            Sample::Observed(0.0)
        }
        Formula::Throughput(read) => {
            Sample::Ratios(quotients(read)?.map(|per_nanosecond| per_nanosecond * 1e9).collect())
        }
        Formula::Total(read) => Sample::Exact(
            configuration.counts().filter_map(read).reduce(u64::saturating_add)? as f64,
        ),
        Formula::Swaps(read) => {
            Sample::Observed(read(Tail::of(configuration.swaps.iter())?).into())
        }
        Formula::Cost | Formula::ByLoad => return None,
    })
}

/// The model's rate: the mean of the trials' predictions, weighted by their numbers of probes.
fn predicted(configuration: &Configuration) -> Option<f64> {
    let (mut hits, mut probes) = (0.0, 0.0);
    for trial in configuration.counts() {
        hits += trial.predicted_fp_rate? * trial.probed? as f64;
        probes += trial.probed? as f64;
    }
    (probes > 0.0).then(|| hits / probes)
}
