//! The compiler's entry points in the Erlang VM. It remembers nothing between calls.

mod cerl;
mod diagnostics;
mod editor;
mod interface;
mod options;
mod queries;
mod stack;
mod terms;
mod types;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use beamtalk_driver::{Job, Refusal};
use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::RuntimeFn;
use beamtalk_semantics::{Input, Options, World};
use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, Diagnostic, Incomplete};
use rustler::types::atom::{error, ok};
use rustler::{Atom, Binary, Encoder, Env, NifResult, Term};

use crate::diagnostics::Source;
use crate::stack::Stack;
use crate::terms::{Decode, encode, field};

rustler::atoms! { outline, erlang_modules, check, core, ir, none }

/// For a source that takes well under a millisecond.
#[rustler::nif]
fn compile_small<'a>(goal: Atom, source: Binary<'a>, options: Term<'a>) -> NifResult<Term<'a>> {
    Stack::for_source(&source).run(|| compile(goal, source, options))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn compile_large<'a>(goal: Atom, source: Binary<'a>, options: Term<'a>) -> NifResult<Term<'a>> {
    Stack::for_source(&source).run(|| compile(goal, source, options))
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

/// Each as `{Module, Function, Arity}`.
#[rustler::nif]
fn runtime_functions(env: Env<'_>) -> Term<'_> {
    let functions = RuntimeFn::all().map(RuntimeFn::describe).map(|function| {
        Constant::Tuple(vec![
            Constant::atom(function.module),
            Constant::atom(function.name),
            Constant::integer(function.arity),
        ])
    });
    encode(env, &Constant::list(functions))
}

/// Answers `{ok, Output, Warnings}` or `{error, Diagnostics}`.
fn compile<'a>(goal: Atom, bytes: Binary<'a>, map: Term<'a>) -> NifResult<Term<'a>> {
    let env = map.get_env();
    let (options, world) = (&Options::decode(map)?, &field::<World>(map, "world")?.unwrap_or_default());
    let source = Source::new(&options.file, &bytes);
    let job = Job { source: &source.text, options, passes: field(map, "passes")?.unwrap_or(true), world };
    let is_tolerant = field(map, "tolerant")?.unwrap_or(false);
    let outcome = match source.encoding_error() {
        Some(problem) => Err(vec![problem]),
        None => guarded(|| reach(env, goal, &job, is_tolerant)),
    };
    let report = |found: &[Diagnostic]| encode(env, &source.describe(found));
    Ok(match outcome {
        Ok((output, warnings)) => (ok(), output, report(&warnings)).encode(env),
        Err(found) => (error(), report(&found)).encode(env),
    })
}

/// A tolerant outline describes what the parser made of a source with syntax errors.
fn reach<'a>(env: Env<'a>, goal: Atom, job: &Job, is_tolerant: bool) -> Result<(Term<'a>, Vec<Diagnostic>), Refusal> {
    let syntax @ (file, errors) = &job.parse();
    if goal == outline() {
        let is_readable = is_tolerant || errors.is_empty();
        return if is_readable { Ok((encode(env, &job.outline(file)), Vec::new())) } else { Err(errors.clone()) };
    } else if goal == erlang_modules() {
        return Ok((
            encode(env, &Constant::list(job.erlang_modules(file).into_iter().map(Constant::atom))),
            Vec::new(),
        ));
    } else if goal == check() {
        return Ok((none().encode(env), job.check(syntax)?));
    }
    let program = job.program(syntax)?;
    let output = if goal == ir() {
        let texts: Vec<String> = program.methods.iter().map(ToString::to_string).collect();
        encode(env, &Constant::Binary(texts.join("\n")))
    } else if goal == core() {
        encode(env, &Constant::Binary(beamtalk_core_erlang::print(&job.core(&program))))
    } else {
        let needs_code = job.options.input == Input::File || !program.methods.is_empty();
        let module = needs_code.then(|| cerl::module(env, &job.core(&program)));
        (module.unwrap_or(none().encode(env)), encode(env, &program.manifest)).encode(env)
    };
    Ok((output, program.warnings))
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = format!("Internal compiler error: {}", cause(&*panic));
        Err(vec![
            Diagnostic::error(Category::Internal, message, Span::default())
                .with_help("please report this, with the source"),
        ])
    })
}

fn cause(panic: &(dyn std::any::Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("no cause was given")
}

rustler::init!("beamtalk_nif");
