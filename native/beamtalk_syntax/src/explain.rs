//! Turns the place where the grammar stopped into an error that names the mistake.

use lalrpop_util::ParseError;

use crate::actions::Failure;
use crate::ast::Span;
use crate::brackets;
use crate::error::{Located, SyntaxError};
use crate::layout::Item;
use crate::token::{Flaw, ItemKind, Kind, Operator, Token};

/// How much of a token a message quotes.
const EXCERPT_CHARS: usize = 40;

pub fn explain(source: &str, item: &Item, ends_input: bool, failure: Failure) -> Located {
    let (found, expected) = match failure {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token: (_, token, _), expected } => (Some(token), expected),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        ParseError::ExtraToken { token: (_, token, _) } => (Some(token), Vec::new()),
        ParseError::InvalidToken { .. } => (None, Vec::new()),
    };
    let at = item.tokens.iter().position(|token| Some(*token) == found).unwrap_or(item.tokens.len());
    let (before, ahead) = item.tokens.split_at(at);
    let open = brackets::still_open(before).last().copied();
    let site = Site { source, item: item.kind, before, ahead, open, expected, ends_input };
    site.flaw().or_else(|| site.known_mistake()).unwrap_or_else(|| site.unmet_expectation().with_help(site.hint()))
}

/// Where the grammar stopped.
pub struct Site<'a> {
    source: &'a str,
    pub item: ItemKind,
    /// Never empty, since the grammar always takes the item's marker.
    pub before: &'a [Token],
    /// From the token that was refused to the end of the item.
    pub ahead: &'a [Token],
    /// Where in `before` the innermost open bracket is.
    open: Option<usize>,
    /// The terminals that would have fitted, as the grammar spells them.
    expected: Vec<String>,
    ends_input: bool,
}

