//! The Bloom family against a naive filter: a list of counters, one probe at a time.

use std::hash::Hasher;

use filterbench_filters::prelude::*;
use filterbench_filters::{Attempt, Fill, KeyHash, OnFull, VectorLevel};

use crate::{answers, scale, split_mix, view_like};

struct Naive<Cells> {
    counts: Vec<u32>,
    width: u32,
    cells: Cells,
}

impl<Cells: Fn(u64) -> Vec<u64>> Naive<Cells> {
    fn contains(&self, key: &KeyHash) -> bool {
        (self.cells)(key.0).iter().all(|&cell| self.counts[cell as usize] > 0)
    }

    fn insert(&mut self, key: &KeyHash) {
        for cell in (self.cells)(key.0) {
            self.counts[cell as usize] =
                (self.counts[cell as usize] + 1).min((1 << self.width) - 1);
        }
    }

    fn insert_new(&mut self, key: &KeyHash) -> bool {
        let is_new = !self.contains(key);
        if is_new {
            self.insert(key);
        }
        is_new
    }

    fn remove(&mut self, key: &KeyHash) -> bool {
        let found = self.contains(key);
        for cell in (self.cells)(key.0) {
            let count = &mut self.counts[cell as usize];
            if found && *count != (1 << self.width) - 1 {
                *count = count.saturating_sub(1);
            }
        }
        found
    }

    fn bytes(&self) -> Vec<u8> {
        let bits: Vec<u8> = self
            .counts
            .iter()
            .flat_map(|count| (0..self.width).map(move |bit| (count >> bit & 1) as u8))
            .collect();
        bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |byte, bit| byte << 1 | bit)).collect()
    }
}

fn probes(hash: u64, hashes: u32) -> impl Iterator<Item = u64> {
    (1..=hashes).map(move |i| hash.wrapping_mul(0xd1342543de82ef95_u64.wrapping_pow(i)))
}

/// Takes a filter and its oracle through every kind of insert at every vector level, and then the block.
macro_rules! compare {
    ($builder:expr, $cells:expr, $width:expr, $locate:expr $(, |$filter:ident, $naive:ident, $keys:ident| $more:block)?) => {
        for level in VectorLevel::available() {
            let mut filter = $builder.build().unwrap();
            filter.set_vector_level(level);
            let mut naive = Naive { counts: vec![0; $cells as usize], width: $width, cells: $locate };
            // The last cell, and keys that come twice.
            let keys: Vec<_> = [u64::MAX].into_iter().chain((0..3000).map(|n| split_mix(1, n % 1300))).map(KeyHash).collect();
            filter.insert_batch(&keys[..601]).unwrap();
            filter.insert_batch(&keys[601..605]).unwrap();
            let mut attempts = vec![Attempt { accepted: false, swaps: 1 }];
            filter.insert_in_order(&keys[605..650], OnFull::Stop, &mut attempts);
            assert_eq!(attempts[1..], [Attempt { accepted: true, swaps: 0 }; 45]);
            keys[650..700].iter().for_each(|key| filter.insert(key).unwrap());
            keys[..700].iter().for_each(|key| naive.insert(key));
            let mut shared = $builder.build().unwrap().into_shared();
            shared.set_vector_level(level);
            shared.insert_batch(&keys[..601]);
            shared.extend(&keys[601..650]);
            keys[650..700].iter().for_each(|key| shared.insert(key));
            let expected: Vec<_> = keys.iter().map(|key| naive.contains(key)).collect();
            assert_eq!(answers(&filter, &keys), expected, "{filter} at {level}");
            let bytes = crate::at_an_odd_address(&filter);
            let mut view = view_like(&filter, &bytes[1..]);
            view.set_vector_level(level);
            assert!(answers(&view, &keys) == expected && answers(&shared, &keys) == expected, "{filter} at {level}");
            for (key, &expected) in keys.iter().zip(&expected) {
                assert_eq!([filter.contains(key), view.contains(key), shared.contains(key)], [expected; 3], "{filter} at {level}");
            }
            assert!(view == filter && [view.fill(), shared.fill()] == [filter.fill(); 2]);
            assert!(keys[690..750].iter().all(|key| [filter.insert_new(key), shared.insert_new(key)] == [naive.insert_new(key); 2]));
            let mut new = vec![false; keys.len() - 750];
            filter.insert_new_batch(&keys[750..], &mut new);
            let mut new_to_shared = new.iter().map(|new| !new).collect::<Vec<_>>();
            shared.insert_new_batch(&keys[750..], &mut new_to_shared);
            assert!(new_to_shared == new && shared.into_inner() == filter, "{filter} at {level}");
            assert!(keys[750..].iter().map(|key| naive.insert_new(key)).eq(new), "{filter} at {level}");
            $({
                let ($filter, $naive, $keys) = (&mut filter, &mut naive, &keys);
                $more
            })?
            assert!(filter.as_bytes() == naive.bytes(), "{filter} at {level}");
            let set = naive.counts.iter().filter(|&&count| count > 0).count() as u64;
            assert_eq!(filter.fill(), Some(Fill::Bits { set, total: $cells }));
        }
    };
}

