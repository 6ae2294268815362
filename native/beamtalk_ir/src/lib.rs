//! Scopes, lowering to ThreadedIr, its verifier and its passes.

pub mod hierarchy;
