//! The cuckoo family's entries in the registry.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Family, Request, hash};
use crate::filters::limits::{MAX_BUCKETS, MAX_SWAPS};
use crate::filters::prelude::*;
use crate::vocabulary::Parameter;

/// The function that sizes a `$filter`. `$work` is the cost of a lookup, not counting its 64-bit loads.
macro_rules! design {
    ($filter:ident, $work:expr) => {
        |request: &Request<'_>| {
            let eviction = match request.word("eviction") {
                "breadth-first" => Eviction::BreadthFirst,
                _ => Eviction::RandomWalk,
            };
            let builder = $filter::builder().eviction(eviction);
            let shape = shape!(builder, request,
                count bucket_size, count fingerprint_bits, count max_swaps, count slots, number design_load);
            let loads = (shape.bucket_size() * shape.fingerprint_bits()).div_ceil(64);
            Ok(hash::design(shape, request)
                .looks_up(2, $work + 1.25 * f64::from(loads))
                .fills_at(shape.typical_fill())
                .built("capacity", shape.capacity())
                .built("buckets", shape.buckets())
                .built("slots", shape.slots())
                .built("fingerprint_bits", shape.fingerprint_bits())
                .removes()
                // Every value of the sweep has passed through a builder, so it is in range.
                .raises_max_swaps_by(|filter, max_swaps| _ = filter.set_max_swaps(max_swaps)))
        }
    };
}

/// The parameters of a `$filter`, with the ranges and defaults that its builder has.
macro_rules! parameters {
    ($filter:ident) => {{
        let builder = || $filter::builder().capacity(1);
        let allowed = |is_ok: &dyn Fn(u32) -> bool| {
            let (least, most) =
                (1..=64).filter(|&value| is_ok(value)).minmax().into_option().unwrap_or_default();
            u64::from(least)..=most.into()
        };
        let default = builder().shape().expect("one key fits");
        parameters(
            allowed(&|size| builder().slots(840).bucket_size(size).shape().is_ok()),
            default.bucket_size(),
            allowed(&|bits| builder().fingerprint_bits(bits).shape().is_ok()),
            default.max_swaps(),
            builder().eviction(Eviction::BreadthFirst).shape().expect("one key fits").max_swaps(),
        )
    }};
}

fn parameters(
    bucket_sizes: RangeInclusive<u64>,
    bucket_size: u32,
    widths: RangeInclusive<u64>,
    max_swaps: u32,
    max_swaps_of_a_search: u32,
) -> [Parameter; 7] {
    // With one slot a bucket there is no promise that the keys fit.
    let planned = (2..=8).filter(|&size| bucket_sizes.contains(&size.into())).collect::<Vec<u32>>();
    [
        Parameter::count("bucket_size", "slots in a bucket", bucket_sizes)
            .default(bucket_size)
            .planned(planned)
            .counting("slot"),
        Parameter::count("fingerprint_bits", "bits in a fingerprint", widths)
            .replaces("fp_target")
            .counting("bit"),
        Parameter::count("max_swaps", "swaps before an insert fails", 0..=MAX_SWAPS.into())
            .default(max_swaps)
            .planned([max_swaps_of_a_search]),
        Parameter::word("eviction", "how an insert makes room", &["random-walk", "breadth-first"])
            .prefers("breadth-first"),
        Parameter::share("design_load", "load factor at capacity", 1.0),
        Parameter::count("slots", "slots in the table", 1..=8 * MAX_BUCKETS)
            .replaces("capacity")
            .table_size(),
        hash::parameter(),
    ]
}

pub fn plain() -> Family {
    Family::new("cuckoo", "the classic cuckoo filter, in which a key's fingerprint lies in one of two buckets. It can remove keys, and rejects them once full", design!(Cuckoo, 0.7))
        .built_by("Cuckoo")
        .with(parameters!(Cuckoo))
}

pub fn semi_sorted() -> Family {
    Family::new(
        "semi-sorted",
        "a cuckoo filter that sorts each bucket of four, which saves a bit per slot and costs time",
        design!(SemiSorted, 4.6),
    )
    .built_by("SemiSorted")
    .with(parameters!(SemiSorted))
}

pub fn windowed() -> Family {
    Family::new(
        "windowed",
        "a cuckoo filter whose buckets overlap, so that it fills further, with slower inserts",
        design!(Windowed, 0.75),
    )
    .built_by("Windowed")
    .with(parameters!(Windowed))
}
