//! A filter's memory: zeroed, aligned, on huge pages when large, and reached through checked views.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::fmt;
use std::ptr::NonNull;

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::Error;
use crate::buffer::Buffer;

const LINE: usize = 64;
const PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;
/// Zero bytes after the table, so that the widest load can start at its last byte.
pub(crate) const GUARD: usize = 32;
/// Above this size, prefetching gains more than it costs. Below it, the core overlaps the misses of
/// a tight loop by itself.
const NEAR_BYTES: usize = 4 << 20;

/// Roughly the share of a last-level cache that one core can count on.
const CACHED_BYTES: usize = 24 << 20;

/// The owner of a table's bytes, which are accessed only through [`Table::start`].
enum Allocation {
    /// Exactly the size of the table and its guard, so that a memory checker sees a load past them.
    Heap(Layout),
    Mapped(#[expect(dead_code, reason = "it is held to be dropped")] MmapMut),
}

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
        Self::allocate(bytes).ok_or(Error::OutOfMemory { bytes })
    }

    fn allocate(bytes: u64) -> Option<Self> {
        let len = usize::try_from(bytes).ok().filter(|&len| len < isize::MAX as usize / 2)?;
        let padded = len + GUARD;
        if len < HUGE_PAGE / 2 {
            let layout = Layout::from_size_align(padded, LINE).ok()?;
            // SAFETY: with its guard, the layout is not empty.
            let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
            return Some(Self { start, len, allocation: Allocation::Heap(layout) });
        }
        let mut map = MmapMut::map_anon(padded.next_multiple_of(HUGE_PAGE) + HUGE_PAGE).ok()?;
        // Only advice: without huge pages the table works, with more TLB misses.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        let skip = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let table = &mut map[skip..skip + padded];
        // The pages are touched now, so that no insert waits for one.
        table.chunks_mut(PAGE).for_each(|page| page[0] = std::hint::black_box(0));
        Some(Self { start: NonNull::from(table).cast(), len, allocation: Allocation::Mapped(map) })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.view().0[..self.len]
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        let len = self.len;
        &mut self.view_mut().0[..len]
    }

    #[inline(always)]
    pub(crate) fn view(&self) -> View<'_> {
        // SAFETY: `allocate` put `len + GUARD` initialised bytes at `start`, and they stay where
        // they are until the table is dropped.
        View(unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len + GUARD) })
    }

    #[inline(always)]
    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        // SAFETY: as in `view`, and `&mut self` makes this the only reference.
        ViewMut(unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len + GUARD) })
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

/// A table's bytes and its guard, so at least [`GUARD`] bytes.
#[derive(Clone, Copy)]
pub struct View<'a>(&'a [u8]);

/// A value at any address.
#[repr(C, packed)]
pub(crate) struct Unaligned<T>(pub(crate) T);

/// Byte offsets that are all at most `last`, so that one bounds check covers them all.
#[derive(Clone, Copy)]
pub struct Offsets<'a> {
    each: &'a [u64],
    last: u64,
}

impl<'a> Offsets<'a> {
    #[inline(always)]
    pub(crate) fn each(self) -> &'a [u64] {
        self.each
    }
}

/// A [`View`] that can write.
pub struct ViewMut<'a>(&'a mut [u8]);

impl<'a> View<'a> {
    /// Is the table large enough that prefetching pays?
    #[inline(always)]
    pub(crate) fn needs_prefetch(self) -> bool {
        self.0.len() > NEAR_BYTES
    }

    /// Is the table so large that most loads go all the way to memory?
    #[inline(always)]
    pub(crate) fn exceeds_caches(self) -> bool {
        self.0.len() > CACHED_BYTES
    }

    /// The last offset at which a load may start.
    #[inline(always)]
    fn last(self) -> u64 {
        (self.0.len() - GUARD) as u64
    }

    #[inline(always)]
    fn check<T>(self, offset: u64) -> usize {
        const { assert!(size_of::<T>() <= GUARD) };
        assert!(offset <= self.last(), "an offset lies beyond the table");
        offset as usize
    }

