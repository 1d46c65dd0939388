//! `check` catches filters that are broken on purpose, and other commands say nothing false of them.
//!
//! The memory check reads the whole process's memory, so each case runs in a process of its own:
//! this program again, which acts as the command when it is given one.

use std::collections::HashMap;
use std::process::{Command, ExitCode};

use filterbench::filters::prelude::*;
use filterbench::filters::{Full, Key, KeyHash};
use filterbench::{Design, Family, Registry};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    CorrelatedProbes,
    NoInverse,
    DropsVictim,
    UnderstatedMemory,
    BatchSkipsLast,
}

/// A Bloom filter as tutorials write it.
struct Bits {
    bits: Vec<u8>,
    hashes: u64,
    seed: u64,
    fault: Fault,
}

impl Bits {
    fn probes(&self, key: impl Key) -> Vec<usize> {
        let hash = KeyHash::of(key, self.seed).0;
        let probe = |i| {
            if self.fault == Fault::CorrelatedProbes { hash ^ i } else { KeyHash::of(hash, i).0 }
        };
        (0..self.hashes).map(|i| (probe(i) % (8 * self.bits.len() as u64)) as usize).collect()
    }
}

impl Filter for Bits {
    fn contains(&self, key: impl Key) -> bool {
        self.probes(key).iter().all(|bit| self.bits[bit / 8] >> (bit % 8) & 1 == 1)
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        let skipped = usize::from(
            self.fault == Fault::BatchSkipsLast
                && keys.len() % 2 == 1
                && keys.len() < 70
                && keys.len() > 8,
        );
        keys.iter()
            .zip(found)
            .rev()
            .skip(skipped)
            .for_each(|(key, found)| *found = self.contains(key));
    }

    fn memory_bytes(&self) -> u64 {
        self.bits.len() as u64 * if self.fault == Fault::UnderstatedMemory { 3 } else { 4 } / 4
    }
}

impl Insert for Bits {
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        self.probes(key).iter().for_each(|bit| self.bits[bit / 8] |= 1 << (bit % 8));
        Ok(())
    }
}

/// A cuckoo filter as tutorials write it.
struct Buckets {
    buckets: Vec<[u16; 4]>,
    seed: u64,
    fault: Fault,
}

impl Buckets {
    fn locate(&self, key: impl Key) -> (usize, u16) {
        let hash = KeyHash::of(key, self.seed).0;
        ((hash >> 16) as usize % self.buckets.len(), (hash as u16).max(1))
    }

    fn other(&self, bucket: usize, fingerprint: u16) -> usize {
        let (len, offset) = (self.buckets.len(), KeyHash::of(u64::from(fingerprint), 0).0 as usize);
        if self.fault == Fault::NoInverse {
            (bucket ^ offset) % len
        } else {
            (offset % len + len - bucket) % len
        }
    }

    fn put(&mut self, bucket: usize, fingerprint: u16) -> bool {
        self.buckets[bucket]
            .iter_mut()
            .find(|slot| **slot == 0)
            .map(|slot| *slot = fingerprint)
            .is_some()
    }
}

impl Filter for Buckets {
    fn contains(&self, key: impl Key) -> bool {
        let (bucket, fingerprint) = self.locate(key);
        [bucket, self.other(bucket, fingerprint)]
            .iter()
            .any(|&bucket| self.buckets[bucket].contains(&fingerprint))
    }

    fn memory_bytes(&self) -> u64 {
        8 * self.buckets.len() as u64
    }
}

impl Insert for Buckets {
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        let (mut bucket, mut homeless) = self.locate(key);
        if self.put(bucket, homeless) || self.put(self.other(bucket, homeless), homeless) {
            return Ok(());
        }
        let mut trail = Vec::new();
        for step in 0..200 {
            let slot = KeyHash::of(step, bucket as u64).0 as usize % 4;
            trail.push((bucket, self.buckets[bucket]));
            std::mem::swap(&mut homeless, &mut self.buckets[bucket][slot]);
            bucket = self.other(bucket, homeless);
            if self.put(bucket, homeless) {
                return Ok(());
            }
        }
        if self.fault != Fault::DropsVictim {
            trail.into_iter().rev().for_each(|(bucket, slots)| self.buckets[bucket] = slots);
        }
        Err(Full)
    }
}

