//! The types of fields and class variables, and which sends may assign them.

use std::rc::Rc;

use beamtalk_semantics::interface::{Class, Field};
use beamtalk_syntax::ast::{Expr, ExprKind, Literal, Side};
use rustc_hash::FxHashSet;

use crate::checker::{Checker, Memo, MethodId};
use crate::ty::{Cause, Member, Origin, Shape, Type};

/// A field with more writers is `Dynamic`, and a send that leads to more methods may assign any field.
const MAX_METHODS: usize = 64;

#[derive(Default)]
pub struct Fields<'a> {
    writers: Memo<MethodId<'a>, Rc<[MethodId<'a>]>>,
    written_by: Memo<MethodId<'a>, Option<Rc<[&'a str]>>>,
}

impl<'a> Checker<'a> {
    /// With the class that declares it.
    pub(crate) fn field(&self, class: &'a str, side: Side, name: &str) -> Option<(&'a Class, &'a Field)> {
        self.ancestry(class).iter().find_map(|owner| {
            let fields = if side == Side::Class { &owner.class_vars } else { &owner.fields };
            Some((*owner, fields.iter().find(|field| field.name == name)?))
        })
    }

    pub(crate) fn annotation_of(&self, owner: &'a Class, field: &'a Field) -> Option<Type<'a>> {
        Some(self.written(field.annotation.as_ref()?, self.scope(&owner.name, Origin::Field(&owner.name, &field.name))))
    }

    /// The annotation as it holds for this instance, or on the class side for its class.
    pub(crate) fn declared_field(&self, this: &Member<'a>, side: Side, name: &str) -> Option<Type<'a>> {
        let Shape::Instance(class) = this.shape else { return None };
        let (owner, field) = self.field(class, side, name)?;
        Some(self.substitute(&self.annotation_of(owner, field)?, &self.bindings(this, &owner.name)))
    }

    /// What a method finds in a field that it has not narrowed.
    pub(crate) fn held_field(&self, this: &Member<'a>, side: Side, name: &'a str) -> Type<'a> {
        let Shape::Instance(class) = this.shape else { return Type::unknown(Cause::Field) };
        match self.declared_field(this, side, name) {
            Some(declared) if side == Side::Instance && declared.has_firm_nil() && self.is_always_set(class, name) => {
                declared.with_loose_nil()
            }
            Some(declared) => declared,
            None => self.inferred_field(class, side, name),
        }
    }

    /// An actor's `initialize` gives it a value, and nothing takes that away while the actor lives.
    fn is_always_set(&self, class: &'a str, name: &'a str) -> bool {
        let sets = |owner: &&'a Class| {
            let body = self.inferred((&owner.name, Side::Instance, "initialize"));
            body.is_some_and(|body| body.assures.iter().flatten().any(|field| *field == name))
        };
        let keeps = |writer: &MethodId<'a>| {
            matches!(writer.2, "initialize" | "terminate:")
                || self.inferred(*writer).is_none_or(|body| body.writes.iter().all(|(field, _)| *field != name))
        };
        self.descends(class, "Actor")
            && self.ancestry(class).iter().any(sets)
            && self.field(class, Side::Instance, name).is_some_and(|(owner, _)| {
                self.writers((&owner.name, Side::Instance, name)).iter().take(MAX_METHODS).all(keeps)
            })
    }

    /// Without an annotation: the kind of its default, with all that is ever assigned to it.
    pub(crate) fn inferred_field(&self, class: &'a str, side: Side, name: &'a str) -> Type<'a> {
        let infer = || {
            let owner = self.field(class, side, name)?.0.name.as_str();
            let (source, syntax) = self.sources.class(owner)?;
            let default = syntax.fields.iter().find(|field| field.name.text == name)?.default.as_ref()?;
            let kind = self.kind_of_default(default)?;
            if side == Side::Instance && !self.descends(owner, "Actor") && matches!(kind, "Number" | "String") {
                return None;
            }
            let mut whole = Type::instance(kind).with_origin(Origin::Expression(source, default.span));
            let writers = self.writers((owner, side, name));
            for writer in (writers.len() <= MAX_METHODS).then_some(writers.iter())? {
                let writer = self.inferred(*writer)?;
                let assigned =
                    writer.writes.iter().filter(|(field, _)| *field == name).flat_map(|(_, value)| value.iter());
                let lasting =
                    |member: &Member<'a>| Member { is_self: false, is_update: false, ..self.bound_of(member).loose() };
                whole = whole.union(&assigned.map(lasting).collect());
            }
            Some(whole).filter(|whole| !whole.is_dynamic())
        };
        infer().unwrap_or_else(|| Type::unknown(Cause::Field))
    }

    fn kind_of_default(&self, default: &'a Expr) -> Option<&'a str> {
        match &default.unparenthesised().kind {
            ExprKind::Literal(Literal::Integer(_) | Literal::Float(_)) => Some("Number"),
            ExprKind::Literal(Literal::String(_)) | ExprKind::Interpolation(_) => Some("String"),
            ExprKind::List(..) => Some("List"),
            ExprKind::Array(_) => Some("Array"),
            ExprKind::Tuple(_) => Some("Tuple"),
            ExprKind::Dictionary(_) => Some("Dictionary"),
            ExprKind::Send(receiver, message) if message.selector.text == "new" => match &receiver.kind {
                ExprKind::ClassRef(class) if self.is_collection(&class.name.text) => Some(&class.name.text),
                _ => None,
            },
            _ => None,
        }
    }

    /// One of the library's, which never change.
    pub(crate) fn is_collection(&self, class: &'a str) -> bool {
        self.class(class).is_some_and(crate::classes::is_library)
            && (class == "Queue" || self.descends(class, "Collection"))
    }

    fn writers(&self, id @ (owner, side, name): MethodId<'a>) -> Rc<[MethodId<'a>]> {
        self.fields.writers.get(id, || {
            let descendants = self.descendants(owner);
            let classes = descendants.iter().map(|class| class.name.as_str()).chain([owner]);
            let methods = classes
                .flat_map(|class| self.written_selectors(class, side).into_iter().map(move |each| (class, side, each)));
            methods
                .filter(|id| self.conduct(*id).is_some_and(|it| it.writes.iter().any(|field| field == name)))
                .collect()
        })
    }

    /// The fields that a send to `self` may assign: itself, by further such sends, or in an override. `None` for any.
    pub(crate) fn written_by(&self, id @ (class, side, first): MethodId<'a>) -> Option<Rc<[&'a str]>> {
        self.fields.written_by.get(id, || {
            let family = [self.ancestry(class), self.descendants(class)].concat();
            let (mut pending, mut seen, mut fields) = (vec![first], FxHashSet::default(), Vec::new());
            while let Some(selector) = pending.pop() {
                if selector.starts_with("perform") || selector == "fieldAt:put:" || seen.len() == MAX_METHODS {
                    return None;
                } else if seen.insert(selector) {
                    for conduct in family.iter().filter_map(|owner| self.conduct((&owner.name, side, selector))) {
                        fields.extend(conduct.writes.iter().map(String::as_str));
                        pending.extend(conduct.self_sends.iter().map(String::as_str));
                    }
                }
            }
            Some(fields.into())
        })
    }

    /// The class that keeps a value of this type from working in another process.
    pub(crate) fn process_bound(&self, value: &Type<'a>, seen: &mut Vec<&'a str>) -> Option<&'a str> {
        let mut of_member = |member: &Member<'a>| {
            let Shape::Instance(name) = member.shape else { return None };
            let ancestry = self.ancestry(name);
            if name == "Port" || ancestry.iter().any(|class| class.handle_scope.as_deref() == Some("process")) {
                return Some(name);
            } else if !self.descends(name, "Value") {
                return None;
            }
            let mut parts = member.arguments.clone();
            if !seen.contains(&name) {
                seen.push(name);
                parts.extend(
                    ancestry
                        .iter()
                        .flat_map(|class| class.fields.iter().filter_map(|field| self.annotation_of(class, field))),
                );
            }
            parts.iter().find_map(|part| self.process_bound(part, seen))
        };
        value.iter().find_map(&mut of_member)
    }
}
