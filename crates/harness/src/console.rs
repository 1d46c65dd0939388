//! Standard output and standard error.

use std::io::{self, BufWriter, Write};

use crate::failure::{Failure, Result};

/// Writes results to standard output. A pipe that its reader closed early, as `head` does, is no error.
pub fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(Printable::new(io::stdout().lock()));
    match content(&mut out).and_then(|()| out.flush()) {
        Err(error) if !is_closed_pipe(&error) => {
            Err(Failure::at_run_time(format!("cannot print the results: {error}")))
        }
        _ => Ok(()),
    }
}

/// The CSV writer wraps the errors that it meets.
fn is_closed_pipe(error: &io::Error) -> bool {
    match error.get_ref().and_then(|inner| inner.downcast_ref::<csv::Error>()).map(csv::Error::kind)
    {
        Some(csv::ErrorKind::Io(inner)) => is_closed_pipe(inner),
        _ => error.kind() == io::ErrorKind::BrokenPipe,
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn say(message: impl std::fmt::Display) {
    _ = Printable::new(io::stderr()).write_all(format!("{message}\n").as_bytes());
}

/// Replaces control characters other than line feeds and tabs. In a user's text they could clear the
/// screen, or overwrite a figure with another.
struct Printable<W> {
    out: W,
    previous: u8,
}

impl<W> Printable<W> {
    fn new(out: W) -> Self {
        Self { out, previous: 0 }
    }
}

impl<W: Write> Write for Printable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let printable =
            bytes.iter().map(|&byte| match (std::mem::replace(&mut self.previous, byte), byte) {
                // In UTF-8 these are U+0080 to U+009F, and they become `¿`.
                (0xc2, 0x80..0xa0) => 0xbf,
                (_, b'\n' | b'\t') => byte,
                _ if byte.is_ascii_control() => b'?',
                _ => byte,
            });
        let printable = Vec::from_iter(printable);
        self.out.write_all(&printable).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
