//! The filters of `cuckoofilter` and `qfilter`, which can remove. Both have a power of two of slots.

use std::hash::Hasher;

use filterbench::filters::prelude::*;
use filterbench::filters::{Fill, Full, Key};
use filterbench::{Design, Family, Parameter, Refusal, Request};

use crate::Fold;

/// The cheapest hasher that serves `cuckoofilter`: it passes a key's hash through, and spreads a
/// fingerprint's one byte with one multiplication.
#[derive(Default)]
struct PassThrough(u64);

impl Hasher for PassThrough {
    #[inline(always)]
    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    #[inline(always)]
    fn write_usize(&mut self, _length: usize) {}

    #[inline(always)]
    fn write(&mut self, fingerprint: &[u8]) {
        self.0 = (u64::from(fingerprint[0]) + 1).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32;
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// The calls in which the two crates differ.
trait Slotted {
    fn has(&self, hash: u64) -> bool;
    fn add(&mut self, hash: u64) -> bool;
    fn delete(&mut self, hash: u64) -> bool;
    fn used_and_bytes(&self) -> (u64, usize);
}

impl Slotted for cuckoofilter::CuckooFilter<PassThrough> {
    #[inline(always)]
    fn has(&self, hash: u64) -> bool {
        self.contains(&hash)
    }

    #[inline(always)]
    fn add(&mut self, hash: u64) -> bool {
        Self::add(self, &hash).is_ok()
    }

    #[inline(always)]
    fn delete(&mut self, hash: u64) -> bool {
        Self::delete(self, &hash)
    }

    fn used_and_bytes(&self) -> (u64, usize) {
        (self.len() as u64, self.memory_usage())
    }
}

impl Slotted for qfilter::Filter {
    #[inline(always)]
    fn has(&self, hash: u64) -> bool {
        self.contains_fingerprint(hash)
    }

    #[inline(always)]
    fn add(&mut self, hash: u64) -> bool {
        self.insert_fingerprint(true, hash).is_ok()
    }

    #[inline(always)]
    fn delete(&mut self, hash: u64) -> bool {
        self.remove_fingerprint(hash)
    }

    fn used_and_bytes(&self) -> (u64, usize) {
        (self.len(), self.memory_usage())
    }
}

struct Peer<F> {
    filter: F,
    fold: Fold,
    slots: u64,
}

impl<F: Slotted> Filter for Peer<F> {
    #[inline(always)]
    fn contains(&self, key: impl Key) -> bool {
        self.filter.has(self.fold.hash(key))
    }

    fn memory_bytes(&self) -> u64 {
        self.filter.used_and_bytes().1 as u64
    }

    fn fill(&self) -> Option<Fill> {
        Some(Fill::Slots { used: self.filter.used_and_bytes().0, total: self.slots })
    }
}

impl<F: Slotted> Insert for Peer<F> {
    #[inline(always)]
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        if self.filter.add(self.fold.hash(key)) { Ok(()) } else { Err(Full) }
    }
}

impl<F: Slotted> Remove for Peer<F> {
    #[inline(always)]
    fn remove(&mut self, key: impl Key) -> bool {
        self.filter.delete(self.fold.hash(key))
    }
}

fn parameters() -> [Parameter; 2] {
    [
        Parameter::count("slots", "slots in the table", 64..=1 << 32)
            .replaces("capacity")
            .table_size(),
        Parameter::share("design_load", "load factor at capacity", 1.0).default(0.92),
    ]
}

/// `build` takes the number of slots.
fn design<F: Slotted + Send + Sync + 'static>(
    request: &Request<'_>,
    slot_bits: u64,
    build: impl Fn(u64) -> Result<F, Refusal> + Send + Sync + 'static,
) -> Result<Design<Peer<F>>, Refusal> {
    let load = request.number("design_load").unwrap_or(1.0);
    let slots = match request.count::<u64>("slots") {
        Some(slots) if slots.is_power_of_two() => slots,
        Some(_) => return Err("slots must be a power of two".into()),
        None => ((request.capacity()? as f64 / load) as u64).max(64).next_power_of_two(),
    };
    let design = Design::new(slots * slot_bits / 8, move |seed| {
        Ok(Peer { filter: build(slots)?, fold: Fold::new(seed), slots })
    });
    Ok(design
        .built("slots", slots)
        .built("capacity", (slots as f64 * load).round() as u64)
        .removes())
}

pub fn cuckoofilter() -> Family {
    Family::new("cuckoofilter", "the cuckoofilter crate: always 4 slots of 8 bits", |request| {
        design(request, 8, |slots| {
            Ok(cuckoofilter::CuckooFilter::<PassThrough>::with_capacity(slots as usize))
        })
    })
    .with(parameters())
}

pub fn qfilter() -> Family {
    Family::new("qfilter", "the qfilter crate: a rank-and-select quotient filter", |request| {
        let target = request.fp_target()?;
        // qfilter fills up to 95% of its slots, and a slot takes 2.125 bits besides the remainder.
        design(request, (4.0 - target.log2()) as u64, move |slots| {
            Ok(qfilter::Filter::new(slots * 9 / 10, target)?)
        })
    })
    .with(parameters())
}
