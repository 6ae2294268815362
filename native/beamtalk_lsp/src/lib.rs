//! Answers the requests of the Language Server Protocol, from JSON to JSON. The caller has the streams and the files.

mod assistance;
mod changes;
mod differences;
mod navigation;
mod positions;
mod presentation;

use beamtalk_ide::editor::{Document, View, Workspace};
use beamtalk_syntax::ast::Span;
use lsp_types::{TextDocumentContentChangeEvent, Uri};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::positions::Positions;

/// What the editor has said that it understands.
#[derive(Debug, Clone, Copy, Default)]
pub struct Client {
    pub snippets: bool,
    pub document_changes: bool,
    pub nested_symbols: bool,
    pub markdown: bool,
}

#[derive(Debug)]
pub enum Refusal {
    UnknownMethod,
    BadParameters(String),
    /// The request is well formed, and this is why it cannot be met.
    Failed(String),
}

type Answer = Result<Value, Refusal>;

/// Those that need no help from the caller.
pub fn capabilities() -> String {
    let plain = [
        "hover",
        "definition",
        "references",
        "implementation",
        "documentSymbol",
        "workspaceSymbol",
        "documentHighlight",
        "documentFormatting",
        "documentRangeFormatting",
        "callHierarchy",
        "typeHierarchy",
        "foldingRange",
        "selectionRange",
        "inlayHint",
    ];
    let mut all = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true },
        "completionProvider": { "triggerCharacters": [".", ":"] },
        "signatureHelpProvider": { "triggerCharacters": [":"], "retriggerCharacters": [" "] },
        "renameProvider": { "prepareProvider": true },
        "codeActionProvider": { "codeActionKinds": changes::ACTION_KINDS },
        "codeLensProvider": {},
        "semanticTokensProvider": { "legend": presentation::legend(), "full": true, "range": true },
    });
    plain.iter().for_each(|name| all[format!("{name}Provider")] = true.into());
    all.to_string()
}

/// The text after the `contentChanges` of a `didChange`.
pub fn changed(text: &str, changes: &str) -> Result<String, Refusal> {
    let mut text = text.to_owned();
    for change in serde_json::from_str::<Vec<TextDocumentContentChangeEvent>>(changes)? {
        let span = change.range.map(|range| Positions::new(&text).span(range));
        text.replace_range(span.map_or(0..text.len(), |span| span.start as usize..span.end as usize), &change.text);
    }
    Ok(text)
}

/// `path` is that of the document which the request is about, if it is about one.
pub fn answer(
    workspace: &Workspace,
    client: Client,
    method: &str,
    path: &str,
    params: &str,
) -> Result<String, Refusal> {
    let params: Value = serde_json::from_str(params)?;
    if method == "workspace/symbol" {
        return Ok(navigation::workspace_symbols(workspace, &parameter::<String>(&params, "/query")?)?.to_string());
    }
    let handler = handler(method).ok_or(Refusal::UnknownMethod)?;
    let Some(view) = workspace.view(path) else { return Ok(Value::Null.to_string()) };
    Ok(handler(&Request { client, params, positions: Positions::new(view.document.text()), view })?.to_string())
}

fn handler(method: &str) -> Option<fn(&Request) -> Answer> {
    Some(match method {
        "textDocument/completion" => assistance::completion,
        "textDocument/hover" => assistance::hover,
        "textDocument/signatureHelp" => assistance::signature_help,
        "textDocument/definition" => navigation::definition,
        "textDocument/references" => navigation::references,
        "textDocument/implementation" => navigation::implementation,
        "textDocument/documentHighlight" => navigation::highlights,
        "textDocument/documentSymbol" => navigation::document_symbols,
        "textDocument/prepareCallHierarchy" => navigation::prepare_calls,
        "callHierarchy/incomingCalls" => navigation::incoming_calls,
        "callHierarchy/outgoingCalls" => navigation::outgoing_calls,
        "textDocument/prepareTypeHierarchy" => navigation::prepare_types,
        "typeHierarchy/supertypes" => navigation::supertypes,
        "typeHierarchy/subtypes" => navigation::subtypes,
        "textDocument/prepareRename" => changes::prepare_rename,
        "textDocument/rename" => changes::rename,
        "textDocument/formatting" | "textDocument/rangeFormatting" => changes::formatting,
        "textDocument/codeAction" => changes::code_actions,
        "textDocument/semanticTokens/full" | "textDocument/semanticTokens/range" => presentation::semantic_tokens,
        "textDocument/foldingRange" => presentation::folding_ranges,
        "textDocument/selectionRange" => presentation::selection_ranges,
        "textDocument/inlayHint" => presentation::inlay_hints,
        "textDocument/codeLens" => presentation::code_lenses,
        "beamtalk/diagnostics" => presentation::diagnostics,
        "beamtalk/selection" => assistance::selection,
        "beamtalk/method" => assistance::method,
        _ => return None,
    })
}

struct Request<'a> {
    client: Client,
    params: Value,
    view: View<'a>,
    positions: Positions<'a>,
}

impl Request<'_> {
    fn offset(&self) -> Result<u32, Refusal> {
        Ok(self.positions.offset(parameter(&self.params, "/position")?))
    }

    /// With no range, the whole text.
    fn span(&self) -> Result<Span, Refusal> {
        let whole = Span { start: 0, end: self.view.document.text().len() as u32 };
        Ok(parameter::<Option<_>>(&self.params, "/range")?.map_or(whole, |range| self.positions.span(range)))
    }
}

/// Each part is read alone, so that a part which is of no use here cannot spoil a request.
fn parameter<T: DeserializeOwned>(params: &Value, pointer: &str) -> Result<T, Refusal> {
    let part = params.pointer(pointer).unwrap_or(&Value::Null);
    T::deserialize(part).map_err(|problem| Refusal::BadParameters(format!("{}: {problem}", &pointer[1..])))
}

fn reply(answer: impl Serialize) -> Answer {
    Ok(serde_json::to_value(answer)?)
}

fn uri(document: &Document) -> Uri {
    document.uri.parse().expect("the caller gives each document a well-formed URI")
}

impl From<serde_json::Error> for Refusal {
    fn from(problem: serde_json::Error) -> Self {
        Self::BadParameters(problem.to_string())
    }
}
