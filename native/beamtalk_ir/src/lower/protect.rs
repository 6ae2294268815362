//! Protected blocks: `on:do:` and `ensure:` see every write made before a raise.
//!
//! A protected block ends with an *outcome*: `done`, `return` or `raised`, a value, and the versions of its slots. An
//! operation that can raise after a write gets a `Try` of its own, which throws the current versions to the block's.

use beamtalk_syntax::ast::Block;

use super::threaded::{Prelude, ThreadedValue};
use super::{Exit, Lowering, Slot, Target};
use crate::constant::Constant;
use crate::ir::{Arm, Body, End, Op, Part, Pattern, Route, RuntimeFn, Stmt, Value, Var};

const UNWIND: &str = "$beamtalk_unwind";

pub struct Outcome {
    pub tag: Value,
    pub value: Value,
    pub may_return: bool,
}

impl Lowering<'_> {
    pub(super) fn on_do(&mut self, slots: Vec<Slot>, body: &Block, filter: Value, handler: &Block) -> ThreadedValue {
        let mut out = Prelude::default();
        let outcome = self.handling(&mut out, vec![filter.clone()], |this, out| this.protect(out, body));
        let value = out.splice(self.conclude(slots, outcome, |this, raised, done| {
            let mut out = Prelude::default();
            let exception = this.run(&mut out, Op::Call(RuntimeFn::MatchException), vec![raised.clone(), filter]);
            let pass_on = this.branch(done, Pattern::atom("false"), |this| this.raise_again(raised));
            let handle = this.arm(done, Pattern::Any, |this| this.inline_block(handler, vec![exception.clone()]));
            out.finish(End::Case(exception, vec![pass_on, handle]))
        }));
        out.giving(value)
    }

    pub(super) fn ensure(&mut self, body: &Block, cleanup: &Block) -> ThreadedValue {
        let mut out = Prelude::default();
        let outcome = self.handling(&mut out, Vec::new(), |this, out| this.protect(out, body));
        out.splice(self.inline_block(cleanup, Vec::new()));
        let value = out.splice(self.resume(outcome));
        out.giving(value)
    }

    /// Carries on as the outcome says.
    pub(super) fn resume(&mut self, outcome: Outcome) -> ThreadedValue {
        self.conclude(self.state_slot(), outcome, |this, raised, _| this.raise_again(raised))
    }

    fn conclude(
        &mut self,
        slots: Vec<Slot>,
        outcome: Outcome,
        on_raise: impl FnOnce(&mut Self, Value, &Target) -> Body,
    ) -> ThreadedValue {
        let Outcome { tag, value, may_return } = outcome;
        self.join_value(slots, |this, done| {
            let mut arms = vec![this.arm(done, Pattern::atom("done"), |_| ThreadedValue::pure(value.clone()))];
            if may_return {
                arms.push(this.branch(done, Pattern::atom("return"), |this| {
                    this.leave_method(Prelude::default(), value.clone()).finish(End::Unreachable)
                }));
            }
            arms.push(this.branch(done, Pattern::Any, |this| on_raise(this, value, done)));
            End::Case(tag, arms).into()
        })
    }

    /// `raised` is `{Class, Reason, Stack}`. It may be a `^` on its way out, which takes the state along.
    fn raise_again(&mut self, raised: Value) -> Body {
        let mut out = Prelude::default();
        if self.has(Slot::State) {
            self.publish(&mut out, Vec::new());
        }
        self.raise(out, Op::RaiseAgain, vec![raised])
    }

    fn protect(&mut self, out: &mut Prelude, block: &Block) -> Outcome {
        let target = self.new_target(self.slots_of(block));
        let jumps_out = self.frame.home.receiver.is_some() && !matches!(self.frame.exit, Exit::Throw);
        let exit = if jumps_out { Exit::Protected(target.clone()) } else { self.frame.exit.clone() };

        let inner = Some((target.slots.clone(), self.versions(&target.slots)));
        let outer = std::mem::replace(&mut self.frame.protected, inner);
        let body = self.alternative(&target.slots, |this| {
            let value = this.exiting_to(exit, |this| this.inline_block(block, Vec::new()));
            value.close(|value| this.jump(&target, vec![Value::atom("done"), value]))
        });
        self.frame.protected = outer;

        let caught = [self.temporary(), self.temporary(), self.temporary()];
        let direct = self.branch(&target, Pattern::Any, |this| this.raised(&target, caught));
        let unwound = self.alternative(&target.slots, |this| {
            let inner = [this.temporary(), this.temporary(), this.temporary()];
            let bound = inner.into_iter().chain(this.advance_all(&target.slots)).map(Part::Bind);
            let pattern =
                Pattern::Tuple(std::iter::once(Part::Constant(Constant::atom(UNWIND))).chain(bound).collect());
            let mut out = Prelude::default();
            let raised = this.run(&mut out, Op::Tuple, inner.map(Value::from).into());
            Arm { pattern, body: out.finish(this.jump(&target, vec![Value::atom("raised"), raised])) }
        });
        let handler = End::Case(caught[1].into(), vec![unwound, direct]).into();

        let [tag, value] = [self.temporary(), self.temporary()];
        let results = [tag, value].into_iter().chain(self.advance_all(&target.slots)).collect();
        out.push(Stmt::Try { label: target.label, results, body, caught, handler });
        self.settle_slots(out, &target.slots);
        let may_return = jumps_out && self.analysis.state_effects(block).returns;
        Outcome { tag: tag.into(), value: value.into(), may_return }
    }

    fn raised(&mut self, target: &Target, caught: [Var; 3]) -> Body {
        let mut out = Prelude::default();
        let parts = self.caught_parts(&mut out, caught);
        let raised = self.run(&mut out, Op::Tuple, parts);
        out.finish(self.jump(target, vec![Value::atom("raised"), raised]))
    }

    pub(super) fn caught_parts(&mut self, out: &mut Prelude, [class, reason, trace]: [Var; 3]) -> Vec<Value> {
        vec![class.into(), reason.into(), self.run(out, Op::Stacktrace, vec![trace.into()])]
    }

    /// Whether, if this operation raised, the enclosing protected block would have other versions than it began with.
    pub(super) fn handler_needs_versions(&self, op: &Op) -> bool {
        let moves_state = self.has(Slot::State) && (op.exposes_state() || matches!(op, Op::Send(_, Route::Passing)));
        self.frame.protected.as_ref().is_some_and(|(slots, first)| moves_state || self.versions(slots) != *first)
    }

    pub(super) fn guard_operation(&mut self, results: Vec<Var>, op: Op, args: Vec<Value>) -> Stmt {
        let protected = self.frame.protected.take();
        let slots = protected.as_ref().map(|(slots, _)| slots.clone()).unwrap_or_default();
        let caught = [self.temporary(), self.temporary(), self.temporary()];
        let handler = self.alternative(&slots, |this| {
            let mut out = Prelude::default();
            let mut unwind = this.caught_parts(&mut out, caught);
            if matches!(op, Op::Send(_, Route::Passing)) {
                let args = vec![unwind[0].clone(), unwind[1].clone(), this.current(Slot::State)];
                this.update(&mut out, Slot::State, Op::Call(RuntimeFn::StateAfterRaise), args);
            } else if op.exposes_state() && this.has(Slot::State) {
                this.take_state(&mut out);
            }
            unwind.insert(0, Value::atom(UNWIND));
            unwind.extend(this.versions(&slots));
            let unwind = this.run(&mut out, Op::Tuple, unwind);
            let no_frames = Constant::list([]).into();
            this.raise(out, Op::Call(RuntimeFn::Raise), vec![Value::atom("throw"), unwind, no_frames])
        });
        self.frame.protected = protected;

        let label = self.new_label();
        let inner: Vec<Var> = results.iter().map(|var| self.new_var(self.prefixes[var.0 as usize].clone())).collect();
        let end = End::Jump(label, inner.iter().copied().map(Value::from).collect());
        let body = Body { stmts: vec![Stmt::Bind { results: inner, op, args, span: self.span }], end };
        Stmt::Try { label, results, body, caught, handler }
    }

    /// The value of `lower`, which changes no local, or `false` if it raises.
    pub(super) fn or_false(&mut self, lower: impl FnOnce(&mut Self) -> ThreadedValue) -> ThreadedValue {
        let mut out = Prelude::default();
        let outcome = self.handling(&mut out, vec![Value::nil()], |this, out| Outcome {
            tag: Value::atom("done"),
            value: out.splice(this.catching_all(lower)),
            may_return: false,
        });
        out.giving(outcome.value)
    }

    fn catching_all(&mut self, lower: impl FnOnce(&mut Self) -> ThreadedValue) -> ThreadedValue {
        let done = self.new_target(self.state_slot());
        let protected = self.frame.protected.take();
        let body = self.arm(&done, Pattern::Any, lower).body;
        self.frame.protected = protected;
        let caught = [self.temporary(), self.temporary(), self.temporary()];
        let handler = self.jump(&done, vec![Value::atom("false")]).into();
        let result = self.temporary();
        let results = std::iter::once(result).chain(self.advance_all(&done.slots)).collect();
        let mut out = Prelude::default();
        out.push(Stmt::Try { label: done.label, results, body, caught, handler });
        out.giving(result)
    }
}