#[test]
fn bloom_agrees_with_the_naive_filter() {
    for (bits, hashes) in
        [(1, 1), (63, 2), (9586, 1), (9586, 7), (20_001, 9), (70_000, 64), (9_000_011, 5)]
    {
        let locate = |hash| probes(hash, hashes).map(|probe| scale(probe, bits)).collect();
        compare!(Bloom::builder().bits(bits).hashes(hashes), bits, 1, locate);
    }
}

#[test]
fn blocked_agrees_with_the_naive_filter() {
    for (capacity, hashes) in [(60, 1), (1000, 5), (1000, 11), (5000, 40), (900_000, 6)] {
        for block_bits in [64, 512] {
            let builder = Blocked::builder()
                .capacity(capacity)
                .bits_budget(10.0)
                .block_bits(block_bits)
                .hashes(hashes);
            let (bits, block_bits) = (builder.shape().unwrap().bits(), u64::from(block_bits));
            let locate = |hash| {
                probes(hash, hashes)
                    .map(|probe| {
                        scale(hash, bits / block_bits) * block_bits + scale(probe, block_bits)
                    })
                    .collect()
            };
            compare!(builder, bits, 1, locate);
        }
    }
}

#[test]
fn counting_agrees_with_the_naive_filter() {
    for (width, capacity) in (2..=16).map(|width| (width, 700)).chain([(4, 250_000)]) {
        let builder = Counting::builder().capacity(capacity).fp_target(0.01).counter_bits(width);
        let shape = builder.shape().unwrap();
        let locate = |hash| {
            probes(hash, shape.hashes()).map(|probe| scale(probe, shape.counters())).collect()
        };
        compare!(builder, shape.counters(), width, locate, |filter, naive, keys| {
            assert!(keys[..50].iter().all(|key| filter.remove(key) == naive.remove(key)));
            assert_eq!(
                filter.remove_batch(&keys[600..]),
                keys[600..].iter().filter(|key| naive.remove(key)).count()
            );
        });
    }
}

#[test]
fn split_block_agrees_with_parquets_specification() {
    const SALTS: [u32; 8] = [
        0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947,
        0x5c6bfb31,
    ];
    for capacity in [26, 1000, 900_000] {
        let builder = SplitBlock::builder().capacity(capacity).bits_budget(10.0);
        let bits = builder.shape().unwrap().bits();
        let locate = |hash: u64| {
            let block = ((hash >> 32) * (bits / 256)) >> 32;
            (0..)
                .zip(SALTS)
                .map(|(word, salt)| {
                    256 * block + 32 * word + u64::from((hash as u32).wrapping_mul(salt) >> 27)
                })
                .collect()
        };
        compare!(builder, bits, 1, locate);
    }
}

#[test]
#[ignore = "reads parquet-bloom-xxhash.bin from the folder in FILTERBENCH_DATA"]
fn split_block_reproduces_a_filter_that_parquet_wrote() {
    let folder = std::path::PathBuf::from(
        std::env::var_os("FILTERBENCH_DATA").expect("FILTERBENCH_DATA is set"),
    );
    let file = std::fs::read(folder.join("parquet-bloom-xxhash.bin")).unwrap();
    let mut filter = SplitBlock::builder().capacity(32).bits_budget(256.0).build().unwrap();
    for word in ["hello", "parquet", "bloom", "filter"] {
        let mut hasher = xxhash_rust::xxh64::Xxh64::new(0);
        hasher.write(word.as_bytes());
        filter.insert(KeyHash(hasher.finish())).unwrap();
    }
    assert_eq!(filter.as_bytes(), &file[16..]);
}

#[test]
fn parallel_insert_builds_the_table_that_one_thread_does() {
    let integers = crate::keys(0..700_001);
    let bytes: Vec<_> = (0..1_200_000_u32).map(u32::to_le_bytes).collect();
    crate::for_each_filter!(F in [Bloom, SplitBlock, Blocked, Counting] {
        let empty = F::builder().capacity(20_000_000).bits_budget(11.0).build().unwrap();
        let mut expected = empty.clone();
        expected.insert_batch(&integers).and(expected.insert_batch(&bytes)).unwrap();
        for (threads, level) in [64, 2, 3, 7].into_iter().zip(VectorLevel::available().into_iter().cycle()) {
            let (mut filter, threads) = (empty.clone(), threads.try_into().unwrap());
            filter.set_vector_level(level);
            filter.insert_parallel(&bytes[..0], threads);
            filter.insert_parallel(&integers[..9], threads);
            filter.insert_parallel(&integers[9..], threads);
            filter.insert_parallel(&bytes, threads);
            assert!(filter.as_bytes() == expected.as_bytes(), "{filter} on {threads} threads");
        }
    });
}
