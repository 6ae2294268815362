//! The layout of a file's items and of their members.

use beamtalk_syntax::ast::{Class, Expect, Field, File, Item, Member, Method, Protocol, Span};
use beamtalk_syntax::token::Kind;

use crate::expressions::on_own_lines;
use crate::layout::{Layout, concat_of};
use crate::lines::{Lines, Role};
use crate::source::Source;

const CLASS_MODIFIERS: [&str; 4] = ["internal", "abstract", "sealed", "typed"];
const METHOD_MODIFIERS: [&str; 3] = ["class", "internal", "sealed"];

/// A layout, and the source that it stands for: with the comments that it has taken from after its last token.
type Laid<'a> = (Span, Layout<'a>);

impl<'a> Source<'a> {
    pub fn file(&self, file: &File) -> Layout<'a> {
        let mut lines = Lines::of_file(self);
        for item in file.items() {
            let (span, layout) = match item {
                Item::Class(class) => self.class(class),
                Item::Protocol(protocol) => self.protocol(protocol),
                Item::Alias(alias) => (alias.span, self.header(alias.span)),
                Item::Standalone(standalone) => self.method(item.span().start, &standalone.method),
                Item::Statement(statement) => (statement.span(), self.statement(statement)),
            };
            lines.add(
                if matches!(item, Item::Statement(_)) { Role::Statement } else { Role::Declaration },
                span,
                layout,
            );
        }
        let last = self.comments(lines.at, u32::MAX);
        lines.add_comments(last.first().is_some_and(|first| self.has_blank_line(lines.at, first.span.start)), last);
        lines.finish()
    }

    pub fn header(&self, span: Span) -> Layout<'a> {
        self.unless_commented(span, self.words(span.start, span.end))
    }

    fn unless_commented(&self, span: Span, layout: Layout<'a>) -> Layout<'a> {
        if self.comments(span.start, span.end).is_empty() { layout } else { self.copied(span) }
    }

    /// The first line of a header, and the lines below it, which start with any part from `keyword` on.
    fn split_header(&self, header: Span, keyword: &str) -> (Span, Lines<'_, 'a>) {
        let tokens = self.tokens(header.start, header.end);
        let Some(at) = tokens.iter().position(|token| token.span.text(self.text) == keyword) else {
            return (header, Lines::after(self, header.end));
        };
        let (first, second) = (header.to(tokens[at - 1].span), tokens[at].span.to(header));
        let mut lines = Lines::after(self, first.end);
        lines.add(Role::Continuation, second, self.header(second));
        (first, lines)
    }

    fn class(&self, class: &Class) -> Laid<'a> {
        let (first, mut lines) = self.split_header(class.header, "handleScope:");
        let tokens = self.tokens(first.start, first.end);
        let is_modifier = |at: &usize| tokens[*at].kind == Kind::Lower && tokens[at + 1].kind != Kind::At;
        let superclass = tokens[(0..).take_while(is_modifier).count()].span.start;
        let header =
            concat_of![self.modifiers(first.start, superclass, &CLASS_MODIFIERS), self.words(superclass, first.end)];
        let mut follows_method = false;
        for member in class.members() {
            match member {
                Member::Field(field) => {
                    self.member(
                        &mut lines,
                        Role::Field { follows_method },
                        &field.expects,
                        (field.span, self.field(field)),
                    );
                }
                Member::Method(method) => {
                    self.member(&mut lines, Role::Method, &method.expects, self.method(method.span.start, method));
                }
            }
            follows_method = matches!(member, Member::Method(_));
        }
        (Span { end: lines.at, ..first }, concat_of![self.unless_commented(first, header), lines.finish().indented()])
    }

    fn member(&self, lines: &mut Lines<'_, 'a>, role: Role, expects: &[Expect], member: Laid<'a>) {
        let start = member.0.start;
        let mut parts = expects.iter().map(|expect| (expect.span, self.header(expect.span))).chain([member]);
        let Some((first, layout)) = parts.next() else { return };
        // A doc comment that was written below the `@expect` goes above it.
        let lifts_doc = self.comments(first.start, start).iter().all(|comment| self.is_documentation(comment));
        lines.add_below(self.comments(lines.at, if lifts_doc { start } else { first.start }), role, first, layout);
        for (span, layout) in parts {
            let comments = if lifts_doc { &[] } else { self.comments(lines.at, span.start) };
            lines.add_below(comments, Role::Continuation, span, layout);
        }
    }

    fn field(&self, field: &Field) -> Layout<'a> {
        match &field.default {
            None => self.header(field.span),
            Some(default) if self.has_stray_comment(field.span, default) => self.copied(field.span),
            Some(default) => {
                concat_of![self.words(field.span.start, default.span.start), " ", self.expression(default)]
            }
        }
    }

    /// `start` is that of any `Name >>` before it.
    fn method(&self, start: u32, method: &Method) -> Laid<'a> {
        let signature = method.signature.span;
        let arrow = self.rest(signature.end)[0].span;
        let header = concat_of![
            self.words(start, method.span.start),
            if start < method.span.start { " " } else { "" },
            self.modifiers(method.span.start, signature.start, &METHOD_MODIFIERS),
            self.words(signature.start, arrow.end),
        ];
        let header = self.unless_commented(Span { start, ..arrow }, header);

        let statements: Vec<Layout> = method.body.iter().map(|statement| self.statement(statement)).collect();
        let mut lines = self.body(arrow.end, &method.body, &statements);
        let next = self.rest(lines.at).iter().find(|token| token.kind != Kind::Dot);
        let below = self.comments(lines.at, next.map_or(u32::MAX, |token| token.span.start));
        let is_inside =
            |comment: &&_| !self.is_documentation(comment) && self.margin(comment.span.start) > self.margin(start);
        let inside = &below[..below.iter().take_while(is_inside).count()];
        match &statements[..] {
            [only]
                if !only.is_tall()
                    && inside.is_empty()
                    && self.comments(arrow.end, method.body[0].span().start).is_empty() =>
            {
                let body = Layout::group(concat_of![" ", only.clone()], on_own_lines([only.clone()]));
                (Span { start, ..method.span }, concat_of![header, body])
            }
            _ => {
                lines.add_comments(false, inside);
                (Span { start, end: lines.at }, concat_of![header, lines.finish().indented()])
            }
        }
    }

    fn protocol(&self, protocol: &Protocol) -> Laid<'a> {
        let (first, mut lines) = self.split_header(protocol.header, "extending:");
        for requirement in &protocol.requirements {
            lines.add(Role::Signature, requirement.span, self.header(requirement.span));
        }
        (Span { end: lines.at, ..first }, concat_of![self.header(first), lines.finish().indented()])
    }
}
