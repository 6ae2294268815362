//! Declarations as other sources see them. They hold no place, doc or body, so an edit to one of those changes none.

use beamtalk_syntax::ast::{self, FieldKind, Modifiers, Side, TypeKind};

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Class {
    pub name: String,
    pub type_params: Vec<TypeParam>,
    pub superclass: Option<String>,
    pub superclass_arguments: Vec<Type>,
    pub modifiers: Modifiers,
    pub package: Option<String>,
    pub native: Option<String>,
    pub handle_scope: Option<String>,
    /// Only those that this class declares; so too `class_vars`.
    pub fields: Vec<Field>,
    pub class_vars: Vec<Field>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TypeParam {
    pub name: String,
    pub bound: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub annotation: Option<Type>,
    /// It has no default, and its type excludes Nil.
    pub required: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Method {
    pub modifiers: Modifiers,
    pub signature: Signature,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    pub side: Side,
    pub selector: String,
    pub params: Vec<Param>,
    pub returns: Option<Type>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    pub name: String,
    pub annotation: Option<Type>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Protocol {
    pub name: String,
    pub type_params: Vec<TypeParam>,
    pub extending: Option<String>,
    pub requirements: Vec<Signature>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Alias {
    pub name: String,
    pub internal: bool,
    pub definition: Type,
}

/// A type as it is annotated.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// A class, protocol, alias or type parameter, with its arguments. Also `Self`, `nil`, `true` and `false`.
    Named(String, Vec<Type>),
    /// `Name class`.
    ClassOf(String),
    Symbol(String),
    Union(Vec<Type>),
    Intersection(Vec<Type>),
    /// The first without the others.
    Difference(Vec<Type>),
}

pub fn side_name(side: Side) -> &'static str {
    match side {
        Side::Instance => "instance",
        Side::Class => "class",
    }
}

impl Class {
    pub fn of(class: &ast::Class, package: Option<&str>) -> Self {
        let variables = |of_class: bool| {
            class
                .fields
                .iter()
                .filter(|field| (field.kind == FieldKind::ClassState) == of_class)
                .map(Field::from)
                .collect()
        };
        Self {
            name: class.name.text.clone(),
            type_params: all(&class.type_params),
            superclass: class.superclass.as_ref().map(ast::ClassRef::written),
            superclass_arguments: all(&class.superclass_arguments),
            modifiers: class.modifiers,
            package: package.map(str::to_owned),
            native: text(&class.native),
            handle_scope: text(&class.handle_scope),
            fields: variables(false),
            class_vars: variables(true),
        }
    }

    /// The names of the fields, or on the class side of the class variables.
    pub fn variables(&self, side: Side) -> impl Iterator<Item = &str> {
        let variables = if side == Side::Class { &self.class_vars } else { &self.fields };
        variables.iter().map(|variable| variable.name.as_str())
    }
}

impl From<&ast::TypeParam> for TypeParam {
    fn from(param: &ast::TypeParam) -> Self {
        Self { name: param.name.text.clone(), bound: text(&param.bound) }
    }
}

impl From<&ast::Field> for Field {
    fn from(field: &ast::Field) -> Self {
        let annotation = field.annotation.as_ref().map(Type::from);
        let required = field.default.is_none() && annotation.as_ref().is_some_and(|written| !written.admits_nil());
        Self { name: field.name.text.clone(), annotation, required }
    }
}

impl From<&ast::Method> for Method {
    fn from(method: &ast::Method) -> Self {
        Self { modifiers: method.modifiers, signature: Signature::of(method.side, &method.signature) }
    }
}

impl Signature {
    pub fn of(side: Side, signature: &ast::Signature) -> Self {
        let returns = signature.returns.as_ref().map(Type::from);
        Self { side, selector: signature.selector.text.clone(), params: all(&signature.params), returns }
    }
}

impl From<&ast::Param> for Param {
    fn from(param: &ast::Param) -> Self {
        Self { name: param.name.text.clone(), annotation: param.annotation.as_ref().map(Type::from) }
    }
}

impl From<&ast::Protocol> for Protocol {
    fn from(protocol: &ast::Protocol) -> Self {
        Self {
            name: protocol.name.text.clone(),
            type_params: all(&protocol.type_params),
            extending: text(&protocol.extending),
            requirements: protocol.requirements.iter().map(|each| Signature::of(each.side, &each.signature)).collect(),
        }
    }
}

impl From<&ast::Alias> for Alias {
    fn from(alias: &ast::Alias) -> Self {
        Self { name: alias.name.text.clone(), internal: alias.internal, definition: (&alias.definition).into() }
    }
}

impl From<&ast::Type> for Type {
    fn from(written: &ast::Type) -> Self {
        match &written.kind {
            TypeKind::Named(name, arguments) => Self::Named(name.text.clone(), all(arguments)),
            TypeKind::ClassOf(name) => Self::ClassOf(name.text.clone()),
            TypeKind::Symbol(name) => Self::Symbol(name.clone()),
            TypeKind::Union(parts) => Self::Union(all(parts)),
            TypeKind::Intersection(parts) => Self::Intersection(all(parts)),
            TypeKind::Difference(parts) => Self::Difference(all(parts)),
        }
    }
}

impl Type {
    /// The classes, protocols, aliases and parameters that it mentions, from left to right.
    pub fn names(&self) -> Vec<&str> {
        let (name, parts) = match self {
            Self::Named(name, arguments) => (Some(name.as_str()), arguments),
            Self::ClassOf(name) => return vec![name],
            Self::Symbol(_) => return Vec::new(),
            Self::Union(parts) | Self::Intersection(parts) | Self::Difference(parts) => (None, parts),
        };
        name.into_iter().chain(parts.iter().flat_map(Self::names)).collect()
    }

    fn admits_nil(&self) -> bool {
        match self {
            Self::Named(name, _) => matches!(name.as_str(), "Nil" | "nil" | "UndefinedObject"),
            Self::Union(parts) => parts.iter().any(Self::admits_nil),
            Self::Intersection(parts) => parts.iter().all(Self::admits_nil),
            Self::Difference(parts) => parts[0].admits_nil() && !parts[1..].iter().any(Self::admits_nil),
            Self::ClassOf(_) | Self::Symbol(_) => false,
        }
    }
}

fn all<'a, Written, Declared: From<&'a Written>>(items: &'a [Written]) -> Vec<Declared> {
    items.iter().map(Declared::from).collect()
}

fn text(name: &Option<ast::Name>) -> Option<String> {
    name.as_ref().map(|name| name.text.clone())
}
