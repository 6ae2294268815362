//! What a text starts as. It goes by the look of the tokens, so that a definition with a mistake is still one.

use beamtalk_syntax::ast::CommentKind;
use beamtalk_syntax::token::{Kind, Operator, Token};
use beamtalk_syntax::{Lexed, lex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Empty,
    /// Comments alone.
    Comment,
    /// The same, of which the first is a doc comment.
    Doc,
    Class,
    Protocol,
    /// `Name >> method`.
    Patch,
    /// A method's header.
    Method,
    /// A keyword, an operator or `;`, which can only carry on from an earlier line.
    Continuation,
    Statement,
}

pub fn opening(source: &str) -> Opening {
    let Lexed { tokens, trivia, .. } = lex(source);
    let Some(first) = tokens.first() else {
        return match trivia.comments.first().map(|comment| comment.kind) {
            None => Opening::Empty,
            Some(CommentKind::Doc) => Opening::Doc,
            Some(_) => Opening::Comment,
        };
    };
    let text = |token: &Token| token.span.text(source);
    let mut first_line = tokens[1..].iter().take_while(|token| !token.starts_line());
    match first.kind {
        _ if tokens.iter().take(2).map(text).eq(["Protocol", "define:"]) => Opening::Protocol,
        _ if first_line.any(|token| text(token) == "subclass:") => Opening::Class,
        _ if is_patch(&tokens, source) => Opening::Patch,
        _ if has_header(&tokens) => Opening::Method,
        Kind::Keyword | Kind::Operator(_) | Kind::Semicolon => Opening::Continuation,
        _ => Opening::Statement,
    }
}

/// With a Symbol, `>>` looks a method up.
fn is_patch(tokens: &[Token], source: &str) -> bool {
    let unqualified = match tokens {
        [_package, sign, rest @ ..] if sign.kind == Kind::At => rest,
        all => all,
    };
    let mut kinds = unqualified.iter().filter(|token| token.span.text(source) != "class").map(|token| token.kind);
    kinds.next() == Some(Kind::Upper)
        && kinds.next() == Some(Kind::Operator(Operator::Chevrons))
        && kinds.next().is_some_and(|next| next != Kind::Symbol)
}

/// Outside brackets only a header has `=>`, and before it come no brackets but those of types.
fn has_header(tokens: &[Token]) -> bool {
    let is_in_header =
        |kind: &Kind| *kind == Kind::OpenParen || !kind.opens() && !matches!(kind, Kind::Dot | Kind::Assign);
    tokens.iter().map(|token| token.kind).take_while(is_in_header).any(|kind| kind == Kind::FatArrow)
}
