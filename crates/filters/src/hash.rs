//! The hash functions, one of which gives a filter its seeded 64-bit hash of each key.

use std::fmt;
use std::hash::{BuildHasher, RandomState};

use rapidhash::v3::{RapidSecrets, rapidhash_v3_inline};
use siphasher::sip::SipHasher13;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use xxhash_rust::xxh64::xxh64;

/// How a filter hashes its keys. Each gives the same hashes on every machine and in every release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HashFunction {
    /// SplitMix64's mixer for integers, and XXH3 for bytes. It is the fastest for batches of integers, since it
    /// runs in vector registers.
    #[default]
    Standard,
    /// The fewest instructions for one key: wyrand's step for integers, and rapidhash v3 for bytes.
    Quick,
    /// XXH64, with an integer as 8 little-endian bytes. With the seed 0 it is Parquet's hash.
    Xxh64,
    /// SipHash-1-3, for keys that an adversary chooses. Its seed must stay secret, and so must a saved
    /// filter, which holds it. A [`Builder`](crate::Builder) that is given no seed draws a random one.
    Siphash,
}

impl HashFunction {
    /// Every function, in the order of their numbers in a saved filter.
    pub const ALL: &[Self] = &[Self::Standard, Self::Quick, Self::Xxh64, Self::Siphash];

    /// `standard`, `quick`, `xxh64` or `siphash`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Quick => "quick",
            Self::Xxh64 => "xxh64",
            Self::Siphash => "siphash",
        }
    }

    pub(crate) fn default_seed(self) -> u64 {
        if self == Self::Siphash { RandomState::new().hash_one(0) } else { 0 }
    }
}

impl fmt::Display for HashFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The multiplier that draws further numbers from a hash, by repeated multiplication. It scores well
/// in the spectral test (Steele and Vigna, 2022).
pub(crate) const MULTIPLIER: u64 = 0xd134_2543_de82_ef95;

/// 2^64 divided by the golden ratio: the step between the inputs of [`mix`] in SplitMix64.
pub(crate) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser (Steele, Lea and Flood, 2014): a bijection in which every input bit
/// reaches every output bit. It needs no 128-bit product, so it vectorises.
#[inline(always)]
pub(crate) fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A filter's hash function, with its seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hasher {
    pub(crate) function: HashFunction,
    pub(crate) seed: u64,
    /// The seed, mixed: otherwise seeds 0 and 1 would only exchange the hashes of neighbouring keys.
    pub(crate) salt: u64,
}

/// Evaluates the expression, in which `$hasher` is rebound. The expression is compiled once for each of the two
/// fast functions, with no branch on the function inside, and once for the rest.
macro_rules! by_function {
    ($hasher:ident => $work:expr) => {{
        use $crate::HashFunction::{Quick, Standard};
        match $hasher.function {
            Standard => {
                let $hasher = Hasher { function: Standard, ..$hasher };
                $work
            }
            Quick => {
                let $hasher = Hasher { function: Quick, ..$hasher };
                $work
            }
            _ => $work,
        }
    }};
}
pub(crate) use by_function;

impl Hasher {
    #[inline(always)]
    pub(crate) fn new(function: HashFunction, seed: u64) -> Self {
        Self { function, seed, salt: mix(seed.wrapping_add(GOLDEN)) }
    }

    #[inline(always)]
    pub(crate) fn integer(self, key: u64) -> u64 {
        match self.function {
            HashFunction::Standard => mix(key ^ self.salt),
            // The output of wyrand (Wang Yi) after `key` steps from the salt.
            HashFunction::Quick => {
                let state = key.wrapping_mul(0x2d35_8dcc_aa6c_78a5).wrapping_add(self.salt);
                let product = u128::from(state) * u128::from(state ^ 0x8bb8_4b93_962e_acc9);
                (product >> 64) as u64 ^ product as u64
            }
            function => slow_integer(function, self.seed, key),
        }
    }

    #[inline(always)]
    pub(crate) fn bytes(self, key: &[u8]) -> u64 {
        match self.function {
            HashFunction::Standard => xxh3_64_with_seed(key, self.seed),
            HashFunction::Quick => {
                rapidhash_v3_inline::<true, false, false>(key, &RapidSecrets::seed_cpp(self.seed))
            }
            function => slow_bytes(function, self.seed, key),
        }
    }
}

#[inline(never)]
fn slow_integer(function: HashFunction, seed: u64, key: u64) -> u64 {
    slow_bytes(function, seed, &key.to_le_bytes())
}

#[inline]
fn slow_bytes(function: HashFunction, seed: u64, key: &[u8]) -> u64 {
    match function {
        HashFunction::Siphash => SipHasher13::new_with_keys(seed, !seed).hash(key),
        _ => xxh64(key, seed),
    }
}
