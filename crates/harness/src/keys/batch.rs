//! Keys as they are handed to a filter.

/// Some keys, of one of the two types that filters are measured on.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    /// Generated keys of the kinds `u64` and `sequential`.
    Integers(&'a [u64]),
    /// All other keys.
    Bytes(&'a [&'a [u8]]),
}
