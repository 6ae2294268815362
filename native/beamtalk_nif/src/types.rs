//! The type checker's entry points, for `beamtalk_types`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use beamtalk_driver::Job;
use beamtalk_ir::constant::Constant;
use beamtalk_semantics::{Key, Options, World};
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Diagnostic, LineIndex};
use beamtalk_types::erlang::{Clause, Specs, Term as Spec};
use beamtalk_types::{Change, Checker, Member, Shape, Source, Sources};
use rustler::{Binary, Encoder, Env, Error, NifResult, Resource, ResourceArc, Term};

use crate::diagnostics;
use crate::interface::tagged;
use crate::stack::Stack;
use crate::terms::{Decode, encode, field, required};

pub struct Held(Sources);

#[rustler::resource_impl]
impl Resource for Held {}

/// Dropping a tree recurses as deep as it nests.
impl Drop for Held {
    fn drop(&mut self) {
        let sources = std::mem::take(&mut self.0);
        Stack::Kept.run(|| drop(sources));
    }
}

/// The world, the sources and the specs.
struct System(World, Sources, Specs);

impl Decode<'_> for Sources {
    fn decode(term: Term) -> NifResult<Self> {
        Ok(term.decode::<ResourceArc<Held>>()?.0.clone())
    }
}

impl Decode<'_> for System {
    fn decode(map: Term) -> NifResult<Self> {
        Ok(Self(required(map, "world")?, required(map, "sources")?, decode_specs(required(map, "specs")?)?))
    }
}

pub fn decode_specs(list: Term) -> NifResult<Specs> {
    let function = |(name, clauses): (Term, Vec<Clause>)| {
        let (module, function, arity): (Term, Term, usize) = name.decode()?;
        Ok(((String::decode(module)?, String::decode(function)?, arity), clauses))
    };
    Vec::decode(list)?.into_iter().map(function).collect()
}

impl System {
    fn checker(&self) -> Checker<'_> {
        Checker::new(&self.0, &self.1, &self.2)
    }
}

/// Answers the new sources, and the Erlang functions that the added texts call.
#[rustler::nif(schedule = "DirtyCpu")]
fn update_sources<'a>(env: Env<'a>, sources: Term<'a>, changes: Term<'a>) -> NifResult<Term<'a>> {
    Stack::Kept.run(|| {
        let (mut sources, mut calls) = (Option::<Sources>::decode(sources)?.unwrap_or_default(), Vec::new());
        for (name, text) in Vec::<(String, Option<(Term, Options)>)>::decode(changes)? {
            let source = text.map(|(text, options)| Ok::<_, Error>(parse(text.decode()?, options))).transpose()?;
            calls.extend(source.iter().flat_map(|source| &source.erlang_calls).map(|(module, function, arity)| {
                Constant::Tuple(vec![
                    Constant::atom(module),
                    Constant::atom(function),
                    Constant::integer(*arity as u32),
                ])
            }));
            sources.set(&name, source.map(Arc::new));
        }
        Ok((ResourceArc::new(Held(sources)), encode(env, &Constant::list(calls))).encode(env))
    })
}

fn parse(bytes: Binary, options: Options) -> Source {
    let text = String::from_utf8_lossy(&bytes).into_owned();
    let syntax = Job { source: &text, options: &options, passes: false, world: &World::default() }.parse();
    Source::new(text, options, syntax)
}

/// A fault of the checker's own is answered as `{error, Text}`, so that it need stop no build.
#[rustler::nif(schedule = "DirtyCpu")]
fn check_types<'a>(env: Env<'a>, system: Term<'a>, question: Term<'a>) -> NifResult<Term<'a>> {
    Stack::Kept.run(|| {
        let outcome = catch_unwind(AssertUnwindSafe(|| answer(&System::decode(system)?, question)));
        Ok(encode(
            env,
            &match outcome {
                Ok(answer) => Constant::tagged("ok", answer?),
                Err(panic) => Constant::tagged("error", Constant::binary(crate::cause(&*panic))),
            },
        ))
    })
}

fn answer(system: &System, question: Term) -> NifResult<Constant> {
    let (goal, names): (String, Vec<String>) = (required(question, "goal")?, required(question, "names")?);
    let checker = system.checker();
    if let Some(before) = field::<System>(question, "before")? {
        return Ok(recheck(&before, system, &required::<Vec<Key>>(question, "changes")?, &names));
    }
    let each = names.iter().map(|name| {
        let source = system.1.get(name).ok_or(Error::BadArg)?;
        match goal.as_str() {
            "findings" => Ok(describe(source, &checker.findings(source))),
            "coverage" => Ok(coverage(&checker, source)),
            "types" => Ok(types(&checker, source)),
            _ => Err(Error::BadArg),
        }
    });
    each.collect::<NifResult<_>>().map(Constant::List)
}

fn describe(source: &Source, findings: &[Diagnostic]) -> Constant {
    diagnostics::Source::new(&source.options.file, source.text.as_bytes()).describe(findings)
}

