//! Batch operations for any [`Probes`]. Each round makes one probe per key, in stages that vectorise.

use super::probes::{Probes, bit_in_word, draws};
use crate::batch::{Chunk, LONG_CHUNK};
use crate::buffer::Buffer;
use crate::hash::MULTIPLIER;
use crate::scaling::Scaling;
use crate::table::{Offsets, Reader, ViewMut};

type Stage = Buffer<u64, LONG_CHUNK>;

impl<P: Probes> Rounds for P {}

pub(super) trait Rounds: Probes {
    /// For each key, the first bit of the cell that it probes in the round with this `factor`.
    #[inline(always)]
    fn locate_each<'a>(self, hashes: &[u64], factor: u64, bits: &'a mut Stage) -> &'a [u64] {
        let locate =
            |i: usize, scaling| self.locate(hashes[i], hashes[i].wrapping_mul(factor), scaling);
        match self.span() <= u32::MAX.into() {
            true => bits.fill(hashes.len(), |i| locate(i, Scaling::Vector)),
            false => bits.fill(hashes.len(), |i| locate(i, Scaling::Scalar)),
        }
    }

    /// One probe of each key: the offset of its word, prefetched if that pays, and its first bit.
    #[inline(always)]
    fn probe_each<'a>(
        self,
        table: impl Reader,
        hashes: &[u64],
        factor: u64,
        buffers: &'a mut [Stage; 2],
    ) -> (Offsets<'a>, &'a [u64]) {
        let [bits, offsets] = buffers;
        let bits = self.locate_each(hashes, factor, bits);
        let offsets =
            table.offsets(size_of::<u64>(), offsets, bits.len(), |i| self.split(bits[i]).0);
        if table.needs_prefetch() && (factor == MULTIPLIER || !Self::ONE_LINE) {
            offsets.each().iter().for_each(|&offset| table.prefetch(offset));
        }
        (offsets, bits)
    }

    /// [`word_of`](Probes::word_of) for each key, with the words prefetched if that pays.
    #[inline(always)]
    fn words_of<'a>(
        self,
        table: impl Reader,
        hashes: &[u64],
        buffers: &'a mut [Stage; 2],
        masks: &'a mut Stage,
    ) -> (Offsets<'a>, &'a [u64]) {
        let (offsets, masks) = (
            self.probe_each(table, hashes, MULTIPLIER, buffers).0,
            masks.fill(hashes.len(), |_| 0),
        );
        for factor in draws(1, self.probes()) {
            for (mask, hash) in masks.iter_mut().zip(hashes) {
                *mask |= bit_in_word(hash.wrapping_mul(factor));
            }
        }
        (offsets, masks)
    }

    /// Tests one probe of every key, and repeats with the keys that are left. An absent key fails
    /// after about two probes, and no branch depends on one key's answer.
    #[inline(always)]
    fn test_in_rounds(self, table: impl Reader, hashes: &[u64], found: &mut [bool]) {
        let (mut live, mut passed, mut places) =
            (Stage::new(), Stage::new(), Buffer::<u16, LONG_CHUNK>::new());
        let (mut buffers, mut words) = ([Stage::new(), Stage::new()], Stage::new());
        if self.is_one_word() {
            let (offsets, masks) = self.words_of(table, hashes, &mut buffers, &mut live);
            let words = table.gather(offsets, &mut words);
            return found
                .iter_mut()
                .zip(masks)
                .zip(words)
                .for_each(|((found, mask), word)| *found = mask & !*word == 0);
        }
        let mut count = hashes.len();
        let (live, passed, places) = (
            live.fill(count, |i| hashes[i]),
            passed.fill(count, |_| 1),
            places.fill(count, |i| i as u16),
        );
        for (rounds_left, factor) in (0..self.probes() as usize).rev().zip(draws(1, self.probes()))
        {
            let (offsets, bits) = self.probe_each(table, &live[..count], factor, &mut buffers);
            let words = table.gather(offsets, &mut words);
            let mut left = 0;
            for ((passed, &word), &bit) in passed[..count].iter_mut().zip(&*words).zip(bits) {
                *passed &= self.flag(word, self.split(bit).1);
                left += *passed as usize;
            }
            // Dropping the keys that failed costs about as much as a round in cache.
            let worth = if table.exceeds_caches() && !Self::ONE_LINE { 6 } else { 1 };
            if (count - left) * rounds_left * worth > count * 3 / 2 {
                let mut kept = 0;
                for i in 0..count {
                    (live[kept], places[kept]) = (live[i], places[i]);
                    kept += passed[i] as usize;
                }
                count = kept;
                passed[..count].fill(1);
            }
        }
        found.fill(false);
        for (&place, &passed) in places[..count].iter().zip(&*passed) {
            found[usize::from(place)] = passed != 0;
        }
    }

    /// Sets the keys' cells in rounds, one cell of every key per round.
    #[inline(always)]
    fn raise_in_rounds(self, mut table: ViewMut<'_>, hashes: &[u64]) {
        let (mut buffers, mut units) = ([Stage::new(), Stage::new()], Stage::new());
        if self.is_one_word() {
            let (offsets, masks) = self.words_of(table.read(), hashes, &mut buffers, &mut units);
            return self.raise_each(table, offsets, masks);
        }
        for factor in draws(1, self.probes()) {
            let (offsets, bits) = self.probe_each(table.read(), hashes, factor, &mut buffers);
            self.raise_each(table.reborrow(), offsets, self.units(bits, &mut units));
        }
    }

    /// For each cell, a mask of its lowest bit within its word.
    #[inline(always)]
    fn units<'a>(self, bits: &[u64], units: &'a mut Stage) -> &'a [u64] {
        units.fill(bits.len(), |i| 1 << self.split(bits[i]).1)
    }

    #[inline(always)]
    fn raise_each(self, mut table: ViewMut<'_>, offsets: Offsets<'_>, units: &[u64]) {
        table.update_each::<u64>(offsets, units, |word, unit| {
            word.0 = self.raised(u64::from_le(word.0), unit).to_le()
        });
    }

    #[inline(always)]
    fn emit_in_rounds(self, hashes: &[u64], emit: &mut dyn FnMut(&[u64], &[u64])) {
        let (mut bits, mut offsets, mut units) = (Stage::new(), Stage::new(), Stage::new());
        for factor in draws(1, self.probes()) {
            let bits = self.locate_each(hashes, factor, &mut bits);
            emit(offsets.fill(bits.len(), |i| self.split(bits[i]).0), self.units(bits, &mut units));
        }
    }

    /// Calls `step` on each key in order, while prefetching the cells of later keys.
    #[inline(always)]
    fn each_in_order(
        self,
        mut table: ViewMut<'_>,
        chunk: Chunk<'_>,
        mut step: impl FnMut(ViewMut<'_>, usize, u64),
    ) {
        const LINES_AHEAD: usize = 128;
        let lines = if Self::ONE_LINE { 1 } else { self.probes() as usize };
        let lines = if table.read().needs_prefetch() { lines } else { 0 };
        let distance = LINES_AHEAD / lines.max(1);
        let mut ahead = chunk.hashes.iter().chain(chunk.ahead).skip(distance);
        for (i, &hash) in chunk.hashes.iter().enumerate() {
            if let Some(&ahead) = ahead.next() {
                self.cells_of(ahead)
                    .take(lines)
                    .for_each(|(offset, _)| table.read().prefetch(offset));
            }
            step(table.reborrow(), i, hash);
        }
    }
}