    #[inline(always)]
    pub(crate) fn get<T: Pod>(self, offset: u64) -> &'a Unaligned<T> {
        // SAFETY: `check` keeps the value inside the slice. It needs no alignment, and any bytes
        // are a valid `T`.
        unsafe { &*self.0.as_ptr().add(self.check::<T>(offset)).cast() }
    }

    #[inline(always)]
    pub(crate) fn load<T: Pod>(self, offset: u64) -> T {
        self.get(offset).0
    }

    /// Computes an offset for each of `count` keys. A clamp replaces the bounds check: it has no
    /// branch, so the loop vectorises.
    #[inline(always)]
    pub(crate) fn offsets<const N: usize>(
        self,
        buffer: &mut Buffer<u64, N>,
        count: usize,
        offset: impl Fn(usize) -> u64,
    ) -> Offsets<'_> {
        let last = self.last();
        debug_assert!((0..count).all(|i| offset(i) <= last));
        Offsets { each: buffer.fill(count, |i| offset(i).min(last)), last }
    }

    /// The [`word`](Self::word) at each offset. The loop does nothing else, so that the core has as
    /// many cache misses under way as it can hold.
    #[inline(always)]
    pub(crate) fn gather<'b, const N: usize>(
        self,
        offsets: Offsets<'_>,
        buffer: &'b mut Buffer<u64, N>,
    ) -> &'b mut [u64] {
        self.check::<u64>(offsets.last);
        let start = self.0.as_ptr();
        buffer.fill(offsets.each.len(), |i| {
            // SAFETY: no offset exceeds `offsets.last`, at which a word fits.
            u64::from_le(unsafe {
                start.add(offsets.each[i] as usize).cast::<u64>().read_unaligned()
            })
        })
    }

    /// Sets `answers[i]` to the result of `test` on the value at `offsets[i]` and `arguments[i]`.
    #[inline(always)]
    pub(crate) fn test_each<T: Pod>(
        self,
        offsets: Offsets<'_>,
        arguments: &[u64],
        answers: &mut [bool],
        test: impl Fn(&Unaligned<T>, u64) -> bool,
    ) {
        self.check::<T>(offsets.last);
        for ((&offset, &argument), answer) in offsets.each.iter().zip(arguments).zip(answers) {
            // SAFETY: no offset exceeds `offsets.last`, at which a `T` fits; otherwise as in `get`.
            *answer = test(unsafe { &*self.0.as_ptr().add(offset as usize).cast() }, argument);
        }
    }

    /// The little-endian word that starts at this byte.
    #[inline(always)]
    pub(crate) fn word(self, offset: u64) -> u64 {
        u64::from_le(self.load(offset))
    }

    /// The bits from `bit` on, of which at least the low 57 come from the table.
    #[inline(always)]
    pub(crate) fn bits_from(self, bit: u64) -> u64 {
        self.word(bit / 8) >> (bit % 8)
    }

    /// Starts to load the cache line that holds this byte.
    #[inline(always)]
    pub(crate) fn prefetch(self, offset: u64) {
        prefetch(self.0.as_ptr().wrapping_add(offset as usize));
    }
}

impl ViewMut<'_> {
    #[inline(always)]
    pub(crate) fn read(&self) -> View<'_> {
        View(self.0)
    }

    /// Reborrows the view. Passing views by value keeps the pointer and length in registers.
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut(self.0)
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: Pod>(&mut self, offset: u64) -> &mut Unaligned<T> {
        let offset = self.read().check::<T>(offset);
        // SAFETY: as in `get`, and a `T` has no padding that could leave a byte uninitialised.
        unsafe { &mut *self.0.as_mut_ptr().add(offset).cast() }
    }

    #[inline(always)]
    pub(crate) fn store<T: Pod>(&mut self, offset: u64, value: T) {
        self.get_mut(offset).0 = value;
    }

    /// Calls `change` with the value at each offset and the argument in the same position, in order.
    #[inline(always)]
    pub(crate) fn update_each<T: Pod>(
        &mut self,
        offsets: Offsets<'_>,
        arguments: &[u64],
        change: impl Fn(&mut Unaligned<T>, u64),
    ) {
        self.read().check::<T>(offsets.last);
        let (start, arguments) = (self.0.as_mut_ptr(), &arguments[..offsets.each.len()]);
        unrolled(
            offsets.each,
            arguments,
            #[inline(always)]
            |offset, argument| {
                // SAFETY: no offset exceeds `offsets.last`, at which a `T` fits; otherwise as in `get_mut`.
                change(unsafe { &mut *start.add(offset as usize).cast() }, argument);
            },
        );
    }

    /// Flips the bits of `change`, counted from `bit`. They must lie in one [`word`](View::word).
    #[inline(always)]
    pub(crate) fn flip(&mut self, bit: u64, change: u64) {
        let word = self.read().word(bit / 8) ^ (change << (bit % 8));
        self.store(bit / 8, word.to_le());
    }

    /// Views of consecutive stretches of `len` bytes, for different threads. The end of each
    /// stretch serves as its guard, so offsets there are out of its range.
    pub(crate) fn regions(&mut self, len: usize) -> impl Iterator<Item = ViewMut<'_>> {
        self.0.chunks_mut(len).filter(|region| region.len() >= GUARD).map(ViewMut)
    }

    pub(crate) fn clear(&mut self) {
        self.0.fill(0);
    }
}

/// Calls `step` on each pair, unrolled eight times, since a step costs little more than the loop itself.
#[inline(always)]
fn unrolled(left: &[u64], right: &[u64], mut step: impl FnMut(u64, u64)) {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    for (left, right) in left.iter().zip(right) {
        for i in 0..8 {
            step(left[i], right[i]);
        }
    }
    for (&left, &right) in left_rest.iter().zip(right_rest) {
        step(left, right);
    }
}

/// Starts to load the cache line at this address, on CPUs for which we know how.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address, and every x86-64 CPU has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: `prfm` never faults and changes no register, flag or memory.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
