//! What the two ways of reading the standard input have in common.

use std::io;
use std::os::fd::AsFd;

use nix::poll::{PollFd, PollFlags, poll};

/// The longest gap between two pieces of one paste.
const PASTE_GAP_MS: u8 = 10;

pub enum Input {
    /// A line without its end, or all the lines of a paste.
    Text(Vec<u8>),
    End,
    Interrupted,
    Nothing,
}

pub trait Keyboard: Send {
    fn read(&mut self, prompt: &str) -> Input;

    /// Reads a line only if it has begun to arrive.
    fn peek(&mut self) -> Input;

    fn remember(&mut self, entry: &str);
}

pub fn has_unread_bytes() -> bool {
    let stdin = io::stdin();
    poll(&mut [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)], PASTE_GAP_MS).is_ok_and(|ready| ready > 0)
}
