//! Saves and loads the filters of the cuckoo family.

use std::io::{self, Read, Seek, Write};

use super::{CuckooFilter, CuckooShape, Eviction, Layout};
use crate::error::within;
use crate::limits::MAX_BUCKETS;
use crate::stored::{self, Stored};
use crate::{Error, LoadError, Save};

impl<L: Layout> Stored for CuckooShape<L> {
    const KIND: &str = L::RULES.name;

    fn parameters(self) -> [u64; 6] {
        let eviction = u64::from(self.eviction == Eviction::BreadthFirst);
        [
            self.buckets(),
            self.bucket_size.into(),
            self.fingerprint_bits.into(),
            self.max_swaps.into(),
            eviction,
            self.capacity,
        ]
    }

    fn from_parameters(
        [buckets, bucket_size, bits, max_swaps, eviction, capacity]: [u64; 6],
    ) -> Result<Self, Error> {
        let slots =
            L::RULES.slots(within("buckets", buckets, 1..=MAX_BUCKETS)?, bucket_size as u32);
        CuckooFilter::builder()
            .capacity(capacity)
            .slots(slots)
            .bucket_size(bucket_size as u32)
            .fingerprint_bits(bits as u32)
            .max_swaps(max_swaps as u32)
            .eviction(if eviction == 1 { Eviction::BreadthFirst } else { Eviction::RandomWalk })
            .shape()
    }
}

impl<L: Layout> Save for CuckooFilter<L> {
    fn save(&self, out: impl Write) -> io::Result<()> {
        stored::write(self.shape, self.seed(), &self.table, out)
    }

    fn load(input: impl Read + Seek) -> Result<Self, LoadError> {
        let (shape, seed, table) = stored::read(input)?;
        let mut filter = Self::with_table(shape, seed, table);
        // The checksum rules out accidental damage, but another program could write an invalid table.
        let len =
            filter.buckets.layout.count_keys(filter.table.view(), shape.buckets, shape.bucket_size);
        filter.len = len.ok_or_else(|| {
            LoadError::Damaged("its table has a bucket that no insert could leave".into())
        })?;
        Ok(filter)
    }
}
