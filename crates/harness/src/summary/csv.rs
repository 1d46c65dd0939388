//! The summary for programs: as `summary.csv`, or as JSON with the same names.

use std::io::{self, Write};

use itertools::Itertools;

use super::{Ratio, Row, Summary};
use crate::folder::late_fractions;
use crate::vocabulary::Value;

const COLUMNS: [&str; 12] = [
    "metric",
    "value",
    "low",
    "high",
    "predicted",
    "trials",
    "agrees_with_model",
    "meets_target",
    "reference",
    "agrees_with_reference",
    "reference_source",
    "note",
];

/// The extra columns of a run that has a baseline.
const VERSUS: [&str; 4] = ["ratio", "ratio_low", "ratio_high", "winner"];

impl Row<'_> {
    /// A value for each column, including the [`VERSUS`] columns even if the run has no baseline.
    fn values(&self) -> impl Iterator<Item = Option<Value>> {
        let number = Value::measured;
        let verdict = |verdict: Option<bool>| {
            verdict.map(|verdict| Value::from(if verdict { "true" } else { "false" }))
        };
        let (estimate, notes) = (self.estimate, self.notes().map(|note| note.short()).join("; "));
        let own: [_; COLUMNS.len()] = [
            Some(self.metric.name.into()),
            Some(number(estimate.value)),
            estimate.interval.map(|(low, _)| number(low)),
            estimate.interval.map(|(_, high)| number(high)),
            estimate.predicted.map(number),
            Some(number(self.configuration.trials.len() as f64)),
            verdict(self.agrees_with_model),
            verdict(self.meets_target),
            estimate.reference.map(Value::Number),
            verdict(self.agrees_with_reference),
            self.reference_source().map(Value::from_user_text),
            Value::from_cell(&notes),
        ];
        let ratio = |end: fn(Ratio) -> f64| {
            Some(end(self.versus()?.ratio)).filter(|end| end.is_finite()).map(number)
        };
        let versus: [_; VERSUS.len()] = [
            ratio(|ratio| ratio.value),
            ratio(|ratio| ratio.low),
            ratio(|ratio| ratio.high),
            self.versus().map(|versus| versus.winner.unwrap_or("no clear difference").into()),
        ];
        self.configuration
            .settings
            .values()
            .chain(self.configuration.built.values())
            .map(Option::<&Value>::cloned)
            .chain(own)
            .chain(versus)
    }
}

impl Summary<'_> {
    fn columns(&self) -> impl Iterator<Item = &str> {
        let columns = &self.run.columns;
        let versus = VERSUS.into_iter().filter(|_| self.run.presentation.baseline.is_some());
        columns
            .parameters
            .iter()
            .chain(&*columns.built)
            .map(String::as_str)
            .chain(COLUMNS)
            .chain(versus)
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(self.columns())?;
        let (parameters, fractions) =
            (self.run.columns.parameters.len(), late_fractions(&self.run.configurations));
        let width = self.columns().count();
        for rows in self.by_configuration() {
            let settings = Vec::from_iter(rows[0].configuration.settings.cells(&fractions));
            for row in rows {
                settings.iter().try_for_each(|cell| csv.write_field(cell))?;
                let rest = row.values().take(width).skip(parameters);
                csv.write_record(
                    rest.map(|value| value.map(|value| value.to_string()).unwrap_or_default()),
                )?;
            }
        }
        csv.flush()
    }

    /// An array with an object for each row, in which an empty cell is `null`.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let json = |name: &str, value: Option<Value>| match value {
            None => serde_json::Value::Null,
            Some(Value::Word(word)) if name.starts_with("agrees_") || name == "meets_target" => {
                (*word == "true").into()
            }
            Some(value) => value.to_json(),
        };
        write!(out, "[")?;
        for (i, row) in self.rows.iter().enumerate() {
            let object = self
                .columns()
                .zip(row.values())
                .map(|(name, value)| (name.into(), json(name, value)));
            write!(
                out,
                "{}\n{}",
                if i == 0 { "" } else { "," },
                serde_json::Value::Object(object.collect())
            )?;
        }
        writeln!(out, "\n]")
    }
}
