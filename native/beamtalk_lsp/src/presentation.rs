//! What an editor draws over a file.

use beamtalk_ide::editor::{Lens, Word};
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, LineIndex, Severity, Site};
use lsp_types::{
    CodeLens, Command, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, FoldingRange,
    FoldingRangeKind, InlayHint, InlayHintKind, InlayHintLabel, NumberOrString, Position, Range, SelectionRange,
    SemanticToken, SemanticTokenModifier, SemanticTokenType, SemanticTokens, SemanticTokensLegend,
};
use serde_json::json;

use crate::positions::Places;
use crate::{Answer, Request, parameter, reply};

const TOKEN_TYPES: [SemanticTokenType; 7] = [
    SemanticTokenType::PARAMETER,
    SemanticTokenType::VARIABLE,
    SemanticTokenType::PROPERTY,
    SemanticTokenType::CLASS,
    SemanticTokenType::INTERFACE,
    SemanticTokenType::TYPE,
    SemanticTokenType::METHOD,
];

pub fn diagnostics(request: &Request) -> Answer {
    reply(Vec::from_iter(request.view.diagnostics().iter().map(|each| diagnostic(request, each))))
}

pub fn diagnostic(request: &Request, found: &beamtalk_syntax::Diagnostic) -> Diagnostic {
    let related = found.related.iter().filter_map(|(site, message)| {
        let (document, span) = match site {
            Site::Here(span) => (request.view.document, *span),
            Site::Elsewhere(place) => {
                let document = request.view.workspace.document_called(&place.file)?;
                let lines = LineIndex::new(document.text());
                (
                    document,
                    Span {
                        start: lines.offset(place.start.0, place.start.1),
                        end: lines.offset(place.end.0, place.end.1),
                    },
                )
            }
        };
        Some(DiagnosticRelatedInformation {
            location: Places::default().location(document, span),
            message: message.clone(),
        })
    });
    let is_unused =
        found.category == Category::Unused && found.code.is_none() || found.category == Category::UnusedValue;
    Diagnostic {
        range: request.positions.range(found.span),
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Lint => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(found.code.unwrap_or(found.category.name()).into())),
        source: Some("beamtalk".into()),
        message: found.help.as_ref().map_or(found.message.clone(), |help| format!("{}\nhelp: {help}", found.message)),
        related_information: Some(Vec::from_iter(related)).filter(|all| !all.is_empty()),
        tags: is_unused.then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    }
}

pub fn legend() -> SemanticTokensLegend {
    let token_modifiers = vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::STATIC];
    SemanticTokensLegend { token_types: TOKEN_TYPES.into(), token_modifiers }
}

pub fn semantic_tokens(request: &Request) -> Answer {
    let (wanted, mut last) = (request.span()?, Position::default());
    let words =
        request.view.words().into_iter().filter(|(span, ..)| span.start < wanted.end && wanted.start < span.end);
    let tokens = words.map(|(span, word, is_definition)| {
        let Range { start, end } = request.positions.range(span);
        let token_type = match word {
            Word::Parameter => SemanticTokenType::PARAMETER,
            Word::Variable => SemanticTokenType::VARIABLE,
            Word::Field | Word::ClassVariable => SemanticTokenType::PROPERTY,
            Word::Class => SemanticTokenType::CLASS,
            Word::Protocol => SemanticTokenType::INTERFACE,
            Word::Alias => SemanticTokenType::TYPE,
            Word::Selector => SemanticTokenType::METHOD,
        };
        let before = std::mem::replace(&mut last, start);
        SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character - if start.line == before.line { before.character } else { 0 },
            length: end.character - start.character,
            token_type: TOKEN_TYPES.iter().take_while(|each| **each != token_type).count() as u32,
            token_modifiers_bitset: u32::from(is_definition) | u32::from(word == Word::ClassVariable) << 1,
        }
    });
    reply(SemanticTokens { result_id: None, data: tokens.collect() })
}

pub fn folding_ranges(request: &Request) -> Answer {
    let folds = request.view.folds().into_iter().map(|fold| {
        let Range { start, end } = request.positions.range(fold.span);
        let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
        FoldingRange { start_line: start.line, end_line: end.line, kind, ..FoldingRange::default() }
    });
    let mut folds: Vec<FoldingRange> = folds.filter(|fold| fold.start_line < fold.end_line).collect();
    folds.dedup();
    reply(folds)
}

pub fn selection_ranges(request: &Request) -> Answer {
    let chain = |position: Position| {
        let spans = request.view.enclosing(request.positions.offset(position)).into_iter().rev();
        let inside = |parent: Option<SelectionRange>, span| {
            Some(SelectionRange { range: request.positions.range(span), parent: parent.map(Box::new) })
        };
        spans.fold(None, inside).unwrap_or(SelectionRange { range: Range::new(position, position), parent: None })
    };
    reply(Vec::from_iter(parameter::<Vec<Position>>(&request.params, "/positions")?.into_iter().map(chain)))
}

pub fn inlay_hints(request: &Request) -> Answer {
    reply(Vec::from_iter(request.view.hints(request.span()?).into_iter().map(|hint| InlayHint {
        position: request.positions.position(hint.offset),
        label: InlayHintLabel::String(hint.label),
        kind: Some(InlayHintKind::TYPE),
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    })))
}

/// The editor carries out their commands, since the server runs none of the user's code.
pub fn code_lenses(request: &Request) -> Answer {
    let document = request.view.document;
    reply(Vec::from_iter(request.view.lenses().into_iter().map(|(definition, lens)| {
        let range = request.positions.range(definition.parts[0]);
        let senders = |title| (title, "beamtalk.showSenders", vec![json!(document.uri), json!(range.start)]);
        let test = |title: &str, selector: Option<&str>| {
            let (package, class) = (&document.source.options.package, definition.owner_text());
            (
                title.into(),
                "beamtalk.runTest",
                vec![json!({ "package": package, "class": class, "selector": selector })],
            )
        };
        let (title, command, arguments) = match lens {
            Lens::Senders(1) => senders("1 sender".into()),
            Lens::Senders(count) => senders(format!("{count} senders")),
            Lens::Test if definition.is_type() => test("run tests", None),
            Lens::Test => test("run test", Some(&definition.name)),
        };
        CodeLens { range, command: Some(Command::new(title, command.into(), Some(arguments))), data: None }
    })))
}
