//! The classes that a text names.

use std::collections::BTreeSet;

use beamtalk_syntax::ast::{Side, TypeKind};
use beamtalk_syntax::token::Kind;
use beamtalk_syntax::{MAX_NAME_CHARS, lex, parse};

/// Each `Name` and `package@Name` that could stand for a class, a protocol or an alias.
pub fn class_names(source: &str) -> BTreeSet<String> {
    let tokens = lex(source).tokens;
    let names = tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Upper);
    let written = names.map(|(at, name)| match tokens[..at] {
        [.., package, sign] if sign.kind == Kind::At => format!("{}@{}", package.span.text(source), name.span.text(source)),
        _ => name.span.text(source).to_owned(),
    });
    written.filter(|name| name.len() <= MAX_NAME_CHARS).collect()
}

/// The one class whose selectors a type has, whatever its arguments. A union has none.
pub fn class_of_type(annotation: &str) -> Option<(Side, String)> {
    match parse(&format!("type T = {annotation}")).0.aliases.pop()?.definition.kind {
        TypeKind::Named(name, _) => Some((Side::Instance, name.text)),
        TypeKind::ClassOf(name) => Some((Side::Class, name.text)),
        _ => None,
    }
}
