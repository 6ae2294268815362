//! What the linter finds, what it leaves alone, and what its fixes make.

use beamtalk_check::{check, lints, silence};
use beamtalk_semantics::Unit;
use beamtalk_syntax::{Category, Diagnostic, edited};

use crate::world;

const ABOVE: &str = "Actor subclass: A\n  state: n = 0\n  work => 1\n  a: x =>\n    ";

fn findings(body: &str) -> (String, Vec<Diagnostic>) {
    let source = format!("{ABOVE}{}", body.replace('\n', "\n    "));
    let (file, errors) = beamtalk_syntax::parse(&source);
    assert_eq!(errors, [], "{source}");
    let options = world::options();
    let unit = Unit::resolve(&source, &file, &options, &world::world());
    let mut found = check(&unit);
    found.excusable = lints(&unit, &[&found.fatal[..], &found.excusable].concat());
    let found = silence(&file, found).into_iter().filter(|each| Category::LINTS.contains(&each.category)).collect();
    (source, found)
}

#[test]
fn each_rule_marks_its_place() {
    for (body, expected) in [
        ("x + 1\n[self.n. 2]\nx", "unused_value x + 1, unused_value [self.n. 2], unused_value self.n"),
        ("Timer after: 1 do: [y := 1. self.n := y]", "foreign_write self.n"),
        ("y := 0\nParallel all: #([x do: [:e | y := e]])", "foreign_write y"),
        ("Parallel any: #[[self work], [self work!]]", "parallel_self self work"),
        ("\"{x inspect}\" ++ x inspect", "inspect_text inspect, inspect_text inspect"),
        ("^x", "final_return ^"),
        ("y := (x + 1)\n(y foo: (2))", "needless_parens (x + 1), needless_parens (y foo: (2)), needless_parens (2)"),
        ("x do: [x foo.].", "needless_period ., needless_period ."),
    ] {
        let (source, found) = findings(body);
        let marked: Vec<String> =
            found.iter().map(|each| format!("{} {}", each.category.name(), each.span.text(&source))).collect();
        assert_eq!(marked.join(", "), expected);
    }
}

#[test]
fn sound_code_draws_nothing() {
    for body in [
        "x foo\nx foo + 1\nx foo. x",
        "y := 0\nx do: [:e | y := e]\nTimer after: 1 do: [self work]",
        "Parallel all: #([Timer after: 1 do: [self work]])",
        "x inspect size",
        "x ifTrue: [^1]\n2",
        "m := (Erlang lists)\n#{(x) => (x + 1) * 2}",
        "@expect final_return\n^x",
        "@expect needless_period\nx foo.\n@expect all\n(1)\nx",
    ] {
        assert_eq!(findings(body).1, [], "{body}");
    }
}

#[test]
fn fixes_keep_the_tree() {
    for (body, expected) in [("y := ( x + 1 ).\n^ y", "y := x + 1\n    y"), ("x at:(x)put: (1)", "x at:(x)put: 1")] {
        let (source, found) = findings(body);
        assert_eq!(&edited(&source, found.iter().flat_map(|each| &each.fixes[0].edits))[ABOVE.len()..], expected);
    }
}
