//! Recognises the start of a declaration or a member in the tokens ahead.

use std::cell::Cell;

use crate::brackets;
use crate::token::{Flaw, ItemKind, Kind, Operator, Token};

const CLASS_MODIFIERS: [&str; 4] = ["abstract", "sealed", "typed", "internal"];
const METHOD_MODIFIERS: [&str; 3] = ["class", "sealed", "internal"];
/// Bounds the look-ahead from each line of a long run of these words.
const MAX_MODIFIERS: usize = 8;

const ARROW: Kind = Kind::Operator(Operator::Arrow);

pub struct Lookahead<'a> {
    source: &'a str,
    pub tokens: &'a [Token],
    closers: Vec<Option<usize>>,
    /// No header starts at a keyword before this index. Without it, each line of a long send would rescan the rest.
    headerless_until: Cell<usize>,
}

/// The tokens that open an item.
pub struct Opening {
    pub kind: ItemKind,
    /// The index of the first token after them.
    pub end: usize,
    /// The contextual words among them, each with its new kind, or with `None` if the grammar does not want it.
    pub retags: Vec<(usize, Option<Kind>)>,
}

impl<'a> Lookahead<'a> {
    pub fn new(source: &'a str, tokens: &'a [Token]) -> Self {
        Self { source, tokens, closers: brackets::closers(tokens), headerless_until: Cell::new(0) }
    }

    pub fn closer(&self, at: usize) -> Option<usize> {
        self.closers.get(at).copied().flatten()
    }

    pub fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor { ahead: self, at, retags: Vec::new() }
    }

    /// The kind of a token in an expression, where a few depend on what follows them.
    pub fn kind_in_expression(&self, at: usize) -> Kind {
        let token = self.tokens[at];
        let Some(next) = self.tokens.get(at + 1) else { return token.kind };
        let arrow_follows = || self.closer(at + 1).is_some_and(|end| self.cursor(end + 1).is(ARROW));
        let is_assigned = || self.closer(at).is_some_and(|end| self.cursor(end + 1).is(Kind::Assign));
        // `"{{"` is how other languages escape a brace, and must not quietly print a Tuple.
        let is_doubled = || {
            let before = self.tokens[..at].last();
            before.is_some_and(|it| matches!(it.kind, Kind::StringStart | Kind::StringMiddle) && it.touches(token))
        };
        match (token.kind, token.span.text(self.source), next.kind) {
            (Kind::OpenBrace, ..) if is_assigned() || is_doubled() => Kind::OpenPattern,
            (Kind::Keyword, "match:" | "matchExhaustive:", Kind::OpenBracket) => Kind::Match,
            (Kind::Keyword, "when:", Kind::OpenBracket) if arrow_follows() => Kind::When,
            (Kind::Primitive, _, Kind::Lower | Kind::Upper | Kind::String) if !next.starts_line() => {
                Kind::NamedPrimitive
            }
            (kind, ..) => kind,
        }
    }
}

pub struct Cursor<'a> {
    ahead: &'a Lookahead<'a>,
    at: usize,
    retags: Vec<(usize, Option<Kind>)>,
}

