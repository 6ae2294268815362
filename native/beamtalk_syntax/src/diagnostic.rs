//! The one shape in which every stage reports a problem.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::LineIndex;
use crate::ast::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// What kind of problem this is, in snake case. It is the `@expect` category where there is one.
    pub category: &'static str,
    pub message: String,
    pub span: Span,
    /// Shown beside the marked source.
    pub label: Option<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(category: &'static str, message: impl ToString, span: Span) -> Self {
        Self { severity: Severity::Error, category, message: message.to_string(), span, label: None, help: None }
    }

    pub fn warning(category: &'static str, message: impl ToString, span: Span) -> Self {
        Self { severity: Severity::Warning, ..Self::error(category, message, span) }
    }

    #[must_use]
    pub fn with_label(self, label: impl ToString) -> Self {
        Self { label: Some(label.to_string()), ..self }
    }

    #[must_use]
    pub fn with_help(self, help: impl ToString) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Plain text with `file:line:column`, the marked source and the help.
    pub fn render(&self, file: &str, source: &str) -> String {
        self.render_with(file, &LineIndex::new(source))
    }

    /// The same, in a time that does not depend on the size of the source.
    pub fn render_with(&self, file: &str, lines: &LineIndex) -> String {
        let (start, shown) = lines.around(self.span);
        let offset = |at: u32| shown.floor_char_boundary(at.saturating_sub(start) as usize);
        let mark = AnnotationKind::Primary.span(offset(self.span.start)..offset(self.span.end));
        let snippet = Snippet::source(shown).line_start(lines.line(start) as usize).path(file);
        let snippet = snippet.annotation(mark.label(self.label.as_deref()));
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        Renderer::plain().render(&[level.primary_title(&self.message).element(snippet).elements(help)])
    }
}
