//! A List that a loop only appends to is kept *growing*, with its new elements apart and reversed, until it is read.
//!
//! Such a version of a variable never leaves the function. It is *settled* after the loop, where a handler may find
//! it, and wherever a closure takes it.

use beamtalk_semantics::analysis::{Binding, LocalId};
use beamtalk_semantics::selectors::{self, Control, Iteration, Mark};
use beamtalk_semantics::sends::{Inlined, Receiver, SendKind};
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Message, Statement};

use super::threaded::{Prelude, ThreadedValue};
use super::{Lowering, Slot};
use crate::ir::{End, Op, Pattern, RuntimeFn, Value};

/// A variable, and the reads of it that can take it as it grows.
#[derive(Debug)]
pub struct Growing {
    local: LocalId,
    reads: Vec<*const Expr>,
}

impl Lowering<'_> {
    /// Lowers a loop, in which those variables grow that it only appends to.
    pub(super) fn while_growing(
        &mut self,
        inlined: &Inlined,
        message: &Message,
        lower: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> ThreadedValue {
        if !inlined.control.repeats() || self.is_debugged() {
            return lower(self);
        }
        let blocks: Vec<&Block> = inlined.blocks.iter().flatten().copied().collect();
        let assigned = self.analysis.state_effects(message).assigns.iter();
        let free = assigned.filter(|local| !self.is_growing(**local) && !self.frame.cells.contains(local));
        let variables: Vec<Growing> = free.filter_map(|local| self.only_appended(*local, &blocks)).collect();
        let locals: Vec<LocalId> = variables.iter().map(|growing| growing.local).collect();
        let total = match inlined.control {
            Control::Iterate(Iteration::Inject) => self.appended_total(blocks[0]),
            _ => None,
        };
        let (outer, has_total) = (self.frame.growing.len(), total.is_some());
        self.frame.growing.extend(variables.into_iter().chain(total));
        self.frame.has_grown.extend(&locals);

        let mut out = Prelude::default();
        let answer = out.splice(lower(self));
        self.frame.growing.truncate(outer);
        self.settle_slots(&mut out, &locals.into_iter().map(Slot::Local).collect::<Vec<_>>());
        let answer = if has_total { self.run(&mut out, Op::Call(RuntimeFn::SettleList), vec![answer]) } else { answer };
        out.giving(answer)
    }

    /// If every read of the variable is that in `items := items add: x`.
    fn only_appended(&self, local: LocalId, blocks: &[&Block]) -> Option<Growing> {
        let appends = |value| self.appended_to(value).filter(|read| self.reads(read, local));
        if !self.analysis.locals[local].sources.iter().any(|source| source.value.and_then(appends).is_some()) {
            return None;
        }
        let mut reads = Vec::new();
        each_expr(blocks, |expr| match &expr.kind {
            ExprKind::Assign { name, value, .. } if self.analysis.local(name) == Some(local) => {
                reads.extend(self.appended_to(value).filter(|read| self.reads(read, local)));
            }
            _ => {}
        });
        self.if_all_reads(local, blocks, reads)
    }

    /// The first parameter of `inject:into:`'s block, if the block only answers it, as it is or with more.
    fn appended_total(&self, block: &Block) -> Option<Growing> {
        let (local, mut reads) = (self.local(&block.params[0].name), Vec::new());
        self.find_answers(block, &mut reads);
        reads.retain(|(read, _)| self.reads(read, local));
        let is_plain = self.analysis.locals[local].sources.len() == 1 && !self.analysis.state_effects(block).returns;
        let appends = reads.iter().any(|(_, is_appended)| *is_appended);
        self.if_all_reads(local, &[block], reads.into_iter().map(|(read, _)| read).collect())
            .filter(|_| is_plain && appends)
    }

    /// The expressions that a block answers, and whether it appends to each first.
    fn find_answers<'e>(&self, block: &'e Block, found: &mut Vec<(&'e Expr, bool)>) {
        let Some(last) = block.body.iter().rev().find_map(Statement::as_expr).map(Expr::unparenthesised) else {
            return;
        };
        if let ExprKind::Send(_, message) = &last.kind
            && let SendKind::Inlined(Inlined { control: Control::Conditional(..), .. }) = self.resolved(message).kind
        {
            let branches = message.arguments.iter().filter_map(beamtalk_semantics::sends::literal_block);
            branches.for_each(|branch| self.find_answers(branch, found));
        } else {
            found.push(self.appended_to(last).map_or((last, false), |read| (read, true)));
        }
    }

    fn if_all_reads(&self, local: LocalId, blocks: &[&Block], reads: Vec<&Expr>) -> Option<Growing> {
        let mut count = 0;
        each_expr(blocks, |expr| count += usize::from(self.reads(expr, local)));
        (count > 0 && count == reads.len())
            .then(|| Growing { local, reads: reads.into_iter().map(std::ptr::from_ref).collect() })
    }

    fn appended_to<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Send(receiver, message) = &expr.unparenthesised().kind else { return None };
        selectors::has(&message.selector.text, Mark::Appends).then(|| receiver.unparenthesised())
    }

    fn reads(&self, expr: &Expr, local: LocalId) -> bool {
        matches!(&expr.kind, ExprKind::Variable(name) if self.analysis.binding(name) == Some(Binding::Local(local)))
    }

    fn is_growing(&self, local: LocalId) -> bool {
        self.frame.growing.iter().any(|growing| growing.local == local)
    }

    /// The value as other code may see it.
    pub(super) fn settled(&mut self, out: &mut Prelude, local: LocalId, value: Value) -> Value {
        if self.is_growing(local) { self.run(out, Op::Call(RuntimeFn::SettleList), vec![value]) } else { value }
    }

    /// For a point that a loop which has ended may have jumped or raised to.
    pub(super) fn settle_slots(&mut self, out: &mut Prelude, slots: &[Slot]) {
        for slot in slots {
            if matches!(slot, Slot::Local(local) if self.frame.has_grown.contains(local) && !self.is_growing(*local)) {
                self.update(out, *slot, Op::Call(RuntimeFn::SettleList), vec![self.current(*slot)]);
            }
        }
    }

    fn growing_read(&self, expr: &Expr) -> Option<LocalId> {
        let mut growing = self.frame.growing.iter();
        growing.find(|growing| growing.reads.contains(&std::ptr::from_ref(expr))).map(|growing| growing.local)
    }

    /// The expression, if it reads a growing variable or appends to one.
    pub(super) fn as_growing(&mut self, expr: &Expr) -> Option<ThreadedValue> {
        let ExprKind::Send(receiver, message) = &expr.kind else {
            return self.growing_read(expr).map(|local| self.read_version(local));
        };
        let local = self.growing_read(receiver.unparenthesised())?;
        let (mut out, selector) = (Prelude::default(), message.selector.text.as_str());
        let list = out.splice(self.read_version(local));
        let more = out.splice(self.expr(&message.arguments[0]));
        let args = vec![list.clone(), Value::atom(selector), more.clone()];
        let grown = self.run(&mut out, Op::Call(RuntimeFn::GrowList), args);
        let result = out.splice(self.join_value(self.state_slot(), |this, done| {
            let sent = this.arm(done, Pattern::atom("false"), |this| {
                let mut out = Prelude::default();
                let receiver = this.settled(&mut out, local, list);
                let answer = out.splice(this.dispatch(Receiver::Other, selector, vec![receiver, more]));
                out.giving(answer)
            });
            let appended = this.arm(done, Pattern::Any, |_| ThreadedValue::pure(grown.clone()));
            End::Case(grown, vec![sent, appended]).into()
        }));
        Some(out.giving(result))
    }
}

fn each_expr<'e>(blocks: &[&'e Block], mut visit: impl FnMut(&'e Expr)) {
    blocks.iter().flat_map(|block| &block.body).filter_map(Statement::as_expr).for_each(|expr| expr.walk(&mut visit));
}
