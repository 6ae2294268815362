//! From the meaning of a method to verified ThreadedIr: lowering, the verifier and the passes.

pub mod constant;
pub mod ir;
pub mod lower;
pub mod passes;
pub mod verify;
