//! The union and the intersection of two filters.

use super::layout::Merge;
use super::{BloomFilter, Layout};
use crate::Error;
use crate::table::Bytes;

impl<S: Layout> BloomFilter<S> {
    /// Adds the keys of `other`, which may be a view. The result is the filter that all those inserts would have
    /// built, so its rate is that of the keys of both: size both filters for that many.
    ///
    /// # Errors
    /// [`Error::Unlike`] if the shapes, hash functions or seeds differ. Nothing is changed then.
    pub fn union(&mut self, other: &BloomFilter<S, impl Bytes>) -> Result<(), Error> {
        self.merge(Merge::Union, other)
    }

    /// Keeps the keys that `other` has too. The rate is at most that of either filter, but higher than that of a
    /// filter built from the common keys alone, and the estimate of the length is too high.
    ///
    /// # Errors
    /// As [`union`](Self::union).
    pub fn intersect(&mut self, other: &BloomFilter<S, impl Bytes>) -> Result<(), Error> {
        self.merge(Merge::Intersection, other)
    }

    fn merge(&mut self, how: Merge, other: &BloomFilter<S, impl Bytes>) -> Result<(), Error> {
        if self.shape != other.shape {
            return Err(Error::Unlike(format!("shapes ({}; {})", self.shape, other.shape)));
        }
        let (ours, theirs) = (self.hasher.function, other.hasher.function);
        if ours != theirs {
            return Err(Error::Unlike(format!("hash functions ({ours} and {theirs})")));
        }
        // The seeds are not named, since they may be secret.
        if self.hasher.seed != other.hasher.seed {
            return Err(Error::Unlike("seeds".into()));
        }
        self.shape.merge(how, &mut self.table, other.table.view());
        Ok(())
    }
}
