//! Lays out Beamtalk source in the one standard way. `docs/formatting.md` has the rules.

mod declarations;
mod expressions;
mod layout;
mod lines;
mod sameness;
mod source;
mod words;

use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{BYTE_ORDER_MARK, Category, Diagnostic, parse};

pub use crate::sameness::is_same_program;
use crate::source::Source;

/// The formatted text, or the syntax errors. It recurses as deep as the source nests.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let (file, errors) = parse(text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let formatted = saved_like(text, Source::new(text, &file).file(&file).render());
    if formatted == text || is_same_program(text, &formatted) {
        return Ok(formatted);
    }
    let message = "Internal formatter error: the result would not be the same program, so nothing was changed";
    Err(vec![
        Diagnostic::error(Category::Internal, message, Span::default())
            .with_help("please report this, with the source"),
    ])
}

/// Gives the lines the ends, and any byte order mark, of the original.
fn saved_like(original: &str, mut lines: String) -> String {
    if !lines.is_empty() {
        lines.push('\n');
    }
    if original.starts_with(BYTE_ORDER_MARK) {
        lines.insert(0, BYTE_ORDER_MARK);
    }
    let has_crlf = original.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    if has_crlf { lines.replace('\n', "\r\n") } else { lines }
}
