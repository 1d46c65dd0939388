//! Composes a map of which filter has the least lookup cost, for each x and each cost of a false positive.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::arrangement::{Arrangement, filter_and_measure};
use super::axis::Axis;
use super::figure::{Figure, Panel, Series, Tile};
use super::quantity::{Quantity, exactly};
use super::style::{self, Style};
use super::tips::Tips;
use crate::summary::{LEVEL, Lookups, Siblings, Summary};
use crate::vocabulary::metrics::FP_RATE;
use crate::vocabulary::{ChartKind, Unit, rounded};

/// The costs of a false positive, in nanoseconds: from a cache miss to a read from a spinning disk.
const COSTS: [f64; 13] = [1e1, 3e1, 1e2, 3e2, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6, 3e6, 1e7];

/// The observations are of `lookup_throughput`.
pub fn figure(arranged: &Arrangement<'_>, x: &Quantity, summary: &Summary<'_>) -> Option<Figure> {
    let cost = Quantity {
        name: "fp_cost".into(),
        label: "cost of a false positive".into(),
        unit: Unit::Nanoseconds,
        metric: None,
    };
    let x_axis = Axis::steps(x, arranged.observations.iter().map(|each| &each.x));
    let y_axis = Axis::steps(&cost, COSTS.map(exactly).iter());
    let title = "The filter with the least lookup time + rate x cost".into();
    let mut figure = Figure::new(title, arranged.caption(), ChartKind::Winners, x_axis, y_axis);
    let (rates, tips, mut winners) =
        (Siblings::of(&summary.rows, FP_RATE), Tips::new(arranged), BTreeSet::new());
    for (title, members) in arranged.in_panels(&mut figure.cuts) {
        let entrants = members.into_iter().filter_map(|each| {
            Some((
                figure.x.locate(&each.x)?.value as usize,
                (each, Lookups::of(each.configuration, &rates)?),
            ))
        });
        let columns = entrants
            .into_group_map()
            .into_iter()
            .sorted_by_key(|(column, _)| *column)
            .collect_vec();
        let mut tiles = Vec::new();
        for ((column, entrants), (row, &cost)) in
            columns.iter().cartesian_product(COSTS.iter().enumerate())
        {
            let ranked =
                entrants.iter().map(|(each, lookups)| (*each, lookups.fp_rate, lookups.cost(cost)));
            let ranked = ranked.sorted_by(|a, b| a.2.value().total_cmp(&b.2.value())).collect_vec();
            let (best, rate, ref time) = ranked[0];
            let filter = filter_and_measure(best).0;
            let next = ranked.iter().find(|(each, ..)| filter_and_measure(each).0 != filter);
            let is_clear = next.is_none_or(|next| time.over(&next.2, LEVEL).is_clear());
            let (rank, write) =
                (arranged.manifest.rank(filter), |time| Unit::Nanoseconds.approximate(time, 3));
            let (style, rate) =
                (arranged.palette.of_filter(rank), Unit::Share.exact(rounded(rate, 1)));
            let next = next.map(|(each, _, time)| {
                format!("\nnext: {}, {}", filter_and_measure(each).0, write(time.value()))
            });
            let tip = format!(
                "{}\nfp_cost: {}\nlookup_cost: {}",
                tips.of(best, &[]),
                Unit::Nanoseconds.exact(cost),
                write(time.value())
            );
            winners.insert((rank, filter));
            tiles.push(Tile {
                column: *column as f64,
                row: row as f64,
                colour: style::tint(style.colour, if is_clear { 0.45 } else { 0.85 }),
                marker: Some(Style { colour: style::tint(style.colour, -0.4), ..style }),
                labels: vec![rate],
                tip: tip + &next.unwrap_or_default(),
            });
        }
        if !tiles.is_empty() {
            figure.panels.push(Panel { title, tiles, ..Panel::default() });
        }
    }
    let series = |&(rank, filter): &(usize, &str)| Series {
        label: filter.into(),
        filter: filter.into(),
        style: arranged.palette.of_filter(rank),
    };
    figure.series = winners.iter().map(series).collect();
    let losers = arranged.observations.iter().map(|each| filter_and_measure(each).0).unique();
    let losers =
        losers.filter(|filter| !winners.iter().any(|winner| winner.1 == *filter)).join(", ");
    figure.caption +=
        " A cell gives the winner's rate, and is pale where the next filter is not clearly behind.";
    if !losers.is_empty() {
        figure.caption += &format!(" Never the winner: {losers}.");
    }
    let entrants =
        arranged.observations.iter().map(|each| filter_and_measure(each).0).dedup().collect_vec();
    let absent = arranged
        .manifest
        .filters
        .iter()
        .filter(|filter| !entrants.contains(&filter.as_str()))
        .join(", ");
    if !absent.is_empty() {
        figure.caption += &format!(" Not in this contest: {absent}.");
    }
    (!figure.panels.is_empty()).then_some(figure)
}
