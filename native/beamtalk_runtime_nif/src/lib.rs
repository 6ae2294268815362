//! What the runtime needs from Rust: collected cells, code leases and JSON.
