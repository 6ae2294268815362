//! The compiler's entry points in the Erlang VM. What one call needs of another, the caller carries.

mod cerl;
mod diagnostics;
mod parsed;
mod stack;
mod terms;
mod toml_file;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use beamtalk_driver::{Input, Job, Refusal, Syntax, World};
use beamtalk_ir::constant::Constant;
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, Diagnostic, Incomplete};
use rustler::types::atom::{error, ok};
use rustler::{Atom, Binary, Encoder, Env, NifResult, ResourceArc, Term};

use crate::diagnostics::Source;
use crate::parsed::Parsed;
use crate::stack::Stack;
use crate::terms::{Decode, encode};
use crate::world::{Answers, Request};

/// From earlier rounds: the tree, and the answers to the questions so far.
type Known<'a> = (Option<ResourceArc<Parsed>>, Term<'a>);

rustler::atoms! { outline, check, core, ir, need, none }

/// For a source that takes well under a millisecond.
#[rustler::nif]
fn compile_small<'a>(goal: Atom, source: Binary<'a>, options: Term<'a>, known: Known<'a>) -> NifResult<Term<'a>> {
    Stack::for_source(&source).run(|| compile(goal, source, options, known))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn compile_large<'a>(goal: Atom, source: Binary<'a>, options: Term<'a>, known: Known<'a>) -> NifResult<Term<'a>> {
    Stack::for_source(&source).run(|| compile(goal, source, options, known))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn is_incomplete<'a>(env: Env<'a>, source: Binary) -> Term<'a> {
    let answer = match beamtalk_syntax::incomplete(&String::from_utf8_lossy(&source)) {
        None => "false",
        Some(Incomplete::Open) => "open",
        Some(Incomplete::Declaration) => "declaration",
    };
    terms::atom(env, answer)
}

#[rustler::nif(schedule = "DirtyCpu")]
fn parse_toml<'a>(env: Env<'a>, bytes: Binary) -> Term<'a> {
    Stack::for_source(&bytes).run(|| match toml_file::parse(&Source::new("", &bytes)) {
        Ok(table) => (ok(), encode(env, &table)).encode(env),
        Err(place) => (error(), place).encode(env),
    })
}

/// Answers `{ok, Output, Warnings}`, `{error, Diagnostics}`, or `{need, Questions, Tree}` to be called again.
fn compile<'a>(goal: Atom, bytes: Binary<'a>, options: Term<'a>, (tree, answers): Known<'a>) -> NifResult<Term<'a>> {
    let env = options.get_env();
    let request = Request::decode(options)?;
    let source = Source::new(&request.options.file, &bytes);
    let world = Answers::new(&request, answers);
    let job = Job {
        source: &source.text,
        input: request.input.clone(),
        options: &request.options,
        allow_primitives: request.allow_primitives,
        passes: request.passes,
        world: &world,
    };
    let mut syntax = tree.and_then(|tree| tree.take());
    let outcome = match source.encoding_error() {
        Some(problem) => Err(vec![problem]),
        None => guarded(|| reach(env, goal, &job, syntax.get_or_insert_with(|| job.parse()))),
    };
    let report = |found: &[Diagnostic]| encode(env, &source.describe(found));
    Ok(match outcome {
        _ if world.has_open_questions() => (need(), world.into_questions(), Parsed::keep(syntax)).encode(env),
        Ok((output, warnings)) => (ok(), output, report(&warnings)).encode(env),
        Err(found) => (error(), report(&found)).encode(env),
    })
}

fn reach<'a>(env: Env<'a>, goal: Atom, job: &Job, syntax: &Syntax) -> Result<(Term<'a>, Vec<Diagnostic>), Refusal> {
    if goal == outline() {
        return Ok((encode(env, &job.outline(syntax)?), Vec::new()));
    }
    let program = job.program(syntax)?;
    let output = if goal == check() || job.world.has_open_questions() {
        none().encode(env)
    } else if goal == ir() {
        let texts: Vec<String> = program.methods.iter().map(ToString::to_string).collect();
        encode(env, &Constant::Binary(texts.join("\n")))
    } else if goal == core() {
        encode(env, &Constant::Binary(beamtalk_core_erlang::print(&job.core(&program))))
    } else {
        let needs_code = job.input == Input::File || !program.methods.is_empty();
        let module = needs_code.then(|| cerl::module(env, &job.core(&program)));
        (module.unwrap_or(none().encode(env)), encode(env, &program.manifest)).encode(env)
    };
    Ok((output, program.warnings))
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("Internal compiler error: {}", cause.unwrap_or("no cause was given"));
        Err(vec![
            Diagnostic::error(Category::Internal, message, Span::default())
                .with_help("please report this, with the source"),
        ])
    })
}

rustler::init!("beamtalk_nif");
