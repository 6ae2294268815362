//! A type is a union of members. Each is firm, if an annotation gave it, or loose, if it was inferred.

use std::rc::Rc;

use beamtalk_syntax::ast::{Side, Span};

use crate::Source;

pub const NIL: &str = "UndefinedObject";

/// Past these an inferred union, or an argument, is `Dynamic`.
const MAX_LOOSE_MEMBERS: usize = 24;
const MAX_NESTING: usize = 4;

/// With no members it is `Never`.
#[derive(Clone, Default)]
pub struct Type<'a>(Rc<[Member<'a>]>);

/// Names are run-time names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Shape<'a> {
    #[default]
    Dynamic,
    /// Also `nil`, `true` and `false`, by their classes.
    Instance(&'a str),
    Symbol(&'a str),
    /// The class object.
    Class(&'a str),
    Protocol(&'a str),
    /// A type parameter, and its bound.
    Variable(&'a str, Option<&'a str>),
}

#[derive(Clone, PartialEq, Default)]
pub struct Member<'a> {
    pub shape: Shape<'a>,
    /// Empty if they are not known.
    pub arguments: Vec<Type<'a>>,
    pub is_firm: bool,
    /// No descendant is possible.
    pub is_exact: bool,
    /// What `&` added and what `\` took away.
    pub(crate) protocols: Vec<&'a str>,
    pub(crate) except: Vec<Shape<'a>>,
    /// Its arguments were inferred, so they accept anything and grow.
    pub(crate) widens: bool,
    /// It stands for the receiver's type, or on a class object for its class.
    pub(crate) is_self: bool,
    /// It is a changed copy of `self`.
    pub(crate) is_update: bool,
    /// It is a `map()` from Erlang, which may be an object.
    pub(crate) may_be_tagged: bool,
    pub(crate) note: Note<'a>,
}

/// What only messages use. It makes no difference between types.
#[derive(Clone, Copy, Default)]
pub(crate) struct Note<'a> {
    pub origin: Origin<'a>,
    /// With the number of its members.
    pub alias: Option<(&'a str, usize)>,
}

impl PartialEq for Note<'_> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Origin<'a> {
    #[default]
    Nowhere,
    Expression(&'a Source, Span),
    Annotation(&'a Source, Span),
    /// The annotation of a method's parameter, or with `None` of its result.
    Signature(&'a str, Side, &'a str, Option<usize>),
    Field(&'a str, &'a str),
    Spec(&'a str, &'a str),
    Unknown(Cause),
}

/// Why a value is `Dynamic`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Parameter,
    Field,
    Result,
    Receiver,
    Erlang,
}

impl<'a> Member<'a> {
    pub(crate) fn of(shape: Shape<'a>) -> Self {
        Self { shape, ..Self::default() }
    }

    pub(crate) fn instance(class: &'a str) -> Self {
        Self::of(Shape::Instance(class))
    }

    pub(crate) fn exactly(shape: Shape<'a>) -> Self {
        Self { is_exact: true, ..Self::of(shape) }
    }

    /// Of the literal with this name, which may be `nil`, `true` or `false`.
    pub(crate) fn atom(name: &'a str) -> Self {
        Self::exactly(match name {
            "nil" => Shape::Instance(NIL),
            "true" => Shape::Instance("True"),
            "false" => Shape::Instance("False"),
            _ => Shape::Symbol(name),
        })
    }

    pub(crate) fn holding(class: &'a str, arguments: impl IntoIterator<Item = Type<'a>>) -> Self {
        let arguments = arguments.into_iter().map(|argument| argument.cut(MAX_NESTING)).collect();
        Self { arguments, widens: true, ..Self::exactly(Shape::Instance(class)) }
    }

    pub(crate) fn is(&self, class: &str) -> bool {
        matches!(self.shape, Shape::Instance(own) if own == class)
    }

    pub fn is_nil(&self) -> bool {
        self.is(NIL)
    }

    pub(crate) fn is_dynamic(&self) -> bool {
        matches!(self.shape, Shape::Dynamic | Shape::Variable(_, None))
    }

    pub(crate) fn is_singleton(&self) -> bool {
        matches!(self.shape, Shape::Symbol(_) | Shape::Instance(NIL | "True" | "False"))
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Instance("Integer" | "Float" | "Number"))
    }

    pub(crate) fn loose(self) -> Self {
        Self { is_firm: false, ..self }
    }

    /// Blocks and tuples of different sizes stay apart.
    fn merges_with(&self, other: &Self) -> bool {
        let is_sized = matches!(self.shape, Shape::Instance("Block" | "Tuple"));
        self.shape == other.shape && (!is_sized || self.arguments.len() == other.arguments.len())
    }

    fn merge(&mut self, other: &Self) {
        if self.arguments.len() == other.arguments.len() {
            self.arguments.iter_mut().zip(&other.arguments).for_each(|(own, more)| *own = own.union(more));
        } else {
            self.arguments.clear();
        }
        if other.is_firm && !self.is_firm {
            self.note = other.note;
        }
        let are_own = (self.is_self || self.is_update) && (other.is_self || other.is_update);
        self.is_update = are_own && (self.is_update || other.is_update);
        self.is_self &= other.is_self;
        self.is_firm |= other.is_firm;
        self.is_exact &= other.is_exact;
        self.widens |= other.widens;
        self.may_be_tagged |= other.may_be_tagged;
        self.protocols.retain(|protocol| other.protocols.contains(protocol));
        self.except.retain(|shape| other.except.contains(shape));
    }
}

impl<'a> From<Member<'a>> for Type<'a> {
    fn from(member: Member<'a>) -> Self {
        Self(Rc::new([member]))
    }
}

/// The union. `Dynamic` absorbs all but a firm `Nil`.
impl<'a> FromIterator<Member<'a>> for Type<'a> {
    fn from_iter<All: IntoIterator<Item = Member<'a>>>(all: All) -> Self {
        let mut members: Vec<Member> = Vec::new();
        let mut loose = 0;
        for member in all {
            match members.iter_mut().find(|known| known.merges_with(&member)) {
                Some(known) => known.merge(&member),
                None if loose == MAX_LOOSE_MEMBERS && !member.is_firm => {
                    members.retain(|known| known.is_nil() && known.is_firm);
                    members.push(Member::default());
                    loose = 0;
                }
                None => {
                    loose += usize::from(!member.is_firm);
                    members.push(member);
                }
            }
        }
        if members.iter().any(|member| member.shape == Shape::Dynamic) {
            members.retain(|member| member.shape == Shape::Dynamic || member.is_nil() && member.is_firm);
        }
        Self(members.into())
    }
}

