//! Makes keys from their numbers.

use super::Keys;
use crate::filters::{KeyHash, VectorLevel};

#[derive(Clone, Copy, Debug)]
pub enum Generated {
    /// Random 64-bit integers.
    Integers,
    /// Consecutive integers. The probes lie just below the members.
    Sequential,
    /// 43 bytes: a counter of ten digits, a dash and 32 random hexadecimal digits.
    Ids,
    /// URLs that differ only in a counter, so that neighbours differ in one character.
    Urls,
}

const ID: &[u8] = b"0000000000-00000000000000000000000000000000";
const URL: &[u8] = b"https://example.com/catalog/items/0000000000000000?view=full";

impl Generated {
    /// The kind that a value of `keys` names.
    pub fn named(name: &str) -> Self {
        match name {
            "sequential" => Self::Sequential,
            "id" => Self::Ids,
            "url" => Self::Urls,
            _ => Self::Integers,
        }
    }

    pub(super) fn with<R>(
        self,
        seed: u64,
        numbers: &[u64],
        integers: &mut Vec<u64>,
        text: &mut Vec<u8>,
        work: impl FnOnce(Keys<'_>) -> R,
    ) -> R {
        // The hash of an integer is a bijection, so distinct numbers stay distinct.
        let random = |number: u64| KeyHash::of(number, seed).0;
        // Room for 2^50 members above and as many probes below, within 16 digits.
        let counter = |number: u64| number.wrapping_add((1 << 50) + (seed >> 14));
        match self {
            Self::Integers => work(integer_keys(numbers, integers, random)),
            Self::Sequential => work(integer_keys(numbers, integers, counter)),
            Self::Ids => text_keys(numbers, text, ID, work, |number, key| {
                write_digits::<10>(&mut key[..10], counter(number));
                write_digits::<16>(&mut key[11..27], random(number));
                write_digits::<16>(&mut key[27..], random(random(number)));
            }),
            Self::Urls => text_keys(numbers, text, URL, work, |number, key| {
                write_digits::<10>(&mut key[34..50], counter(number));
            }),
        }
    }
}

#[inline(always)]
fn integer_keys<'a>(numbers: &[u64], keys: &'a mut Vec<u64>, key: impl Fn(u64) -> u64) -> Keys<'a> {
    keys.resize(numbers.len(), 0);
    let slots = keys.as_mut_slice();
    VectorLevel::current().run(
        #[inline(always)]
        move || slots.iter_mut().zip(numbers).for_each(|(slot, &number)| *slot = key(number)),
    );
    Keys::Integers(keys)
}

fn text_keys<R>(
    numbers: &[u64],
    text: &mut Vec<u8>,
    template: &[u8],
    work: impl FnOnce(Keys<'_>) -> R,
    fill_in: impl Fn(u64, &mut [u8]),
) -> R {
    text.resize(numbers.len() * template.len(), 0);
    for (key, &number) in text.chunks_exact_mut(template.len()).zip(numbers) {
        key.copy_from_slice(template);
        fill_in(number, key);
    }
    work(Keys::Bytes(&text.chunks_exact(template.len()).collect::<Vec<_>>()))
}

/// Fills `digits` with the lowest digits of the number.
#[inline(always)]
fn write_digits<const BASE: u64>(digits: &mut [u8], mut number: u64) {
    for digit in digits.iter_mut().rev() {
        *digit = b"0123456789abcdef"[(number % BASE) as usize];
        number /= BASE;
    }
}
