//! Definitions, references, symbols and hierarchies.

use beamtalk_ide::editor::{Definition, Document, Found, Role, Sort, Standing, Workspace};
use beamtalk_syntax::ast::Span;
use lsp_types::{
    CallHierarchyIncomingCall, CallHierarchyItem, CallHierarchyOutgoingCall, DocumentHighlight, DocumentHighlightKind,
    DocumentSymbol, Location, OneOf, SymbolKind, WorkspaceSymbol,
};

use crate::positions::Places;
use crate::{Answer, Refusal, Request, parameter, reply, uri};

/// A search answers all that the project has, and at most so many of the library's.
const LIBRARY_SYMBOLS: usize = 200;

fn locations<'a>(spans: impl IntoIterator<Item = (&'a Document, Span)>) -> Vec<Location> {
    let mut places = Places::default();
    spans.into_iter().map(|(document, span)| places.location(document, span)).collect()
}

pub fn definition(request: &Request) -> Answer {
    reply(locations(request.view.destinations(request.offset()?)))
}

pub fn references(request: &Request) -> Answer {
    let with_definitions = parameter::<Option<bool>>(&request.params, "/context/includeDeclaration")?.unwrap_or(true);
    let found = request
        .view
        .references(request.offset()?)
        .into_iter()
        .filter(|(_, each)| with_definitions || each.role != Role::Definition);
    reply(locations(found.map(|(document, mention)| (document, mention.parts[0]))))
}

pub fn implementation(request: &Request) -> Answer {
    reply(locations(
        request.view.implementations(request.offset()?).iter().map(|each| (each.document, each.definition.parts[0])),
    ))
}

pub fn highlights(request: &Request) -> Answer {
    let mentions = request.view.highlights(request.offset()?).into_iter();
    let parts = mentions.flat_map(|mention| mention.parts.iter().map(|part| (*part, mention.role)));
    reply(Vec::from_iter(parts.map(|(part, role)| DocumentHighlight {
        range: request.positions.range(part),
        kind: Some(match role {
            Role::Definition | Role::Write => DocumentHighlightKind::WRITE,
            Role::Read | Role::Send(_) => DocumentHighlightKind::READ,
        }),
    })))
}

fn kind(definition: &Definition) -> SymbolKind {
    match definition.sort {
        Sort::Class => SymbolKind::CLASS,
        Sort::Protocol => SymbolKind::INTERFACE,
        Sort::Alias => SymbolKind::TYPE_PARAMETER,
        Sort::Field => SymbolKind::FIELD,
        Sort::Method | Sort::Requirement | Sort::Generated => SymbolKind::METHOD,
    }
}

fn container(definition: &Definition) -> Option<String> {
    (!definition.is_type()).then(|| definition.owner_text())
}

/// With a whole location, this is also the protocol's older `SymbolInformation`.
fn flat_symbol(definition: &Definition, location: Location) -> WorkspaceSymbol {
    let (name, container_name) = (definition.plain_name().into(), container(definition));
    WorkspaceSymbol {
        name,
        kind: kind(definition),
        tags: None,
        container_name,
        location: OneOf::Left(location),
        data: None,
    }
}

pub fn workspace_symbols(workspace: &Workspace, query: &str) -> Answer {
    let (mut places, mut from_library) = (Places::default(), 0);
    let found = workspace.search(query).into_iter().filter(|each| {
        let is_library = workspace.standing(each.document) == Standing::Library;
        from_library += usize::from(is_library);
        !is_library || from_library <= LIBRARY_SYMBOLS
    });
    reply(Vec::from_iter(
        found.map(|each| flat_symbol(each.definition, places.location(each.document, each.definition.parts[0]))),
    ))
}

