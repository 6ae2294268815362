//! Literal blocks: those that run on the spot, as a branch or a loop does, and those that escape.

use beamtalk_syntax::ast::{Block, Expr, ExprKind, Span};

use super::flow::Slot;
use super::{Inference, Use};
use crate::checker::ROUNDS;
use crate::ty::{Cause, Member, Type};

impl<'a> Inference<'a, '_> {
    pub(super) fn note_assignments(&mut self, statement: &'a Expr) {
        statement.walk(&mut |expr| {
            let names = match &expr.kind {
                ExprKind::Assign { name, .. } => vec![name],
                ExprKind::Destructure { pattern, .. } => pattern.names(),
                _ => return,
            };
            for local in names.into_iter().filter_map(|name| self.analysis.local(name)) {
                self.assignments.entry(local).or_default().push(expr.span);
            }
        });
    }

    /// Runs a block once, here, and answers its value. Parameters beyond those `given` are `Dynamic`.
    pub(super) fn enter(&mut self, block: &'a Block, given: &[Type<'a>], usage: Use) -> Type<'a> {
        self.branch(block, given, |this| this.statements(&block.body, usage))
    }

    pub(super) fn branch(
        &mut self,
        block: &'a Block,
        given: &[Type<'a>],
        body: impl FnOnce(&mut Self) -> Type<'a>,
    ) -> Type<'a> {
        for (place, param) in block.params.iter().enumerate() {
            self.declare(param, given.get(place).cloned().unwrap_or_else(|| Type::unknown(Cause::Parameter)));
        }
        let answer = self.unsurely(body);
        let declared = |param: &'a beamtalk_syntax::ast::Param| {
            param.annotation.as_ref().map_or_else(Type::dynamic, |it| self.annotated(it))
        };
        let whole = Member::holding("Block", block.params.iter().map(declared).chain([answer.clone()]));
        self.out.types.insert(block.span, self.made_at(whole, block.span));
        answer
    }

    /// For what may not run.
    pub(super) fn unsurely<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.unsure_depth += 1;
        let outcome = body(self);
        self.unsure_depth -= 1;
        outcome
    }

    /// Goes round until the flow at the start of a round holds for the next, and `round` answers that all else does.
    /// It is told when to give up on what still changes. Only the last round's findings are kept.
    pub(super) fn looping(&mut self, span: Span, mut round: impl FnMut(&mut Self, bool) -> bool) {
        let (findings, answer) = (self.out.findings.len(), self.out.answer.clone());
        self.repeats.push(span);
        for count in 1.. {
            let start = self.flow.clone();
            let is_steady = round(self, count > ROUNDS);
            let joined = start.join(&self.flow);
            let is_over = is_steady && joined == start || self.steps_left == 0;
            self.flow = if count >= ROUNDS { joined.widened(&start) } else { joined };
            if is_over {
                break;
            }
            self.steps_left -= 1;
            self.out.findings.truncate(findings);
            self.out.answer = answer.clone();
        }
        self.repeats.pop();
    }

    /// The type of a block that is a value.
    pub(super) fn closure(&mut self, block: &'a Block) -> Type<'a> {
        self.escape(block, &[], Use::Used);
        self.out.types[&block.span].clone()
    }

    /// A block that may run at any later time, any number of times. Answers its value.
    pub(super) fn escape(&mut self, block: &'a Block, given: &[Type<'a>], usage: Use) -> Type<'a> {
        let (outside, first) = (self.flow.clone(), self.history.len());
        let changing = self.assignments.keys().copied().filter(|local| self.may_change_after(*local, block.span));
        let changing: Vec<Slot> =
            changing.map(Slot::Local).chain(self.volatile.iter().map(|(slot, _)| *slot)).collect();
        changing.into_iter().for_each(|slot| self.forget(slot));
        if self.home.as_ref().is_some_and(|home| home.has_state || home.is_test) {
            self.flow = self.with_stale_fields(self.flow.clone());
        }
        self.repeats.push(block.span);
        let answer = self.enter(block, given, usage);
        self.repeats.pop();
        for (slot, _) in &self.history[first..] {
            let is_own = matches!(slot, Slot::Local(local) if self.is_declared_in(*local, block.span));
            if !is_own && self.volatile.iter().all(|(known, _)| known != slot) {
                self.volatile.push((*slot, self.repeats.first().unwrap_or(&block.span).start));
            }
        }
        self.flow = outside;
        answer
    }

    pub(super) fn is_declared_in(&self, local: usize, span: Span) -> bool {
        self.analysis.locals[local].declaration.is_some_and(|name| span.contains(self.analysis.nodes.node(name).span()))
    }

    fn may_change_after(&self, local: usize, block: Span) -> bool {
        let around = self.repeats.iter().find(|repeated| !self.is_declared_in(local, **repeated));
        let from = around.map_or(block.start, |repeated| repeated.start);
        !self.is_declared_in(local, block) && self.assignments[&local].iter().any(|assignment| assignment.end > from)
    }

    /// After a send that may have run an escaping block.
    pub(super) fn forget_volatile(&mut self, send: Span) {
        let slots: Vec<Slot> =
            self.volatile.iter().filter(|(_, from)| *from < send.end).map(|(slot, _)| *slot).collect();
        for slot in slots {
            self.forget(slot);
            self.history.push((slot, self.read(slot)));
        }
    }
}
