//! The standard streams, which whoever shares them may have made non-blocking.

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

/// Tries `operation` until it neither would block nor is interrupted, waiting for `events` in between.
pub fn patiently<T>(fd: BorrowedFd, events: PollFlags, mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                let _ = poll(&mut [PollFd::new(fd, events)], PollTimeout::NONE);
            }
            outcome => return outcome,
        }
    }
}

pub fn write_all(stream: impl AsFd, mut bytes: &[u8]) -> io::Result<()> {
    let fd = stream.as_fd();
    while !bytes.is_empty() {
        bytes = &bytes[patiently(fd, PollFlags::POLLOUT, || Ok(nix::unistd::write(fd, bytes)?))?..];
    }
    Ok(())
}
