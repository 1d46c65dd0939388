//! The ranges of false-positive target in which one filter needs less memory than another.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::candidate::{Goal, Variant};
use crate::registry::Family;
use crate::vocabulary::{Settings, Unit, rounded};

const HIGHEST: f64 = 0.1;
const DECADES: f64 = 5.0;
/// The number of steps between targets, evenly spaced on a log scale: neighbours differ by 1.1%.
const STEPS: u32 = 1024;

fn target(step: u32) -> f64 {
    HIGHEST * 10_f64.powf(-DECADES * f64::from(step) / f64::from(STEPS))
}

/// For each filter after the first, a sentence that compares its memory with the first filter's.
pub fn memory_ranges(filters: &[(&Family, &Settings)], capacity: u64) -> Vec<String> {
    let sentence = |rival: &(&Family, &Settings)| {
        let pair = [filters[0], *rival];
        let variants = pair.map(|(family, settings)| Variant::of(family, settings));
        let mut known = HashMap::new();
        let mut memory = |step: u32| {
            *known.entry(step).or_insert_with(|| {
                variants.each_ref().map(|variant| {
                    let sized = variant.size(capacity, Goal::Rate(target(step))).ok();
                    sized
                        .filter(|sized| sized.fp_rate <= target(step))
                        .map_or(u64::MAX, |sized| sized.blueprint.memory_bytes)
                })
            })
        };
        let mut winners = vec![None; STEPS as usize + 1];
        decide(0, STEPS, &mut memory, &mut winners);
        let spans = spans(&winners);
        let ranges = |side: usize| {
            let own = spans.iter().filter(|(winner, ..)| *winner == Some(side));
            let ranges = own.map(|&(_, from, to)| {
                let [from, to] = [from, to].map(|step| Unit::Share.exact(rounded(target(step), 2)));
                if from == to { format!("at {from}") } else { format!("from {from} to {to}") }
            });
            Some(ranges.format(", ").to_string()).filter(|ranges| !ranges.is_empty())
        };
        let [first, second] = pair.map(|(family, _)| family.name);
        Some(match (ranges(0), ranges(1)) {
            (Some(ours), Some(theirs)) => format!(
                "{first} needs less memory than {second} for targets {ours}; {second} needs less {theirs}."
            ),
            (Some(ours), None) => {
                format!("{first} needs less memory than {second} for targets {ours}.")
            }
            (None, theirs) => {
                format!("{second} needs less memory than {first} for targets {}.", theirs?)
            }
        })
    };
    let sentences: Vec<_> = filters[1..].par_iter().filter_map(sentence).collect();
    let keys = Unit::Count.exact(capacity as f64);
    sentences
        .into_iter()
        .map(|sentence| format!("By the models, for {keys} keys, {sentence}"))
        .collect()
}

/// Records which of the two filters needs less memory at each step. A lower target never needs less memory,
/// so a filter wins a whole span if its maximum there is below the other's minimum.
fn decide(
    from: u32,
    to: u32,
    memory: &mut impl FnMut(u32) -> [u64; 2],
    winners: &mut [Option<usize>],
) {
    let (least, most) = (memory(from), memory(to));
    match (0..2).find(|&side| most[side] < least[1 - side]) {
        Some(side) => winners[from as usize..=to as usize].fill(Some(side)),
        None if least == most => {}
        None => {
            decide(from, from.midpoint(to), memory, winners);
            decide(from.midpoint(to) + 1, to, memory, winners);
        }
    }
}

/// Each run of steps with the same winner: the winner, the run's first step, and the next run's first step.
fn spans(winners: &[Option<usize>]) -> Vec<(Option<usize>, u32, u32)> {
    let mut end = 0;
    let runs = winners.iter().dedup_with_count().map(|(count, &winner)| {
        end += count as u32;
        (winner, end - count as u32, end.min(STEPS))
    });
    runs.collect()
}
