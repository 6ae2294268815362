//! What sound programs parse to.

use beamtalk_syntax::ast::{ExprKind, Literal};
use beamtalk_syntax::{Incomplete, incomplete, parse, parse_method};

use crate::{printer, tree};

#[track_caller]
fn assert_trees(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(tree(source), *expected, "the tree of {source:?}");
    }
}

fn literal(source: &str) -> Literal {
    match parse(source).0.statements[0].as_expr().map(|expr| &expr.kind) {
        Some(ExprKind::Literal(value)) => value.clone(),
        other => panic!("{source} is {other:?}"),
    }
}

#[test]
fn comments() {
    assert_trees(&[
        ("1 // 2", "1"),
        ("1 //// 2\n3", "1. 3"),
        ("1 /* a /* b */ + 2", "(1 + 2)"),
        ("a /* \n */ b", "a. b"),
        ("\"// text\"", "\"// text\""),
        ("", ""),
    ]);
}

#[test]
fn words() {
    assert_trees(&[
        ("x:=1", "(x := 1)"),
        ("x::T:=1", "(x :: T := 1)"),
        ("a at:1put:2", "(a at: 1 put: 2)"),
        ("Erlang erlang self", "((Erlang erlang) self)"),
        ("a nil true Big", "(((a nil) true) Big)"),
        ("self.Name:=self.x", "(self.Name := self.x)"),
        ("a abs.b", "(a abs). b"),
        ("self. x", "self. x"),
        ("class := type", "(class := type)"),
        ("json@Parser new", "(json@Parser new)"),
        ("x :: p@A(q@B) := 1", "(x :: p@A(q@B) := 1)"),
    ]);
}

