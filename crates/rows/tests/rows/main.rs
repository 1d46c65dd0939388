//! The reader, against files as people save them.

mod arrival;
mod json;
mod refusals;
mod tables;

use std::io::{Cursor, Read};

use filterbench_rows::{Error, Options, Reader, RowKind, Source};

/// The keys, and the file as it was written back.
fn read(source: &Source, options: &Options) -> Result<(Vec<Vec<u8>>, Vec<u8>), Error> {
    let mut reader = Reader::open(source, options)?;
    let (mut keys, mut copy) = (Vec::new(), Vec::new());
    while let Some(block) = reader.next_block()? {
        let keyed = block.rows.iter().filter(|(_, kind)| *kind == RowKind::Keyed);
        assert_eq!(keyed.count(), block.keys.len());
        assert_eq!(block.rows.last().map_or(0, |(end, _)| *end), block.text.len());
        keys.extend(block.keys.iter().map(|key| key.to_vec()));
        for text in [block.preamble.unwrap_or_default(), block.text] {
            block.encoding.write(text, &mut copy).unwrap();
        }
    }
    Ok((keys, copy))
}

fn stream(bytes: impl Read + Send + 'static) -> Source {
    Source::stream("test", bytes)
}

fn columns(list: &str) -> Options {
    Options {
        columns: list.split_terminator(',').map(String::from).collect(),
        ..Options::default()
    }
}

fn with_header(list: &str) -> Options {
    Options { header: true, ..columns(list) }
}

/// The keys of a file with this name, joined by `+`; or the error, and then its remedies' options.
fn keys_in(name: &str, text: impl AsRef<[u8]>, options: &Options) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), &text).unwrap();
    shown(read(&Source::open(&folder.path().join(name)).unwrap(), options), text.as_ref())
}

/// The same for a file whose name says nothing, which must be read as a stream is.
#[track_caller]
fn keys(text: impl AsRef<[u8]>, options: &Options) -> String {
    let text = text.as_ref();
    let (of_file, of_stream) = (
        keys_in("rows", text, options),
        shown(read(&stream(Cursor::new(text.to_vec())), options), text),
    );
    // Only a stream's doubt has a line.
    assert!(of_stream.ends_with(of_file.trim_start_matches("error: ")), "{of_file}\n{of_stream}");
    of_file
}

fn shown(result: Result<(Vec<Vec<u8>>, Vec<u8>), Error>, text: &[u8]) -> String {
    match result {
        Ok((keys, copy)) => {
            assert_eq!(copy, text);
            String::from_utf8_lossy(&keys.join(&b'+')).into()
        }
        Err(error) => error.remedies.iter().fold(format!("error: {error}"), |all, remedy| {
            format!("{all} --{} {}", remedy.option, remedy.value.as_deref().unwrap_or_default())
        }),
    }
}
