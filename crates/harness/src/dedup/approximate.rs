//! De-duplication in one pass and fixed memory, in which a false positive drops a distinct row.

use std::fmt;
use std::io::Read;

use serde::{Deserialize, Serialize};

use super::history::Digests;
use super::{Input, Sorter, Stop};
use crate::failure::{Failure, Result};
use crate::filters::prelude::*;
use crate::machine::available_memory;
use crate::parameter::{Unit, bytes, rounded};
use crate::rows::{KeySpec, Reader};

const TO_GROW: &str = "a state cannot grow: to enlarge one, pass the earlier outputs through a new state with room for the days to come";

/// How the filter is sized, which also says when it is full.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Size {
    Target { capacity: u64, fp_target: f64 },
    Explicit { bits: u64, hashes: u32 },
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Target { capacity, fp_target } => {
                write!(f, "--capacity {capacity} --fp-target {fp_target:e}")
            }
            Self::Explicit { bits, hashes } => write!(f, "--bits {bits} --hashes {hashes}"),
        }
    }
}

pub struct Approximate {
    pub filter: Bloom,
    pub size: Size,
    /// The keys that were taken for new, in all runs.
    pub keys: u64,
}

impl Approximate {
    pub fn new(size: Size) -> Result<Self> {
        let shape = match size {
            Size::Target { capacity, fp_target } => {
                let builder = Bloom::builder().capacity(capacity).fp_target(fp_target);
                // Each probe is a cache miss. At low rates, half of them take a fifth more memory.
                builder.shape().and_then(|best| {
                    builder.hashes(best.hashes().min(15).max(best.hashes() / 2)).shape()
                })
            }
            Size::Explicit { bits, hashes } => Bloom::builder().bits(bits).hashes(hashes).shape(),
        };
        let (shape, free) = (shape.map_err(Failure::input)?, available_memory());
        if shape.memory_bytes() > free {
            return Err(Failure::input(format!(
                "{size} needs {} of memory, and {} is free",
                bytes(shape.memory_bytes()),
                bytes(free)
            )));
        }
        Ok(Self { filter: shape.build(0).map_err(Failure::at_run_time)?, size, keys: 0 })
    }

    /// What to tell the user after a run that began with `earlier` keys.
    pub fn account(&self, earlier: u64, is_saved: bool) -> String {
        let of = match self.size {
            Size::Target { capacity, .. } => format!(" of {capacity}"),
            Size::Explicit { .. } => String::new(),
        };
        let (loss, keys) = (Unit::Plain.approximate(self.expected_loss(earlier), 3), self.keys);
        let account = format!(
            "expected number of distinct rows lost: {loss}; the filter holds {keys}{of} keys"
        );
        match 100.0 * self.fullness() {
            percent if is_saved && percent > 80.0 => {
                format!("{account}\nwarning: the state is {percent:.0}% full\nhelp: {TO_GROW}")
            }
            _ => account,
        }
    }

    /// The distinct keys that were probably taken for repeats while the count rose from `earlier`.
    fn expected_loss(&self, earlier: u64) -> f64 {
        const STEPS: u64 = 200;
        let (shape, mut lost, mut before) = (self.filter.shape(), 0.0, 0.0);
        // The model's keys include the lost ones, so the sum starts from an empty filter.
        for (from, to) in [(0, earlier), (earlier, self.keys)] {
            let (steps, keys) = ((to - from).min(STEPS), (to - from) as f64);
            before = lost;
            for step in 0..steps {
                let rate =
                    shape.fp_rate(from + (keys * (step as f64 + 0.5) / steps as f64 + lost) as u64);
                lost += keys / steps as f64 * rate / (1.0 - rate).max(1e-9);
            }
        }
        lost - before
    }

    /// It stops at 1.
    fn fullness(&self) -> f64 {
        match self.size {
            Size::Target { capacity, .. } => self.keys as f64 / capacity as f64,
            Size::Explicit { bits, hashes } => {
                self.keys as f64 * f64::from(hashes) / bits as f64 / 2_f64.ln()
            }
        }
    }

