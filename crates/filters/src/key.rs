//! What can be a key, and how it is handed to a hash function.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use crate::hash::Hasher;
use crate::{HashFunction, KeyHasher};

/// A key's hash. Pass one as a key to use a hash function of your own: filters take it as it is,
/// so all of its bits must be well mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyHash(pub u64);

impl KeyHash {
    /// The hash that a filter with this seed and the standard hash function takes from the key. It is the
    /// same on every machine. [`HashFunction::hash`] gives that of the other functions.
    #[inline(always)]
    pub fn of(key: impl Key, seed: u64) -> Self {
        HashFunction::Standard.hash(key, seed)
    }
}

/// A key as one value. An integer and its bytes are different keys.
#[derive(Clone, Copy, Debug)]
pub enum KeyView<'a> {
    /// An integer.
    Integer(u64),
    /// Text or bytes.
    Bytes(&'a [u8]),
    /// A key that is already hashed.
    Hash(KeyHash),
}

/// A value that filters accept as a key: an integer, text, bytes, a [`KeyHash`], a tuple of keys, or a pointer
/// to one. Integers of equal value are the same key, whatever their type.
///
/// A type of your own implements either method:
///
/// ```
/// use filterbench_filters::{Key, KeyHasher, prelude::*};
///
/// struct Cell {
///     row: String,
///     column: u32,
/// }
///
/// impl Key for Cell {
///     fn hash_parts(&self, hasher: &mut KeyHasher) {
///         hasher.write(&self.row);
///         hasher.write(self.column);
///     }
/// }
///
/// let mut cells = Bloom::new(1000, 0.01)?;
/// cells.insert(Cell { row: "total".into(), column: 7 })?;
/// assert!(cells.contains(("total", 7)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`std::hash::Hash`] is not used because its output may change between builds.
pub trait Key {
    /// Writes each of the key's parts to the hasher, in order.
    #[inline(always)]
    fn hash_parts(&self, hasher: &mut KeyHasher) {
        assert!(!hasher.is_for_view(), "a `Key` must implement `hash_parts` or `view`");
        hasher.absorb(self.view());
    }

    /// The key as one value, for a filter that brings its own hash function. For a key of several parts, this
    /// is a digest of them.
    #[inline(always)]
    fn view(&self) -> KeyView<'_> {
        KeyView::Integer(Hasher::digest(self))
    }
}

macro_rules! one_part {
    ($([$($generics:tt)*] $type:ty: |$key:ident| $view:expr;)*) => {$(
        impl<$($generics)*> Key for $type {
            #[inline(always)]
            fn view(&self) -> KeyView<'_> {
                let $key = self;
                $view
            }
        }
    )*};
}

one_part! {
    [] u8: |key| KeyView::Integer((*key).into());
    [] u16: |key| KeyView::Integer((*key).into());
    [] u32: |key| KeyView::Integer((*key).into());
    [] u64: |key| KeyView::Integer(*key);
    [] usize: |key| KeyView::Integer(*key as u64);
    [] KeyHash: |key| KeyView::Hash(*key);
    [] str: |key| KeyView::Bytes(key.as_bytes());
    [] String: |key| KeyView::Bytes(key.as_bytes());
    [] [u8]: |key| KeyView::Bytes(key);
    [] Vec<u8>: |key| KeyView::Bytes(key);
    [const N: usize] [u8; N]: |key| KeyView::Bytes(key);
}

/// The integers of which only some values are a `u64`.
macro_rules! wider {
    ($($type:ty: $write:ident;)*) => {$(
        impl Key for $type {
            #[inline(always)]
            fn hash_parts(&self, hasher: &mut KeyHasher) {
                match u64::try_from(*self) {
                    Ok(value) => hasher.write(value),
                    Err(_) => hasher.$write(*self as _),
                }
            }

            #[inline(always)]
            fn view(&self) -> KeyView<'_> {
                KeyView::Integer(u64::try_from(*self).unwrap_or_else(|_| Hasher::digest(self)))
            }
        }
    )*};
}

wider! {
    i8: write_signed;
    i16: write_signed;
    i32: write_signed;
    i64: write_signed;
    isize: write_signed;
    i128: write_signed;
    u128: write_wide;
}

macro_rules! pointers {
    ($($type:ty $(where K: $bound:path)?;)*) => {$(
        impl<K: Key + ?Sized $(+ $bound)?> Key for $type {
            #[inline(always)]
            fn hash_parts(&self, hasher: &mut KeyHasher) {
                K::hash_parts(self, hasher);
            }

            #[inline(always)]
            fn view(&self) -> KeyView<'_> {
                K::view(self)
            }
        }
    )*};
}

pointers! {
    &K;
    &mut K;
    Box<K>;
    Rc<K>;
    Arc<K>;
    Cow<'_, K> where K: ToOwned;
}

/// Implements [`Key`] for a tuple of these types, and for each shorter one.
macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Key, $($rest: Key),*> Key for ($first, $($rest,)*) {
            #[inline(always)]
            #[expect(non_snake_case)]
            fn hash_parts(&self, hasher: &mut KeyHasher) {
                let ($first, $($rest,)*) = self;
                hasher.write($first);
                $(hasher.write($rest);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
