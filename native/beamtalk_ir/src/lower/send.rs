//! Messages: sends, cascades, casts, operators and calls to Erlang.

use beamtalk_semantics::selectors::{Control, Domain, Row, Treatment};
use beamtalk_semantics::sends::{Receiver, SendKind};
use beamtalk_syntax::ast::{Expr, Message};

use super::threaded::{Prelude, ThreadedValue};
use super::{Lowering, Slot};
use crate::ir::{End, Op, Pattern, Route, RuntimeFn, Test, Value};

impl Lowering<'_> {
    fn receiver(&mut self, written: &Expr, receiver: Receiver) -> ThreadedValue {
        match receiver {
            Receiver::OwnClass(_) => self.read_local(self.local(written.unparenthesised())),
            _ => self.expr(written),
        }
    }

    pub(super) fn send(&mut self, written: &Expr, message: &Message) -> ThreadedValue {
        let (send, mut out) = (self.resolved(message), Prelude::default());
        let value =
            if send.evaluates_receiver() { out.splice(self.receiver(written, send.receiver)) } else { Value::nil() };
        let result = out.splice(self.message(value, message));
        out.giving(result)
    }

    pub(super) fn cascade(&mut self, written: &Expr, messages: &[Message]) -> ThreadedValue {
        let mut out = Prelude::default();
        let value = out.splice(self.receiver(written, self.resolved(&messages[0]).receiver));
        let mut last = Value::nil();
        for message in messages {
            last = out.splice(self.at(message.span(), |this| this.message(value.clone(), message)));
        }
        out.giving(last)
    }

    fn message(&mut self, value: Value, message: &Message) -> ThreadedValue {
        let (send, selector) = (self.resolved(message), message.selector.text.as_str());
        let mut out = Prelude::default();
        let mut operands = vec![match (&send.kind, send.receiver) {
            // For a selector that is never looked up, a class that names itself is that class and not `self`.
            (SendKind::Special(_), Receiver::OwnClass(class)) => out.splice(self.class_ref(class)),
            _ => value,
        }];
        if send.evaluates_arguments() && !matches!(send.kind, SendKind::Inlined(_)) {
            operands.extend(self.exprs(&mut out, &message.arguments));
        }
        let result = match &send.kind {
            SendKind::Ordinary => self.dispatch(send.receiver, selector, operands),
            SendKind::LinkedSpawn => {
                let actor = out.splice(self.dispatch(send.receiver, selector, operands));
                self.operation(Op::Call(RuntimeFn::LinkSpawned), vec![actor])
            }
            SendKind::Cast => {
                let args = self.list_of(&mut out, operands.split_off(1));
                operands.extend([Value::atom(selector), args]);
                self.operation(Op::Call(RuntimeFn::Cast), operands)
            }
            SendKind::NamesModule => self.operation(Op::Call(RuntimeFn::ErlangModule), vec![Value::atom(selector)]),
            SendKind::ErlangCall { module, function } => {
                let args = self.list_of(&mut out, operands.split_off(1));
                self.operation(Op::Call(RuntimeFn::CallErlang), vec![Value::atom(module), Value::atom(function), args])
            }
            SendKind::Inlined(inlined) => self.control(inlined, operands.remove(0), message),
            SendKind::Special(row) => self.special(send.receiver, row, operands),
        };
        let result = out.splice(result);
        out.giving(result)
    }

    /// A selector of the table, with no block to inline.
    fn special(&mut self, receiver: Receiver, row: &Row, operands: Vec<Value>) -> ThreadedValue {
        let fast = |op: Op, args: &[Value]| (op, args.to_vec());
        let paths = match (row.treatment, row.intrinsic_name()) {
            (Treatment::Receiver, _) => return ThreadedValue::pure(operands[0].clone()),
            (Treatment::Equality(operator), _) => return self.operation(Op::Compare(operator), operands),
            (Treatment::NilCheck(operator), _) => {
                return self.operation(Op::Compare(operator), vec![operands[0].clone(), Value::nil()]);
            }
            (_, Some(_)) => return self.intrinsic(receiver, row, operands),
            (Treatment::Arithmetic(..) | Treatment::Ordering(_), _)
                if self.frame.is_terse && matches!(receiver, Receiver::Other) =>
            {
                return self.dispatch(receiver, row.selector, operands);
            }
            (Treatment::Arithmetic(operator, domain), _) => {
                let test = if domain == Domain::Integers { Test::Integer } else { Test::Number };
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
            _ => return self.dispatch(receiver, row.selector, operands),
        };
        self.join_value(self.state_slot(), |this, done| {
            let mut arms = Vec::new();
            for (pattern, (op, args)) in paths {
                arms.push(this.arm(done, pattern, |this| match op {
                    Op::Compare(operator) => this.attempt_order(row.selector, operator, &args),
                    _ => this.operation(op, args),
                }));
            }
            let subject = operands[0].clone();
            arms.push(this.arm(done, Pattern::Any, |this| this.dispatch(receiver, row.selector, operands)));
            End::Case(subject, arms).into()
        })
    }

    /// `<` or one of its kin, for a receiver that is a number.
    pub(super) fn number_order(&mut self, selector: &str, operator: &'static str, args: &[Value]) -> ThreadedValue {
        let mut out = Prelude::default();
        let message = vec![args[0].clone(), Value::atom(selector), args[1].clone()];
        let refusal = self.raise(Prelude::default(), Op::Call(RuntimeFn::Incomparable), message);
        self.require(&mut out, args[1].clone(), Pattern::Is(Test::Number), refusal);
        let answer = self.run(&mut out, Op::Compare(operator), args.to_vec());
        out.giving(answer)
    }

    fn intrinsic(&mut self, receiver: Receiver, row: &Row, args: Vec<Value>) -> ThreadedValue {
        let function = match (receiver, row.selector) {
            (Receiver::Character, "class") => return self.operation(Op::Class, vec![Value::atom("Character")]),
            (Receiver::Character, "respondsTo:") => RuntimeFn::CharacterRespondsTo,
            (Receiver::Character, "perform:") => RuntimeFn::CharacterPerform,
            (Receiver::Character, "perform:withArguments:") => RuntimeFn::CharacterPerformWith,
            (_, selector) => RuntimeFn::Intrinsic(selector),
        };
        let mut out = Prelude::default();
        let result = self.run_lending(&mut out, Op::Call(function), args.clone(), args);
        out.giving(result)
    }

    /// A real send. `operands` starts with the receiver.
    pub(super) fn dispatch(&mut self, receiver: Receiver, selector: &str, mut operands: Vec<Value>) -> ThreadedValue {
        let mut out = Prelude::default();
        let from = match receiver {
            Receiver::Super => Some(vec![Value::atom("above"), self.current(Slot::Key)]),
            Receiver::OwnClass(_) => Some(vec![Value::atom("at"), self.current(Slot::Key)]),
            Receiver::Character => Some(vec![Value::atom("at"), Value::atom("Character")]),
            _ => None,
        };
        let from = from.map(|parts| self.run(&mut out, Op::Tuple, parts));
        let is_own = receiver.is_own();
        if is_own {
            operands[0] = self.up_to_date(&mut out, operands[0].clone());
        }
        let is_tail_call = is_own && (self.has(Slot::State) || !self.frame.home.is_stateful) && self.is_last_send();
        let result = out.splice(if is_tail_call {
            let would = [Value::atom(selector), from.clone().unwrap_or(Value::atom("default"))];
            self.unless_deep(would, operands.clone(), |this| this.routed(is_own, selector, operands, from))
        } else {
            self.routed(is_own, selector, operands, from)
        });
        out.giving(result)
    }

    fn routed(&mut self, is_own: bool, selector: &str, mut operands: Vec<Value>, from: Option<Value>) -> ThreadedValue {
        let mut out = Prelude::default();
        let send = |route| Op::Send(selector.to_owned(), route);
        let result = if is_own && self.has(Slot::State) {
            operands.extend(std::iter::once(self.current(Slot::State)).chain(from));
            if self.is_debugged() {
                let result = self.attempt(&mut out, send(Route::Passing), operands, Vec::new());
                return out.giving(result);
            }
            let (result, after) = (self.temporary(), self.new_version(Slot::State));
            self.bind(&mut out, vec![result, after], send(Route::Passing), operands);
            self.frame.values.insert(Slot::State, after.into());
            result.into()
        } else if is_own && self.frame.home.is_stateful {
            let args = self.list_of(&mut out, operands.split_off(1));
            operands.extend(std::iter::once(args).chain(from));
            self.run(&mut out, send(Route::Published), operands)
        } else {
            operands.extend(from.into_iter().flat_map(|from| [Value::atom("plain"), from]));
            self.run(&mut out, send(if is_own { Route::Own } else { Route::Other }), operands)
        };
        out.giving(result)
    }
}
