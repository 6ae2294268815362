//! A source's text, and its diagnostics as Erlang sees them: the maps of `beamtalk_diagnostic`.

use std::borrow::Cow;

use beamtalk_ir::constant::Constant;
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, Diagnostic, Excerpt, Fix, LineIndex, Place, Report, Severity, Style};
use rustler::{Binary, Error, NifResult, Term};

use crate::terms::{Decode, field, required};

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
            let report = diagnostic.report(self.file, &lines);
            let text = |text: &Option<String>| text.as_deref().map_or(Constant::nil(), Constant::binary);
            let related = report.related.iter().map(|(place, message)| {
                Constant::record(location(place).chain([("message", Constant::binary(message))]))
            });
            Constant::record(report.place.iter().flat_map(location).chain([
                ("severity", Constant::atom(report.severity.name())),
                ("category", Constant::atom(diagnostic.category.name())),
                ("code", text(&report.code)),
                ("message", Constant::binary(&report.message)),
                ("label", text(&report.label)),
                ("help", text(&report.help)),
                ("related", Constant::list(related)),
                ("fixes", Constant::list(diagnostic.fixes.iter().map(|each| fix(each, &lines)))),
            ]))
        }))
    }
}

fn location(place: &Place) -> impl Iterator<Item = (&'static str, Constant)> {
    let excerpt = place.excerpt.as_ref().map_or(Constant::nil(), |Excerpt { column, text }| {
        Constant::Tuple(vec![Constant::integer(*column), Constant::binary(text)])
    });
    range(place.start, place.end).chain([("file", Constant::binary(&place.file)), ("excerpt", excerpt)])
}

fn range(start: (u32, u32), end: (u32, u32)) -> impl Iterator<Item = (&'static str, Constant)> {
    let positions = [("line", start.0), ("column", start.1), ("end_line", end.0), ("end_column", end.1)];
    positions.into_iter().map(|(key, value)| (key, Constant::integer(value)))
}

fn fix(fix: &Fix, lines: &LineIndex) -> Constant {
    let edits = fix.edits.iter().map(|(span, text)| {
        let range = range(lines.position(span.start), lines.position(span.end));
        Constant::record(range.chain([("text", Constant::binary(text))]))
    });
    Constant::record([("title", Constant::binary(&fix.title)), ("edits", Constant::list(edits))])
}

#[rustler::nif(schedule = "DirtyCpu")]
fn render(diagnostic: Term, style: Term) -> NifResult<String> {
    let style = match String::decode(style)?.as_str() {
        "full" => Style::Full,
        "colored" => Style::Colored,
        "place_first" => Style::PlaceFirst,
        "prompt" => Style::Prompt,
        "notice" => Style::Notice,
        "brief" => Style::Brief,
        _ => return Err(Error::BadArg),
    };
    let severity: String = required(diagnostic, "severity")?;
    let related = required::<Vec<Term>>(diagnostic, "related")?.into_iter();
    let related = related.map(|each| Ok((place(each)?.ok_or(Error::BadArg)?, required(each, "message")?)));
    let report = Report {
        severity: Severity::ALL.into_iter().find(|each| each.name() == severity).ok_or(Error::BadArg)?,
        code: field(diagnostic, "code")?,
        message: required(diagnostic, "message")?,
        place: place(diagnostic)?,
        label: field(diagnostic, "label")?,
        help: field(diagnostic, "help")?,
        related: related.collect::<NifResult<_>>()?,
    };
    Ok(report.render(style))
}

fn place(map: Term) -> NifResult<Option<Place>> {
    let Some(file) = field(map, "file")? else { return Ok(None) };
    let number = |key| required::<Term>(map, key)?.decode::<u32>();
    let excerpt = field::<Term>(map, "excerpt")?.map(Term::decode::<(u32, Binary)>).transpose()?;
    Ok(Some(Place {
        file,
        start: (number("line")?, number("column")?),
        end: (number("end_line")?, number("end_column")?),
        excerpt: excerpt.map(|(column, text)| Excerpt { column, text: String::from_utf8_lossy(&text).into() }),
    }))
}
