//! Source within the limits parses, and source past them is refused before any tree is built.

use beamtalk_syntax::{
    MAX_ARGUMENTS, MAX_DEPTH, MAX_ERRORS, MAX_NAME_CHARS, MAX_NUMBER_CHARS, MAX_SOURCE_BYTES, parse,
};

fn messages(source: &str) -> Vec<String> {
    parse(source).1.into_iter().map(|error| error.message).collect()
}

#[track_caller]
fn assert_limit(limit: usize, message: &str, source: impl Fn(usize) -> String) {
    assert_eq!(messages(&source(limit)), [""; 0]);
    assert_eq!(messages(&source(limit + 1)), [message]);
}

/// What comes first, what is repeated before the middle, the middle, what is repeated after it, and what comes last.
const DEEP: [[&str; 5]; 16] = [
    ["", "(", "1", ")", ""],
    ["", "[", "1", "]", ""],
    ["", "#(", "1", ")", ""],
    ["", "#(1 | ", "x", ")", ""],
    ["", "#{1 => ", "1", "}", ""],
    ["", "\"{", "1", "}\"", ""],
    ["", "", "1", " + 1", ""],
    ["", "", "1", " ** 1", ""],
    ["", "", "1", " abs", ""],
    ["", "x := ", "1", "", ""],
    ["", "(", "1", "; a)", ""],
    ["", "x match: [_ -> ", "1", "]", ""],
    ["", "{", "x", "}", " := y"],
    ["", "#[", "x", "]", " := y"],
    ["type Ab = ", "List(", "A", ")", ""],
    ["A >> a: b :: ", "(", "A", " | B)", " => 1"],
];

#[test]
fn depth() {
    for [first, opening, middle, closing, last] in DEEP {
        let nested = |depth| [first, &opening.repeat(depth), middle, &closing.repeat(depth), last].concat();
        assert_eq!(messages(&nested(MAX_DEPTH / 4)), [""; 0], "{}", nested(2));
        for depth in [MAX_DEPTH + 1, 20 * MAX_DEPTH] {
            assert_eq!(
                messages(&nested(depth)),
                ["The nesting is too deep: the limit is 1000 levels"],
                "{}",
                nested(2)
            );
        }
    }
}

#[test]
fn chains_within_chains_add_up() {
    let chain = " + 1".repeat(MAX_DEPTH / 2);
    assert_eq!(messages(&format!("((1{chain}){chain}){chain}")), ["The nesting is too deep: the limit is 1000 levels"]);
}

#[test]
fn length_is_not_depth() {
    let long = [
        ["", "a b + 1. ", ""],
        ["a b", "; c: 1 + 2", ""],
        ["#(", "a + 1, ", ")"],
        ["#{", "1 => a b, ", "}"],
        ["\"", "{a b}", "\""],
        ["a match: [", "1 -> a + 1; ", "]"],
        ["type Ab = A", " | B", ""],
        ["A subclass: B", "\n  a => b + 1", ""],
    ];
    for [first, repeated, last] in long {
        assert_eq!(messages(&[first, &repeated.repeat(3 * MAX_DEPTH), last].concat()), [""; 0], "{repeated}");
    }
}

#[test]
fn a_class_of_a_hundred_thousand_lines() {
    let methods: String = (0..25_000).map(|n| format!("\n  /// Doc.\n  m{n}: a =>\n    a\n      max: {n}")).collect();
    let (file, errors) = parse(&format!("A subclass: B{methods}"));
    assert_eq!((file.classes[0].methods.len(), errors), (25_000, Vec::new()));
}

#[test]
fn names() {
    let message = "This name is too long: the limit is 255 characters";
    assert_limit(MAX_NAME_CHARS, message, |length| "a".repeat(length));
    assert_limit(MAX_NAME_CHARS, message, |length| format!("self.{}", "a".repeat(length)));
    assert_limit(MAX_NAME_CHARS, message, |length| format!("#'{}'", "é".repeat(length)));
    assert_limit(MAX_NAME_CHARS, message, |length| format!("x {}: 2", "b".repeat(length - 1)));
    assert_limit(MAX_NAME_CHARS, message, |length| format!("x match: [<<{}:8>> -> 1]", "b".repeat(length)));
}

#[test]
fn numbers() {
    assert_limit(MAX_NUMBER_CHARS, "This number is too long: the limit is 10000 characters", |length| {
        "9".repeat(length)
    });
}

#[test]
fn arguments() {
    assert_limit(MAX_ARGUMENTS, "Too many arguments: the limit is 200", |count| {
        format!("[{}| 1]", ":a ".repeat(count))
    });
}

#[test]
fn errors() {
    let found = messages(&format!("A subclass: B{}", "\n  a => )".repeat(2 * MAX_ERRORS)));
    assert_eq!(found[MAX_ERRORS..], ["After 1000 syntax errors, the source from here on was not read"]);
}

#[test]
fn size() {
    let comment = |bytes| "/".repeat(bytes);
    assert_limit(MAX_SOURCE_BYTES, "The source is too large: the limit is 16 MiB", comment);
}
