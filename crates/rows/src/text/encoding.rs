//! Reads UTF-16 as UTF-8 and writes it back, with no loss either way. Other bytes pass as they are.

use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};

use encoding_rs::{Decoder, DecoderResult, UTF_16BE, UTF_16LE};

use super::{Bytes, leading_mark};

/// The byte-order mark, in UTF-8.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// How a file's text is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    /// UTF-8, or any other encoding that agrees with ASCII.
    #[default]
    Bytes,
    /// UTF-16, low byte first, after a byte-order mark.
    Utf16Le,
    /// UTF-16, high byte first, after a byte-order mark.
    Utf16Be,
}

impl Encoding {
    /// Writes whole rows as the file stored them.
    ///
    /// # Errors
    /// If `out` fails.
    #[inline]
    pub fn write(self, rows: &[u8], out: &mut impl Write) -> io::Result<()> {
        let to_bytes = match self {
            Self::Bytes => return out.write_all(rows),
            Self::Utf16Le => u16::to_le_bytes,
            Self::Utf16Be => u16::to_be_bytes,
        };
        let units = str::from_utf8(rows).map_err(io::Error::other)?.encode_utf16();
        out.write_all(Vec::from_iter(units.map(to_bytes)).as_flattened())
    }

    /// The input's encoding, and its text.
    pub(super) fn decode(input: Bytes) -> io::Result<(Self, Bytes)> {
        let (mark, input) = leading_mark(input, &[b"\xff\xfe", b"\xfe\xff"])?;
        let Some(mark) = mark else { return Ok((Self::Bytes, input)) };
        let (encoding, standard) = [(Self::Utf16Le, UTF_16LE), (Self::Utf16Be, UTF_16BE)][mark];
        let text = Utf16 {
            input: BufReader::with_capacity(1 << 16, input),
            decoder: Some(standard.new_decoder_without_bom_handling()),
            decoded: Cursor::default(),
            is_malformed: false,
        };
        Ok((encoding, Box::new(text)))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bytes => "UTF-8 or the like",
            Self::Utf16Le => "UTF-16LE",
            Self::Utf16Be => "UTF-16BE",
        })
    }
}

/// Unlike `encoding_rs_io`, it fails on bad UTF-16: a replacement character would make different keys equal.
struct Utf16 {
    input: BufReader<Bytes>,
    /// None once the input has ended.
    decoder: Option<Decoder>,
    decoded: Cursor<Vec<u8>>,
    is_malformed: bool,
}

impl Read for Utf16 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.decoded.read(buffer)?;
            if count == 0 && self.is_malformed {
                return Err(io::Error::other("this is not valid UTF-16"));
            }
            let Some(decoder) = self.decoder.as_mut().filter(|_| count == 0) else {
                return Ok(count);
            };
            let units = self.input.fill_buf()?;
            let is_last = units.is_empty();
            let mut decoded = vec![0; 2 * units.len() + 8];
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(units, &mut decoded, is_last);
            self.input.consume(read);
            decoded.truncate(written);
            self.decoded = Cursor::new(decoded);
            self.is_malformed = matches!(result, DecoderResult::Malformed(..));
            self.decoder.take_if(|_| is_last);
        }
    }
}
