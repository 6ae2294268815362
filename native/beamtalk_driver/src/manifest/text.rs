//! A method's text as it is kept at run time: without its class's indentation, and with LF line ends.

use beamtalk_syntax::ast::{ExprKind, Literal, Span, Statement};

pub struct Excerpt<'a> {
    source: &'a str,
    margin: &'a str,
    literals: Vec<Span>,
    line: u32,
    pub text: String,
    /// The lines that begin inside a string. Their indentation is part of its value.
    pub literal_lines: Vec<u32>,
}

impl<'a> Excerpt<'a> {
    /// The line that holds `header` gives the indentation to take away.
    pub fn new(source: &'a str, header: u32, literals: Vec<Span>) -> Self {
        let before = &source[..header as usize];
        let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        let margin = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        Self { source, margin, literals, line: 1, text: String::new(), literal_lines: Vec::new() }
    }

    pub fn insert(&mut self, words: &str) {
        self.text.push_str(words);
    }

    pub fn copy(&mut self, span: Span) {
        let mut at = span.start;
        for line in span.text(self.source).split_inclusive('\n') {
            let mut kept = line;
            if at > span.start {
                self.line += 1;
                let later = self.literals.partition_point(|literal| literal.start < at);
                if self.literals[..later].last().is_some_and(|literal| at < literal.end) {
                    self.literal_lines.push(self.line);
                } else {
                    kept = &line[line.bytes().zip(self.margin.bytes()).take_while(|(a, b)| a == b).count()..];
                }
            }
            self.text.push_str(&kept.replace("\r\n", "\n"));
            at += line.len() as u32;
        }
        self.line += u32::from(span.text(self.source).ends_with('\n'));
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
