//! With the feature `serde`, a filter is serialised as the bytes of its saved form.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use crate::bloom::{BloomFilter, BloomKind};
use crate::cuckoo::{CuckooFilter, CuckooKind};
use crate::{AnyFilter, Growing, Save};

macro_rules! as_saved {
    ($([$($generics:tt)*] $filter:ty;)*) => {$(
        impl<$($generics)*> Serialize for $filter {
            fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
                out.serialize_bytes(&self.to_bytes())
            }
        }

        impl<'de, $($generics)*> Deserialize<'de> for $filter {
            fn deserialize<In: Deserializer<'de>>(input: In) -> Result<Self, In::Error> {
                Self::from_bytes(&ByteBuf::deserialize(input)?).map_err(In::Error::custom)
            }
        }
    )*};
}

as_saved! {
    [S: BloomKind] BloomFilter<S>;
    [L: CuckooKind] CuckooFilter<L>;
    [] Growing;
    [] AnyFilter;
}
