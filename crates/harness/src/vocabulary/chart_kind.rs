//! The kinds of chart.

use strum::VariantArray;

use super::metrics::{BITS_PER_KEY, FP_RATE, LOOKUP_THROUGHPUT};
use super::standard::{CAPACITY, FP_TARGET};

#[derive(Clone, Copy, PartialEq, Eq, VariantArray)]
pub enum ChartKind {
    Line,
    Scatter,
    Bar,
    Heatmap,
    /// A scatter of all designs, with a line through those that no other beats.
    Frontier,
    /// The filter with the least lookup cost, by x and by the cost of a false positive.
    Winners,
    /// The memory that each filter needs in its best shape, at every target, by the models.
    Models,
}

/// How values are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    Lines,
    Points,
    Bars,
    Cells,
}

pub struct Traits {
    pub name: &'static str,
    pub marks: Marks,
    /// Does the chart pick the best among filters and shapes? Then they need no series or panel each.
    pub picks_the_best: bool,
    /// The default x and y. With `None`, they are chosen from the parameters that vary.
    pub axes: Option<[&'static str; 2]>,
}

impl ChartKind {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn traits(self) -> Traits {
        let plain = |name, marks| Traits { name, marks, picks_the_best: false, axes: None };
        let picking =
            |name, marks, axes| Traits { name, marks, picks_the_best: true, axes: Some(axes) };
        match self {
            Self::Line => plain("line", Marks::Lines),
            Self::Scatter => plain("scatter", Marks::Points),
            Self::Bar => plain("bar", Marks::Bars),
            Self::Heatmap => plain("heatmap", Marks::Cells),
            Self::Frontier => picking("frontier", Marks::Points, [BITS_PER_KEY.name, FP_RATE.name]),
            Self::Winners => picking("winners", Marks::Cells, [CAPACITY, LOOKUP_THROUGHPUT.name]),
            Self::Models => picking("models", Marks::Lines, [FP_TARGET, BITS_PER_KEY.name]),
        }
    }
}
