//! The one shape in which every stage reports a problem.

use crate::ast::Span;
use crate::report::{Place, Report, Style};
use crate::{Category, LineIndex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Lint,
    Hint,
}

impl Severity {
    pub const ALL: [Severity; 4] = [Severity::Error, Severity::Warning, Severity::Lint, Severity::Hint];

    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Lint => "lint",
            Severity::Hint => "hint",
        }
    }
}

/// A finding that users know by name. The stage that reports it declares it as a constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Code {
    pub name: &'static str,
    pub category: Category,
    pub severity: Severity,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub category: Category,
    pub code: Option<&'static str>,
    pub message: String,
    pub span: Span,
    /// Shown beside the marked source.
    pub label: Option<String>,
    pub help: Option<String>,
    /// Other places that explain it, such as "declared here".
    pub related: Vec<(Site, String)>,
    pub fixes: Vec<Fix>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Site {
    Here(Span),
    /// In another file, whose text the compiler may not have.
    Elsewhere(Place),
}

/// A repair that an editor can offer: each span of this source, with the text that replaces it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<(Span, String)>,
}

/// The source with the edits made. Of two that overlap, the first holds.
pub fn edited<'a>(source: &str, edits: impl IntoIterator<Item = &'a (Span, String)>) -> String {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|(span, _)| *span);
    let (mut result, mut done) = (String::new(), 0);
    for (span, text) in edits {
        if span.start >= done {
            result.extend([Span { start: done, end: span.start }.text(source), text]);
            done = span.end;
        }
    }
    result + &source[done as usize..]
}

impl Diagnostic {
    pub fn error(category: Category, message: impl ToString, span: Span) -> Self {
        Self {
            severity: Severity::Error,
            category,
            code: None,
            message: message.to_string(),
            span,
            label: None,
            help: None,
            related: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub fn warning(category: Category, message: impl ToString, span: Span) -> Self {
        Self { severity: Severity::Warning, ..Self::error(category, message, span) }
    }

    pub fn finding(code: Code, message: impl ToString, span: Span) -> Self {
        Self { severity: code.severity, code: Some(code.name), ..Self::error(code.category, message, span) }
    }

    #[must_use]
    pub fn with_label(self, label: impl ToString) -> Self {
        Self { label: Some(label.to_string()), ..self }
    }

    #[must_use]
    pub fn with_help(self, help: impl ToString) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    #[must_use]
    pub fn with_related(mut self, site: Site, label: impl ToString) -> Self {
        self.related.push((site, label.to_string()));
        self
    }

    #[must_use]
    pub fn with_fix(mut self, title: impl ToString, edits: impl IntoIterator<Item = (Span, String)>) -> Self {
        self.fixes.push(Fix { title: title.to_string(), edits: edits.into_iter().collect() });
        self
    }

    /// Asks whether the marked name was meant to be this one, and offers to write it.
    #[must_use]
    pub fn with_spelling(self, nearest: Option<&str>) -> Self {
        let (Some(name), span) = (nearest, self.span) else { return self };
        self.with_help(format!("did you mean `{name}`?")).with_fix(format!("Write {name}"), [(span, name.into())])
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// All that is needed to show it once the source is gone.
    pub fn report(&self, file: &str, lines: &LineIndex) -> Report {
        let place = |site: &Site| match site {
            Site::Here(span) => Place::of(*span, file, lines),
            Site::Elsewhere(place) => place.clone(),
        };
        Report {
            severity: self.severity,
            code: self.code.map(String::from),
            message: self.message.clone(),
            place: Some(Place::of(self.span, file, lines)),
            label: self.label.clone(),
            help: self.help.clone(),
            related: self.related.iter().map(|(site, label)| (place(site), label.clone())).collect(),
        }
    }

    pub fn render(&self, file: &str, source: &str) -> String {
        self.report(file, &LineIndex::new(source)).render(Style::Full)
    }
}
