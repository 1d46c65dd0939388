//! Puts into words how a metric runs along the values of one parameter.

use itertools::Itertools;

use crate::folder::Column;
use crate::summary::{Gap, Row};
use crate::vocabulary::{Value, in_words};

/// A metric's rows along a parameter, with the parameter's values in order. There are two or more.
pub struct Course<'a> {
    pub parameter: &'a Column,
    pub points: Vec<(&'a Value, &'a Row<'a>)>,
}

impl Course<'_> {
    /// The predicate of a sentence whose subject is the metric, such as "rises from 1 at 4 to 2 at 8".
    pub fn describe(&self) -> String {
        let last = self.points.len() - 1;
        let by_value = |a: &usize, b: &usize| self.value(*a).total_cmp(&self.value(*b));
        let (lowest, highest) = (0..=last).minmax_by(by_value).into_option().unwrap_or_default();
        if self.points[0].0.word().is_some() {
            return self.listed(self.gap(lowest, highest));
        }
        match self.gap(lowest, highest) {
            Gap::Level => {
                return format!("{} from {} to {}", self.stays(last / 2), self.x(0), self.x(last));
            }
            Gap::Unclear => {
                return format!(
                    "shows no clear change between {} and {}",
                    self.point(0),
                    self.point(last)
                );
            }
            Gap::Clear => {}
        }
        let is_a_turn =
            |&at: &usize| self.gap(at, 0) == Gap::Clear && self.gap(at, last) == Gap::Clear;
        match [lowest, highest].iter().copied().filter(is_a_turn).collect_vec()[..] {
            [] if self.gap(0, last) == Gap::Clear => {
                self.steady_factor().unwrap_or_else(|| self.one_way())
            }
            [turn] => format!(
                "{} from {} to {}, and then {} to {}",
                self.movement(0, turn),
                self.point(0),
                self.point(turn),
                self.movement(turn, last),
                self.point(last)
            ),
            _ => format!(
                "goes up and down, between {} and {}",
                self.point(lowest),
                self.point(highest)
            ),
        }
    }

    fn value(&self, at: usize) -> f64 {
        self.points[at].1.estimate.value
    }

    fn written(&self, at: usize) -> String {
        let row = self.points[at].1;
        let values = self.points.iter().map(|(_, row)| row.estimate.value);
        row.estimate.describe_in(
            row.metric,
            row.metric.unit.notation(values.chain(row.estimate.upper_bound(row.metric))),
        )
    }

    fn stays(&self, at: usize) -> String {
        format!(
            "stays at {}{}",
            if self.value(at) == 0.0 { "" } else { "about " },
            self.written(at)
        )
    }

    fn x(&self, at: usize) -> String {
        self.parameter.unit.value(self.points[at].0)
    }

    fn point(&self, at: usize) -> String {
        format!("{} at {}", self.written(at), self.x(at))
    }

    fn verb(&self, from: usize, to: usize) -> &'static str {
        if self.value(to) > self.value(from) { "rises" } else { "falls" }
    }

    fn gap(&self, a: usize, b: usize) -> Gap {
        let (one, other) = (self.points[a].1, self.points[b].1);
        // Timings differ by this much from one build to the next.
        let is_near = one.metric.is_timed() && (self.value(a) / self.value(b)).ln().abs() < 0.07;
        let is_bound = one.estimate.upper_bound(one.metric).is_some();
        match one.over(other).gap() {
            _ if is_near || (self.value(a) == self.value(b) && !is_bound) => Gap::Level,
            gap => gap,
        }
    }

    /// The verb, with "unevenly" if a clear step goes against it.
    fn movement(&self, from: usize, to: usize) -> String {
        let verb = self.verb(from, to);
        let is_uneven = (from..to)
            .any(|at| self.verb(at, at + 1) != verb && self.gap(at, at + 1) == Gap::Clear);
        if is_uneven { format!("{verb} unevenly") } else { verb.into() }
    }

    fn listed(&self, widest_gap: Gap) -> String {
        let values = in_words(
            (0..self.points.len()).map(|at| format!("{} with {}", self.written(at), self.x(at))),
            "and",
        );
        match widest_gap {
            Gap::Clear => format!("is {values}"),
            Gap::Level => format!("is about the same, {values}"),
            Gap::Unclear => format!("shows no clear difference, at {values}"),
        }
    }

    /// A rise or a fall, with any level stretch before or after it.
    fn one_way(&self) -> String {
        let last = self.points.len() - 1;
        let end = (1..=last)
            .rev()
            .take_while(|&at| self.gap(at, last) != Gap::Clear)
            .last()
            .unwrap_or(last);
        let start = (0..end).take_while(|&at| self.gap(at, 0) == Gap::Level).last().unwrap_or(0);
        // A slow and steady change has small steps at its ends too, but no stretch there.
        let is_a_stretch = |from: usize, to: usize| {
            let per_step = |from: usize, to: usize| {
                (self.value(to) - self.value(from)).abs() / (to - from) as f64
            };
            from < to && per_step(from, to) < 0.5 * per_step(0, last)
        };
        let start = if is_a_stretch(0, start) { start } else { 0 };
        let end = if is_a_stretch(end, last) { end } else { last };
        let movement = self.movement(start, end);
        let change = match start {
            0 => format!("{movement} from {} to {}", self.point(0), self.point(end)),
            _ => format!(
                "{} up to {}, then {movement} to {}",
                self.stays(start),
                self.x(start),
                self.point(end)
            ),
        };
        match (end..last).all(|at| self.gap(at, last) == Gap::Level) {
            _ if end == last => change,
            true => {
                let moving = if self.value(last) > self.value(0) { "rising" } else { "falling" };
                format!("{change}, and nearly stops {moving} there ({})", self.point(last))
            }
            false => format!("{change}, with no clear change after that ({})", self.point(last)),
        }
    }

    /// A change by the same factor with each further one of what the parameter counts, over at least half the values.
    fn steady_factor(&self) -> Option<String> {
        let noun = self.parameter.counted.as_ref()?;
        let end = (0..self.points.len()).rfind(|&at| self.value(at) > 0.0)?;
        let factor_from = |start: usize| {
            let steps_to =
                |at: usize| Some(self.points[at].0.number()? - self.points[start].0.number()?);
            let factor = (self.value(end) / self.value(start)).powf(steps_to(end)?.recip());
            let is_on_the_curve = |at: usize| {
                let (low, high) =
                    self.points[at].1.estimate.interval.unwrap_or((self.value(at), self.value(at)));
                steps_to(at).is_some_and(|steps| {
                    (low / 1.08..=high * 1.08).contains(&(self.value(start) * factor.powf(steps)))
                })
            };
            (factor.is_normal()
                && !(0.8..1.25).contains(&factor)
                && (start..end).all(is_on_the_curve))
            .then_some((start, factor))
        };
        let least_steps = (self.points.len() / 2).max(3);
        let (start, factor) = (0..=end.checked_sub(least_steps)?).take(16).find_map(factor_from)?;
        let change = match factor {
            0.47..0.53 => "halves".into(),
            1.9..2.1 => "doubles".into(),
            ..1.0 => format!("falls by about {:.0}%", 100.0 * (1.0 - factor)),
            _ => format!("rises by about {:.0}%", 100.0 * (factor - 1.0)),
        };
        Some(format!(
            "{change} with each further {noun}, from {} to {}",
            self.point(start),
            self.point(end)
        ))
    }
}
