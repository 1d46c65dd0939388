//! The scalable Bloom filter of `growable-bloom-filter`. It takes no hash, so it hashes the keys itself.

use filterbench::filters::limits::MAX_CAPACITY;
use filterbench::filters::prelude::*;
use filterbench::filters::{Full, Key, KeyHash, KeyView};
use filterbench::{Design, Family, Parameter};
use growable_bloom_filter::GrowableBloom;

pub struct Growable(GrowableBloom);

impl Growable {
    pub fn new(initial_capacity: usize, fp_target: f64) -> Self {
        Self(GrowableBloom::new(fp_target, initial_capacity))
    }
}

impl Filter for Growable {
    #[inline(always)]
    fn contains(&self, key: impl Key) -> bool {
        match key.view() {
            KeyView::Integer(key) | KeyView::Hash(KeyHash(key)) => self.0.contains(key),
            KeyView::Bytes(key) => self.0.contains(key),
        }
    }

    /// The crate does not tell its size. Its serialised form is its tables and a few bytes for each.
    fn memory_bytes(&self) -> u64 {
        postcard::experimental::serialized_size(&self.0).expect("counting bytes cannot fail") as u64
    }
}

impl Insert for Growable {
    #[inline(always)]
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        match key.view() {
            KeyView::Integer(key) | KeyView::Hash(KeyHash(key)) => self.0.insert(key),
            KeyView::Bytes(key) => self.0.insert(key),
        };
        Ok(())
    }
}

pub fn growable() -> Family {
    Family::new("growable", "the growable-bloom-filter crate, with its defaults", |request| {
        let (target, start) =
            (request.fp_target()?, request.count("initial_capacity").unwrap_or(1));
        // Up to twice the keys, at a rate that is some 30 times below the target.
        let bytes = 2 * Bloom::builder()
            .capacity(request.capacity()?)
            .fp_target(target / 30.0)
            .shape()?
            .memory_bytes();
        Ok(Design::new(bytes, move |_| Ok(Growable::new(start, target))))
    })
    .planned_on_request()
    .with([Parameter::count(
        "initial_capacity",
        "keys before it first grows",
        1..=MAX_CAPACITY,
    )
    .default(1000)])
}
