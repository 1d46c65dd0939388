//! The answer as the blocks that open and close every report.

use itertools::Itertools;

use super::block::{Block, Item};
use super::table::{Cell, Column, Kind, Table};
use crate::answer::{Answer, Choice, Source};
use crate::vocabulary::metrics::{FP_RATE, LOOKUP_COST};
use crate::vocabulary::{Unit, in_words, parse_number};

/// More choices than this are for answer.json.
const MOST_CHOICES: usize = 100;

/// What failed, what to choose, and the experiment's notes.
pub fn opening(answer: &Answer<'_>) -> Vec<Block> {
    let mut blocks = Vec::from_iter(answer.failures.iter().cloned().map(Block::Failure));
    let choices = &answer.choices[..answer.choices.len().min(MOST_CHOICES)];
    if !choices.is_empty() {
        let more = answer.choices.len() - choices.len();
        let more = (more > 0).then(|| format!("answer.json has {more} more."));
        blocks.push(Block::Table(
            table(choices).with_note(answer.conditions.clone()).with_note(more),
        ));
        blocks.push(Block::List(choices.iter().map(details).collect()));
    }
    blocks.extend(answer.notes.iter().cloned().map(Block::Paragraph));
    blocks
}

pub fn findings(answer: &Answer<'_>) -> Block {
    let items = answer.findings.iter().map(|each| Item {
        text: each.text.clone(),
        details: each.details.clone(),
        rust: None,
    });
    Block::List(items.collect())
}

/// The checks, and then the warnings.
pub fn closing(answer: &Answer<'_>) -> Vec<Block> {
    let checks = Block::List(answer.checks.iter().cloned().map(Item::from).collect());
    [checks].into_iter().chain(answer.warnings.iter().cloned().map(Block::Warning)).collect()
}

/// A column for each parameter that tells the rows' cases apart.
pub fn label_columns(rows: &[&[(String, String)]]) -> Vec<Column> {
    let column = |name: &String| {
        let values = rows.iter().map(|labels| {
            labels.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone())
        });
        let cell = |text: String| Cell { order: parse_number(&text).ok(), text };
        Column {
            name: name.clone(),
            kind: Kind::Label,
            cells: values.map(Option::unwrap_or_default).map(cell).collect(),
        }
    };
    rows.iter().copied().flatten().map(|(name, _)| name).unique().map(column).collect()
}

fn table(choices: &[Choice]) -> Table {
    let words = |name, read: fn(&Choice) -> String| {
        Column::words(name, Kind::Label, choices.iter().map(read))
    };
    let numbers = |name, unit, digits, read: fn(&Choice) -> Option<f64>| {
        Column::numbers(name, unit, digits, choices.iter().map(read))
    };
    let columns = [
        words("best for", |choice| choice.best_for.join(", ")),
        words("choose", |choice| choice.filter.clone()),
        numbers("memory", Unit::Bytes, 3, |choice| Some(choice.memory_bytes as f64)),
        rates(choices),
        numbers(LOOKUP_COST.name, Unit::Nanoseconds, 3, |choice| choice.lookup_cost),
        numbers("lookups/s", Unit::Count, 3, |choice| choice.lookup_throughput),
        numbers("inserts/s", Unit::Count, 3, |choice| choice.insert_throughput),
        numbers("lookup_work", Unit::Plain, 2, |choice| choice.lookup_work),
    ];
    let labels = label_columns(&choices.iter().map(|choice| &choice.labels[..]).collect_vec());
    Table::new("", labels.into_iter().chain(columns))
}

fn rates(choices: &[Choice]) -> Column {
    let notation = Unit::Share.notation(choices.iter().filter_map(|choice| choice.fp_rate));
    let is_measured = choices
        .iter()
        .any(|choice| choice.lookup_throughput.is_some() || choice.fp_rate_source != Source::Model);
    let cell = |choice: &Choice| {
        let text =
            choice.fp_rate.map(|rate| notation.write(rate, choice.fp_rate_digits)).map(|rate| {
                match choice.fp_rate_source {
                    Source::Model if is_measured => format!("{rate} (model)"),
                    Source::UpperBound => format!("< {rate}"),
                    Source::Model | Source::Measured => rate,
                }
            });
        Cell { text: text.unwrap_or_default(), order: choice.fp_rate }
    };
    Column {
        name: FP_RATE.name.into(),
        kind: Kind::Figures,
        cells: choices.iter().map(cell).collect(),
    }
}

fn purpose(name: &str) -> &str {
    match name {
        "memory" => "the least memory",
        "rate" => "the fewest false positives",
        "cost" => "the least lookup cost",
        "speed" => "the fastest lookups",
        other => other,
    }
}

fn details(choice: &Choice) -> Item {
    let at = choice.labels.iter().map(|(name, value)| format!(" at {name} {value}"));
    let shape =
        Some(&choice.shape).filter(|shape| !shape.is_empty()).map(|shape| format!(" ({shape})"));
    let text = format!(
        "For {}{}: `{}`{}, in {}.{} The catch: {}.",
        in_words(choice.best_for.iter().map(|&name| purpose(name)), "and"),
        at.format(","),
        choice.filter,
        shape.unwrap_or_default(),
        Unit::Bytes.approximate(choice.memory_bytes as f64, 3),
        choice.ties.iter().map(|tie| format!(" {tie}")).format(""),
        choice.catch
    );
    Item { text, details: Vec::new(), rust: choice.rust.clone() }
}
