//! Turns the place where the grammar stopped into an error that names the mistake.

use lalrpop_util::ParseError;

use crate::actions::Failure;
use crate::ast::Span;
use crate::error::{Located, SyntaxError};
use crate::layout::Item;
use crate::site::Site;
use crate::token::{Flaw, ItemKind, Kind, Operator, Token};

pub fn explain(source: &str, item: &Item, ends_input: bool, failure: Failure) -> Located {
    let (found, expected) = match failure {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token: (_, token, _), expected } => (Some(token), expected),
        ParseError::UnrecognizedEof { expected, .. } => (None, expected),
        ParseError::ExtraToken { token: (_, token, _) } => (Some(token), Vec::new()),
        ParseError::InvalidToken { .. } => (None, Vec::new()),
    };
    let site = Site::new(source, item, found, expected);
    let error = site.flaw().or_else(|| site.known_mistake()).unwrap_or_else(|| site.unmet_expectation(ends_input));
    error.with_hint(site.hint())
}

impl Site<'_> {
    fn flaw(&self) -> Option<Located> {
        let token = *self.ahead.first()?;
        let Kind::Invalid(flaw) = token.kind else { return None };
        let text = self.excerpt(token);
        let (error, span) = match flaw {
            Flaw::Stray => (SyntaxError::Stray(visible(&text)), token.span),
            Flaw::BangEquals => (SyntaxError::NotAnOperator(text), token.span),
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
            Some(Kind::StringMiddle | Kind::StringEnd | Kind::OpenPattern)
                if matches!(previous.kind, Kind::StringStart | Kind::StringMiddle) =>
            {
                SyntaxError::EmptyInterpolation
            }
            Some(Kind::OpenBinary) if self.wants_expression() => SyntaxError::BinaryValue,
            Some(Kind::Ellipsis) if self.wants_expression() => SyntaxError::RestOutsidePattern,
            Some(Kind::Bar) if self.declares_temporaries() => SyntaxError::Temporaries,
            Some(Kind::DoubleColon) if previous.kind == Kind::Nil && !self.wants_operator() => SyntaxError::TypedNil,
            Some(Kind::OpenParen) if self.follows_tested_class() => {
                SyntaxError::PatternTypeArguments(self.excerpt(previous))
            }
            Some(Kind::Operator(Operator::Ampersand)) if self.wants(r"\\") => SyntaxError::MixedTypeOperators,
            Some(Kind::Operator(Operator::Backslash)) if self.wants("&") => SyntaxError::MixedTypeOperators,
            Some(Kind::Assign) if previous.kind.ends_operand() && !self.wants("=") => SyntaxError::NotAssignable,
            _ => return self.single_colon().or_else(|| self.unknown_operator()),
        };
        Some(error.at(self.span()))
    }

    /// Outside declarations, only the class in a pattern stands after `::` and takes no arguments.
    fn follows_tested_class(&self) -> bool {
        !matches!(self.item, ItemKind::Class | ItemKind::Protocol)
            && matches!(self.before, [.., colons, class] if colons.kind == Kind::DoubleColon && class.kind.is_name())
    }

    fn declares_temporaries(&self) -> bool {
        let names = self.ahead.iter().skip(1).take_while(|token| token.kind == Kind::Lower).count();
        names > 0 && self.ahead.get(names + 1).is_some_and(|token| token.kind == Kind::Bar)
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
        (unknown && self.wants_operator()).then(|| SyntaxError::NotAnOperator(operator).at(self.span()))
    }

    fn unmet_expectation(&self, ends_input: bool) -> Located {
        let found = match self.ahead {
            [] if ends_input => "<eof>".to_owned(),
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
            Some(Kind::OpenBracket) if self.wants_expression() => "']' to close block",
            Some(Kind::OpenList) if self.wants_expression() => "')' to close the List",
            Some(Kind::OpenArray) if self.wants_expression() => "']' to close the Array",
            Some(Kind::OpenDictionary) if self.wants_expression() => "'}' to close the Dictionary",
            Some(Kind::OpenBrace) if self.wants_expression() => "'}' to close the Tuple",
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
            Some(Kind::OpenBrace | Kind::OpenPattern) if self.wants("}") => "',' or '}' in the Tuple",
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
