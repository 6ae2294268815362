//! A method's text as it is kept at run time: without its class's indentation, and with LF line ends.

use beamtalk_syntax::ast::{ExprKind, Literal, Span, Statement};

pub struct Excerpt<'a> {
    source: &'a str,
    margin: &'a str,
    literals: Vec<Span>,
    pub text: String,
}

impl<'a> Excerpt<'a> {
    /// The line that holds `header` gives the indentation to take away.
    pub fn new(source: &'a str, header: u32, literals: Vec<Span>) -> Self {
        let before = &source[..header as usize];
        let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        let margin = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        Self { source, margin, literals, text: String::new() }
    }

    pub fn insert(&mut self, words: &str) {
        self.text.push_str(words);
    }

    pub fn copy(&mut self, span: Span) {
        let mut at = span.start;
        for line in span.text(self.source).split_inclusive('\n') {
            let mut kept = line;
            if at > span.start {
                // The indentation of a line that begins inside a string is part of its value.
                let later = self.literals.partition_point(|literal| literal.start < at);
                if self.literals[..later].last().is_none_or(|literal| literal.end <= at) {
                    kept = &line[line.bytes().zip(self.margin.bytes()).take_while(|(a, b)| a == b).count()..];
                }
            }
            self.text.push_str(&kept.replace("\r\n", "\n"));
            at += line.len() as u32;
        }
    }
}

/// The outermost strings, in order.
pub fn literal_spans(body: &[Statement]) -> Vec<Span> {
    let mut spans = Vec::new();
    for statement in body.iter().filter_map(Statement::as_expr) {
        statement.walk(&mut |expr| {
            if matches!(expr.kind, ExprKind::Literal(Literal::String(_)) | ExprKind::Interpolation(_)) {
                spans.push(expr.span);
            }
        });
    }
    spans.sort_unstable();
    spans.dedup_by(|inner, outer| outer.contains(*inner));
    spans
}
