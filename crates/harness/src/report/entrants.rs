//! The evidence for a recommendation: every filter that competed, by its model and as measured.

use itertools::Itertools;

use super::block::{Block, Item};
use super::opening::label_columns;
use super::table::{Cell, Column, Kind, Table};
use crate::answer::{Case, Entrant};
use crate::shapes::Profile;
use crate::summary::Row;
use crate::vocabulary::metrics::{
    BITS_PER_KEY, FP_RATE, INSERT_FAILURE_RATE, INSERT_THROUGHPUT, LOAD_FACTOR, LOOKUP_COST,
    LOOKUP_THROUGHPUT, SWAPS_PER_INSERT,
};
use crate::vocabulary::standard::{FILTER, OCCUPANCY};
use crate::vocabulary::{Metric, Unit};

/// What a plan reports of a filter, as planned and under stress.
pub const AS_PLANNED: [&Metric; 5] =
    [LOOKUP_COST, FP_RATE, INSERT_FAILURE_RATE, LOOKUP_THROUGHPUT, INSERT_THROUGHPUT];
pub const UNDER_STRESS: [&Metric; 3] = [INSERT_FAILURE_RATE, FP_RATE, SWAPS_PER_INSERT];

/// With more entrants than this, the tables of the measures serve better.
const MOST_ENTRANTS: usize = 100;

/// The percentage by which the row's keys exceed the capacity. Among stressed rows, `None` means churn.
pub fn overload(row: &Row<'_>) -> Option<f64> {
    let occupancy = row.configuration.settings.number(OCCUPANCY)?;
    row.configuration.is_overloaded().then(|| (100.0 * (occupancy - 1.0)).round())
}

/// The entrants of all cases, numbered in this order.
pub struct Entrants<'c, 'a>(Vec<(&'c Case<'a>, &'c Entrant<'a>)>);

