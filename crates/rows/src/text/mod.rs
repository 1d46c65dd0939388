//! From a file or a stream to a window on its text: decompressed, decoded and checked not to be binary.

mod binary;
mod compression;
mod encoding;
mod source;
mod window;

use std::io::{self, Cursor, Read};

pub use encoding::{BOM, Encoding};
pub use source::{JSON_EXTENSIONS, Source, TABLE_EXTENSIONS, is_named_as_a_table};
pub use window::Window;

type Bytes = Box<dyn Read + Send>;

/// Returns the index of the first of `marks` that the input starts with, and the whole input. It
/// reads no more bytes than it needs, since a stream's next byte may take long to arrive.
fn leading_mark(mut input: Bytes, marks: &[&[u8]]) -> io::Result<(Option<usize>, Bytes)> {
    let mut start = Vec::new();
    while marks.iter().any(|mark| mark.len() > start.len() && mark.starts_with(&start))
        && input.by_ref().take(1).read_to_end(&mut start)? > 0
    {}
    let found = marks.iter().position(|mark| *mark == start);
    Ok((found, Box::new(Cursor::new(start).chain(input))))
}
