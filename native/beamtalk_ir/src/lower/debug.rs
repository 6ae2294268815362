//! The debug tier: the same lowering, with a call to the debugger before each statement and wherever a send may fail.
//!
//! Code is debugged where it has an *activation*, which stands for one run of a method and which its closures take
//! along. What the debugger assigns to a local makes no version: each read asks whether its version has been *amended*.

use beamtalk_semantics::Unit;
use beamtalk_semantics::analysis::{Analysis, LocalId, Node};
use beamtalk_semantics::selectors::Control;
use beamtalk_semantics::sends::{SendKind, literal_block};
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Span, Statement};

use super::protect::Outcome;
use super::threaded::{Prelude, ThreadedValue};
use super::{Exit, Lowering, Slot};
use crate::constant::Constant;
use crate::ir::{Body, End, Op, Pattern, Route, RuntimeFn, Stmt, Test, Value};

/// What is known of the body, if any of it is debugged.
#[derive(Default)]
pub(super) struct Debugging {
    /// The literal blocks of `Debugger run:`, which are debugged in any tier.
    roots: Vec<Span>,
    first_statement: Option<Span>,
    /// The blocks and the arms.
    scopes: Vec<Span>,
    assignments: Vec<Span>,
    /// The sends whose value is the answer of the method or closure that is being lowered.
    last_sends: Vec<Span>,
}

/// Where the state is once an operation has raised.
#[derive(Clone, Copy, PartialEq)]
enum StateAfter {
    Unchanged,
    Published,
    Passed,
}

impl Debugging {
    pub(super) fn new(analysis: &Analysis) -> Self {
        let roots = analysis.sends.iter().filter_map(|(id, send)| {
            let class = send.receiver.class().filter(|class| class.name.text == "stdlib@Debugger");
            let Node::Message(message) = class.map(|_| analysis.nodes.node(*id))? else { return None };
            let block = literal_block(message.arguments.first()?).filter(|_| message.selector.text == "run:")?;
            Some(block.span)
        });
        Self { roots: roots.collect(), ..Self::default() }
    }

    fn survey(&mut self, body: &[Statement]) {
        each_expr(body, &mut |expr| match &expr.kind {
            ExprKind::Block(block) => self.scopes.push(block.span),
            ExprKind::Match { arms, .. } => {
                self.scopes.extend(arms.iter().map(|arm| arm.pattern.span.to(arm.body.span)))
            }
            ExprKind::Assign { .. } | ExprKind::Destructure { .. } => self.assignments.push(expr.span),
            _ => {}
        });
    }

    /// Whether a variable that is declared there has a value at the statement.
    fn reaches(&self, declaration: Span, statement: Span) -> bool {
        let is_pending = |span: &Span| span.start == declaration.start && span.contains(statement);
        declaration.end <= statement.start
            && self.scopes.iter().all(|scope| !scope.contains(declaration) || is_inside(statement, *scope))
            && !self.assignments.iter().any(|span| is_pending(span) && *span != statement)
    }
}

/// A block may itself be a statement.
fn is_inside(statement: Span, scope: Span) -> bool {
    scope.contains(statement) && scope != statement
}

fn each_expr<'a>(body: &'a [Statement], visit: &mut impl FnMut(&'a Expr)) {
    body.iter().filter_map(Statement::as_expr).for_each(|statement| statement.walk(visit));
}

fn last_expr(body: &[Statement]) -> Option<&Expr> {
    body.iter().rev().find_map(Statement::as_expr)
}

