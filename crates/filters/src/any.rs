//! A saved filter whose kind is not known before it is read.

use std::fmt;
use std::io::{self, Read, Write};

use crate::bloom::{BlockedShape, BloomFilter, BloomShape, CountingShape, SplitBlockShape};
use crate::cuckoo::{CuckooFilter, PlainBuckets, SortedBuckets, Windows};
use crate::growing::GrowingView;
use crate::stored::{Head, Open, Source};
use crate::table::{Bytes, Table, View};
use crate::{
    Estimate, Fill, Filter, Full, Growing, Insert, Key, LoadError, Rejected, Save, Viewable,
};

/// A filter of any kind, for a file that may hold any.
///
/// ```
/// use filterbench_filters::prelude::*;
///
/// let mut filter = Windowed::new(1000, 0.001)?;
/// filter.insert("dog")?;
/// let bytes = filter.to_bytes();
///
/// let any = AnyFilter::from_bytes(&bytes)?;
/// assert!(any.contains("dog") && any.kind() == "windowed");
/// assert!(matches!(any, AnyFilter::Windowed(same) if same == filter));
/// assert!(AnyFilter::view(&bytes)?.contains("dog"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type AnyFilter = AnyKind<Table, Growing>;

/// A view of a filter of any kind.
pub type AnyView<'a> = AnyKind<View<'a>, GrowingView<'a>>;

macro_rules! kinds {
    ($($variant:ident($type:ty) $name:literal;)*) => {
        /// An [`AnyFilter`] or an [`AnyView`].
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub enum AnyKind<T, G> {
            $(#[doc = concat!("A [`", stringify!($variant), "`](crate::", stringify!($variant), ") filter.")]
            $variant($type),)*
        }

        impl<T, G> AnyKind<T, G> {
            /// The kind's name, such as `split-block`.
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                }
            }
        }

        impl<T: Bytes, G: Open<T>> Open<T> for AnyKind<T, G> {
            fn open(head: &Head, source: &mut impl Source<Table = T>) -> Result<Self, LoadError> {
                match head.kind {
                    $($name => Open::open(head, source).map(Self::$variant),)*
                    _ => Err(Head::contradiction()),
                }
            }
        }

        $(impl From<crate::$variant> for AnyFilter {
            fn from(filter: crate::$variant) -> Self {
                Self::$variant(filter)
            }
        })*

        /// Evaluates the expression with `$filter` bound to the filter inside.
        macro_rules! inside {
            ($any:expr, $filter:ident => $work:expr) => {
                match $any {
                    $(AnyKind::$variant($filter) => $work,)*
                }
            };
        }
    };
}

kinds! {
    Bloom(BloomFilter<BloomShape, T>) "bloom";
    SplitBlock(BloomFilter<SplitBlockShape, T>) "split-block";
    Blocked(BloomFilter<BlockedShape, T>) "blocked";
    Counting(BloomFilter<CountingShape, T>) "counting";
    Cuckoo(CuckooFilter<PlainBuckets, T>) "cuckoo";
    SemiSorted(CuckooFilter<SortedBuckets, T>) "semi-sorted";
    Windowed(CuckooFilter<Windows, T>) "windowed";
    Growing(G) "growing";
}

impl<T: Bytes, G: Filter> Filter for AnyKind<T, G> {
    fn contains(&self, key: impl Key) -> bool {
        inside!(self, filter => filter.contains(key))
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        inside!(self, filter => filter.contains_batch(keys, found));
    }

    fn memory_bytes(&self) -> u64 {
        inside!(self, filter => filter.memory_bytes())
    }

    fn fill(&self) -> Option<Fill> {
        inside!(self, filter => filter.fill())
    }
}

impl<T: Bytes, G: Estimate> Estimate for AnyKind<T, G> {
    fn estimated_len(&self) -> f64 {
        inside!(self, filter => filter.estimated_len())
    }

    fn current_fp_rate(&self) -> f64 {
        inside!(self, filter => filter.current_fp_rate())
    }
}

impl Insert for AnyFilter {
    fn insert(&mut self, key: impl Key) -> Result<(), Full> {
        inside!(self, filter => filter.insert(key))
    }

    fn insert_batch<K: Key>(&mut self, keys: &[K]) -> Result<(), Rejected> {
        inside!(self, filter => filter.insert_batch(keys))
    }
}

impl Save for AnyFilter {
    fn save(&self, out: impl Write) -> io::Result<()> {
        inside!(self, filter => filter.save(out))
    }

    fn load(input: impl Read) -> Result<Self, LoadError> {
        Self::from_stream(input)
    }
}

impl Viewable for AnyFilter {
    type View<'a> = AnyView<'a>;
}

impl<T: Bytes, G: fmt::Display> fmt::Display for AnyKind<T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        inside!(self, filter => fmt::Display::fmt(filter, f))
    }
}
