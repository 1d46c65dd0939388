//! The largest values that constructors accept.

/// The most keys that a filter can be sized for.
pub const MAX_CAPACITY: u64 = 1 << 40;
/// The largest table, in bits: 1 TiB.
pub const MAX_BITS: u64 = 1 << 43;
/// The most probes per key in the Bloom family.
pub const MAX_HASHES: u32 = 64;
/// The most blocks in a split-block filter, which is Parquet's limit.
pub const MAX_SPLIT_BLOCKS: u64 = (1 << 31) - 1;
/// The most buckets, or windows, in the cuckoo family.
pub const MAX_BUCKETS: u64 = u32::MAX as u64;
/// The largest `max_swaps`. An insert keeps up to 24 bytes per swap, so that it can undo them.
pub const MAX_SWAPS: u32 = 10_000_000;
