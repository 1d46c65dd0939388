//! Names the filters that did not do their job.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::case::Case;
use super::wording::{code, in_brackets};
use crate::summary::{Fault, Labels, Row, Summary, varying};
use crate::vocabulary::standard::{BITS_BUDGET, FP_TARGET, MEASURE, TURNOVER};
use crate::vocabulary::{Unit, standard};

/// A sentence for each fault of each filter, from the gravest down, and then what the answer lacks.
pub fn failures(summary: &Summary<'_>, cases: &[Case<'_>]) -> Vec<String> {
    let mut faulty = BTreeMap::<_, Vec<&Row<'_>>>::new();
    for row in &summary.rows {
        row.faults().for_each(|fault| {
            faulty.entry((fault, row.configuration.settings.filter())).or_default().push(row)
        });
    }
    let sentence = |((fault, filter), rows): ((Fault, &str), Vec<&Row<'_>>)| {
        let worst = rows.iter().max_by(|a, b| figure(fault, a).total_cmp(&figure(fault, b)))?;
        let own = summary
            .run
            .configurations
            .iter()
            .map(|each| &each.settings)
            .filter(|each| each.filter() == filter);
        let mut names = varying(own);
        names.retain(|&name| name == TURNOVER || !standard::role(name).only_measures());
        names.extend(worst.configuration.measure().replaces_members().then_some(MEASURE));
        let shape =
            in_brackets(&summary.run.manifest.describe(&worst.configuration.settings, &names));
        let others = match rows
            .iter()
            .map(|row| row.configuration.settings.of_the_filter())
            .sorted()
            .dedup()
            .count()
        {
            1 => String::new(),
            count => format!(" That happened in {count} of its configurations."),
        };
        Some(format!(
            "{}: {}{shape} {}{others}",
            fault.name(),
            code(filter),
            what_happened(fault, worst)
        ))
    };
    let unanswered = cases.iter().filter(|case| case.choices().is_empty());
    let unanswered = unanswered.map(|case| format!("No filter can be recommended{}.", case.at()));
    faulty
        .into_iter()
        .filter_map(sentence)
        .chain(unanswered)
        .chain(summary.run.partiality())
        .collect()
}

/// The figure that shows the fault.
fn figure(fault: Fault, row: &Row<'_>) -> f64 {
    match fault {
        Fault::MissesTarget if row.meets_target != Some(false) => row.modelled_miss(),
        Fault::ExceedsBudget => row.bits_over_budget(),
        _ => None,
    }
    .unwrap_or(row.estimate.value)
}

fn what_happened(fault: Fault, row: &Row<'_>) -> String {
    let value = row.estimate.describe(row.metric);
    let goal = |name| row.configuration.settings.number(name).unwrap_or_default();
    match fault {
        Fault::LostKeys => "did not find keys that it had accepted. Do not rely on it.".into(),
        Fault::InsertsFailed => format!("rejected {value} of its keys, within its capacity."),
        Fault::MissesTarget => {
            let rate = match row.meets_target {
                Some(false) => value,
                _ => Unit::Share.approximate(figure(fault, row), 3) + " by its model",
            };
            format!("has a rate of {rate}, for a target of {}.", Unit::Share.exact(goal(FP_TARGET)))
        }
        Fault::ExceedsBudget => format!(
            "takes {} bits per key, for a budget of {}.",
            Unit::Plain.approximate(figure(fault, row), 3),
            goal(BITS_BUDGET)
        ),
        Fault::DisagreesWithModel => format!(
            "has a rate of {value}, and its model says {}. One of the two is at fault, or the model does not \
             cover the case; `filterbench check` tests the filter.",
            Unit::Share.approximate(row.estimate.predicted.unwrap_or_default(), 3)
        ),
    }
}
