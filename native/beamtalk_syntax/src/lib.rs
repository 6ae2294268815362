//! Beamtalk source text to a syntax tree with spans.

pub mod ast;
mod diagnostic;

pub use diagnostic::{Diagnostic, Severity};
