//! Single operations, as Core Erlang.

use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::{Op, Route, RuntimeFn};

use super::Emitter;
use super::flow::Rest;
use crate::tree::{Clause, Expr, Pattern, Var};

const STATE_SLOT: &str = "$beamtalk_state";

impl<'m> Emitter<'m> {
    pub fn bind(&mut self, results: Vec<Var>, op: &Op, args: Vec<Expr>, rest: Rest<'m>) -> Expr {
        let value = self.operation(op, args);
        let body = self.rest(rest);
        match results[..] {
            [] => Expr::bind(vec![self.fresh()], value, body),
            [result] if body == Expr::Var(result) && self.keeps_frame(op) => self.answer_from_frame(value),
            [result, state]
                if body == Expr::Tuple(vec![Expr::Var(result), Expr::Var(state)]) && self.keeps_frame(op) =>
            {
                self.answer_from_frame(value)
            }
            [_] => Expr::bind(results, value, body),
            _ => self.unpack(results, value, body),
        }
    }

    /// Calls of blocks, and self-sends that may recur, stay tail calls, since loops are written with them.
    fn keeps_frame(&self, op: &Op) -> bool {
        let ends_here = match op {
            Op::Call(RuntimeFn::LeaveBlock) => false,
            Op::Call(_) | Op::Class | Op::Send(_, Route::Other) => true,
            Op::Send(selector, Route::Own | Route::Passing) => self.method.one_way_sends.contains(selector),
            _ => false,
        };
        !self.settings.is_library && self.in_tail && ends_here
    }

    /// Erlang makes a tail call unless something looks at the result.
    fn answer_from_frame(&mut self, call: Expr) -> Expr {
        let result = self.fresh();
        let never = Clause::new(Pattern::Literal(Constant::atom("$beamtalk_no_value")), self.unreachable());
        Expr::case(call, vec![never, Clause::new(Pattern::Var(result), Expr::Var(result))])
    }

    fn operation(&mut self, op: &Op, mut args: Vec<Expr>) -> Expr {
        match op {
            Op::Copy => Expr::values(args),
            // Newer VMs have one empty tuple, and in a draft OTP's compiler would build another that is unequal to it.
            Op::Tuple if args.is_empty() => Expr::Literal(Constant::Tuple(Default::default())),
            Op::Tuple => Expr::Tuple(args),
            Op::List => Expr::List(args),
            Op::Map => {
                let mut args = args.into_iter();
                Expr::Map(std::iter::from_fn(|| args.next().zip(args.next())).collect())
            }
            Op::Concat => self.concat(args),
            Op::Arithmetic("/") => self.quotient(args),
            Op::Compare(operator @ ("<" | ">" | "=<" | ">=")) if !self.settings.is_draft => {
                self.ordering(operator, args)
            }
            Op::Compare(operator @ ("==" | "/=" | "=:=" | "=/="))
                if args.iter().all(|arg| matches!(arg, Expr::Var(_))) =>
            {
                self.equality(operator, args)
            }
            Op::Arithmetic(operator) | Op::Compare(operator) => self.bif(operator, args),
            Op::Call(function) => self.runtime(*function, args),
            Op::Send(selector, Route::Published) => {
                let function = if args.len() == 2 { RuntimeFn::SendPublished } else { RuntimeFn::SendPublishedFrom };
                self.named_call(function, selector, args)
            }
            Op::Send(selector, _) => self.send(selector, args),
            Op::Class => self.send("$class", args),
            Op::Apply => self.apply_block(args.remove(0), args),
            Op::MakeBlock(maker) => self.make_block(*maker, args),
            Op::GetField(name) => self.get_field(args.remove(0), args.remove(0), name),
            Op::PutField(name) => self.put_field(args.remove(0), name, args.remove(0)),
            Op::PutPublishedField(name) => self.named_call(RuntimeFn::WritePublished, name, args),
            Op::Publish => self.bif("put", vec![Expr::atom(STATE_SLOT), Expr::Tuple(args)]),
            Op::TakeState if self.settings.is_draft => self.runtime(RuntimeFn::PublishedState, args),
            Op::TakeState => {
                let slot = self.fresh();
                let state = self.bif("element", vec![Expr::Literal(Constant::integer(1)), Expr::Var(slot)]);
                Expr::bind(vec![slot], self.bif("get", vec![Expr::atom(STATE_SLOT)]), state)
            }
            Op::RaiseAgain => self.runtime(RuntimeFn::RaiseAgain, args),
            Op::Stacktrace => Expr::BuildStacktrace(Box::new(args.remove(0))),
        }
    }

    /// The runtime is told, so that a text which is built piece by piece is never read again from its start.
    fn concat(&mut self, parts: Vec<Expr>) -> Expr {
        let [first @ Expr::Var(_), _, ..] = parts.as_slice() else { return Expr::Concat(parts, self.line) };
        let joined = self.fresh();
        let extended = self.runtime(RuntimeFn::TextExtended, vec![first.clone(), Expr::Var(joined)]);
        Expr::bind(vec![joined], Expr::Concat(parts, self.line), extended)
    }

