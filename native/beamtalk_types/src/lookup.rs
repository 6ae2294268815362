//! Which methods a send can reach, for one member of its receiver's type.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use beamtalk_semantics::interface::{Class, Field, Signature};
use beamtalk_semantics::selectors::{self, Treatment};
use beamtalk_semantics::summary;
use beamtalk_syntax::ast::Side;
use rustc_hash::FxHashMap;

use crate::checker::{Checker, Memo, MethodId};
use crate::classes::{PLAIN, ROOTS, is_library};
use crate::generics::Bindings;
use crate::ty::{Member, Origin, Shape, Type};
use crate::written::Scope;

/// With more methods than this in descendants, what a send answers is `Dynamic`.
const MAX_TARGETS: usize = 16;

/// The classes and protocols that have each selector.
type Owners<'a> = FxHashMap<Cow<'a, str>, Vec<(&'a str, Side)>>;

#[derive(Default)]
pub struct Lookups<'a> {
    defined: Memo<MethodId<'a>, Option<Rc<Callee<'a>>>>,
    inherited: Memo<MethodId<'a>, Option<Rc<Callee<'a>>>>,
    below: Memo<MethodId<'a>, Rc<Below<'a>>>,
    open: Memo<(&'a str, Side), bool>,
    owners: OnceCell<Owners<'a>>,
    implementors: Memo<&'a str, Option<Vec<Rc<Callee<'a>>>>>,
    near: Memo<&'a str, Option<String>>,
}

/// A method as its senders see it.
pub struct Callee<'a> {
    pub id: MethodId<'a>,
    pub sort: Sort<'a>,
    /// Each name and annotation.
    pub params: Vec<(&'a str, Option<Type<'a>>)>,
    pub returns: Option<Type<'a>>,
    pub is_library: bool,
    pub is_internal: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort<'a> {
    Written,
    /// It only sends `subclassResponsibility`, or else `notImplemented`.
    Stub {
        is_for_subclass: bool,
    },
    Getter(&'a str),
    /// A generated `with…:`.
    Copier,
    Constructor,
    Requirement,
}

/// Which of a member's values have a selector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    All,
    /// Only descendants do.
    Some,
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Found,
    Override,
    /// The member's own class has no such method.
    Descendant,
}

pub struct Target<'a> {
    pub callee: Rc<Callee<'a>>,
    pub route: Route,
    pub bindings: Bindings<'a>,
}

pub struct Reach<'a> {
    pub support: Support,
    pub targets: Vec<Target<'a>>,
    /// It may also reach a method that is not among the targets.
    pub is_open: bool,
}

/// What the descendants of a class do about a selector.
struct Below<'a> {
    callees: Vec<Rc<Callee<'a>>>,
    is_open: bool,
    /// The class is abstract, and all its concrete descendants have it.
    is_everywhere: bool,
}

impl Reach<'_> {
    fn open(support: Support) -> Self {
        Self { support, targets: Vec::new(), is_open: true }
    }
}

pub fn copier(field: &str) -> String {
    let mut letters = field.chars();
    format!("with{}{}:", letters.next().unwrap_or_default().to_ascii_uppercase(), letters.as_str())
}

fn constructor(class: &Class) -> String {
    let keywords: Vec<String> = class.fields.iter().map(|field| format!("{}:", field.name)).collect();
    beamtalk_syntax::keyword_selector(&keywords).unwrap_or_default()
}

