//! Builds the nodes of the tree for the grammar, and refuses what the grammar admits only to explain it.

use std::collections::BTreeSet;

use crate::ast::{
    Alias, Block, Class, Expect, Expr, ExprKind, Field, FieldKind, Literal, Message, Method, Modifiers, Name, Param,
    Pattern, PatternKind, Protocol, Requirement, Side, Signature, Span, Standalone, Statement, TextPart, Type,
    TypeKind,
};
use crate::error::{Located, SyntaxError};
use crate::limits::MAX_ARGUMENTS;
use crate::literal;
use crate::selector::keyword_selector;
use crate::token::{Kind, Token};

pub type Failure = lalrpop_util::ParseError<u32, Token, Located>;
pub type Built<T> = Result<T, Failure>;

/// What one item parses to. Members and doc comments are joined to their owners afterwards.
pub enum Parsed {
    Class(Class),
    Protocol(Protocol),
    Alias(Alias),
    Standalone(Standalone),
    Field(Field),
    Expect(Expect),
    Method(Method),
    Requirement(Requirement),
    Statements(Vec<Statement>),
}

/// The whole selector, where its parts are, and what follows each.
pub type Selector<T> = (Name, Vec<Span>, Vec<T>);

pub fn span(start: u32, end: u32) -> Span {
    Span { start, end }
}

pub fn refuse<T>(error: SyntaxError, span: Span) -> Built<T> {
    Err(error.at(span).into())
}

pub fn pushed<T>(mut all: Vec<T>, last: T) -> Vec<T> {
    all.push(last);
    all
}

pub fn send(receiver: Expr, message: Message) -> Expr {
    Expr { span: receiver.span.to(message.span()), kind: ExprKind::Send(Box::new(receiver), message) }
}

pub fn cascade(first: Expr, mut messages: Vec<Message>, span: Span) -> Expr {
    let receiver = match first.kind {
        ExprKind::Send(receiver, message) => {
            messages.insert(0, message);
            receiver
        }
        _ => Box::new(first),
    };
    Expr { kind: ExprKind::Cascade(receiver, messages), span }
}

pub fn cast(statement: Statement, bang: Token) -> Built<Statement> {
    match statement {
        Statement::Expr(Expr { kind: ExprKind::Send(receiver, message), span }) => {
            Ok(Statement::Expr(Expr { kind: ExprKind::Cast(receiver, message), span: span.to(bang.span) }))
        }
        _ => refuse(SyntaxError::CastWithoutSend, bang.span),
    }
}

pub fn block(params: Vec<Param>, body: Vec<Statement>, span: Span) -> Built<ExprKind> {
    match params.get(MAX_ARGUMENTS) {
        Some(extra) => refuse(SyntaxError::TooManyArguments, extra.name.span),
        None => Ok(ExprKind::Block(Block { params, body, span })),
    }
}

pub fn joined_types(first: Type, mut rest: Vec<Type>, join: fn(Vec<Type>) -> TypeKind) -> Type {
    let span = rest.last().map_or(first.span, |last| first.span.to(last.span));
    rest.insert(0, first);
    Type { kind: join(rest), span }
}

pub fn binding(name: Name) -> Pattern {
    let span = name.span;
    Pattern { kind: if name.text == "_" { PatternKind::Wildcard } else { PatternKind::Variable(name) }, span }
}

/// An element of an Array or List pattern, with the span of its `...` if it has one.
pub type Element = (Option<Span>, Pattern);

pub fn sequence_pattern(
    mut elements: Vec<Element>,
    kind: fn(Vec<Pattern>, Option<Box<Pattern>>) -> PatternKind,
) -> Built<PatternKind> {
    let rest = elements.pop_if(|(ellipsis, _)| ellipsis.is_some()).map(|(_, rest)| Box::new(rest));
    match elements.iter().find_map(|(ellipsis, _)| *ellipsis) {
        Some(span) => refuse(SyntaxError::RestNotLast, span),
        None => Ok(kind(elements.into_iter().map(|(_, element)| element).collect(), rest)),
    }
}

pub fn pattern_with_tail(mut elements: Vec<Element>, tail: Pattern) -> Built<PatternKind> {
    elements.push((Some(tail.span), tail));
    sequence_pattern(elements, PatternKind::List)
}