pub fn document_symbols(request: &Request) -> Answer {
    let (document, positions) = (request.view.document, &request.positions);
    let written = document.definitions.iter().filter(|each| each.sort != Sort::Generated);
    if !request.client.nested_symbols {
        return reply(Vec::from_iter(
            written.map(|each| flat_symbol(each, Location::new(uri(document), positions.range(each.span)))),
        ));
    }
    let mut outermost: Vec<DocumentSymbol> = Vec::new();
    for definition in written {
        #[expect(deprecated, reason = "the struct has no constructor that leaves that field out")]
        let symbol = DocumentSymbol {
            name: definition.plain_name().into(),
            detail: Some(definition.header.clone()),
            kind: kind(definition),
            tags: None,
            deprecated: None,
            range: positions.range(definition.span),
            selection_range: positions.range(definition.parts[0]),
            children: None,
        };
        match outermost.last_mut().filter(|class| symbol.range.end <= class.range.end) {
            Some(class) => class.children.get_or_insert_default().push(symbol),
            None => outermost.push(symbol),
        }
    }
    reply(outermost)
}

/// The items of both hierarchies have the same fields.
fn item<'a>(places: &mut Places<'a>, Found { document, definition }: Found<'a>) -> CallHierarchyItem {
    CallHierarchyItem {
        name: definition.plain_name().into(),
        kind: kind(definition),
        tags: None,
        detail: container(definition),
        uri: uri(document),
        range: places.range(document, definition.span),
        selection_range: places.range(document, definition.parts[0]),
        data: None,
    }
}

fn items<'a>(found: impl IntoIterator<Item = Found<'a>>) -> Answer {
    let mut places = Places::default();
    reply(Vec::from_iter(found.into_iter().map(|each| item(&mut places, each))))
}

/// What the name at the cursor stands for, or else what the cursor is in.
fn prepare(request: &Request, is_wanted: fn(&Definition) -> bool) -> Answer {
    let (view, offset) = (&request.view, request.offset()?);
    let mut found = view.mention_at(offset).map(|(mention, _)| view.definitions(mention)).unwrap_or_default();
    found.retain(|each| is_wanted(each.definition));
    if found.is_empty() {
        let around = view
            .document
            .definitions
            .iter()
            .rfind(|each| is_wanted(each) && (each.span.start..=each.span.end).contains(&offset));
        found.extend(
            around
                .filter(|each| each.sort != Sort::Generated)
                .map(|definition| Found { document: view.document, definition }),
        );
    }
    if found.is_empty() { reply(()) } else { items(found) }
}

pub fn prepare_calls(request: &Request) -> Answer {
    prepare(request, Definition::has_selector)
}

pub fn prepare_types(request: &Request) -> Answer {
    prepare(request, Definition::is_type)
}

/// The text may have changed since the item was made, so it is the nearest with its name.
fn subject<'a>(request: &Request<'a>) -> Result<Found<'a>, Refusal> {
    let name: String = parameter(&request.params, "/item/name")?;
    let offset = request.positions.offset(parameter(&request.params, "/item/selectionRange/start")?);
    let document = request.view.document;
    let named = document.definitions.iter().filter(|each| each.plain_name() == name && each.sort != Sort::Field);
    let definition = named.min_by_key(|each| each.parts[0].start.abs_diff(offset));
    definition
        .map(|definition| Found { document, definition })
        .ok_or(Refusal::Failed(format!("`{name}` is no longer there")))
}

pub fn incoming_calls(request: &Request) -> Answer {
    let mut places = Places::default();
    let calls = request.view.workspace.incoming_calls(subject(request)?).into_iter();
    reply(Vec::from_iter(calls.map(|(caller, sends)| CallHierarchyIncomingCall {
        from: item(&mut places, caller),
        from_ranges: sends.iter().map(|send| places.range(caller.document, *send)).collect(),
    })))
}

pub fn outgoing_calls(request: &Request) -> Answer {
    let mut places = Places::default();
    let calls = request.view.workspace.outgoing_calls(subject(request)?).into_iter();
    reply(Vec::from_iter(calls.map(|(callee, sends)| CallHierarchyOutgoingCall {
        to: item(&mut places, callee),
        from_ranges: sends.iter().map(|send| request.positions.range(*send)).collect(),
    })))
}

pub fn supertypes(request: &Request) -> Answer {
    items(request.view.workspace.supertypes(subject(request)?))
}

pub fn subtypes(request: &Request) -> Answer {
    items(request.view.workspace.subtypes(subject(request)?))
}
