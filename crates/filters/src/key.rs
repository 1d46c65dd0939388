//! What a key is, and how its parts are handed to a hash function.

use crate::HashFunction;
use crate::hash::{GOLDEN, Hasher, MULTIPLIER};
use crate::table::prefetch;

/// A key's hash. Pass one as a key to use a hash function of your own: filters take it as it is,
/// so all of its bits must be well mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyHash(pub u64);

impl KeyHash {
    /// The hash that a filter with this seed and the standard hash function takes from the key. It is the
    /// same on every machine. [`HashFunction::hash`] gives that of the other functions.
    #[inline(always)]
    pub fn of(key: impl Key, seed: u64) -> Self {
        HashFunction::Standard.hash(key, seed)
    }
}

/// A key as one value. An integer and its bytes are different keys.
#[derive(Clone, Copy, Debug)]
pub enum KeyView<'a> {
    /// An integer.
    Integer(u64),
    /// Text or bytes.
    Bytes(&'a [u8]),
    /// A key that is already hashed.
    Hash(KeyHash),
}

/// A value that filters accept as a key: an integer, text, bytes, a [`KeyHash`], a tuple of keys, or a pointer
/// to one. Integers of equal value are the same key, whatever their type.
///
/// A type of your own implements either method:
///
/// ```
/// use filterbench_filters::{Key, KeyHasher, prelude::*};
///
/// struct Cell {
///     row: String,
///     column: u32,
/// }
///
/// impl Key for Cell {
///     fn hash_parts(&self, hasher: &mut KeyHasher) {
///         hasher.write(&self.row);
///         hasher.write(self.column);
///     }
/// }
///
/// let mut cells = Bloom::new(1000, 0.01)?;
/// cells.insert(Cell { row: "total".into(), column: 7 })?;
/// assert!(cells.contains(("total", 7)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`std::hash::Hash`] is not used because its output may change between builds.
pub trait Key {
    /// Writes each of the key's parts to the hasher, in order.
    #[inline(always)]
    fn hash_parts(&self, hasher: &mut KeyHasher) {
        assert!(!hasher.is_for_view(), "a `Key` must implement `hash_parts` or `view`");
        hasher.absorb(self.view());
    }

    /// The key as one value, for a filter that brings its own hash function. For a key of several parts, this
    /// is a digest of them.
    #[inline(always)]
    fn view(&self) -> KeyView<'_> {
        KeyView::Integer(Hasher::digest(self))
    }
}

impl HashFunction {
    /// The hash that a filter with this function and seed takes from the key. Many such filters can
    /// be asked with it, so that the key is hashed only once.
    #[inline(always)]
    pub fn hash(self, key: impl Key, seed: u64) -> KeyHash {
        KeyHash(Hasher::new(self, seed).hash(&key))
    }
}

impl Hasher {
    #[inline(always)]
    pub(crate) fn hash(self, key: &impl Key) -> u64 {
        KeyHasher::new(self, Job::Hash).finish(key)
    }

    /// For [`Key::view`].
    #[inline(always)]
    pub(crate) fn digest(key: &(impl Key + ?Sized)) -> u64 {
        KeyHasher::new(Self::new(HashFunction::Standard, 0), Job::View).finish(key)
    }

    /// Starts to load the bytes that the key points to.
    #[inline(always)]
    pub(crate) fn prefetch(self, key: &impl Key) {
        KeyHasher::new(self, Job::Prefetch).finish(key);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    Hash,
    Prefetch,
    /// Hash for the default of [`Key::view`], so that the default of [`Key::hash_parts`] would call that again.
    View,
}

/// Takes the parts of one key; see [`Key`].
///
/// Each part is hashed with a seed that comes from the parts before it. So their order and their
/// boundaries count: `("ab", "c")` and `("a", "bc")` are different keys.
pub struct KeyHasher {
    hasher: Hasher,
    job: Job,
    /// The hash of the parts so far.
    hash: Option<u64>,
}

impl KeyHasher {
    /// Adds one part.
    #[inline(always)]
    pub fn write(&mut self, part: impl Key) {
        if self.is_for_view() {
            self.job = Job::Hash;
        }
        part.hash_parts(self);
    }

    #[inline(always)]
    fn new(hasher: Hasher, job: Job) -> Self {
        Self { hasher, job, hash: None }
    }

    #[inline(always)]
    fn finish(mut self, key: &(impl Key + ?Sized)) -> u64 {
        key.hash_parts(&mut self);
        self.hash.unwrap_or(self.hasher.salt)
    }

    #[inline(always)]
    pub(crate) fn is_for_view(&self) -> bool {
        self.job == Job::View
    }

    #[inline(always)]
    pub(crate) fn absorb(&mut self, part: KeyView<'_>) {
        if self.job == Job::Prefetch {
            if let KeyView::Bytes(bytes) = part {
                prefetch(bytes.as_ptr());
            }
            return;
        }
        let Hasher { function, seed, .. } = self.hasher;
        let hasher = match self.hash {
            Some(hash) => Hasher::new(function, hash ^ seed),
            None => self.hasher,
        };
        self.hash = Some(match part {
            KeyView::Hash(KeyHash(hash)) if self.hash.is_none() => hash,
            KeyView::Integer(value) | KeyView::Hash(KeyHash(value)) => hasher.integer(value),
            KeyView::Bytes(bytes) => hasher.bytes(bytes),
        });
    }

    /// Adds an integer that is negative, or 2^64 or more.
    #[inline(always)]
    pub(crate) fn write_signed(&mut self, value: i128) {
        match i64::try_from(value) {
            // Parquet hashes the two's complement.
            Ok(value) if self.hasher.function == HashFunction::Xxh64 => self.write(value as u64),
            _ if value < 0 => self.write((value as u64, (value >> 64) as u64 ^ MULTIPLIER)),
            _ => self.write_wide(value as u128),
        }
    }

    /// Adds an integer of 2^64 or more. A constant keeps it apart from the pair of its halves.
    #[inline(always)]
    pub(crate) fn write_wide(&mut self, value: u128) {
        self.write((value as u64, (value >> 64) as u64 ^ GOLDEN));
    }
}
