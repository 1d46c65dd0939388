//! The Bloom filters of `fastbloom` and `sbbf-rs-safe`, through their calls that take a hash.

use filterbench::filters::prelude::*;
use filterbench::filters::{Full, Key};
use filterbench::{Design, Family};

use crate::Fold;

struct Peer<F>(F, Fold);

/// Both crates give their calls the same names.
macro_rules! adapt {
    ($peer:ty, $bytes:ident) => {
        impl Filter for Peer<$peer> {
            #[inline(always)]
            fn contains(&self, key: impl Key) -> bool {
                self.0.contains_hash(self.1.hash(key))
            }

            fn memory_bytes(&self) -> u64 {
                size_of_val(self.0.$bytes()) as u64
            }
        }

        impl Insert for Peer<$peer> {
            #[inline(always)]
            fn insert(&mut self, key: impl Key) -> Result<(), Full> {
                self.0.insert_hash(self.1.hash(key));
                Ok(())
            }
        }
    };
}

adapt!(fastbloom::BloomFilter, as_slice);
adapt!(sbbf_rs_safe::Filter, as_bytes);

pub fn fastbloom() -> Family {
    Family::new(
        "fastbloom",
        "the fastbloom crate, with the bits and probes of `bloom`",
        |request| {
            let shape = request.size(Bloom::builder()).shape()?;
            let design = Design::new(shape.memory_bytes(), move |seed| {
                let filter = fastbloom::BloomFilter::with_num_bits(shape.bits() as usize)
                    .seed(&0)
                    .hashes(shape.hashes());
                Ok(Peer(filter, Fold::new(seed)))
            });
            Ok(design.built("bits", shape.bits()).built("hashes", shape.hashes()))
        },
    )
}

pub fn sbbf() -> Family {
    Family::new(
        "sbbf-rs-safe",
        "the sbbf-rs-safe crate, with the blocks of `split-block`",
        |request| {
            let shape = request.size(SplitBlock::builder()).shape()?;
            // It takes whole bits per key, so it is told of one-bit keys.
            let build = move |seed| {
                Ok(Peer(sbbf_rs_safe::Filter::new(1, shape.bits() as usize), Fold::new(seed)))
            };
            Ok(Design::new(shape.memory_bytes(), build).built("bits", shape.bits()))
        },
    )
}
