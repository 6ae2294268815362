//! Completion, hover and signature help, and the code at the cursor that goes to a live node.

use beamtalk_ide::editor::{Definition, Hover, Offer, OfferKind, Sort};
use beamtalk_syntax::ast::{Side, Span};
use beamtalk_syntax::doc_as_markdown;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionTextEdit, Documentation, HoverContents, InsertTextFormat,
    MarkupContent, MarkupKind, ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation, TextEdit,
};
use serde_json::json;

use crate::{Answer, Client, Refusal, Request, reply};

/// A hover shows so many of the methods that a send may reach.
const SHOWN_CANDIDATES: usize = 5;

pub fn hover(request: &Request) -> Answer {
    let client = request.client;
    let code = |text: &str| if client.markdown { format!("```beamtalk\n{text}\n```") } else { text.into() };
    let describe = |definition: &Definition| {
        let home = (!definition.is_type()).then(|| match definition.sort {
            Sort::Generated => format!("Generated in {}", definition.owner_text()),
            Sort::Requirement => format!("Required by {}", definition.owner_text()),
            _ => format!("Defined in {}", definition.owner_text()),
        });
        Vec::from_iter([code(&definition.header)].into_iter().chain(home).chain(doc(client, definition))).join("\n\n")
    };
    reply(request.view.hover(request.offset()?).map(|(span, hover)| {
        let text = match hover {
            Hover::Code(text) => code(&text),
            Hover::Definitions(found) => {
                let shown = found.iter().take(SHOWN_CANDIDATES).map(|each| describe(each.definition));
                let others =
                    (found.len() > SHOWN_CANDIDATES).then(|| format!("And {} more", found.len() - SHOWN_CANDIDATES));
                Vec::from_iter(shown.chain(others)).join("\n\n---\n\n")
            }
        };
        lsp_types::Hover {
            contents: HoverContents::Markup(markup(client, text)),
            range: Some(request.positions.range(span)),
        }
    }))
}

fn markup(client: Client, value: String) -> MarkupContent {
    MarkupContent { kind: if client.markdown { MarkupKind::Markdown } else { MarkupKind::PlainText }, value }
}

fn doc(client: Client, definition: &Definition) -> Option<String> {
    definition.doc.as_deref().map(|text| if client.markdown { doc_as_markdown(text) } else { text.into() })
}

fn documentation(client: Client, definition: &Definition) -> Option<Documentation> {
    doc(client, definition).map(|text| Documentation::MarkupContent(markup(client, text)))
}

pub fn completion(request: &Request) -> Answer {
    let (word, offers) = request.view.completions(request.offset()?);
    let range = request.positions.range(word);
    let item = |(place, offer): (usize, Offer)| {
        let (text, format) = insertion(request.client, &offer);
        let definition = if let OfferKind::Defined(found, _) = offer.kind { Some(found.definition) } else { None };
        CompletionItem {
            kind: Some(kind(&offer.kind)),
            detail: definition.map(|each| each.header.clone()),
            documentation: definition.and_then(|each| documentation(request.client, each)),
            sort_text: Some(format!("{place:05}")),
            insert_text_format: Some(format),
            insert_text: Some(text.clone()),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, text))),
            label: offer.label,
            ..CompletionItem::default()
        }
    };
    reply(Vec::from_iter(offers.into_iter().enumerate().map(item)))
}

fn kind(offer: &OfferKind) -> CompletionItemKind {
    match offer {
        OfferKind::Variable => CompletionItemKind::VARIABLE,
        OfferKind::Keyword => CompletionItemKind::KEYWORD,
        OfferKind::ErlangFunction => CompletionItemKind::FUNCTION,
        OfferKind::Defined(found, _) => match found.definition.sort {
            Sort::Class => CompletionItemKind::CLASS,
            Sort::Protocol => CompletionItemKind::INTERFACE,
            Sort::Alias => CompletionItemKind::TYPE_PARAMETER,
            Sort::Field => CompletionItemKind::FIELD,
            Sort::Method | Sort::Requirement | Sort::Generated => CompletionItemKind::METHOD,
        },
    }
}

fn insertion(client: Client, Offer { label, kind }: &Offer) -> (String, InsertTextFormat) {
    let keywords = label.split_inclusive(':');
    let name = |place: usize| match kind {
        OfferKind::Defined(found, written) => {
            found.definition.parameters.get(written + place).map(|(name, _)| name.as_str())
        }
        OfferKind::Keyword => Some("name"),
        _ => None,
    };
    if !label.ends_with(':') {
        (label.clone(), InsertTextFormat::PLAIN_TEXT)
    } else if client.snippets {
        let parts = keywords
            .enumerate()
            .map(|(place, keyword)| format!("{keyword} ${{{}:{}}}", place + 1, name(place).unwrap_or("argument")));
        (Vec::from_iter(parts).join(" "), InsertTextFormat::SNIPPET)
    } else {
        (Vec::from_iter(keywords).join(" "), InsertTextFormat::PLAIN_TEXT)
    }
}

pub fn signature_help(request: &Request) -> Answer {
    let parameter = |(_, text): &(String, String)| ParameterInformation {
        label: ParameterLabel::Simple(text.clone()),
        documentation: None,
    };
    let signature = |definition: &Definition| SignatureInformation {
        label: definition.header.clone(),
        documentation: documentation(request.client, definition),
        parameters: Some(definition.parameters.iter().map(parameter).collect()),
        active_parameter: None,
    };
    reply(request.view.call_at(request.offset()?).map(|call| SignatureHelp {
        signatures: call.signatures.iter().map(|each| signature(each.definition)).collect(),
        active_signature: Some(call.active_signature as u32),
        active_parameter: Some(call.active_parameter as u32),
    }))
}

/// The text of the range or, if that is empty, of the statement there.
pub fn selection(request: &Request) -> Answer {
    let span = request.span()?;
    let selected = if span.start < span.end { Some(span) } else { request.view.statement_at(span.start) };
    let selected = selected.ok_or(Refusal::Failed("Nothing is selected, and the cursor is in no statement".into()))?;
    reply(selected.text(request.view.document.text()))
}

/// The method at the start of the range, as a patch.
pub fn method(request: &Request) -> Answer {
    let (source, offset) = (&request.view.document.source, request.span()?.start);
    let around = request.view.definition_around(offset).filter(|found| found.definition.sort == Sort::Method);
    let found =
        around.and_then(|found| source.methods().find(|(_, method)| found.definition.span.contains(method.span)));
    let (class, method) = found.ok_or(Refusal::Failed("The cursor is in no method".into()))?;
    if source.file.is_broken_at(method.span) {
        return Err(Refusal::Failed("This method has a syntax error".into()));
    }
    let with_margin = |span: Span| {
        let before = source.text[..span.start as usize].rsplit('\n').next().unwrap_or_default();
        format!("{}{}", if before.trim().is_empty() { before } else { "" }, span.text(&source.text))
    };
    let spans =
        method.doc.iter().map(|doc| doc.span).chain(method.expects.iter().map(|each| each.span)).chain([method.span]);
    Ok(json!({
        "class": class,
        "side": if method.side == Side::Class { "class" } else { "instance" },
        "selector": method.signature.selector.text,
        "source": Vec::from_iter(spans.map(with_margin)).join("\n").replace("\r\n", "\n"),
    }))
}
