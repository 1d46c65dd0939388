//! A filter's memory: owned, borrowed or shared between threads, and reached through checked views.

#![allow(unsafe_code)]

mod atomic;
mod reader;
mod view;

use std::alloc::{self, Layout};
use std::fmt;
use std::ptr::NonNull;

pub use atomic::{Atomics, Shared, SharedTable, Word};
use memmap2::MmapMut;
pub(crate) use reader::prefetch;
pub use reader::{Block, Offsets, Reader, Unaligned};
pub(crate) use view::GUARD;
pub use view::{Bytes, Storage, View, ViewMut};

use crate::Error;

const LINE: usize = 64;
const PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;

/// The owner of a table's bytes, which are accessed only through [`Table::start`].
enum Allocation {
    /// Exactly the size of the table and its guard, so that a memory checker sees a load past them.
    Heap(Layout),
    Mapped(#[expect(dead_code, reason = "it is held to be dropped")] MmapMut),
}

/// A table that its filter owns: zeroed, aligned, and on huge pages as far as it fills them.
pub struct Table {
    start: NonNull<u8>,
    /// The size without the guard.
    len: usize,
    allocation: Allocation,
}

// SAFETY: a table owns its bytes, as a `Vec<u8>` does.
unsafe impl Send for Table {}
// SAFETY: the bytes change only through `&mut Table`.
unsafe impl Sync for Table {}

impl Table {
    pub(crate) fn zeroed(bytes: u64) -> Result<Self, Error> {
        let mut table = Self::untouched(bytes)?;
        // The pages are touched now, so that no insert waits for one.
        table.bytes_mut().chunks_mut(PAGE).for_each(|page| page[0] = std::hint::black_box(0));
        Ok(table)
    }

    /// A large table takes memory only as it is written.
    pub(crate) fn untouched(bytes: u64) -> Result<Self, Error> {
        Self::allocate(bytes).ok_or(Error::OutOfMemory { bytes })
    }

    fn allocate(bytes: u64) -> Option<Self> {
        let len = usize::try_from(bytes).ok().filter(|&len| len < isize::MAX as usize / 2)?;
        let padded = len + GUARD;
        if len < HUGE_PAGE {
            let layout = Layout::from_size_align(padded, LINE).ok()?;
            // SAFETY: with its guard, the layout is not empty.
            let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
            return Some(Self { start, len, allocation: Allocation::Heap(layout) });
        }
        let mut map = MmapMut::map_anon(padded + HUGE_PAGE).ok()?;
        let skip = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        // Only advice: without huge pages the table works, with more TLB misses. The end of the table
        // gets small pages, since a huge one would take up to 2 MiB that nothing uses.
        #[cfg(target_os = "linux")]
        {
            _ = map.advise(memmap2::Advice::NoHugePage);
            _ = map.advise_range(memmap2::Advice::HugePage, skip, len - len % HUGE_PAGE);
        }
        let table = &mut map[skip..skip + padded];
        Some(Self { start: NonNull::from(table).cast(), len, allocation: Allocation::Mapped(map) })
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        let len = self.len;
        &mut self.view_mut().0[..len]
    }

    #[inline(always)]
    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        // SAFETY: as in `view`, and `&mut self` makes this the only reference.
        ViewMut(unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len + GUARD) })
    }
}

impl Storage for Table {
    #[inline(always)]
    fn reader(&self) -> impl Reader {
        self.view()
    }
}

impl Bytes for Table {
    const IS_BORROWED: bool = false;

    #[inline(always)]
    fn view(&self) -> View<'_> {
        // SAFETY: `allocate` put `len + GUARD` initialised bytes at `start`, and they stay where
        // they are until the table is dropped.
        View(unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len + GUARD) })
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        if let Allocation::Heap(layout) = self.allocation {
            // SAFETY: `allocate` got `start` for this layout, and nothing else frees it.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout) }
        }
    }
}

impl Clone for Table {
    fn clone(&self) -> Self {
        let mut copy = Self::allocate(self.len as u64).expect("out of memory cloning a filter");
        copy.view_mut().0.copy_from_slice(self.view().0);
        copy
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table({} bytes)", self.len)
    }
}
