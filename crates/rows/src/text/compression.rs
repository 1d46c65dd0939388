//! Decompresses gzip and zstd, on a thread of its own.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};

use flate2::bufread::MultiGzDecoder;

use super::{Bytes, leading_mark};
use crate::BLOCK;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// `pzstd` starts with a frame that holds no text.
const ZSTD_SKIPPED_FRAME: &[u8] = b"\x50\x2a\x4d\x18";
/// The most decompressed blocks that are queued for the reader.
const BLOCKS_AHEAD: usize = 4;

/// Says whether the input is compressed, and gives it back whole.
pub fn is_compressed(input: Bytes) -> io::Result<(bool, Bytes)> {
    let (mark, input) = leading_mark(input, &[GZIP, ZSTD, ZSTD_SKIPPED_FRAME])?;
    Ok((mark.is_some(), input))
}

/// The input as it was before any compression.
pub fn decompressed(input: Bytes) -> io::Result<Bytes> {
    let (is_compressed, input) = is_compressed(input)?;
    if !is_compressed {
        return Ok(input);
    }
    let (gzip, input) = leading_mark(input, &[GZIP])?;
    let input = BufReader::with_capacity(BLOCK, input);
    Ok(Box::new(if gzip.is_some() {
        ReadAhead::spawn("gzip", MultiGzDecoder::new(input))
    } else {
        let mut decoder = zstd::Decoder::with_buffer(input)?;
        // Accept the largest window, which `zstd --long=31` writes.
        decoder.window_log_max(usize::BITS.min(32) - 1)?;
        ReadAhead::spawn("zstd", decoder)
    }))
}

/// Reads the blocks that another thread decompresses. An empty block marks the end.
struct ReadAhead {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl ReadAhead {
    fn spawn(format: &'static str, mut decoder: impl Read + Send + 'static) -> Self {
        let (sender, blocks) = sync_channel(BLOCKS_AHEAD);
        let explained = move |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::other(format!("its {format} data is cut short"))
            }
            _ => io::Error::other(format!("its {format} data cannot be decompressed: {error}")),
        };
        std::thread::spawn(move || {
            loop {
                let mut block = vec![0; BLOCK];
                let count = decoder.read(&mut block).map_err(explained);
                let is_last = !matches!(count, Ok(1..));
                block.truncate(*count.as_ref().unwrap_or(&0));
                if sender.send(count.map(|_| block)).is_err() || is_last {
                    break;
                }
            }
        });
        Self { blocks, block: Cursor::default(), has_ended: false }
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 && !self.has_ended {
            let block =
                self.blocks.recv().map_err(|_| io::Error::other("decompression failed"))??;
            self.has_ended = block.is_empty();
            self.block = Cursor::new(block);
        }
        self.block.read(buffer)
    }
}