    /// The VM's own division is inexact for large Integers. `float/1` tells the Erlang compiler what the answer is.
    fn quotient(&mut self, args: Vec<Expr>) -> Expr {
        let quotient = self.fresh();
        let as_float = self.bif("float", vec![Expr::Var(quotient)]);
        Expr::bind(vec![quotient], self.runtime(RuntimeFn::Divide, args), as_float)
    }

    /// As a guard, it branches straight to the code for each answer. As a call, it would make a Boolean to test.
    fn ordering(&mut self, operator: &str, args: Vec<Expr>) -> Expr {
        let guard = self.bif(operator, args);
        let holds = Clause { guard, ..Clause::new(Pattern::Var(self.fresh()), Expr::atom("true")) };
        Expr::case(Expr::atom("true"), vec![holds, Clause::new(Pattern::Var(self.fresh()), Expr::atom("false"))])
    }

    /// Terms that differ are equal all the same if they hold one Value in the shapes from before and after a reload.
    fn equality(&mut self, operator: &str, args: Vec<Expr>) -> Expr {
        let (test, closer_look) = match operator {
            "==" | "/=" => ("==", RuntimeFn::Equal),
            _ => ("=:=", RuntimeFn::ExactlyEqual),
        };
        let is_negated = operator != test;
        let answer = |is_equal: bool| Expr::Literal(Constant::boolean(is_equal != is_negated));
        let mut decided = vec![(self.bif(test, args.clone()), answer(true))];
        for is_simple in ["is_integer", "is_atom", "is_binary"] {
            decided.push((self.bif(is_simple, vec![args[0].clone()]), answer(false)));
        }
        let mut otherwise = self.runtime(closer_look, args);
        if is_negated {
            otherwise = self.bif("not", vec![otherwise]);
        }
        decided.push((Expr::atom("true"), otherwise));
        let clauses =
            decided.into_iter().map(|(guard, body)| Clause { pattern: Pattern::Var(self.fresh()), guard, body });
        Expr::case(Expr::atom("true"), clauses.collect())
    }

    /// A call to `beamtalk_state` with a selector or a field's name after the receiver.
    fn named_call(&self, function: RuntimeFn, name: &str, mut args: Vec<Expr>) -> Expr {
        args.insert(1, Expr::atom(name));
        self.runtime(function, args)
    }

    fn send(&self, selector: &str, mut args: Vec<Expr>) -> Expr {
        // Every module has this function already.
        if selector == "module_info" && args.len() == 1 {
            args.extend([Expr::atom(selector), Expr::Literal(Constant::list([]))]);
            return self.runtime(RuntimeFn::Send, args);
        }
        let sender = if self.settings.is_library && selector != "$class" { "$stdlib " } else { "" };
        self.call(&beamtalk_link::module(selector), &format!("{sender}{selector}"), args)
    }

    fn apply_block(&mut self, block: Expr, args: Vec<Expr>) -> Expr {
        match &block {
            Expr::Var(_) => self.apply(block, args),
            // The test before it never lets it run, but Core Erlang allows such a call only of a variable.
            _ => {
                let var = self.fresh();
                Expr::bind(vec![var], block, self.apply(Expr::Var(var), args))
            }
        }
    }

    fn get_field(&mut self, map: Expr, object: Expr, name: &str) -> Expr {
        if self.settings.is_draft {
            return self.runtime(RuntimeFn::Field, vec![map, object, Expr::atom(name)]);
        }
        let value = self.fresh();
        let missing = self.runtime(RuntimeFn::MissingField, vec![object, Expr::atom(name)]);
        let found = Clause::new(entry(name, value), Expr::Var(value));
        Expr::case(map, vec![found, Clause::new(Pattern::Var(self.fresh()), missing)])
    }

    /// Replacing a value, unlike adding one, lets the new map share its keys with the old.
    fn put_field(&mut self, map: Expr, name: &str, value: Expr) -> Expr {
        if self.settings.is_draft {
            return self.runtime(RuntimeFn::MapPut, vec![Expr::atom(name), value, map]);
        }
        let [with, without, old] = [self.fresh(), self.fresh(), self.fresh()];
        let replace = Expr::Update(Box::new([Expr::Var(with), Expr::atom(name), value.clone()]));
        let add = self.runtime(RuntimeFn::MapPut, vec![Expr::atom(name), value, Expr::Var(without)]);
        let has_field = Pattern::Alias(with, Box::new(entry(name, old)));
        Expr::case(map, vec![Clause::new(has_field, replace), Clause::new(Pattern::Var(without), add)])
    }
}

fn entry(key: &str, value: Var) -> Pattern {
    Pattern::Map(vec![(Constant::atom(key), Pattern::Var(value))])
}
