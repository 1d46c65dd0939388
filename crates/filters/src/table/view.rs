//! A table as borrowed bytes, to read or to write.

use std::borrow::Borrow;
use std::fmt;

use bytemuck::Pod;

use super::{Block, Offsets, Reader, Unaligned};
use crate::buffer::Buffer;

/// Zero bytes after an owned table, so that the widest load can start at its last byte.
pub(crate) const GUARD: usize = 32;

/// Where a filter keeps its table. Only this crate's types implement it.
pub trait Storage {
    #[doc(hidden)]
    fn reader(&self) -> impl Reader;
}

/// A [`Storage`] that no other thread is changing: a table that is owned or borrowed.
pub trait Bytes: Storage {
    /// Was the table taken as it is, so that its keys have not been counted?
    #[doc(hidden)]
    const IS_BORROWED: bool;

    #[doc(hidden)]
    fn view(&self) -> View<'_>;
}

/// A borrowed table, at any address.
// It includes the bytes that follow the table, so it has at least 8.
#[derive(Clone, Copy)]
pub struct View<'a>(pub(super) &'a [u8]);

/// A [`View`] that can write. It has at least [`GUARD`] bytes.
pub struct ViewMut<'a>(pub(super) &'a mut [u8]);

impl<'a> View<'a> {
    /// `bytes` are a table, and the 8 or more bytes that follow it.
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        assert!(bytes.len() >= 8);
        Self(bytes)
    }

    /// The first `len` bytes.
    pub(crate) fn bytes(self, len: u64) -> &'a [u8] {
        &self.0[..len as usize]
    }

    #[inline(always)]
    fn check<T>(self, offset: u64) -> usize {
        let (len, width) = (self.0.len(), size_of::<T>());
        assert!(
            (width <= 8 || width <= len) && offset <= (len - width) as u64,
            "an offset lies beyond the table"
        );
        offset as usize
    }

    #[inline(always)]
    fn get<T: Pod>(self, offset: u64) -> &'a Unaligned<T> {
        // SAFETY: `check` keeps the value inside the slice. It needs no alignment, and any bytes
        // are a valid `T`.
        unsafe { &*self.0.as_ptr().add(self.check::<T>(offset)).cast() }
    }

    #[inline(always)]
    pub(crate) fn load<T: Pod>(self, offset: u64) -> T {
        self.get(offset).0
    }
}

impl Reader for View<'_> {
    #[inline(always)]
    fn size(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn address(self) -> *const u8 {
        self.0.as_ptr()
    }

    #[inline(always)]
    fn word(self, offset: u64) -> u64 {
        u64::from_le(self.load(offset))
    }

    #[inline(always)]
    fn block(self, offset: u64) -> impl Borrow<Block> {
        self.get::<[u32; 8]>(offset)
    }

    #[inline(always)]
    fn words(self, count: u64) -> impl Iterator<Item = u64> {
        self.bytes(8 * count).as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
    }

    #[inline(always)]
    fn gather<'b, const N: usize>(
        self,
        offsets: Offsets<'_>,
        buffer: &'b mut Buffer<u64, N>,
    ) -> &'b mut [u64] {
        self.check::<u64>(offsets.last());
        let (start, offsets) = (self.0.as_ptr(), offsets.each());
        buffer.fill(offsets.len(), |i| {
            // SAFETY: no offset exceeds the last one, at which a word fits.
            u64::from_le(unsafe { start.add(offsets[i] as usize).cast::<u64>().read_unaligned() })
        })
    }

    #[inline(always)]
    fn test_blocks(
        self,
        offsets: Offsets<'_>,
        arguments: &[u64],
        answers: &mut [bool],
        test: impl Fn(&Block, u64) -> bool,
    ) {
        self.check::<Block>(offsets.last());
        for ((&offset, &argument), answer) in offsets.each().iter().zip(arguments).zip(answers) {
            // SAFETY: no offset exceeds the last one, at which a block fits; otherwise as in `get`.
            *answer = test(unsafe { &*self.0.as_ptr().add(offset as usize).cast() }, argument);
        }
    }
}

impl Storage for View<'_> {
    #[inline(always)]
    fn reader(&self) -> impl Reader {
        *self
    }
}

impl Bytes for View<'_> {
    const IS_BORROWED: bool = true;

    #[inline(always)]
    fn view(&self) -> View<'_> {
        *self
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "View({} bytes)", self.0.len())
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
        self.read().check::<T>(offsets.last());
        let (start, arguments) = (self.0.as_mut_ptr(), &arguments[..offsets.each().len()]);
        unrolled(
            offsets.each(),
            arguments,
            #[inline(always)]
            |offset, argument| {
                // SAFETY: no offset exceeds the last one, at which a `T` fits; otherwise as in `get_mut`.
                change(unsafe { &mut *start.add(offset as usize).cast() }, argument);
            },
        );
    }

    /// Flips the bits of `change`, counted from `bit`. They must lie in one [`word`](Reader::word).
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