impl Site<'_> {
    fn flaw(&self) -> Option<Located> {
        let token = *self.ahead.first()?;
        let Kind::Invalid(flaw) = token.kind else { return None };
        let text = self.excerpt(token);
        let (error, span) = match flaw {
            Flaw::Stray => (SyntaxError::Stray(visible(&text)), token.span),
            Flaw::SingleQuotes => (SyntaxError::SingleQuotes(text), token.span),
            Flaw::UnclosedString => (SyntaxError::UnclosedString(text), first_byte(token)),
            Flaw::UnclosedSymbol => (SyntaxError::UnclosedSymbol(text), first_byte(token)),
            Flaw::UnclosedComment => (SyntaxError::UnclosedComment(text), first_byte(token)),
            Flaw::UnknownDirective => (SyntaxError::UnknownDirective(text), token.span),
            Flaw::LateHandleScope => (SyntaxError::LateHandleScope, token.span),
            Flaw::ForeignField => {
                let (owner, field) = (self.previous(), *self.ahead.get(1)?);
                let error = SyntaxError::ForeignField { owner: self.excerpt(owner), field: self.excerpt(field) };
                (error, owner.span.to(field.span))
            }
        };
        Some(error.at(span))
    }

    fn known_mistake(&self) -> Option<Located> {
        let (previous, found) = (self.previous(), self.found());
        let error = match found {
            Some(Kind::FatArrow) if self.item == ItemKind::Requirement => SyntaxError::ProtocolBody,
            Some(Kind::StringMiddle | Kind::StringEnd | Kind::OpenBrace)
                if matches!(previous.kind, Kind::StringStart | Kind::StringMiddle) =>
            {
                SyntaxError::EmptyInterpolation
            }
            Some(Kind::OpenBrace) if self.wants_expression() => SyntaxError::TupleValue,
            Some(Kind::OpenBinary) if self.wants_expression() => SyntaxError::BinaryValue,
            Some(Kind::Ellipsis) if self.wants_expression() => SyntaxError::RestOutsidePattern,
            Some(Kind::Bar) if self.declares_temporaries() => SyntaxError::Temporaries,
            Some(Kind::Assign) if previous.kind.ends_operand() => SyntaxError::NotAssignable,
            _ => return self.tuple_value().or_else(|| self.single_colon()).or_else(|| self.unknown_operator()),
        };
        Some(error.at(self.span()))
    }

    fn declares_temporaries(&self) -> bool {
        let names = self.ahead.iter().skip(1).take_while(|token| token.kind == Kind::Lower).count();
        names > 0 && self.ahead.get(names + 1).is_some_and(|token| token.kind == Kind::Bar)
    }

    /// A statement that starts with `{` is read as a pattern, until something shows that it is not one.
    fn tuple_value(&self) -> Option<Located> {
        let unassigned = self.previous().kind == Kind::CloseBrace && self.expected == [r#"":=""#];
        let inside = &self.before[..self.before.len() - usize::from(unassigned)];
        let open = brackets::still_open(inside);
        let braces = open.iter().rev().take_while(|at| inside[**at].kind == Kind::OpenBrace).count();
        let (around, braces) = open.split_at(open.len() - braces);
        let in_pattern = around.last().is_some_and(|at| inside[at - 1].kind == Kind::Match);
        braces.first().filter(|_| !in_pattern).map(|at| SyntaxError::TupleValue.at(inside[*at].span))
    }

    fn single_colon(&self) -> Option<Located> {
        let [name, annotation, ..] = *self.ahead else { return None };
        let text = match name.kind {
            Kind::Keyword if self.wants("LOWER") => self.text(name).trim_end_matches(':'),
            Kind::Colon if self.previous().kind == Kind::Lower => self.text(self.previous()),
            _ => return None,
        };
        let error = || SyntaxError::SingleColon { name: text.into(), annotation: self.excerpt(annotation) };
        (annotation.kind == Kind::Upper && !annotation.starts_line()).then(|| error().at(name.span))
    }

    fn unknown_operator(&self) -> Option<Located> {
        let unknown = match self.found()? {
            Kind::Operator(Operator::Comma | Operator::Equals | Operator::Ampersand | Operator::Backslash) => true,
            kind => matches!(kind, Kind::Operator(Operator::Other) | Kind::Bar),
        };
        let operator = self.excerpt(self.ahead[0]);
        (unknown && self.wants("ADDITIVE"))
            .then(|| SyntaxError::NotAnOperator(operator).at(self.span()).with_help(self.hint()))
    }

    fn unmet_expectation(&self) -> Located {
        let found = match self.ahead {
            [] if self.ends_input => "<eof>".to_owned(),
            [] => "the next definition".to_owned(),
            [Token { kind: Kind::Separator, .. }, ..] => "a new line".to_owned(),
            [token, ..] => self.excerpt(*token),
        };
        if self.wants_expression() && !(self.ahead.is_empty() && self.wants_closer()) {
            return SyntaxError::ExpectedExpression(found).at(self.span());
        }
        let unclosed = self.open.filter(|_| self.ahead.is_empty() && self.wants_closer());
        let span = unclosed.map_or(self.span(), |at| self.before[at].span);
        SyntaxError::Expected { expected: self.expectation(), found }.at(span)
    }

    fn expectation(&self) -> String {
        let previous = self.previous().kind;
        let phrase = match self.open_bracket() {
            _ if previous == Kind::Semicolon && self.wants("KEYWORD") => "message selector after ';'",
            _ if self.wants(":") && self.wants("|") => "'|' after the block's parameters",
            _ if self.wants("<<") => "a pattern",
            _ if self.wants("WHEN") => "'->' after the pattern",
            _ if self.wants("SYMBOL") && self.wants("(") => "a type",
            _ if self.wants("SYMBOL") && self.wants("LOWER") => "a name or a literal",
            _ if self.wants("=>") && self.wants("super") => "'=>' after the key",
            Some(Kind::OpenBracket) if self.wants("]") && self.in_arms() => "';' or ']' after the arm",
            Some(Kind::OpenBracket) if self.wants("]") => "']' to close block",
            Some(Kind::OpenParen) if self.wants(")") => "')' to close the parenthesis",
            Some(Kind::OpenList) if self.wants(")") => "',' or ')' in the List",
            Some(Kind::OpenArray) if self.wants("]") => "',' or ']' in the Array",
            Some(Kind::OpenDictionary) if self.wants("}") => "',' or '}' in the Dictionary",
            Some(Kind::StringStart) if self.wants("STRING_END") => "'}' to close the interpolation",
            None if self.wants("ADDITIVE") || self.wants("SEPARATOR") => "a message or the end of the statement",
            None if self.wants(".") && self.item == ItemKind::Requirement => "a method signature",
            None if self.wants(".") && self.item != ItemKind::Alias => "a field or a method",
            _ => return self.alternatives(),
        };
        phrase.to_owned()
    }

    fn alternatives(&self) -> String {
        let mut phrases: Vec<String> = Vec::new();
        for terminal in &self.expected {
            let phrase = match terminal.as_str() {
                "UPPER" if !self.wants("LOWER") => "a class name".to_owned(),
                "LOWER" | "UPPER" => "a name".to_owned(),
                "RETURNS" => "'->'".to_owned(),
                quoted if quoted.starts_with('"') => format!("'{}'", quoted.trim_matches('"').replace(r"\\", r"\")),
                "INTEGER" => "an integer".to_owned(),
                other => format!("a {}", other.to_lowercase().replace('_', " ")),
            };
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        match phrases.split_last() {
            Some((last, [])) => last.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
            None => "the end of the definition".to_owned(),
        }
    }

    fn hint(&self) -> Option<String> {
        None
    }

    pub fn wants(&self, terminal: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == terminal)
    }

    pub fn wants_expression(&self) -> bool {
        self.wants("FIELD")
    }

    fn wants_closer(&self) -> bool {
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
    fn span(&self) -> Span {
        self.ahead.iter().find(|token| token.kind != Kind::Separator).map_or(self.previous().span, |token| token.span)
    }

    pub fn text(&self, token: Token) -> &str {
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

fn first_byte(token: Token) -> Span {
    Span { start: token.span.start, end: token.span.start + 1 }
}

/// A stray character may be one that cannot be seen, or that looks like another.
fn visible(text: &str) -> String {
    match text.chars().next() {
        Some(c) if c.is_control() => format!("U+{:04X}", u32::from(c)),
        Some(c) if !c.is_ascii() => format!("{c} (U+{:04X})", u32::from(c)),
        _ => text.to_owned(),
    }
}
