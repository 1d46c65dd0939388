//! The checks that call a filter directly.

use super::candidate::{Candidate, Status, Verdict, failed};
use crate::keys::probe;
use crate::machine::resident_memory;
use crate::measure::Trial;
use crate::registry::Api;
use crate::vocabulary::bytes;

/// Batch lengths on both sides of likely vector widths and chunk sizes.
const LENGTHS: [usize; 13] = [0, 1, 3, 8, 15, 16, 17, 63, 64, 65, 257, 1025, 5000];
const SWEEP: &str = "capacity = ['20k', '2M']\nkeys = ['u64', 'id']";
const KEYS: u64 = 20_000;

fn batches(mut numbers: &[u64]) -> impl Iterator<Item = &[u64]> {
    LENGTHS.iter().cycle().map_while(move |&len| {
        (!numbers.is_empty())
            .then(|| numbers.split_off(..len.min(numbers.len())).unwrap_or_default())
    })
}

/// The numbers of members and of absent keys, alternating.
fn mixed() -> Vec<u64> {
    (0..KEYS).flat_map(|number| [number, probe(number)]).collect()
}

/// Compares the growth of the process's resident memory with the memory that the filter reports. The
/// table is so large that the allocator cannot serve it from memory that it already has.
pub fn memory(candidate: &Candidate<'_>) -> Verdict {
    let unknown = || (Status::Skipped, "this system does not tell a process's memory".into());
    let point = candidate.points("capacity = '30M'\nfp_target = '0.1%'")?.remove(0);
    let before = resident_memory().ok_or_else(unknown)?;
    let mut trial = Trial::new(&point, 1, 1).map_err(failed)?;
    trial.offer(0..2_000_000);
    trial.filter.finish();
    let (held, reported) = (
        resident_memory().ok_or_else(unknown)?.saturating_sub(before),
        trial.filter.memory_bytes(),
    );
    let seen = format!("holds {} and reports {}", bytes(held), bytes(reported));
    // The margin allows for page padding and for the harness's own buffers.
    if held <= reported + reported / 50 + (3 << 20) { Ok(seen) } else { Err(failed(seen)) }
}

pub fn lookups_match(candidate: &Candidate<'_>) -> Verdict {
    let (numbers, points) = (mixed(), candidate.points(SWEEP)?);
    for point in &points {
        let mut trial = Trial::new(point, 1, 1).map_err(failed)?;
        trial.offer(0..KEYS);
        trial.filter.finish();
        for batch in batches(&numbers) {
            if trial.look_up(batch, Api::Batch) != trial.look_up(batch, Api::Single) {
                return Err(failed(format!("the answers differ in a batch of {}", batch.len())));
            }
        }
    }
    Ok(format!("{} lookups", points.len() * numbers.len()))
}

/// Two filters with the same seed insert the same keys and remove half: one in batches, one key by key.
pub fn changes_match(candidate: &Candidate<'_>) -> Verdict {
    let (members, points) = (Vec::from_iter(0..KEYS), candidate.points(SWEEP)?);
    for point in &points {
        let work = |api| {
            let mut trial = Trial::new(point, 1, 1).map_err(failed)?;
            let rejected: Vec<_> = batches(&members)
                .map(|batch| trial.keys.with(batch, |keys| trial.filter.insert(keys, api)))
                .collect();
            trial.filter.finish();
            let before = trial.look_up(&mixed(), Api::Single);
            let leaving = batches(&members[..members.len() / 2]);
            let removed: Vec<_> = leaving
                .map(|batch| trial.keys.with(batch, |keys| trial.filter.remove(keys, api)))
                .collect();
            Ok(((rejected, before), (removed, trial.look_up(&mixed(), Api::Single))))
        };
        let (batch, single) = (work(Api::Batch)?, work(Api::Single)?);
        if batch != single {
            return Err(failed(format!(
                "the filters differ after {}",
                if batch.0 == single.0 { "removals" } else { "inserts" }
            )));
        }
    }
    Ok(format!(
        "{} inserts{}",
        points.len() * members.len(),
        if points[0].blueprint.removes { ", half of them removed" } else { "" }
    ))
}
