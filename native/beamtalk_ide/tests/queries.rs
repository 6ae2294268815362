//! The queries, through their public functions alone.

use beamtalk_ide::{
    Expected, LineRole, Opening, Origin, Receiver, class_names, complete, line_roles, member_end, opening,
};

/// The word before `¦`, and in short what may stand there.
fn at_cursor(marked: &str) -> String {
    let source = marked.replace('¦', "");
    let completion = complete(&source, marked.find('¦').unwrap());
    let choice = |(Receiver { origin, selectors, .. }, typed): (Receiver, String)| {
        let start = match origin {
            Origin::Instance(class) => format!("a{}", class.trim_start_matches("stdlib@")),
            Origin::Name(name) => name,
            Origin::Other => "other".into(),
        };
        [vec![start], selectors].concat().join(" ") + if typed.is_empty() { "" } else { " after " } + &typed
    };
    let expected = match completion.expected {
        Expected::Selector(choices) => choices.into_iter().map(choice).collect::<Vec<_>>().join(", "),
        other => format!("{other:?}"),
    };
    format!("{}: {expected}", completion.word.text(&source))
}

#[test]
fn completions() {
    for (marked, expected) in [
        ("42 ab¦", "ab: aInteger"),
        ("\"é\" size ¦", ": aString size"),
        ("d at:pu¦", "at:pu: d"),
        ("d at: 1 ¦", ": aInteger, d at:, d after at:"),
        ("d at: (1 ¦", ": aInteger"),
        ("(a + b * c) ¦", ": a +"),
        ("a + 2.5 ¦", ": aFloat, a +"),
        ("x := p@Meter new add: 1; ¦", ": p@Meter new"),
        ("#(1) do: [:each | y := 1. #{#k => ea¦", "ea: Operand([\"each\", \"y\"])"),
        ("[:each | each ¦", ": other"),
        ("\"total: {x ¦", ": x"),
        ("x match: [_ -> ¦", ": Operand([])"),
        ("] ifFalse: [x ¦", ": x"),
        ("  label => \"a\" ¦", ": aString"),
        ("A class >> make => self ¦", ": A"),
        ("A >> a => self.¦", ": Field(\"A\")"),
        ("A >> a: n :: In¦", "In: Type"),
        ("A >> a -> ¦", ": Type"),
        ("Actor subclass: A\n  a => (self co¦unt + \n  b => 1", "co: aA"),
        ("\"a string ¦", ": Nothing"),
        ("x // a comment¦", ": Nothing"),
        ("#sym¦", ": Nothing"),
        ("[:ea¦", "ea: Nothing"),
    ] {
        assert_eq!(at_cursor(marked), expected, "{marked}");
    }
}

#[test]
fn any_offset_has_an_answer() {
    let source = "\u{feff}A subclass: B\r\n  state: s = $é\n  a: x => self.s := \"{x at: #k /* é */}\". $";
    for offset in 0..source.len() + 2 {
        assert!(source.is_char_boundary(complete(source, offset).word.start as usize));
    }
}

#[test]
fn openings() {
    use Opening::*;
    for (source, expected) in [
        (" \t", Empty),
        ("//// a", Comment),
        (" /// a", Doc),
        ("/// a\nsealed Object subclass: lower", Class),
        ("\"subclass: A\"", Statement),
        ("Protocol define: P", Protocol),
        ("p@A class >> a =>", Patch),
        ("A >> #a", Statement),
        ("/* a */ class a -> List(A) => 1", Method),
        ("+ other => 1", Method),
        ("#{#a => 1}", Statement),
        ("  ifTrue: [#{#a => 1}]", Continuation),
        ("- 1", Continuation),
        ("-1", Statement),
        ("x:=1", Statement),
    ] {
        assert_eq!(opening(source), expected, "{source}");
    }
}

#[test]
fn class_names_are_those_in_code() {
    assert_eq!(Vec::from_iter(class_names("A new: \"B {p@C} \" // D\n(A")), ["A", "p@C"]);
}

#[test]
fn the_lines_of_a_method() {
    use LineRole::*;
    let method = "/// Doc.\n@expect dnu \"why\"\n/* a\n*/ a => [\"b{\n1}\n\"\n\n]\n";
    assert_eq!(line_roles(method), [Preamble, Preamble, Code, Code, Literal, Literal, Code, Closer, Code]);
    assert_eq!(line_roles("// a"), [Code]);
}

#[test]
fn what_follows_a_member() {
    let source = "a => 1 . /* b\n*/ // c\r\n\n  // d\r\n// e\n  // f";
    let end = member_end(source, "a => 1".len());
    assert_eq!((&source[..end.terminator], &source[end.comments..]), ("a => 1 . ", "\r\n// e\n  // f"));
}
