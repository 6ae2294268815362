//! The requests that answer edits: rename, formatting and code actions.

use beamtalk_ide::editor::Edits;
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::edited;
use lsp_types::{
    CodeAction, CodeActionKind, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, PrepareRenameResponse,
    TextDocumentEdit, TextEdit, WorkspaceEdit,
};

use crate::differences::differences;
use crate::positions::Places;
use crate::presentation::diagnostic;
use crate::{Answer, Refusal, Request, parameter, reply, uri};

pub const ACTION_KINDS: [CodeActionKind; 3] =
    [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, CodeActionKind::SOURCE_FIX_ALL];

fn workspace_edit(request: &Request, edits: Edits) -> WorkspaceEdit {
    let mut places = Places::default();
    let files = edits.into_iter().map(|(document, edits)| {
        (
            uri(document),
            Vec::from_iter(edits.into_iter().map(|(span, text)| TextEdit::new(places.range(document, span), text))),
        )
    });
    if !request.client.document_changes {
        return WorkspaceEdit::new(files.collect());
    }
    let changes = files.map(|(uri, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(changes.collect())), ..WorkspaceEdit::default() }
}

pub fn prepare_rename(request: &Request) -> Answer {
    let (span, placeholder) = request.view.renamable(request.offset()?).map_err(Refusal::Failed)?;
    reply(PrepareRenameResponse::RangeWithPlaceholder { range: request.positions.range(span), placeholder })
}

pub fn rename(request: &Request) -> Answer {
    let name: String = parameter(&request.params, "/newName")?;
    reply(workspace_edit(request, request.view.rename(request.offset()?, &name).map_err(Refusal::Failed)?))
}

/// One edit for each changed line, or run of lines that are broken anew, that the range touches.
pub fn formatting(request: &Request) -> Answer {
    let (old, range) = (request.view.document.text(), request.span()?);
    let Ok(new) = beamtalk_format::format(old) else { return reply([(); 0]) };
    let mut edits = differences(old, &new);
    let touches = |span: &Span| span.start < range.end.max(range.start + 1) && range.start < span.end;
    edits.retain(|(span, _)| touches(span));
    // Where a member starts depends on the indents of the others, so a part may not be the same program.
    let result = edited(old, &edits);
    if result != new && !beamtalk_format::is_same_program(old, &result) {
        edits.clear();
    }
    reply(Vec::from_iter(edits.into_iter().map(|(span, text)| TextEdit::new(request.positions.range(span), text))))
}

pub fn code_actions(request: &Request) -> Answer {
    let only: Option<Vec<String>> = parameter(&request.params, "/context/only")?;
    let is_asked_for =
        |kind: &CodeActionKind| only.iter().flatten().any(|each| kind.as_str().starts_with(each.as_str()));
    let action = |title: String, kind, edits| CodeAction {
        title,
        kind: Some(kind),
        edit: Some(workspace_edit(request, edits)),
        ..CodeAction::default()
    };
    let mut actions = Vec::new();
    for each in request.view.actions(request.span()?) {
        let kind = if each.is_repair { CodeActionKind::QUICKFIX } else { CodeActionKind::REFACTOR_REWRITE };
        if only.is_none() || is_asked_for(&kind) {
            let diagnostics = each.diagnostic.map(|found| vec![diagnostic(request, &found)]);
            actions.push(CodeAction { diagnostics, ..action(each.title, kind, each.edits) });
        }
    }
    let fixes = if is_asked_for(&CodeActionKind::SOURCE_FIX_ALL) { request.view.lint_fixes() } else { Vec::new() };
    if !fixes.is_empty() {
        actions.push(action(
            "Apply the linter's fixes".into(),
            CodeActionKind::SOURCE_FIX_ALL,
            vec![(request.view.document, fixes)],
        ));
    }
    reply(actions)
}
