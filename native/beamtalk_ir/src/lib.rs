//! From a syntax tree to verified ThreadedIr: scopes, the selector table, lowering, the verifier and the passes.

pub mod builder;
pub mod constant;
pub mod hierarchy;
pub mod ir;
pub mod lower;
pub mod manifest;
pub mod passes;
mod scopes;
pub mod selectors;
pub mod summary;
pub mod unit;
pub mod verify;
