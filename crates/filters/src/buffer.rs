//! Room on the stack for one stage of a batch.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

/// An array that starts on a cache line, so that no vector store straddles two lines. It is not
/// zeroed, since that would cost as much as some of the stages.
#[repr(align(64))]
pub struct Buffer<T, const N: usize>([MaybeUninit<T>; N]);

impl<T: Copy, const N: usize> Buffer<T, N> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self([MaybeUninit::uninit(); N])
    }

    /// Computes `count` values in a loop of their own, which vectorises if `value` has no branch.
    #[inline(always)]
    pub(crate) fn fill(&mut self, count: usize, mut value: impl FnMut(usize) -> T) -> &mut [T] {
        let slots = &mut self.0[..count];
        #[expect(
            clippy::needless_range_loop,
            reason = "a counted loop lets `value` lose its bounds checks"
        )]
        for i in 0..count {
            slots[i].write(value(i));
        }
        // SAFETY: the loop has written every slot.
        unsafe { std::slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), count) }
    }
}
