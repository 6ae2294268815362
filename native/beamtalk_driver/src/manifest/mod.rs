//! Describes a source's declarations to the runtime, as Erlang terms. `docs/runtime-interface.md` has their shape.
//!
//! Each is its interface, with its docs, its place and its code.

mod interface;
mod method;
mod text;

use beamtalk_ir::constant::Constant;
use beamtalk_semantics::interface::{Class, Protocol};
use beamtalk_semantics::{DefinedClass, Kind, Unit};
use beamtalk_syntax::ast::{self, Doc, FieldKind, Span};
use beamtalk_syntax::keyword_selector;

use self::interface::or_nil;
pub use self::interface::{Entries, atoms, encode_fact, encode_key};
pub use self::method::{built_method, method};

/// The members of a class, each already described.
#[derive(Default)]
pub struct Members {
    pub fields: Vec<Constant>,
    pub class_vars: Vec<Constant>,
    pub methods: Vec<Constant>,
}

pub fn file(unit: &Unit, classes: Vec<Constant>, extensions: Vec<Constant>, statements: Constant) -> Constant {
    let counted = unit.options.cover.then(|| ("counted_lines", beamtalk_ir::lower::counted_lines(unit)));
    Constant::record(counted.into_iter().chain([
        ("module", Constant::atom(&unit.options.module)),
        ("file", Constant::binary(&unit.options.file)),
        ("package", or_nil(unit.options.package.as_deref().map(Constant::binary))),
        ("classes", Constant::List(classes)),
        ("protocols", Constant::list(unit.file.protocols.iter().map(|each| protocol(unit, each)))),
        ("aliases", Constant::list(unit.file.aliases.iter().map(|each| alias(unit, each)))),
        ("extensions", Constant::List(extensions)),
        ("statements", statements),
        ("tier", Constant::atom(unit.tier().name())),
        ("depends_on", Constant::list(unit.hierarchy.facts_read().iter().map(encode_key))),
    ]))
}

pub fn class(unit: &Unit, DefinedClass { syntax, owner, .. }: &DefinedClass, members: Members) -> Constant {
    let kind = match owner.kind {
        Kind::Value => "value",
        Kind::Actor => "actor",
        Kind::Object => "object",
    };
    let fields = syntax.fields.iter().filter(|field| field.kind != FieldKind::ClassState);
    let keywords: Vec<String> = fields.map(|field| format!("{}:", field.name.text)).collect();
    let constructor =
        keyword_selector(&keywords).filter(|_| !keywords.is_empty() && unit.hierarchy.is_record(&syntax.name.text));
    let declared = Class::of(syntax, unit.options.package.as_deref());
    let entries = interface::class(&declared, Constant::List(members.fields), Constant::List(members.class_vars));
    Constant::record(entries.into_iter().chain([
        ("kind", Constant::atom(kind)),
        ("doc", doc(&syntax.doc)),
        ("line", line(unit, syntax.span)),
        ("span", bytes(syntax.span)),
        ("declaration", declaration(unit, syntax)),
        ("constructor", or_nil(constructor.map(Constant::Atom))),
        ("methods", Constant::List(members.methods)),
    ]))
}

/// What a method's code rests on: the sort of its owner, and that these self-sends do not lead back to it.
pub fn assumptions(owner: &str, selectors: &std::collections::BTreeSet<String>) -> Constant {
    Constant::record([("owner", Constant::atom(owner)), ("selectors", atoms(selectors))])
}

/// The class without its methods, as a source of its own.
fn declaration(unit: &Unit, class: &ast::Class) -> Constant {
    let mut lines = vec![class.header.text(unit.source).to_owned()];
    for field in &class.fields {
        lines.extend(field.doc.iter().flat_map(|doc| doc.text.lines()).map(|line| format!("/// {line}")));
        lines.push(field.span.text(unit.source).to_owned());
    }
    Constant::Binary(lines.join("\n  "))
}

pub fn field(field: &ast::Field, default: Constant) -> Constant {
    Constant::record(
        interface::field(&field.into()).into_iter().chain([("doc", doc(&field.doc)), ("default", default)]),
    )
}

fn protocol(unit: &Unit, protocol: &ast::Protocol) -> Constant {
    let declared = Protocol::from(protocol);
    let requirements = declared.requirements.iter().zip(&protocol.requirements).map(|(signature, written)| {
        let shown = [("signature", on_one_line(unit, written.signature.span)), ("doc", doc(&written.doc))];
        Constant::record(interface::signature(signature).into_iter().chain(shown))
    });
    let entries = interface::protocol(&declared, Constant::list(requirements));
    let shown = [("doc", doc(&protocol.doc)), ("line", line(unit, protocol.span)), ("span", bytes(protocol.span))];
    Constant::record(entries.into_iter().chain(shown))
}

fn alias(unit: &Unit, alias: &ast::Alias) -> Constant {
    let entries = interface::alias(&alias.into());
    let shown = [("doc", doc(&alias.doc)), ("line", line(unit, alias.span)), ("span", bytes(alias.span))];
    Constant::record(entries.into_iter().chain(shown))
}

fn on_one_line(unit: &Unit, span: Span) -> Constant {
    Constant::Binary(span.text(unit.source).split_whitespace().collect::<Vec<_>>().join(" "))
}

fn doc(doc: &Option<Doc>) -> Constant {
    or_nil(doc.as_ref().map(|doc| Constant::binary(&doc.text)))
}

fn line(unit: &Unit, span: Span) -> Constant {
    Constant::integer(unit.lines.line(span.start))
}

fn bytes(span: Span) -> Constant {
    Constant::Tuple(vec![Constant::integer(span.start), Constant::integer(span.end)])
}
