//! Beamtalk source text to a syntax tree with spans.
//!
//! The lexer makes tokens, the layout pass cuts them into declarations and members, and the grammar parses each of
//! those alone, so that a mistake in one method never hides a mistake in the next. A body with a mistake is repaired
//! and kept, for the tools that work on half-typed code.

mod actions;
pub mod ast;
mod brackets;
mod category;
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
mod order;
mod parser;
mod recovery;
mod report;
mod selector;
mod site;
mod suggest;
pub mod token;
mod walk;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic)]
    grammar
);

pub use category::Category;
pub use diagnostic::{Code, Diagnostic, Fix, Severity, Site, edited};
pub use incomplete::{Incomplete, incomplete};
pub use lexer::{BYTE_ORDER_MARK, Lexed, lex, lex_tolerantly, with_whole_strings};
pub use limits::{MAX_ARGUMENTS, MAX_DEPTH, MAX_ERRORS, MAX_NAME_CHARS, MAX_NUMBER_CHARS, MAX_SOURCE_BYTES};
pub use lines::LineIndex;
pub use literal::doc_as_markdown;
pub use parser::{parse, parse_method};
pub use report::{Excerpt, Place, Report, Style};
pub use selector::keyword_selector;
pub use suggest::nearest;
