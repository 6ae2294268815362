//! Tests of the stages after parsing. Each starts from source text, except those that hand the verifier broken IR.

/// Snapshots each source above what `$show` makes of it.
macro_rules! assert_shown {
    ($show:expr, $($source:expr),+ $(,)?) => {
        insta::with_settings!({ omit_expression => true }, {
            let shown = [$($source),+].map(|source| format!("----- source\n{source}\n----- gives\n{}", $show(source)));
            insta::assert_snapshot!(shown.join("\n"));
        })
    };
}

mod core_text;
mod damage;
mod diagnostics;
mod library;
mod lowering;
mod passes;
mod selectors;
mod verifier;

use std::sync::LazyLock;

use beamtalk_driver::{Job, Program};
use beamtalk_ir::ir::{Body, Method, Op, Stmt};
use beamtalk_semantics::{Input, Options};
use beamtalk_syntax::Diagnostic;

use crate::library::Library;

static LIBRARY: LazyLock<Library> = LazyLock::new(Library::load);

/// As at the prompt, so the source may have classes and statements.
fn with_job<T>(source: &str, passes: bool, work: impl FnOnce(Job) -> T) -> T {
    let options = &Options { input: Input::Repl, module: "test".into(), file: "test.bt".into(), ..Options::default() };
    work(Job { options, ..LIBRARY.job(source, passes) })
}

fn rendered(source: &str, found: &[Diagnostic]) -> String {
    found.iter().map(|diagnostic| diagnostic.render("test.bt", source) + "\n").collect()
}

#[track_caller]
fn program(source: &str, passes: bool) -> Program {
    with_job(source, passes, |job| job.program(&job.parse()))
        .unwrap_or_else(|found| panic!("{}", rendered(source, &found)))
}

/// An actor class with a field `n`, a class variable `total` and these methods.
fn actor(methods: &str) -> String {
    format!("Actor subclass: Dial\n  state: n = 0\n  classState: total = 0\n  {methods}")
}

/// A class without state, with these methods.
fn object(methods: &str) -> String {
    format!("Object subclass: Tool\n  {methods}")
}

fn text(program: Program) -> String {
    program.methods.iter().map(ToString::to_string).collect()
}

fn each_body<'m>(method: &'m Method, mut visit: impl FnMut(&'m Body)) {
    method.functions().for_each(|function| function.body.each_body(&mut visit));
}

fn operations(method: &Method) -> Vec<&Op> {
    let mut found = Vec::new();
    each_body(method, |body| {
        found
            .extend(body.stmts.iter().filter_map(|stmt| if let Stmt::Bind { op, .. } = stmt { Some(op) } else { None }))
    });
    found
}

/// The methods of the threading tests, the benchmark programs and the library.
fn real_methods(passes: bool) -> Vec<Method> {
    let folders = ["test/conformance/threading/fixtures", "bench/programs/src"];
    let sources = folders.into_iter().flat_map(library::sources_under);
    let mut methods: Vec<Method> = sources.flat_map(|source| program(&source, passes).methods).collect();
    let jobs = LIBRARY.sources.iter().map(|source| LIBRARY.job(source, passes));
    methods.extend(jobs.flat_map(|job| job.program(&job.parse()).unwrap().methods));
    methods
}
