//! The place where the grammar stopped, and the questions that explaining it asks.

use crate::ast::Span;
use crate::brackets;
use crate::layout::Item;
use crate::token::{ItemKind, Kind, Token};

/// How much of a token a message quotes.
const EXCERPT_CHARS: usize = 40;

pub struct Site<'a> {
    pub source: &'a str,
    pub item: ItemKind,
    /// Never empty, since the grammar always takes the item's marker.
    pub before: &'a [Token],
    /// From the token that was refused to the end of the item.
    pub ahead: &'a [Token],
    /// Where in `before` the innermost open bracket is.
    pub open: Option<usize>,
    /// The terminals that would have fitted, as the grammar spells them.
    pub expected: Vec<String>,
}

impl<'a> Site<'a> {
    pub fn new(source: &'a str, item: &'a Item, refused: Option<Token>, expected: Vec<String>) -> Self {
        let at = item.tokens.iter().position(|token| Some(*token) == refused).unwrap_or(item.tokens.len());
        let (before, ahead) = item.tokens.split_at(at);
        Site { source, item: item.kind, before, ahead, open: brackets::still_open(before).last().copied(), expected }
    }

    pub fn wants(&self, terminal: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == terminal)
    }

    pub fn wants_expression(&self) -> bool {
        self.wants("FIELD")
    }

    /// Whether a whole operand has just been read.
    pub fn wants_operator(&self) -> bool {
        self.wants("ADDITIVE") && self.previous().kind.ends_operand()
    }

    pub fn wants_closer(&self) -> bool {
        self.open.is_some() && [")", "]", "}", "STRING_END"].iter().any(|closer| self.wants(closer))
    }

    pub fn open_bracket(&self) -> Option<Kind> {
        self.open.map(|at| self.before[at].kind)
    }

    pub fn in_arms(&self) -> bool {
        self.open.is_some_and(|at| self.before[at - 1].kind == Kind::Match)
    }

    pub fn previous(&self) -> Token {
        self.before[self.before.len() - 1]
    }

    pub fn found(&self) -> Option<Kind> {
        self.ahead.first().map(|token| token.kind)
    }

    /// The refused token, or the last one if the item ended too soon.
    pub fn span(&self) -> Span {
        self.ahead.iter().find(|token| token.kind != Kind::Separator).map_or(self.previous().span, |token| token.span)
    }

    pub fn text(&self, token: Token) -> &'a str {
        token.span.text(self.source)
    }

    pub fn excerpt(&self, token: Token) -> String {
        let line = self.text(token).lines().next().unwrap_or_default();
        match line.char_indices().nth(EXCERPT_CHARS) {
            Some((end, _)) => format!("{}...", &line[..end]),
            None => line.to_owned(),
        }
    }
}
