//! Views: they allocate nothing, and forged bytes never make them panic.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use filterbench_filters::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{answers, for_each_filter, keys};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counted;

// SAFETY: it only counts the calls that it passes on.
#[expect(unsafe_code)]
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counted = Counted;

/// A saved filter of each kind, in shapes that read their tables in different ways.
fn samples() -> Vec<Vec<u8>> {
    let mut all = Vec::<AnyFilter>::new();
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed, Growing] {
        all.extend([(1, 0.5), (100, 0.05), (30, 1e-7)].map(|(capacity, target)| F::new(capacity, target).unwrap().into()));
    });
    all.push(
        Counting::builder().capacity(9).fp_target(0.1).counter_bits(7).build().unwrap().into(),
    );
    all.push(Growing::builder().capacity(100).fp_target(0.1).fast(true).build().unwrap().into());
    all.push(Growing::new(200, 1e-4).unwrap().into());
    let saved = |mut filter: AnyFilter| {
        _ = filter.try_extend(0..300);
        filter.to_bytes()
    };
    all.into_iter().map(saved).collect()
}

#[test]
fn opening_and_asking_a_view_allocates_nothing() {
    for bytes in samples() {
        let before = ALLOCATIONS.get();
        let views = [AnyFilter::view(&bytes).unwrap(), AnyFilter::view_unverified(&bytes).unwrap()];
        assert!(
            views.iter().all(|view| view.contains(0)) && ALLOCATIONS.get() == before,
            "{}",
            views[0]
        );
    }
}

#[test]
fn forged_bytes_are_refused_or_answer_every_call() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let (mut rng, probes) = (Xoshiro256PlusPlus::seed_from_u64(2), keys(0..100));
    for original in samples() {
        let heads = Vec::from_iter(
            (0..original.len()).filter(|&at| original[at..].starts_with(b"FBFILTER")),
        );
        let mut opened = 0;
        for _ in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..rng.random_range(1..4) {
                let field = heads[rng.random_range(0..heads.len())] + 8 * rng.random_range(1..11);
                let value = [
                    0,
                    1,
                    rng.random_range(0..70),
                    u32::MAX.into(),
                    1 << 32,
                    u64::MAX,
                    rng.random(),
                ][rng.random_range(0..7)];
                match rng.random_range(0..6) {
                    0 | 1 => bytes[field..][..8].copy_from_slice(&value.to_le_bytes()),
                    2 => bytes[original.len() - 8..].fill_with(|| rng.random()),
                    3 if heads.len() == 1 => bytes[88..].fill_with(|| rng.random()),
                    _ => bytes[rng.random_range(8..original.len())] = rng.random(),
                }
            }
            let Ok(view) = AnyFilter::view_unverified(&bytes) else { continue };
            assert!(
                probes.iter().map(|key| view.contains(key)).eq(answers(&view, &probes)),
                "{view}"
            );
            assert!(
                view.estimated_len() >= 0.0 && (0.0..=1.0).contains(&view.current_fp_rate()),
                "{view}"
            );
            assert!(
                view.memory_bytes() < bytes.len() as u64
                    && view.to_string().starts_with(view.kind())
            );
            opened += 1;

            // With its checksums mended it may load, and must then take and keep keys, shared or merged too.
            for (start, end) in
                heads.iter().copied().zip(heads[1..].iter().copied().chain([bytes.len()]))
            {
                crate::stored::sign(&mut bytes[start..end]);
            }
            macro_rules! share_and_merge {
                ($filter:ident, $type:ident) => {{
                    let view = $type::view(&bytes).unwrap();
                    $filter.intersect(&view).and($filter.union(&view)).unwrap();
                    let shared = $filter.into_shared();
                    shared.insert_batch(&probes[1..]);
                    shared.insert_new(0);
                    assert!(shared.contains_iter(&probes).all(|found| found));
                }};
            }
            match AnyFilter::from_bytes(&bytes) {
                Ok(AnyFilter::Bloom(mut filter)) => share_and_merge!(filter, Bloom),
                Ok(AnyFilter::SplitBlock(mut filter)) => share_and_merge!(filter, SplitBlock),
                Ok(AnyFilter::Blocked(mut filter)) => share_and_merge!(filter, Blocked),
                Ok(AnyFilter::Counting(mut filter)) => share_and_merge!(filter, Counting),
                Ok(AnyFilter::Growing(mut filter)) if opened % 16 == 0 => {
                    let is_whole = filter.try_extend(1000..1200).is_ok();
                    assert!(!is_whole || filter.contains_iter(1000..1200).all(|found| found));
                }
                _ => {}
            }
        }
        assert!(opened > rounds / 10, "{opened}");
    }
}
