//! The reads that lookups are made of, so that one kernel serves every kind of storage.

use std::borrow::Borrow;

use crate::buffer::Buffer;

/// Above this size, prefetching gains more than it costs. Below it, the core overlaps the misses of
/// a tight loop by itself.
const NEAR_BYTES: usize = 4 << 20;

/// Roughly the share of a last-level cache that one core can count on.
const CACHED_BYTES: usize = 24 << 20;

/// A value at any address.
#[repr(C, packed)]
pub struct Unaligned<T>(pub(crate) T);

/// A split-block filter's block, with each word little-endian.
pub type Block = Unaligned<[u32; 8]>;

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

    #[inline(always)]
    pub(super) fn last(self) -> u64 {
        self.last
    }
}

/// Reads a table. At least 8 bytes follow the table, so that a word can be read at its last byte. What they hold
/// is arbitrary. A read beyond them panics.
pub trait Reader: Copy {
    /// The bytes that can be read.
    fn size(self) -> usize;

    fn address(self) -> *const u8;

    /// The little-endian word that starts at this byte.
    fn word(self, offset: u64) -> u64;

    fn block(self, offset: u64) -> impl Borrow<Block>;

    /// The first `count` words.
    fn words(self, count: u64) -> impl Iterator<Item = u64>;

    /// The [`word`](Self::word) at each offset. The loop does nothing else, so that the core has as
    /// many cache misses under way as it can hold.
    #[inline(always)]
    fn gather<'b, const N: usize>(
        self,
        offsets: Offsets<'_>,
        buffer: &'b mut Buffer<u64, N>,
    ) -> &'b mut [u64] {
        buffer.fill(offsets.each.len(), |i| self.word(offsets.each[i]))
    }

    /// Sets `answers[i]` to the result of `test` on the block at `offsets[i]` and `arguments[i]`.
    #[inline(always)]
    fn test_blocks(
        self,
        offsets: Offsets<'_>,
        arguments: &[u64],
        answers: &mut [bool],
        test: impl Fn(&Block, u64) -> bool,
    ) {
        for ((&offset, &argument), answer) in offsets.each.iter().zip(arguments).zip(answers) {
            *answer = test(self.block(offset).borrow(), argument);
        }
    }

    /// Is the table large enough that prefetching pays?
    #[inline(always)]
    fn needs_prefetch(self) -> bool {
        self.size() > NEAR_BYTES
    }

    /// Is the table so large that most loads go all the way to memory?
    #[inline(always)]
    fn exceeds_caches(self) -> bool {
        self.size() > CACHED_BYTES
    }

    /// Computes the offset of a value of `width` bytes for each of `count` keys. A clamp replaces the bounds
    /// check: it has no branch, so the loop vectorises.
    #[inline(always)]
    fn offsets<const N: usize>(
        self,
        width: usize,
        buffer: &mut Buffer<u64, N>,
        count: usize,
        offset: impl Fn(usize) -> u64,
    ) -> Offsets<'_> {
        let last = self.size().saturating_sub(width) as u64;
        debug_assert!((0..count).all(|i| offset(i) <= last));
        Offsets { each: buffer.fill(count, |i| offset(i).min(last)), last }
    }

    /// The bits from `bit` on, of which at least the low 57 come from the table.
    #[inline(always)]
    fn bits_from(self, bit: u64) -> u64 {
        self.word(bit / 8) >> (bit % 8)
    }

    /// Starts to load the cache line that holds this byte.
    #[inline(always)]
    fn prefetch(self, offset: u64) {
        prefetch(self.address().wrapping_add(offset as usize));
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
