//! The growing filter's entry in the registry.

use super::{Design, Family, hash};
use crate::filters::Sizing;
use crate::filters::limits::MAX_CAPACITY;
use crate::filters::prelude::*;
use crate::vocabulary::Parameter;

const INITIAL_CAPACITY: &str = "initial_capacity";

/// The filter is not told the `capacity`. That is only the number of keys that it gets.
pub fn growing() -> Family {
    Family::new("growing", "a series of filters that needs no capacity, and keeps its target as it grows. That costs memory and time", |request| {
        let start = request.count(INITIAL_CAPACITY).unwrap_or(1);
        let shape = request.size(Growing::builder()).capacity(start).shape()?;
        let (bytes, hash) = (shape.memory_bytes_for(request.capacity()?), hash::function(request));
        Ok(Design::new(bytes, move |seed| Ok(shape.build_with_hash(hash, seed)?)).model(move |keys| shape.fp_rate(keys)))
    })
    .planned_on_request()
    .with([Parameter::count(INITIAL_CAPACITY, "keys before it first grows", 1..=MAX_CAPACITY).default(1000), hash::parameter()])
}
