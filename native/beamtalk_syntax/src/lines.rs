//! Byte offsets to lines and columns.

use crate::ast::Span;
use crate::lexer::BYTE_ORDER_MARK;

pub struct LineIndex<'a> {
    source: &'a str,
    /// Where each line starts. A byte order mark is no part of the first.
    starts: Vec<u32>,
}

impl<'a> LineIndex<'a> {
    pub fn new(source: &'a str) -> Self {
        let first = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
        let others = source.match_indices('\n').map(|(at, _)| at + 1);
        Self { source, starts: [first].into_iter().chain(others).map(|start| start as u32).collect() }
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|start| *start <= offset).max(1) as u32
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let (start, text) = self.around(Span { start: offset, end: offset });
        let before = &text[..text.floor_char_boundary(offset.saturating_sub(start) as usize)];
        (self.line(offset), before.chars().count() as u32 + 1)
    }

    /// The inverse of `position`. A place past the end of its line, or of the source, is taken as that end.
    pub fn offset(&self, line: u32, column: u32) -> u32 {
        let Some(&start) = self.starts.get(line.saturating_sub(1) as usize) else { return self.source.len() as u32 };
        let text = self.around(Span { start, end: start }).1.trim_end_matches('\n');
        start + text.char_indices().nth(column.saturating_sub(1) as usize).map_or(text.len(), |(at, _)| at) as u32
    }

    /// The whole lines that `span` touches, and where they start.
    pub(crate) fn around(&self, span: Span) -> (u32, &'a str) {
        let start = self.starts[self.line(span.start) as usize - 1];
        let end = self.starts.get(self.line(span.end) as usize).map_or(self.source.len(), |end| *end as usize);
        (start, &self.source[start as usize..end])
    }
}
