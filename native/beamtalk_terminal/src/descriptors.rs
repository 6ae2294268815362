//! rustyline waits with `select`, which takes no descriptor from 1,024 up, and it opens a pair of them for each line.
//! So a pair of low ones is kept from the program, and given up just before a line is read.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use nix::libc::FD_SETSIZE;

pub struct LowPair(#[expect(dead_code, reason = "held only to stay open")] (UnixStream, UnixStream));

impl LowPair {
    /// `None` if the program has them all.
    pub fn reserve() -> Option<Self> {
        let pair = UnixStream::pair().ok()?;
        usize::try_from(pair.1.as_raw_fd()).is_ok_and(|fd| fd < FD_SETSIZE).then_some(Self(pair))
    }
}
