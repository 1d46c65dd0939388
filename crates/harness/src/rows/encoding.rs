//! Reads UTF-16 as UTF-8 and writes it back, with no loss either way. Other bytes pass as they are.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read, Write};

use encoding_rs::{Decoder, DecoderResult, UTF_16BE, UTF_16LE};

/// The byte-order mark, in UTF-8.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Bytes,
    Utf16 { big_endian: bool },
}

impl Encoding {
    /// Writes whole rows, as they were read.
    pub fn write(self, rows: &[u8], out: &mut impl Write) -> io::Result<()> {
        let Self::Utf16 { big_endian } = self else { return out.write_all(rows) };
        let units = str::from_utf8(rows).map_err(io::Error::other)?.encode_utf16();
        out.write_all(
            Vec::from_iter(units.map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes }))
                .as_flattened(),
        )
    }
}

pub struct Text<R> {
    input: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    pub encoding: Encoding,
    decoder: Option<Decoder>,
    /// Decoded, and not yet handed out.
    ready: Cursor<Vec<u8>>,
    is_malformed: bool,
}

impl<R: Read> Text<R> {
    pub fn open(mut input: R) -> Result<Self, String> {
        let mut start = Vec::new();
        input.by_ref().take(2).read_to_end(&mut start).map_err(|error| error.to_string())?;
        let (encoding, decoder) = match start[..] {
            [0xff, 0xfe] => (Encoding::Utf16 { big_endian: false }, Some(UTF_16LE)),
            [0xfe, 0xff] => (Encoding::Utf16 { big_endian: true }, Some(UTF_16BE)),
            _ => (Encoding::Bytes, None),
        };
        Ok(Self {
            input: BufReader::with_capacity(1 << 16, Cursor::new(start).chain(input)),
            encoding,
            decoder: decoder.map(encoding_rs::Encoding::new_decoder_without_bom_handling),
            ready: Cursor::default(),
            is_malformed: false,
        })
    }

    /// As [`Read::read`]. A replacement character would make different keys equal, so bad UTF-16 is an error.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize, String> {
        if self.encoding == Encoding::Bytes {
            return self.input.read(buffer).map_err(|error| error.to_string());
        }
        loop {
            let count = self.ready.read(buffer).unwrap_or(0);
            let Some(decoder) = self.decoder.as_mut().filter(|_| count == 0 && !self.is_malformed)
            else {
                return if count == 0 && self.is_malformed {
                    Err("this is not valid UTF-16".into())
                } else {
                    Ok(count)
                };
            };
            let units = self.input.fill_buf().map_err(|error| error.to_string())?;
            let (mut decoded, is_last) = (vec![0; 2 * units.len() + 8], units.is_empty());
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(units, &mut decoded, is_last);
            self.input.consume(read);
            decoded.truncate(written);
            (self.ready, self.is_malformed) =
                (Cursor::new(decoded), matches!(result, DecoderResult::Malformed(..)));
            self.decoder.take_if(|_| is_last);
        }
    }
}

/// Splitting such a file at its line feeds would only garble it.
pub fn check_is_text(head: &[u8]) -> Result<(), String> {
    let nuls = head.iter().filter(|&&byte| byte == 0).count();
    match head {
        [0x1f, 0x8b, 8, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', b'X', b'Z', 0, ..] | [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
            Err("it is compressed, and not text; decompress it first".into())
        }
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Err("it is a workbook or an archive, and not text; save it as CSV".into()),
        [b'P', b'A', b'R', b'1', 0x15, ..] => Err("it is a Parquet file, and not text; save it as CSV".into()),
        _ if nuls >= 2 && 5 * nuls >= 2 * head.len() => {
            Err("it is full of NUL characters, so it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8".into())
        }
        _ => Ok(()),
    }
}
