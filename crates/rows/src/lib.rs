//! Reads a user's file as rows with keys, and reports an ambiguous file instead of guessing.
//!
//! A file can often be read in several ways: with another separator, another header, or as plain
//! lines. Each way is a *reading*. The options, the file's name and its first rows only propose
//! readings. The [`Reader`] then checks every row against all of them, discards the readings that a
//! row does not fit, and returns only rows on which the rest agree. If two readings that fit equally
//! well disagree, it stops with an [`Error`] that names the option which would settle it.
//!
//! ```
//! use filterbench_rows::{Options, Reader, Source};
//!
//! let source = Source::stream("orders", &b"n;id\n1;a\n2;\"b;c\"\n"[..]);
//! let options = Options { columns: vec!["id".into()], ..Options::default() };
//! let mut reader = Reader::open(&source, &options)?;
//! let block = reader.next_block()?.expect("there is always a first block");
//! assert_eq!(block.keys, [&b"a"[..], b"b;c"]);
//! # Ok::<(), filterbench_rows::Error>(())
//! ```

mod columns;
mod detect;
mod error;
mod head;
mod hints;
mod json;
mod key;
mod marks;
mod options;
mod reader;
mod reading;
mod scan;
mod settle;
mod split;
mod stray_quotes;
mod table;
mod text;

pub use error::{Error, Remedy};
pub use options::{Options, Quotes, normal_name};
pub use reader::{Block, Reader, RowKind};
pub use reading::{Format, Reading};
pub use settle::Goal;
pub use text::{BOM, Encoding, Source, is_named_as_a_table};

/// The longest row, with its line end.
const MAX_ROW: usize = 64 << 20;
/// The bytes that are read at once: few enough to stay in the core's cache until they are written.
const BLOCK: usize = 256 << 10;
