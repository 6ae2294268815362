//! The one encoder of facts. The NIF has the one decoder.

use beamtalk_ir::constant::Constant;
use beamtalk_semantics::interface::{Alias, Class, Field, Method, Protocol, Signature, Type, TypeParam, side_name};
use beamtalk_semantics::summary::Conduct;
use beamtalk_semantics::{Fact, Key, MethodKey};
use beamtalk_syntax::ast::Modifiers;

/// The keys and values of a map. A manifest adds its own to those of an interface.
pub type Entries = Vec<(&'static str, Constant)>;

pub fn encode_key(key: &Key) -> Constant {
    let words = match key {
        Key::Class(name) => vec!["class", name],
        Key::Protocol(name) => vec!["protocol", name],
        Key::Alias(name) => vec!["alias", name],
        Key::Method(MethodKey { class, side, selector }) => vec!["method", class, side_name(*side), selector],
        Key::Conduct(MethodKey { class, side, selector }) => vec!["conduct", class, side_name(*side), selector],
        Key::ClassNames => return Constant::atom("class_names"),
    };
    Constant::Tuple(words.into_iter().map(Constant::atom).collect())
}

pub fn encode_fact(fact: &Fact) -> Constant {
    match fact {
        Fact::Class(interface) => {
            let variables = |all: &[Field]| Constant::list(all.iter().map(field).map(Constant::record));
            Constant::record(class(interface, variables(&interface.fields), variables(&interface.class_vars)))
        }
        Fact::Protocol(interface) => {
            let requirements = interface.requirements.iter().map(signature).map(Constant::record);
            Constant::record(protocol(interface, Constant::list(requirements)))
        }
        Fact::Alias(interface) => Constant::record(alias(interface)),
        Fact::Method(interface) => Constant::record(method(interface)),
        Fact::Conduct(facts) => conduct(facts),
    }
}

pub fn class(class: &Class, fields: Constant, class_vars: Constant) -> Entries {
    vec![
        ("name", Constant::atom(&class.name)),
        ("type_params", type_params(&class.type_params)),
        ("superclass", name(&class.superclass)),
        ("superclass_arguments", types(&class.superclass_arguments)),
        ("modifiers", modifiers(class.modifiers)),
        ("package", or_nil(class.package.as_deref().map(Constant::binary))),
        ("native", name(&class.native)),
        ("handle_scope", name(&class.handle_scope)),
        ("fields", fields),
        ("class_vars", class_vars),
    ]
}

pub fn field(field: &Field) -> Entries {
    vec![
        ("name", Constant::atom(&field.name)),
        ("type", annotation(&field.annotation)),
        ("required", Constant::boolean(field.required)),
    ]
}

pub fn method(method: &Method) -> Entries {
    let mut entries = signature(&method.signature);
    entries.push(("modifiers", modifiers(method.modifiers)));
    entries
}

pub fn signature(signature: &Signature) -> Entries {
    let params = signature.params.iter().map(|param| vec![Constant::atom(&param.name), annotation(&param.annotation)]);
    vec![
        ("side", Constant::atom(side_name(signature.side))),
        ("selector", Constant::atom(&signature.selector)),
        ("params", Constant::list(params.map(Constant::Tuple))),
        ("return_type", annotation(&signature.returns)),
    ]
}

pub fn protocol(protocol: &Protocol, requirements: Constant) -> Entries {
    vec![
        ("name", Constant::atom(&protocol.name)),
        ("type_params", type_params(&protocol.type_params)),
        ("extending", name(&protocol.extending)),
        ("requirements", requirements),
    ]
}

pub fn alias(alias: &Alias) -> Entries {
    vec![
        ("name", Constant::atom(&alias.name)),
        ("internal", Constant::boolean(alias.internal)),
        ("definition", type_tree(&alias.definition)),
    ]
}

pub fn conduct(conduct: &Conduct) -> Constant {
    Constant::record([("writes", atoms(&conduct.writes)), ("self_sends", atoms(&conduct.self_sends))])
}

fn type_tree(tree: &Type) -> Constant {
    match tree {
        Type::Named(name, arguments) => {
            Constant::Tuple(vec![Constant::atom("named"), Constant::atom(name), types(arguments)])
        }
        Type::ClassOf(name) => Constant::tagged("class_of", Constant::atom(name)),
        Type::Symbol(name) => Constant::tagged("symbol", Constant::atom(name)),
        Type::Union(parts) => Constant::tagged("union", types(parts)),
        Type::Intersection(parts) => Constant::tagged("intersection", types(parts)),
        Type::Difference(parts) => Constant::tagged("difference", types(parts)),
    }
}

fn types(trees: &[Type]) -> Constant {
    Constant::list(trees.iter().map(type_tree))
}

fn annotation(tree: &Option<Type>) -> Constant {
    or_nil(tree.as_ref().map(type_tree))
}

fn type_params(params: &[TypeParam]) -> Constant {
    Constant::list(params.iter().map(|param| Constant::Tuple(vec![Constant::atom(&param.name), name(&param.bound)])))
}

fn modifiers(Modifiers { is_abstract, sealed, typed, internal }: Modifiers) -> Constant {
    let all = [(is_abstract, "abstract"), (sealed, "sealed"), (typed, "typed"), (internal, "internal")];
    Constant::list(all.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| Constant::atom(name)))
}

fn name(name: &Option<String>) -> Constant {
    or_nil(name.as_deref().map(Constant::atom))
}

pub fn atoms<'a>(names: impl IntoIterator<Item = &'a String>) -> Constant {
    Constant::list(names.into_iter().map(|name| Constant::atom(name)))
}

pub fn or_nil(value: Option<Constant>) -> Constant {
    value.unwrap_or_else(Constant::nil)
}
