//! Describes a method: its declaration, its text and what it mentions.

use beamtalk_ir::constant::Constant;
use beamtalk_semantics::analysis::Analysis;
use beamtalk_semantics::builder::BuiltMethod;
use beamtalk_semantics::summary::Summary;
use beamtalk_semantics::{DefinedMethod, Unit, selectors};
use beamtalk_syntax::ast::{Name, Side, Span, Statement};

use super::text::{Excerpt, literal_spans};
use super::{Entries, bytes, doc, interface, line, on_one_line};

/// An outline has no `code`.
pub fn method(unit: &Unit, defined: &DefinedMethod, code: Entries) -> Constant {
    let DefinedMethod { syntax: method, owner, header, summary, .. } = defined;
    let above = method.doc.iter().map(|doc| doc.span).chain(method.expects.iter().map(|each| each.span));
    let span = Span { start: above.fold(*header, |first, span| first.min(span.start)), end: method.span.end };
    let inlined = method.side == Side::Instance
        && unit.options.is_library()
        && selectors::lookup(defined.selector()).is_some_and(|row| row.bypasses(&owner.name));
    let mut entries = interface::method(&(*method).into());
    entries.extend([
        ("class", Constant::atom(&owner.name)),
        ("doc", doc(&method.doc)),
        ("signature", on_one_line(unit, method.signature.span)),
        ("line", line(unit, method.span)),
        ("span", bytes(span)),
        ("inlined", Constant::boolean(inlined)),
    ]);
    let mut excerpt = Excerpt::new(unit.source, *header, literal_spans(&method.body));
    excerpt.copy(Span { start: span.start, end: *header });
    let written = Span { start: method.span.start, end: method.signature.span.start }.text(unit.source);
    if method.side == Side::Class && !written.split_whitespace().any(|modifier| modifier == "class") {
        excerpt.insert("class ");
    }
    excerpt.copy(method.span);
    Constant::record(entries.into_iter().chain(contents(unit, excerpt, span, summary)).chain(code))
}

/// Its source is the block as a method would be written.
pub fn built_method(unit: &Unit, analysis: &Analysis, built: &BuiltMethod) -> Constant {
    let BuiltMethod { side, selector, block } = *built;
    let params = block.params.iter().skip(1).map(|param| &param.name.text);
    let parts: Vec<String> =
        selector.split_inclusive(':').zip(params).map(|(part, name)| format!("{part} {name}")).collect();
    let signature = if parts.is_empty() { selector.to_owned() } else { parts.join(" ") };
    let span = block.body.iter().map(Statement::span).reduce(Span::to);
    let span = span.unwrap_or(Span { end: block.span.start, ..block.span });

    let mut excerpt = Excerpt::new(unit.source, block.span.start, literal_spans(&block.body));
    excerpt.insert(&format!("{}{signature} => ", if side == Side::Class { "class " } else { "" }));
    excerpt.copy(span);
    let is_stateful = side == Side::Class && analysis.state_effects(block).touches_fields();
    let entries = [
        ("selector", Constant::atom(selector)),
        ("signature", Constant::Binary(signature)),
        ("receiver", Constant::atom(block.params.first().map_or("_", |param| &param.name.text))),
        ("line", line(unit, block.span)),
        ("impl", Constant::tagged(if is_stateful { "stateful" } else { "plain" }, Constant::nil())),
    ];
    Constant::record(entries.into_iter().chain(contents(unit, excerpt, span, &Summary::of(&block.body, analysis))))
}

fn contents(unit: &Unit, excerpt: Excerpt, span: Span, summary: &Summary) -> Entries {
    let site_of = |what: Constant, at: Span| {
        let line = unit.lines.line(at.start) + 1 - unit.lines.line(span.start);
        Constant::Tuple(vec![what, Constant::integer(line)])
    };
    let site = |name: &str, at: Span| site_of(Constant::atom(name), at);
    let erlang_calls = summary.erlang_calls.iter().map(|(module, function, message)| {
        let callee = vec![Constant::atom(module), Constant::atom(function), Constant::integer(message.arguments.len())];
        site_of(Constant::Tuple(callee), message.selector.span)
    });
    let given_instances = summary.given_instances.iter().map(|(selector, class)| {
        site_of(Constant::tagged(&selector.text, Constant::atom(&class.written())), selector.span)
    });
    let sites = |names: &[&Name]| Constant::list(names.iter().map(|name| site(&name.text, name.span)));
    vec![
        ("source", Constant::Binary(excerpt.text)),
        ("sends", sites(&summary.sends)),
        ("references", Constant::list(summary.references.iter().map(|class| site(&class.written(), class.span())))),
        ("erlang_calls", Constant::list(erlang_calls)),
        ("given_instances", Constant::list(given_instances)),
        ("reads", sites(&summary.reads)),
        ("writes", sites(&summary.writes)),
        ("conduct", interface::conduct(&summary.conduct())),
    ]
}
