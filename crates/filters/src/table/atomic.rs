//! A table as atomic words, which several threads can change at once.

use std::borrow::Borrow;
use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, PoisonError};

use super::{Block, GUARD, Reader, Storage, Table, Unaligned};

/// An atomic word of a table, whose bytes are little-endian. A model checker puts its own in place of [`AtomicU64`].
pub trait Word {
    fn get(&self) -> u64;
    fn or(&self, bits: u64);
    fn xor(&self, bits: u64);
    /// Applies `change` atomically, unless it returns `None`.
    fn change(&self, change: impl FnMut(u64) -> Option<u64>);
    /// Runs `work` while no other thread is in this function.
    fn alone<R>(work: impl FnOnce() -> R) -> R;
}

/// Implements [`Word`] for an atomic type, with a static mutex of the same library.
macro_rules! word {
    ($atomic:ty, $lock:ident) => {
        impl Word for $atomic {
            #[inline(always)]
            fn get(&self) -> u64 {
                u64::from_le(self.load(Acquire))
            }

            #[inline(always)]
            fn or(&self, bits: u64) {
                self.fetch_or(bits.to_le(), Release);
            }

            fn xor(&self, bits: u64) {
                self.fetch_xor(bits.to_le(), Release);
            }

            #[inline(always)]
            fn change(&self, mut change: impl FnMut(u64) -> Option<u64>) {
                _ = self.fetch_update(Release, Acquire, |old| {
                    change(u64::from_le(old)).map(u64::to_le)
                });
            }

            fn alone<R>(work: impl FnOnce() -> R) -> R {
                let _held = $lock.lock().unwrap_or_else(PoisonError::into_inner);
                work()
            }
        }
    };
}

static LOCK: Mutex<()> = Mutex::new(());
word!(AtomicU64, LOCK);

#[cfg(test)]
loom::lazy_static! {
    static ref CHECKED_LOCK: loom::sync::Mutex<()> = loom::sync::Mutex::new(());
}
#[cfg(test)]
word!(loom::sync::atomic::AtomicU64, CHECKED_LOCK);

/// A table that is lent to several threads.
pub struct Atomics<'a, W = AtomicU64>(pub(crate) &'a [W]);

impl<W> Copy for Atomics<'_, W> {}

impl<W> Clone for Atomics<'_, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W: Word> Atomics<'_, W> {
    /// Sets bits of the aligned word at this byte. It does not look first whether they are set: that would fetch the
    /// cache line twice from another core, and mispredict.
    #[inline(always)]
    pub(crate) fn set_bits(self, offset: u64, bits: u64) {
        self.0[offset as usize / 8].or(bits);
    }

    /// Adds 1 to the counter of `width` bits at `bit`, unless it is saturated.
    #[inline(always)]
    pub(crate) fn raise_counter(self, bit: u64, width: u32) {
        let (at, shift, full) = (bit as usize / 64, bit % 64, (1_u64 << width) - 1);
        if shift + u64::from(width) <= 64 {
            return self.0[at]
                .change(|word| (word >> shift & full != full).then(|| word + (1 << shift)));
        }
        // The counter straddles two words. Its high part changes first, and `word` reads that last, so
        // no reader sees 0 in the middle of a carry.
        W::alone(|| {
            let old = self.bits_from(bit) & full;
            let flips = old ^ (old + 1).min(full);
            self.0[at + 1].xor(flips >> (64 - shift));
            self.0[at].xor(flips << shift);
        });
    }

    /// Calls `write` with each offset and its argument, while the cache lines of later ones are on their way.
    #[inline(always)]
    pub(crate) fn write_each(self, offsets: &[u64], arguments: &[u64], write: impl Fn(u64, u64)) {
        const AHEAD: usize = 48;
        offsets.iter().take(AHEAD).for_each(|&offset| self.prefetch_to_write(offset));
        for (i, (&offset, &argument)) in offsets.iter().zip(arguments).enumerate() {
            if let Some(&later) = offsets.get(i + AHEAD) {
                self.prefetch_to_write(later);
            }
            write(offset, argument);
        }
    }

    /// Starts to take the cache line that holds this byte from the other cores.
    #[inline(always)]
    fn prefetch_to_write(self, offset: u64) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `prefetchw` never faults and changes no register, flag or memory. An x86-64 CPU that
        // lacks it does nothing.
        unsafe {
            let address = self.address().wrapping_add(offset as usize);
            std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
        #[cfg(not(target_arch = "x86_64"))]
        self.prefetch(offset);
    }
}

impl<W: Word> Reader for Atomics<'_, W> {
    #[inline(always)]
    fn size(self) -> usize {
        8 * self.0.len()
    }

    #[inline(always)]
    fn address(self) -> *const u8 {
        self.0.as_ptr().cast()
    }

    #[inline(always)]
    fn word(self, offset: u64) -> u64 {
        let (at, shift) = (offset as usize / 8, offset % 8 * 8);
        let low = self.0[at].get();
        if shift == 0 { low } else { low >> shift | self.0[at + 1].get() << (64 - shift) }
    }

    #[inline(always)]
    fn block(self, offset: u64) -> impl Borrow<Block> {
        let words = &self.0[offset as usize / 8..][..4];
        Unaligned::<[u32; 8]>(bytemuck::cast([0, 1, 2, 3].map(|i| words[i].get().to_le())))
    }

    #[inline(always)]
    fn words(self, count: u64) -> impl Iterator<Item = u64> {
        self.0[..count as usize].iter().map(W::get)
    }
}

/// A table that its filter owns, and that several threads can change.
#[derive(Debug)]
pub struct SharedTable(Table);

impl SharedTable {
    pub(crate) fn new(table: Table) -> Self {
        Self(table)
    }

    pub(crate) fn into_inner(self) -> Table {
        self.0
    }
}

/// A [`Storage`] that threads can change through a shared reference.
pub trait Shared: Storage {
    #[doc(hidden)]
    fn atomics(&self) -> Atomics<'_>;
}

impl Table {
    pub(crate) fn lend(&mut self) -> Atomics<'_> {
        // SAFETY: `&mut self` rules out any other access while the words are lent.
        unsafe { self.atomics() }
    }

    /// # Safety
    /// While the result lives, the table must be reached only through atomics.
    #[inline(always)]
    unsafe fn atomics(&self) -> Atomics<'_> {
        // SAFETY: `start` is aligned to a cache line, may be written through, and has `len + GUARD`
        // initialised bytes.
        Atomics(unsafe {
            std::slice::from_raw_parts(self.start.as_ptr().cast(), (self.len + GUARD) / 8)
        })
    }
}

impl Shared for SharedTable {
    #[inline(always)]
    fn atomics(&self) -> Atomics<'_> {
        // SAFETY: the table is reached in no other way until it is moved out again.
        unsafe { self.0.atomics() }
    }
}

impl Shared for Atomics<'_> {
    #[inline(always)]
    fn atomics(&self) -> Atomics<'_> {
        *self
    }
}

impl Storage for SharedTable {
    #[inline(always)]
    fn reader(&self) -> impl Reader {
        self.atomics()
    }
}

impl Storage for Atomics<'_> {
    #[inline(always)]
    fn reader(&self) -> impl Reader {
        *self
    }
}

impl<W> fmt::Debug for Atomics<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Atomics({} words)", self.0.len())
    }
}
