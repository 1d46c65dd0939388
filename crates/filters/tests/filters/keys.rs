//! Which values are the same key, and what each hash function makes of them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use filterbench_filters::prelude::*;
use filterbench_filters::{Key, KeyHash, KeyHasher, KeyView};

use crate::{answers, hits};

struct Order(&'static str, i32);

impl Key for Order {
    fn hash_parts(&self, hasher: &mut KeyHasher) {
        hasher.write(self.0);
        hasher.write(self.1);
    }
}

struct Id(u64);

impl Key for Id {
    fn view(&self) -> KeyView<'_> {
        KeyView::Integer(self.0)
    }
}

#[test]
fn equal_values_are_one_key_whatever_their_type() {
    for &function in HashFunction::ALL {
        macro_rules! same {
            ($first:expr, $($other:expr),+) => {$(
                assert_eq!(function.hash($first, 9), function.hash($other, 9), "{function}: {}", stringify!($other));
            )+};
        }
        same!(
            7_u64,
            7_u8,
            7_u16,
            7_u32,
            7_usize,
            7_u128,
            7_i8,
            7_i16,
            7_i32,
            7_i64,
            7_i128,
            7_isize,
            Id(7),
            &mut 7,
            Rc::new(7)
        );
        same!(-7_i64, -7_i8, -7_i32, -7_i128, Box::new(-7_isize));
        same!(1_u128 << 100, 1_i128 << 100);
        same!(
            "id",
            Cow::Borrowed("id"),
            Arc::<str>::from("id"),
            *b"id",
            Cow::<[u8]>::Owned(b"id".into())
        );
        same!(("a", -3), Order("a", -3), (String::from("a"), -3_i8), &Order("a", -3));
        same!((1, 2), (Id(1), Id(2)));
    }
}

#[test]
fn different_values_are_different_keys() {
    for &function in HashFunction::ALL {
        let mut hashes = vec![
            function.hash(("ab", "c"), 0),
            function.hash(("a", "bc"), 0),
            function.hash("abc", 0),
            function.hash(("abc", ""), 0),
            function.hash(("", "abc"), 0),
        ];
        for (a, b) in (-40..40_i64).flat_map(|a| (-40..40_i64).map(move |b| (a, b))) {
            hashes.extend([
                function.hash((a, b), 0),
                function.hash((a, b, 0), 0),
                function.hash(i128::from(a) << 70 | i128::from(b + 40), 0),
            ]);
        }
        hashes.extend([function.hash(u128::MAX, 0), function.hash(-1, 0)]);
        assert_eq!(HashSet::<KeyHash>::from_iter(hashes.clone()).len(), hashes.len(), "{function}");
    }
    assert_ne!(KeyHash::of(-1, 0), KeyHash::of(u64::MAX, 0));
}

#[test]
fn functions_give_their_published_hashes() {
    // XXH64 of no bytes, from its specification. Parquet hashes an INT64 as its 8 little-endian bytes.
    assert_eq!(HashFunction::Xxh64.hash("", 0), KeyHash(0xef46db3751d8e999));
    assert_eq!(
        HashFunction::Xxh64.hash(-5_i64, 0).0,
        xxhash_rust::xxh64::xxh64(&(-5_i64).to_le_bytes(), 0)
    );
    assert_eq!(
        HashFunction::Quick.hash("hello world", 0).0,
        rapidhash::v3::rapidhash_v3(b"hello world")
    );
}

#[test]
fn composite_keys_have_the_models_rate_with_every_function() {
    for &function in HashFunction::ALL {
        let mut filter = Bloom::builder()
            .capacity(90_000)
            .fp_target(0.01)
            .hash(function)
            .seed(1)
            .build()
            .unwrap();
        let grid = |rows: std::ops::Range<i32>| {
            Vec::from_iter(rows.flat_map(|a| (-150..150).map(move |b| (a, "t", b))))
        };
        filter.insert_batch(&grid(0..300)).unwrap();
        assert!(grid(0..300).iter().all(|key| filter.contains(key)));
        // 3000 are expected, with a standard deviation of about 60.
        assert!((2750..3250).contains(&hits(&filter, &grid(-1000..0))), "{function}");
        let loaded = Bloom::from_bytes(&filter.to_bytes()).unwrap();
        assert!(
            loaded.hash_function() == function
                && answers(&loaded, &grid(-9..9)) == answers(&filter, &grid(-9..9))
        );
    }
}

#[test]
fn only_siphash_draws_its_own_seed() {
    let seed = |function| {
        Bloom::builder().capacity(1).fp_target(0.1).hash(function).build().unwrap().seed()
    };
    assert!(
        seed(HashFunction::Quick) == 0
            && seed(HashFunction::Siphash) != seed(HashFunction::Siphash)
    );
}

#[test]
fn composite_key_has_a_view_for_other_filters() {
    let digest = |view| match view {
        KeyView::Integer(digest) => digest,
        other => panic!("{other:?}"),
    };
    assert_eq!(digest(Order("a", 1).view()), digest(("a", Id(1)).view()));
    assert!(digest(5_i8.view()) == 5 && digest((-5_i8).view()) != digest((-6_i8).view()));
}

#[test]
#[should_panic = "must implement `hash_parts` or `view`"]
fn key_with_neither_method_says_so() {
    struct Empty;
    impl Key for Empty {}
    KeyHash::of(Empty, 0);
}
