//! The selector table's conformance: for every row, scope analysis, lowering and the library agree with it.

use std::collections::HashSet;

use beamtalk_ir::ir::{Method, Op, RuntimeFn};
use beamtalk_semantics::Hierarchy;
use beamtalk_semantics::selectors::{Control, Mark, Role, Row, Shape, TABLE, Treatment};
use beamtalk_syntax::ast::Side;

use crate::{LIBRARY, actor, operations, program, with_job};

fn arity(selector: &str) -> usize {
    if selector.starts_with(char::is_alphabetic) { selector.matches(':').count() } else { 1 }
}

/// A method that sends the row's selector. `operand` gives the receiver and then each argument.
fn sending(row: &Row, operand: impl Fn(usize) -> String) -> String {
    let keywords = row.selector.split_inclusive(':').enumerate();
    let message: String = match arity(row.selector) {
        0 => format!(" {}", row.selector),
        1 => format!(" {} {}", row.selector, operand(1)),
        _ => keywords.map(|(index, keyword)| format!(" {keyword} {}", operand(index + 1))).collect(),
    };
    actor(&format!("run: x => local := x. {}{message}. local", operand(0)))
}

/// The same with this body in the literal block at `place`.
fn with_block(row: &Row, place: usize, body: &str) -> Method {
    let operand = |index| {
        let body = if index == place { body } else { "x" };
        match row.operands[index] {
            Shape::Value | Shape::Symbol | Shape::String => "x".to_owned(),
            Shape::Block(0) => format!("[{body}]"),
            Shape::Block(count) => format!("[{}| {body}]", (0..count).map(|n| format!(":_p{n} ")).collect::<String>()),
            Shape::OptionalParam => format!("[:_p | {body}]"),
        }
    };
    program(&sending(row, operand), false).methods.remove(0)
}

fn control_blocks() -> impl Iterator<Item = (&'static Row, Control, usize)> {
    TABLE.iter().flat_map(|row| {
        row.operands.iter().enumerate().filter_map(move |(place, shape)| match row.treatment {
            Treatment::Control(control) if *shape != Shape::Value => Some((row, control, place)),
            _ => None,
        })
    })
}

fn sends(method: &Method, selector: &str) -> bool {
    operations(method).iter().any(|op| matches!(op, Op::Send(sent, _) if sent == selector))
}

#[test]
fn each_selector_has_one_row_that_covers_its_operands() {
    assert_eq!(TABLE.iter().map(|row| row.selector).collect::<HashSet<_>>().len(), TABLE.len());
    for row in TABLE.iter().filter(|row| row.strict.is_some()).chain(control_blocks().map(|(row, ..)| row)) {
        assert_eq!(row.operands.len(), 1 + arity(row.selector), "{}", row.selector);
    }
}

#[test]
fn a_field_write_in_any_inlined_block_is_threaded() {
    for (row, _, place) in control_blocks() {
        let method = with_block(row, place, "self.n := x");
        assert!(operations(&method).contains(&&Op::PutField("n".into())), "{method}");
    }
}

#[test]
fn only_a_selector_that_another_class_may_define_makes_closures() {
    for (row, control, place) in control_blocks() {
        let method = with_block(row, place, "x");
        let may_be_sent = control.role() != Role::Inline;
        assert_eq!((sends(&method, row.selector), !method.makers.is_empty()), (may_be_sent, may_be_sent), "{method}");
    }
}

#[test]
fn a_local_needs_a_cell_only_for_the_real_send() {
    for (row, control, place) in control_blocks() {
        let method = with_block(row, place, "local := x");
        let has_cell = operations(&method).contains(&&Op::Call(RuntimeFn::CaptureCell));
        assert_eq!(has_cell, control.role() != Role::Inline, "{method}");
    }
}

#[test]
fn without_literal_blocks_a_selector_is_sent_unless_the_table_has_code_for_it() {
    for row in TABLE.iter().filter(|row| !row.has(Mark::ForeignEquality)) {
        let method = program(&sending(row, |_| "x".into()), false).methods.remove(0);
        let is_sent = !row.is_never_looked_up() && row.intrinsic_name().is_none();
        assert_eq!(sends(&method, row.selector), is_sent, "{method}");
    }
}

#[test]
fn a_comparator_refuses_a_field_write() {
    for row in TABLE.iter().filter(|row| row.treatment == Treatment::Comparator) {
        let source = sending(row, |index| ["x", "[:a :b | self.n := a. b]"][index].into());
        let found = with_job(&source, true, |job| job.program(&job.parse())).err().unwrap_or_default();
        assert!(found.iter().any(|each| each.category == beamtalk_syntax::Category::State), "{}", row.selector);
    }
}

#[test]
fn perform_finds_a_real_method_for_each_selector_that_is_bypassed() {
    let library = Hierarchy::new(LIBRARY.world.clone());
    for row in TABLE.iter().filter(|row| !row.is_never_looked_up()) {
        for class in ["Integer", "True", "False", "Block", "List", "Array", "Set", "Interval"] {
            let method = library.lookup(class, Side::Instance, row.selector);
            assert!(!row.bypasses(class) || method.is_some(), "{class} lacks {}", row.selector);
        }
    }
}
