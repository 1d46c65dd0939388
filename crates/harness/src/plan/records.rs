//! A plan's configurations for programs.

use serde_json::json;

use crate::answer::{Answer, Choice, Entrant};
use crate::report::{AS_PLANNED, UNDER_STRESS, overload};
use crate::vocabulary::metrics::{BITS_PER_KEY, FP_RATE, LOAD_FACTOR, MEMORY_BYTES};
use crate::vocabulary::{Record, Value};

/// A record for each configuration, from the best down.
pub fn records(answer: &Answer<'_>) -> Vec<Record> {
    let entrants = answer.cases.iter().flat_map(|case| &case.entrants);
    let choice = |entrant: &Entrant<'_>| {
        answer.choices.iter().find(|choice| choice.settings == entrant.profile.settings)
    };
    entrants.map(|entrant| record(entrant, choice(entrant))).collect()
}

fn record(entrant: &Entrant<'_>, choice: Option<&Choice>) -> Record {
    let profile = entrant.profile;
    let number = |number: f64| Value::measured(number).to_json();
    let mut record =
        Record::from_iter(profile.settings.clone().into_iter().chain(profile.built.clone()));
    let predictions = [
        (MEMORY_BYTES.name, json!(profile.memory_bytes)),
        (BITS_PER_KEY.name, number(profile.bits_per_key)),
        (FP_RATE.name, json!(profile.fp_rate.map(number))),
        (LOAD_FACTOR.name, json!(profile.load_factor.map(number))),
        ("headroom", json!(profile.headroom.map(number))),
        ("cache_lines", json!(profile.cache_lines)),
        ("lookup_work", json!(profile.lookup_work.map(number))),
        ("removes", json!(profile.removes)),
        ("rust", json!(profile.rust)),
        ("best_for", json!(choice.map(|choice| choice.best_for.join(", ")))),
        ("catch", json!(choice.map(|choice| &choice.catch))),
    ];
    record.extend(predictions.map(|(name, value)| (name.into(), value)));
    for row in AS_PLANNED.iter().filter_map(|metric| entrant.row(metric)) {
        let (name, (low, high)) = (row.metric.name, row.estimate.interval.unzip());
        record.insert(format!("measured_{name}"), number(row.estimate.value));
        record.insert(format!("measured_{name}_low"), json!(low.map(number)));
        record.insert(format!("measured_{name}_high"), json!(high.map(number)));
    }
    for row in entrant.stressed.iter().filter(|row| UNDER_STRESS.contains(&row.metric)) {
        let stress = overload(row).map_or("churn".into(), |percent| format!("overload_{percent}"));
        record.insert(format!("{stress}_{}", row.metric.name), number(row.estimate.value));
    }
    if !entrant.rows.is_empty() {
        record.insert("verdict".into(), entrant.verdict().into());
    }
    record
}
