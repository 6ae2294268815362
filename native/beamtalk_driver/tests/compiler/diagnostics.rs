//! The wording and place of what scope analysis and lowering find.

use beamtalk_driver::Job;
use beamtalk_semantics::Options;

use crate::{actor, object, program, rendered, with_job};

fn found(source: &str) -> String {
    let found =
        with_job(source, true, |job| job.program(&job.parse())).map_or_else(|found| found, |program| program.warnings);
    assert!(!found.is_empty(), "nothing is found in {source:?}");
    rendered(source, &found)
}

fn in_object(methods: &str) -> String {
    found(&object(methods))
}

fn in_actor(methods: &str) -> String {
    found(&actor(&format!("bump => self.n := self.n + 1\n  {methods}")))
}

#[test]
fn an_undefined_variable_gets_a_suggestion() {
    assert_shown!(in_object, "double: amount => amount + amuont", "late => #(1) do: [:x | inner := x. inner]. inner");
}

#[test]
fn self_and_super_have_their_places() {
    assert_shown!(found, "self", "Object subclass: Tool\n  parent => super");
}

#[test]
fn unused_names() {
    assert_shown!(in_object, "one => spare := 2. 1", "ignore: value => 1");
}

#[test]
fn a_variable_assigned_in_place_of_a_field() {
    assert_shown!(in_actor, "reset => n := 0", "next => n := n + 1. n");
}

#[test]
fn a_block_parameter_that_shadows() {
    assert_shown!(in_object, "all: x => x do: [:x | x run]");
}

#[test]
fn a_stored_block_that_reads_what_its_loop_assigns() {
    assert_shown!(in_object, "all => i := 0. bs := #(). [i < 3] whileTrue: [bs := bs add: [i]. i := i + 1]. bs");
}

#[test]
fn a_comparator_cannot_thread_state() {
    assert_shown!(
        in_actor,
        "order: items => items sortBy: [:a :b | (self bump) < b]",
        "order: items => items sortBy: [:a :b | self.n := a. a < b]",
        "class order: items => items sortBy: [:a :b | self.total := 1. a < b]",
    );
}

#[test]
fn a_block_for_erlang_cannot_thread_state() {
    assert_shown!(in_actor, "all: items => (Erlang lists) map: [:_x | self bump] with: items");
}

#[test]
fn a_comparator_may_read_state() {
    let source = actor("limit => self.n\n  order: items => items sortBy: [:a :b | a + self limit < b + self.n]");
    assert_eq!(program(&source, true).warnings, []);
}

#[test]
fn a_line_that_has_slipped_out_of_its_method_is_an_error_in_a_file_too() {
    for line in ["total + 1", "self run"] {
        let source = object(&format!("sum =>\n    total := 1\n{line}"));
        assert!(
            with_job(&source, true, |job| {
                let job = Job { options: &Options::default(), ..job };
                job.program(&job.parse())
            })
            .is_err(),
            "{line}"
        );
    }
}
