//! Core Erlang: one tree, made from verified ThreadedIr, that becomes terms for `compile:forms` or text for people.

mod emit;
mod print;
pub mod tree;

pub use emit::{Settings, emit};
pub use print::print;