pub struct Builder<'a> {
    source: &'a str,
    /// Each `...name` in a collection literal that has not yet turned out to be the left side of `:=`.
    loose_rests: BTreeSet<Span>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, loose_rests: BTreeSet::new() }
    }

    pub fn finish(&self, parsed: Parsed) -> Built<Parsed> {
        self.loose_rests.first().map_or(Ok(parsed), |span| refuse(SyntaxError::RestOutsidePattern, *span))
    }

    pub fn text(&self, token: Token) -> &'a str {
        token.span.text(self.source)
    }

    pub fn name(&self, token: Token) -> Name {
        self.name_at(token.span)
    }

    pub fn name_at(&self, span: Span) -> Name {
        Name { text: span.text(self.source).to_owned(), span }
    }

    pub fn field_name(&self, token: Token) -> Name {
        self.name_at(span(token.span.start + "self.".len() as u32, token.span.end))
    }

    pub fn string(&self, token: Token) -> String {
        literal::string(self.text(token))
    }

    pub fn symbol(&self, token: Token) -> Built<String> {
        literal::symbol(self.text(token)).or_else(|error| refuse(error, token.span))
    }

    pub fn literal(&self, token: Token) -> Built<Literal> {
        let text = self.text(token);
        match token.kind {
            Kind::Integer => literal::integer(text).map(Literal::Integer),
            Kind::Float => literal::float(text).map(Literal::Float),
            Kind::Symbol => literal::symbol(text).map(Literal::Symbol),
            Kind::Character => Ok(Literal::Character(literal::character(text))),
            Kind::String => Ok(Literal::String(literal::string(text))),
            _ => Ok(Literal::Symbol(text.to_owned())),
        }
        .or_else(|error| refuse(error, token.span))
    }

    pub fn negated(&self, number: Token) -> Built<Literal> {
        Ok(match self.literal(number)? {
            Literal::Integer(value) => Literal::Integer(-value),
            Literal::Float(value) => Literal::Float(-value),
            other => other,
        })
    }

    /// Each expression comes with the text before it.
    pub fn interpolation(&self, pieces: Vec<(Token, Expr)>, end: Token) -> ExprKind {
        let text = |token| Some(self.string(token)).filter(|text| !text.is_empty()).map(TextPart::Text);
        let parts =
            pieces.into_iter().flat_map(|(before, expr)| text(before).into_iter().chain([TextPart::Expr(expr)]));
        ExprKind::Interpolation(parts.chain(text(end)).collect())
    }

    /// Joins the parts of a selector, of which the grammar gives at least one.
    pub fn selector<T>(&self, parts: Vec<(Token, T)>) -> Built<Selector<T>> {
        if let Some((extra, _)) = parts.get(MAX_ARGUMENTS) {
            return refuse(SyntaxError::TooManyArguments, extra.span);
        }
        let keywords: Vec<&str> = parts.iter().map(|(part, _)| self.text(*part)).collect();
        let span = parts[0].0.span;
        let Some(text) = keyword_selector(&keywords) else { return refuse(SyntaxError::NameTooLong, span) };
        let (spans, arguments) = parts.into_iter().map(|(part, argument)| (part.span, argument)).unzip();
        Ok((Name { text, span }, spans, arguments))
    }

    pub fn message(&self, parts: Vec<(Token, Expr)>) -> Built<Message> {
        self.selector(parts).map(|(selector, parts, arguments)| Message { selector, parts, arguments })
    }

    pub fn binary(&self, left: Expr, operator: Token, right: Expr) -> Expr {
        send(left, Message { selector: self.name(operator), parts: vec![operator.span], arguments: vec![right] })
    }

    pub fn modifiers(&self, words: &[Token]) -> Modifiers {
        let has = |wanted| words.iter().any(|word| self.text(*word) == wanted);
        Modifiers {
            is_abstract: has("abstract"),
            sealed: has("sealed"),
            typed: has("typed"),
            internal: has("internal"),
        }
    }

    pub fn side(&self, modifiers: &[Token]) -> Side {
        if modifiers.iter().any(|word| self.text(*word) == "class") { Side::Class } else { Side::Instance }
    }

    pub fn field_kind(&self, keyword: Token) -> FieldKind {
        match self.text(keyword) {
            "state:" => FieldKind::State,
            "field:" => FieldKind::Field,
            _ => FieldKind::ClassState,
        }
    }

    pub fn method(&self, modifiers: &[Token], signature: Signature, body: Vec<Statement>) -> Built<Method> {
        let Some(last) = body.last() else {
            return refuse(SyntaxError::EmptyMethod(signature.selector.text), signature.span);
        };
        let span = modifiers.first().map_or(signature.span, |first| first.span).to(last.span());
        let (side, modifiers) = (self.side(modifiers), self.modifiers(modifiers));
        Ok(Method { doc: None, expects: Vec::new(), side, modifiers, signature, body, span })
    }

    pub fn class_of(&self, name: Name, word: Token) -> Built<TypeKind> {
        match self.text(word) {
            "class" => Ok(TypeKind::ClassOf(name)),
            found => {
                refuse(SyntaxError::Expected { expected: "the end of the type".into(), found: found.into() }, word.span)
            }
        }
    }

    pub fn key(&self, key: Expr) -> Built<Expr> {
        let text = key.span.text(self.source);
        let is_word = matches!(
            key.kind,
            ExprKind::Variable(_) | ExprKind::SelfRef | ExprKind::Super | ExprKind::Literal(Literal::Symbol(_))
        );
        if is_word && text.starts_with(char::is_lowercase) {
            return refuse(SyntaxError::BareKey(text.into()), key.span);
        }
        Ok(key)
    }

    pub fn rest(&mut self, ellipsis: Token, name: Name) -> Expr {
        let span = ellipsis.span.to(name.span);
        self.loose_rests.insert(span);
        Expr { kind: ExprKind::Variable(name), span }
    }

    /// The left side is parsed as an expression, since only the `:=` after it shows that it is a target.
    pub fn assignment(&mut self, target: Expr, value: Expr) -> Built<Expr> {
        let span = target.span.to(value.span);
        let value = Box::new(value);
        let written = target.span.text(self.source);
        let kind = match target.kind {
            ExprKind::Variable(name) => ExprKind::Assign { name, annotation: None, value },
            ExprKind::Field(name) => ExprKind::AssignField { name, value },
            ExprKind::List(..) | ExprKind::Array(_) | ExprKind::Dictionary(_) => {
                ExprKind::Destructure { pattern: self.pattern(target)?, value }
            }
            ExprKind::ClassRef(class) => return refuse(SyntaxError::AssignsClass(class.name.text), target.span),
            _ if matches!(written, "self" | "super" | "nil" | "true" | "false") => {
                return refuse(SyntaxError::AssignsReserved(written.into()), target.span);
            }
            _ => return refuse(SyntaxError::NotAssignable, target.span),
        };
        Ok(Expr { kind, span })
    }

    fn elements(&mut self, elements: Vec<Expr>) -> Built<Vec<Element>> {
        elements.into_iter().map(|element| Ok((self.loose_rests.take(&element.span), self.pattern(element)?))).collect()
    }

    fn pattern(&mut self, Expr { kind, span }: Expr) -> Built<Pattern> {
        let kind = match kind {
            ExprKind::Variable(name) => return Ok(binding(name)),
            ExprKind::Literal(literal) => PatternKind::Literal(literal),
            ExprKind::List(elements, Some(tail)) => pattern_with_tail(self.elements(elements)?, self.pattern(*tail)?)?,
            ExprKind::Tuple(parts) => {
                PatternKind::Tuple(parts.into_iter().map(|part| self.pattern(part)).collect::<Built<_>>()?)
            }
            ExprKind::List(elements, None) | ExprKind::Array(elements) => {
                sequence_pattern(self.elements(elements)?, PatternKind::Array)?
            }
            ExprKind::Dictionary(pairs) => {
                let pairs = pairs.into_iter().map(|(key, value)| match key.kind {
                    ExprKind::Literal(key @ (Literal::Symbol(_) | Literal::String(_))) => {
                        Ok((key, self.pattern(value)?))
                    }
                    _ => refuse(SyntaxError::BadPatternKey, key.span),
                });
                PatternKind::Map(pairs.collect::<Built<_>>()?)
            }
            ExprKind::ClassRef(class) => return refuse(SyntaxError::AssignsClass(class.name.text), span),
            _ => return refuse(SyntaxError::NotAPattern, span),
        };
        Ok(Pattern { kind, span })
    }
}
