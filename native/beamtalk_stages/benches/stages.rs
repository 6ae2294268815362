//! The time that each stage of the compiler takes for the whole class library.

#[path = "../../beamtalk_driver/tests/compiler/library.rs"]
mod library;

use std::time::Duration;

use beamtalk_check::check;
use beamtalk_driver::{Job, Program, verified};
use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::Method;
use beamtalk_ir::lower::{Context, lower_method};
use beamtalk_ir::passes;
use beamtalk_ir::verify::{Stage, verify};
use beamtalk_semantics::Unit;
use beamtalk_semantics::summary::primitive;
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

use crate::library::Library;

fn stages(criterion: &mut Criterion) {
    let library = Library::load();
    let sources = || library.sources.iter().map(String::as_str);
    let parse = || sources().map(|source| (source, beamtalk_syntax::parse(source).0)).collect::<Vec<_>>();
    let files = parse();
    let resolve = || files.iter().map(|(source, file)| library.job(source, true).resolve(file)).collect::<Vec<_>>();
    let units = resolve();
    let lower_all = || units.iter().flat_map(lower).collect::<Vec<_>>();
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
    criterion.bench_function("resolve", |bencher| bencher.iter(resolve));
    criterion.bench_function("check", |bencher| bencher.iter(|| units.iter().map(check).collect::<Vec<_>>()));
    criterion.bench_function("lower", |bencher| bencher.iter(lower_all));
    criterion.bench_function("verify", |bencher| {
        bencher.iter(|| assert!(lowered.iter().all(|method| verify(method, Stage::Lowering).is_empty())))
    });
    criterion.bench_function("passes", |bencher| {
        let run = |methods: &mut Vec<Method>| methods.iter_mut().try_for_each(|method| passes::run(method, verified));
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

fn lower(unit: &Unit) -> Vec<Method> {
    let context = Context { unit, describe: |_, _, _| Constant::nil() };
    let methods = unit.methods().filter(|method| primitive(method.syntax).is_none());
    methods.map(|method| lower_method(context, method, "m0".into()).method).collect()
}

fn quick() -> Criterion {
    Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
}

criterion_group! { name = benches; config = quick(); targets = stages }
criterion_main!(benches);
