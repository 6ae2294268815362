//! What the runtime needs from Rust: collected cells, code leases, text, buffers, JSON and file locks.

mod buffer;
mod collection;
mod json;
mod link;
mod lock;
mod text;

rustler::init!("beamtalk_runtime_nif");
