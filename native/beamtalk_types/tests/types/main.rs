//! The checker against the real library, on the cases and on our own programs. Erlang's specs are tested from Erlang.

mod mutants;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use beamtalk_semantics::{LIBRARY, Options, Unit, World};
use beamtalk_syntax::LineIndex;
use beamtalk_syntax::ast::Span;
use beamtalk_types::erlang::Specs;
use beamtalk_types::{Checker, Source, Sources};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn source(file: &str, text: String, package: &str) -> Arc<Source> {
    let options =
        Options { file: file.into(), package: Some(package.into()), allow_primitives: true, ..Options::default() };
    let syntax = beamtalk_syntax::parse(&text);
    Arc::new(Source::new(text, options, syntax))
}

fn sources_under(folder: &str, package: &str) -> Vec<Arc<Source>> {
    let mut entries: Vec<_> = root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap()).collect();
    entries.sort_by_key(|entry| entry.file_name());
    let read = |entry: &std::fs::DirEntry| {
        let name = format!("{folder}/{}", entry.file_name().display());
        match entry.path() {
            path if path.is_dir() && !name.ends_with("_build") => sources_under(&name, package),
            path if name.ends_with(".bt") => vec![source(&name, std::fs::read_to_string(path).unwrap(), package)],
            _ => Vec::new(),
        }
    };
    entries.iter().flat_map(read).collect()
}

fn library() -> Vec<Arc<Source>> {
    ["stdlib", "apps/beamtalk_workspace/classes"].iter().flat_map(|folder| sources_under(folder, LIBRARY)).collect()
}

fn with_declarations(world: World, sources: &[Arc<Source>]) -> World {
    let (classes, extensions): (Vec<_>, Vec<_>) = sources.iter().partition(|source| source.file.standalones.is_empty());
    let declare =
        |world, source: &Arc<Source>| Unit::resolve(&source.text, &source.file, &source.options, &world).into_world();
    classes.into_iter().chain(extensions).fold(world, declare)
}

static LIBRARY_WORLD: LazyLock<World> = LazyLock::new(|| with_declarations(World::default(), &library()));

fn with_checker<T>(all: &[Arc<Source>], work: impl for<'a> FnOnce(&Checker<'a>, &'a [Arc<Source>]) -> T) -> T {
    let (world, mut sources) = (with_declarations(LIBRARY_WORLD.clone(), all), Sources::default());
    all.iter().for_each(|source| sources.set(&source.options.file, Some(source.clone())));
    work(&Checker::new(&world, &sources, &Specs::default()), all)
}

/// Each as `file:line: code`, with its text.
fn findings(all: &[Arc<Source>]) -> Vec<(String, String)> {
    with_checker(all, |checker, all| {
        let mut found = Vec::new();
        for source in all {
            let (file, lines) = (&source.options.file, LineIndex::new(&source.text));
            found.extend(checker.findings(source).iter().map(|finding| {
                (
                    format!("{file}:{}: {}", lines.line(finding.span.start), finding.code.unwrap()),
                    finding.render(file, &source.text),
                )
            }));
        }
        found.sort();
        found
    })
}

/// The findings are those that the `// finds:` comments name, and no others.
#[track_caller]
fn assert_as_marked(all: &[Arc<Source>]) {
    let mut missed = Vec::new();
    for source in all {
        for (number, line) in source.text.lines().enumerate() {
            let codes = line.split_once("// finds: ").into_iter().flat_map(|(_, codes)| codes.split(", "));
            missed.extend(codes.map(|code| format!("{}:{}: {code}", source.options.file, number + 1)));
        }
    }
    let mut false_alarms = findings(all);
    false_alarms
        .retain(|(place, _)| missed.iter().position(|each| each == place).map(|at| missed.remove(at)).is_none());
    let false_alarms: Vec<String> = false_alarms.into_iter().map(|(_, text)| text).collect();
    assert!(
        missed.is_empty() && false_alarms.is_empty(),
        "missed:\n{}\n\nnot marked:\n{}",
        missed.join("\n"),
        false_alarms.join("\n")
    );
}

fn cases() -> Vec<Arc<Source>> {
    let mut cases = sources_under("apps/beamtalk_build/test/types/src", "cases");
    cases.retain(|source| source.erlang_calls.is_empty());
    cases
}

#[test]
fn the_cases_draw_what_they_say() {
    assert_as_marked(&cases());
}

#[test]
fn findings_do_not_depend_on_the_order_of_files() {
    assert_eq!(findings(&cases()), findings(&cases().into_iter().rev().collect::<Vec<_>>()));
}

#[test]
fn the_library_draws_nothing() {
    assert_as_marked(&library());
}

#[test]
fn an_expression_and_a_local_have_types() {
    let text = "Value subclass: Tool\n  sizes: all :: List(String) =>\n    each := all collect: [:word | word size]\n    each first\n";
    with_checker(&[source("Tool.bt", text.into(), "tools")], |checker, all| {
        let type_of = |part: &str| {
            let start = text.find(part).unwrap() as u32;
            checker.type_at(&all[0], Span { start, end: start + part.len() as u32 }).unwrap().to_string()
        };
        assert_eq!(
            ["all", "each", "word", "each first"].map(type_of),
            ["List(String)", "List(Integer)", "String", "Integer"]
        );
    });
}

#[test]
fn work_past_a_limit_ends_quietly() {
    let nested = (0..40).fold("x := #(x)".to_owned(), |inner, _| format!("x := 1. 3 timesRepeat: [{inner}]"));
    let chain: String = (0..4000).map(|link| format!("  m{link} => self m{}\n", link + 1)).collect();
    let doubling: String =
        (1..60).map(|link| format!("type Pair{link} = Tuple(Pair{0}, Pair{0})\n", link - 1)).collect();
    let texts = [
        format!("Value subclass: Loops\n  deep => x := 0. {nested}. x\n"),
        format!("Value subclass: Chain\n{chain}  m4000 => 1\n"),
        format!("type Pair0 = Pair59\n{doubling}Value subclass: Pairs\n  same: all :: Pair59 -> Pair59 => all\n"),
        "abstract Egg subclass: Hen\n  lay: egg :: Egg -> Hen => egg hatch\n".into(),
        "abstract Hen subclass: Egg\n".into(),
    ];
    let check = move || {
        let sources = texts.into_iter().enumerate().map(|(place, text)| source(&format!("{place}.bt"), text, "limits"));
        assert_as_marked(&sources.collect::<Vec<_>>());
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}
