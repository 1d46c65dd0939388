//! De-duplication in one pass, in which a false positive drops a distinct row.

use std::ops::ControlFlow::{Break, Continue};

use filterbench_filters::prelude::*;
use filterbench_rows::{Block, Goal};

use crate::inputs::Inputs;
use crate::router::Router;

use crate::{Error, Overfull, Result, Size, WantedSize};

/// The most bytes of a stream that are read after the filter is full, to count the remaining keys.
const MOST_OF_A_STREAM: u64 = 16 << 20;

/// The keys before a growing filter first grows. Few keep a small state small.
const INITIAL_CAPACITY: u64 = 1 << 10;
/// After those, it grows by at least this many keys, in under 1 MiB, and at least doubles: each layer costs every new key a lookup.
const LEAST_GROWTH: u64 = 1 << 17;

/// The keys that have been seen.
pub enum Seen {
    Fixed(Bloom),
    Growing(Growing),
}

pub struct Approximate {
    pub filter: Seen,
    pub size: Size,
    /// The number of keys that the filter has accepted as new, over all runs.
    pub keys: u64,
}

/// The filter after a run.
pub struct Account {
    /// How the filter is sized.
    pub size: Size,
    /// The number of keys that the filter has accepted as new, over all runs.
    pub keys: u64,
    /// The share of the filter's capacity that those keys use.
    pub fullness: f64,
    /// The distinct rows that this run is expected to have dropped; for a growing filter, a bound on that.
    pub expected_loss: f64,
}

impl Approximate {
    /// The saved filter, if it has the wanted size, or else a new one.
    pub fn of_size(wanted: &WantedSize, saved: Option<Self>, free_memory: u64) -> Result<Self> {
        let size = wanted.completed(saved.as_ref().map(|saved| saved.size));
        let mut this = match saved {
            Some(saved) if size.is_same(saved.size) => saved,
            Some(Self { size, .. }) => {
                let cause =
                    format!("the state was sized by {size}, and a filter cannot change its size");
                return Err(Error::refused(cause)
                    .help("leave out the flags that size it, or start a new state"));
            }
            None => Self { filter: build(size, free_memory)?, size, keys: 0 },
        };
        if let Seen::Growing(filter) = &mut this.filter {
            filter.set_memory_limit(free_memory);
        }
        Ok(this)
    }

    /// Describes the filter after a run that began with `earlier` keys in it.
    pub fn account(&self, earlier: u64) -> Account {
        Account {
            size: self.size,
            keys: self.keys,
            fullness: self.fullness(),
            expected_loss: self.expected_loss(earlier),
        }
    }

