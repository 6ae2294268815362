//! A diagnostic that no longer needs its source, and the one place where it becomes text.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::ast::Span;
use crate::{LineIndex, Severity};

/// More than a rendering shows on either side of a mark. Without a bound, each error would hold all of a long line.
const CONTEXT_BYTES: usize = 600;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    pub severity: Severity,
    pub code: Option<String>,
    pub message: String,
    pub place: Option<Place>,
    pub label: Option<String>,
    pub help: Option<String>,
    pub related: Vec<(Place, String)>,
}

/// Positions are a line and a column in characters, both from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub start: (u32, u32),
    pub end: (u32, u32),
    pub excerpt: Option<Excerpt>,
}

/// The lines that a place touches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// Where in the first line the text starts.
    pub column: u32,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The message, the place, the marked source and the help.
    Full,
    /// The same for a terminal.
    Colored,
    /// The same after `file:line:column:`, as Erlang's compiler starts its own.
    PlaceFirst,
    /// Compact, and worded like an error that a program raised.
    Prompt,
    /// The message, its line and the help.
    Notice,
    /// The message and its line.
    Brief,
}

impl Place {
    pub fn of(span: Span, file: &str, lines: &LineIndex) -> Self {
        let (first, whole) = lines.around(span);
        let offset = |at: u32| at.saturating_sub(first) as usize;
        let from = whole.floor_char_boundary(offset(span.start).saturating_sub(CONTEXT_BYTES));
        let to = whole.floor_char_boundary(offset(span.end) + CONTEXT_BYTES);
        let excerpt = Excerpt { column: whole[..from].chars().count() as u32 + 1, text: whole[from..to].into() };
        Self {
            file: file.into(),
            start: lines.position(span.start),
            end: lines.position(span.end),
            excerpt: Some(excerpt),
        }
    }

    fn marked<'a>(&'a self, kind: AnnotationKind, label: Option<&'a str>, names_file: bool) -> Vec<Element<'a>> {
        let (line, column) = (self.start.0 as usize, self.start.1 as usize);
        let Some(excerpt) = &self.excerpt else {
            let origin = names_file.then(|| Origin::path(&self.file).line(line).char_column(column).into());
            return origin.into_iter().chain(label.map(|label| Level::NOTE.message(label).into())).collect();
        };
        let text = " ".repeat(excerpt.column.saturating_sub(1) as usize) + &excerpt.text;
        let lines = LineIndex::new(&text);
        let start = lines.offset(1, self.start.1);
        let end = lines.offset(self.end.0.saturating_sub(self.start.0) + 1, self.end.1).max(start);
        let snippet = Snippet::source(text).line_start(line).path(names_file.then_some(self.file.as_str()));
        vec![snippet.annotation(kind.span(start as usize..end as usize).label(label)).into()]
    }
}

impl Report {
    /// With no last line break.
    pub fn render(&self, style: Style) -> String {
        match (style, &self.place) {
            (Style::Full, _) | (Style::PlaceFirst, None) => self.in_full(&Renderer::plain(), true),
            (Style::Colored, _) => self.in_full(&Renderer::styled(), true),
            (Style::PlaceFirst, Some(Place { file, start: (line, column), .. })) => {
                format!("{file}:{line}:{column}: {}", self.in_full(&Renderer::plain(), false))
            }
            (Style::Prompt, _) => self.at_prompt(),
            (Style::Notice, place) => {
                let place = place.iter().map(|place| format!(" ({}:{})", place.file, place.start.0));
                let help = self.help.iter().map(|help| format!("\n  Hint: {help}"));
                [self.message.clone()].into_iter().chain(place).chain(help).collect()
            }
            (Style::Brief, Some(place)) => format!("{} ({}, line {})", self.message, place.file, place.start.0),
            (Style::Brief, None) => self.message.clone(),
        }
    }

    fn in_full(&self, renderer: &Renderer, names_file: bool) -> String {
        let mut title = self.level().primary_title(&self.message);
        if let Some(code) = &self.code {
            title = title.id(code);
        }
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        renderer.render(&[Group::with_title(title).elements(self.sources(names_file)).elements(help)])
    }

    fn at_prompt(&self) -> String {
        let (initial, rest) = self.severity.name().split_at(1);
        let mut lines = vec![format!("{}{rest}: {}", initial.to_uppercase(), self.message)];
        let sources = Renderer::plain().render(&[Group::with_level(self.level()).elements(self.sources(true))]);
        lines.extend(sources.lines().filter(|line| !matches!(line.trim(), "" | "|")).map(String::from));
        lines.extend(self.help.iter().map(|help| format!("Hint: {help}")));
        lines.join("\n")
    }

    fn sources(&self, names_file: bool) -> Vec<Element<'_>> {
        let own =
            self.place.iter().map(|place| place.marked(AnnotationKind::Primary, self.label.as_deref(), names_file));
        let related =
            self.related.iter().map(|(place, label)| place.marked(AnnotationKind::Context, Some(label), true));
        own.chain(related).flatten().collect()
    }

    fn level(&self) -> Level<'static> {
        let colored_as = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        colored_as.with_name(self.severity.name())
    }
}
