//! The IR as lowering makes it, before any pass.

use crate::{actor, object, program, text};

fn in_actor(methods: &str) -> String {
    text(program(&actor(methods), false))
}

fn in_object(methods: &str) -> String {
    text(program(&object(methods), false))
}

#[test]
fn a_write_in_an_argument_is_seen_by_the_next_argument() {
    assert_shown!(in_actor, "turn => self pair: (self.n := 1) with: self.n");
}

#[test]
fn state_is_published_around_a_send_to_another_object() {
    assert_shown!(in_actor, "tell: other => other visit: self");
}

#[test]
fn class_variables_are_threaded_like_fields() {
    assert_shown!(in_actor, "class reset => self.total := 0");
}

#[test]
fn a_conditional_yields_the_versions_that_it_changed() {
    assert_shown!(in_actor, "fill: x => y := 0. x ifNil: [self.n := y := 1]. y");
}

#[test]
fn a_loop_takes_the_versions_that_it_changes() {
    assert_shown!(in_actor, "drain => [self.n notNil] whileTrue: [self.n := nil]");
}

#[test]
fn a_raise_after_a_write_hands_the_versions_to_the_handler() {
    assert_shown!(in_object, "try: x => step := 0. [step := 1. x run] ensure: [x log: step]");
}

#[test]
fn a_local_that_a_closure_assigns_lives_in_a_cell() {
    assert_shown!(in_object, "latch => last := nil. [:x | last := x]");
}

#[test]
fn a_return_from_a_closure_throws_to_its_method() {
    assert_shown!(in_object, "find: x => x each: [:y | ^y]");
}