fn count(count: usize) -> Constant {
    Constant::integer(count as u32)
}

fn recheck(before: &System, after: &System, changes: &[Key], names: &[String]) -> Constant {
    let changes = changes.iter().filter_map(|key| match key {
        Key::Method(key) => Some(Change::Method((&key.class, key.side, &key.selector))),
        Key::Class(name) | Key::Protocol(name) | Key::Alias(name) => Some(Change::Declaration(name)),
        _ => None,
    });
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let outcome = beamtalk_types::recheck(&before.checker(), &after.checker(), &changes.collect::<Vec<_>>(), &names);
    let checked = outcome.checked.iter().filter_map(|(name, findings, is_dependent)| {
        Some(Constant::Tuple(vec![
            Constant::binary(name),
            describe(after.1.get(name)?, findings),
            Constant::boolean(*is_dependent),
        ]))
    });
    Constant::record([
        ("causes", Constant::list(outcome.causes.iter().map(|name| Constant::binary(name)))),
        ("checked", Constant::list(checked)),
        ("left", count(outcome.left)),
    ])
}

fn coverage<'a>(checker: &Checker<'a>, source: &'a Source) -> Constant {
    let lines = LineIndex::new(&source.text);
    let place = |span: Span, cause: String| {
        let (line, column) = lines.position(span.start);
        Constant::record([
            ("line", Constant::integer(line)),
            ("column", Constant::integer(column)),
            ("text", Constant::binary(span.text(&source.text).lines().next().unwrap_or_default())),
            ("cause", Constant::Atom(cause)),
        ])
    };
    Constant::list(checker.coverage(source).iter().map(|class| {
        let dynamic = class.dynamic.iter().map(|(span, cause)| place(*span, format!("{cause:?}").to_lowercase()));
        Constant::record([
            ("class", Constant::atom(class.class)),
            ("total", count(class.total)),
            ("dynamic", Constant::list(dynamic)),
        ])
    }))
}

/// Of each expression in a method, by its bytes.
fn types<'a>(checker: &Checker<'a>, source: &'a Source) -> Constant {
    let bodies: Vec<_> = source.methods().map(|(_, method)| checker.body_at(source, method.span)).collect();
    Constant::list(bodies.iter().flat_map(|body| &body.types).map(|(span, inferred)| {
        let members = Constant::list(inferred.iter().map(member));
        Constant::Tuple(vec![Constant::integer(span.start), Constant::integer(span.end), members])
    }))
}

fn member(of: &Member) -> Constant {
    match of.shape {
        Shape::Instance(class) => {
            let arguments = of.arguments.iter().map(|argument| Constant::list(argument.iter().map(member)));
            Constant::Tuple(vec![Constant::atom("instance"), Constant::atom(class), Constant::list(arguments)])
        }
        Shape::Symbol(name) => Constant::tagged("symbol", Constant::atom(name)),
        Shape::Class(name) => Constant::tagged("class", Constant::atom(name)),
        Shape::Protocol(name) => Constant::tagged("protocol", Constant::atom(name)),
        Shape::Dynamic | Shape::Variable(..) => Constant::atom("dynamic"),
    }
}

impl Decode<'_> for Clause {
    fn decode(term: Term) -> NifResult<Self> {
        Decode::decode(term).map(|(parameters, result)| Self { parameters, result })
    }
}

/// From a `beamtalk_erlang_specs:type()`.
impl Decode<'_> for Spec {
    fn decode(term: Term) -> NifResult<Self> {
        let (tag, parts) = tagged(term)?;
        Ok(match (tag.as_str(), &parts[..]) {
            ("atom", name) => Self::Atom(name.first().map(|name| String::decode(*name)).transpose()?),
            ("integer", _) => Self::Integer,
            ("float", _) => Self::Float,
            ("binary", _) => Self::Binary,
            ("pid", _) => Self::Pid,
            ("port", _) => Self::Port,
            ("reference", _) => Self::Reference,
            ("text", _) => Self::Text,
            ("empty_list", _) => Self::List(Self::Union(Vec::new()).into()),
            ("list", &[element]) => Self::List(Self::decode(element)?.into()),
            ("tuple", elements) => Self::Tuple(elements.first().map(|all| Decode::decode(*all)).transpose()?),
            ("function", &[arity]) => Self::Function(arity.decode().ok()),
            ("union", &[terms]) => Self::Union(Decode::decode(terms)?),
            ("map", &[pairs]) => {
                let tag = Self::Atom(Some("$beamtalk_class".into()));
                match Vec::<(Self, Self)>::decode(pairs)?.into_iter().find(|(key, _)| *key == tag) {
                    Some((_, Self::Atom(class @ Some(_)))) => Self::Map(class),
                    Some(_) => Self::Any,
                    None => Self::Map(None),
                }
            }
            _ => Self::Any,
        })
    }
}
