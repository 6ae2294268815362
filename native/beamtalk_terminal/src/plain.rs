//! Reads lines as they come, from a pipe, a file or a terminal that cannot edit.

use std::io::{self, BufRead, BufReader, Stdin};
use std::os::fd::AsFd;

use nix::poll::PollFlags;

use crate::keyboard::{Input, Keyboard, has_unread_bytes};
use crate::streams::patiently;

/// Larger than the buffer inside `Stdin`, which is then bypassed and so hides no bytes from `peek`.
const BUFFER_BYTES: usize = 64 * 1024;

pub struct Plain(BufReader<Stdin>);

impl Plain {
    pub fn open() -> Self {
        Self(BufReader::with_capacity(BUFFER_BYTES, io::stdin()))
    }
}

impl Keyboard for Plain {
    fn read(&mut self, _prompt: &str) -> Input {
        let mut line = Vec::new();
        match patiently(io::stdin().as_fd(), PollFlags::POLLIN, || self.0.read_until(b'\n', &mut line)) {
            Ok(_) if !line.is_empty() => {
                line.pop_if(|byte| *byte == b'\n');
                line.pop_if(|byte| *byte == b'\r');
                Input::Text(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).to_vec())
            }
            _ => Input::End,
        }
    }

    fn peek(&mut self) -> Input {
        if self.0.buffer().is_empty() && !has_unread_bytes() { Input::Nothing } else { self.read("") }
    }

    fn remember(&mut self, _entry: &str) {}
}
