//! The classes and Erlang modules that a text names.

use std::collections::BTreeSet;

use beamtalk_syntax::token::{Kind, Token};
use beamtalk_syntax::{MAX_NAME_CHARS, lex_tolerantly, parse};

/// What must be looked up outside a text before it can be resolved.
pub struct Survey {
    /// Its classes, protocols and aliases as they are written, each with whether it is internal.
    pub declared: Vec<(String, bool)>,
    pub class_names: BTreeSet<String>,
    pub erlang_modules: BTreeSet<String>,
}

pub fn survey(source: &str) -> Survey {
    let (file, tokens) = (parse(source).0, lex_tolerantly(source).tokens);
    let declared = (file.classes.into_iter().map(|class| (class.name.text, class.modifiers.internal)))
        .chain(file.protocols.into_iter().map(|protocol| (protocol.name.text, false)))
        .chain(file.aliases.into_iter().map(|alias| (alias.name.text, alias.internal)));
    let modules = tokens.windows(2).filter(|pair| pair[0].span.text(source) == "Erlang" && pair[1].kind.is_word());
    let erlang_modules = modules.map(|pair| pair[1].span.text(source).to_owned()).collect();
    Survey { declared: declared.collect(), class_names: names_among(&tokens, source), erlang_modules }
}

/// Each `Name` and `package@Name` that could stand for a class, a protocol or an alias.
pub fn class_names(source: &str) -> BTreeSet<String> {
    names_among(&lex_tolerantly(source).tokens, source)
}

fn names_among(tokens: &[Token], source: &str) -> BTreeSet<String> {
    let names = tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Upper);
    let written = names.map(|(at, name)| match tokens[..at] {
        [.., package, sign] if sign.kind == Kind::At => {
            format!("{}@{}", package.span.text(source), name.span.text(source))
        }
        _ => name.span.text(source).to_owned(),
    });
    written.filter(|name| name.len() <= MAX_NAME_CHARS).collect()
}
