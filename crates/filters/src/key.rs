//! Keys, and the one seeded 64-bit hash that a filter takes from each.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A key's hash. Pass one as a key to use a hash function of your own: filters take it as it is,
/// so all of its bits must be well mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyHash(pub u64);

impl KeyHash {
    /// The hash that a filter with this seed takes from the key. It is the same on every machine.
    #[inline(always)]
    pub fn of(key: impl Key, seed: u64) -> Self {
        Self(Hasher::new(seed).hash(&key))
    }
}

/// What a key consists of. An integer and its bytes are different keys.
#[derive(Clone, Copy, Debug)]
pub enum KeyView<'a> {
    /// An integer, hashed by a bijective mixer.
    Integer(u64),
    /// Text or bytes, hashed by XXH3.
    Bytes(&'a [u8]),
    /// A key that is already hashed.
    Hash(KeyHash),
}

/// A value that filters accept as a key: a `u64`, text, bytes or a [`KeyHash`].
///
/// [`std::hash::Hash`] is not used because its output may change between builds.
pub trait Key {
    /// The key's content.
    fn view(&self) -> KeyView<'_>;
}

macro_rules! keys {
    ($([$($generics:tt)*] $type:ty: |$key:ident| $view:expr;)*) => {$(
        impl<$($generics)*> Key for $type {
            #[inline(always)]
            fn view(&self) -> KeyView<'_> {
                let $key = self;
                $view
            }
        }
    )*};
}

keys! {
    [] u64: |key| KeyView::Integer(*key);
    [] KeyHash: |key| KeyView::Hash(*key);
    [] str: |key| KeyView::Bytes(key.as_bytes());
    [] String: |key| KeyView::Bytes(key.as_bytes());
    [] [u8]: |key| KeyView::Bytes(key);
    [] Vec<u8>: |key| KeyView::Bytes(key);
    [const N: usize] [u8; N]: |key| KeyView::Bytes(key);
    [K: Key + ?Sized] &K: |key| K::view(key);
    [K: Key + ?Sized] Box<K>: |key| K::view(key);
}

/// The multiplier that draws further numbers from a hash, by repeated multiplication. It scores well
/// in the spectral test (Steele and Vigna, 2022).
pub(crate) const MULTIPLIER: u64 = 0xd134_2543_de82_ef95;

/// 2^64 divided by the golden ratio: the step between the inputs of [`mix`] in SplitMix64.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser (Steele, Lea and Flood, 2014): a bijection in which every input bit
/// reaches every output bit. It needs no 128-bit product, so it vectorises.
#[inline(always)]
pub(crate) fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A filter's hash function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hasher {
    pub(crate) seed: u64,
    /// The seed, mixed: otherwise seeds 0 and 1 would only exchange the hashes of neighbouring keys.
    pub(crate) salt: u64,
}

impl Hasher {
    #[inline(always)]
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, salt: mix(seed.wrapping_add(GOLDEN)) }
    }

    #[inline(always)]
    pub(crate) fn hash(self, key: &impl Key) -> u64 {
        match key.view() {
            KeyView::Integer(key) => mix(key ^ self.salt),
            KeyView::Bytes(key) => xxh3_64_with_seed(key, self.seed),
            KeyView::Hash(hash) => hash.0,
        }
    }
}
