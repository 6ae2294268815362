//! What a tool must know to move a method's text, or to cut it out of a file.

use beamtalk_syntax::ast::Span;
use beamtalk_syntax::token::{Kind, Token};
use beamtalk_syntax::{Lexed, lex, with_whole_strings};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineRole {
    /// Comments and `@expect` above the first line of code.
    Preamble,
    /// It begins inside a literal, so its indentation is part of a value.
    Literal,
    /// It starts with a closing bracket, and may stand at any column.
    Closer,
    Code,
}

/// One for each line of a method or of its body. The last line is never part of the preamble.
pub fn line_roles(source: &str) -> Vec<LineRole> {
    let Lexed { tokens, trivia, .. } = lex(source);
    let tokens = with_whole_strings(tokens);
    let code = without_expects(&tokens).first().map_or(source.len() as u32, |first| first.span.start);
    let starts: Vec<u32> = [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
    let is_in_comment = |at: u32| {
        let later = trivia.comments.partition_point(|comment| comment.span.start < at);
        trivia.comments[..later].last().is_some_and(|comment| at < comment.span.end)
    };
    let preamble_end = starts.iter().copied().rfind(|start| *start <= code && !is_in_comment(*start)).unwrap_or(0);
    let role = |start: &u32| match tokens.get(tokens.partition_point(|token| token.span.end <= *start)) {
        _ if *start < preamble_end => LineRole::Preamble,
        Some(token) if token.span.start < *start => LineRole::Literal,
        Some(token) if token.kind.closes() && token.column == Some(token.span.start - start) => LineRole::Closer,
        _ => LineRole::Code,
    };
    starts.iter().map(role).collect()
}

fn without_expects(mut tokens: &[Token]) -> &[Token] {
    while let [expect, _category, rest @ ..] = tokens
        && expect.kind == Kind::Expect
    {
        let has_reason = rest.first().is_some_and(|reason| reason.kind == Kind::String && !reason.starts_line());
        tokens = &rest[usize::from(has_reason)..];
    }
    tokens
}

/// Where the things end that follow a member's last token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MemberEnd {
    /// After any `.` on its line, and the blanks around that.
    pub terminator: usize,
    /// After its line, and the comments that are indented below it. Before the line break.
    pub comments: usize,
}

pub fn member_end(source: &str, last_token_end: usize) -> MemberEnd {
    let rest = &source[source.floor_char_boundary(last_token_end)..];
    let blanks = [' ', '\t'];
    let unblanked = rest.trim_start_matches(blanks);
    let terminator = source.len() - unblanked.strip_prefix('.').unwrap_or(unblanked).trim_start_matches(blanks).len();

    let Lexed { tokens, trivia, .. } = lex(rest);
    let breaks_line = |from: u32, span: Span| Span { start: from, end: span.start }.text(rest).contains('\n');
    let comments = trivia.comments.iter().map(|comment| (comment.span, true));
    let mut parts: Vec<(Span, bool)> = tokens.iter().map(|token| (token.span, false)).chain(comments).collect();
    parts.sort_unstable();
    let mut end = 0;
    for (span, is_comment) in parts {
        if breaks_line(end, span) && !(is_comment && rest[..span.start as usize].ends_with(blanks)) {
            break;
        }
        end = span.end;
    }
    MemberEnd { terminator, comments: source.len() - rest[end as usize..].trim_start_matches(blanks).len() }
}