/// The rules: each answers the opening that it finds at the cursor.
impl Cursor<'_> {
    pub fn alias(mut self) -> Option<Opening> {
        self.word(&["internal"], Some(Kind::Modifier));
        let found = self.word(&["type"], None) && self.take(Kind::Upper) && self.take(Kind::Operator(Operator::Equals));
        (found && self.annotation()).then(|| self.opens(ItemKind::Alias))
    }

    pub fn protocol(mut self) -> Option<Opening> {
        if !(self.word(&["Protocol"], None) && self.word(&["define:"], None) && self.take(Kind::Upper)) {
            return None;
        }
        self.parentheses();
        self.attempt(|rest| rest.word(&["extending:"], Some(Kind::Extending)) && rest.class_reference());
        Some(self.opens(ItemKind::Protocol))
    }

    pub fn class(mut self) -> Option<Opening> {
        while self.retags.len() < MAX_MODIFIERS && self.word(&CLASS_MODIFIERS, Some(Kind::Modifier)) {}
        if !(self.class_reference() || self.take(Kind::Nil)) {
            return None;
        }
        self.parentheses();
        if !(self.word(&["subclass:"], Some(Kind::Subclass)) && self.take(Kind::Upper)) {
            return None;
        }
        self.attempt(|rest| rest.on_same_line() && rest.parentheses());
        self.attempt(|rest| rest.word(&["native:"], Some(Kind::Native)) && rest.take_if(Kind::is_word));
        self.handle_scope();
        Some(self.opens(ItemKind::Class))
    }

    pub fn standalone(mut self) -> Option<Opening> {
        if !self.class_reference() {
            return None;
        }
        self.word(&["class"], Some(Kind::Modifier));
        (self.take(Kind::Operator(Operator::Chevrons)) && self.header()).then(|| self.opens(ItemKind::Standalone))
    }

    pub fn field(mut self) -> Option<Opening> {
        self.word(&["state:", "field:", "classState:"], Some(Kind::FieldKeyword)).then(|| self.opens(ItemKind::Field))
    }

    /// Taken for a member only to be refused; it would otherwise become part of the last send before it.
    pub fn late_handle_scope(mut self) -> Option<Opening> {
        let retags = vec![(self.at, Some(Kind::Invalid(Flaw::LateHandleScope)))];
        self.handle_scope().then(|| Opening { retags, ..self.opens(ItemKind::Field) })
    }

    pub fn expect(mut self) -> Option<Opening> {
        if !(self.take(Kind::Expect) && self.take_if(Kind::is_word)) {
            return None;
        }
        self.attempt(|rest| rest.on_same_line() && rest.take(Kind::String));
        Some(self.opens(ItemKind::Expect))
    }

    pub fn method(mut self) -> Option<Opening> {
        self.header().then(|| self.opens(ItemKind::Method))
    }

    /// Outside brackets, only a header has `=>`. Cutting here reports its mistake and spares the member before it.
    pub fn broken_method(mut self) -> Option<Opening> {
        if self.on_same_line() {
            return None;
        }
        let start = self.at;
        while self.attempt(|rest| rest.word(&METHOD_MODIFIERS, Some(Kind::Modifier)) && rest.on_same_line()) {}
        while !self.take(Kind::FatArrow) {
            if self.at > start && !self.on_same_line()
                || self.token().is_none()
                || self.is(Kind::Dot)
                || self.is(Kind::Bang)
            {
                return None;
            }
            if !self.word(&["->"], Some(Kind::Returns)) {
                self.at = self.ahead.closer(self.at).unwrap_or(self.at) + 1;
            }
        }
        self.ahead.tokens[self.at - 1].column.is_none().then(|| self.opens(ItemKind::Method))
    }

    /// The REPL trims its lines, so a signature may be at column 0, provided that it cannot be a useful statement.
    pub fn requirement(mut self) -> Option<Opening> {
        let at_margin = self.token()?.column == Some(0);
        if at_margin && self.is(Kind::Upper) {
            return None;
        }
        self.attempt(|rest| rest.word(&["class"], Some(Kind::Modifier)) && rest.on_same_line() && !rest.is(ARROW));
        let found = self.signature(Cursor::on_same_line);
        let stands_alone = !self.on_same_line() || self.is(Kind::Dot) || self.is(Kind::FatArrow);
        (found && (stands_alone || !at_margin)).then(|| self.opens(ItemKind::Requirement))
    }
}

