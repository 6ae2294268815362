//! What an annotation means.

use beamtalk_semantics::interface::{self, TypeParam};

use crate::checker::Checker;
use crate::ty::{Member, NIL, Note, Origin, Shape, Type};

/// So many aliases are followed for one annotation. They may form a cycle, or double at each step.
const MAX_ALIASES: usize = 200;

/// Where an annotation stands.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub class: Option<&'a str>,
    pub params: &'a [TypeParam],
    /// The library hands out a class with descendants loosely: its caller may know which it gets.
    pub is_library: bool,
    pub origin: Origin<'a>,
}

impl<'a> Checker<'a> {
    pub(crate) fn scope(&self, class: &'a str, origin: Origin<'a>) -> Scope<'a> {
        let known = self.class(class);
        let params = known.map_or(&[][..], |known| &known.type_params);
        Scope { class: Some(class), params, is_library: known.is_some_and(crate::classes::is_library), origin }
    }

    pub(crate) fn written(&self, annotation: &'a interface::Type, scope: Scope<'a>) -> Type<'a> {
        Reader { checker: self, scope, aliases: 0 }.read(annotation)
    }

    pub(crate) fn annotated(&self, annotation: &'a beamtalk_syntax::ast::Type, scope: Scope<'a>) -> Type<'a> {
        Reader { checker: self, scope, aliases: 0 }.read(annotation)
    }

    /// The type that a bare name stands for.
    pub(crate) fn named(&self, name: &'a str, scope: Scope<'a>) -> Type<'a> {
        Reader { checker: self, scope, aliases: 0 }.named(name, Vec::new())
    }

    /// The type of `self` in an instance method.
    pub(crate) fn own_instance(&self, class: &'a str) -> Member<'a> {
        let params = self.class(class).into_iter().flat_map(|class| &class.type_params);
        let arguments = params.map(|param| Member::of(Shape::Variable(&param.name, param.bound.as_deref())).into());
        Member { arguments: arguments.collect(), is_self: true, ..Member::instance(class) }
    }
}

/// One level of an annotation, which is in a syntax tree or in an interface.
enum Form<'a, Part> {
    Named(&'a str, &'a [Part]),
    ClassOf(&'a str),
    Symbol(&'a str),
    Union(&'a [Part]),
    Intersection(&'a [Part]),
    Difference(&'a [Part]),
}

trait Annotation: Sized {
    fn form(&self) -> Form<'_, Self>;
}

impl Annotation for interface::Type {
    fn form(&self) -> Form<'_, Self> {
        match self {
            Self::Named(name, arguments) => Form::Named(name, arguments),
            Self::ClassOf(name) => Form::ClassOf(name),
            Self::Symbol(name) => Form::Symbol(name),
            Self::Union(parts) => Form::Union(parts),
            Self::Intersection(parts) => Form::Intersection(parts),
            Self::Difference(parts) => Form::Difference(parts),
        }
    }
}

impl Annotation for beamtalk_syntax::ast::Type {
    fn form(&self) -> Form<'_, Self> {
        use beamtalk_syntax::ast::TypeKind;
        match &self.kind {
            TypeKind::Named(name, arguments) => Form::Named(&name.text, arguments),
            TypeKind::ClassOf(name) => Form::ClassOf(&name.text),
            TypeKind::Symbol(name) => Form::Symbol(name),
            TypeKind::Union(parts) => Form::Union(parts),
            TypeKind::Intersection(parts) => Form::Intersection(parts),
            TypeKind::Difference(parts) => Form::Difference(parts),
        }
    }
}

struct Reader<'a, 'c> {
    checker: &'c Checker<'a>,
    scope: Scope<'a>,
    aliases: usize,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, annotation: &'a impl Annotation) -> Type<'a> {
        let checker = self.checker;
        let mut all = |parts: &'a [_]| parts.iter().map(|part| self.read(part)).collect::<Vec<_>>().into_iter();
        match annotation.form() {
            Form::Named(name, arguments) => {
                let arguments = all(arguments).collect();
                self.named(name, arguments)
            }
            Form::Union(parts) => all(parts).collect(),
            Form::Intersection(parts) => all(parts).reduce(|a, b| checker.intersect(&a, &b)).unwrap_or_default(),
            Form::Difference(parts) => all(parts).reduce(|a, b| checker.subtract(&a, &b)).unwrap_or_default(),
            Form::Symbol(name) => self.firm(Member::atom(name)),
            Form::ClassOf("Self") => match self.scope.class {
                Some(class) => Member { is_self: true, ..Member::of(Shape::Class(class)) }.into(),
                None => Type::dynamic(),
            },
            Form::ClassOf(name) if checker.class(name).is_some() => self.firm(Member::of(Shape::Class(name))),
            Form::ClassOf(_) => Type::dynamic(),
        }
    }

    fn named(&mut self, name: &'a str, arguments: Vec<Type<'a>>) -> Type<'a> {
        let checker = self.checker;
        if let Some(param) = self.scope.params.iter().find(|param| param.name == name) {
            return self.firm(Member::of(Shape::Variable(name, param.bound.as_deref())));
        }
        match name {
            "Never" => Type::never(),
            "Dynamic" => Type::dynamic(),
            "Nil" | "nil" => self.firm(Member::instance(NIL)),
            "true" | "false" => self.firm(Member::atom(name)),
            "Boolean" => Type::boolean().with_origin(self.scope.origin),
            "Character" => self.firm(Member::instance("Integer")),
            "Self" => self.scope.class.map_or_else(Type::dynamic, |class| checker.own_instance(class).into()),
            _ if let Some(class) = checker.class(name) => {
                let is_counted = matches!(name, "Block" | "Tuple") || arguments.len() == class.type_params.len();
                // A list that the library makes, as `lines` does, is the program's to add anything to.
                let widens = self.scope.is_library
                    && name == "List"
                    && matches!(self.scope.origin, Origin::Signature(.., None))
                    && arguments.iter().all(|each| each.is_all(|it| matches!(it.shape, Shape::Instance(_))));
                self.firm(Member {
                    widens,
                    arguments: if is_counted { arguments } else { Vec::new() },
                    ..Member::instance(name)
                })
            }
            _ if name.len() == 1 => self.firm(Member::of(Shape::Variable(name, None))),
            _ if checker.protocol(name).is_some() => {
                self.firm(Member { arguments, ..Member::of(Shape::Protocol(name)) })
            }
            _ if let Some(alias) = checker.alias(name).filter(|_| self.aliases < MAX_ALIASES) => {
                self.aliases += 1;
                let meaning = self.read(&alias.definition);
                let alias = Some((name, meaning.iter().len()));
                meaning.map(|member| Member { note: Note { alias, ..member.note }, ..member })
            }
            _ => Type::dynamic(),
        }
    }

    fn firm(&self, member: Member<'a>) -> Type<'a> {
        let is_wide = self.scope.is_library
            && match member.shape {
                Shape::Instance(class) | Shape::Class(class) => !self.checker.subclasses(class).is_empty(),
                _ => false,
            };
        Member { is_firm: !is_wide, note: Note { origin: self.scope.origin, alias: None }, ..member }.into()
    }
}
