//! Cuts a batch into chunks of hashes, so that one chunk is prefetched while another is worked on.

use std::ops::{ControlFlow, Range};

use crate::buffer::Buffer;
use crate::hash::{Hasher, by_function};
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
pub(crate) const CHUNK: usize = 128;
/// Keys per chunk, for filters that make one pass over a chunk for each probe.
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
    let (mut even, mut odd) = (Buffer::new(), Buffer::new());
    let mut rest = (0..).step_by(len).map(|start| keys.get(start..).unwrap_or_default());
    let (mut start, mut hashes) = (0, &[][..]);
    let mut advance = |hashes: &[u64], ahead: &[u64]| {
        let flow = step(Chunk { start, hashes, ahead });
        start += hashes.len();
        flow.is_continue() && !ahead.is_empty()
    };
    // The two buffers take turns to hold the hashes that are ahead.
    loop {
        let ahead = hash_first(rest.next().unwrap_or_default(), len, &mut even, hasher, level);
        if !advance(hashes, ahead) {
            return;
        }
        hashes = hash_first(rest.next().unwrap_or_default(), len, &mut odd, hasher, level);
        if !advance(ahead, hashes) {
            return;
        }
    }
}

/// Hashes the first `len` keys. The bytes of later keys are prefetched, since they may lie anywhere.
#[inline(always)]
fn hash_first<'a>(
    keys: &[impl Key],
    len: usize,
    buffer: &'a mut Buffer<u64, LONG_CHUNK>,
    hasher: Hasher,
    level: VectorLevel,
) -> &'a [u64] {
    const AHEAD: usize = 48;
    vectorised!(level, {
        let now = &keys[..len.min(keys.len())];
        by_function!(hasher => buffer.fill(
            now.len(),
            #[inline(always)]
            |i| {
                if let Some(later) = keys.get(i + AHEAD) {
                    hasher.prefetch(later);
                }
                hasher.hash(&now[i])
            },
        ))
    })
}

/// Replaces what `hashes` holds with the hashes of the keys.
pub(crate) fn hash_all(
    keys: &[impl Key],
    hasher: Hasher,
    level: VectorLevel,
    hashes: &mut Vec<u64>,
) {
    hashes.clear();
    for_chunks(keys, LONG_CHUNK, hasher, level, |chunk| hashes.extend_from_slice(chunk.hashes));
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
