//! Chooses the Core Erlang construct for each label.
//!
//! Core Erlang has no general jump. A `let` takes several values but cannot be left early, a `letrec_goto` can be left
//! early but not reached from inside a function, and a loop is a function.

use std::collections::BTreeMap;

use beamtalk_ir::ir::{Body, End, Label, Method, Stmt};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// What follows the join is emitted in the place of each jump: there is only one, or it is itself only a jump.
    Inline,
    /// Every way out leads to the label, so a `let` takes the values.
    Values,
    /// The same, but a function has to hand them back.
    Tuple,
    Goto,
    Function,
}

#[derive(Debug, Clone, Copy, Default)]
struct Jumps {
    count: usize,
    /// Whether one lies in a local function that the label is outside of.
    crosses_function: bool,
}

/// The jumps that leave a piece of code.
#[derive(Default)]
struct Exits {
    jumps: BTreeMap<Label, Jumps>,
    /// Whether it may end by calling a local function. That gives one value, even if it is a loop without an end.
    calls_function: bool,
}

impl Exits {
    /// Adds the exits of code that is emitted where `reached` says.
    fn add(&mut self, other: Exits, reached: Jumps) {
        self.calls_function |= other.calls_function || reached.crosses_function;
        for (label, jumps) in other.jumps {
            let known = self.jumps.entry(label).or_default();
            known.count += jumps.count * reached.count;
            known.crosses_function |= jumps.crosses_function || reached.crosses_function;
        }
    }
}

const ONCE: Jumps = Jumps { count: 1, crosses_function: false };
const IN_FUNCTION: Jumps = Jumps { count: 1, crosses_function: true };

/// Indexed by label.
pub fn choose(method: &Method) -> Vec<Shape> {
    let mut shapes = vec![Shape::Inline; method.label_count as usize];
    for function in method.functions() {
        exits_of(&function.body, &mut shapes);
    }
    shapes
}

fn exits_of(body: &Body, shapes: &mut [Shape]) -> Exits {
    let mut exits = Exits::default();
    match &body.end {
        End::Jump(label, _) => drop(exits.jumps.insert(*label, ONCE)),
        End::Case(_, arms) => arms.iter().for_each(|arm| exits.add(exits_of(&arm.body, shapes), ONCE)),
        End::Loop { label, body, .. } => {
            exits.add(exits_of(body, shapes), IN_FUNCTION);
            exits.jumps.remove(label);
        }
        End::Unreachable => {}
    }
    let mut only_jumps = matches!(body.end, End::Jump(..));
    for stmt in body.stmts.iter().rev() {
        match stmt {
            Stmt::Bind { .. } => {}
            Stmt::Closure { function, .. } => drop(exits_of(&function.body, shapes)),
            Stmt::Try { label, body, handler, .. } => {
                let mut inside = exits_of(body, shapes);
                inside.add(exits_of(handler, shapes), ONCE);
                shapes[label.0 as usize] = bound(&inside);
            }
            Stmt::Join { label, body, .. } => {
                let mut inside = exits_of(body, shapes);
                let jumps = inside.jumps.remove(label).unwrap_or_default();
                let (shape, reached) = join_shape(jumps, &inside, only_jumps);
                inside.calls_function &= !matches!(shape, Shape::Values | Shape::Tuple);
                shapes[label.0 as usize] = shape;
                inside.add(exits, reached);
                exits = inside;
            }
        }
        only_jumps = false;
    }
    exits
}

/// The shape, and where it puts what follows the join.
fn join_shape(jumps: Jumps, inside: &Exits, rest_only_jumps: bool) -> (Shape, Jumps) {
    let is_left_early = !inside.jumps.is_empty();
    if rest_only_jumps || jumps.count == 0 || jumps.count == 1 && (is_left_early || !jumps.crosses_function) {
        (Shape::Inline, jumps)
    } else if !is_left_early {
        (bound(inside), ONCE)
    } else if jumps.crosses_function {
        (Shape::Function, IN_FUNCTION)
    } else {
        (Shape::Goto, ONCE)
    }
}

fn bound(inside: &Exits) -> Shape {
    if inside.calls_function { Shape::Tuple } else { Shape::Values }
}
