//! The one shape in which every stage reports a problem.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::ast::Span;
use crate::lexer::BYTE_ORDER_MARK;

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
        let shown = source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source);
        let hidden = source.len() - shown.len();
        let offset = |at: u32| shown.floor_char_boundary((at as usize).saturating_sub(hidden));
        let mark = AnnotationKind::Primary.span(offset(self.span.start)..offset(self.span.end));
        let snippet = Snippet::source(shown).path(file).annotation(mark.label(self.label.as_deref()));
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        Renderer::plain().render(&[level.primary_title(&self.message).element(snippet).elements(help)])
    }
}