impl<'a> FromIterator<Type<'a>> for Type<'a> {
    fn from_iter<All: IntoIterator<Item = Type<'a>>>(all: All) -> Self {
        all.into_iter().reduce(|whole, part| whole.union(&part)).unwrap_or_default()
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0.len() == other.0.len() && self.iter().all(|own| other.0.contains(own))
    }
}

impl<'a> Type<'a> {
    pub(crate) fn never() -> Self {
        Self::default()
    }

    pub(crate) fn dynamic() -> Self {
        Member::default().into()
    }

    pub(crate) fn unknown(cause: Cause) -> Self {
        Member { note: Note { origin: Origin::Unknown(cause), alias: None }, ..Member::default() }.into()
    }

    pub(crate) fn instance(class: &'a str) -> Self {
        Member::instance(class).into()
    }

    pub(crate) fn nil() -> Self {
        Member::atom("nil").into()
    }

    pub(crate) fn boolean() -> Self {
        Self(["True", "False"].map(|class| Member { is_firm: true, ..Member::instance(class) }).into())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Member<'a>> {
        self.0.iter()
    }

    pub fn is_never(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_dynamic(&self) -> bool {
        self.iter().any(|member| member.shape == Shape::Dynamic)
    }

    pub fn cause(&self) -> Option<Cause> {
        let dynamic = self.iter().find(|member| member.shape == Shape::Dynamic)?;
        Some(if let Origin::Unknown(cause) = dynamic.note.origin { cause } else { Cause::Result })
    }

    pub(crate) fn only(&self) -> Option<&Member<'a>> {
        if let [only] = &*self.0 { Some(only) } else { None }
    }

    /// It is not `Never`, and each member passes.
    pub(crate) fn is_all(&self, test: impl Fn(&Member<'a>) -> bool) -> bool {
        !self.is_never() && self.iter().all(test)
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        if other.is_never() || self == other {
            self.clone()
        } else if self.is_never() {
            other.clone()
        } else {
            self.iter().chain(other.iter()).cloned().collect()
        }
    }

    pub(crate) fn map(&self, change: impl FnMut(Member<'a>) -> Member<'a>) -> Self {
        self.iter().cloned().map(change).collect()
    }

    pub(crate) fn filter(&self, mut keep: impl FnMut(&Member<'a>) -> bool) -> Self {
        Self(self.iter().filter(|member| keep(member)).cloned().collect())
    }

    pub(crate) fn loose(&self) -> Self {
        self.map(Member::loose)
    }

    pub(crate) fn has_firm_nil(&self) -> bool {
        self.iter().any(|member| member.is_nil() && member.is_firm)
    }

    pub(crate) fn with_loose_nil(&self) -> Self {
        self.map(|member| if member.is_nil() { member.loose() } else { member })
    }

    /// Its Results as they are when they hold an error, or else a value.
    pub(crate) fn with_outcome(&self, is_error: bool) -> Self {
        self.map(|mut member| {
            if member.is("Result") && member.arguments.len() == 2 {
                member.arguments[usize::from(!is_error)] = Self::never();
            }
            member
        })
    }

    pub(crate) fn without_nil(&self) -> Self {
        self.filter(|member| !member.is_nil())
    }

    pub(crate) fn with_origin(&self, origin: Origin<'a>) -> Self {
        self.map(|member| Member { note: Note { origin, ..member.note }, ..member })
    }

    /// With no arguments deeper than `depth`.
    pub(crate) fn cut(&self, depth: usize) -> Self {
        if self.iter().all(|member| member.arguments.is_empty()) {
            return self.clone();
        }
        self.map(|member| {
            let kept = member.arguments.iter().filter(|_| depth > 0);
            Member { arguments: kept.map(|argument| argument.cut(depth - 1)).collect(), ..member }
        })
    }
}
