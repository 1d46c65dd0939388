//! The standard library's types that are keys.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use crate::hash::Hasher;
use crate::{Key, KeyHash, KeyHasher, KeyView};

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
