//! The building blocks of control flow: operations, joins, arms and jumps.

use beamtalk_semantics::analysis::Node;

use super::threaded::{Prelude, ThreadedValue};
use super::{Exit, Lowering, Slot, Target};
use crate::ir::{Arm, Body, End, Op, Pattern, RuntimeFn, Stmt, Value, Var};

impl Lowering<'_> {
    /// Runs an operation that has one result, with all that the state and any enclosing handler need around it.
    pub(super) fn run(&mut self, out: &mut Prelude, op: Op, args: Vec<Value>) -> Value {
        let operands = if matches!(op, Op::Call(_)) { Vec::new() } else { args.clone() };
        self.run_lending(out, op, args, operands)
    }

    /// Blocks may write the state meanwhile if one of the `operands` is a block or its owner.
    pub(super) fn run_lending(&mut self, out: &mut Prelude, op: Op, args: Vec<Value>, operands: Vec<Value>) -> Value {
        if self.is_attempted(&op) {
            return self.attempt(out, op, args, operands);
        }
        let lends = op.exposes_state() && self.has(Slot::State);
        if lends {
            self.publish(out, operands);
        }
        let result = self.temporary();
        self.bind(out, vec![result], op, args);
        if lends {
            self.take_state(out);
        }
        result.into()
    }

    pub(super) fn operation(&mut self, op: Op, args: Vec<Value>) -> ThreadedValue {
        let mut out = Prelude::default();
        let value = self.run(&mut out, op, args);
        out.giving(value)
    }

    /// Binds the results of an operation. The current versions are still those from before it.
    pub(super) fn bind(&mut self, out: &mut Prelude, results: Vec<Var>, op: Op, args: Vec<Value>) {
        if op.may_raise() && self.handler_needs_versions(&op) {
            out.push(self.guard_operation(results, op, args));
        } else {
            out.push(Stmt::Bind { results, op, args, span: self.span });
        }
    }

    /// Binds the slot's next version.
    pub(super) fn update(&mut self, out: &mut Prelude, slot: Slot, op: Op, args: Vec<Value>) {
        let version = self.new_version(slot);
        self.bind(out, vec![version], op, args);
        self.frame.values.insert(slot, version.into());
    }

    pub(super) fn publish(&mut self, out: &mut Prelude, mut operands: Vec<Value>) {
        operands.insert(0, self.current(Slot::State));
        self.bind(out, Vec::new(), Op::Publish, operands);
    }

    pub(super) fn take_state(&mut self, out: &mut Prelude) {
        self.update(out, Slot::State, Op::TakeState, Vec::new());
    }

    /// Calls a function that always raises.
    pub(super) fn raise(&mut self, mut out: Prelude, op: Op, args: Vec<Value>) -> Body {
        self.run(&mut out, op, args);
        out.finish(End::Unreachable)
    }

    /// Raises Erlang's `{tag, value}`.
    pub(super) fn fail(&mut self, tag: &str, value: Value) -> Body {
        let mut out = Prelude::default();
        let reason = self.run(&mut out, Op::Tuple, vec![Value::atom(tag), value]);
        self.raise(out, Op::Call(RuntimeFn::Error), vec![reason])
    }

    pub(super) fn bad_argument(&mut self) -> Body {
        self.raise(Prelude::default(), Op::Call(RuntimeFn::Error), vec![Value::atom("badarg")])
    }

    /// The slots that can get a new version inside a block, a `match:` or an inlined send.
    pub(super) fn slots_of<'n>(&self, subtree: impl Into<Node<'n>>) -> Vec<Slot> {
        let effects = self.analysis.state_effects(subtree);
        let changes = |local: &&usize| {
            !self.frame.cells.contains(local) && (effects.assigns.contains(local) || self.may_be_cell(**local))
        };
        let locals = effects.uses.iter().filter(changes).map(|local| Slot::Local(*local));
        locals.chain(self.state_slot()).collect()
    }

    pub(super) fn state_slot(&self) -> Vec<Slot> {
        if self.has(Slot::State) { vec![Slot::State] } else { Vec::new() }
    }

    pub(super) fn new_target(&mut self, slots: Vec<Slot>) -> Target {
        Target { label: self.new_label(), slots }
    }

    pub(super) fn jump(&self, target: &Target, mut values: Vec<Value>) -> End {
        values.extend(self.versions(&target.slots));
        End::Jump(target.label, values)
    }

    /// Runs `inside`, whose jumps to the target bring `N` values and the versions of the slots.
    pub(super) fn join<const N: usize>(
        &mut self,
        out: &mut Prelude,
        slots: Vec<Slot>,
        inside: impl FnOnce(&mut Self, &Target) -> Body,
    ) -> [Value; N] {
        let target = self.new_target(slots);
        let body = inside(self, &target);
        let values: [Var; N] = std::array::from_fn(|_| self.temporary());
        let results = values.iter().copied().chain(self.advance_all(&target.slots)).collect();
        out.push(Stmt::Join { label: target.label, results, body });
        values.map(Value::from)
    }

    pub(super) fn join_value(
        &mut self,
        slots: Vec<Slot>,
        inside: impl FnOnce(&mut Self, &Target) -> Body,
    ) -> ThreadedValue {
        let mut out = Prelude::default();
        let [value] = self.join(&mut out, slots, inside);
        out.giving(value)
    }

    /// Lowers one of several alternatives: afterwards the slots have the versions from before it.
    pub(super) fn alternative<T>(&mut self, slots: &[Slot], lower: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.versions(slots);
        let lowered = lower(self);
        self.frame.values.extend(slots.iter().copied().zip(before));
        lowered
    }

    /// An arm that brings its value to the target.
    pub(super) fn arm(
        &mut self,
        target: &Target,
        pattern: Pattern,
        lower: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> Arm {
        self.branch(target, pattern, |this| lower(this).close(|value| this.jump(target, vec![value])))
    }

    /// An arm that changes at most the target's slots, and ends as it likes.
    pub(super) fn branch(&mut self, target: &Target, pattern: Pattern, lower: impl FnOnce(&mut Self) -> Body) -> Arm {
        Arm { pattern, body: self.alternative(&target.slots, lower) }
    }

    /// Goes on if the subject fits the pattern, and answers what that bound; if not, runs `otherwise`.
    pub(super) fn require(
        &mut self,
        out: &mut Prelude,
        subject: Value,
        pattern: Pattern,
        otherwise: Body,
    ) -> Vec<Value> {
        let label = self.new_label();
        let bound: Vec<Value> = pattern.bound().into_iter().map(Value::from).collect();
        let results: Vec<Var> = bound.iter().map(|_| self.temporary()).collect();
        let arms =
            vec![Arm { pattern, body: End::Jump(label, bound).into() }, Arm { pattern: Pattern::Any, body: otherwise }];
        out.push(Stmt::Join { label, results: results.clone(), body: End::Case(subject, arms).into() });
        results.into_iter().map(Value::from).collect()
    }

    /// `^value`.
    pub(super) fn leave_method(&mut self, mut out: Prelude, value: Value) -> Prelude {
        let end = match self.frame.exit.clone() {
            Exit::Jump(target) => self.jump(&target, vec![value]),
            Exit::Protected(target) => self.jump(&target, vec![Value::atom("return"), value]),
            Exit::Session(label) => End::Jump(label, vec![value, self.session_variables(&mut out)]),
            Exit::Throw => {
                self.run(&mut out, Op::Call(RuntimeFn::ReturnHome), vec![self.current(Slot::Token), value]);
                End::Unreachable
            }
        };
        out.leave(end);
        out
    }

    pub(super) fn exiting_to<T>(&mut self, exit: Exit, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.exit, exit);
        let lowered = lower(self);
        self.frame.exit = outer;
        lowered
    }
}
