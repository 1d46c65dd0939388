//! The binary fuse filter of `xorf`, which is built once from all of its keys.

use filterbench::filters::prelude::*;
use filterbench::filters::{Full, Key};
use filterbench::{Design, Family};
use xorf::{BinaryFuse8, Filter as _};

use crate::Fold;

struct Peer {
    fold: Fold,
    /// The hashes, until the filter is built from them.
    collected: Vec<u64>,
    filter: Option<BinaryFuse8>,
}

impl Filter for Peer {
    #[inline(always)]
    fn contains(&self, key: impl Key) -> bool {
        self.filter.as_ref().is_some_and(|filter| filter.contains(&self.fold.hash(key)))
    }

    fn memory_bytes(&self) -> u64 {
        self.filter.as_ref().map_or(0, |filter| filter.len() as u64)
    }
}

impl Insert for Peer {
    #[inline(always)]
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        self.collected.push(self.fold.hash(key));
        Ok(())
    }
}

pub fn xorf() -> Family {
    Family::new(
        "xorf",
        "the xorf crate's binary fuse filter: always 8 bits, built once",
        |request| {
            let capacity = request.capacity()?;
            // Building the filter needs about 32 bytes a key.
            let design = Design::new(32 * capacity, move |seed| {
                Ok(Peer {
                    fold: Fold::new(seed),
                    collected: Vec::with_capacity(capacity as usize),
                    filter: None,
                })
            });
            // If construction fails, the filter holds nothing, and the run reports the lost keys.
            let finish = |peer: &mut Peer| {
                peer.filter = BinaryFuse8::try_from(&std::mem::take(&mut peer.collected)).ok()
            };
            Ok(design.model(|_| 1.0 / 256.0).finished_by(finish))
        },
    )
}
