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
fn nothing_else() {
    for source in
        ["@expect type\nNothing", "@expect all\n1\nNothing", "Nothing\n@expect all", "@expect all\n[:a :a | a]"]
    {
        assert_eq!(diagnostics(source, false).len(), 1, "{source}");
    }
}
