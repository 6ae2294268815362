//! Counts the jumps to each label.

use crate::ir::{Body, End, Label, Method, Stmt, Value};

#[derive(Debug, Clone, Copy, Default)]
pub struct Jumps<'m> {
    pub count: usize,
    /// Whether one lies in a loop that the label is outside of.
    pub leaves_loop: bool,
    /// What the last of them brings.
    pub last_args: &'m [Value],
}

/// Indexed by label. Where a join is followed only by a jump, the jumps to it count for that jump's label too.
pub fn count(method: &Method) -> Vec<Jumps<'_>> {
    let mut labels = vec![Tally::default(); method.label_count as usize];
    method.functions().for_each(|function| tally(&function.body, 0, &mut labels));
    labels
        .iter()
        .map(|label| Jumps { count: label.count, leaves_loop: label.deepest > label.depth, last_args: label.last_args })
        .collect()
}

/// Depths are numbers of enclosing loops.
#[derive(Clone, Copy, Default)]
struct Tally<'m> {
    count: usize,
    depth: usize,
    deepest: usize,
    last_args: &'m [Value],
}

fn tally<'m>(body: &'m Body, depth: usize, labels: &mut [Tally<'m>]) {
    let at = |label: &Label| label.0 as usize;
    for stmt in &body.stmts {
        if let Stmt::Join { label, .. } = stmt {
            labels[at(label)].depth = depth;
        }
    }
    let mut nested = body.nested();
    if matches!(body.end, End::Loop { .. }) {
        tally(nested.pop().expect("a loop has a body"), depth + 1, labels);
    }
    nested.into_iter().for_each(|inner| tally(inner, depth, labels));
    if let End::Jump(target, args) = &body.end {
        let reached = match body.stmts.last() {
            Some(Stmt::Join { label, .. }) => labels[at(label)],
            _ => Tally { count: 1, depth, deepest: depth, last_args: args },
        };
        let target = &mut labels[at(target)];
        target.last_args = args;
        target.count += reached.count;
        target.deepest = target.deepest.max(reached.deepest);
    }
}
