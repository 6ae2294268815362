//! Adds to a finding where a type came from, and what to write instead.

use beamtalk_syntax::ast::{Message, Span};
use beamtalk_syntax::{Diagnostic, Place, Site};

use crate::Source;
use crate::checker::Checker;
use crate::display::{method_name, plain};
use crate::ty::{Origin, Type};

impl<'a> Checker<'a> {
    /// `finding` is about `here`. A place on its own line would add nothing.
    pub(crate) fn pointing(
        &self,
        finding: Diagnostic,
        here: &'a Source,
        (source, span): (&'a Source, Span),
        label: String,
    ) -> Diagnostic {
        let resolved = self.resolved(source);
        let lines = &resolved.unit.lines;
        if !std::ptr::eq(here, source) {
            finding.with_related(Site::Elsewhere(Place::of(span, &source.options.file, lines)), label)
        } else if lines.line(span.start) != lines.line(finding.span.start) {
            finding.with_related(Site::Here(span), label)
        } else {
            finding
        }
    }

    /// Says where a type that was found came from.
    pub(crate) fn found_from(&self, finding: Diagnostic, here: &'a Source, found: &Type<'a>) -> Diagnostic {
        let Some(origin) = origin_of(found) else { return finding };
        let library = match (self.place(origin), origin) {
            (Some(place), Origin::Expression(..)) => {
                return self.pointing(finding, here, place, format!("the {found} comes from here"));
            }
            (Some(place), _) => return self.pointing(finding, here, place, format!("{found} is declared here")),
            (None, Origin::Signature(class, side, selector, _)) => method_name(class, side, selector),
            (None, Origin::Field(class, field)) => format!("the field '{field}' of {}", plain(class)),
            (None, Origin::Spec(module, function)) => format!("the spec of {module}:{function}"),
            (None, _) => return finding,
        };
        finding.with_label(format!("the {found} comes from {library}"))
    }

    /// Points at the annotation that wants a type.
    pub(crate) fn wanted_from(
        &self,
        finding: Diagnostic,
        here: &'a Source,
        origin: Origin<'a>,
        wanted: &Type<'a>,
    ) -> Diagnostic {
        match self.place(origin) {
            Some(place) => self.pointing(finding, here, place, format!("{wanted} is wanted because of this")),
            None => finding,
        }
    }

    fn place(&self, origin: Origin<'a>) -> Option<(&'a Source, Span)> {
        match origin {
            Origin::Expression(source, span) | Origin::Annotation(source, span) => Some((source, span)),
            Origin::Signature(class, side, selector, place) => {
                let (source, method) = self.syntax((class, side, selector))?;
                let annotation = match place {
                    Some(place) => &method.signature.params.get(place)?.annotation,
                    None => &method.signature.returns,
                };
                Some((source, annotation.as_ref()?.span))
            }
            Origin::Field(class, name) => {
                let (source, class) = self.sources.class(class)?;
                Some((source, class.fields.iter().find(|field| field.name.text == name)?.annotation.as_ref()?.span))
            }
            Origin::Nowhere | Origin::Spec(..) | Origin::Unknown(_) => None,
        }
    }
}

pub fn origin_of<'a>(of: &Type<'a>) -> Option<Origin<'a>> {
    of.iter().map(|member| member.note.origin).find(|origin| !matches!(origin, Origin::Nowhere | Origin::Unknown(_)))
}

/// Offers another selector. It comes with a fix if it has as many parts.
pub fn suggesting(finding: Diagnostic, message: &Message, selector: &str) -> Diagnostic {
    let finding = finding.with_help(format!("did you mean '{selector}'?"));
    let parts: Vec<String> = selector.split_inclusive(':').map(String::from).collect();
    if selector.matches(':').count() != message.selector.text.matches(':').count() || parts.len() != message.parts.len()
    {
        return finding;
    }
    finding.with_fix(format!("Send '{selector}'"), message.parts.iter().copied().zip(parts))
}

/// Offers the Symbol among `candidates` that the one at `span` is a misspelling of.
pub fn suggesting_symbol<'s>(
    finding: Diagnostic,
    span: Span,
    written: &str,
    candidates: impl Iterator<Item = &'s str>,
) -> Diagnostic {
    match beamtalk_syntax::nearest(written, candidates) {
        Some(near) => finding
            .with_help(format!("did you mean #{near}?"))
            .with_fix(format!("Write #{near}"), [(span, format!("#{near}"))]),
        None => finding,
    }
}
