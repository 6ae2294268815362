use crate::{assert_sound, diagnostics};

#[test]
fn directives() {
    assert_found!(
        "@expect magic\n1",
        "Object subclass: A\n  @expect magic\n  a => 1",
        "Object subclass: A\n  a => @primitive"
    );
}

#[test]
fn primitives_where_they_are_allowed() {
    let messages = |source| diagnostics(source, true).into_iter().map(|found| found.message).collect::<Vec<_>>();
    assert_eq!(messages("Tools >> a => @primitive \"b\"\nTools >> b => @intrinsic hash"), [""; 0]);
    assert_eq!(messages("@primitive"), ["A primitive can only stand in a method"]);
    assert_eq!(messages("Tools >> a => @intrinsic"), ["@intrinsic needs a name"]);
    assert_eq!(messages("Tools >> a => @intrinsic hush"), ["Unknown intrinsic 'hush'"]);
}

#[test]
fn files() {
    assert_found!(
        "Object subclass: A\nObject subclass: B",
        "Protocol define: A\nProtocol define: B",
        "Protocol define: A\nObject subclass: B",
    );
}

#[test]
fn names() {
    assert_found!(
        "__x := [:__y | 1]",
        "Actor subclass: A\n  state: __n\n  at: __i => 1",
        "[:a :a | a]",
        "#[a, a] := x",
        "x match: [{a, a} -> 1]",
    );
    assert_sound(&["[:_ :_ | 1]", "x match: [#[a, #[a]] -> 1; {_, _} -> 2]"]);
}

#[test]
fn classes() {
    assert_found!(
        "Object subclass: Self",
        "A subclass: A",
        "Integer subclass: A",
        "Value subclass: A\n  state: n",
        "Actor subclass: A\n  field: n",
        "Object subclass: A\n  state: n\n  field: m",
        "Actor subclass: A native: a\n  state: n",
        "Value subclass: A\n  field: x\n  field: X",
    );
    assert_sound(&["Object subclass: A\n  classState: n", "Actor subclass: A\n  state: n\n  classState: n"]);
}

#[test]
fn methods() {
    assert_found!(
        "Object subclass: A\n  a => 1\n  class a => 2\n  a => 3\nA class >> a => 4",
        "Value subclass: A\n  == other => true",
        "Actor subclass: A\n  yourself => 1\n  class spawn => 2",
        "Value subclass: A\n  field: x\n  move => self.x := 1",
        "Actor subclass: A\n  state: n\n  classState: made\n  class a => self.n\n  class b => self.mode := 1",
        "Value subclass: A\n  log -> Nil => nil",
        "Object subclass: A native: a\n  receive: x from: y -> A => self delegate",
        "Actor subclass: A\n  class supervisionPolicy => #always",
    );
    assert_sound(&[
        "Value subclass: A\n  class new => 1",
        "Value subclass: A\n  field: to :: Actor | Nil\n  tell -> Nil => self.to stop",
        "Value subclass: A\n  each: b :: Block -> Nil => nil\n  a -> Nil => self subclassResponsibility",
        "TestCase subclass: A\n  field: x\n  setUp -> Nil => self.x := 1",
        "Object subclass: A\n  classState: n\n  class a => self.n := 1",
        "Actor subclass: A native: a\n  receive -> A => self delegate",
    ]);
}

#[test]
fn creating() {
    assert_found!(
        "Tools >> a => Shape new",
        "Tools >> a => Worker new",
        "Tools >> a => Worker new: #{}",
        "Token >> a => Tools new",
        "Tools >> a => Handle new",
        "Tools >> a => Integer new",
        "Tools >> a => Token new!",
    );
    assert_sound(&[
        "Worker new. Shape new. Integer new",
        "Tools >> a => Factory new. Token new. Worker spawn. Object new",
        "Tools class >> a => Tools new",
    ]);
}

#[test]
fn literal_blocks() {
    assert_found!(
        "3 timesRepeat: [:i | i]",
        "x ifNotNil: [:a :b | a]",
        "[1] on: x do: [:a :b | a]",
        "1 to: 9 by: 2 do: [1]",
        "xs inject: 0 into: [:a | a]",
        "Object classBuilder name: #A; classMethods: #{#add: => [:n | n]}; register",
    );
    assert_sound(&["x ifNotNil: [1]. [1] on: x do: [2]. xs do: block. Erlang lists sort: [:a | a]"]);
}

#[test]
fn literal_arguments() {
    assert_found!("x respondsTo: \"size\"", "x fieldAt: 1 put: 2", "s startsWith: $a", "s splitOn: #and");
    assert_sound(&["x respondsTo: #size. x fieldAt: name. s endsWith: \"a\""]);
}

#[test]
fn matches() {
    assert_found!(
        "x match: []",
        "x match: [c :: Character -> c]",
        "x match: [Token text: t -> t]",
        "x match: [Result ok: v -> v]",
        "x match: [Result error: e -> e; v when: [v] -> v]",
        "x match: [<<a/bits>> -> a]",
        "x match: [<<a/big-little>> -> a]",
        "x match: [<<a:8/utf8, b:-1, c/binary, d>> -> a]",
    );
    assert_sound(&[
        "x match: [Result ok: v -> v; Result error: _ -> 0]",
        "x match: [Result ok: v -> v; _ -> 0]",
        "x match: [n :: Nil -> n; <<a:16/integer-signed-little, b/binary>> -> a]",
    ]);
}

#[test]
fn types() {
    assert_found!(
        "type T = Integer",
        "type Pair = Result(T, Integer)",
        "type Ab = Cd\ntype Cd = Integer | Ab",
        "internal type Loop = Secret",
        "type Ab = #a\ntype Ab = #b",
        "type Token = #a",
        "Object subclass: Printable",
        "Protocol define: P extending: Q",
    );
    assert_sound(&["Protocol define: P extending: Printable", "type Ab = Cd | Cd\ntype Cd = Integer"]);
}

#[test]
fn packages() {
    assert_found!(
        "xml@Parser new",
        "Lexer name",
        "Token >> a => self raw",
        "internal type Id = Integer\ntype Key = Id",
        "Object subclass: A\n  a: s :: Secret => s",
    );
    assert_sound(&["internal Object subclass: A\n  a: s :: Secret -> A => s", "Tools >> a: t => t raw"]);
}
