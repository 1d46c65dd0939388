//! What to choose in one case, for each purpose, and what each choice gives up.

use itertools::Itertools;
use serde::Serialize;

use super::case::{Case, Entrant};
use super::wording::{code, times};
use crate::experiment::Aim;
use crate::shapes::HIGHEST_USEFUL_RATE;
use crate::summary::{Gap, Ratio};
use crate::vocabulary::metrics::{FP_RATE, INSERT_THROUGHPUT, LOOKUP_COST, LOOKUP_THROUGHPUT};
use crate::vocabulary::{Metric, Record, Unit, in_words};

/// A filter must be this much slower than another for that to be called a catch.
const NOTABLY_SLOWER: f64 = 1.25;

#[derive(Serialize)]
pub struct Choice {
    /// `memory`, `rate` or `cost`, which is the case's aim; `speed`, of lookups; or `removal`, for the best
    /// by the aim among those that can remove keys.
    pub best_for: Vec<&'static str>,
    pub job: Record,
    /// The filter and all its parameters.
    pub settings: Record,
    pub filter: String,
    pub shape: String,
    pub memory_bytes: u64,
    pub fp_rate: Option<f64>,
    pub fp_rate_source: Source,
    pub lookup_throughput: Option<f64>,
    pub insert_throughput: Option<f64>,
    pub lookup_cost: Option<f64>,
    /// Only if no lookups were timed.
    pub lookup_work: Option<f64>,
    pub catch: String,
    /// A sentence for each purpose that other filters serve as well.
    pub ties: Vec<String>,
    pub rust: Option<String>,
    /// The significant digits that the rate is good for.
    #[serde(skip)]
    pub fp_rate_digits: usize,
    #[serde(skip)]
    pub labels: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Measured,
    Model,
    UpperBound,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Aim,
    Speed,
    Removal,
}

/// The entrants of a case that did their job, from the best for its aim down.
struct Field<'c, 'a> {
    aim: Aim,
    usable: Vec<&'c Entrant<'a>>,
}

impl Case<'_> {
    pub(super) fn choices(&self) -> Vec<Choice> {
        let is_usable = |each: &&Entrant<'_>| {
            let is_useless = self.aim != Aim::Memory && each.rate() > Some(HIGHEST_USEFUL_RATE);
            each.fault().is_none() && each.score(self.aim).is_some() && !is_useless
        };
        let field =
            Field { aim: self.aim, usable: self.entrants.iter().filter(is_usable).collect() };
        let all = [Purpose::Aim, Purpose::Speed, Purpose::Removal];
        let winners = all
            .into_iter()
            .filter_map(|purpose| Some((purpose, *field.ranking(purpose).first()?)))
            .collect_vec();
        let choice = |chosen: &Entrant<'_>| {
            let won =
                winners.iter().filter(|(_, winner)| std::ptr::eq(winner.profile, chosen.profile));
            let (profile, (fp_rate, fp_rate_source, fp_rate_digits)) =
                (chosen.profile, stated_rate(chosen));
            Choice {
                best_for: won.clone().map(|&(purpose, _)| field.name(purpose)).collect(),
                job: self.job.to_record(),
                settings: profile.settings.clone(),
                filter: profile.filter().into(),
                shape: profile.shape.clone(),
                memory_bytes: profile.memory_bytes,
                fp_rate,
                fp_rate_source,
                lookup_throughput: chosen.value(LOOKUP_THROUGHPUT),
                insert_throughput: chosen.value(INSERT_THROUGHPUT),
                lookup_cost: chosen.value(LOOKUP_COST),
                lookup_work: profile
                    .lookup_work
                    .filter(|_| chosen.row(LOOKUP_THROUGHPUT).is_none()),
                catch: field.catch(chosen),
                ties: won.filter_map(|&(purpose, _)| field.tie(purpose)).unique().collect(),
                rust: profile.rust.clone(),
                fp_rate_digits,
                labels: self.labels.clone(),
            }
        };
        winners
            .iter()
            .unique_by(|(_, winner)| std::ptr::from_ref(winner.profile))
            .map(|(_, winner)| choice(winner))
            .collect()
    }
}

/// The measured rate if it is good for three digits, and else the model's, if there is one.
fn stated_rate(entrant: &Entrant<'_>) -> (Option<f64>, Source, usize) {
    let Some(estimate) = entrant.row(FP_RATE).map(|row| row.estimate) else {
        return (entrant.profile.fp_rate, Source::Model, 3);
    };
    match (estimate.upper_bound(FP_RATE), estimate.digits(FP_RATE), estimate.predicted) {
        (None, digits @ 3, _) | (None, digits, None) => {
            (Some(estimate.value), Source::Measured, digits)
        }
        (_, _, Some(predicted)) => (Some(predicted), Source::Model, 3),
        (bound, _, None) => (bound, Source::UpperBound, 2),
    }
}

/// The ratio of two entrants' measurements of a metric.
fn measured(a: &Entrant<'_>, b: &Entrant<'_>, metric: &Metric) -> Option<Ratio> {
    Some(a.row(metric)?.over(b.row(metric)?))
}

