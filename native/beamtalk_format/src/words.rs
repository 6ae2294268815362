//! The spacing of what never breaks: headers, types and patterns.

use beamtalk_syntax::token::{Kind, Operator, Token};

use crate::layout::Layout;
use crate::source::Source;

const COMMA: Kind = Kind::Operator(Operator::Comma);
const CHEVRONS: Kind = Kind::Operator(Operator::Chevrons);

impl<'a> Source<'a> {
    /// The tokens between two offsets.
    pub fn words(&self, start: u32, end: u32) -> Layout<'a> {
        let tokens = self.tokens(start, end);
        let kept = tokens.iter().enumerate().filter(|(at, token)| !is_needless(token.kind, tokens.get(at + 1)));
        let mut parts = Vec::new();
        let mut previous: Option<Token> = None;
        let mut in_binary = false;
        for (_, token) in kept {
            if previous.is_some_and(|previous| self.has_space(previous, token.kind, in_binary)) {
                parts.push(" ".into());
            }
            parts.push(self.written(token.span));
            in_binary = token.kind == Kind::OpenBinary || in_binary && token.kind != CHEVRONS;
            previous = Some(*token);
        }
        Layout::concat(parts)
    }

    /// Those of `order` that stand between two offsets, each with a space after it.
    pub fn modifiers(&self, start: u32, end: u32, order: &[&'static str]) -> Layout<'a> {
        let is_given = |word: &&&str| self.tokens(start, end).iter().any(|token| token.span.text(self.text) == **word);
        Layout::concat(order.iter().filter(is_given).flat_map(|word| [(*word).into(), " ".into()]))
    }

    /// The comma for an element that ends here.
    pub fn comma(&self, end: u32) -> &'static str {
        if self.tokens(0, end).last().is_some_and(|last| self.would_absorb_comma(*last)) { " ," } else { "," }
    }

    fn would_absorb_comma(&self, token: Token) -> bool {
        let is_operator = |name: &str| !name.starts_with(|first: char| first.is_alphabetic() || "_'".contains(first));
        token.kind == Kind::Symbol && is_operator(&token.span.text(self.text)[1..])
    }

    fn has_space(&self, previous: Token, next: Kind, in_binary: bool) -> bool {
        match (previous.kind, next) {
            (before, _) if in_binary => before == COMMA,
            (_, COMMA) => self.would_absorb_comma(previous),
            (Kind::Ellipsis | Kind::At | Kind::Colon, _) | (_, Kind::At) => false,
            (before, Kind::OpenParen) if before.is_word() => false,
            (before, _) => !before.opens() && !next.closes(),
        }
    }
}

/// A trailing comma, or `::` before a return arrow.
fn is_needless(kind: Kind, next: Option<&Token>) -> bool {
    next.is_some_and(|next| match kind {
        COMMA => next.kind.closes(),
        Kind::DoubleColon => next.kind == Kind::Operator(Operator::Arrow),
        _ => false,
    })
}
