//! Names the formats that users most often mistake for text. Any other is caught by its NUL bytes.

/// If the file starts like a known binary format, a message that names the format and what to do.
pub fn known_format(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [0x04, 0x22, 0x4d, 0x18, ..]
        | [0x02, 0x21, 0x4c, 0x18, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', 0, ..]
        | [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..]
        | [0x1f, 0x9d, ..] => {
            "it is compressed, and not with gzip or zstd, so it is not text; decompress it first"
        }
        [0x1f, 0x8b, 8, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            "it is compressed twice, so it is not text; decompress it first"
        }
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            "it is a workbook or an archive, and not text; save it as CSV"
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => "it is a Parquet file, and not text; save it as CSV",
        [b'%', b'P', b'D', b'F', b'-', ..] => "it is a PDF file, and not text",
        _ => return None,
    })
}
