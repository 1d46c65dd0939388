//! Finds out whether the reader of a pipe has taken all that was written.
//!
//! A write succeeds as soon as the pipe has room, so a reader such as `head` can leave rows unread
//! without any write failing.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// How long to wait on a reader that reads nothing. It may be waiting for us to exit, which would deadlock.
pub const PATIENCE: Duration = Duration::from_secs(60);
const LOOK_EVERY: Timespec = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };

/// Calls `notice` once, if the wait is long enough for a user to wonder.
pub fn wait_until_read(pipe: &File, patience: Duration, notice: impl FnOnce()) -> io::Result<()> {
    let mut notice = Some(notice);
    let (mut before, mut since) = (u64::MAX, Instant::now());
    loop {
        // With no events requested, `poll` reports the pipe as ready only if its reader has closed it.
        let is_closed = poll(&mut [PollFd::new(pipe, PollFlags::empty())], Some(&LOOK_EVERY))
            .is_ok_and(|ready| ready > 0);
        // At the writing end, Linux gives the unread bytes through FIONREAD, and macOS as the file's length.
        let unread = rustix::io::ioctl_fionread(pipe).unwrap_or(0).max(pipe.metadata()?.len());
        if unread == 0 {
            return Ok(());
        } else if is_closed {
            return Err(io::ErrorKind::BrokenPipe.into());
        } else if unread < before {
            (before, since) = (unread, Instant::now());
        } else if since.elapsed() > patience {
            let seconds = patience.as_secs();
            return Err(io::Error::other(format!(
                "its reader has taken nothing for {seconds} s, so no file was changed"
            )));
        } else if let Some(notice) = notice.take_if(|_| since.elapsed() > patience / 20) {
            notice();
        }
    }
}

#[test]
fn rows_count_as_taken_only_once_they_are_read() {
    use std::io::{Read, Write};
    let (mut reader, writer) = io::pipe().unwrap();
    let mut pipe = File::from(std::os::fd::OwnedFd::from(writer));
    let wait = |pipe: &File| {
        wait_until_read(pipe, Duration::from_millis(20), || {}).map_err(|error| error.kind())
    };
    pipe.write_all(b"a\nb\n").unwrap();
    assert_eq!(wait(&pipe), Err(io::ErrorKind::Other));
    reader.read_exact(&mut [0; 4]).unwrap();
    assert_eq!(wait(&pipe), Ok(()));
    pipe.write_all(b"c\n").unwrap();
    drop(reader);
    assert!(wait(&pipe).is_err());
}
