//! What the runtime needs from Rust: collected cells, code leases and JSON.

mod collection;
mod json;

rustler::init!("beamtalk_runtime_nif");
