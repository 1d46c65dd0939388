//! When no filter meets the needs: how far each need would have to be relaxed.

use super::Needs;
use crate::registry::Registry;
use crate::shapes::{Candidate, Goal, HIGHEST_USEFUL_RATE, Variant};
use crate::vocabulary::{Settings, Unit, bytes, rounded};

/// Why nothing fits, and then one line for each change of a flag that would be enough.
pub fn nearest(needs: &Needs, registry: &Registry) -> (String, Vec<String>) {
    let smallest = |needs: &Needs| {
        let unlimited = Needs { memory: None, fp_cost: None, ..needs.clone() };
        let goal = Goal::Rate(needs.fp_target.unwrap_or(HIGHEST_USEFUL_RATE));
        let mut all = unlimited.sized(registry, &[goal]);
        all.retain(|each| unlimited.is_met_by(each));
        all.into_iter().min_by_key(|each| each.blueprint.memory_bytes)
    };
    let Some(least) = smallest(needs) else {
        return (why_none_exists(needs, registry), Vec::new());
    };
    let (needed, memory) = (least.blueprint.memory_bytes, needs.memory.unwrap_or(u64::MAX));
    let mut why = format!(
        "{}the nearest is {}, in {}, which is {} too much",
        if needs.fp_target.is_none() {
            "every filter would let most absent keys through. For a rate of even 50%, "
        } else {
            ""
        },
        least.family.name,
        bytes(needed),
        bytes(needed.saturating_sub(memory))
    );
    // Carter et al., 1978.
    let bound = needs.capacity as f64 * -needs.fp_target.unwrap_or(1.0).log2() / 8.0;
    if bound > memory as f64 {
        why += &format!(
            ", and no filter of any design could do with less than {}",
            bytes(bound as u64)
        );
    }

    let mut ways = Vec::new();
    let mut units = [("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)].into_iter();
    if let Some((unit, _)) =
        units.find(|(_, size)| needs.memory_lacks_unit && memory.saturating_mul(*size) >= needed)
    {
        ways.push(format!(
            "set --memory to {memory}{unit}, if its unit is missing: a bare number counts bytes"
        ));
    }
    ways.push(format!("raise --memory to {}", bytes_above(needed)));
    let in_memory = Needs { fp_target: None, fp_cost: None, ..needs.clone() }.frontier(registry);
    let lowest = in_memory.iter().min_by(|a, b| a.fp_rate.total_cmp(&b.fp_rate));
    if let Some(Candidate { fp_rate, family, .. }) = lowest {
        let target = Unit::Share.exact(rounded(fp_rate * 1.01, 3));
        ways.push(format!("raise --fp-target to {target}, for {}", family.name));
    }
    // Smaller filters need more bits per key, so the proportional capacity may still be too much.
    let mut fewer = (needs.capacity, needed);
    while fewer.1 > memory && fewer.0 > 1 {
        let capacity =
            rounded(0.995 * fewer.0 as f64 * memory as f64 / fewer.1 as f64, 3).max(1.0) as u64;
        let Some(least) = smallest(&Needs { capacity, ..needs.clone() }) else { break };
        fewer = (capacity.min(fewer.0 - 1), least.blueprint.memory_bytes);
    }
    if fewer.1 <= memory {
        ways.push(format!("lower --capacity to {}", Unit::Count.exact(fewer.0 as f64)));
    }
    if let Some(other) = (Needs { removes: false, ..needs.clone() }).frontier(registry).first() {
        ways.push(format!("leave out --removes, for {}", other.family.name));
    }
    (why, ways)
}

/// A size of at least `needed` bytes, written to three digits in the form that `--memory` accepts.
fn bytes_above(needed: u64) -> String {
    bytes(if needed < 1000 { needed } else { needed + needed / 200 + 1 }).replace(' ', "")
}

/// Why each filter fails the needs even with no limit on memory.
fn why_none_exists(needs: &Needs, registry: &Registry) -> String {
    let reasons = needs.filters.iter().filter_map(|name| {
        let variant = Variant::plain(registry.family(name)?, &Settings::empty(registry.columns()));
        let reason = match variant
            .size(needs.capacity, Goal::Rate(needs.fp_target.unwrap_or(HIGHEST_USEFUL_RATE)))
        {
            Ok(candidate) if needs.removes && !candidate.blueprint.removes => {
                "it cannot remove keys".into()
            }
            Ok(_) => "its model misses the target".into(),
            Err(refusal) => refusal.to_string(),
        };
        Some(format!("\n  {name}: {reason}"))
    });
    format!("no amount of memory would do{}", String::from_iter(reasons))
}
