//! Byte offsets to lines and columns.

use crate::lexer::BYTE_ORDER_MARK;

pub struct LineIndex<'a> {
    source: &'a str,
    /// Where each line after the first starts.
    starts: Vec<u32>,
}

impl<'a> LineIndex<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, starts: source.match_indices('\n').map(|(at, _)| at as u32 + 1).collect() }
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|start| *start <= offset) as u32 + 1
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.line(offset);
        let start = line.checked_sub(2).map_or(0, |earlier| self.starts[earlier as usize]);
        let before = &self.source[start as usize..self.source.floor_char_boundary(offset as usize)];
        (line, before.trim_start_matches(BYTE_ORDER_MARK).chars().count() as u32 + 1)
    }
}
