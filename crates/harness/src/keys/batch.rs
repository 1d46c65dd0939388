//! Keys as they are handed to a filter.

/// Some keys, of one of the two types that filters are measured on.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    /// Generated keys of the kinds `u64` and `sequential`.
    Integers(&'a [u64]),
    /// All other keys.
    Bytes(&'a [&'a [u8]]),
}

impl Keys<'_> {
    /// The `nth` of `parts` about equal parts.
    pub(crate) fn part(self, nth: usize, parts: usize) -> Self {
        let range = |len: usize| nth * len / parts..(nth + 1) * len / parts;
        match self {
            Self::Integers(keys) => Self::Integers(&keys[range(keys.len())]),
            Self::Bytes(keys) => Self::Bytes(&keys[range(keys.len())]),
        }
    }
}
