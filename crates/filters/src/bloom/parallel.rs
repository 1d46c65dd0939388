//! Bulk insert on several threads, with no atomic operation and no copy of the table.
//!
//! Each thread owns a region of the table. It turns all the hashes into writes, which is cheap in
//! vector code, and makes only those in its region. Sorting the writes by region once, for all
//! threads, would scale further, but costs more per write than a cache miss does.

use std::num::NonZeroUsize;
use std::thread;

use fearless_simd::prelude::*;

use super::{BloomFilter, Layout};
use crate::batch::{CHUNK, for_chunks};
use crate::buffer::Buffer;
use crate::table::{Bytes, GUARD, Reader, ViewMut};
use crate::vector::with_simd;
use crate::{Insert, Key, KeyHash, KeyView, VectorLevel};

/// The fewest keys per thread that make starting a thread worthwhile.
const SHARE: usize = 1 << 16;
/// The most byte keys that are hashed in one round, before their hashes are inserted.
const ROUND: usize = 1 << 20;

impl<S: Layout + Send + Sync> BloomFilter<S> {
    /// Builds the table that [`insert_batch`](Insert::insert_batch) would, on up to `threads` threads.
    ///
    /// The threads share the hashing of byte keys, for which the call holds up to 8 MiB, and the cache misses
    /// of a table above 24 MiB. Other work is quicker on one thread, so it runs on the caller's.
    pub fn insert_parallel<K: Key + Sync>(&mut self, keys: &[K], threads: NonZeroUsize) {
        let threads = threads.get().min(keys.len() / SHARE);
        if threads < 2 || !matches!(keys[0].view(), KeyView::Bytes(_)) {
            return self.insert_by_region(keys, threads);
        }
        let mut hashes = vec![KeyHash(0); keys.len().min(ROUND)];
        for keys in keys.chunks(ROUND) {
            let (hashes, share) = (&mut hashes[..keys.len()], keys.len().div_ceil(threads));
            on_threads(keys.chunks(share).zip(hashes.chunks_mut(share)), |(keys, hashes)| {
                hashes.iter_mut().zip(keys).for_each(|(hash, key)| hash.0 = self.hasher.hash(key));
            });
            self.insert_by_region(hashes, threads);
        }
    }

    fn insert_by_region<K: Key + Sync>(&mut self, keys: &[K], threads: usize) {
        if threads < 2 || !self.table.view().exceeds_caches() {
            _ = self.insert_batch(keys);
            return;
        }
        let (shape, level, hasher, mut table) =
            (self.shape, self.level, self.hasher, self.table.view_mut());
        let len =
            (shape.memory_bytes() + GUARD as u64).div_ceil(threads as u64).next_multiple_of(64);
        let borders = on_threads((0..).zip(table.regions(len as usize)), |(nth, table)| {
            let mut region = Region {
                shape,
                level,
                table,
                start: nth * len,
                len,
                queue: Queue::default(),
                border: Vec::new(),
            };
            for_chunks(keys, shape.chunk_len(), hasher, level, |chunk| {
                shape.writes(level, chunk.hashes, &mut |offsets, arguments| {
                    region.take(offsets, arguments)
                });
            });
            region.apply(region.queue.len);
            region.border
        });
        for (offset, argument) in borders.into_iter().flatten() {
            let mut buffer = Buffer::<u64, 1>::new();
            let offsets = table.read().offsets(GUARD, &mut buffer, 1, |_| offset);
            shape.apply(level, table.reborrow(), offsets, &[argument]);
        }
    }
}

/// Works on the first item on this thread, and on each of the others on a new one.
fn on_threads<T: Send, R: Send>(
    mut items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    thread::scope(|scope| {
        let (first, work) = (items.next(), &work);
        let others: Vec<_> = items.map(|item| scope.spawn(move || work(item))).collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.map(work).into_iter().chain(joined).collect()
    })
}

/// Pending writes, whose cache lines are being prefetched.
struct Queue {
    offsets: [u64; Self::ROOM],
    arguments: [u64; Self::ROOM],
    len: usize,
}

impl Queue {
    /// Room for a chunk left by [`Region::take`], the chunk that it adds, and a vector stored past the end.
    const ROOM: usize = 2 * CHUNK + 8;
}

impl Default for Queue {
    fn default() -> Self {
        Self { offsets: [0; Self::ROOM], arguments: [0; Self::ROOM], len: 0 }
    }
}

/// One thread's part of the table.
struct Region<'a, S> {
    shape: S,
    level: VectorLevel,
    table: ViewMut<'a>,
    start: u64,
    len: u64,
    queue: Queue,
    /// The few writes so near the end that they may reach into the next region. They are made last.
    border: Vec<(u64, u64)>,
}

impl<S: Layout> Region<'_, S> {
    /// Queues the given writes that lie in the region, and applies the older ones when the queue is long.
    fn take(&mut self, offsets: &[u64], arguments: &[u64]) {
        for (offsets, arguments) in offsets.chunks(CHUNK).zip(arguments.chunks(CHUNK)) {
            let (waiting, this) = (self.queue.len, &mut *self);
            with_simd!(this.level, simd => this.enqueue(simd, offsets, arguments));
            self.queue.offsets[waiting..self.queue.len]
                .iter()
                .for_each(|&offset| self.table.read().prefetch(offset));
            if self.queue.len > CHUNK {
                self.apply(waiting);
            }
        }
    }

    #[inline(always)]
    fn enqueue<V: Simd>(&mut self, simd: V, offsets: &[u64], arguments: &[u64]) {
        let (start, last, lanes) = (self.start, self.len - GUARD as u64, V::u64s::LEN);
        let (queue, mut len, mut done) = (&mut self.queue, 0, 0);
        let (kept_offsets, kept_arguments) =
            (&mut queue.offsets[queue.len..], &mut queue.arguments[queue.len..]);
        for (offsets, arguments) in offsets.chunks_exact(lanes).zip(arguments.chunks_exact(lanes)) {
            let inside = V::u64s::from_slice(simd, offsets) - start;
            let is_own = inside.simd_le(last);
            if (inside.simd_lt(self.len) & !is_own).any_true() {
                break;
            }
            inside.compress(is_own).store_slice(&mut kept_offsets[len..len + lanes]);
            V::u64s::from_slice(simd, arguments)
                .compress(is_own)
                .store_slice(&mut kept_arguments[len..len + lanes]);
            len += is_own.to_bitmask().count_ones() as usize;
            done += lanes;
        }
        for (&offset, &argument) in offsets[done..].iter().zip(&arguments[done..]) {
            let inside = offset.wrapping_sub(start);
            if inside <= last {
                (kept_offsets[len], kept_arguments[len]) = (inside, argument);
                len += 1;
            } else if inside < self.len {
                self.border.push((offset, argument));
            }
        }
        queue.len += len;
    }

    /// Makes the first `count` writes of the queue.
    fn apply(&mut self, count: usize) {
        let (queue, mut buffer) = (&mut self.queue, Buffer::<u64, CHUNK>::new());
        let offsets = self.table.read().offsets(GUARD, &mut buffer, count, |i| queue.offsets[i]);
        self.shape.apply(self.level, self.table.reborrow(), offsets, &queue.arguments[..count]);
        queue.offsets.copy_within(count..queue.len, 0);
        queue.arguments.copy_within(count..queue.len, 0);
        queue.len -= count;
    }
}
