//! Things that each take a line of their own, with the comments and blank lines around them.

use beamtalk_syntax::ast::{Comment, Span};
use beamtalk_syntax::token::Kind;

use crate::layout::Layout;
use crate::source::Source;

/// What a thing is, as far as blank lines go.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Statement,
    Arm,
    Declaration,
    Field {
        follows_method: bool,
    },
    Method,
    Signature,
    /// A later line of a header, or what follows a member's `@expect`.
    Continuation,
}

/// Gathers the lines of one body, class or file.
pub struct Lines<'s, 'a> {
    source: &'s Source<'a>,
    /// Where the source that has been laid out ends.
    pub at: u32,
    parts: Vec<Layout<'a>>,
    is_first: bool,
    /// The first line of a file has no line break before it.
    opens_file: bool,
}

impl<'s, 'a> Lines<'s, 'a> {
    pub fn of_file(source: &'s Source<'a>) -> Self {
        Self { source, at: 0, parts: Vec::new(), is_first: true, opens_file: true }
    }

    /// For what follows a header or a bracket that ends at `at`, starting with any comment on its line.
    pub fn after(source: &'s Source<'a>, at: u32) -> Self {
        let mut lines = Self { at, opens_file: false, ..Self::of_file(source) };
        lines.end_line(at);
        lines
    }

    /// Adds a thing, after the comments above it.
    pub fn add(&mut self, role: Role, span: Span, thing: Layout<'a>) {
        self.add_below(self.source.comments(self.at, span.start), role, span, thing);
    }

    pub fn add_below(&mut self, comments: &[Comment], role: Role, span: Span, thing: Layout<'a>) {
        let source = self.source;
        let first = comments.first().map_or(span.start, |comment| comment.span.start);
        let had_blank = !self.is_first && source.has_blank_line(self.at, first);
        let mut is_blank = match role {
            Role::Statement | Role::Declaration | Role::Signature => had_blank,
            Role::Arm => had_blank && !comments.is_empty(),
            Role::Field { follows_method } => follows_method,
            Role::Method => true,
            Role::Continuation => false,
        };
        let (ordinary, doc) = comments.split_at(comments.partition_point(|each| !source.is_documentation(each)));
        if let Some(last) = ordinary.last() {
            self.add_comments(is_blank, ordinary);
            is_blank = match role {
                Role::Statement | Role::Arm => false,
                _ if source.is_detached_doc(last) => true,
                Role::Declaration => source.has_blank_line(last.span.end, span.start),
                Role::Method => !doc.is_empty(),
                Role::Field { .. } | Role::Signature | Role::Continuation => false,
            };
        }
        self.add_comments(is_blank, doc);
        self.add_line(is_blank && doc.is_empty(), thing);
        self.is_first &= role == Role::Continuation;
        self.end_line(span.end);
    }

    /// Adds the comments that no thing follows.
    pub fn add_comments(&mut self, is_blank: bool, comments: &[Comment]) {
        for (index, comment) in comments.iter().enumerate() {
            let is_blank = if index == 0 { is_blank } else { self.source.has_blank_line(self.at, comment.span.start) };
            self.add_line(is_blank, self.source.comment(comment));
            self.at = comment.span.end;
        }
    }

    pub fn finish(self) -> Layout<'a> {
        Layout::concat(self.parts)
    }

    fn add_line(&mut self, is_blank: bool, line: Layout<'a>) {
        if !(self.opens_file && self.parts.is_empty()) {
            self.parts.push(Layout::line_after(is_blank));
        }
        self.parts.push(line);
    }

    /// Adds the comments that follow `end` on its line, with nothing but a terminator between.
    fn end_line(&mut self, end: u32) {
        let source = self.source;
        self.at = end;
        let next = source.rest(end).iter().find(|token| !matches!(token.kind, Kind::Dot | Kind::Semicolon));
        for comment in source.comments(end, next.map_or(u32::MAX, |token| token.span.start)) {
            if source.text[self.at as usize..comment.span.start as usize].contains('\n') {
                break;
            }
            self.parts.extend(["  ".into(), source.comment(comment)]);
            self.at = comment.span.end;
        }
    }
}