#[test]
fn numbers() {
    assert_trees(&[
        ("007. -12. 16rff. 2r1011. 36rZ", "7. -12. 255. 11. 35"),
        ("1.5. 25E-2. 2e2. -1.0e+3", "1.5. 0.25. 200.0. -1000.0"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("5.x", "5. x"),
        ("-2 ** 2", "(-2 ** 2)"),
        ("x - 1. x- 1", "(x - 1). (x - 1)"),
        ("#{#k=>-1}", "#{(#k) => -1}"),
    ]);
}

#[test]
fn characters() {
    let cases = [("$a", 'a'), ("$ñ", 'ñ'), ("$\"", '"'), ("$$", '$'), ("$ ", ' '), ("$'", '\'')];
    let escapes = [(r"$\n", '\n'), (r"$\t", '\t'), (r"$\r", '\r'), (r"$\\", '\\'), (r"$\q", 'q')];
    for (source, expected) in cases.into_iter().chain(escapes) {
        assert_eq!(literal(source), Literal::Character(expected));
    }
}

#[test]
fn symbols() {
    let cases = [("#at:put:", "at:put:"), ("#a:b", "a:b"), ("#>=", ">="), ("#+,", "+,"), ("#'it''s'", "it's")];
    for (source, expected) in cases.into_iter().chain([("#''", ""), (r"#'a\n é'", r"a\n é"), ("#nil", "nil")]) {
        assert_eq!(literal(source), Literal::Symbol(expected.into()));
    }
    assert_eq!(literal("#true"), literal("true"));
}

#[test]
fn strings() {
    let cases = [
        (r#""a""b""#, "a\"b"),
        (r#""\{\}}""#, "{}}"),
        (r#""\n\t\r""#, "\n\t\r"),
        (r#""\\n\d\\""#, r"\n\d\"),
        (r#""a\"b""#, r#"a\"b"#),
        (r#""\é""#, r"\é"),
        ("\"a\n  b\"", "a\n  b"),
        (r#""""#, ""),
    ];
    for (source, expected) in cases {
        assert_eq!(literal(source), Literal::String(expected.into()));
    }
}

#[test]
fn interpolations() {
    assert_trees(&[
        (r#""a{x + 1}b{y}""#, r#""a{(x + 1)}b{y}""#),
        (r#""{"<{x}>"}""#, r#""{"<{x}>"}""#),
        (r#""{#{#k => $}} size}""#, r#""{(#{(#k) => $}} size)}""#),
        ("\"{x // }\n  max: 1 /* } */}\"", r#""{(x max: 1)}""#),
        (r#""\\{x}""#, r#""\\{x}""#),
    ]);
}

#[test]
fn precedence() {
    assert_trees(&[
        ("a b + c d e: f + g h: i", "(((a b) + (c d)) e: (f + g) h: i)"),
        ("a -> b >> c == d < e + f * g ** h", "(a -> (b >> (c == (d < (e + (f * (g ** h)))))))"),
        ("a ** b * c + d < e == f >> g -> h", "(((((((a ** b) * c) + d) < e) == f) >> g) -> h)"),
        ("a ** b ** c", "(a ** (b ** c))"),
        ("a - b ++ c + d", "(((a - b) ++ c) + d)"),
        ("a / b % c * d", "(((a / b) % c) * d)"),
        ("a =:= b =/= c /= d", "(((a =:= b) =/= c) /= d)"),
        ("a := self.b := c d: e", "(a := (self.b := (c d: e)))"),
        ("^a := 1", "^(a := 1)"),
        ("Foo >> #bar", "(Foo >> #bar)"),
    ]);
}

#[test]
fn cascades_and_casts() {
    assert_trees(&[
        ("xs reversed size; first", "((xs reversed); size; first)"),
        ("a b: 1; + 2 c; d: 3 e: 4", "(a; b: 1; + (2 c); d: 3 e: 4)"),
        ("(a b); c", "((a b); c)"),
        ("x := a b; c", "(x := (a; b; c))"),
        ("log add: x size! a b!", "log add: (x size)! a b!"),
        ("[self tick!]", "[self tick!]"),
    ]);
}

#[test]
fn blocks_and_collections() {
    assert_trees(&[
        ("[]. [:a :b |]. [a. b.]", "[]. [:a :b | ]. [a. b]"),
        ("[:self :n :: (A | B) :m :: List(A) | n]", "[:self :n :: (A | B) :m :: List(A) | n]"),
        ("#(1, a b: 2,). #(a, b | c d). #[]. #[1,]", "#(1, (a b: 2)). #(a, b | (c d)). #[]. #[1]"),
        ("#{a b => c d: 1, (k) => 2, K => 3,}", "#{((a b)) => (c d: 1), (k) => 2, (K) => 3}"),
        ("#(#+ , #-)", "#(#'+', #'-')"),
    ]);
}

#[test]
fn destructuring() {
    assert_trees(&[
        ("#(a, _, 1, ...rest) := x", "(#[a, _, 1, ...rest] := x)"),
        ("#[#[a], ..._] := x", "(#[#[a], ..._] := x)"),
        ("{a, {#ok, b}} := x", "({a, {#ok, b}} := x)"),
        ("#{#k => a, \"s\" => _} := x", "(#{#k => a, \"s\" => _} := x)"),
    ]);
}

#[test]
fn matches() {
    assert_trees(&[
        ("x match: [nil -> 1; - 2.5 -> ^2; $a -> y := 3;]", "(x match: [#nil -> 1; -2.5 -> ^2; $a -> (y := 3)])"),
        (
            "x match: [\n  n :: Integer when: [n > 9] -> a b: c\n  -1 -> 2\n  Result ok: v when: [v] -> v\n]",
            "(x match: [n :: Integer when: [(n > 9)] -> (a b: c); -1 -> 2; Result ok: v when: [v] -> v])",
        ),
        (
            "a + b matchExhaustive: [{#[p, ...q], #{#k => 1}} -> 1]",
            "((a + b) matchExhaustive: [{#[p, ...q], #{#k => 1}} -> 1])",
        ),
        (
            "x match: [<<a, b:16/little-signed, _ : n, c/binary>>->1\n<<>> -> 2]",
            "(x match: [<<a, b:16/little-signed, _:n, c/binary>> -> 1; <<>> -> 2])",
        ),
        ("x match: y when: [z]", "(x match: y when: [z])"),
    ]);
}

#[test]
fn a_line_continues_unless_it_can_start_a_statement() {
    assert_trees(&[
        ("t := p size\n  + 1\n  between: 1\n  and: 9", "(t := (((p size) + 1) between: 1 and: 9))"),
        ("self log: t\nlevel: 3", "(self log: t level: 3)"),
        ("a\n  b", "a. b"),
        ("a\n- 1\n-1", "(a - 1). -1"),
        ("a b;\n  c\n  ; d", "(a; b; c; d)"),
        ("a :=\n  b +\n  c", "(a := (b + c))"),
        ("a\n(b)\n[c]\n#(d)\n^e", "a. b. [c]. #(d). ^e"),
        ("a.\nb\n.c", "a. b. c"),
        ("[:x |\n  x\n  y\n]", "[:x | x. y]"),
        ("@expect dnu \"why\"\n\"text\"", "@expect dnu \"why\". \"text\""),
    ]);
}

#[test]
fn class_headers() {
    assert_trees(&[
        ("typed abstract Object subclass: A", "abstract typed Object subclass: A"),
        ("nil subclass: A.", "nil subclass: A"),
        ("p@B(T | U)\n  subclass: A(T, U :: C)\n  native: m\n  handleScope: #node", {
            "p@B((T | U)) subclass: A(T, U :: C) native: m handleScope: #node"
        }),
        ("Value subclass: P field: a = 1. b => 2", "Value subclass: P\n  field: a = 1\n  b => 2"),
        ("Object subclass: #A", "(Object subclass: #A)"),
    ]);
}

#[test]
fn members() {
    let members = |text: &str| tree(&format!("Actor subclass: A\n{text}")).replace("Actor subclass: A\n", "");
    let unchanged = [
        "  state: a\n  state: B :: (C | #d) = (1 + 2)\n  classState: c = 0",
        "  @expect type \"why\"\n  state: a\n  @expect dnu\n  @expect unused\n  b => 1",
        "  sealed internal class at: i :: List(T) put: v -> Self class => v",
        "  class -> Self class => 1\n  internal => 2\n  class class => 3\n  class sealed => 4",
        "  + other => 1\n  , other => 2\n  -> other => 3\n  class = other => 4",
        "  state: a\n  class b => 1",
        "  a => (@primitive)\n  b => (@primitive \"c\")\n  d => (@intrinsic e)",
    ];
    for text in unchanged {
        assert_eq!(members(text), text);
    }
    assert_eq!(members("  a :: -> B => 1"), "  a -> B => 1");
    assert_eq!(members("  at: i\n    put: v\n    -> B =>\n    v"), "  at: i put: v -> B => v");
    assert_eq!(members("state: a = 1\nb => 2\nc => 3"), "  state: a = 1\n  b => 2\n  c => 3");
    assert_eq!(members("  a => @primitive\n  b => 1"), "  a => (@primitive)\n  b => 1");
}

#[test]
fn what_is_indented_further_than_a_header_belongs_to_its_method() {
    assert_trees(&[
        ("A subclass: B\n  a => C\n    state: 1\n  state: x", "A subclass: B\n  state: x\n  a => (C state: 1)"),
        ("A subclass: B\n  a => c\n    with: x\n  b: y => y", "A subclass: B\n  a => (c with: x)\n  b: y => y"),
        ("A subclass: B\n  a =>\n    1\n    @expect dnu\n    2", "A subclass: B\n  a => 1.\n    @expect dnu. 2"),
        ("A subclass: B\n  a => [\n1\n2]\n  b => 3", "A subclass: B\n  a => [1. 2]\n  b => 3"),
    ]);
}

#[test]
fn a_statement_at_the_margin_ends_a_declaration() {
    assert_trees(&[
        ("A subclass: B\n  a => 1\n  2\nB new", "(B new)\nA subclass: B\n  a => 1. 2"),
        ("x\nA class >> b: c => 1\n  2\ny", "x. y\nA >> class b: c => 1. 2"),
        ("A >> a => 1\np@B >> + b :: -> C => 2", "A >> a => 1\np@B >> + b -> C => 2"),
        ("type T1 = A\n(x)", "x\ntype T1 = A"),
        ("Protocol define: P\n  a\nP name", "(P name)\nProtocol define: P\n  a"),
    ]);
}

#[test]
fn types_and_protocols() {
    assert_trees(&[
        ("internal type Ab = A & B & C | D \\ #e\n  | nil", "internal type Ab = ((A & B & C) | (D \\ #e) | nil)"),
        ("type Ab = Block(A class, (B | true)) | List()", "type Ab = (Block(A class, (B | true)) | List)"),
        (
            "Protocol define: S(E)\n  extending: Z\n  push: i :: E -> Self\n  at: i\n  put: v\n  class empty\n  < b",
            "Protocol define: S(E) extending: Z\n  push: i :: E -> Self\n  at: i\n  put: v\n  class empty\n  < b",
        ),
        ("Protocol define: P a. class -> B. class", "Protocol define: P\n  a\n  class -> B\n  class"),
        ("Protocol define: P\na -> B\nclass c: d", "Protocol define: P\n  a -> B\n  class c: d"),
    ]);
}

#[test]
fn doc_comments() {
    let source = "/// One.\n///\n///  Two.\nA subclass: B\n  /// Lost.\n\n  /// Field.\n  state: a\n  /// Lost.\n  // note\n  \
        b => 1 /// Lost.\n  /// Method.\n  @expect dnu\n  c => 2\n  //// Plain.\n  d => 3\n/// Patch.\nB >> e => 4";
    let (file, _) = parse(source);
    let class = &file.classes[0];
    let methods = class.methods.iter().chain([&file.standalones[0].method]).map(|method| &method.doc);
    let docs = [&class.doc, &class.fields[0].doc].into_iter().chain(methods);
    assert_eq!(
        docs.map(|doc| doc.as_ref().map(|doc| doc.text.as_str())).collect::<Vec<_>>(),
        [Some("One.\n\n Two."), Some("Field."), None, Some("Method."), None, Some("Patch.")]
    );
    assert_eq!(file.stray_docs.iter().map(|span| span.text(source)).collect::<Vec<_>>(), ["/// Lost."; 3]);
}

#[test]
fn a_method_on_its_own_may_have_its_body_at_any_column() {
    let method = |source| parse_method(source).map(|method| printer::method(&method));
    assert_eq!(method("/// Doc.\nclass a: b =>\nc\nd\nstate: 1"), Ok("class a: b => c. (d state: 1)".into()));
    for refused in ["", "1 + 2", "a => 1\nb => 2", "state: a", "A >> b => 1", "a =>"] {
        assert!(method(refused).is_err(), "{refused}");
    }
}

#[test]
fn input_that_needs_another_line() {
    for open in ["(1", "[:x |", "#{", "x match: [<<a", "\"a", "\"a{1", "/* a", "a at:", "1 +", "x :=", "a b;", "^"] {
        assert_eq!(incomplete(open), Some(Incomplete::Open), "{open}");
    }
    for declaration in ["A subclass: B", "A subclass: B\nstate: a = #{#k => 1}", "Protocol define: P\na -> B"] {
        assert_eq!(incomplete(declaration), Some(Incomplete::Declaration), "{declaration}");
    }
    for whole in ["", "1 + 2", "1)", "$(", "\"(\"", "1 // (", "#+", "A subclass: B\na => 1", "\"subclass:\""] {
        assert_eq!(incomplete(whole), None, "{whole}");
    }
}
