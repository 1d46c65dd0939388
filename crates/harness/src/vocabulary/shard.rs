//! One of the parts into which a run is split for several machines.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_SHARDS: u32 = 100_000;

/// Part number `index` of a run that is split into `count` parts. Parts are numbered from 1.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((index, count @ ..=MAX_SHARDS)) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err(format!(
                "a shard is I/N, such as 2/5, with I from 1 to N, and N at most {MAX_SHARDS}"
            )),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
