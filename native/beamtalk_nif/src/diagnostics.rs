//! A source's text, and its diagnostics as Erlang sees them.

use std::borrow::Cow;

use beamtalk_ir::constant::Constant;
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, Diagnostic, LineIndex};

pub struct Source<'a> {
    file: &'a str,
    bytes: &'a [u8],
    /// With U+FFFD for what is not UTF-8, so that the place can be shown.
    pub text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a str, bytes: &'a [u8]) -> Self {
        Self { file, bytes, text: String::from_utf8_lossy(bytes) }
    }

    pub fn encoding_error(&self) -> Option<Diagnostic> {
        self.stray_byte().or_else(|| self.bare_carriage_returns())
    }

    /// Only LF ends a line, so a first comment would swallow such a text whole.
    fn bare_carriage_returns(&self) -> Option<Diagnostic> {
        let start = self.text.find('\r').filter(|first| self.text[first + 1..].contains('\r'))?;
        let span = Span { start: start as u32, end: start as u32 + 1 };
        let error = Diagnostic::error(Category::Encoding, "The lines of this text end in CR alone", span);
        (!self.text.contains('\n')).then(|| error.with_help("save the file with LF or CRLF line ends"))
    }

    fn stray_byte(&self) -> Option<Diagnostic> {
        let start = std::str::from_utf8(self.bytes).err()?.valid_up_to();
        let message = format!("The text is not UTF-8: it has the byte 0x{:02X} here", self.bytes[start]);
        let span = Span { start: start as u32, end: (start + char::REPLACEMENT_CHARACTER.len_utf8()) as u32 };
        Some(Diagnostic::error(Category::Encoding, message, span).with_help("save the file as UTF-8"))
    }

    pub fn describe(&self, diagnostics: &[Diagnostic]) -> Constant {
        let lines = std::cell::LazyCell::new(|| LineIndex::new(&self.text));
        Constant::list(diagnostics.iter().map(|diagnostic| {
            let (line, column) = lines.position(diagnostic.span.start);
            let (end_line, end_column) = lines.position(diagnostic.span.end);
            Constant::record([
                ("severity", Constant::atom(if diagnostic.is_error() { "error" } else { "warning" })),
                ("category", Constant::atom(diagnostic.category.name())),
                ("message", Constant::binary(&diagnostic.message)),
                ("help", diagnostic.help.as_deref().map_or(Constant::nil(), Constant::binary)),
                ("file", Constant::binary(self.file)),
                ("line", Constant::integer(line)),
                ("column", Constant::integer(column)),
                ("end_line", Constant::integer(end_line)),
                ("end_column", Constant::integer(end_column)),
                (
                    "rendered",
                    Constant::Binary(diagnostic.report(self.file, &lines).render(beamtalk_syntax::Style::Full)),
                ),
            ])
        }))
    }
}
