//! Beamtalk source text to a syntax tree with spans.
//!
//! The lexer makes tokens, the layout pass cuts them into declarations and members, and the grammar parses each of
//! those alone, so that a mistake in one method never hides a mistake in the next.

mod actions;
pub mod ast;
mod brackets;
mod diagnostic;
mod error;
mod explain;
mod hints;
mod incomplete;
mod layout;
mod lexer;
mod limits;
mod lines;
mod literal;
mod lookahead;
mod parser;
mod selector;
mod site;
mod suggest;
mod token;
mod walk;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic)]
    grammar
);

pub use diagnostic::{Diagnostic, Severity};
pub use incomplete::{Incomplete, incomplete};
pub use limits::{MAX_ARGUMENTS, MAX_DEPTH, MAX_ERRORS, MAX_NAME_CHARS, MAX_NUMBER_CHARS, MAX_SOURCE_BYTES};
pub use lines::LineIndex;
pub use parser::{parse, parse_method};
pub use selector::keyword_selector;
pub use suggest::nearest;
