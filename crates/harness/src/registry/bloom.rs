//! The Bloom family's entries in the registry.

use super::subject::typed;
use super::{Api, Design, Family, Request, hash};
use crate::filters::bloom::{BloomFilter, BloomKind};
use crate::filters::limits::{MAX_BITS, MAX_HASHES};
use crate::filters::prelude::*;
use crate::keys::Keys;
use crate::vocabulary::Parameter;

/// The part of a design that all Bloom variants share.
fn design<S>(shape: S, request: &Request<'_>) -> Design<BloomFilter<S>>
where
    S: BloomKind + Shape<Filter = BloomFilter<S>> + 'static,
{
    hash::design(shape, request).shared_by(|filter| {
        let shared = filter.as_shared();
        Box::new(move |keys, api| {
            typed!(keys => match api {
                Api::Batch => shared.insert_batch(keys),
                Api::Single => keys.iter().for_each(|key| shared.insert(key)),
            })
        })
    })
}

/// The work of a lookup that tests its probes one by one. This and the other estimates of work are
/// fits to batch lookups of 100k keys with AVX-512.
fn probing(hashes: u32) -> f64 {
    1.7 + 0.4 * f64::from(hashes)
}

fn hashes() -> Parameter {
    Parameter::count("hashes", "bits that a key sets", 1..=MAX_HASHES.into()).counting("hash")
}

pub fn classic() -> Family {
    Family::new("bloom", "the classic Bloom filter, in which a key sets several bits, anywhere in the table. It takes every key, and cannot remove one", |request| {
        let shape = shape!(Bloom::builder(), request, count bits, count hashes);
        Ok(design(shape, request)
            .built("bits", shape.bits())
            .built("hashes", shape.hashes())
            .looks_up(shape.hashes(), probing(shape.hashes())))
    })
    .built_by("Bloom")
    .with([
        Parameter::count("bits", "bits in the table", 1..=MAX_BITS)
            .replaces("fp_target")
            .table_size(),
        hashes(),
        hash::parameter(),
    ])
}

pub fn split_block() -> Family {
    Family::new(
        "split-block",
        "Parquet's Bloom filter, in which a key sets 8 bits in one 32-byte block. That is quick, and takes more memory",
        |request| {
            let shape = request.size(SplitBlock::builder()).shape()?;
            Ok(design(shape, request).built("bits", shape.bits()).built("hashes", 8_u32).looks_up(1, 1.0))
        },
    )
    .built_by("SplitBlock")
.with([hash::parameter()])
}

pub fn blocked() -> Family {
    Family::new("blocked", "a Bloom filter that keeps a key's bits in one word or one cache line, so that a lookup reads memory once", |request| {
        let shape = shape!(Blocked::builder(), request, count block_bits, count hashes);
        let work = match shape.block_bits() {
            64 => 0.7 + 0.09 * f64::from(shape.hashes()).max(4.0),
            _ => probing(shape.hashes()),
        };
        Ok(design(shape, request)
            .built("bits", shape.bits())
            .built("hashes", shape.hashes())
            .looks_up(1, work))
    })
    .built_by("Blocked")
    .with([
        Parameter::count("block_bits", "bits in a block", 64..=512).default(512).planned([64, 512]),
        hashes(),
        hash::parameter(),
    ])
}

pub fn counting() -> Family {
    Family::new("counting", "a Bloom filter with a counter for each bit, so that it can remove keys, in several times the memory", |request| {
        let shape = shape!(Counting::builder(), request, count counter_bits, count hashes);
        Ok(design(shape, request)
            .built("counters", shape.counters())
            .built("hashes", shape.hashes())
            .looks_up(shape.hashes(), probing(shape.hashes()))
            .removes())
    })
    .built_by("Counting")
    .compared_on_request()
    .with([Parameter::count("counter_bits", "bits in a counter", 2..=16).default(4), hashes(), hash::parameter()])
}
