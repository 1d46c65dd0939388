//! What differs between the filters of the Bloom family: where a key's bits go.

use std::fmt::Display;

use crate::batch::Chunk;
use crate::builder::Sizing;
use crate::stored::Stored;
use crate::table::{Atomics, Offsets, Reader, Table, View, ViewMut, Word};
use crate::vector::vectorised;
use crate::{Shape, VectorLevel};

/// How two tables become one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    Union,
    Intersection,
}

/// The operations on hashes behind a [`BloomFilter`](super::BloomFilter). A cell is a bit or a counter.
pub trait Layout: Sizing + Stored + Shape + Display + PartialEq + Send + Sync {
    /// What the cells are called.
    const CELLS: &str = "bits";
    /// Are the cells bits, so that OR merges two tables?
    const HAS_BITS: bool = true;

    fn cells(self) -> u64;

    /// The chance that one key sets a given cell.
    fn chance_of_a_cell(self) -> f64;

    /// The chance that an absent key finds all its cells set in this table.
    fn rate_of(self, level: VectorLevel, table: impl Reader) -> f64;

    /// How many hashes the chunk methods take at a time.
    fn chunk_len(self) -> usize;

    /// Are all of the key's cells set?
    fn test(self, level: VectorLevel, table: impl Reader, hash: u64) -> bool;

    /// Sets the key's cells.
    fn set(self, level: VectorLevel, table: ViewMut<'_>, hash: u64);

    /// Sets the key's cells unless all are set, and says whether it did.
    fn set_new(self, level: VectorLevel, table: ViewMut<'_>, hash: u64) -> bool;

    fn test_chunk(
        self,
        level: VectorLevel,
        table: impl Reader,
        chunk: Chunk<'_>,
        found: &mut [bool],
    );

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

    /// Sets the key's cells in a shared table.
    fn set_shared(self, level: VectorLevel, table: Atomics<'_, impl Word>, hash: u64);

    /// [`set_new`](Self::set_new) for a shared table. Of threads that race, the first to write has seen a cell at zero.
    #[inline(always)]
    fn set_new_shared(self, level: VectorLevel, table: Atomics<'_, impl Word>, hash: u64) -> bool {
        let is_new = !self.test(level, table, hash);
        if is_new {
            self.set_shared(level, table, hash);
        }
        is_new
    }

    /// [`apply`](Self::apply) for a shared table.
    fn apply_shared(
        self,
        level: VectorLevel,
        table: Atomics<'_>,
        offsets: &[u64],
        arguments: &[u64],
    );

    /// The number of cells that are not zero.
    fn count_set(self, level: VectorLevel, table: impl Reader) -> u64 {
        let (words, rest) = (self.cells() / 64, self.cells() % 64);
        let last = table.word(8 * words) & !(u64::MAX << rest);
        vectorised!(level, {
            let mut set = u64::from(last.count_ones());
            for word in table.words(words) {
                set += u64::from(word.count_ones());
            }
            set
        })
    }

    /// Merges another table of this shape into `table`.
    fn merge(self, how: Merge, table: &mut Table, other: View<'_>) {
        let pairs = table.bytes_mut().iter_mut().zip(other.bytes(self.memory_bytes()));
        match how {
            Merge::Union => pairs.for_each(|(ours, theirs)| *ours |= theirs),
            Merge::Intersection => pairs.for_each(|(ours, theirs)| *ours &= theirs),
        }
    }
}
