//! `filterbench`, with the fastest filters on crates.io and the memory floor added to its registry.

mod bloom;
mod floor;
mod fuse;
mod growable;
mod removing;

use std::hash::{BuildHasher, Hasher};

use filterbench::Registry;
use filterbench::filters::{Key, KeyView};
use foldhash::fast::FixedState;

/// The hash that every peer is given: foldhash's fast variant, which is quicker than ours and
/// than any peer's default.
struct Fold(FixedState);

impl Fold {
    fn new(seed: u64) -> Self {
        Self(FixedState::with_seed(seed))
    }

    #[inline(always)]
    fn hash(&self, key: impl Key) -> u64 {
        let mut hasher = self.0.build_hasher();
        match key.view() {
            KeyView::Integer(integer) => hasher.write_u64(integer),
            KeyView::Bytes(bytes) => hasher.write(bytes),
            KeyView::Hash(hash) => return hash.0,
        }
        hasher.finish()
    }
}

fn main() -> std::process::ExitCode {
    let peers = [
        bloom::fastbloom(),
        bloom::sbbf_safe(),
        removing::cuckoofilter(),
        bloom::sbbf_inlined(),
        fuse::xorf(),
        floor::floor(),
        removing::qfilter(),
        bloom::fastbloom_atomic(),
        growable::growable(),
    ];
    filterbench::main(peers.into_iter().fold(Registry::built_in(), Registry::with))
}