    /// How many more new keys are sure to fit. With none, the filter may still take some.
    fn room(&self) -> Option<u64> {
        match self.size {
            Size::Target { capacity, .. } => capacity.checked_sub(self.keys),
            Size::Explicit { bits, hashes } => {
                Some((bits / 2).checked_sub(self.filter.bits_set())? / u64::from(hashes))
            }
        }
    }

    pub fn run(
        &mut self,
        input: &Input,
        spec: &KeySpec,
        sorter: &mut Sorter,
        mut digests: Option<&mut Digests>,
    ) -> Result<(), Stop> {
        let had_keys = self.keys > 0;
        input.len().into_iter().for_each(|len| input.progress.set_length(len));
        let mut reader = Reader::open(input.read(), spec).map_err(|cause| input.fault(cause))?;
        sorter.begin(&reader)?;
        let mut room = self.room().unwrap_or(0);
        while let Some(block) = reader.next_block().map_err(|cause| input.fault(cause))? {
            let (mut new, mut done) = (vec![false; block.keys.len()], 0);
            while done < new.len() {
                // Counting the bits reads the whole filter, so that waits until the sure room is used up.
                let part = done..done + (room + 1).min((new.len() - done) as u64) as usize;
                self.filter.insert_new_batch(&block.keys[part.clone()], &mut new[part.clone()]);
                let added = new[part.clone()].iter().filter(|&&is_new| is_new).count() as u64;
                self.keys += added;
                let Some(left) = room.checked_sub(added).or_else(|| self.room()) else {
                    // Only the part's last key can have been one too many.
                    sorter.sort(&block, &new[..part.end - 1])?;
                    let unseen = (new.len() - part.end) as u64;
                    return Err(self.overfull(unseen, had_keys, input, reader, sorter).into());
                };
                (room, done) = (left, part.end);
            }
            digests.iter_mut().for_each(|digests| digests.add(&block.keys, &new));
            sorter.sort(&block, &new)?;
        }
        Ok(())
    }

    /// A file is read to its end, to count what is needed. A stream may have none.
    fn overfull(
        &self,
        mut unseen: u64,
        had_keys: bool,
        input: &Input,
        mut reader: Reader<impl Read>,
        sorter: &Sorter,
    ) -> Failure {
        const MOST_OF_A_STREAM: u64 = 16 << 20;
        let (start, mut is_all) = (input.progress.position(), false);
        while !is_all
            && (input.len().is_some() || input.progress.position() - start < MOST_OF_A_STREAM)
        {
            match reader.next_block() {
                Ok(Some(block)) => unseen += block.keys.len() as u64,
                Ok(None) => is_all = true,
                Err(_) => break,
            }
        }
        let limit = match self.size {
            Size::Target { capacity, .. } => {
                format!("it has reached its capacity of {capacity} keys")
            }
            Size::Explicit { .. } => format!("half its bits are set, by {} keys", self.keys - 1),
        };
        let (rows, needed) = (sorter.tally.kept + sorter.tally.dropped, self.keys + unseen);
        let flag = |keys: u64| match self.size {
            Size::Target { .. } => format!("--capacity {keys}"),
            Size::Explicit { hashes, .. } => {
                let bits = rounded(1.06 * (keys + 10) as f64 * f64::from(hashes) / 2_f64.ln(), 2);
                format!("--bits {} (a capacity of {keys})", Unit::Count.exact(bits))
            }
        };
        let (what, size) =
            (if had_keys { "the state's keys and this input" } else { "this input" }, flag(needed));
        let advice = match is_all {
            true => format!("{size} is enough for {what}"),
            false => format!("the stream goes on, so {what} may need more than {size}"),
        };
        let failure = Failure::at_run_time(format!(
            "stopped after {rows} rows, before the filter is overfull: {limit}"
        ));
        if had_keys { failure.help(TO_GROW) } else { failure }.help(advice)
    }
}