impl<'a> Checker<'a> {
    pub(crate) fn reach(&self, member: &Member<'a>, selector: &'a str) -> Reach<'a> {
        let required = |protocol: &&'a str| self.requirement(member, protocol, selector);
        let own = if let Shape::Protocol(own) = member.shape { Some(own) } else { None };
        if let Some(target) = own.iter().chain(&member.protocols).find_map(required) {
            return Reach { support: Support::All, targets: vec![target], is_open: false };
        }
        match member.shape {
            Shape::Dynamic => Reach::open(Support::All),
            Shape::Variable(..) => self.reach(&self.bound_of(member), selector),
            Shape::Symbol(_) => self.reach_from("Symbol", Side::Instance, member, selector),
            Shape::Protocol(_) => {
                self.reach_from("Object", Side::Instance, &Member { is_exact: true, ..member.clone() }, selector)
            }
            Shape::Instance(class) => self.reach_from(class, Side::Instance, member, selector),
            Shape::Class(class) => self.reach_from(class, Side::Class, member, selector),
        }
    }

    /// The lookup starts at `class`, and only if that is the member's own may it end below.
    pub(crate) fn reach_from(&self, class: &'a str, side: Side, member: &Member<'a>, selector: &'a str) -> Reach<'a> {
        let found = self.inherited((class, side, selector));
        let is_own = matches!(member.shape, Shape::Instance(own) | Shape::Class(own) if own == class);
        let looks_below = is_own && !member.is_exact && !self.subclasses(class).is_empty();
        let target = |callee: &Rc<Callee<'a>>, route| self.target(member, callee, route);
        let below = |route| {
            let below = self.below((class, side, selector));
            let known = below.callees.iter().filter(|_| below.callees.len() <= MAX_TARGETS);
            (known.map(|callee| target(callee, route)).collect::<Vec<_>>(), below)
        };
        if let Some(callee) = found {
            let mut reach =
                Reach { support: Support::All, targets: vec![target(&callee, Route::Found)], is_open: false };
            // The library's word is taken for what every object has, and for a collection's elements.
            let is_settled = callee.is_library && (ROOTS.contains(&callee.id.0) || !member.arguments.is_empty());
            if looks_below && !is_settled {
                let (overrides, below) = below(Route::Override);
                reach.is_open = overrides.len() < below.callees.len() && callee.returns.is_none();
                reach.targets.extend(overrides);
            }
            // An ancestor that is not known may override what the roots have.
            return if self.is_whole(class) || !callee.is_library { reach } else { Reach::open(Support::All) };
        }
        let is_ordering =
            selectors::lookup(selector).is_some_and(|row| matches!(row.treatment, Treatment::Ordering(_)));
        let is_ordered_as_term = is_ordering && PLAIN.contains(&class) && !(member.is_nil() && member.is_firm);
        let is_any_class = side == Side::Instance && matches!(class, "Class" | "Behaviour");
        if is_ordered_as_term || is_any_class || self.is_open(class, side) {
            return Reach::open(Support::All);
        } else if member.may_be_tagged
            && self.is_known_to(selector, |owner| !is_library(owner) || owner.name == "Result")
        {
            return Reach::open(Support::Some);
        } else if !looks_below {
            let is_for_others =
                is_own && !member.is_exact && self.class(class).is_some_and(|it| it.modifiers.is_abstract);
            return Reach {
                is_open: is_for_others,
                ..Reach::open(if is_for_others { Support::All } else { Support::None })
            };
        } else if matches!(class, "Object" | "ProtoObject") {
            return Reach::open(Support::Some);
        }
        let (targets, below) = below(Route::Descendant);
        let support = match below.is_open || !below.callees.is_empty() {
            _ if below.is_everywhere => Support::All,
            true => Support::Some,
            false => Support::None,
        };
        Reach { support, is_open: below.is_open || targets.is_empty() && support != Support::None, targets }
    }

    fn target(&self, member: &Member<'a>, callee: &Rc<Callee<'a>>, route: Route) -> Target<'a> {
        let (owner, side, _) = callee.id;
        let class = match member.shape {
            _ if route != Route::Found => Some(owner),
            Shape::Class(class) if side == Side::Class => Some(class),
            _ => None,
        };
        let this = match class {
            Some(class) => Member { is_exact: member.is_exact, is_self: member.is_self, ..Member::instance(class) },
            None if matches!(member.shape, Shape::Protocol(_)) => Member { is_exact: false, ..member.clone() },
            None => member.clone(),
        };
        let bindings = if side == Side::Class { Bindings::new(this, &[], &[]) } else { self.bindings(&this, owner) };
        Target { callee: callee.clone(), route, bindings }
    }

    fn requirement(&self, member: &Member<'a>, name: &'a str, selector: &'a str) -> Option<Target<'a>> {
        let is_it = |each: &&Signature| each.side == Side::Instance && each.selector == selector;
        let (protocol, signature) = self.requirements(name).into_iter().find(|(_, each)| is_it(each))?;
        let id = (protocol.name.as_str(), Side::Instance, selector);
        let scope = Scope { class: Some(id.0), params: &protocol.type_params, ..Scope::default() };
        let callee = Rc::new(Callee { sort: Sort::Requirement, ..self.callee(id, signature, scope) });
        let arguments = if member.shape == Shape::Protocol(id.0) { &member.arguments[..] } else { &[] };
        Some(Target { callee, route: Route::Found, bindings: Bindings::new(member.clone(), scope.params, arguments) })
    }

    /// What the lookup finds from this class upwards. A class object is also an instance of `Class`.
    pub(crate) fn inherited(&self, id @ (class, side, selector): MethodId<'a>) -> Option<Rc<Callee<'a>>> {
        self.lookups.inherited.get(id, || {
            let own = self.ancestry(class).iter().find_map(|owner| self.defined((&owner.name, side, selector)));
            own.or_else(|| (side == Side::Class).then(|| self.inherited(("Class", Side::Instance, selector)))?)
        })
    }

    pub(crate) fn defined(&self, id: MethodId<'a>) -> Option<Rc<Callee<'a>>> {
        self.lookups.defined.get(id, || {
            let Some(method) = self.interface(id) else { return self.generated(id).map(Rc::new) };
            let mut scope = self.scope(id.0, Origin::Nowhere);
            // A program's extension of a library class is no part of the library.
            scope.is_library &=
                self.sources.of_method(id.0, id.1, id.2).is_none_or(|source| source.options.is_library());
            let callee = self.callee(id, &method.signature, scope);
            Some(Rc::new(Callee { sort: self.sort(id), is_internal: method.modifiers.internal, ..callee }))
        })
    }

    fn sort(&self, id: MethodId<'a>) -> Sort<'a> {
        let Some([only]) = self.conduct(id).map(|conduct| &conduct.self_sends[..]) else { return Sort::Written };
        let is_stub = matches!(only.as_str(), "subclassResponsibility" | "notImplemented")
            && self.syntax(id).is_none_or(|(_, method)| summary::is_self_send(method, only));
        if is_stub { Sort::Stub { is_for_subclass: only == "subclassResponsibility" } } else { Sort::Written }
    }

    fn callee(&self, id: MethodId<'a>, signature: &'a Signature, scope: Scope<'a>) -> Callee<'a> {
        let read = |annotation: &'a Option<_>, place| {
            let scope = Scope { origin: Origin::Signature(id.0, id.1, id.2, place), ..scope };
            annotation.as_ref().map(|annotation| self.written(annotation, scope))
        };
        let params =
            signature.params.iter().enumerate().map(|(place, each)| (&*each.name, read(&each.annotation, Some(place))));
        let returns = read(&signature.returns, None);
        Callee {
            id,
            sort: Sort::Written,
            params: params.collect(),
            returns,
            is_library: scope.is_library,
            is_internal: false,
        }
    }

    fn with_generated_methods(&self, name: &'a str) -> Option<&'a Class> {
        self.class(name).filter(|class| !class.fields.is_empty() && !self.descends(name, "Actor"))
    }

    fn generated(&self, id @ (name, side, selector): MethodId<'a>) -> Option<Callee<'a>> {
        let class = self.with_generated_methods(name)?;
        let param = |field: &'a Field| (field.name.as_str(), self.annotation_of(class, field));
        let (sort, params, returns) = if side == Side::Class {
            (constructor(class) == selector).then_some(())?;
            let made = Member { is_self: false, is_exact: true, ..self.own_instance(name) };
            (Sort::Constructor, class.fields.iter().map(param).collect(), Some(made.into()))
        } else if let Some(field) = class.fields.iter().find(|field| field.name == selector) {
            (Sort::Getter(&field.name), Vec::new(), self.annotation_of(class, field))
        } else {
            let field =
                class.fields.iter().find(|field| selector.starts_with("with") && copier(&field.name) == selector)?;
            let copy = Member { is_self: class.type_params.is_empty(), ..self.own_instance(name) };
            (Sort::Copier, vec![param(field)], Some(copy.into()))
        };
        Some(Callee { id, sort, params, returns, is_library: is_library(class), is_internal: false })
    }

    fn below(&self, id @ (class, side, selector): MethodId<'a>) -> Rc<Below<'a>> {
        self.lookups.below.get(id, || {
            let descendants = self.descendants(class);
            let has_it = |each: &'a Class| {
                self.is_open(&each.name, side) || self.inherited((&each.name, side, selector)).is_some()
            };
            let mut concrete = descendants.iter().filter(|each| !each.modifiers.is_abstract);
            Rc::new(Below {
                callees: descendants.iter().filter_map(|each| self.defined((&each.name, side, selector))).collect(),
                is_open: descendants.iter().any(|each| self.is_open(&each.name, side)),
                is_everywhere: self.class(class).is_some_and(|it| it.modifiers.is_abstract)
                    && concrete.all(|each| has_it(each)),
            })
        })
    }

    /// Whether it has every selector.
    pub(crate) fn is_open(&self, name: &'a str, side: Side) -> bool {
        self.lookups.open.get((name, side), || {
            let opens = |class: &&'a Class| {
                class.name != "ProtoObject" && self.interface((&class.name, side, "doesNotUnderstand:args:")).is_some()
                    || self.sources.class(&class.name).is_some_and(|(source, _)| source.has_syntax_errors)
            };
            !self.is_whole(name) || self.ancestry(name).iter().any(opens)
        })
    }

    /// All that a value of the type is known to understand, sorted.
    pub fn selectors(&self, of: &Type<'a>) -> Vec<String> {
        let mut all = Vec::new();
        for member in of.iter().map(|member| self.bound_of(member)) {
            let (places, protocol) = match member.shape {
                Shape::Instance(class) => (vec![(class, Side::Instance)], None),
                Shape::Symbol(_) => (vec![("Symbol", Side::Instance)], None),
                Shape::Class(class) => (vec![(class, Side::Class), ("Class", Side::Instance)], None),
                Shape::Protocol(protocol) => (vec![("Object", Side::Instance)], Some(protocol)),
                Shape::Dynamic | Shape::Variable(..) => continue,
            };
            for (class, side) in places {
                all.extend(
                    self.ancestry(class).iter().flat_map(|owner| self.own_selectors(owner, side)).map(Cow::into_owned),
                );
            }
            let required = protocol.iter().chain(&member.protocols).flat_map(|protocol| self.requirements(protocol));
            all.extend(required.filter(|(_, each)| each.side == Side::Instance).map(|(_, each)| each.selector.clone()));
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    fn own_selectors(&self, class: &'a Class, side: Side) -> Vec<Cow<'a, str>> {
        let generated = self.with_generated_methods(&class.name).into_iter().flat_map(|class| match side {
            Side::Class => vec![constructor(class)],
            Side::Instance => class.fields.iter().flat_map(|field| [field.name.clone(), copier(&field.name)]).collect(),
        });
        let written = self.world.methods(&class.name).filter(|method| method.signature.side == side);
        written.map(|method| Cow::from(&method.signature.selector)).chain(generated.map(Cow::from)).collect()
    }

    fn owners(&self) -> &Owners<'a> {
        self.lookups.owners.get_or_init(|| {
            let mut all = Owners::default();
            for (class, side) in self.world.classes().flat_map(|it| [(it, Side::Instance), (it, Side::Class)]) {
                self.own_selectors(class, side)
                    .into_iter()
                    .for_each(|each| all.entry(each).or_default().push((&class.name, side)));
            }
            for protocol in self.world.protocols() {
                for each in &protocol.requirements {
                    all.entry(Cow::from(&each.selector)).or_default().push((&protocol.name, each.side));
                }
            }
            all
        })
    }

    /// Whether a protocol lists it, or a class that passes the test defines it.
    pub(crate) fn is_known_to(&self, selector: &str, test: impl Fn(&'a Class) -> bool) -> bool {
        self.owners().get(selector).into_iter().flatten().any(|(owner, _)| self.class(owner).is_none_or(&test))
    }

    /// Every method with this selector. `None` if they are many, or a protocol invites others.
    pub(crate) fn implementors(&self, selector: &'a str) -> Option<Vec<Rc<Callee<'a>>>> {
        self.lookups.implementors.get(selector, || {
            let defined = |(owner, side): &(&'a str, Side)| self.defined((owner, *side, selector));
            let owners = self.owners().get(selector).filter(|owners| owners.len() <= MAX_TARGETS)?;
            let mut all = owners.iter().map(defined).collect::<Option<Vec<_>>>()?;
            all.sort_by_key(|callee| (callee.id.1 == Side::Class, callee.is_library, callee.id.0));
            Some(all)
        })
    }

    /// These answer most questions about a selector, and are found without listing all that are known.
    pub(crate) fn common_methods(&self, selector: &'a str) -> impl Iterator<Item = Rc<Callee<'a>>> {
        let common = ["List", "String", "Integer", "Dictionary"];
        common.into_iter().filter_map(move |class| self.inherited((class, Side::Instance, selector)))
    }

    /// The known selector that is one edit away from one that nobody has or mentions, or has one more keyword.
    pub(crate) fn near_miss(&self, selector: &'a str) -> Option<String> {
        self.lookups.near.get(selector, || {
            if selector.len() < 4
                || self.common_methods(selector).next().is_some()
                || self.owners().contains_key(selector)
            {
                return None;
            }
            let arity = selector.matches(':').count();
            let is_near = |each: &&str| {
                each.len().abs_diff(selector.len()) <= 1
                    && (each.as_bytes().first() == selector.as_bytes().first()
                        || each.as_bytes().last() == selector.as_bytes().last())
                    && each.matches(':').count() == arity
                    && strsim::osa_distance(each, selector) == 1
            };
            // The rest of the library has so many short keywords that a client's selector would often start one.
            let is_longer = |each: &&str| {
                arity > 0
                    && each.strip_prefix(selector).is_some_and(|rest| rest.matches(':').count() == 1)
                    && self.is_known_to(each, |owner| !is_library(owner) || self.is_collection(&owner.name))
            };
            let known = || self.owners().keys().map(Cow::as_ref);
            let near = known().filter(is_near).min().or_else(|| known().filter(is_longer).min())?;
            (!self.sources.have_symbol(selector)).then(|| near.into())
        })
    }
}
