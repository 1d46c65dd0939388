//! Saves, loads and views the filters of the cuckoo family.

use std::io::{self, Read, Write};

use super::{CuckooFilter, CuckooShape, Eviction, Layout};
use crate::error::within;
use crate::limits::MAX_BUCKETS;
use crate::stored::{Head, Open, Source, Stored};
use crate::table::{Bytes, View};
use crate::{Error, LoadError, Save, Viewable};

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

impl<L: Layout, T: Bytes> Open<T> for CuckooFilter<L, T> {
    fn open(head: &Head, source: &mut impl Source<Table = T>) -> Result<Self, LoadError> {
        let mut filter = Self::with_table(head.shape()?, head.hasher, source.table(head)?);
        // The checksum rules out accidental damage, but another program could write an invalid table. Only inserts
        // and removals would go wrong on one.
        if !T::IS_BORROWED {
            let invalid =
                || LoadError::Damaged("its table has a bucket that no insert could leave".into());
            filter.len = filter.count_keys().ok_or_else(invalid)?;
        }
        Ok(filter)
    }
}

impl<L: Layout> Save for CuckooFilter<L> {
    fn save(&self, out: impl Write) -> io::Result<()> {
        Head::of(self.shape, self.hasher).write(self.as_bytes(), out)
    }

    fn load(input: impl Read) -> Result<Self, LoadError> {
        Self::from_stream(input)
    }
}

impl<L: Layout> Viewable for CuckooFilter<L> {
    type View<'a> = CuckooFilter<L, View<'a>>;
}
