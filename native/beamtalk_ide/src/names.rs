//! The classes that a text names.

use std::collections::BTreeSet;

use beamtalk_syntax::token::Kind;
use beamtalk_syntax::{MAX_NAME_CHARS, lex};

/// Each `Name` and `package@Name` that could stand for a class, a protocol or an alias.
pub fn class_names(source: &str) -> BTreeSet<String> {
    let tokens = lex(source).tokens;
    let names = tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Upper);
    let written = names.map(|(at, name)| match tokens[..at] {
        [.., package, sign] if sign.kind == Kind::At => {
            format!("{}@{}", package.span.text(source), name.span.text(source))
        }
        _ => name.span.text(source).to_owned(),
    });
    written.filter(|name| name.len() <= MAX_NAME_CHARS).collect()
}
