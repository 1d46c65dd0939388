//! The keys of a trial. Each has a number, and distinct numbers give distinct keys. Members count up
//! from 0 and probes down from `u64::MAX`, so a probe is never a member and no key list is kept.

mod batch;
mod file;
mod generated;

use std::sync::Arc;

pub use batch::Keys;
pub use file::KeyFile;
pub use generated::Generated;
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Keys from this number on are always new, even if a file has run out: each is a file's key plus a suffix.
pub const FIRST_DERIVED: u64 = 1 << 61;

/// The number of the `nth` absent key.
pub fn probe(nth: u64) -> u64 {
    !nth
}

#[derive(Clone)]
pub enum KeySource {
    Generated(Generated),
    File {
        file: Arc<KeyFile>,
        /// Are the probes, and any members beyond the file's keys, made by adding a suffix to those keys?
        derives: bool,
    },
}

impl KeySource {
    /// How many distinct keys there are, for members and probes together.
    pub fn supply(&self) -> u64 {
        match self {
            Self::File { file, derives: false } => file.len(),
            _ => 1 << 62,
        }
    }

    /// Assigns numbers to the keys in a random order, for one trial.
    pub fn shuffled(&self, rng: &mut Xoshiro256PlusPlus) -> KeyStream<'_> {
        let (start, draw): (u64, u64) = rng.random();
        let len = if let Self::File { file, .. } = self { file.len() } else { 1 };
        let coprime = |&stride: &u64| greatest_common_divisor(stride, len) == 1;
        let stride = (draw % len..).find(coprime).unwrap_or(1);
        KeyStream { source: self, start, stride, integers: Vec::new(), text: Vec::new() }
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// One trial's keys, and the buffers in which a batch of them is made.
#[derive(Clone)]
pub struct KeyStream<'a> {
    source: &'a KeySource,
    start: u64,
    stride: u64,
    integers: Vec<u64>,
    text: Vec<u8>,
}

impl KeyStream<'_> {
    /// Calls `work` with the keys that have these numbers.
    pub fn with<R>(&mut self, numbers: &[u64], work: impl FnOnce(Keys<'_>) -> R) -> R {
        match self.source {
            KeySource::Generated(kind) => {
                kind.with(self.start, numbers, &mut self.integers, &mut self.text, work)
            }
            KeySource::File { file, derives } => {
                // The keys are copied into one buffer, as a program's keys would be, so that timings do
                // not include the cache misses of fetching them from all over the file.
                self.text.clear();
                self.integers.clear();
                self.integers.push(0);
                let len = file.len();
                let position = |number: u64| match number.wrapping_add(len) {
                    from_the_end if from_the_end < len && !derives => Some(from_the_end),
                    _ => Some(number).filter(|&number| number < len),
                };
                let shuffled = |&number: &u64| {
                    let position = position(number).unwrap_or_else(|| number % len);
                    (position * self.stride + self.start % len) % len
                };
                let scattered = file.keys(&Vec::from_iter(numbers.iter().map(shuffled)));
                for (key, &number) in scattered.into_iter().zip(numbers) {
                    self.text.extend_from_slice(key);
                    if position(number).is_none() {
                        // 0xff never occurs in UTF-8, so a derived key differs from any key that is text.
                        self.text.extend([0xff].into_iter().chain(number.to_le_bytes()));
                    }
                    self.integers.push(self.text.len() as u64);
                }
                let keys = self
                    .integers
                    .windows(2)
                    .map(|ends| &self.text[ends[0] as usize..ends[1] as usize]);
                work(Keys::Bytes(&keys.collect::<Vec<_>>()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::SeedableRng;

    use super::*;

    fn distinct(source: &KeySource, members: u64, probes: u64, seed: u64) -> usize {
        let numbers: Vec<_> = (0..members).chain((0..probes).map(probe)).collect();
        source.shuffled(&mut Xoshiro256PlusPlus::seed_from_u64(seed)).with(&numbers, |keys| {
            match keys {
                Keys::Integers(keys) => keys.iter().collect::<HashSet<_>>().len(),
                Keys::Bytes(keys) => keys.iter().collect::<HashSet<_>>().len(),
            }
        })
    }

    #[test]
    fn probes_are_never_members() {
        for name in ["u64", "sequential", "id", "url"] {
            assert_eq!(
                distinct(&KeySource::Generated(Generated::named(name)), 30_000, 30_000, 1),
                60_000
            );
        }
        let text: String = (0..720).map(|line| format!("key {}\n", line % 360)).collect();
        let keys = Arc::new(
            KeyFile::parse(
                &filterbench_rows::Source::stream("keys", std::io::Cursor::new(text)),
                &Default::default(),
            )
            .unwrap(),
        );
        let [file, extended] =
            [false, true].map(|derives| KeySource::File { file: keys.clone(), derives });
        assert_eq!(distinct(&extended, 1000, 1000, 1), 2000);
        assert_eq!(file.supply(), 360);
        for seed in 0..50 {
            assert_eq!(distinct(&file, 200, 160, seed), 360);
        }
    }
}
