//! The parts of a file and of a class in the order in which they are written.

use crate::ast::{Alias, Class, Field, File, Method, Protocol, Span, Standalone, Statement};

#[derive(Debug, Clone, Copy)]
pub enum Item<'a> {
    Class(&'a Class),
    Protocol(&'a Protocol),
    Alias(&'a Alias),
    Standalone(&'a Standalone),
    Statement(&'a Statement),
}

#[derive(Debug, Clone, Copy)]
pub enum Member<'a> {
    Field(&'a Field),
    Method(&'a Method),
}

impl File {
    pub fn items(&self) -> Vec<Item<'_>> {
        let mut items: Vec<Item> = (self.classes.iter().map(Item::Class))
            .chain(self.protocols.iter().map(Item::Protocol))
            .chain(self.aliases.iter().map(Item::Alias))
            .chain(self.standalones.iter().map(Item::Standalone))
            .chain(self.statements.iter().map(Item::Statement))
            .collect();
        items.sort_by_key(|item| item.span().start);
        items
    }

    /// Whether this lies in a part that was repaired, where what the tree says may not be what was meant.
    pub fn is_broken_at(&self, span: Span) -> bool {
        let later = self.broken.partition_point(|broken| broken.start <= span.start);
        self.broken[..later].last().is_some_and(|broken| broken.contains(span))
    }
}

impl Class {
    pub fn members(&self) -> Vec<Member<'_>> {
        let mut members: Vec<Member> =
            self.fields.iter().map(Member::Field).chain(self.methods.iter().map(Member::Method)).collect();
        members.sort_by_key(|member| member.span().start);
        members
    }
}

impl Item<'_> {
    /// Without the doc comment.
    pub fn span(self) -> Span {
        match self {
            Item::Class(class) => class.span,
            Item::Protocol(protocol) => protocol.span,
            Item::Alias(alias) => alias.span,
            Item::Standalone(standalone) => standalone.class.span().to(standalone.method.span),
            Item::Statement(statement) => statement.span(),
        }
    }
}

impl Member<'_> {
    /// Without the doc comment and any `@expect`.
    pub fn span(self) -> Span {
        match self {
            Member::Field(field) => field.span,
            Member::Method(method) => method.span,
        }
    }
}
