//! Erlang's specs as types.

use rustc_hash::FxHashMap;

use crate::checker::Checker;
use crate::classes::PLAIN;
use crate::ty::{Cause, Member, Shape, Type};

/// By module, function and arity.
pub type Specs = FxHashMap<(String, String, usize), Vec<Clause>>;

#[derive(Debug, Clone)]
pub struct Clause {
    pub parameters: Vec<Term>,
    pub result: Term,
}

/// An Erlang type, with its names expanded.
#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Any,
    Atom(Option<String>),
    Integer,
    Float,
    Binary,
    Pid,
    Port,
    Reference,
    /// Text in a list, which crosses as a String.
    Text,
    List(Box<Term>),
    Tuple(Option<Vec<Term>>),
    /// With the class that its tag names.
    Map(Option<String>),
    Function(Option<usize>),
    Union(Vec<Term>),
}

fn any_of<'a>(classes: &[&'a str]) -> Type<'a> {
    classes.iter().copied().map(Member::instance).collect()
}

fn block<'a>(arity: Option<usize>) -> Type<'a> {
    Member::holding("Block", vec![Type::dynamic(); arity.map_or(0, |arity| arity + 1)]).into()
}

fn result(value: Type) -> Type {
    Member::holding("Result", [value, Type::unknown(Cause::Erlang)]).into()
}

impl Term {
    fn may_be(&self, test: &impl Fn(&Term) -> bool) -> bool {
        match self {
            Self::Union(terms) => terms.iter().any(|term| term.may_be(test)),
            _ => *self == Self::Any || test(self),
        }
    }
}

impl<'a> Checker<'a> {
    /// At the top of a result, `ok` and `error` make a Result.
    pub(crate) fn erlang_result(&self, term: &'a Term) -> Type<'a> {
        let is = |term: &Term, name: &str| matches!(term, Term::Atom(Some(atom)) if atom == name);
        let may_be_tag =
            |term: &Term| term.may_be(&|tag| is(tag, "ok") || is(tag, "error") || *tag == Term::Atom(None));
        match term {
            Term::Union(terms) => terms.iter().map(|term| self.erlang_result(term)).collect(),
            _ if is(term, "ok") => result(Type::nil()),
            _ if is(term, "error") => result(Type::never()),
            Term::Tuple(Some(parts)) => match &parts[..] {
                [tag, value] if is(tag, "ok") => result(self.erlang_value(value)),
                [tag, _] if is(tag, "error") => result(Type::never()),
                [tag, _] if may_be_tag(tag) => self.erlang_value(term).union(&result(Type::dynamic())),
                _ => self.erlang_value(term),
            },
            Term::Tuple(None) | Term::Atom(None) => self.erlang_value(term).union(&result(Type::dynamic())),
            _ => self.erlang_value(term),
        }
    }

    fn erlang_value(&self, term: &'a Term) -> Type<'a> {
        match term {
            Term::Any => Type::unknown(Cause::Erlang),
            Term::Atom(Some(name)) => Member::atom(name).into(),
            Term::Atom(None) => any_of(&["Symbol", "True", "False", "UndefinedObject"]),
            Term::Integer => Type::instance("Integer"),
            Term::Float => Type::instance("Float"),
            Term::Binary => Type::instance("Binary"),
            Term::Pid => Type::instance("Pid"),
            Term::Port => Type::instance("Port"),
            Term::Reference => Type::instance("Reference"),
            Term::Text => Type::instance("String"),
            Term::List(element) => Member::holding("List", [self.erlang_value(element)]).into(),
            // Actors and classes are records of this name.
            Term::Tuple(Some(parts))
                if let Some(Term::Atom(Some(tag))) = parts.first()
                    && tag.starts_with("beamtalk_") =>
            {
                Type::unknown(Cause::Erlang)
            }
            Term::Tuple(parts) => {
                Member::holding("Tuple", parts.iter().flatten().map(|part| self.erlang_value(part))).into()
            }
            Term::Map(None) => Member { may_be_tagged: true, ..Member::instance("Dictionary") }.into(),
            Term::Map(Some(class)) if self.class(class).is_some() => Type::instance(class),
            Term::Map(Some(_)) => Type::unknown(Cause::Erlang),
            Term::Function(arity) => block(*arity),
            Term::Union(terms) => terms.iter().map(|term| self.erlang_value(term)).collect(),
        }
    }

    /// What a parameter is said to take, and all that it accepts.
    pub(crate) fn erlang_parameter(&self, term: &'a Term) -> (Type<'a>, Type<'a>) {
        let shown = self.erlang_value(term);
        (shown.clone(), shown.cut(0).filter(|member| !member.is("Block")).union(&also_accepted(term)))
    }
}

fn also_accepted<'a>(term: &Term) -> Type<'a> {
    match term {
        Term::Union(terms) => terms.iter().map(also_accepted).collect(),
        Term::List(element) if element.may_be(&|term| *term == Term::Integer) => any_of(&["String"]),
        Term::Text => any_of(&["List", "Binary"]),
        Term::Tuple(_) => any_of(&["Actor", "Class", "Result", "Supervisor", "DynamicSupervisor"]),
        Term::Atom(Some(name)) if name == "ok" || name == "error" => any_of(&["Result"]),
        Term::Pid => any_of(&["Actor", "Supervisor", "DynamicSupervisor"]),
        Term::Map(_) => Member { except: PLAIN.map(Shape::Instance).into(), ..Member::instance("Object") }.into(),
        Term::Function(arity) => block(*arity),
        _ => Type::never(),
    }
}
