//! What the runtime needs from Rust: collected cells, code leases, file locks and JSON.

mod collection;
mod json;
mod lock;

rustler::init!("beamtalk_runtime_nif");
