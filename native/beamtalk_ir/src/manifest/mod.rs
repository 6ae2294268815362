//! Describes a source's declarations to the runtime, as Erlang terms. `docs/runtime-interface.md` has their shape.

mod method;
mod text;

use beamtalk_syntax::ast::{self, Doc, FieldKind, Modifiers, Side, Span, Type, TypeKind};
use beamtalk_syntax::keyword_selector;

pub use method::Definition;

use crate::constant::Constant;
use crate::hierarchy::Kind;
use crate::unit::{Owner, Unit};

pub fn side_name(side: Side) -> &'static str {
    match side {
        Side::Instance => "instance",
        Side::Class => "class",
    }
}

/// The members of a class, each already described.
#[derive(Default)]
pub struct Members {
    pub fields: Vec<Constant>,
    pub class_vars: Vec<Constant>,
    pub methods: Vec<Constant>,
}

impl Unit<'_> {
    pub fn describe_file(
        &self,
        file: &ast::File,
        classes: Vec<Constant>,
        extensions: Vec<Constant>,
        statements: Constant,
    ) -> Constant {
        Constant::record([
            ("module", Constant::atom(&self.options.module)),
            ("file", Constant::binary(&self.options.file)),
            ("package", self.package()),
            ("classes", Constant::List(classes)),
            ("protocols", Constant::list(file.protocols.iter().map(|protocol| self.describe_protocol(protocol)))),
            ("aliases", Constant::list(file.aliases.iter().map(|alias| self.describe_alias(alias)))),
            ("extensions", Constant::List(extensions)),
            ("statements", statements),
            ("draft", Constant::boolean(self.is_draft)),
        ])
    }

    pub fn describe_class(&self, class: &ast::Class, owner: &Owner, members: Members) -> Constant {
        let kind = match owner.kind {
            Kind::Value => "value",
            Kind::Actor => "actor",
            Kind::Object => "object",
        };
        let fields = class.fields.iter().filter(|field| field.kind != FieldKind::ClassState);
        let keywords: Vec<String> = fields.map(|field| format!("{}:", field.name.text)).collect();
        let constructor = keyword_selector(&keywords).filter(|_| owner.kind == Kind::Value && !keywords.is_empty());
        Constant::record([
            ("name", Constant::atom(&owner.name)),
            ("superclass", or_nil(class.superclass.as_ref().map(|class| Constant::Atom(self.class_name(class))))),
            ("kind", Constant::atom(kind)),
            ("modifiers", modifiers(class.modifiers)),
            ("package", self.package()),
            ("native", or_nil(class.native.as_ref().map(|module| Constant::atom(&module.text)))),
            ("doc", doc(&class.doc)),
            ("line", Constant::integer(self.lines.line(class.span.start))),
            ("span", bytes(class.span)),
            ("fields", Constant::List(members.fields)),
            ("constructor", or_nil(constructor.map(Constant::Atom))),
            ("class_vars", Constant::List(members.class_vars)),
            ("methods", Constant::List(members.methods)),
        ])
    }

    pub fn describe_field(&self, field: &ast::Field, default: Constant) -> Constant {
        let required = field.default.is_none() && field.annotation.as_ref().is_some_and(|written| !admits_nil(written));
        Constant::record([
            ("name", Constant::atom(&field.name.text)),
            ("type", self.type_text(&field.annotation)),
            ("doc", doc(&field.doc)),
            ("required", Constant::boolean(required)),
            ("default", default),
        ])
    }

    fn describe_protocol(&self, protocol: &ast::Protocol) -> Constant {
        let name = |name: &ast::Name| Constant::atom(self.options.run_time_name(&name.text));
        let requirements = protocol.requirements.iter().map(|requirement| {
            Constant::record([
                ("side", Constant::atom(side_name(requirement.side))),
                ("selector", Constant::atom(&requirement.signature.selector.text)),
                ("signature", self.on_one_line(requirement.signature.span)),
                ("doc", doc(&requirement.doc)),
            ])
        });
        Constant::record([
            ("name", name(&protocol.name)),
            ("extending", or_nil(protocol.extending.as_ref().map(name))),
            ("doc", doc(&protocol.doc)),
            ("requirements", Constant::list(requirements)),
        ])
    }

    fn describe_alias(&self, alias: &ast::Alias) -> Constant {
        Constant::record([
            ("name", Constant::atom(&alias.name.text)),
            ("definition", self.on_one_line(alias.definition.span)),
            ("doc", doc(&alias.doc)),
            ("internal", Constant::boolean(alias.internal)),
        ])
    }

    fn package(&self) -> Constant {
        or_nil(self.options.package.as_deref().map(Constant::binary))
    }

    fn type_text(&self, written: &Option<Type>) -> Constant {
        or_nil(written.as_ref().map(|written| self.on_one_line(written.span)))
    }

    fn on_one_line(&self, span: Span) -> Constant {
        Constant::Binary(span.text(self.source).split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

fn admits_nil(written: &Type) -> bool {
    match &written.kind {
        TypeKind::Named(name, _) => matches!(name.text.as_str(), "Nil" | "nil" | "UndefinedObject"),
        TypeKind::Union(parts) => parts.iter().any(admits_nil),
        TypeKind::Intersection(parts) => parts.iter().all(admits_nil),
        TypeKind::Difference(parts) => admits_nil(&parts[0]) && !parts[1..].iter().any(admits_nil),
        TypeKind::ClassOf(_) | TypeKind::Symbol(_) => false,
    }
}

fn or_nil(value: Option<Constant>) -> Constant {
    value.unwrap_or_else(Constant::nil)
}

fn doc(doc: &Option<Doc>) -> Constant {
    or_nil(doc.as_ref().map(|doc| Constant::binary(&doc.text)))
}

fn bytes(span: Span) -> Constant {
    Constant::Tuple(vec![Constant::integer(span.start), Constant::integer(span.end)])
}

fn modifiers(Modifiers { is_abstract, sealed, typed, internal }: Modifiers) -> Constant {
    let all = [(is_abstract, "abstract"), (sealed, "sealed"), (typed, "typed"), (internal, "internal")];
    Constant::list(all.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| Constant::atom(name)))
}
