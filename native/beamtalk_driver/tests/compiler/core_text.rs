//! The Core Erlang for each shape that a label can take, and for constants.

use crate::{actor, object, program, with_job};

fn core(source: &str) -> String {
    let text = beamtalk_core_erlang::print(&with_job(source, true, |job| job.core(&program(source, true))));
    text[text.find("\n\n").unwrap() + 2..text.find("\n'module_info'/0 =").unwrap()].to_owned()
}

fn in_object(methods: &str) -> String {
    core(&object(methods))
}

#[test]
fn a_last_self_send_is_a_tail_call() {
    assert_shown!(|methods| core(&actor(methods)), "spin => self.n := 1. self spin");
}

#[test]
fn a_join_is_a_let() {
    assert_shown!(in_object, "wrap: x => #(x ifNil: [0])");
}

#[test]
fn a_join_that_is_left_early_is_a_goto() {
    assert_shown!(in_object, "pick: x => x match: [{#ok, v} -> v; _ -> #(x)]");
}

#[test]
fn a_loop_is_a_local_function() {
    assert_shown!(in_object, "sum => s := 0. 1 to: 9 do: [:i | s := s + i]. s");
}

#[test]
fn a_protected_block_is_a_try() {
    assert_shown!(in_object, "guard: x => [x run] ensure: [x close]");
}

#[test]
fn constants_are_written_as_erlang_reads_them() {
    assert_shown!(in_object, "all => #(-1, 1.0e100, \"é\", #'naïve λ', #{#key => nil})");
}
