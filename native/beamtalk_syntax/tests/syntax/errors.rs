//! The wording, place and hint of every syntax error.

/// Snapshots each source above its errors.
macro_rules! assert_errors {
    ($($source:expr),+ $(,)?) => {
        insta::with_settings!({ omit_expression => true }, {
            insta::assert_snapshot!([$(errors($source)),+].join("\n\n"));
        })
    };
}

#[track_caller]
fn errors(source: &str) -> String {
    let (_, errors) = beamtalk_syntax::parse(source);
    assert!(!errors.is_empty(), "{source:?} parses");
    let rendered: Vec<String> = errors.iter().map(|error| error.render("test.bt", source)).collect();
    format!("----- source\n{source}\n----- errors\n{}", rendered.join("\n"))
}

#[test]
fn tokens() {
    assert_errors!(
        "1 + é",
        "x :=\u{a0}1",
        "x := \u{1}",
        "x := “text”",
        "x := # a",
        "x := $",
        "x := \"abc",
        "x := #'abc",
        "1 /* abc",
        "@pragma",
        "1 @ 2",
        "37r1",
        "-16rFF",
        "2r102",
        "1e",
        "1e999",
        "\"{}\"",
        "\"{{x}}\"",
        "\"a {x\"",
        "3 +/* c */ 4",
    );
}

#[test]
fn expressions() {
    assert_errors!(
        "1 +",
        "1 + ]",
        "+ 1",
        "[1 + 2)",
        "(1 + 2]",
        "[",
        "#(1,",
        "[:a a]",
        "[:a:b | a]",
        "1; 2",
        "a. . b",
        "(a\nb)",
        "#(a\nb)",
        "#{1 + 2 => 3}",
        "#{k => 1}",
        "#{true => 1}",
        "x := 1!",
        "(a b)!",
        "p.x + 1",
        "a ifTrue: ^1",
        "x match: [_ -> 1] size",
    );
}

#[test]
fn assignments_and_patterns() {
    assert_errors!(
        "Total := 1",
        "self := 1",
        "nil := 1",
        "a b := 1",
        "a + b := 1",
        "#(...a)",
        "#[...a, b] := x",
        "#(...h | t) := x",
        "#[a + 1] := x",
        "#{1 => a} := x",
        "x match: [true -> 1]",
        "x match: [Integer -> 1]",
        "x match: [nil :: Nil -> 1]",
        "x match: [a :: List(T) -> 1]",
        "x match: [#(a | ) -> 1]",
        "x match: [1 2]",
        "x match: [1 -> a. b]",
        "x match: [<<1>> -> a]",
    );
}

#[test]
fn declarations() {
    assert_errors!(
        "Actor subclass: A\n  run =>\n  stop => 1",
        "Actor subclass: A\n  at: i: Integer => i",
        "Actor subclass: A\n  run => 1\n  class at: -> List => i",
        "Actor subclass: A\n  state: n: Integer = 0",
        "Actor subclass: A\n  state: n := 0",
        "Actor subclass: A\n  state: a b",
        "Actor subclass: A\n  run => 1\n    stop => 2",
        "Object subclass: A\n  run => 1\n  handleScope: #node",
        "Object subclass: A\n  run => 1\n  @expect dnu",
        "Protocol define: P\n  size => 1",
        "type Ab = A & B \\ C",
        "run => 1",
        "x: Integer := 1",
        "[:x: Integer | x]",
    );
}

#[test]
fn smalltalk_habits() {
    assert_errors!(
        "x := 'text'",
        "Object subclass: A\n  run =>\n    | a b |\n    a := 1",
        "[:x | | t | x]",
        "a = b",
        "a ~= b",
        "\"a\" , \"b\"",
        "a & b",
        "a | b",
        "7 \\\\ 2",
        "(7 // 2) + 1",
        "x-1",
        "x -1.5",
        "3*-1",
        "#(1,-2)",
        "#(1 2 3)",
        "{1. 2}",
        "Object subclass: A\n  instanceVariableNames: 'a b'",
        "Object subclass: A [\n]",
        "Object subclass: A\n  size\n    ^1",
        "Actor subclass: A\n  state: n = 0\n  size\n    ^1",
        "x := 1 \"one\"",
        "\"Adds.\" 3 + 4",
    );
}

#[test]
fn erlang_habits() {
    assert_errors!(
        "{#ok 1}",
        "<<1, 2>>",
        "[1, 2, 3]",
        "lists:reverse(xs)",
        "x := 1\nio:format(\"a\")",
        "a =< b",
        "%% note",
        "10 rem 3",
        "10 div 3",
        "-x",
    );
}

#[test]
fn other_habits() {
    assert_errors!(
        "a != b",
        "a && b",
        "!a",
        "x += 1",
        "2 ^ 3",
        "x := .5",
        "print(x)",
        "xs[1]",
        "[x | x + 1]",
        "#{a: 1}",
        "x := 1;\ny := 2;",
        "A >> run => log: 1",
    );
}

#[test]
fn each_member_reports_its_own_mistake() {
    assert_errors!(
        "Actor subclass: A\n  state: n = \n  one => (1 + 2\n  two => 2\n  three => [:x | x + ]\n  four => 'a'\n\
         A >> five => 5 5",
        "Object subclass: A\n  one => \"a\n  two => \"b\"",
    );
}

#[test]
fn members_with_a_sound_header_stay_in_the_tree() {
    let (file, errors) = beamtalk_syntax::parse("A subclass: B\n  a => [\n  b => 1\n  c: => 2\n  d => )\n  e => 3");
    assert_eq!(
        (crate::printer::file(&file).as_str(), errors.len()),
        ("A subclass: B\n  a => []\n  b => 1\n  d => ?\n  e => 3", 3)
    );
}