/// The parts of the rules: each answers whether it matched.
impl Cursor<'_> {
    fn header(&mut self) -> bool {
        for _ in 0..MAX_MODIFIERS {
            if self.attempt(Cursor::unmodified_header) {
                return true;
            }
            if !(self.word(&METHOD_MODIFIERS, Some(Kind::Modifier)) && self.on_same_line()) {
                break;
            }
        }
        false
    }

    fn unmodified_header(&mut self) -> bool {
        let has_keywords = self.is(Kind::Keyword);
        if has_keywords && self.at < self.ahead.headerless_until.get() {
            return false;
        }
        // A keyword further out starts the next member, as it does after a field's default of several lines.
        let column = |cursor: &Self| cursor.token().and_then(|token| token.column);
        let start = column(self);
        let continues = |rest: &Self| column(rest).zip(start).is_none_or(|(column, start)| column >= start);
        let found = self.signature(continues) && self.take(Kind::FatArrow);
        if has_keywords && !found {
            self.ahead.headerless_until.set(self.at.saturating_sub(1));
        }
        found
    }

    fn signature(&mut self, keyword_continues: impl Fn(&Self) -> bool) -> bool {
        let keyword_part = |rest: &mut Self| rest.take(Kind::Keyword) && rest.parameter();
        let found = if self.attempt(keyword_part) {
            while keyword_continues(self) && self.attempt(keyword_part) {}
            true
        } else {
            self.take_if(Kind::is_word) || self.take_if(|kind| matches!(kind, Kind::Operator(_))) && self.parameter()
        };
        if found {
            self.attempt(|rest| {
                rest.word(&["::"], None);
                rest.word(&["->"], Some(Kind::Returns)) && rest.annotation()
            });
        }
        found
    }

    fn parameter(&mut self) -> bool {
        let found = self.take_if(Kind::is_word);
        self.attempt(|rest| found && rest.take(Kind::DoubleColon) && rest.annotation());
        found
    }

    fn annotation(&mut self) -> bool {
        let joins = |kind| matches!(kind, Kind::Bar | Kind::Operator(Operator::Ampersand | Operator::Backslash));
        let found = self.type_operand();
        while found && self.attempt(|rest| rest.take_if(joins) && rest.type_operand()) {}
        found
    }

    fn type_operand(&mut self) -> bool {
        if !(self.class_reference() || self.take_if(Kind::is_word)) {
            return self.take(Kind::Symbol) || self.parentheses();
        }
        self.attempt(|rest| rest.on_same_line() && (rest.parentheses() || rest.word(&["class"], Some(Kind::Lower))));
        true
    }

    fn class_reference(&mut self) -> bool {
        self.attempt(|rest| rest.take(Kind::Lower) && rest.take(Kind::At) && rest.take(Kind::Upper))
            || self.take(Kind::Upper)
    }

    fn handle_scope(&mut self) -> bool {
        self.attempt(|rest| rest.word(&["handleScope:"], Some(Kind::HandleScope)) && rest.take(Kind::Symbol))
    }

    fn parentheses(&mut self) -> bool {
        let closer = self.ahead.closer(self.at).filter(|_| self.is(Kind::OpenParen));
        self.at = closer.map_or(self.at, |closer| closer + 1);
        closer.is_some()
    }

    fn word(&mut self, texts: &[&str], retag: Option<Kind>) -> bool {
        let found = self.token().is_some_and(|token| texts.contains(&token.span.text(self.ahead.source)));
        if found {
            self.retags.push((self.at, retag));
            self.at += 1;
        }
        found
    }

    /// Runs `part`, and goes back to where it began if that does not match.
    fn attempt(&mut self, part: impl FnOnce(&mut Self) -> bool) -> bool {
        let (at, retagged) = (self.at, self.retags.len());
        let found = part(self);
        if !found {
            self.at = at;
            self.retags.truncate(retagged);
        }
        found
    }

    fn take(&mut self, wanted: Kind) -> bool {
        self.take_if(|kind| kind == wanted)
    }

    fn take_if(&mut self, wanted: impl Fn(Kind) -> bool) -> bool {
        let found = self.token().is_some_and(|token| wanted(token.kind));
        self.at += usize::from(found);
        found
    }

    fn is(&self, kind: Kind) -> bool {
        self.token().is_some_and(|token| token.kind == kind)
    }

    fn on_same_line(&self) -> bool {
        self.token().is_some_and(|token| !token.starts_line())
    }

    fn token(&self) -> Option<Token> {
        self.ahead.tokens.get(self.at).copied()
    }

    fn opens(self, kind: ItemKind) -> Opening {
        Opening { kind, end: self.at, retags: self.retags }
    }
}
