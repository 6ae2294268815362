//! Byte offsets to the protocol's lines and UTF-16 columns, and back.

use std::collections::HashMap;

use beamtalk_ide::editor::Document;
use beamtalk_syntax::ast::Span;
use lsp_types::{Location, Position, Range};

pub struct Positions<'a> {
    text: &'a str,
    starts: Vec<u32>,
    /// Where each character outside ASCII ends, and how many more bytes than units there are by then.
    excess: Vec<(u32, u32)>,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut starts, mut excess, mut total) = (vec![0], Vec::new(), 0);
        for (at, character) in text.char_indices() {
            let end = at + character.len_utf8();
            if character == '\n' || character == '\r' && !text[end..].starts_with('\n') {
                starts.push(end as u32);
            } else if !character.is_ascii() {
                total += (character.len_utf8() - character.len_utf16()) as u32;
                excess.push((end as u32, total));
            }
        }
        Self { text, starts, excess }
    }

    fn units(&self, offset: u32) -> u32 {
        offset
            - self.excess[..self.excess.partition_point(|(end, _)| *end <= offset)]
                .last()
                .map_or(0, |(_, total)| *total)
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position::new(line as u32, self.units(offset) - self.units(self.starts[line]))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// A place past the end of its line, or of the text, is taken as that end.
    pub fn offset(&self, Position { line, character }: Position) -> u32 {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() as u32 };
        let mut units = 0;
        let before = self.text[start as usize..].chars().take_while(|each| {
            units += each.len_utf16() as u32;
            units <= character && !matches!(each, '\r' | '\n')
        });
        start + before.map(char::len_utf8).sum::<usize>() as u32
    }

    pub fn span(&self, range: Range) -> Span {
        let (one, other) = (self.offset(range.start), self.offset(range.end));
        Span { start: one.min(other), end: one.max(other) }
    }
}

/// The positions of each document that an answer has a place in.
#[derive(Default)]
pub struct Places<'a>(HashMap<&'a str, Positions<'a>>);

impl<'a> Places<'a> {
    pub fn range(&mut self, document: &'a Document, span: Span) -> Range {
        self.0.entry(&document.path).or_insert_with(|| Positions::new(document.text())).range(span)
    }

    pub fn location(&mut self, document: &'a Document, span: Span) -> Location {
        Location::new(crate::uri(document), self.range(document, span))
    }
}
