//! `check` catches filters that are broken on purpose, and other commands say nothing false of them.
//!
//! The memory check reads the whole process's memory, so each case runs in a process of its own:
//! this program again, which acts as the command when it is given one.

use std::collections::HashMap;
use std::process::{Command, ExitCode};

use filterbench::filters::prelude::*;
use filterbench::filters::{Full, Key, KeyHash};
use filterbench::{Design, Family, Parameter, Registry, refuse};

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
    let run = |line: &str, expected| {
        let (status, text) = command(&format!("{line} --capacity 1k --trials 2"));
        assert_eq!(status, expected, "{text}");
        text
    };
    assert!(
        run("sweep --filter panics --jobs 1", 1).contains("panicked in repeat 1 of filter panics")
    );
    assert!(
        run("sweep --filter sound-cuckoo --measure fill --format csv", 0)
            .contains(",load_factor,0.9")
    );
    // Its model makes it the smallest by far, and its measurements contradict that.
    let text = run("compare --filter bloom,one-byte --fp-target 1%", 0);
    assert!(
        text.contains("? MISSES ITS TARGET: `one-byte`")
            && text.contains("For the least memory and the fastest lookups: `bloom`"),
        "{text}"
    );
    assert!(!text.contains("By the models"), "{text}");
}

/// The status and all the words of a command, which this program runs with its filters.
fn command(line: &str) -> (i32, String) {
    let desk = tempfile::tempdir().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args(line.split(' ')).current_dir(&desk).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// A filter whose names are allowed and awkward, and which takes only larger capacities.
fn awkward() -> Family {
    let family = Family::new("my_filter", "", |request| {
        if request.capacity()? < 100 {
            return Err(refuse("capacity", "it is too small"));
        }
        let shape = request.size(Bloom::builder()).shape()?;
        Ok(Design::from_shape(shape))
    });
    let words = Parameter::word("my_mode", "", &["Two_Words", "other"]);
    family.with([words, Parameter::number("slack", "ε, the slack", 1.0).default(0.5)])
}

fn any_names_and_texts_can_be_used() {
    for filter in ["my_filter", "MY-filter"] {
        let (status, text) = command(&format!(
            "sweep --filter {filter} --capacity 1k --my-mode two-words,other --slack 0.1,0.2"
        ));
        assert!(status == 0 && text.contains("1.0% with Two_Words"), "{text}");
    }
    assert_eq!(
        command("compare --filter my_filter,bloom --capacity 1k --fp-target 1% --trials 1").0,
        0
    );
    assert!(command("sweep --help").1.contains("ε, the slack"));
    assert!(
        command("sweep --filter my_filter --capacity 10")
            .1
            .contains("--capacity 10 | ^^^^^^^^^^^^^")
    );
}

fn names_that_could_not_work_are_refused_at_once() {
    let family = |name| {
        Family::new(name, "", |request| {
            Ok(Design::from_shape(request.size(Bloom::builder()).shape()?))
        })
    };
    for name in ["", "a,b", "Upper", "two words", "1e3"] {
        assert!(std::panic::catch_unwind(|| _ = family(name)).is_err(), "{name}");
    }
    for name in ["", "a b", "capacity", "repeat", "offered", "built_x"] {
        assert!(
            std::panic::catch_unwind(|| _ = family("f").with([Parameter::count(name, "", 1..=2)]))
                .is_err(),
            "{name}"
        );
    }
    assert!(
        std::panic::catch_unwind(|| _ = Registry::built_in().with(family("split_block"))).is_err()
    );
    let (status, text) = command("list --with-a-parameter-named-jobs");
    assert!(status == 2 && text.contains("parameter is named `jobs`"), "{text}");
}

fn batches_that_are_loops_are_named() {
    let sweep = "sweep --measure speed --capacity 1k --trials 1 --filter";
    let text = command(&format!("{sweep} bloom,sound-bloom")).1;
    assert!(
        text.contains("sound-bloom has no batch call for inserts, so")
            && text.matches("no batch call").count() == 1,
        "{text}"
    );
    assert!(!command(&format!("{sweep} sound-bloom --api single")).1.contains("no batch call"));
}

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--with-a-parameter-named-jobs") {
        let family = awkward().with([Parameter::count("jobs", "", 1..=2)]);
        return filterbench::main(Registry::built_in().with(family));
    }
    if std::env::args()
        .nth(1)
        .is_some_and(|command| ["check", "sweep", "compare"].contains(&&*command))
    {
        let families = [
            awkward(),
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
    let cases: [(&str, Vec<&str>); 8] = [
        ("my_filter", vec!["takes its capacity"]),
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
    let others: [(&str, fn()); 4] = [
        ("commands_say_only_what_a_filter_bears_out", commands_say_only_what_a_filter_bears_out),
        ("any_names_and_texts_can_be_used", any_names_and_texts_can_be_used),
        (
            "names_that_could_not_work_are_refused_at_once",
            names_that_could_not_work_are_refused_at_once,
        ),
        ("batches_that_are_loops_are_named", batches_that_are_loops_are_named),
    ];
    tests.extend(others.map(|(name, test)| {
        libtest_mimic::Trial::test(name, move || {
            test();
            Ok(())
        })
    }));
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests).exit_code()
}