    /// The expected number of distinct keys mistaken for repeats since the filter held `earlier` keys.
    fn expected_loss(&self, earlier: u64) -> f64 {
        const STEPS: u64 = 200;
        let shape = match &self.filter {
            Seen::Fixed(filter) => filter.shape(),
            Seen::Growing(filter) => {
                let rate = filter.current_fp_rate();
                return (self.keys - earlier) as f64 * rate / (1.0 - rate);
            }
        };
        let (mut lost, mut before) = (0.0, 0.0);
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

    /// The share of the filter's capacity that is used.
    fn fullness(&self) -> f64 {
        match self.size {
            Size::Target { capacity, .. } => self.keys as f64 / capacity as f64,
            Size::Explicit { bits, hashes } => {
                self.keys as f64 * f64::from(hashes) / bits as f64 / 2_f64.ln()
            }
            Size::Growing { .. } => 0.0,
        }
    }

    /// How many more new keys are sure to fit, or `None` if the filter is overfull. At 0, some may still fit.
    fn room(&self) -> Option<u64> {
        match (self.size, &self.filter) {
            (Size::Target { capacity, .. }, _) => capacity.checked_sub(self.keys),
            (Size::Explicit { bits, hashes }, Seen::Fixed(filter)) => {
                Some((bits / 2).checked_sub(filter.bits_set())? / u64::from(hashes))
            }
            _ => Some(u64::MAX),
        }
    }

    /// `review` sees each block, and may change which of its keys count as new.
    pub fn run(
        &mut self,
        inputs: &mut Inputs<'_>,
        router: &mut Router,
        mut review: impl FnMut(&Block<'_>, &mut [bool]) -> Result<()>,
    ) -> Result<()> {
        let had_keys = self.keys > 0;
        let mut room = self.room().unwrap_or(0);
        // Once the filter is full: the input position where it filled, and the number of keys read since.
        let mut past_full: Option<(u64, u64)> = None;
        let mut is_all_counted = true;
        let result = inputs.first_pass(Goal::Keys, |block, progress| {
            if let Some((full_at, unseen)) = &mut past_full {
                *unseen += block.keys.len() as u64;
                is_all_counted = !progress.is_stream || progress.done - *full_at < MOST_OF_A_STREAM;
                return Ok(if is_all_counted { Continue(()) } else { Break(()) });
            }
            let mut new = self.insert(&block.keys, &mut room)?;
            if new.len() < block.keys.len() {
                past_full = Some((progress.done, (block.keys.len() - new.len() - 1) as u64));
            } else {
                review(block, &mut new)?;
            }
            router.route(block, &new).map(Continue)
        });
        let Some((_, unseen)) = past_full else { return result };
        Err(Error::Overfull(Overfull {
            size: self.size,
            rows: router.tally.kept + router.tally.dropped,
            keys: self.keys - 1,
            had_keys,
            needed: self.keys + unseen,
            is_all_counted: is_all_counted && result.is_ok(),
        }))
    }

    /// Inserts the keys and returns whether each was new, stopping before the first key that
    /// overfills the filter. `room` is the number of new keys that are sure to fit.
    fn insert(&mut self, keys: &[&[u8]], room: &mut u64) -> Result<Vec<bool>> {
        let mut new = vec![false; keys.len()];
        let mut done = 0;
        while done < keys.len() {
            // Counting the set bits reads the whole filter, so it is put off until `room` is used up.
            let part = done..done + room.saturating_add(1).min((keys.len() - done) as u64) as usize;
            let (some, answers) = (&keys[part.clone()], &mut new[part.clone()]);
            match &mut self.filter {
                Seen::Fixed(filter) => filter.insert_new_batch(some, answers),
                Seen::Growing(filter) => {
                    filter.set_next_capacity(LEAST_GROWTH.max(self.keys));
                    filter.try_insert_new_batch(some, answers).map_err(|error| {
                        Error::failed(format!(
                            "the filter cannot grow beyond {} keys: {error}",
                            filter.len()
                        ))
                        .help("a filter that is given its --capacity takes less memory")
                    })?
                }
            }
            let added = new[part.clone()].iter().filter(|&&is_new| is_new).count() as u64;
            self.keys += added;
            let Some(left) = room.checked_sub(added).or_else(|| self.room()) else {
                // Only the part's last key can have been one too many.
                new.truncate(part.end - 1);
                break;
            };
            (*room, done) = (left, part.end);
        }
        Ok(new)
    }
}

fn build(size: Size, free_memory: u64) -> Result<Seen> {
    let shape = match size {
        Size::Growing { fp_target } => {
            return Growing::new(INITIAL_CAPACITY, fp_target)
                .map(Seen::Growing)
                .map_err(Error::refused);
        }
        Size::Target { capacity, fp_target } => {
            let builder = Bloom::builder().capacity(capacity).fp_target(fp_target);
            // Each probe is a cache miss. At low rates, halving the probes costs a fifth more memory.
            builder.shape().and_then(|best| {
                builder.hashes(best.hashes().min(15).max(best.hashes() / 2)).shape()
            })
        }
        Size::Explicit { bits, hashes } => Bloom::builder().bits(bits).hashes(hashes).shape(),
    };
    let shape = shape.map_err(Error::refused)?;
    if shape.memory_bytes() > free_memory {
        return Err(Error::refused(format!(
            "{size} {}",
            Error::lacks_memory(shape.memory_bytes(), free_memory)
        )));
    }
    shape.build(0).map(Seen::Fixed).map_err(Error::failed)
}
