//! The tooltip that the page shows for a point or a cell.

use itertools::Itertools;

use super::arrangement::Arrangement;
use super::observe::Observation;
use super::quantity::{Quantity, Reading};
use crate::folder::Manifest;
use crate::summary::{Labels, varying};
use crate::vocabulary::standard::FILTER;

/// A chart with more points gets no tooltips: they could not be picked out, and would bloat the page.
const MOST_POINTS: usize = 3000;

pub struct Tips<'a> {
    /// The parameters that tell the chart's configurations apart, if it gets tips.
    names: Option<Vec<&'a str>>,
    manifest: &'a Manifest,
}

impl<'a> Tips<'a> {
    pub fn new(arranged: &Arrangement<'a>) -> Self {
        let settings = arranged.observations.iter().map(|each| &each.configuration.settings);
        let names =
            (settings.len() <= MOST_POINTS).then(|| [vec![FILTER], varying(settings)].concat());
        Self { names, manifest: arranged.manifest }
    }

    /// A line for the configuration, and one for each of the readings that is not among its settings.
    pub fn of(&self, each: &Observation<'_>, readings: &[(&Quantity, &Reading)]) -> String {
        let Some(names) = &self.names else { return String::new() };
        let settings = &each.configuration.settings;
        let mut lines = vec![self.manifest.describe(settings, names)];
        lines.extend(each.statistic.map(|(_, name)| name.into()));
        for &(quantity, reading) in readings {
            let Reading::Number(estimate) = reading else { continue };
            let write = |number| quantity.unit.approximate(number, 4);
            let value = match quantity.metric {
                Some(_) => write(estimate.value),
                None if names.contains(&quantity.name.as_str())
                    && settings.get(&quantity.name).is_some() =>
                {
                    continue;
                }
                None => quantity.unit.exact(estimate.value),
            };
            let interval = estimate
                .interval
                .map(|(low, high)| [low, high].map(write))
                .filter(|[low, high]| low != high);
            let interval =
                interval.map(|[low, high]| format!(" [{low}, {high}]")).unwrap_or_default();
            lines.push(format!("{}: {value}{interval}", quantity.name));
            let others = [("model", estimate.predicted), ("published", estimate.reference)];
            lines.extend(
                others
                    .iter()
                    .filter_map(|(name, value)| Some(format!("{name}: {}", write((*value)?)))),
            );
        }
        lines.iter().join("\n")
    }
}