/// How many times as long `a` takes for a lookup as `b`: as timed, or else by the models.
fn lookup_time(a: &Entrant<'_>, b: &Entrant<'_>) -> Option<Ratio> {
    let modelled = || Some(Ratio::exact(a.profile.lookup_work? / b.profile.lookup_work?));
    if a.rows.is_empty() { modelled() } else { measured(b, a, LOOKUP_THROUGHPUT) }
}

impl<'c, 'a> Field<'c, 'a> {
    fn name(&self, purpose: Purpose) -> &'static str {
        match purpose {
            Purpose::Aim => self.aim.name(),
            Purpose::Speed => "speed",
            Purpose::Removal => "removal",
        }
    }

    /// The entrants for a purpose, from the best down. None, if the case leaves no such choice to make.
    fn ranking(&self, purpose: Purpose) -> Vec<&'c Entrant<'a>> {
        let usable = self.usable.iter().copied();
        match purpose {
            Purpose::Aim => usable.collect(),
            // The cost includes the speed, and the quickest lookup would be that of a filter with a useless rate.
            Purpose::Speed if self.aim == Aim::Cost => Vec::new(),
            Purpose::Speed => {
                let time = |each: &Entrant<'_>| match each.rows.is_empty() {
                    true => each.profile.lookup_work,
                    false => each.value(LOOKUP_THROUGHPUT).map(f64::recip),
                };
                let timed = usable.filter_map(|each| Some((time(each)?, each)));
                timed.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, each)| each).collect()
            }
            Purpose::Removal => usable.filter(|each| each.profile.removes).collect(),
        }
    }

    /// How many times as much `a` has as `b`, of what the aim wants least of.
    fn excess(&self, a: &Entrant<'_>, b: &Entrant<'_>) -> Option<Ratio> {
        let has_model = |each: &Entrant<'_>| {
            each.row(FP_RATE).is_none_or(|row| row.estimate.predicted.is_some())
        };
        match self.aim {
            Aim::Cost => measured(a, b, LOOKUP_COST),
            Aim::Rate if !has_model(a) || !has_model(b) => measured(a, b, FP_RATE),
            aim => Some(Ratio::exact(a.score(aim)? / b.score(aim)?)),
        }
    }

    /// Names the other filters that are as good for the purpose.
    fn tie(&self, purpose: Purpose) -> Option<String> {
        let ranking = self.ranking(purpose);
        let (best, others) = ranking.split_first()?;
        let gap = |each: &Entrant<'_>| {
            if purpose == Purpose::Speed {
                lookup_time(each, best)
            } else {
                self.excess(each, best)
            }
            .map(Ratio::gap)
        };
        let others = others.iter().filter(|each| each.profile.filter() != best.profile.filter());
        let tied = others
            .filter_map(|each| {
                Some((gap(each).filter(|&gap| gap != Gap::Clear)?, each.profile.filter()))
            })
            .collect_vec();
        let names = in_words(tied.iter().map(|(_, filter)| code(filter)).unique(), "and");
        let what = self.name(if purpose == Purpose::Speed { purpose } else { Purpose::Aim });
        match tied.iter().all(|(gap, _)| *gap == Gap::Level) {
            _ if tied.is_empty() => None,
            true => Some(format!("It is level with {names} in {what}.")),
            false => Some(format!("It shows no clear difference from {names} in {what}.")),
        }
    }

    fn catch(&self, chosen: &Entrant<'_>) -> String {
        let name = |each: &Entrant<'_>| match each.profile.filter() == chosen.profile.filter() {
            true => format!("with {}", each.profile.shape),
            false => code(each.profile.filter()),
        };
        let clear = |ratio: Option<Ratio>| {
            ratio.filter(|ratio| ratio.gap() == Gap::Clear).map(|ratio| ratio.value)
        };
        let mut parts = Vec::new();
        if let Some(excess) = clear(self.excess(chosen, self.usable[0])) {
            let (more, best) = (times(excess), name(self.usable[0]));
            parts.push(match self.aim {
                Aim::Memory => format!("{more} memory than {best}"),
                Aim::Rate => format!("{more} false positives than {best}"),
                Aim::Cost => format!("{more} cost than {best}"),
            });
        }
        if let Some(fastest) = self.ranking(Purpose::Speed).first() {
            let times = [
                ("lookups", lookup_time(chosen, fastest)),
                ("inserts", measured(fastest, chosen, INSERT_THROUGHPUT)),
            ];
            let slower = times.into_iter().filter_map(|(calls, time)| {
                let time = clear(time).filter(|&time| time >= NOTABLY_SLOWER)?;
                Some(format!("{calls} {}x", Unit::Plain.approximate(time, 2)))
            });
            let slower = in_words(slower, "and");
            parts.extend(
                (!slower.is_empty()).then(|| format!("{slower} slower than {}", name(fastest))),
            );
        }
        parts.extend((!chosen.profile.removes).then(|| "it cannot remove keys".into()));
        parts.extend(chosen.profile.headroom.map(|share| match share {
            ..0.0005 => "it may reject keys as soon as it is over its capacity".into(),
            ..1.0 => {
                format!("it starts to reject keys about {:.1}% over its capacity", 100.0 * share)
            }
            _ => format!(
                "it starts to reject keys at about {}x its capacity",
                Unit::Count.approximate(1.0 + share, 2)
            ),
        }));
        if parts.is_empty() { "none that was measured".into() } else { parts.join("; ") }
    }
}
