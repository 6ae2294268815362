//! Repairs the tokens of a half-typed item until they parse, so that tools keep its header and its good statements.

use lalrpop_util::ParseError;

use crate::actions::{Built, Failure, Parsed};
use crate::ast::Span;
use crate::brackets;
use crate::layout::Item;
use crate::token::{ItemKind, Kind, Operator, Token};

/// Each repair costs a parse of the item. A body that needs more is given up whole.
const MAX_REPAIRS: usize = 24;

/// `None` if the mistake is in a method's header, or comes before a declaration has its name.
pub fn recover(item: &Item, parse: impl Fn(&[Token]) -> Built<Parsed>) -> Option<Parsed> {
    with_repaired_body(item, &parse).or_else(|| sound_start(item, &parse))
}

/// A member that is only begun gets no item of its own, and so trails the header or field above it.
fn sound_start(item: &Item, parse: impl Fn(&[Token]) -> Built<Parsed>) -> Option<Parsed> {
    let longest = match parse(&item.tokens).err()? {
        ParseError::UnrecognizedToken { token: (_, refused, _), .. } => {
            item.tokens.iter().position(|token| *token == refused)?
        }
        ParseError::UnrecognizedEof { .. } => item.tokens.len(),
        _ => return None,
    };
    (1..=longest).rev().take(MAX_REPAIRS).find_map(|length| parse(&item.tokens[..length]).ok())
}

fn with_repaired_body(item: &Item, parse: impl Fn(&[Token]) -> Built<Parsed>) -> Option<Parsed> {
    let mut repair = Repair { tokens: item.tokens.clone(), body: body_start(item)? };
    if repair.tokens.len() == repair.body {
        repair.insert(repair.body, Kind::Error);
    }
    for _ in 0..MAX_REPAIRS {
        match parse(&repair.tokens) {
            Ok(parsed) => return Some(parsed),
            Err(failure) => repair.mend(failure)?,
        }
    }
    repair.replace(repair.body, repair.tokens.len());
    parse(&repair.tokens).ok()
}

fn body_start(item: &Item) -> Option<usize> {
    let after = |kind| item.tokens.iter().position(|token| token.kind == kind).map(|at| at + 1);
    match item.kind {
        ItemKind::Method | ItemKind::Standalone => after(Kind::FatArrow),
        ItemKind::Field => after(Kind::Operator(Operator::Equals)),
        ItemKind::Statements => Some(1),
        _ => None,
    }
}

struct Repair {
    tokens: Vec<Token>,
    /// The index of the first token after the header.
    body: usize,
}

impl Repair {
    fn mend(&mut self, failure: Failure) -> Option<()> {
        let (at, expected) = match failure {
            ParseError::UnrecognizedToken { token: (_, refused, _), expected } => {
                (self.tokens.iter().position(|token| *token == refused)?, expected)
            }
            ParseError::UnrecognizedEof { expected, .. } => (self.tokens.len(), expected),
            ParseError::User { error } => {
                (self.tokens.iter().position(|token| token.span.end > error.span().start)?, Vec::new())
            }
            ParseError::ExtraToken { .. } | ParseError::InvalidToken { .. } => return None,
        };
        if at < self.body {
            return None;
        }
        let wants = |terminal: &str| expected.iter().any(|each| each.trim_matches('"') == terminal);
        let found = self.tokens.get(at).map(|token| token.kind);
        let stops_short = found.is_none_or(|kind| kind.closes() || ends_statement(kind));
        let open = brackets::still_open(&self.tokens[..at]);
        let closer = open.last().and_then(|opener| self.tokens[*opener].kind.closer());
        match closer {
            Some(closer) if stops_short && [")", "]", "}", "STRING_END"].into_iter().any(wants) => {
                self.insert(at, closer)
            }
            _ if wants("ERROR") && (stops_short || found == Some(Kind::Keyword)) && !wants("@expect") => {
                self.insert(at, Kind::Error);
            }
            _ => self.give_up_statement(at, &open),
        }
        Some(())
    }

    /// Replaces the innermost statement that holds the token `at`.
    fn give_up_statement(&mut self, at: usize, open: &[usize]) {
        let kind = |index: usize| self.tokens.get(index).map(|token| token.kind);
        let block = open.iter().rfind(|opener| {
            kind(**opener) == Some(Kind::OpenBracket) && !matches!(kind(**opener - 1), Some(Kind::Match | Kind::When))
        });
        let mut start = block.map_or(self.body, |opener| opener + 1);
        if block.is_some() && kind(start) == Some(Kind::Colon) {
            start = (start..at).find(|index| kind(*index) == Some(Kind::Bar)).map_or(start, |bar| bar + 1);
        }
        let closers = brackets::closers(&self.tokens);
        let mut end = start;
        while let Some(next) = kind(end) {
            match next {
                _ if ends_statement(next) && end < at => start = end + 1,
                Kind::Separator | Kind::Dot => break,
                Kind::CloseBracket if block.is_some() => break,
                _ => {}
            }
            end = closers[end].unwrap_or(end) + 1;
        }
        self.replace(start, end);
    }

    /// The new token is empty, and stands at the end of the one before it.
    fn insert(&mut self, at: usize, kind: Kind) {
        let end = self.tokens[at - 1].span.end;
        self.tokens.insert(at, Token { kind, span: Span { start: end, end }, column: None });
    }

    fn replace(&mut self, start: usize, end: usize) {
        if start == end {
            return self.insert(start, Kind::Error);
        }
        let span = self.tokens[start].span.to(self.tokens[end - 1].span);
        self.tokens.splice(start..end, [Token { kind: Kind::Error, span, column: None }]);
    }
}

fn ends_statement(kind: Kind) -> bool {
    matches!(kind, Kind::Separator | Kind::Dot | Kind::Bang)
}