/// Adds the sends that may give the expression its value, with nothing left to do after them.
fn add_last_sends(analysis: &Analysis, expr: Option<&Expr>, found: &mut Vec<Span>) {
    let Some(expr) = expr.map(Expr::unparenthesised) else { return };
    match &expr.kind {
        ExprKind::Match { arms, .. } => arms.iter().for_each(|arm| add_last_sends(analysis, Some(&arm.body), found)),
        ExprKind::Send(_, message) => match analysis.send(message).map(|send| &send.kind) {
            Some(SendKind::Ordinary | SendKind::Special(_)) => found.push(expr.span),
            Some(SendKind::Inlined(inlined)) => {
                if let Control::Conditional(..) | Control::Logical(_) | Control::NilTest(..) | Control::Apply =
                    inlined.control
                {
                    for block in inlined.blocks.iter().flatten() {
                        add_last_sends(analysis, last_expr(&block.body), found);
                    }
                }
            }
            _ => {}
        },
        _ => {}
    }
}

/// What both operands must be for the operation to succeed, short of an overflow.
fn safe_operands(op: &Op, args: &[Value]) -> Option<Test> {
    let has_divisor = || matches!(args[1].constant(), Some(by @ Constant::Integer(_)) if *by != Constant::integer(0));
    match op {
        Op::Arithmetic("+" | "-" | "*") | Op::Compare(_) => Some(Test::Number),
        Op::Arithmetic("band" | "bor" | "bxor") => Some(Test::Integer),
        Op::Arithmetic("div" | "rem") if has_divisor() => Some(Test::Integer),
        _ => None,
    }
}

/// The line and column of each statement of a body, in order.
pub fn steps(unit: &Unit, body: &[Statement]) -> Constant {
    let start = |statement: &Statement| statement.as_expr().map(|expr| expr.span.start);
    let mut starts: Vec<u32> = body.iter().filter_map(start).collect();
    each_expr(body, &mut |expr| {
        if let ExprKind::Block(block) = &expr.kind {
            starts.extend(block.body.iter().filter_map(start));
        }
    });
    starts.sort_unstable();
    Constant::list(starts.into_iter().map(|start| position(unit, start)))
}

fn position(unit: &Unit, offset: u32) -> Constant {
    let (line, column) = unit.lines.position(offset);
    Constant::Tuple(vec![Constant::integer(line), Constant::integer(column)])
}

