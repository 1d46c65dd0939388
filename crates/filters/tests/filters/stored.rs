//! Saved filters: they mean the same for ever, and damaged ones are refused.

use filterbench_filters::LoadError;
use filterbench_filters::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use xxhash_rust::xxh3::xxh3_64;

use crate::{answers, for_each_filter, hits, keys};

/// 50 integers and 50 words, in a filter with a rate of 5%.
macro_rules! sample {
    ($filter:ty) => {{
        let mut filter =
            <$filter>::builder().capacity(100).fp_target(0.05).seed(7).build().unwrap();
        for n in 0..50_u64 {
            filter.insert(n).and(filter.insert(format!("key {n}"))).unwrap();
        }
        filter
    }};
}

fn word(bytes: &[u8], nth: usize) -> u64 {
    u64::from_le_bytes(bytes[8 * nth..][..8].try_into().unwrap())
}

pub fn sign(bytes: &mut [u8]) {
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = xxh3_64(body).to_le_bytes();
}

/// The files are never regenerated: they stand for what users have stored.
#[test]
fn samples_of_format_1_give_the_answers_that_they_gave() {
    macro_rules! check {
        ($($filter:ty, $name:literal, $kind:literal, $digest:literal;)*) => {$(
            let bytes = include_bytes!(concat!("../data/format-1/", $name, ".filter"));
            let filter = <$filter>::from_bytes(bytes).unwrap();
            assert!((0..50_u64).all(|n| filter.contains(n) && filter.contains(format!("key {n}"))));
            let found: Vec<_> = answers(&filter, &keys(50..20_000)).into_iter().map(u8::from).collect();
            assert_eq!(xxh3_64(&found) as u32, $digest, $name);
            // The layout that docs/formats.md gives.
            assert_eq!((&bytes[..8], [1, 2, 3].map(|nth| word(bytes, nth))), (&b"FBFILTER"[..], [1, $kind, 7]));
            assert_eq!((word(bytes, 10), &bytes[88..bytes.len() - 8]), (filter.memory_bytes(), filter.as_bytes()));
            assert_eq!(filter.to_bytes(), bytes);
            assert_eq!(answers(&AnyFilter::view(bytes).unwrap(), &keys(0..20_000)), answers(&filter, &keys(0..20_000)));
        )*};
    }
    check! {
        Bloom, "bloom", 1, 0xfda4d6ad;
        SplitBlock, "split-block", 2, 0x3d479e7f;
        Blocked, "blocked", 3, 0x57fa7bc7;
        Counting, "counting", 4, 0xf6263f5f;
        Cuckoo, "cuckoo", 5, 0xa38777ad;
        SemiSorted, "semi-sorted", 6, 0xa38777ad;
        Windowed, "windowed", 7, 0xb775507b;
    }
}

/// These too are never regenerated. Each has 300 keys of every kind, at a target of 5%.
#[test]
fn samples_of_format_2_give_the_answers_that_they_gave() {
    for (bytes, kind, hash, digest) in [
        (&include_bytes!("../data/format-2/bloom-quick.filter")[..], 1, 1, 0x71217301),
        (include_bytes!("../data/format-2/split-block-xxh64.filter"), 2, 2, 0x040fe820),
        (include_bytes!("../data/format-2/cuckoo-siphash.filter"), 5, 3, 0x435019bf),
        (include_bytes!("../data/format-2/growing.filter"), 8, 0, 0xe26ba93a),
    ] {
        let filter = AnyFilter::from_bytes(bytes).unwrap();
        assert!((0..300_i64).all(|n| filter.contains(n)
            && filter.contains(!n)
            && filter.contains(format!("key {n}"))
            && filter.contains((n, "x"))
            && filter.contains(u128::MAX - n as u128)));
        let found: Vec<_> =
            answers(&filter, &keys(300..20_000)).into_iter().map(u8::from).collect();
        assert_eq!(xxh3_64(&found) as u32, digest, "{filter}");
        assert_eq!([1, 2, 3].map(|nth| word(bytes, nth)), [2, hash << 32 | kind, 7]);
        assert_eq!(filter.to_bytes(), bytes);
    }
}

#[test]
fn loaded_filter_goes_on_as_the_saved_one_would() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        for (capacity, target) in [(1, 0.5), (777, 0.03), (5000, 1e-7), (600_000, 1e-3)] {
            let mut saved = F::builder().capacity(capacity).fp_target(target).seed(capacity).build().unwrap();
            saved.insert_batch(&keys(0..capacity)).unwrap();
            let mut file = std::io::Cursor::new([b"before".to_vec(), saved.to_bytes(), b"after".to_vec()].concat());
            file.set_position(6);
            let mut loaded = F::load(&mut file).unwrap();
            assert_eq!(file.position(), file.get_ref().len() as u64 - 5);
            let more = keys(capacity..capacity + 300);
            assert_eq!(loaded.insert_batch(&more), saved.insert_batch(&more));
            assert!(loaded.to_string() == saved.to_string() && loaded.to_bytes() == saved.to_bytes());
        }
    });
}

