//! The Bloom filters of `fastbloom`, `sbbf-rs-safe` and `sbbf-rs`, through their calls that take a hash.

use filterbench::filters::prelude::*;
use filterbench::filters::{Full, Key};
use filterbench::{Design, Family, Keys};
use sbbf_rs::{BUCKET_SIZE, FilterFn};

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
adapt!(fastbloom::AtomicBloomFilter, as_slice);
adapt!(sbbf_rs_safe::Filter, as_bytes);

/// sbbf-rs-safe calls the kernel of sbbf-rs through a stored function pointer. This type calls the kernel
/// directly, so that a native build inlines it, which is about twice as fast in cache.
struct Inlined(Peer<sbbf_rs_safe::Filter>);

impl Filter for Inlined {
    #[inline(always)]
    #[expect(unsafe_code)]
    fn contains(&self, key: impl Key) -> bool {
        let table = self.0.0.as_bytes();
        // SAFETY: the safe crate allocated these bytes for this call: aligned, and at least one block.
        unsafe {
            FilterFn::new().contains(table.as_ptr(), table.len() / BUCKET_SIZE, self.0.1.hash(key))
        }
    }

    fn memory_bytes(&self) -> u64 {
        self.0.0.as_bytes().len() as u64
    }
}

impl Insert for Inlined {
    #[inline(always)]
    #[expect(unsafe_code)]
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        let table = self.0.0.as_bytes_mut();
        // SAFETY: as in `contains`.
        unsafe {
            FilterFn::new().insert(
                table.as_mut_ptr(),
                table.len() / BUCKET_SIZE,
                self.0.1.hash(key),
            )
        };
        Ok(())
    }
}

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

pub fn fastbloom_atomic() -> Family {
    Family::new("fastbloom-atomic", "the same crate's filter for several threads", |request| {
        let shape = request.size(Bloom::builder()).shape()?;
        let design = Design::new(shape.memory_bytes(), move |seed| {
            let filter = fastbloom::AtomicBloomFilter::with_num_bits(shape.bits() as usize)
                .seed(&0)
                .hashes(shape.hashes());
            Ok(Peer(filter, Fold::new(seed)))
        });
        Ok(design.built("bits", shape.bits()).built("hashes", shape.hashes()).shared_by(
            |Peer(filter, fold)| {
                Box::new(|keys, _| match keys {
                    Keys::Integers(keys) => {
                        keys.iter().for_each(|key| _ = filter.insert_hash(fold.hash(key)))
                    }
                    Keys::Bytes(keys) => {
                        keys.iter().for_each(|key| _ = filter.insert_hash(fold.hash(key)))
                    }
                })
            },
        ))
    })
}

fn split_block<F: Insert + Send + Sync + 'static>(
    name: &'static str,
    about: &'static str,
    wrap: fn(Peer<sbbf_rs_safe::Filter>) -> F,
) -> Family {
    Family::new(name, about, move |request| {
        let shape = request.size(SplitBlock::builder()).shape()?;
        // The crate takes only whole bits per key, so ask for 1 bit per key and as many keys as bits.
        let build = move |seed| {
            Ok(wrap(Peer(sbbf_rs_safe::Filter::new(1, shape.bits() as usize), Fold::new(seed))))
        };
        Ok(Design::new(shape.memory_bytes(), build).built("bits", shape.bits()))
    })
}

pub fn sbbf_safe() -> Family {
    split_block(
        "sbbf-rs-safe",
        "the sbbf-rs-safe crate, with the blocks of `split-block`",
        |peer| peer,
    )
}

pub fn sbbf_inlined() -> Family {
    split_block("sbbf-rs", "the same, through the unsafe calls of the sbbf-rs crate", Inlined)
}
