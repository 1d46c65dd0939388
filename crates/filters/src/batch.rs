//! Cuts a batch into chunks of hashes, so that one chunk is prefetched while another is worked on.

use std::ops::{ControlFlow, Range};

use crate::key::Hasher;
use crate::vector::vectorised;
use crate::{Key, VectorLevel};

/// A batch shorter than this is quicker one key at a time.
pub(crate) const SHORTEST: usize = 16;

/// One step of a batch. The first step has only `ahead`, and the last only `hashes`.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    /// The position in the batch of the first of `hashes`.
    pub(crate) start: usize,
    /// The hashes to work on.
    pub(crate) hashes: &'a [u64],
    /// The next step's hashes, to prefetch.
    pub(crate) ahead: &'a [u64],
}

impl Chunk<'_> {
    pub(crate) fn positions(self) -> Range<usize> {
        self.start..self.start + self.hashes.len()
    }
}

/// Keys per chunk, for filters that touch one or two cache lines per key.
pub(crate) const CHUNK: usize = 64;
/// Keys per chunk, for filters that go over a chunk once per probe.
pub(crate) const LONG_CHUNK: usize = 512;

/// Calls `step` on chunks of `len` hashes, at most [`LONG_CHUNK`], until it breaks.
#[inline]
pub(crate) fn try_for_chunks<K: Key>(
    keys: &[K],
    len: usize,
    hasher: Hasher,
    level: VectorLevel,
    mut step: impl FnMut(Chunk<'_>) -> ControlFlow<()>,
) {
    let mut buffers = Aligned([[0; LONG_CHUNK]; 2]);
    let [mut current, mut next] = buffers.0.each_mut();
    let (mut start, mut ready) = (0, 0);
    for keys in keys.chunks(len).chain([&keys[..0]]) {
        let ahead = &mut next[..keys.len()];
        vectorised!(level, {
            for (hash, key) in ahead.iter_mut().zip(keys) {
                *hash = hasher.hash(key);
            }
        });
        if step(Chunk { start, hashes: &current[..ready], ahead: &next[..keys.len()] }).is_break() {
            return;
        }
        start += ready;
        ready = keys.len();
        std::mem::swap(&mut current, &mut next);
    }
}

/// Calls `step` on every chunk.
#[inline]
pub(crate) fn for_chunks<K: Key>(
    keys: &[K],
    len: usize,
    hasher: Hasher,
    level: VectorLevel,
    mut step: impl FnMut(Chunk<'_>),
) {
    try_for_chunks(keys, len, hasher, level, |chunk| {
        step(chunk);
        ControlFlow::Continue(())
    });
}

/// A buffer that starts on a cache line, so that no vector store straddles two.
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub(crate) T);

/// Applies `step` to each hash, in a loop of its own so that it vectorises.
#[inline(always)]
pub(crate) fn stage<'a, T, const N: usize>(
    hashes: &[u64],
    buffer: &'a mut Aligned<[T; N]>,
    step: impl Fn(u64) -> T,
) -> &'a [T] {
    let staged = &mut buffer.0[..hashes.len()];
    for (staged, &hash) in staged.iter_mut().zip(hashes) {
        *staged = step(hash);
    }
    staged
}
