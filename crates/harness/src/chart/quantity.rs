//! The quantity that an axis shows, and a position on an axis.

use crate::folder::Manifest;
use crate::summary::{Estimate, Labels};
use crate::vocabulary::{Metric, Unit, Value, capitalised, metrics};

/// A parameter or a metric, as an axis shows it.
pub struct Quantity {
    pub name: String,
    pub label: String,
    pub unit: Unit,
    pub metric: Option<&'static Metric>,
}

impl Quantity {
    pub fn named(name: &str, manifest: &Manifest) -> Self {
        let metric = metrics::named(name);
        let label = match (metric, manifest.column(name)) {
            (Some(metric), _) => metric.label.into(),
            (None, Some(column)) if column.about != name => format!("{name} ({})", column.about),
            _ => name.into(),
        };
        Self {
            name: name.into(),
            label,
            unit: metric.map_or(manifest.unit(name), |metric| metric.unit),
            metric,
        }
    }

    /// The label without its part in parentheses.
    pub fn short_label(&self) -> &str {
        self.label.split(" (").next().unwrap_or_default()
    }

    /// The short label, to start a title with. A parameter's name keeps its case.
    pub fn title(&self) -> String {
        let label = self.short_label();
        if self.metric.is_some() { capitalised(label) } else { label.into() }
    }
}

/// A position on one axis.
#[derive(Clone)]
pub enum Reading {
    Number(Estimate),
    Word(Value),
    /// The parameter does not apply, so the configuration holds for all of its values.
    Any,
}

pub fn exactly(value: f64) -> Reading {
    Reading::Number(Estimate { value, ..Estimate::default() })
}
