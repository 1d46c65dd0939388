//! One sentence on the targets at which the first filter is the smallest, by the models.

use itertools::Itertools;

use super::wording::code;

use crate::summary::{Gap, Ratio, Summary};
use crate::vocabulary::{Unit, in_words, rounded};

/// It leaves out a filter whose model the run contradicts.
pub fn sentence(summary: &Summary<'_>) -> Option<String> {
    let curves = summary.run.manifest.models.as_ref()?;
    let doubted = summary.rows.iter().filter(|row| row.agrees_with_model == Some(false));
    let doubted = doubted.map(|row| row.configuration.settings.filter()).collect_vec();
    let trusted = curves
        .filters
        .iter()
        .filter(|curve| !doubted.contains(&curve.filter.as_str()))
        .collect_vec();
    let (base, rivals) = trusted.split_first().filter(|(_, rivals)| !rivals.is_empty())?;
    // For each target that any filter meets: the rival that is clearly smaller than the first filter, if one is.
    let winner = |(step, &target): (usize, &f64)| {
        let size = |sizes: &[Option<u64>]| Some((*sizes.get(step)?)? as f64);
        let sizes =
            rivals.iter().filter_map(|rival| Some((size(&rival.memory_bytes)?, &rival.filter)));
        let (ours, best) = (size(&base.memory_bytes), sizes.min_by(|a, b| a.0.total_cmp(&b.0)));
        let is_beaten = |theirs: f64| {
            ours.is_none_or(|ours| theirs < ours && Ratio::exact(ours / theirs).gap() == Gap::Clear)
        };
        (ours.is_some() || best.is_some())
            .then(|| (target, best.filter(|best| is_beaten(best.0)).map(|best| best.1)))
    };
    let winners = curves.targets.iter().enumerate().filter_map(winner).collect_vec();
    let runs = winners.chunk_by(|a, b| a.1.is_some() == b.1.is_some()).collect_vec();
    let clause = |run: &[(f64, Option<&String>)]| {
        let [from, to] =
            [run[0].0, run[run.len() - 1].0].map(|target| Unit::Share.exact(rounded(target, 2)));
        let targets = if from == to {
            format!("at a target of {from}")
        } else {
            format!("for targets from about {from} to {to}")
        };
        match in_words(run.iter().filter_map(|each| each.1).unique().map(|name| code(name)), "or") {
            rivals if rivals.is_empty() => {
                format!("{} is the smallest, to within 1%, {targets}", code(&base.filter))
            }
            rivals => format!("{rivals} is smaller than {} {targets}", code(&base.filter)),
        }
    };
    let clauses = match runs[..] {
        [] => return None,
        [only] => clause(only),
        [first, last] => format!("{}; {}", clause(first), clause(last)),
        [first, .., last] => format!(
            "{}; {}; in between, the lead changes back and forth",
            clause(first),
            clause(last)
        ),
    };
    Some(format!(
        "By the models, for {} keys in the best shapes, {clauses}.",
        Unit::Count.exact(curves.capacity as f64)
    ))
}
