//! What differs between the filters of the Bloom family: where a key's bits go.

use std::fmt::Display;

use crate::batch::Chunk;
use crate::builder::Sizing;
use crate::stored::Stored;
use crate::table::{Offsets, Table, View, ViewMut};
use crate::vector::vectorised;
use crate::{Shape, VectorLevel};

/// The operations on hashes behind a [`BloomFilter`](super::BloomFilter). A cell is a bit or a counter.
pub trait Layout: Sizing + Stored + Shape + Display {
    /// What the cells are called.
    const CELLS: &str = "bits";

    fn cells(self) -> u64;

    /// How many hashes the chunk methods take at a time.
    fn chunk_len(self) -> usize;

    /// Are all of the key's cells set?
    fn test(self, level: VectorLevel, table: View<'_>, hash: u64) -> bool;

    /// Sets the key's cells.
    fn set(self, level: VectorLevel, table: ViewMut<'_>, hash: u64);

    /// Sets the key's cells unless all are set, and says whether it did.
    fn set_new(self, level: VectorLevel, table: ViewMut<'_>, hash: u64) -> bool;

    fn test_chunk(self, level: VectorLevel, table: View<'_>, chunk: Chunk<'_>, found: &mut [bool]);

    fn set_chunk(self, level: VectorLevel, table: ViewMut<'_>, chunk: Chunk<'_>);

    fn set_new_chunk(
        self,
        level: VectorLevel,
        table: ViewMut<'_>,
        chunk: Chunk<'_>,
        new: &mut [bool],
    );

    /// Computes the writes that would set the keys' cells, for at most [`chunk_len`](Self::chunk_len) keys.
    /// Calls `emit` with each group of writes: their offsets, and the argument to apply at each offset.
    fn writes(self, level: VectorLevel, hashes: &[u64], emit: &mut dyn FnMut(&[u64], &[u64]));

    /// Applies [`writes`](Self::writes), whose order does not matter.
    fn apply(self, level: VectorLevel, table: ViewMut<'_>, offsets: Offsets<'_>, arguments: &[u64]);

    /// The number of cells that are not zero.
    fn count_set(self, level: VectorLevel, table: &Table) -> u64 {
        let (words, rest) = table.bytes().as_chunks();
        let rest: u32 = rest.iter().map(|byte| byte.count_ones()).sum();
        vectorised!(level, {
            let mut set = u64::from(rest);
            for &word in words {
                set += u64::from(u64::from_ne_bytes(word).count_ones());
            }
            set
        })
    }
}
