//! Functions, statements, joins, loops and jumps.

use beamtalk_ir::ir::{self, Body, End, Function, Label, Op, Stmt};

use super::shapes::Shape;
use super::{Emitter, names};
use crate::tree::{Expr, Fun, FunctionName};

/// The statements that are still to be emitted, and their end.
#[derive(Clone, Copy)]
pub struct Rest<'m>(&'m [Stmt], &'m End);

/// What a jump to a label becomes.
#[derive(Clone)]
pub enum Destination<'m> {
    Inline(&'m [ir::Var], Rest<'m>),
    Values,
    Tuple,
    Apply(FunctionName),
    /// OTP 25 does not count a goto's arguments as used, and so drops those that a pattern binds or a closure captures.
    /// Hence one more argument, a tuple of the others. Nothing reads it, so the optimiser never builds it.
    Goto(FunctionName),
}

impl<'m> Emitter<'m> {
    pub fn function(&mut self, function: &'m Function) -> Fun {
        let line = self.line;
        self.lead_to(function.exit, Destination::Tuple);
        let body = Box::new(self.nested(&function.body, true));
        Fun { params: names(&function.params), body, line }
    }

    pub fn body(&mut self, body: &'m Body) -> Expr {
        self.rest(Rest(&body.stmts, &body.end))
    }

    fn nested(&mut self, body: &'m Body, in_tail: bool) -> Expr {
        let outer = std::mem::replace(&mut self.in_tail, in_tail);
        let emitted = self.body(body);
        self.in_tail = outer;
        emitted
    }

    fn lead_to(&mut self, label: Label, destination: Destination<'m>) {
        self.destinations[label.0 as usize] = Some(destination);
    }

    pub fn rest(&mut self, Rest(stmts, end): Rest<'m>) -> Expr {
        let Some((first, later)) = stmts.split_first() else { return self.end(end) };
        let rest = Rest(later, end);
        match first {
            Stmt::Bind { results, op, args, span } => {
                self.line = self.settings.lines.line(span.start);
                let args = self.values(args);
                match op {
                    Op::Copy => self.inline(results, args, rest),
                    Op::MakeBlock(maker) if self.can_inline(*maker) => self.inline_maker(*maker, args, results, rest),
                    _ => self.bind(names(results), op, args, rest),
                }
            }
            Stmt::Join { label, results, body } => self.join(*label, results, body, rest),
            Stmt::Try { label, results, body, caught, handler } => {
                self.collect(*label, results, rest, |this, count| {
                    let vars = (0..count).map(|_| this.fresh()).collect();
                    let [body, handler] = [body, handler].map(|part| Box::new(this.nested(part, false)));
                    Expr::Try { body, vars, caught: caught.map(|var| var.0), handler }
                })
            }
            Stmt::Closure { result, function } => {
                let closure = self.closure(*result, function);
                Expr::bind(vec![result.0], closure, self.rest(rest))
            }
        }
    }

    fn inline(&mut self, vars: &[ir::Var], values: Vec<Expr>, rest: Rest<'m>) -> Expr {
        self.alias(vars, values);
        self.rest(rest)
    }

    fn can_inline(&self, maker: usize) -> bool {
        let Body { stmts, end } = &self.maker(maker).body;
        let goes_straight = |stmt: &Stmt| !matches!(stmt, Stmt::Join { .. });
        self.maker_uses[maker] == 1
            && !self.is_carried(maker)
            && matches!(end, End::Jump(..))
            && stmts.iter().all(goes_straight)
    }

    fn inline_maker(&mut self, maker: usize, args: Vec<Expr>, results: &'m [ir::Var], rest: Rest<'m>) -> Expr {
        let maker = self.maker(maker);
        self.alias(&maker.params, args);
        self.lead_to(maker.exit, Destination::Inline(results, rest));
        self.body(&maker.body)
    }

    fn join(&mut self, label: Label, results: &'m [ir::Var], body: &'m Body, rest: Rest<'m>) -> Expr {
        match self.shapes[label.0 as usize] {
            Shape::Inline => {
                self.lead_to(label, Destination::Inline(results, rest));
                self.body(body)
            }
            Shape::Values | Shape::Tuple => self.collect(label, results, rest, |this, _| this.nested(body, false)),
            shape @ (Shape::Goto | Shape::Function) => {
                let mut params = names(results);
                let destination = if shape == Shape::Goto && !params.is_empty() {
                    params.push(self.fresh());
                    Destination::Goto
                } else {
                    Destination::Apply
                };
                let name = self.local_function(label, params.len(), destination);
                let body = Box::new(self.body(body));
                let fun = Fun { params, line: self.line, body: Box::new(self.rest(rest)) };
                Expr::Letrec { name, fun, is_goto: shape == Shape::Goto, body }
            }
        }
    }

    fn local_function(&mut self, label: Label, arity: usize, way: fn(FunctionName) -> Destination<'m>) -> FunctionName {
        let name = FunctionName { name: format!("l{}", label.0), arity };
        self.lead_to(label, way(name.clone()));
        name
    }

    /// Binds what the jumps inside an expression bring. `inside` is told how many values that expression has.
    fn collect(
        &mut self,
        label: Label,
        results: &[ir::Var],
        rest: Rest<'m>,
        inside: impl FnOnce(&mut Self, usize) -> Expr,
    ) -> Expr {
        let vars = if results.is_empty() { vec![self.fresh()] } else { names(results) };
        if vars.len() > 1 && self.shapes[label.0 as usize] == Shape::Tuple {
            self.lead_to(label, Destination::Tuple);
            let value = inside(self, 1);
            let body = self.rest(rest);
            self.unpack(vars, value, body)
        } else {
            self.lead_to(label, Destination::Values);
            let value = inside(self, vars.len());
            Expr::bind(vars, value, self.rest(rest))
        }
    }

    fn end(&mut self, end: &'m End) -> Expr {
        match end {
            End::Jump(label, args) => {
                let args = self.values(args);
                self.jump(*label, args)
            }
            End::Case(subject, arms) => self.case(subject, arms),
            End::Loop { label, params, args, body } => {
                let name = self.local_function(*label, params.len(), Destination::Apply);
                let args = self.values(args);
                let start = Box::new(self.jump(*label, args));
                let fun = Fun { params: names(params), line: self.line, body: Box::new(self.body(body)) };
                Expr::Letrec { name, fun, is_goto: false, body: start }
            }
            End::Unreachable => self.unreachable(),
        }
    }

    fn jump(&mut self, label: Label, args: Vec<Expr>) -> Expr {
        match self.destinations[label.0 as usize].clone().expect("the verifier checks that a jump's label is open") {
            Destination::Inline(results, rest) => self.inline(results, args, rest),
            Destination::Apply(name) => self.apply(Expr::Function(name), args),
            Destination::Goto(name) => {
                // Without a tag of its own it might be replaced by a tuple that a pattern has just taken apart.
                let uses = Expr::Tuple(std::iter::once(Expr::atom("$beamtalk_goto")).chain(args.clone()).collect());
                self.apply(Expr::Function(name), args.into_iter().chain([uses]).collect())
            }
            Destination::Values | Destination::Tuple if args.is_empty() => Expr::atom("ok"),
            Destination::Tuple if args.len() > 1 => Expr::Tuple(args),
            Destination::Values | Destination::Tuple => Expr::values(args),
        }
    }
}
