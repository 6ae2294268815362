//! The time that each stage of the compiler takes for the whole class library.

#[path = "../../beamtalk_driver/tests/compiler/library.rs"]
mod library;

use std::time::Duration;

use beamtalk_check::{Context, Input, check};
use beamtalk_driver::{Job, Program};
use beamtalk_ir::ir::Method;
use beamtalk_ir::lower::lower_method;
use beamtalk_ir::summary::primitive;
use beamtalk_ir::unit::Unit;
use beamtalk_ir::{passes, verify::verify};
use beamtalk_syntax::ast::File;
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

use crate::library::Library;

fn stages(criterion: &mut Criterion) {
    let library = Library::load();
    let sources = || library.sources.iter().map(String::as_str);
    let parse = || sources().map(|source| (source, beamtalk_syntax::parse(source).0)).collect::<Vec<_>>();
    let files = parse();
    let lower_all = || files.iter().flat_map(|(source, file)| lower(library, source, file)).collect::<Vec<_>>();
    let lowered = lower_all();
    let compile = |source| {
        let job = library.job(source, true);
        let program = job.program(&job.parse()).expect("the library compiles");
        (job, program)
    };
    let programs: Vec<(Job, Program)> = sources().map(compile).collect();
    let emit = || programs.iter().map(|(job, program)| job.core(program)).collect::<Vec<_>>();
    let modules = emit();

    criterion.bench_function("parse", |bencher| bencher.iter(parse));
    criterion.bench_function("check", |bencher| {
        bencher.iter(|| files.iter().map(|(source, file)| check(file, &context(library, source)).len()).sum::<usize>())
    });
    criterion.bench_function("lower", |bencher| bencher.iter(lower_all));
    criterion.bench_function("verify", |bencher| {
        let before_and_after = || lowered.iter().chain(programs.iter().flat_map(|(_, program)| &program.methods));
        bencher.iter(|| before_and_after().try_for_each(verify).unwrap())
    });
    criterion.bench_function("passes", |bencher| {
        let run = |methods: &mut Vec<Method>| methods.iter_mut().for_each(passes::run);
        bencher.iter_batched_ref(|| lowered.clone(), run, BatchSize::LargeInput)
    });
    criterion.bench_function("emit", |bencher| bencher.iter(emit));
    criterion.bench_function("print", |bencher| {
        bencher.iter(|| modules.iter().map(beamtalk_core_erlang::print).collect::<Vec<_>>())
    });
    criterion.bench_function("whole", |bencher| {
        bencher.iter(|| sources().map(compile).map(|(job, program)| job.core(&program)).collect::<Vec<_>>())
    });
}

fn context<'a>(library: &'a Library, source: &'a str) -> Context<'a> {
    let package = library.options.package.as_deref();
    Context { hierarchy: library, environment: library, source, package, allow_primitives: true, input: Input::File }
}

fn lower(library: &Library, source: &str, file: &File) -> Vec<Method> {
    let unit = Unit::new(source, library.options, library);
    let mut lowered = Vec::new();
    for class in &file.classes {
        let owner = unit.owner(&class.name.text);
        for method in class.methods.iter().filter(|method| primitive(method).is_none()) {
            lowered.extend(lower_method(&unit, &owner, method, "m0".into(), &mut Vec::new()).map(|(method, _)| method));
        }
    }
    lowered
}

fn quick() -> Criterion {
    Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
}

criterion_group! { name = benches; config = quick(); targets = stages }
criterion_main!(benches);
