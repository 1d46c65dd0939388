//! Finds the few bytes that give a text its structure, 64 bytes at a time.
//!
//! Fields are short, and a call of `memchr` for each would take most of the time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// The number of 64-bit masks that are computed at once.
const WORDS: usize = 64;

/// The offsets, in order, at which a text has any of four given bytes.
pub struct Marks<'a> {
    text: &'a [u8],
    bytes: [u8; 4],
    /// A bit for each byte of the text, in a ring.
    words: [u64; WORDS],
    /// The index of the current word, and its bits that have not been returned yet.
    word: usize,
    bits: u64,
}

impl<'a> Marks<'a> {
    pub fn new(text: &'a [u8], from: usize, bytes: [u8; 4]) -> Self {
        let word = from / 64;
        let words = mark(text, word - word % WORDS, bytes);
        Self { text, bytes, words, word, bits: words[word % WORDS] & (u64::MAX << (from % 64)) }
    }

    /// The next offset or, after the last, the text's length.
    #[inline(always)]
    pub fn next(&mut self) -> usize {
        while self.bits == 0 {
            self.word += 1;
            if 64 * self.word >= self.text.len() {
                return self.text.len();
            }
            if self.word.is_multiple_of(WORDS) {
                self.words = mark(self.text, self.word, self.bytes);
            }
            self.bits = self.words[self.word % WORDS];
        }
        let place = 64 * self.word + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        place
    }
}

#[inline(never)]
fn mark(text: &[u8], first_word: usize, bytes: [u8; 4]) -> [u64; WORDS] {
    let text = &text[64 * first_word..];
    let (whole, rest) = text[..text.len().min(64 * WORDS)].as_chunks::<64>();
    let mut words = [0; WORDS];
    dispatch!(Level::new(), simd => {
        for (word, chunk) in words.iter_mut().zip(whole) {
            let chunk = u8x64::from_slice(simd, chunk);
            let [a, b, c, d] = bytes;
            *word = (chunk.simd_eq(a) | chunk.simd_eq(b) | chunk.simd_eq(c) | chunk.simd_eq(d)).to_bitmask();
        }
    });
    for (bit, byte) in rest.iter().enumerate() {
        words[whole.len()] |= u64::from(bytes.contains(byte)) << bit;
    }
    words
}
