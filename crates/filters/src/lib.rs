//! Fast Bloom and cuckoo filters, each with a model of its false-positive rate.
//!
//! A filter answers "was this key inserted?" in a few bits per key. It never misses a key that it
//! accepted, and says yes to an absent key at a rate that you choose.
//!
//! ```
//! use filterbench_filters::prelude::*;
//!
//! let mut fruit = Bloom::new(1000, 0.01)?;
//! fruit.insert("apple")?;
//! fruit.insert("banana")?;
//! assert!(fruit.contains("apple") && fruit.contains("banana"));
//! assert_eq!(fruit.to_string(), "bloom: m = 9600 bits, k = 7, 14 bits set (0.1%)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A cuckoo filter can also remove a key, and can run out of room:
//!
//! ```
//! use filterbench_filters::prelude::*;
//!
//! let mut pets = Cuckoo::with_capacity(1000)?;
//! pets.insert("dog")?;
//! assert!(pets.contains("dog"));
//! assert!(pets.remove("dog"));
//! assert!(!pets.contains("dog"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Batch calls are several times faster than a loop, because they use vector instructions and
//! overlap their cache misses. A [`Builder`] sets any parameter, and a [`Shape`] tells a filter's
//! size and rate before any memory is allocated:
//!
//! ```
//! use filterbench_filters::prelude::*;
//!
//! let shape = Cuckoo::builder().capacity(100_000).fp_target(0.001).shape()?;
//! assert_eq!(shape.fingerprint_bits(), 13);
//! assert!(shape.fp_rate(100_000) < 0.001);
//!
//! let keys: Vec<u64> = (0..100_000).collect();
//! let mut filter = shape.build(42)?;
//! filter.insert_batch(&keys)?;
//! let mut found = vec![false; keys.len()];
//! filter.contains_batch(&keys, &mut found);
//! assert!(found.iter().all(|&found| found));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Any filter can be [saved](Save) and loaded again.
//!
//! | filter | removes | choose it for |
//! |---|---|---|
//! | [`Bloom`] | no | the least memory at rates of about 1% and above; inserts that never fail |
//! | [`SplitBlock`] | no | the fastest inserts and lookups; Parquet's layout |
//! | [`Blocked`] | no | one cache line or one word per key |
//! | [`Counting`] | yes | removal with inserts that never fail, at four times the memory |
//! | [`Cuckoo`] | yes | low rates, with fast lookups |
//! | [`SemiSorted`] | yes | one bit per slot less than [`Cuckoo`], for slower operations |
//! | [`Windowed`] | yes | about the same saving, for slower inserts |

mod batch;
pub mod bloom;
mod buffer;
mod builder;
pub mod cuckoo;
mod error;
mod key;
pub mod limits;
mod probability;
mod scaling;
mod stored;
mod table;
mod traits;
mod vector;

pub use bloom::{Blocked, Bloom, Counting, SplitBlock};
pub use builder::{Builder, Sizing};
pub use cuckoo::{Cuckoo, Eviction, SemiSorted, Windowed};
pub use error::{Error, Full, Rejected};
pub use key::{Key, KeyHash, KeyView};
pub use stored::{LoadError, Save};
pub use traits::{
    Attempt, Fill, Filter, Insert, InsertNew, OnFull, Remove, Shape, runs_default_batch,
};
pub use vector::VectorLevel;

/// The filters, and the traits that hold their methods.
pub mod prelude {
    pub use crate::{Blocked, Bloom, Counting, Cuckoo, Eviction, SemiSorted, SplitBlock, Windowed};
    pub use crate::{Filter, Insert, InsertNew, Remove, Save, Shape};
}

/// Runs the README's example as a doctest.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
