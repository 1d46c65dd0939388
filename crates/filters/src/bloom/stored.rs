//! Saves, loads and views the filters of the Bloom family.

use std::io::{self, Write};

use super::{BloomFilter, Layout};
use crate::stored::{Head, Open, Source};
use crate::table::{Bytes, View};
use crate::{LoadError, Save, Viewable};

impl<S: Layout, T: Bytes> Open<T> for BloomFilter<S, T> {
    fn open(head: &Head, source: &mut impl Source<Table = T>) -> Result<Self, LoadError> {
        Ok(Self::with_table(head.shape()?, head.hasher, source.table(head)?))
    }
}

impl<S: Layout> Save for BloomFilter<S> {
    fn save(&self, out: impl Write) -> io::Result<()> {
        Head::of(self.shape, self.hasher).write(self.as_bytes(), out)
    }

    fn load(input: impl io::Read) -> Result<Self, LoadError> {
        Self::from_stream(input)
    }
}

impl<S: Layout> Viewable for BloomFilter<S> {
    type View<'a> = BloomFilter<S, View<'a>>;
}
