//! `growth FILTER TARGET` grows one filter, `growing` or `growable`, from 100 to 100M keys. At 20 sizes a decade it
//! prints a row of CSV. A sweep would have to build a filter for each size.

use std::error::Error;
use std::time::Instant;

use filterbench::filters::KeyHash;
use filterbench::filters::prelude::*;

#[expect(dead_code, reason = "this program has no registry")]
mod growable;

const FIRST: u64 = 100;
const PROBES: u64 = 1 << 18;

fn key(number: u64) -> u64 {
    KeyHash::of(number, 1).0
}

fn grow(mut filter: impl Insert, label: &str) -> Result<(), Box<dyn Error>> {
    let (mut len, mut found) = (0, vec![true; PROBES as usize]);
    for step in 0..=120 {
        let (keys, start) =
            ((FIRST as f64 * 10_f64.powf(f64::from(step) / 20.0)).round() as u64, Instant::now());
        filter.try_extend((len..keys).map(key))?;
        let inserts = (keys - len) as f64 / start.elapsed().as_secs_f64();
        len = keys;

        // Members and absent keys, in random order and never the same twice.
        let draws = (0..PROBES).map(|n| key(keys << 32 | n));
        let numbers = Vec::from_iter(
            draws.map(|draw| if draw % 2 == 0 { draw / 2 % keys } else { draw | 1 << 63 }),
        );
        let probes = Vec::from_iter(numbers.iter().copied().map(key));
        let start = Instant::now();
        filter.contains_batch(&probes, &mut found);
        let lookups = PROBES as f64 / start.elapsed().as_secs_f64();

        let (members, absent): (Vec<_>, Vec<_>) =
            numbers.iter().zip(&found).partition(|&(&number, _)| number < keys);
        if !members.iter().all(|&(_, &found)| found) {
            return Err("a key was lost".into());
        }
        let rate = absent.iter().filter(|&&(_, &found)| found).count() as f64 / absent.len() as f64;
        println!("{label},{keys},{},{rate:.3e},{lookups:.3e},{inserts:.3e}", filter.memory_bytes());
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [filter, target] = <[_; 2]>::try_from(Vec::from_iter(std::env::args().skip(1)))
        .or(Err("usage: growth FILTER TARGET"))?;
    let (label, target) = (format!("{filter},{target}"), target.parse()?);
    match filter.as_str() {
        "growing" => grow(Growing::new(FIRST, target)?, &label),
        "growable" => grow(growable::Growable::new(FIRST as usize, target), &label),
        _ => Err("the filter must be growing or growable".into()),
    }
}
