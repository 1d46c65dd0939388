#![doc = include_str!("../README.md")]

mod any;
mod batch;
pub mod bloom;
mod buffer;
mod builder;
pub mod cuckoo;
mod error;
pub mod growing;
mod hash;
mod iter;
mod key;
mod key_types;
pub mod limits;
mod probability;
mod scaling;
mod stored;
mod table;
mod traits;
mod vector;

pub use any::{AnyFilter, AnyKind, AnyView};
pub use bloom::{Blocked, Bloom, Counting, SplitBlock};
pub use builder::{Builder, Sizing};
pub use cuckoo::{Cuckoo, Eviction, SemiSorted, Windowed};
pub use error::{Error, Full, Rejected};
pub use growing::Growing;
pub use hash::HashFunction;
pub use key::{Key, KeyHash, KeyHasher, KeyView};
pub use stored::{LoadError, Save, Viewable};
pub use traits::{
    Attempt, Estimate, Fill, Filter, Insert, InsertNew, New, OnFull, Remove, Shape,
    runs_default_batch,
};
pub use vector::VectorLevel;

/// Where a filter keeps its table. These names are needed only to write out a filter's type.
pub mod storage {
    pub use crate::table::{Atomics, Bytes, Shared, SharedTable, Storage, Table, View};
}

/// The filters, and the traits that hold their methods.
pub mod prelude {
    pub use crate::{AnyFilter, Growing, HashFunction};
    pub use crate::{Blocked, Bloom, Counting, Cuckoo, Eviction, SemiSorted, SplitBlock, Windowed};
    pub use crate::{Estimate, Filter, Insert, InsertNew, Remove, Save, Shape, Viewable};
}

/// Runs the README's example as a doctest.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
