//! Real threads on a shared filter. The crate's own tests try every interleaving of two keys.

use std::thread;

use filterbench_filters::bloom::{BloomFilter, BloomKind};
use filterbench_filters::prelude::*;

use crate::keys;

fn race<S: BloomKind>(empty: BloomFilter<S>) {
    let (mut alone, shared, all) = (empty.clone(), empty.clone().into_shared(), keys(0..200_000));
    alone.extend(&all);
    thread::scope(|scope| {
        scope.spawn(|| shared.insert_batch(&all[..100_000]));
        scope.spawn(|| all[100_000..].iter().for_each(|key| shared.insert(key)));
    });
    assert!(shared.into_inner() == alone, "{alone}");

    // At this rate none of the keys is a false positive, so each must be new to some thread.
    let mut lent = empty;
    let (shared, few) = (lent.as_shared(), &all[..10_000]);
    let (mut ours, insert_new) =
        (vec![false; few.len()], || Vec::from_iter(few.iter().map(|key| shared.insert_new(key))));
    let theirs = thread::scope(|scope| {
        let other = scope.spawn(insert_new);
        shared.insert_new_batch(few, &mut ours);
        other.join().unwrap()
    });
    assert!(
        ours.iter().zip(theirs).all(|(ours, theirs)| ours | theirs)
            && lent.contains_iter(few).all(|found| found)
    );
}

#[test]
fn threads_build_the_table_that_one_would_and_each_key_is_new_to_one() {
    race(Bloom::new(200_000, 1e-3).unwrap());
    race(SplitBlock::new(200_000, 1e-3).unwrap());
    race(Blocked::new(200_000, 1e-3).unwrap());
    for width in [3, 4, 11] {
        race(
            Counting::builder()
                .capacity(200_000)
                .fp_target(1e-3)
                .counter_bits(width)
                .build()
                .unwrap(),
        );
    }
}