fn bloom(name: &'static str, fault: Fault) -> Family {
    Family::new(name, "a Bloom filter", move |request| {
        let shape = request.size(Bloom::builder()).shape()?;
        let build = move |seed| {
            Ok(Bits {
                bits: vec![0; shape.memory_bytes() as usize],
                hashes: shape.hashes().into(),
                seed,
                fault,
            })
        };
        Ok(Design::new(shape.memory_bytes(), build))
    })
}

fn cuckoo(name: &'static str, fault: Fault) -> Family {
    Family::new(name, "a cuckoo filter", move |request| {
        let buckets = request.capacity()? * 3 / 10 + 7;
        let build =
            move |seed| Ok(Buckets { buckets: vec![[0; 4]; buckets as usize], seed, fault });
        Ok(Design::new(8 * buckets, build).built("slots", 4 * buckets))
    })
}

/// The checks that the filter fails.
fn failures(filter: &str) -> Vec<String> {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["check", filter, "--format", "json"])
        .output()
        .unwrap();
    let results: Vec<HashMap<String, String>> = serde_json::from_slice(&output.stdout).unwrap();
    let failed: Vec<_> = results
        .iter()
        .filter(|each| each["result"] == "failed")
        .map(|each| each["check"].clone())
        .collect();
    assert_eq!(output.status.code(), Some(i32::from(!failed.is_empty())));
    failed
}

fn commands_say_only_what_a_filter_bears_out() {
    let desk = tempfile::tempdir().unwrap();
    let run = |line: &str, status| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command
            .args(line.split(' '))
            .args(["--capacity", "1k", "--trials", "2"])
            .current_dir(&desk)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert!(
        run("sweep --filter panics --jobs 1", 1).contains("panicked in repeat 1 of filter panics")
    );
    assert!(
        run("sweep --filter sound-cuckoo --measure fill --format csv", 0)
            .contains(",load_factor,0.9")
    );
    let ranges = run("compare --filter bloom,one-byte --fp-target 1%", 0);
    assert!(ranges.contains("one-byte needs less from 10% to 1%."), "{ranges}");
}

fn main() -> ExitCode {
    if std::env::args()
        .nth(1)
        .is_some_and(|command| ["check", "sweep", "compare"].contains(&&*command))
    {
        let families = [
            bloom("sound-bloom", Fault::None),
            bloom("correlated", Fault::CorrelatedProbes),
            bloom("understated", Fault::UnderstatedMemory),
            bloom("sloppy-batch", Fault::BatchSkipsLast),
            cuckoo("sound-cuckoo", Fault::None),
            cuckoo("no-inverse", Fault::NoInverse),
            cuckoo("drops-victim", Fault::DropsVictim),
            Family::new("panics", "a filter with a bug", |_| {
                Ok(Design::<Buckets>::new(8, |_| panic!("a bug")))
            }),
            Family::new("one-byte", "a filter that claims 1% whatever is asked", |_| {
                Ok(Design::new(1, |seed| {
                    Ok(Bits { bits: vec![0], hashes: 1, seed, fault: Fault::None })
                })
                .model(|_| 0.01))
            }),
        ];
        return filterbench::main(families.into_iter().fold(Registry::built_in(), Registry::with));
    }
    let rates = ["rate on random keys", "rate on sequential keys", "rate on near-identical keys"];
    let when_full = ["keeps keys to the first failure", "keeps keys under overload"];
    let cases: [(&str, Vec<&str>); 7] = [
        ("sound-bloom", vec![]),
        ("sound-cuckoo", vec![]),
        ("correlated", rates.into()),
        ("understated", vec!["memory as reported"]),
        ("sloppy-batch", vec!["batch lookups match single"]),
        ("no-inverse", [&["takes its capacity"][..], &when_full].concat()),
        ("drops-victim", when_full.into()),
    ];
    let test = |(filter, expected): (&'static str, Vec<&'static str>)| {
        libtest_mimic::Trial::test(format!("check_judges_{filter}"), move || {
            assert_eq!(failures(filter), expected);
            Ok(())
        })
    };
    let mut tests = Vec::from(cases.map(test));
    tests.push(libtest_mimic::Trial::test("commands_say_only_what_a_filter_bears_out", || {
        commands_say_only_what_a_filter_bears_out();
        Ok(())
    }));
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests).exit_code()
}
