//! The summary for programs: as `summary.csv`, or as JSON with the same names.

use std::io::{self, Write};

use itertools::Itertools;

use super::{Row, Summary};
use crate::parameter::{Value, rounded};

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

impl Row<'_> {
    fn values(&self) -> impl Iterator<Item = Option<Value>> {
        // Six digits hide the last bits, in which platforms' logarithms differ. Counts stay whole.
        let number = |number: f64| {
            Value::Number(if number >= 1e6 { number.round() } else { rounded(number, 6) })
        };
        let verdict = |verdict: Option<bool>| {
            verdict.map(|verdict| Value::from(if verdict { "true" } else { "false" }))
        };
        let (estimate, notes) =
            (self.estimate, self.notes.iter().map(|note| note.short()).join("; "));
        let own: [_; COLUMNS.len()] = [
            Some(self.metric.name.into()),
            Some(number(estimate.value)),
            estimate.interval.map(|(low, _)| number(low)),
            estimate.interval.map(|(_, high)| number(high)),
            estimate.predicted.map(number),
            Some(number(self.trials as f64)),
            verdict(self.agrees_with_model),
            verdict(self.meets_target),
            estimate.reference.map(Value::Number),
            verdict(self.agrees_with_reference),
            self.reference_source.map(Value::from_user_text),
            Value::from_cell(&notes),
        ];
        self.configuration
            .settings
            .values()
            .iter()
            .chain(self.configuration.built.values())
            .cloned()
            .chain(own)
    }
}

impl Summary<'_> {
    fn columns(&self) -> impl Iterator<Item = &str> {
        let first = &self.run.configurations[0];
        first.settings.names().iter().chain(first.built.names()).map(String::as_str).chain(COLUMNS)
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(self.columns())?;
        for row in &self.rows {
            csv.write_record(
                row.values().map(|value| value.map(|value| value.to_string()).unwrap_or_default()),
            )?;
        }
        csv.flush()
    }

    /// An array with an object for each row, in which an empty cell is `null`.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let json = |name: &str, value: Option<Value>| match value {
            None => serde_json::Value::Null,
            Some(Value::Number(number)) if number.fract() == 0.0 && number.abs() < 1e18 => {
                (number as i64).into()
            }
            Some(Value::Number(number)) => number.into(),
            Some(Value::Word(word)) if name.starts_with("agrees_") || name == "meets_target" => {
                (&*word == "true").into()
            }
            Some(Value::Word(word)) => (*word).into(),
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
