//! Messages: sends, cascades, casts, operators and calls to Erlang.

use beamtalk_syntax::ast::{Expr, Message, Side, Span};

use super::threaded::{Prelude, ThreadedValue, first_escape};
use super::{Lowering, Slot};
use crate::builder::built_methods;
use crate::ir::{End, Op, Pattern, Route, Test, Value};
use crate::selectors::{Control, Row, Target, Treatment, inlined, literal_block, names_module};
use crate::verify::VerifyError;

impl Lowering<'_> {
    fn target<'e>(&self, receiver: &'e Expr) -> Target<'e> {
        let home = &self.frame.home;
        match Target::of(receiver, home.class.as_deref().filter(|_| home.side == Side::Class)) {
            // A block's parameter can be called `self` too.
            Target::SelfRef if home.receiver != Some(self.scopes.local(receiver.unparenthesised().span)) => {
                Target::Other
            }
            target => target,
        }
    }

    fn receiver(&mut self, receiver: &Expr, target: Target) -> ThreadedValue {
        match target {
            Target::OwnClass => self.read_local(self.scopes.local(receiver.unparenthesised().span)),
            _ => self.expr(receiver),
        }
    }

    pub(super) fn send(&mut self, receiver: &Expr, message: &Message) -> ThreadedValue {
        if names_module(receiver, message) {
            return self.operation(Op::Call("beamtalk_ffi", "module"), vec![Value::atom(&message.selector.text)]);
        }
        let target = self.target(receiver);
        let needs_no_receiver = target.erlang_function(&message.selector.text).is_some()
            || inlined(target, message).is_some_and(|inlined| inlined.blocks[0].is_some());
        let mut out = Prelude::default();
        let value = if needs_no_receiver { Value::nil() } else { out.splice(self.receiver(receiver, target)) };
        let result = out.splice(self.message(receiver, target, value, message));
        out.giving(result)
    }

    pub(super) fn cascade(&mut self, receiver: &Expr, messages: &[Message]) -> ThreadedValue {
        for built in built_methods(receiver, messages) {
            let description = self.unit.describe_built_method(built, self.scopes.state_effects(built.block.span));
            self.built_methods.insert(built.block.span, (built.side, description));
        }
        let target = self.target(receiver).cascaded();
        let mut out = Prelude::default();
        let value = out.splice(self.receiver(receiver, target));
        let mut last = Value::nil();
        for message in messages {
            let end = message.arguments.last().map_or(message.selector.span, |argument| argument.span);
            let span = message.selector.span.to(end);
            last = out.splice(self.at(span, |this| this.message(receiver, target, value.clone(), message)));
        }
        out.giving(last)
    }

    pub(super) fn cast(&mut self, receiver: &Expr, message: &Message) -> ThreadedValue {
        let mut out = Prelude::default();
        let receiver = out.splice(self.expr(receiver));
        let args = self.exprs(&mut out, &message.arguments);
        let args = vec![receiver, Value::atom(&message.selector.text), self.list_of(&mut out, args)];
        let result = self.run(&mut out, Op::Call("beamtalk_actor", "cast"), args);
        out.giving(result)
    }

    fn message(&mut self, written: &Expr, target: Target, receiver: Value, message: &Message) -> ThreadedValue {
        let selector = message.selector.text.as_str();
        if let Some(inlined) = inlined(target, message) {
            return self.control(&inlined, receiver, message);
        }
        let row = target.row(selector);
        if row.is_some_and(|row| row.treatment == Treatment::Receiver) {
            return self.named_receiver(written, target, receiver);
        }
        let mut out = Prelude::default();
        let receiver = match row {
            Some(_) => out.splice(self.named_receiver(written, target, receiver)),
            None => receiver,
        };
        let mut operands = self.exprs(&mut out, &message.arguments);
        operands.insert(0, receiver);
        let function = target.erlang_function(selector);
        if function.is_some() || row.is_some_and(|row| row.treatment == Treatment::Comparator) {
            self.close_blocks(self.span, message);
        }
        let result = match (function, target, row) {
            (Some(function), Target::ErlangModule(module), _) => self.erlang_call(module, function, operands),
            (_, _, Some(row)) => self.special(target, row, operands),
            _ => self.dispatch(target, selector, operands),
        };
        let result = out.splice(result);
        out.giving(result)
    }

    /// For a selector that is never looked up, a class that names itself is that class and not `self`.
    fn named_receiver(&mut self, written: &Expr, target: Target, receiver: Value) -> ThreadedValue {
        if matches!(target, Target::OwnClass) { self.expr(written) } else { ThreadedValue::pure(receiver) }
    }

    fn erlang_call(&mut self, module: &str, function: &str, mut operands: Vec<Value>) -> ThreadedValue {
        let mut out = Prelude::default();
        let args = self.list_of(&mut out, operands.split_off(1));
        let args = vec![Value::atom(module), Value::atom(function), args];
        let result = self.run(&mut out, Op::CallOut("beamtalk_ffi", "call"), args);
        out.giving(result)
    }

    /// A selector of the table, with no block to inline.
    fn special(&mut self, target: Target, row: &Row, operands: Vec<Value>) -> ThreadedValue {
        let fast = |op: Op, args: &[Value]| (op, args.to_vec());
        let paths = match (row.treatment, row.intrinsic) {
            (Treatment::Equality(operator), _) => return self.operation(Op::Compare(operator), operands),
            (Treatment::NilCheck(operator), _) => {
                return self.operation(Op::Compare(operator), vec![operands[0].clone(), Value::nil()]);
            }
            (Treatment::Intrinsic(name, runs_code), _) => return self.intrinsic(target, name, runs_code, operands),
            (_, Some(name)) => return self.intrinsic(target, name, true, operands),
            (Treatment::Arithmetic(..) | Treatment::Ordering(_), _)
                if self.frame.sends_operators && matches!(target, Target::Other) =>
            {
                return self.dispatch(target, row.selector, operands);
            }
            (Treatment::Arithmetic(operator, test), _) => {
                vec![(Pattern::Is(test), fast(Op::Arithmetic(operator), &operands))]
            }
            (Treatment::Ordering(operator), _) => {
                vec![(Pattern::Is(Test::Number), fast(Op::Compare(operator), &operands))]
            }
            (Treatment::Not, _) => [("true", "false"), ("false", "true")]
                .map(|(receiver, answer)| (Pattern::atom(receiver), fast(Op::Copy, &[Value::atom(answer)])))
                .into(),
            // OTP 25 runs a closure that it knows even with the wrong number of arguments, so that case is a send.
            (Treatment::Control(Control::Apply), _) => {
                vec![(Pattern::Is(Test::Arity(operands.len() - 1)), fast(Op::Apply, &operands))]
            }
            _ => return self.dispatch(target, row.selector, operands),
        };
        self.join_value(self.state_slot(), |this, done| {
            let mut arms = Vec::new();
            for (pattern, (op, args)) in paths {
                arms.push(this.arm(done, pattern, |this| this.operation(op, args)));
            }
            let receiver = operands[0].clone();
            arms.push(this.arm(done, Pattern::Any, |this| this.dispatch(target, row.selector, operands)));
            End::Case(receiver, arms).into()
        })
    }

    fn intrinsic(&mut self, target: Target, name: &'static str, runs_code: bool, args: Vec<Value>) -> ThreadedValue {
        let name = match (target, name) {
            (Target::Character, "class") => return self.operation(Op::Class, vec![Value::atom("Character")]),
            (Target::Character, "respondsTo") => "characterRespondsTo",
            (Target::Character, "dynamicSend" | "dynamicSendWithArgs") => "characterSend",
            _ => name,
        };
        let op = if runs_code { Op::CallOut } else { Op::Call };
        let mut out = Prelude::default();
        let result = self.run_lending(&mut out, op("beamtalk_intrinsics", name), args.clone(), args);
        out.giving(result)
    }

    /// A real send. `operands` starts with the receiver.
    pub(super) fn dispatch(&mut self, target: Target, selector: &str, mut operands: Vec<Value>) -> ThreadedValue {
        let mut out = Prelude::default();
        let send = |route| Op::Send(selector.to_owned(), route);
        let from = match target {
            Target::Super => Some(vec![Value::atom("above"), self.current(Slot::Key)]),
            Target::OwnClass => Some(vec![Value::atom("at"), self.current(Slot::Key)]),
            Target::Character => Some(vec![Value::atom("at"), Value::atom("Character")]),
            _ => None,
        };
        let from = from.map(|parts| self.run(&mut out, Op::Tuple, parts));
        let is_own = matches!(target, Target::SelfRef | Target::Super | Target::OwnClass);

        let result = if is_own && self.has(Slot::State) {
            operands.extend(std::iter::once(self.current(Slot::State)).chain(from));
            let (result, after) = (self.temporary(), self.new_version(Slot::State));
            self.bind(&mut out, vec![result, after], send(Route::Passing), operands);
            self.frame.values.insert(Slot::State, after.into());
            result.into()
        } else if is_own && self.frame.home.is_stateful {
            let args = self.list_of(&mut out, operands.split_off(1));
            operands.extend(std::iter::once(args).chain(from));
            self.run(&mut out, send(Route::Lent), operands)
        } else {
            operands.extend(from.into_iter().flat_map(|from| [Value::atom("plain"), from]));
            self.run(&mut out, send(if is_own { Route::Own } else { Route::Other }), operands)
        };

        let links = matches!(target, Target::Class(_))
            && matches!(selector, "spawn" | "spawnWith:")
            && self.frame.home.side == Side::Instance;
        let result =
            if links { self.run(&mut out, Op::Call("beamtalk_actor", "link_spawned"), vec![result]) } else { result };
        out.giving(result)
    }

    /// Reports the writes to state that literal blocks in this message cannot hand back.
    fn close_blocks(&mut self, send: Span, message: &Message) {
        let home = &self.frame.home;
        let written_by = |selector: &str| self.unit.first_write(home.class.as_deref()?, home.side, selector);
        for block in message.arguments.iter().filter_map(literal_block) {
            let escape = self.maker_of.get(&block.span).and_then(|id| first_escape(&self.makers, *id, &written_by));
            if let Some(escape) = escape {
                let error = VerifyError::StateEffectEscapesExpression { variable: escape.variable };
                let diagnostic = error.in_closure(self.unit.source, home.side, send, escape.at);
                // A block is lowered more than once if it lies in one that is both inlined and a closure.
                if !self.problems.contains(&diagnostic) {
                    self.problems.push(diagnostic);
                }
            }
        }
    }
}
