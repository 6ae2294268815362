//! What tools get from half-typed code, and the parts of the source that only they need.

use beamtalk_syntax::ast::{CommentKind, ExprKind, Member};
use beamtalk_syntax::parse;

use crate::{printer, tree};

/// The body is that of a method between two sound ones. In `expected`, `LOST` stands for what could not be read.
#[track_caller]
fn assert_repaired(body: &str, expected: &str) {
    let class = |body| format!("Object subclass: A\n  before => \"b\"\n  half: x =>\n    {body}\n  after => \"a\"\n");
    let (file, errors) = parse(&class(body));
    assert_eq!((errors.len(), file.broken.len()), (1, 1), "{errors:?}");
    assert_eq!(printer::file(&file), tree(&class(expected)).replace("LOST", "?"));
}

#[test]
fn a_missing_operand_is_an_error_node() {
    assert_repaired("", "LOST");
    assert_repaired("y := 1. x at:", "y := 1. x at: LOST");
    assert_repaired("x at: put: 2. x", "x at: LOST put: 2. x");
    assert_repaired("x do: [:e | e + ]. x", "x do: [:e | e + LOST]. x");
}

#[test]
fn open_brackets_are_closed() {
    assert_repaired("x do: [:e | e foo: #(1, (2", "x do: [:e | e foo: #(1, (2))]");
    assert_repaired("y := (x + 1\n    y", "y := (x + 1). y");
    assert_repaired("x do: [:e | (e foo]. x", "x do: [:e | (e foo)]. x");
}

#[test]
fn only_the_innermost_bad_statement_is_lost() {
    assert_repaired("y := 1. 3 := 4. y", "y := 1. LOST. y");
    assert_repaired("x do: [:e | e a. e ~ 1. e b]. x", "x do: [:e | e a. LOST. e b]. x");
    assert_repaired("x a. x b). x c", "x a. LOST. x c");
}

#[test]
fn an_open_string_spoils_only_its_own_statement() {
    assert_repaired("y := \"oops\n    y", "LOST. y");
    let (file, errors) = parse("Object subclass: A\n  a => \"oops\n  b => 1\n  c => \"it's\"\n");
    assert_eq!((errors.len(), file.classes[0].methods.len()), (1, 3));
}

#[test]
fn an_unfinished_cascade_spares_the_next_method() {
    assert_repaired("y := 1. x a;", "y := 1. LOST");
}

#[test]
fn a_member_that_is_only_begun_spares_the_header_or_field_above_it() {
    let class = |above, below| format!("Actor subclass: A(T){above}\n  state: a :: T{below}\n  after => a\n");
    for begun in ["\n  st", "\n  at: i :: List(", "\n  class", "\n  /// Doc.\n  size -> Integer", " |"] {
        for source in [class(begun, ""), class("", begun)] {
            let (file, errors) = parse(&source);
            assert_eq!((errors.len(), printer::file(&file)), (1, tree(&class("", ""))), "{source}");
        }
    }
}

#[test]
fn a_hopeless_body_keeps_its_header() {
    assert_repaired(&"~. ".repeat(100), "LOST");
}

#[test]
fn comments_and_blank_lines_are_kept_beside_the_tree() {
    let source = "/// doc\r\nA >> a => /* b */ \"//\n\n\" // c\r\n \r\n";
    let trivia = parse(source).0.trivia;
    let comments: Vec<_> = trivia.comments.iter().map(|comment| (comment.kind, comment.span.text(source))).collect();
    assert_eq!(comments, [(CommentKind::Doc, "/// doc"), (CommentKind::Block, "/* b */"), (CommentKind::Line, "// c")]);
    assert_eq!(trivia.blank_lines, [source.len() as u32 - 1]);
}

#[test]
fn members_are_in_order_and_each_keyword_has_its_span() {
    let source = "Actor subclass: A\n  at: i put: v => i from: 1 to: v\n  state: x\n";
    let file = parse(source).0;
    let [Member::Method(method), Member::Field(_)] = file.classes[0].members()[..] else { panic!() };
    let ExprKind::Send(_, message) = &method.body[0].as_expr().unwrap().kind else { panic!() };
    let parts: Vec<_> = method.signature.parts.iter().chain(&message.parts).map(|part| part.text(source)).collect();
    assert_eq!(parts, ["at:", "put:", "from:", "to:"]);
}
