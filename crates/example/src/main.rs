//! A filter of your own, measured and checked like the built-in ones:
//!
//! ```text
//! cargo run --release -p own-filter -- check partitioned
//! cargo run --release -p own-filter -- sweep --filter partitioned,bloom --partitions 2..12
//! ```

use filterbench::filters::{Filter, Full, Insert, Key, KeyHash};
use filterbench::{Design, Family, Parameter, Registry};

/// A Bloom filter in which each probe has a part of the table to itself.
struct Partitioned {
    words: Vec<u64>,
    partitions: u64,
    bits_each: u64,
    seed: u64,
}

impl Partitioned {
    /// The word and the mask of the key's bit in a partition.
    fn locate(&self, hash: KeyHash, partition: u64) -> (usize, u64) {
        let bit = partition * self.bits_each + KeyHash::of(hash.0, partition).0 % self.bits_each;
        ((bit / 64) as usize, 1 << (bit % 64))
    }
}

impl Filter for Partitioned {
    fn contains(&self, key: impl Key) -> bool {
        let hash = KeyHash::of(key, self.seed);
        (0..self.partitions)
            .map(|partition| self.locate(hash, partition))
            .all(|(word, mask)| self.words[word] & mask != 0)
    }

    fn memory_bytes(&self) -> u64 {
        8 * self.words.len() as u64
    }
}

impl Insert for Partitioned {
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        let hash = KeyHash::of(key, self.seed);
        for partition in 0..self.partitions {
            let (word, mask) = self.locate(hash, partition);
            self.words[word] |= mask;
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    let family =
        Family::new("partitioned", "Bloom with a part of the table for each probe", |request| {
            let (capacity, target) = (request.capacity()? as f64, request.fp_target()?);
            let partitions =
                request.count("partitions").unwrap_or_else(|| (-target.log2()).ceil() as u64);
            // Each partition may have this share of its bits set.
            let fill = target.powf(1.0 / partitions as f64);
            let bits_each = (capacity / -(1.0 - fill).ln()).ceil() as u64 + 1;
            let words =
                partitions.checked_mul(bits_each).ok_or("the table is too large")?.div_ceil(64);
            let build = move |seed| {
                Ok(Partitioned { words: vec![0; words as usize], partitions, bits_each, seed })
            };
            let model = move |keys| {
                (1.0 - (1.0 - 1.0 / bits_each as f64).powf(keys as f64)).powi(partitions as i32)
            };
            Ok(Design::new(8 * words, build).model(model).built("partitions", partitions))
        });
    let family = family.with([Parameter::count("partitions", "parts of the table", 1..=64)]);
    filterbench::main(Registry::built_in().with(family))
}
