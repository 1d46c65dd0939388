//! Erases a filter's type. Each virtual call takes a slice of keys, so that no loop makes one per key.

use std::num::NonZeroUsize;

use crate::filters::{Attempt, Fill, Insert, OnFull, Remove};
use crate::keys::Keys;

/// Which of a filter's calls to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// One call for many keys.
    Batch,
    /// One call for each key.
    Single,
}

/// Inserts keys into a shared filter, on whichever thread calls it.
pub type Inserter<'a> = Box<dyn Fn(Keys<'_>, Api) + Sync + 'a>;

/// A filter under test. The methods are those of the filter's traits.
pub trait Subject: Send + Sync {
    /// Returns the positions of the keys that were rejected.
    fn insert(&mut self, keys: Keys<'_>, api: Api) -> Vec<usize>;
    fn insert_parallel(&mut self, keys: Keys<'_>, threads: NonZeroUsize);
    fn share(&mut self) -> Option<Inserter<'_>>;
    fn insert_in_order(&mut self, keys: Keys<'_>, on_full: OnFull, attempts: &mut Vec<Attempt>);
    /// Must follow the inserts and come before any lookup.
    fn finish(&mut self);
    fn contains(&self, keys: Keys<'_>, api: Api, found: &mut [bool]);
    /// Returns the number of keys that were found.
    fn remove(&mut self, keys: Keys<'_>, api: Api) -> usize;
    fn set_max_swaps(&mut self, max_swaps: u32);
    fn memory_bytes(&self) -> u64;
    fn fill(&self) -> Option<Fill>;
}

/// The operations that only some filters have.
pub(super) struct Abilities<F> {
    pub remove: Option<fn(&mut F, Keys<'_>, Api) -> usize>,
    pub insert_parallel: Option<fn(&mut F, Keys<'_>, NonZeroUsize)>,
    pub share: Option<fn(&mut F) -> Inserter<'_>>,
    pub finish: Option<fn(&mut F)>,
    pub set_max_swaps: Option<fn(&mut F, u32)>,
}

impl<F> Abilities<F> {
    pub fn none() -> Self {
        Self { remove: None, insert_parallel: None, share: None, finish: None, set_max_swaps: None }
    }
}

impl<F> Copy for Abilities<F> {}

impl<F> Clone for Abilities<F> {
    fn clone(&self) -> Self {
        *self
    }
}

pub(super) struct Erased<F> {
    pub filter: F,
    pub abilities: Abilities<F>,
}

/// Evaluates the expression with `$keys` rebound to the slice inside it: of integers, or of byte strings.
macro_rules! typed {
    ($keys:ident => $work:expr) => {
        match $keys {
            Keys::Integers($keys) => $work,
            Keys::Bytes($keys) => $work,
        }
    };
}

pub(super) use typed;

pub(super) fn remove<F: Remove>(filter: &mut F, keys: Keys<'_>, api: Api) -> usize {
    typed!(keys => match api {
        Api::Batch => filter.remove_batch(keys),
        Api::Single => keys.iter().map(|key| usize::from(filter.remove(key))).sum(),
    })
}

impl<F: Insert + Send + Sync> Subject for Erased<F> {
    fn insert(&mut self, keys: Keys<'_>, api: Api) -> Vec<usize> {
        typed!(keys => match api {
            Api::Batch => self.filter.insert_batch(keys).err().map_or_else(Vec::new, |rejected| rejected.positions),
            Api::Single => {
                let mut rejected = Vec::new();
                for (position, key) in keys.iter().enumerate() {
                    if self.filter.insert(key).is_err() {
                        rejected.push(position);
                    }
                }
                rejected
            }
        })
    }

    fn insert_in_order(&mut self, keys: Keys<'_>, on_full: OnFull, attempts: &mut Vec<Attempt>) {
        typed!(keys => self.filter.insert_in_order(keys, on_full, attempts));
    }

    fn insert_parallel(&mut self, keys: Keys<'_>, threads: NonZeroUsize) {
        if let Some(insert) = self.abilities.insert_parallel {
            insert(&mut self.filter, keys, threads);
        }
    }

    fn share(&mut self) -> Option<Inserter<'_>> {
        self.abilities.share.map(|share| share(&mut self.filter))
    }

    fn finish(&mut self) {
        if let Some(finish) = self.abilities.finish {
            finish(&mut self.filter);
        }
    }

    fn contains(&self, keys: Keys<'_>, api: Api, found: &mut [bool]) {
        typed!(keys => match api {
            Api::Batch => self.filter.contains_batch(keys, found),
            Api::Single => {
                for (key, found) in keys.iter().zip(found) {
                    *found = self.filter.contains(key);
                }
            }
        });
    }

    fn remove(&mut self, keys: Keys<'_>, api: Api) -> usize {
        self.abilities.remove.map_or(0, |remove| remove(&mut self.filter, keys, api))
    }

    fn set_max_swaps(&mut self, max_swaps: u32) {
        if let Some(set) = self.abilities.set_max_swaps {
            set(&mut self.filter, max_swaps);
        }
    }

    fn memory_bytes(&self) -> u64 {
        self.filter.memory_bytes()
    }

    fn fill(&self) -> Option<Fill> {
        self.filter.fill()
    }
}
