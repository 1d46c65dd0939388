//! Finds where, along an axis of size, the tables outgrow each of the machine's caches.

use itertools::Itertools;

use super::axis::Axis;
use super::figure::CacheMark;
use super::observe::Observation;
use super::quantity::{Quantity, Reading};
use crate::machine::Cache;
use crate::summary::{Siblings, Summary};
use crate::vocabulary::bytes;
use crate::vocabulary::metrics::MEMORY_BYTES;
use crate::vocabulary::standard::{BUILT, TABLE_SIZES};

pub struct Sizes<'s, 'a> {
    memory: Siblings<'s, 'a>,
    caches: &'a [Cache],
}

impl<'s, 'a> Sizes<'s, 'a> {
    /// Returns `None` unless x is a table size, y is a timing, and all timings come from one machine.
    pub fn new(x: &Quantity, y: &Quantity, summary: &'s Summary<'a>) -> Option<Self> {
        let is_size = x.metric == Some(MEMORY_BYTES)
            || TABLE_SIZES.contains(&x.name.trim_start_matches(BUILT));
        (is_size && y.metric?.is_timed() && summary.run.manifest.other_machines.is_empty()).then(
            || Self {
                memory: Siblings::of(&summary.rows, MEMORY_BYTES),
                caches: &summary.run.manifest.machine.caches,
            },
        )
    }

    /// Each mark runs from where the panel's largest filter fills the cache to where its smallest does.
    pub fn marks(&self, members: &[&Observation<'_>], axis: &Axis) -> Vec<CacheMark> {
        let sizes = members.iter().filter_map(|each| {
            let Reading::Number(x) = &each.x else { return None };
            Some((x.value, self.memory.nearest(&each.configuration.settings)?.estimate.value))
        });
        // Tables under 1000 bytes are skipped, because padding distorts their size.
        let per_byte = sizes.filter(|&(_, bytes)| bytes >= 1000.0).map(|(x, bytes)| x / bytes);
        let Some((least, most)) =
            per_byte.minmax().into_option().filter(|_| axis.step_count().is_none())
        else {
            return Vec::new();
        };
        let mark = |cache: &Cache| {
            let [from, to] =
                [least, most].map(|per_byte| axis.fraction(per_byte * cache.bytes as f64));
            let (from, to) = from.zip(to).filter(|&(from, to)| from < 1.0 && to > 0.0)?;
            Some(CacheMark {
                from,
                to,
                name: format!("L{}", cache.level),
                size: bytes(cache.bytes),
            })
        };
        self.caches.iter().filter_map(mark).collect()
    }
}
