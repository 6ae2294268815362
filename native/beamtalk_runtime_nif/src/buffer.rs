//! What a WriteStream has been given. It belongs to no process, and is freed with the last reference to it.

use rustler::env::{OwnedEnv, SavedTerm};
use rustler::{Binary, Encoder, Env, Resource, ResourceArc, Term};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::text::{binary, starts};

/// A stream writes either bytes or elements.
#[derive(Default)]
struct Written {
    bytes: Vec<u8>,
    /// The number of graphemes before an offset, which nothing that is written later can move.
    counted: (usize, usize),
    elements: Vec<SavedTerm>,
    heap: OwnedEnv,
}

#[derive(Default)]
struct Buffer(Mutex<Written>);

impl Buffer {
    fn written(&self) -> MutexGuard<'_, Written> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[rustler::resource_impl]
impl Resource for Buffer {}

#[rustler::nif]
fn new_buffer() -> ResourceArc<Buffer> {
    Buffer::default().into()
}

#[rustler::nif]
fn clear_buffer(buffer: &Buffer) {
    *buffer.written() = Written::default();
}

#[rustler::nif]
fn buffer_size(buffer: &Buffer) -> usize {
    let written = buffer.written();
    written.bytes.len() + written.elements.len()
}

#[rustler::nif]
fn put_bytes(buffer: &Buffer, bytes: Binary) {
    buffer.written().bytes.extend_from_slice(&bytes);
}

#[rustler::nif]
fn put_element(buffer: &Buffer, element: Term) {
    let mut written = buffer.written();
    let saved = written.heap.save(element);
    written.elements.push(saved);
}

#[rustler::nif]
fn buffer_bytes<'a>(env: Env<'a>, buffer: &Buffer) -> Term<'a> {
    binary(env, &buffer.written().bytes)
}

/// The size of the bytes as a String, or as a Binary if they are not text.
#[rustler::nif]
fn buffer_graphemes(buffer: &Buffer) -> usize {
    let mut written = buffer.written();
    let (count, offset) = written.counted;
    let Ok(text) = str::from_utf8(&written.bytes[offset..]) else { return written.bytes.len() };
    let Some((before, last)) = starts(text).enumerate().last() else { return count };
    written.counted = (count + before, offset + last);
    count + before + 1
}

/// At most `count`, so that the caller can let other processes run.
#[rustler::nif]
fn buffer_elements<'a>(env: Env<'a>, buffer: &Buffer, offset: usize, count: usize) -> Term<'a> {
    let written = buffer.written();
    let wanted = written.elements.iter().skip(offset).take(count);
    written.heap.run(|heap| wanted.map(|element| element.load(heap).in_env(env)).collect::<Vec<_>>()).encode(env)
}
