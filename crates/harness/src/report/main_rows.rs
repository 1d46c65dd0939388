//! Picks the rows that stand for a table that has too many.

use itertools::Itertools;

use crate::vocabulary::standard::FILTER;
use crate::vocabulary::{Settings, Value, in_words, spread};

#[derive(Clone, Copy)]
pub struct RowLimit {
    /// A table of up to this many rows is shown whole.
    pub whole: usize,
    /// A longer one is cut down to at most this many.
    main: usize,
}

impl RowLimit {
    pub const AT_A_GLANCE: Self = Self { whole: 100, main: 48 };
    pub const SCROLLING: Self = Self { whole: 1000, main: 1000 };

    /// The lines to show, and a note if they are not all. The parameters of `names` that have the most values keep
    /// fewer, from their first to their last, so that what is left is a coarser grid of the same extent.
    pub fn main_rows<T>(
        self,
        lines: Vec<T>,
        names: &[&str],
        settings: impl Fn(&T) -> &Settings,
    ) -> (Vec<T>, Option<String>) {
        let count = lines.len();
        if count <= self.whole {
            return (lines, None);
        }
        let values = |name: &str| {
            lines.iter().filter_map(|line| settings(line).get(name)).sorted().dedup().collect_vec()
        };
        let all = names
            .iter()
            .filter(|&&name| name != FILTER)
            .map(|&name| (name, values(name)))
            .collect_vec();
        let mut kept: Vec<Vec<&Value>> = all.iter().map(|(_, values)| values.clone()).collect();
        let mut shown = (0..count).collect_vec();
        while shown.len() > self.main {
            let longest = (0..kept.len()).max_by_key(|&at| kept[at].len());
            let Some(at) = longest.filter(|&at| kept[at].len() > 2) else { break };
            kept[at] =
                spread(&all[at].1, (kept[at].len() * 3 / 4).max(2)).into_iter().copied().collect();
            let is_kept = |&line: &usize| {
                let mut parameters = all.iter().zip(&kept);
                parameters.all(|((name, _), kept)| {
                    settings(&lines[line])
                        .get(name)
                        .is_none_or(|value| kept.binary_search(&value).is_ok())
                })
            };
            match (0..count).filter(is_kept).collect_vec() {
                none if none.is_empty() => break,
                some => shown = some,
            }
        }
        let thinned = all.iter().zip(&kept).filter(|((_, all), kept)| kept.len() < all.len());
        let thinned = in_words(thinned.map(|((name, _), _)| name), "and");
        let thinned = if thinned.is_empty() {
            thinned
        } else {
            format!(", with only some values of {thinned}")
        };
        let shown = spread(&shown, self.main);
        let note = format!(
            "These are {} of {count} rows{thinned}. summary.csv has them all.",
            shown.len()
        );
        let lines =
            lines.into_iter().enumerate().filter(|(at, _)| shown.binary_search(&at).is_ok());
        (lines.map(|(_, line)| line).collect(), Some(note))
    }
}