impl Lowering<'_> {
    pub(super) fn is_debugged(&self) -> bool {
        self.has(Slot::Activation)
    }

    /// For the body of a method or an input, whose frame the debugger has made.
    pub(super) fn begin_debugging(&mut self, out: &mut Prelude, body: &[Statement]) {
        if self.context.unit.tier() == beamtalk_semantics::Tier::Debug {
            self.debugging.survey(body);
            self.debugging.first_statement = body.iter().find_map(Statement::as_expr).map(|expr| expr.span);
            self.update(out, Slot::Activation, Op::Call(RuntimeFn::Activation), Vec::new());
            if self.frame.home.receiver.is_some() {
                let (analysis, found) = (self.analysis, &mut self.debugging.last_sends);
                add_last_sends(analysis, last_expr(body), found);
                each_expr(body, &mut |expr| {
                    if let ExprKind::Return(value) = &expr.kind {
                        add_last_sends(analysis, Some(value), found);
                    }
                });
            }
        }
    }

    pub(super) fn debugs(&self, block: &Block) -> bool {
        self.is_debugged() || self.debugging.roots.contains(&block.span)
    }

    /// What the closure of a debugged block takes along.
    pub(super) fn activation_for(&mut self, out: &mut Prelude, block: &Block) -> Value {
        if !self.debugging.roots.contains(&block.span) {
            return self.current(Slot::Activation);
        }
        self.debugging.survey(&block.body);
        let unit = self.context.unit;
        let line = unit.lines.line(block.span.start);
        let text = Span { start: unit.lines.offset(line, 1), ..block.span }.text(unit.source);
        let args = [Constant::binary(&unit.options.file), Constant::integer(line), Constant::binary(text)];
        self.run(out, Op::Call(RuntimeFn::BlockActivation), args.map(Value::from).into())
    }

    /// Tells the debugger of the statement, and of the variables in scope. Those that a closure lacks have index 0.
    pub(super) fn announce(&mut self, out: &mut Prelude, statement: Span) {
        if !self.is_debugged() {
            return;
        }
        let (mut variables, mut values, mut has_cells) = (Vec::new(), Vec::new(), false);
        for (id, local) in self.analysis.locals.iter().enumerate() {
            let declaration = local.declaration.map(|name| self.analysis.nodes.node(name).span());
            if declaration.is_some_and(|declaration| !self.debugging.reaches(declaration, statement)) {
                continue;
            }
            let version = self.frame.values.get(&Slot::Local(id)).cloned();
            let index = version.as_ref().map_or(0, |_| values.len() + 1);
            has_cells |= version.is_some() && (self.may_be_cell(id) || self.frame.cells.contains(&id));
            values.extend(version);
            variables.push(Constant::Tuple(vec![
                Constant::atom(local.name),
                Constant::integer(id),
                Constant::integer(index),
            ]));
        }
        let site = Constant::Tuple(vec![
            Constant::atom("site"),
            position(self.context.unit, statement.start),
            Constant::boolean(self.debugging.first_statement == Some(statement)),
            Constant::List(variables),
            Constant::boolean(has_cells),
        ]);
        self.at(statement, |this| {
            let values = this.run(out, Op::Tuple, values);
            this.run(out, Op::Call(RuntimeFn::Step), vec![site.into(), values]);
        });
    }

    /// The local's current version, or what the debugger has put in its place.
    pub(super) fn amended(&mut self, out: &mut Prelude, local: LocalId) -> Value {
        let version = self.current(Slot::Local(local));
        if !self.is_debugged() || self.frame.cells.contains(&local) || self.analysis.locals[local].is_receiver() {
            return version;
        }
        let args = vec![self.current(Slot::Activation), Value::integer(local), version];
        self.run(out, Op::Call(RuntimeFn::Amended), args)
    }

    /// The program's own assignment ends an amendment.
    pub(super) fn note_assignment(&mut self, out: &mut Prelude, local: LocalId) {
        if self.is_debugged() {
            self.run(out, Op::Call(RuntimeFn::Assigned), vec![self.current(Slot::Activation), Value::integer(local)]);
        }
    }

    /// The body of a closure, in a frame of its own.
    pub(super) fn block_frame(&mut self, block: &Block, args: Vec<Value>) -> ThreadedValue {
        if !self.is_debugged() {
            return self.inline_block(block, args);
        }
        let mut out = Prelude::default();
        let below = self.run(&mut out, Op::Call(RuntimeFn::EnterBlock), vec![self.current(Slot::Activation)]);
        let done = self.new_target(self.slots_of(block));
        let outer = std::mem::take(&mut self.debugging.last_sends);
        add_last_sends(self.analysis, last_expr(&block.body), &mut self.debugging.last_sends);
        let body = self.arm(&done, Pattern::Any, |this| this.inline_block(block, args)).body;
        self.debugging.last_sends = outer;
        let caught = [self.temporary(), self.temporary(), self.temporary()];
        let mut handler = Prelude::default();
        let parts = self.caught_parts(&mut handler, caught);
        let raised = self.run(&mut handler, Op::Tuple, parts);
        let answer = self.run(&mut handler, Op::Call(RuntimeFn::BlockFailed), vec![below.clone(), raised]);
        let handler = handler.finish(self.jump(&done, vec![answer]));
        let value = self.temporary();
        let results = std::iter::once(value).chain(self.advance_all(&done.slots)).collect();
        out.push(Stmt::Try { label: done.label, results, body, caught, handler });
        let value = self.run(&mut out, Op::Call(RuntimeFn::LeaveBlock), vec![below, value.into()]);
        out.giving(value)
    }

    /// Whether the send being lowered is the last thing that its frame does.
    pub(super) fn is_last_send(&self) -> bool {
        let leaves_at_once = match self.frame.exit {
            Exit::Throw => true,
            Exit::Jump(_) => !self.has(Slot::Token),
            Exit::Protected(_) | Exit::Session(_) => false,
        };
        self.is_debugged() && leaves_at_once && self.debugging.last_sends.contains(&self.span)
    }

    /// Loops are written with last sends. So on a deep stack the frame answers what it `would` do, and the debugger
    /// does that once the frame has ended.
    pub(super) fn unless_deep(
        &mut self,
        would: [Value; 2],
        operands: Vec<Value>,
        send: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> ThreadedValue {
        self.join_value(self.state_slot(), |this, done| {
            let mut out = Prelude::default();
            let is_deep = this.run(&mut out, Op::Call(RuntimeFn::IsDeep), Vec::new());
            let later = this.arm(done, Pattern::atom("true"), |this| {
                let (mut out, [what, from]) = (Prelude::default(), would);
                let operands = this.list_of(&mut out, operands);
                let deferred = this.run(&mut out, Op::Tuple, vec![Value::atom("$beamtalk_tail"), what, from, operands]);
                out.giving(deferred)
            });
            let now = this.arm(done, Pattern::Any, send);
            out.finish(End::Case(is_deep, vec![later, now]))
        })
    }

    /// Runs protected code, while the debugger knows which errors will be handled.
    pub(super) fn handling(
        &mut self,
        out: &mut Prelude,
        filters: Vec<Value>,
        protect: impl FnOnce(&mut Self, &mut Prelude) -> Outcome,
    ) -> Outcome {
        if !self.is_debugged() {
            return protect(self, out);
        }
        let filters = self.list_of(out, filters);
        let outer = self.run(out, Op::Call(RuntimeFn::Protect), vec![filters]);
        let outcome = protect(self, out);
        let value = self.run(out, Op::Call(RuntimeFn::Unprotect), vec![outer, outcome.tag.clone(), outcome.value]);
        Outcome { value, ..outcome }
    }

    /// Whether the operation is a send, which the debugger can repeat or answer for when it fails.
    pub(super) fn is_attempted(&self, op: &Op) -> bool {
        use RuntimeFn::{Attempt, BlockFailed, Failed, LeaveBlock, RunAtHome, Step, Unprotect};
        self.is_debugged()
            && match op {
                Op::Call(Attempt | RunAtHome | Step | Failed | BlockFailed | LeaveBlock | Unprotect) => false,
                Op::Send(..) | Op::Arithmetic(_) | Op::Class => true,
                _ => op.exposes_state(),
            }
    }

    /// Runs such an operation. Among its `args` may be the state, and `operands` are those of `run_lending`.
    pub(super) fn attempt(&mut self, out: &mut Prelude, op: Op, args: Vec<Value>, operands: Vec<Value>) -> Value {
        let attempt = |this: &mut Self| this.attempt_operation(op.clone(), args.clone(), operands);
        out.splice(if op == Op::Apply && !self.has(Slot::State) && self.is_last_send() {
            self.unless_deep([Value::atom("value"), Value::atom("block")], args.clone(), attempt)
        } else {
            self.unless_safe(&op, &args, attempt)
        })
    }

    /// Arithmetic on numbers is spared the cost of an attempt.
    fn unless_safe(
        &mut self,
        op: &Op,
        args: &[Value],
        attempt: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> ThreadedValue {
        let Some(test) = safe_operands(op, args) else { return attempt(self) };
        self.join_value(self.state_slot(), |this, done| {
            let mut out = Prelude::default();
            let [] = this.join(&mut out, Vec::new(), |this, otherwise| {
                let (mut out, result) = (Prelude::default(), this.temporary());
                for arg in args {
                    this.require(&mut out, arg.clone(), Pattern::Is(test), this.jump(otherwise, Vec::new()).into());
                }
                this.bind(&mut out, vec![result], op.clone(), args.to_vec());
                out.finish(this.jump(done, vec![result.into()]))
            });
            let value = out.splice(attempt(this));
            out.finish(this.jump(done, vec![value]))
        })
    }

    fn attempt_operation(&mut self, op: Op, mut args: Vec<Value>, operands: Vec<Value>) -> ThreadedValue {
        let state = self.frame.values.get(&Slot::State).cloned();
        let passed = state.as_ref().and_then(|state| args.iter().position(|arg| arg == state));
        let after = match op {
            Op::Send(_, Route::Passing) => StateAfter::Passed,
            _ if op.exposes_state() && state.is_some() => StateAfter::Published,
            _ => StateAfter::Unchanged,
        };
        self.retrying(after, operands, |this| {
            let (mut out, result) = (Prelude::default(), this.temporary());
            if let Some(index) = passed {
                args[index] = this.current(Slot::State);
            }
            let next = (after == StateAfter::Passed).then(|| this.advance(Slot::State));
            this.bind(&mut out, std::iter::once(result).chain(next).collect(), op, args);
            if after == StateAfter::Published {
                this.take_state(&mut out);
            }
            out.giving(result)
        })
    }

    /// The same for `<` or one of its kin, with a receiver that is a number.
    pub(super) fn attempt_order(&mut self, selector: &str, operator: &'static str, args: &[Value]) -> ThreadedValue {
        let once = |this: &mut Self| this.number_order(selector, operator, args);
        if !self.is_debugged() {
            return once(self);
        }
        self.unless_safe(&Op::Compare(operator), args, |this| this.retrying(StateAfter::Unchanged, Vec::new(), once))
    }

    fn retrying(
        &mut self,
        after: StateAfter,
        operands: Vec<Value>,
        once: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> ThreadedValue {
        self.join_value(self.state_slot(), |this, done| {
            let again = this.new_target(done.slots.clone());
            let (args, params) = (this.versions(&again.slots), this.advance_all(&again.slots));
            let mut out = Prelude::default();
            if after == StateAfter::Published {
                this.publish(&mut out, operands);
            }
            let [succeeded, value] = this.trying(&mut out, after, once);
            let success = this.arm(done, Pattern::atom("true"), |_| ThreadedValue::pure(value.clone()));
            let failure = this.branch(done, Pattern::Any, |this| {
                let mut out = Prelude::default();
                let answer = this.run(&mut out, Op::Call(RuntimeFn::Failed), vec![value]);
                let retry =
                    this.branch(done, Pattern::atom("$beamtalk_retry"), |this| this.jump(&again, Vec::new()).into());
                let given = this.arm(done, Pattern::Any, |_| ThreadedValue::pure(answer.clone()));
                out.finish(End::Case(answer, vec![retry, given]))
            });
            let body = Box::new(out.finish(End::Case(succeeded, vec![success, failure])));
            Body::from(End::Loop { label: again.label, params, args, body })
        })
    }

    /// Answers `true` and the value, or `false` and what was raised.
    fn trying(
        &mut self,
        out: &mut Prelude,
        after: StateAfter,
        once: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> [Value; 2] {
        let tried = self.new_target(self.state_slot());
        let protected = self.frame.protected.take();
        let body = self.alternative(&tried.slots, |this| {
            once(this).close(|value| this.jump(&tried, vec![Value::atom("true"), value]))
        });
        let caught = [self.temporary(), self.temporary(), self.temporary()];
        let handler = self.alternative(&tried.slots, |this| {
            let mut out = Prelude::default();
            let parts = this.caught_parts(&mut out, caught);
            match after {
                StateAfter::Unchanged => {}
                StateAfter::Published => this.take_state(&mut out),
                StateAfter::Passed => {
                    let args = vec![parts[0].clone(), parts[1].clone(), this.current(Slot::State)];
                    this.update(&mut out, Slot::State, Op::Call(RuntimeFn::StateAfterRaise), args);
                }
            }
            let raised = this.run(&mut out, Op::Tuple, parts);
            out.finish(this.jump(&tried, vec![Value::atom("false"), raised]))
        });
        self.frame.protected = protected;
        let values = [self.temporary(), self.temporary()];
        let results = values.into_iter().chain(self.advance_all(&tried.slots)).collect();
        out.push(Stmt::Try { label: tried.label, results, body, caught, handler });
        values.map(Value::from)
    }
}