#[test]
fn every_cuckoo_shape_keeps_its_length() {
    for_each_filter!(F in [Cuckoo, SemiSorted, Windowed] {
        for (bucket_size, bits) in (1..=8).flat_map(|size| (2..=32).map(move |bits| (size, bits))) {
            let builder = F::builder().slots(840).bucket_size(bucket_size).fingerprint_bits(bits).max_swaps(20);
            let Ok(mut filter) = builder.eviction(Eviction::BreadthFirst).build() else { continue };
            _ = filter.insert_batch(&keys(0..900));
            filter.remove_batch(&keys(0..100));
            let loaded = F::from_bytes(&filter.to_bytes()).unwrap();
            assert_eq!((loaded.len(), loaded.shape().eviction(), loaded.shape().max_swaps()), (filter.len(), Eviction::BreadthFirst, 20));
        }
    });
}

#[test]
fn any_flipped_bit_or_cut_is_an_error() {
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        let bytes = sample!(F).to_bytes();
        for bit in 0..8 * bytes.len() {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(F::from_bytes(&flipped).is_err() && F::view(&flipped).is_err(), "bit {bit}");
        }
        for len in 8..bytes.len() {
            assert!(matches!(F::from_bytes(&bytes[..len]), Err(LoadError::CutShort { .. })), "{len}");
            assert!(matches!(F::view_unverified(&bytes[..len]), Err(LoadError::CutShort { .. })), "{len}");
        }
    });
}

#[test]
fn errors_say_what_the_input_is() {
    let message = |bytes: &[u8]| Bloom::from_bytes(bytes).unwrap_err().to_string();
    assert_eq!(message(b""), "the input is not a saved filter");
    assert_eq!(
        message(&sample!(Cuckoo).to_bytes()),
        "the input is a cuckoo filter, and not a bloom filter"
    );
    let mut bytes = sample!(Bloom).to_bytes();
    // A true header and checksum for 1 TiB, which an allocation would not survive.
    bytes[32..40].copy_from_slice(&(1_u64 << 43).to_le_bytes());
    bytes[80..88].copy_from_slice(&(1_u64 << 40).to_le_bytes());
    sign(&mut bytes);
    assert!(message(&bytes).starts_with("the saved filter is cut short"));
    bytes[8] = 3;
    assert_eq!(
        message(&bytes),
        "the saved filter has format 3, and this build reads formats up to 2"
    );
}

/// A fuzzer that mends the checksum, and so reaches what lies behind it.
#[test]
fn forged_files_are_refused_or_work() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting, Cuckoo, SemiSorted, Windowed] {
        let (original, mut loaded) = (sample!(F).to_bytes(), 0);
        for _ in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..rng.random_range(1..4) {
                let (field, at) = (rng.random_range(4..11), rng.random_range(8..bytes.len()));
                let value = [0, 1, rng.random_range(0..70), u32::MAX.into(), 1 << 32, u64::MAX, rng.random()];
                match rng.random_range(0..3) {
                    0 => bytes[8 * field..][..8].copy_from_slice(&value[rng.random_range(0..7)].to_le_bytes()),
                    _ => bytes[at] = rng.random(),
                }
            }
            sign(&mut bytes);
            let Ok(mut filter) = F::from_bytes(&bytes) else { continue };
            // A forged max_swaps can make a failure take a second.
            if word(&bytes, 7) <= 10_000 {
                let accepted = keys(1000..1020).into_iter().filter(|key| filter.insert(key).is_ok());
                let accepted: Vec<_> = accepted.collect();
                assert_eq!(hits(&filter, &accepted), accepted.len());
                assert!(F::from_bytes(&filter.to_bytes()).is_ok_and(|again| again.to_string() == filter.to_string()));
                loaded += 1;
            }
        }
        assert!(loaded > rounds / 20, "{loaded}");
    });
}

/// Its length, if the empty filter loads with these bytes in its table.
fn forged<F: Save + Filter>(empty: &F, at: usize, table: &[u8]) -> Option<u64> {
    let mut bytes = empty.to_bytes();
    bytes[88 + at..][..table.len()].copy_from_slice(table);
    sign(&mut bytes);
    match F::from_bytes(&bytes).ok()?.fill() {
        Some(filterbench_filters::Fill::Slots { used, .. }) => Some(used),
        fill => panic!("{fill:?}"),
    }
}

#[test]
fn bucket_that_no_insert_could_leave_is_refused() {
    // Ten windows. A slot is a byte: its place in its window, and then six bits of fingerprint.
    let windowed =
        Windowed::builder().slots(12).bucket_size(3).fingerprint_bits(8).build().unwrap();
    let slot = |at, place: u8, fingerprint: u8| forged(&windowed, at, &[place << 6 | fingerprint]);
    assert_eq!([slot(0, 0, 1), slot(5, 2, 63), slot(10, 1, 1), slot(11, 2, 1)], [Some(1); 4]);
    assert_eq!([slot(5, 3, 1), slot(5, 1, 0), slot(0, 1, 1), slot(10, 0, 1)], [None; 4]);

    // A bucket is one of 3876 codes in 12 bits, and then each slot's last bit.
    let sorted = SemiSorted::builder().slots(8).fingerprint_bits(5).build().unwrap();
    let bucket =
        |code: u16, last_bits: u16| forged(&sorted, 0, &(last_bits << 12 | code).to_le_bytes());
    assert_eq!([bucket(3875, 0), bucket(0, 0b1000)], [Some(4), Some(1)]);
    assert_eq!([bucket(3876, 0), bucket(0, 0b0001)], [None; 2]);
}