impl<'c, 'a> Entrants<'c, 'a> {
    pub fn of(cases: &'c [Case<'a>]) -> Option<Self> {
        let all = cases
            .iter()
            .flat_map(|case| case.entrants.iter().map(move |entrant| (case, entrant)))
            .collect_vec();
        (1..=MOST_ENTRANTS).contains(&all.len()).then_some(Self(all))
    }

    /// The tables, and then each filter's shape and Rust line.
    pub fn in_full(&self) -> Vec<Block> {
        let tables = [self.by_the_models()]
            .into_iter()
            .chain(self.measured(false))
            .chain(self.under_stress());
        let item = |(number, (_, Entrant { profile, .. })): (usize, &(_, &Entrant<'_>))| Item {
            text: format!("#{number} `{}` {}", profile.filter(), profile.shape).trim_end().into(),
            details: Vec::new(),
            rust: profile.rust.clone(),
        };
        tables
            .map(Block::Table)
            .chain([Block::List((1..).zip(&self.0).map(item).collect())])
            .collect()
    }

    fn labels(&self) -> Vec<Column> {
        let cases = label_columns(&self.0.iter().map(|(case, _)| &case.labels[..]).collect_vec());
        let filters = self.0.iter().map(|(_, entrant)| entrant.profile.filter().to_owned());
        [
            vec![Column::numbering(self.0.len())],
            cases,
            vec![Column::words(FILTER, Kind::Label, filters)],
        ]
        .concat()
    }

    fn numbers(
        &self,
        name: &str,
        unit: Unit,
        digits: usize,
        read: fn(&Profile) -> Option<f64>,
    ) -> Column {
        Column::numbers(name, unit, digits, self.0.iter().map(|(_, entrant)| read(entrant.profile)))
    }

    fn memory(&self) -> [Column; 2] {
        [
            self.numbers("memory", Unit::Bytes, 3, |profile| Some(profile.memory_bytes as f64)),
            self.numbers(BITS_PER_KEY.name, Unit::Plain, 3, |profile| Some(profile.bits_per_key)),
        ]
    }

    fn by_the_models(&self) -> Table {
        let headroom = |profile: &Profile| match profile.headroom {
            Some(share) => Cell { text: format!("{:.1}%", 100.0 * share), order: Some(share) },
            None if profile.never_rejects => {
                Cell { text: "no limit".into(), order: Some(f64::MAX) }
            }
            None => Cell { text: "unknown".into(), order: None },
        };
        let figures = [
            self.numbers(FP_RATE.name, Unit::Share, 3, |profile| profile.fp_rate),
            self.numbers(LOAD_FACTOR.name, Unit::Share, 3, |profile| profile.load_factor),
            Column {
                name: "headroom".into(),
                kind: Kind::Figures,
                cells: self.0.iter().map(|(_, each)| headroom(each.profile)).collect(),
            },
            self.numbers("cache_lines", Unit::Count, 3, |profile| {
                profile.cache_lines.map(f64::from)
            }),
            self.numbers("lookup_work", Unit::Plain, 2, |profile| profile.lookup_work),
        ];
        let note = "Headroom is how far past its capacity a filter typically gets before an insert fails. A lookup reads its \
                    cache_lines, and in cache takes roughly lookup_work times as long as `split-block`'s.";
        let columns = self.labels().into_iter().chain(self.memory()).chain(figures);
        Table::new("The candidates, by their models", columns).with_note([note.into()])
    }

    /// The measurements, if there are any. Beside comparisons, which have the speeds, it has each filter's shape and size instead.
    pub fn measured(&self, beside_comparisons: bool) -> Option<Table> {
        self.0.iter().find(|(_, entrant)| !entrant.rows.is_empty())?;
        let column = |metric: &Metric| {
            let rows = self.0.iter().map(|(_, entrant)| entrant.row(metric)).collect_vec();
            let is_idle = metric == INSERT_FAILURE_RATE
                && rows.iter().flatten().all(|row| row.estimate.value == 0.0);
            (!is_idle && (!beside_comparisons || !metric.is_timed()))
                .then(|| Column::measured(metric, &rows, true))
        };
        let mut columns = self.labels();
        if beside_comparisons {
            // If the table is split, only its number tells one shape of a filter from another.
            if self.0.iter().map(|(case, each)| (&case.labels, each.profile.filter())).all_unique()
            {
                columns.remove(0);
            }
            columns.push(Column::words(
                "shape",
                Kind::Prose,
                self.0.iter().map(|(_, entrant)| entrant.profile.shape.clone()),
            ));
            columns.extend(self.memory());
        }
        columns.extend(AS_PLANNED.into_iter().filter_map(column));
        columns.push(Column::words(
            "verdict",
            Kind::Prose,
            self.0.iter().map(|(_, entrant)| entrant.verdict().into()),
        ));
        Some(Table::new("The candidates as measured, with 95% intervals", columns))
    }

    fn under_stress(&self) -> Option<Table> {
        let lines = self.0.iter().enumerate().flat_map(|(at, (_, entrant))| {
            entrant.stressed.chunk_by(|a, b| overload(a) == overload(b)).map(move |rows| (at, rows))
        });
        let lines = Some(lines.collect_vec()).filter(|lines| !lines.is_empty())?;
        let labels = self.labels().into_iter().map(|column| Column {
            cells: lines.iter().map(|&(at, _)| column.cells[at].clone()).collect(),
            ..column
        });
        let stress = lines.iter().map(|(_, rows)| {
            overload(rows[0]).map_or("churn".into(), |percent| format!("{percent}% too many"))
        });
        let figures = UNDER_STRESS.map(|metric| {
            let rows =
                lines.iter().map(|(_, rows)| rows.iter().copied().find(|row| row.metric == metric));
            Column::measured(metric, &rows.collect_vec(), metric == FP_RATE)
        });
        let columns = labels.chain([Column::words("stress", Kind::Label, stress)]).chain(figures);
        Some(Table::new(
            "With too many keys, and with each key replaced once at the capacity",
            columns,
        ))
    }
}
