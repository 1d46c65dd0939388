//! What every filter offers through the traits: iterators, streams, and a kind that is not known.

use std::io::Read;

use filterbench_filters::prelude::*;
use filterbench_filters::{LoadError, New};

use crate::{answers, for_each_filter, keys};

/// Gives a few bytes at a time, as a pipe may, and cannot seek.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let len = buffer.len().min(7);
        self.0.read(&mut buffer[..len])
    }
}

fn iterators_and_streams<F: New + Insert + Save + Viewable + PartialEq + Into<AnyFilter>>() {
    let mut filter = F::new(5000, 0.05).unwrap();
    filter.try_extend((0..10_000_u32).filter(|key| key % 2 == 0)).unwrap();
    let expected = answers(&filter, &keys(0..10_000));
    assert!(
        expected.iter().step_by(2).all(|&found| found)
            && filter.contains_iter(0..0).next().is_none()
    );
    let mut iter = filter.contains_iter(0..10_000_i32);
    assert!(
        iter.by_ref().take(2500).eq(expected[..2500].iter().copied())
            && iter.size_hint() == (7500, Some(7500))
    );
    assert_eq!(
        iter.filter(|&found| found).count(),
        expected[2500..].iter().filter(|&&found| found).count()
    );

    let bytes = [filter.to_bytes(), filter.to_bytes()].concat();
    let mut pipe = Trickle(&bytes);
    assert!(F::load(&mut pipe).unwrap() == filter);
    let any = AnyFilter::load(&mut pipe).unwrap();
    assert!(matches!(F::load(&mut pipe), Err(LoadError::NotAFilter)));
    assert!(
        answers(&any, &keys(0..10_000)) == expected
            && answers(&F::view(&bytes).unwrap(), &keys(0..10_000)) == expected
    );
    assert!(any.to_string().starts_with(any.kind()) && any.to_bytes() == filter.into().to_bytes());
}

#[test]
fn generic_code_iterates_saves_and_loads_every_filter() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed, Growing] {
        iterators_and_streams::<F>();
    });
}

#[test]
fn try_extend_names_the_rejected_keys_by_their_place_in_the_iterator() {
    let mut filter = Cuckoo::new(3000, 1e-8).unwrap();
    let rejected = filter.try_extend(0..7000).unwrap_err().positions;
    assert!((0..7000).filter(|&key| !filter.contains(key)).eq(rejected));
}

#[test]
fn repeats_take_no_room_with_try_insert_new() {
    for_each_filter!(F in [Cuckoo, SemiSorted, Windowed] {
        let mut filter = F::builder().capacity(10_000).fingerprint_bits(30).build().unwrap();
        for key in 0..10_000 {
            assert_eq!([0; 4].map(|_| filter.try_insert_new(key)), [true, false, false, false].map(Ok));
        }
        assert!(filter.len() == 10_000 && (10_000..20_000).any(|key| filter.try_insert_new(key).is_err()));
    });
}

#[cfg(feature = "serde")]
#[test]
fn serde_keeps_a_filter_and_refuses_a_damaged_one() {
    for_each_filter!(F in [Bloom, Windowed, Growing] {
        let mut filter = F::new(10, 0.01).unwrap();
        filter.insert("dog").unwrap();
        let json = serde_json::to_string(&filter).unwrap();
        assert!(serde_json::from_str::<F>(&json).unwrap() == filter && serde_json::from_str::<AnyFilter>(&json).unwrap().contains("dog"));
        assert!(serde_json::from_str::<F>("[1, 2]").unwrap_err().to_string().contains("not a saved filter"));
    });
}
