//! What `@expect` silences.

use crate::{assert_sound, diagnostics};

#[test]
fn its_category_in_the_next_statement_or_member() {
    assert_sound(&[
        "Tools >> a =>\n  @expect actor_new \"on purpose\"\n  Worker new",
        "Tools >> a => [\n  @expect unresolved_class\n  [Nothing] value]",
        "Value subclass: A\n  field: x\n  @expect type\n  a => self.x := 1",
        "Value subclass: A\n  @expect all\n  field: x = Nothing",
        "@expect inheritance\nInteger subclass: A",
        "@expect visibility\n@expect arity_mismatch\nErlang lists seq: Lexer",
        "@expect dnu\n1",
    ]);
}

#[test]
fn all_covers_every_warning_and_each_error_that_can_be_left_to_run_time() {
    for (before, after) in [
        ("", "7 // 2"),
        ("", "Worker subclass: A handleScope: #process"),
        ("", "1 match: [c :: Character -> c]"),
        ("Actor subclass: A\n  state: n = 0\n  ", "a: xs => xs sortBy: [:p :q | self.n := p. q]"),
        ("Actor subclass: A\n  ", "class supervisionPolicy => #often"),
        ("Value subclass: A\n  ", "class a => self.missing"),
        ("Value subclass: A\n  ", "field: isNil"),
    ] {
        let margin = if before.is_empty() { "" } else { "  " };
        assert_eq!(diagnostics(&format!("{before}{after}"), false).len(), 1, "{after}");
        assert_sound(&[&format!("{before}@expect all\n{margin}{after}")]);
    }
}

#[test]
fn nothing_else() {
    for source in
        ["@expect type\nNothing", "@expect all\n1\nNothing", "Nothing\n@expect all", "@expect all\n[:a :a | a]"]
    {
        assert_eq!(diagnostics(source, false).len(), 1, "{source}");
    }
}
