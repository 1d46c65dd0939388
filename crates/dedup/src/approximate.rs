//! De-duplication in one pass and fixed memory, in which a false positive drops a distinct row.

use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;

use filterbench_filters::prelude::*;
use filterbench_rows::{Block, Goal};

use crate::inputs::Inputs;
use crate::router::Router;

use crate::{Error, Overfull, Result, Size, WantedSize};

/// The most bytes of a stream that are read after the filter is full, to count the remaining keys.
const MOST_OF_A_STREAM: u64 = 16 << 20;

pub struct Approximate {
    pub filter: Bloom,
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
    /// The distinct rows that this run is expected to have dropped.
    pub expected_loss: f64,
}

impl Approximate {
    /// The filter that was saved in `state`, if it has the wanted size, or else a new one.
    pub fn of_size(
        wanted: &WantedSize,
        saved: Option<Self>,
        state: Option<&Path>,
        free_memory: u64,
    ) -> Result<Self> {
        match (wanted.completed(saved.as_ref().map(|saved| saved.size)), saved) {
            (Some(size), Some(saved)) if size.is_same(saved.size) => Ok(saved),
            (_, Some(Self { size, .. })) => Err(Error::refused(format!(
                "the state was sized by {size}, and a filter cannot change its size"
            ))
            .help("leave out the flags that size it, or start a new state")),
            (Some(size), None) => Ok(Self { filter: build(size, free_memory)?, size, keys: 0 }),
            (None, None) => {
                let absent =
                    state.map(|path| format!(", since there is no state {} yet", path.display()));
                Err(Error::refused(format!(
                    "--approximate needs a size{}",
                    absent.unwrap_or_default()
                ))
                .help(
                    "give --capacity, the most distinct keys, such as 10M; or --bits and --hashes",
                ))
            }
        }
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

    /// The share of the filter's capacity that is used.
    fn fullness(&self) -> f64 {
        match self.size {
            Size::Target { capacity, .. } => self.keys as f64 / capacity as f64,
            Size::Explicit { bits, hashes } => {
                self.keys as f64 * f64::from(hashes) / bits as f64 / 2_f64.ln()
            }
        }
    }

    /// How many more new keys are sure to fit, or `None` if the filter is overfull. At 0, some may still fit.
    fn room(&self) -> Option<u64> {
        match self.size {
            Size::Target { capacity, .. } => capacity.checked_sub(self.keys),
            Size::Explicit { bits, hashes } => {
                Some((bits / 2).checked_sub(self.filter.bits_set())? / u64::from(hashes))
            }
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
            let mut new = self.insert(&block.keys, &mut room);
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
    fn insert(&mut self, keys: &[&[u8]], room: &mut u64) -> Vec<bool> {
        let mut new = vec![false; keys.len()];
        let mut done = 0;
        while done < keys.len() {
            // Counting the set bits reads the whole filter, so it is put off until `room` is used up.
            let part = done..done + (*room + 1).min((keys.len() - done) as u64) as usize;
            self.filter.insert_new_batch(&keys[part.clone()], &mut new[part.clone()]);
            let added = new[part.clone()].iter().filter(|&&is_new| is_new).count() as u64;
            self.keys += added;
            let Some(left) = room.checked_sub(added).or_else(|| self.room()) else {
                // Only the part's last key can have been one too many.
                new.truncate(part.end - 1);
                break;
            };
            (*room, done) = (left, part.end);
        }
        new
    }
}

fn build(size: Size, free_memory: u64) -> Result<Bloom> {
    let shape = match size {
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
    shape.build(0).map_err(Error::failed)
}
