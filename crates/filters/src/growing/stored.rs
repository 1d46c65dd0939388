//! A growing filter is saved as a record of its own, with an empty table, and then each layer as a filter.

use std::fmt;
use std::io::{self, Read, Write};

use super::layer::{self, Layer};
use super::{Growing, GrowingShape};
use crate::hash::Hasher;
use crate::prelude::*;
use crate::probability::either;
use crate::stored::{Head, Open, Slice, Source};
use crate::table::{Bytes, Reader, Table, View};
use crate::{Key, LoadError};

const KIND: &str = "growing";

/// What the first record holds.
#[derive(Clone, Copy, Debug)]
struct Contents {
    shape: GrowingShape,
    layers: u32,
    len: u64,
    room: u64,
    budget: f64,
}

impl Contents {
    /// Reads the rest of the first record, and then the layers, each of which goes to `keep`. Also returns where the
    /// layers start, if the source is borrowed.
    fn read<T: Bytes>(
        head: &Head,
        source: &mut impl Source<Table = T>,
        mut keep: impl FnMut(Layer<T>),
    ) -> Result<(Self, Option<T>), LoadError> {
        head.expect(KIND)?;
        let [initial_capacity, fp_target, layers_and_speed, len, room, budget] = head.parameters;
        let (fp_target, budget) = (f64::from_bits(fp_target), f64::from_bits(budget));
        let (layers, speed) = (layers_and_speed as u32, layers_and_speed >> 32);
        let is_sound =
            head.len == 0 && layers > 0 && speed <= 1 && (0.0..=fp_target).contains(&budget);
        if !is_sound {
            return Err(Head::contradiction());
        }
        source.table(head)?;
        let (start, mut first_bytes, mut bytes) = (source.rest(), None, 0);
        for _ in 0..layers {
            let layer = Layer::next(source)?;
            first_bytes.get_or_insert(layer.memory_bytes());
            bytes += layer.memory_bytes();
            keep(layer);
        }
        // Every key takes more than a bit. A larger count would size the next layer beyond all reason.
        if len.saturating_add(room).max(initial_capacity) > 8 * bytes {
            return Err(Head::contradiction());
        }
        let shape = GrowingShape::checked(
            initial_capacity,
            fp_target,
            speed == 1,
            first_bytes.unwrap_or(0),
        );
        let shape = shape.map_err(|error| LoadError::Damaged(error.to_string()))?;
        Ok((Self { shape, layers, len, room, budget }, start))
    }
}

impl Open<Table> for Growing {
    fn open(head: &Head, source: &mut impl Source<Table = Table>) -> Result<Self, LoadError> {
        let mut layers = Vec::new();
        let (Contents { shape, len, room, budget, .. }, _) =
            Contents::read(head, source, |layer| layers.push(layer))?;
        Ok(Self { layers, len, room, budget, ..Self::without_layers(shape, head.hasher) })
    }
}

impl Save for Growing {
    fn save(&self, mut out: impl Write) -> io::Result<()> {
        let GrowingShape { initial_capacity, fp_target, is_fast, .. } = self.shape;
        let layers_and_speed = self.layers.len() as u64 | u64::from(is_fast) << 32;
        let parameters = [
            initial_capacity,
            fp_target.to_bits(),
            layers_and_speed,
            self.len,
            self.room,
            self.budget.to_bits(),
        ];
        Head { kind: KIND, hasher: self.hasher, parameters, len: 0 }.write(&[], &mut out)?;
        self.layers.iter().try_for_each(|layer| layer.save(&mut out))
    }

    fn load(input: impl Read) -> Result<Self, LoadError> {
        Self::from_stream(input)
    }
}

/// A view of a [`Growing`] filter.
///
/// So as not to allocate, it reads the layers' headers again for each call. That is nothing to a batch, but makes
/// one key at a time about ten times slower than in a filter that was loaded.
#[derive(Clone, Copy, Debug)]
pub struct GrowingView<'a> {
    contents: Contents,
    hasher: Hasher,
    /// The layers' records, which have been read once without an error.
    records: View<'a>,
}

impl Viewable for Growing {
    type View<'a> = GrowingView<'a>;
}

impl<'a> Open<View<'a>> for GrowingView<'a> {
    fn open(head: &Head, source: &mut impl Source<Table = View<'a>>) -> Result<Self, LoadError> {
        let (contents, records) = Contents::read(head, source, drop)?;
        Ok(Self {
            contents,
            hasher: head.hasher,
            records: records.ok_or_else(Head::contradiction)?,
        })
    }
}

impl<'a> GrowingView<'a> {
    /// The filter's parameters and model.
    pub fn shape(&self) -> GrowingShape {
        self.contents.shape
    }

    fn layers(&self) -> impl Iterator<Item = Layer<View<'a>>> {
        let mut source = Slice::new(self.records.bytes(self.records.size() as u64), false);
        (0..self.contents.layers).map_while(move |_| Layer::next(&mut source).ok())
    }
}

impl Filter for GrowingView<'_> {
    fn contains(&self, key: impl Key) -> bool {
        let hash = self.hasher.hash(&key);
        self.layers().any(|layer| layer.contains(hash))
    }

    fn contains_batch<K: Key>(&self, keys: &[K], found: &mut [bool]) {
        layer::contains_batch::<View<'_>, _>(|| self.layers(), self.hasher, keys, found);
    }

    fn memory_bytes(&self) -> u64 {
        self.layers().map(|layer| layer.memory_bytes()).sum()
    }
}

impl Estimate for GrowingView<'_> {
    fn estimated_len(&self) -> f64 {
        self.contents.len as f64
    }

    fn current_fp_rate(&self) -> f64 {
        self.layers().map(|layer| layer.current_fp_rate()).fold(0.0, either)
    }
}

impl fmt::Display for GrowingView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contents { shape, len, layers, .. } = self.contents;
        write!(f, "{shape}, length {len} in {layers} layers")
    }
}
