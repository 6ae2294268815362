//! The text that is being formatted, and what lies between the nodes of its tree.

use beamtalk_syntax::ast::{Comment, CommentKind, File, Span};
use beamtalk_syntax::token::Token;
use beamtalk_syntax::{BYTE_ORDER_MARK, lex, with_whole_strings};

use crate::layout::{Layout, concat_of};

pub struct Source<'a> {
    pub text: &'a str,
    tokens: Vec<Token>,
    /// Without those inside a String.
    comments: Vec<Comment>,
    blank_lines: &'a [u32],
    stray_docs: &'a [Span],
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, file: &'a File) -> Self {
        let (blank_lines, stray_docs) = (&file.trivia.blank_lines[..], &file.stray_docs[..]);
        let source =
            Self { text, tokens: with_whole_strings(lex(text).tokens), comments: Vec::new(), blank_lines, stray_docs };
        let comments = file.trivia.comments.iter().filter(|comment| !source.is_in_token(comment.span.start));
        Self { comments: comments.copied().collect(), ..source }
    }

    pub fn tokens(&self, start: u32, end: u32) -> &[Token] {
        starting_in(&self.tokens, |token| token.span.start, start, end)
    }

    /// The tokens from `start` on.
    pub fn rest(&self, start: u32) -> &[Token] {
        self.tokens(start, u32::MAX)
    }

    pub fn comments(&self, start: u32, end: u32) -> &[Comment] {
        starting_in(&self.comments, |comment| comment.span.start, start, end)
    }

    pub fn has_blank_line(&self, start: u32, end: u32) -> bool {
        !starting_in(self.blank_lines, |at| *at, start, end).is_empty()
    }

    pub fn is_detached_doc(&self, comment: &Comment) -> bool {
        comment.kind == CommentKind::Doc && covers(self.stray_docs, |span| *span, comment.span.start)
    }

    pub fn is_documentation(&self, comment: &Comment) -> bool {
        comment.kind == CommentKind::Doc && !self.is_detached_doc(comment)
    }

    /// The white space at the start of the line that holds `at`, in bytes.
    pub fn margin(&self, at: u32) -> usize {
        let before = &self.text[..at as usize];
        margin_of(before.rsplit('\n').next().unwrap_or(before).trim_start_matches(BYTE_ORDER_MARK))
    }

    pub fn written(&self, span: Span) -> Layout<'a> {
        span.text(self.text).into()
    }

    pub fn comment(&self, comment: &Comment) -> Layout<'a> {
        let (slashes, text) = comment_parts(comment, self.text);
        let needs_space = !slashes.is_empty() && text.starts_with(|first: char| first != '/' && !first.is_whitespace());
        concat_of![slashes, if needs_space { " " } else { "" }, text]
    }

    /// As written, but with its later lines as far in from its first as they were.
    pub fn copied(&self, span: Span) -> Layout<'a> {
        let margin = self.margin(span.start) as isize;
        let breaks = span.text(self.text).match_indices('\n').map(|(at, _)| span.start + at as u32);
        let ends = breaks.filter(|at| !self.is_in_token(*at) && !covers(&self.comments, |each| each.span, *at));
        let mut start = span.start;
        Layout::concat(ends.chain([span.end]).map(|end| {
            let line = Span { start: std::mem::replace(&mut start, end + 1), end };
            let own_margin = margin_of(line.text(self.text));
            let code = self.without_last_space(Span { start: line.start + own_margin as u32, end });
            match code {
                _ if line.start == span.start => code.into(),
                "" => "\n".into(),
                _ => concat_of![Layout::line(), code].shifted(own_margin as isize - margin),
            }
        }))
    }

    /// The last token may be the Character `$ `.
    fn without_last_space(&self, line: Span) -> &'a str {
        let end = line.start + line.text(self.text).trim_end().len() as u32;
        let last_token = self.tokens(line.start, line.end).last().map_or(end, |token| token.span.end);
        Span { end: end.max(last_token), ..line }.text(self.text)
    }

    fn is_in_token(&self, at: u32) -> bool {
        covers(&self.tokens, |token| token.span, at)
    }
}

/// The slashes that open a comment to the end of the line, and the text after them.
pub fn comment_parts<'a>(comment: &Comment, source: &'a str) -> (&'a str, &'a str) {
    let text = comment.span.text(source).trim_end();
    text.split_at(match comment.kind {
        CommentKind::Line => "//".len(),
        CommentKind::Doc => "///".len(),
        CommentKind::Block => 0,
    })
}

fn margin_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn starting_in<T>(sorted: &[T], start_of: impl Fn(&T) -> u32, start: u32, end: u32) -> &[T] {
    let later = &sorted[sorted.partition_point(|each| start_of(each) < start)..];
    &later[..later.partition_point(|each| start_of(each) < end)]
}

fn covers<T>(sorted: &[T], span_of: impl Fn(&T) -> Span, at: u32) -> bool {
    starting_in(sorted, |each| span_of(each).start, 0, at + 1).last().is_some_and(|each| at < span_of(each).end)
}
