//! The layout pass: cuts the tokens into items, separates statements and retags contextual words, after which the
//! grammar needs no knowledge of lines.

use crate::ast::Span;
use crate::lookahead::{Lookahead, Opening};
use crate::token::{Flaw, ItemKind, Kind, Token};

/// The column that is assumed for a method that does not start its line.
const USUAL_MEMBER_COLUMN: u32 = 2;

/// A declaration's header, a member, or a run of top-level statements.
pub struct Item {
    pub kind: ItemKind,
    /// The first is an empty marker, at the item's start, that tells the grammar its kind.
    pub tokens: Vec<Token>,
}

impl Item {
    /// The first token after the marker.
    pub fn first_span(&self) -> Span {
        self.tokens[1].span
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Outside,
    Class,
    Protocol,
    Standalone,
    Statements,
    /// The text of one method, whose body may be at any column.
    LoneMethod,
}

pub fn lay_out(source: &str, tokens: &[Token], mode: Mode) -> Vec<Item> {
    let ahead = Lookahead::new(source, tokens);
    let mut layout = Layout { ahead, mode, member_column: None, after_header: true, items: Vec::new() };
    let mut at = 0;
    while at < tokens.len() {
        at = match layout.opening(at) {
            Some(opening) => layout.open(at, opening),
            None => layout.copy_group(at),
        };
    }
    layout.items
}

struct Layout<'a> {
    ahead: Lookahead<'a>,
    mode: Mode,
    /// Whatever is indented further than this belongs to the current method.
    member_column: Option<u32>,
    /// Whether the last token completed an item that has no body, or there is no last token.
    after_header: bool,
    items: Vec<Item>,
}

impl Layout<'_> {
    fn opening(&self, at: usize) -> Option<Opening> {
        let token = self.ahead.tokens[at];
        let here = || self.ahead.cursor(at);
        let previous = self.last_kind();
        let at_item_position = self.after_header
            || matches!(previous, Some(Kind::Dot | Kind::Bang))
            || token.starts_line() && previous.is_some_and(Kind::ends_operand);
        if !at_item_position {
            // A header cannot continue an expression. Finding it here lets both methods report their own mistakes.
            let is_one_line =
                |header: &Opening| self.ahead.tokens[at + 1..header.end].iter().all(|token| !token.starts_line());
            return match previous {
                _ if !(token.starts_line() && self.admits_member(token)) => None,
                // A cascade may go on with `state:`, or with what looks like the first line of a longer header.
                Some(Kind::Semicolon) => here().method().filter(is_one_line),
                _ => here().field().or_else(|| here().method()),
            };
        }
        (here().alias())
            .or_else(|| here().protocol())
            .or_else(|| here().class())
            .or_else(|| here().standalone())
            .or_else(|| self.member(at))
            .or_else(|| self.statements(at))
    }

    fn member(&self, at: usize) -> Option<Opening> {
        let here = || self.ahead.cursor(at);
        match self.mode {
            Mode::Protocol => here().requirement(),
            _ if !self.admits_member(self.ahead.tokens[at]) => None,
            Mode::LoneMethod if self.member_column.is_some() => here().method(),
            _ => (here().field().or_else(|| here().expect()))
                .or_else(|| here().method())
                .or_else(|| here().late_handle_scope())
                .or_else(|| here().broken_method()),
        }
    }

    fn admits_member(&self, token: Token) -> bool {
        matches!(self.mode, Mode::Class | Mode::LoneMethod)
            && token.column.zip(self.member_column).is_none_or(|(column, members)| column <= members)
    }

    fn statements(&self, at: usize) -> Option<Opening> {
        let token = self.ahead.tokens[at];
        let leaves_declaration = match self.mode {
            Mode::Outside | Mode::Protocol => true,
            Mode::Class | Mode::Standalone => token.column == Some(0),
            Mode::Statements | Mode::LoneMethod => false,
        };
        (self.items.is_empty() || leaves_declaration && token.kind.starts_statement()).then(|| Opening {
            kind: ItemKind::Statements,
            end: at,
            retags: Vec::new(),
        })
    }

    /// Starts an item with the tokens of `opening`, and answers where to go on.
    fn open(&mut self, at: usize, opening: Opening) -> usize {
        let Opening { kind, end, retags } = opening;
        let first = self.ahead.tokens[at];
        let mut tokens = vec![marker(Kind::Item(kind), first)];
        let mut retags = retags.into_iter().peekable();
        for (index, token) in (at..).zip(&self.ahead.tokens[at..end]) {
            let retagged = retags.next_if(|retag| retag.0 == index).map_or(Some(token.kind), |retag| retag.1);
            tokens.extend(retagged.map(|kind| Token { kind, ..*token }));
        }
        self.items.push(Item { kind, tokens });

        self.member_column = (kind == ItemKind::Method).then(|| first.column.unwrap_or(USUAL_MEMBER_COLUMN));
        self.after_header =
            !matches!(kind, ItemKind::Method | ItemKind::Standalone | ItemKind::Field | ItemKind::Statements);
        self.mode = match kind {
            ItemKind::Alias => Mode::Outside,
            ItemKind::Class => Mode::Class,
            ItemKind::Protocol => Mode::Protocol,
            ItemKind::Standalone => Mode::Standalone,
            ItemKind::Statements => Mode::Statements,
            ItemKind::Field | ItemKind::Expect | ItemKind::Method | ItemKind::Requirement => self.mode,
        };
        end
    }

    /// Copies a token, and all that it encloses if it is a bracket, into the current item. Answers where to go on.
    fn copy_group(&mut self, at: usize) -> usize {
        let last = self.ahead.closer(at).unwrap_or(at);
        for index in at..=last {
            let mut token = Token { kind: self.ahead.kind_in_expression(index), ..self.ahead.tokens[index] };
            if self.is_foreign_field(index) {
                token.kind = Kind::Invalid(Flaw::ForeignField);
            }
            let separated = token.starts_line()
                && token.kind.starts_statement()
                && self.last_kind().is_some_and(Kind::ends_operand);
            if let Some(item) = self.items.last_mut() {
                item.tokens.extend(separated.then(|| marker(Kind::Separator, token)));
                item.tokens.push(token);
            }
        }
        self.after_header = false;
        last + 1
    }

    /// Whether this is the dot of `p.x`, where `p` is an operand and not a selector.
    fn is_foreign_field(&self, at: usize) -> bool {
        let Some([.., before, owner]) = self.items.last().map(|item| item.tokens.as_slice()) else { return false };
        let [dot, field, ..] = self.ahead.tokens[at..] else { return false };
        dot.kind == Kind::Dot
            && (owner.kind.is_name() || owner.kind == Kind::Super)
            && field.kind.is_name()
            && owner.touches(dot)
            && dot.touches(field)
            && !before.kind.ends_operand()
            && !matches!(before.kind, Kind::Semicolon | Kind::FieldKeyword | Kind::DoubleColon)
            && !self.after_header
    }

    fn last_kind(&self) -> Option<Kind> {
        self.items.last()?.tokens.last().map(|token| token.kind)
    }
}

fn marker(kind: Kind, before: Token) -> Token {
    Token { kind, span: Span { start: before.span.start, end: before.span.start }, column: None }
}
