//! Looks up a filter's results under other measures.

use std::collections::BTreeMap;

use super::Row;
use crate::vocabulary::{Metric, Settings};

/// The rows of one metric, grouped by the filter that they describe, regardless of how it was measured.
pub struct Siblings<'s, 'a>(BTreeMap<Settings, Vec<&'s Row<'a>>>);

impl<'s, 'a> Siblings<'s, 'a> {
    pub fn of(rows: &'s [Row<'a>], metric: &Metric) -> Self {
        let mut siblings = BTreeMap::<_, Vec<_>>::new();
        for row in rows.iter().filter(|row| row.metric == metric) {
            siblings.entry(row.configuration.settings.of_the_filter()).or_default().push(row);
        }
        Self(siblings)
    }

    /// The row for the same filter that was measured in the most similar way.
    pub fn nearest(&self, settings: &Settings) -> Option<&'s Row<'a>> {
        let alike = |row: &&&Row<'_>| {
            let pairs = row.configuration.settings.values().zip(settings.values());
            pairs.filter(|(one, other)| one.is_some() && one == other).count()
        };
        self.0.get(&settings.of_the_filter())?.iter().max_by_key(alike).copied()
    }
}
