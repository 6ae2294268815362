//! What the passes remove, and what they must keep.

use beamtalk_ir::ir::{End, Method, Stmt};
use beamtalk_ir::passes;

use crate::{actor, each_body, object, operations, program, real_methods, text};

fn in_object(methods: &str) -> String {
    text(program(&object(methods), true))
}

fn in_actor(methods: &str) -> String {
    text(program(&actor(methods), true))
}

fn folded(body: &str) -> Method {
    program(&object(&format!("run: x => {body}")), true).methods.remove(0)
}

fn constant(body: &str) -> Option<String> {
    match folded(body).entry.body {
        beamtalk_ir::ir::Body { stmts, end: End::Jump(_, values) } if stmts.is_empty() => {
            values[0].constant().map(ToString::to_string)
        }
        _ => None,
    }
}

fn has(body: &str, operation: &str) -> bool {
    operations(&folded(body)).iter().any(|op| op.to_string() == operation)
}

#[test]
fn constants_fold() {
    for (body, answer) in [
        ("1 + 2", "3"),
        ("a := 2. b := a * a. b * b - 20", "-4"),
        ("-7 % 2", "-1"),
        ("-7 div: 2", "-3"),
        ("-6 bitAnd: 255", "250"),
        ("7 / 2", "3.5"),
        ("1 + 0.5", "1.5"),
        ("4294967296 * 4294967296", "18446744073709551616"),
        ("1 == 1.0", "true"),
        ("1 =:= 1.0", "false"),
        ("#(1, #a) =:= #(1, #a)", "true"),
        ("#{1 => 2, 3 => 4} =:= #{3 => 4, 1 => 2}", "true"),
        ("#{1 => #a, 1.0 => #b, 1 => #c}", "#{1 => #c, 1.0 => #b}"),
        ("(1 < 2 and: [2 >= 3]) ifTrue: [x run] ifFalse: [#no]", "#no"),
        ("#{#k => 5} match: [#{#j => v} -> v; #{#k => v} when: [v > 1] -> v + 1]", "6"),
        ("#(x, x) isNil", "false"),
        ("[1 + 1] on: Error do: [:e | e run]. 3", "unfolded"),
        ("[1 + 1] ensure: [#(x)]", "2"),
        ("[false] whileTrue: [x run]", "nil"),
    ] {
        assert_eq!(constant(body).as_deref().unwrap_or("unfolded"), answer, "{body}");
    }
}

#[test]
fn an_error_stays_even_if_its_result_is_unused() {
    for (body, operation) in [
        ("1 / 0", "/"),
        ("1 % 0", "rem"),
        ("1 div: 0", "div"),
        ("1.5 % 2", "rem"),
        ("1 + nil", "+"),
        ("1.0e308 * 10", "*"),
        ("1 + x", "+"),
        ("nil + 1", "send #+"),
        ("Missing", "class"),
        ("3 ifTrue: [1]", "send #ifTrue:"),
        ("[3] whileTrue: [1]", "call beamtalk_inline:not_boolean"),
        ("3 match: [4 -> 1]", "call erlang:error"),
    ] {
        assert!(has(&format!("{body}. 0"), operation), "{body}");
    }
}

#[test]
fn what_releases_of_erlang_disagree_on_is_left_to_the_vm() {
    for body in ["0.0 =:= -0.0", "#{0.0 => 1, -0.0 => 2}", "0.0 * -1", "9007199254740993 > 9007199254740992.0"] {
        assert_eq!(constant(body), None, "{body}");
    }
    assert_eq!(in_object("run: x => #(x ifNil: [0.0] ifNotNil: [-0.0])").matches("0.0").count(), 2);
}

#[test]
fn constants_cannot_grow_without_bound() {
    for step in ["a := a * a. ", "a := #(a, a). "] {
        let size = folded(&format!("a := 3. {}a", step.repeat(100))).to_string().len();
        assert!(size < 20_000, "{step} gives {size} bytes");
    }
}

#[test]
fn a_constant_holds_only_in_its_own_arm() {
    assert_shown!(in_object, "run: x => a := 1. x ifNil: [a := a + 1. x log: a * 10]. #(a)");
}

#[test]
fn known_kinds_remove_real_sends_and_their_blocks() {
    assert_shown!(
        in_object,
        "run: x => (x isNil or: [x == 0]) ifTrue: [1] ifFalse: [2]",
        "run: x => (1 + x) * x > 5 ifTrue: [x] ifFalse: [0]",
        "run: x => x match: [i :: Integer -> i + 1; _ -> 0]",
        "run => #(1, 2) collect: [:each | #(each)]",
    );
}

#[test]
fn a_loop_keeps_only_the_parameters_that_change_and_are_used() {
    assert_shown!(in_actor, "run: x => s := 0. last := 0. 1 to: x do: [:i | s := s + i. last := i]. s");
}

#[test]
fn a_loop_parameter_that_changes_its_kind_is_tested() {
    assert!(has("a := 0. b := 0. 1 to: 3 do: [:_i | a + 1. a := b. b := x]", "send #+"));
    assert!(!has("a := 0. b := 0. 1 to: 3 do: [:_i | a + 1. a := b. b := 0.5]", "send #+"));

    let names: Vec<String> = (0..30).map(|index| format!("v{index}")).collect();
    let declare: String = names.iter().map(|name| format!("{name} := 0. ")).collect();
    let shift: String = names.windows(2).map(|pair| format!("{} := {}. ", pair[0], pair[1])).collect();
    assert!(has(&format!("{declare}1 to: 99 do: [:_i | v0 + 1. {shift}v29 := x]"), "send #+"));
}

#[test]
fn only_a_body_that_can_raise_keeps_its_try() {
    let tries = |body: &str| {
        let mut count = 0;
        each_body(&folded(body), |body| count += body.stmts.iter().filter(|s| matches!(s, Stmt::Try { .. })).count());
        count
    };
    assert_eq!(tries("[#(x)] ensure: [x close]"), 0);
    assert_eq!(tries("[1 / x] ensure: [x close]"), 1);
}

#[test]
fn the_passes_reach_their_fixpoint_on_real_methods() {
    for method in real_methods(true) {
        let mut again = method.clone();
        passes::run(&mut again, beamtalk_driver::verified).unwrap();
        assert!(again == method, "{method}\nbecomes\n{again}");
    }
}

#[test]
fn a_short_numeric_method_has_a_copy_without_sends() {
    let source =
        "Value subclass: Box\n  field: w = 0\n  field: h = 0\n  area: scale => self.w * self.h + (scale * self.w)";
    assert_shown!(|source| crate::text(crate::program(source, true)), source);
}

#[test]
fn a_field_that_was_read_or_written_is_not_searched_for_again() {
    let source = crate::actor("turn: x => first := self.n. self.n := x. #(first, self.n, self.n)");
    let method = crate::program(&source, true).methods.remove(0);
    assert_eq!(crate::operations(&method).iter().filter(|op| op.to_string() == "get n").count(), 1, "{method}");
}
