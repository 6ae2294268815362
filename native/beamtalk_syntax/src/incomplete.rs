//! Tells a REPL whether to wait for another line.

use crate::token::{Flaw, Kind, Operator, Token};
use crate::{brackets, lexer, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Incomplete {
    /// A bracket, string or comment is open, or the last token needs something after it.
    Open,
    /// A definition that may go on. An empty line submits it.
    Declaration,
}

pub fn incomplete(source: &str) -> Option<Incomplete> {
    if source.len() > limits::MAX_SOURCE_BYTES {
        return None;
    }
    let tokens = lexer::lex(source).tokens;
    let last = tokens.last()?.kind;
    if needs_more(last) || !brackets::still_open(&tokens).is_empty() || has_open_binary(&tokens) {
        return Some(Incomplete::Open);
    }
    let texts: Vec<&str> = tokens.iter().map(|token| token.span.text(source)).collect();
    let in_class = texts.contains(&"subclass:") && !has_method(&tokens);
    let in_protocol = texts.windows(2).any(|pair| pair == ["Protocol", "define:"]);
    (in_class || in_protocol).then_some(Incomplete::Declaration)
}

fn needs_more(last: Kind) -> bool {
    matches!(last, Kind::Keyword | Kind::Operator(_) | Kind::Assign | Kind::Semicolon | Kind::Caret)
        || matches!(last, Kind::Invalid(Flaw::UnclosedString | Flaw::UnclosedComment))
}

fn has_open_binary(tokens: &[Token]) -> bool {
    let mut since_last_closed =
        tokens.iter().rev().take_while(|token| token.kind != Kind::Operator(Operator::Chevrons));
    since_last_closed.any(|token| token.kind == Kind::OpenBinary)
}

fn has_method(tokens: &[Token]) -> bool {
    let mut depth = 0;
    tokens.iter().any(|token| {
        depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
        depth <= 0 && token.kind == Kind::FatArrow
    })
}
