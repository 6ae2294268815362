//! Expressions, each part in source order.

use beamtalk_semantics::sends::literal_block;
use beamtalk_syntax::ast::{Block, ClassRef, Expr, ExprKind, Name, Statement, TextPart};

use super::threaded::{Prelude, ThreadedValue};
use super::{Exit, Lowering};
use crate::constant::{CLASS_TAG, Constant};
use crate::ir::{Op, Pattern, RuntimeFn, Test, Value};

/// An Array of up to this many elements holds them in one tuple. The term of a longer one is the runtime's affair.
pub(super) const FLAT_ARRAY: usize = 16;

impl Lowering<'_> {
    pub(super) fn statements(&mut self, body: &[Statement]) -> ThreadedValue {
        let mut out = Prelude::default();
        let mut last = Value::nil();
        for statement in body {
            if let Statement::Expr(expr) = statement {
                self.announce(&mut out, expr.span);
                self.count(&mut out, expr.span);
                last = out.splice(self.expr(expr));
            }
        }
        out.giving(last)
    }

    /// Runs a literal block in place. Arguments that it has no parameter for are left out.
    pub(super) fn inline_block(&mut self, block: &Block, args: Vec<Value>) -> ThreadedValue {
        let mut out = Prelude::default();
        for (param, arg) in block.params.iter().zip(args) {
            self.declare(&mut out, self.local(&param.name), arg);
        }
        let leaves_block = self.frame.home.receiver.is_none() && self.analysis.state_effects(block).returns;
        let value = out.splice(if leaves_block {
            self.join_value(self.slots_of(block), |this, done| {
                let value = this.exiting_to(Exit::Jump(done.clone()), |this| this.statements(&block.body));
                value.close(|value| this.jump(done, vec![value]))
            })
        } else {
            self.statements(&block.body)
        });
        out.giving(value)
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> ThreadedValue {
        self.at(expr.span, |this| this.as_growing(expr).unwrap_or_else(|| this.expr_here(expr)))
    }

    pub(super) fn exprs<'e>(&mut self, out: &mut Prelude, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Value> {
        exprs.into_iter().map(|expr| out.splice(self.expr(expr))).collect()
    }

    fn expr_here(&mut self, expr: &Expr) -> ThreadedValue {
        match &expr.kind {
            ExprKind::Literal(literal) => ThreadedValue::pure(Constant::from(literal)),
            ExprKind::Interpolation(parts) => self.interpolation(parts),
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::SelfRef | ExprKind::Super => self.read_local(self.local(expr)),
            ExprKind::Field(name) => self.read_field(name),
            ExprKind::ClassRef(class) => self.class_ref(class),
            ExprKind::Block(block) => self.closure(block),
            ExprKind::List(elements, tail) => self.list(elements, tail.as_deref()),
            ExprKind::Array(elements) => self.array(elements),
            ExprKind::Tuple(elements) => self.after(elements, |this, parts| this.operation(Op::Tuple, parts)),
            ExprKind::Dictionary(pairs) => self
                .after(pairs.iter().flat_map(|(key, value)| [key, value]), |this, parts| {
                    this.operation(Op::Map, parts)
                }),
            ExprKind::Parenthesised(inner) => self.expr(inner),
            ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => self.send(receiver, message),
            ExprKind::Cascade(receiver, messages) => self.cascade(receiver, messages),
            ExprKind::Assign { name, value, .. } => self.assignment(name, value),
            ExprKind::AssignField { name, value } => {
                self.storing(value, |this, out, value| this.write_field(out, name, value))
            }
            ExprKind::Destructure { pattern, value } => {
                self.storing(value, |this, out, value| this.destructure(out, pattern, value))
            }
            ExprKind::Return(value) => {
                let ThreadedValue { prelude, value } = self.expr(value);
                self.leave_method(prelude, value).giving(Value::nil())
            }
            ExprKind::Match { subject, arms, .. } => self.match_expr(expr, subject, arms),
            ExprKind::Primitive { .. } | ExprKind::Error => unreachable!("code with an error is not lowered"),
        }
    }

    /// Evaluates the expressions in order, and then lowers what uses their values.
    pub(super) fn after<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        lower: impl FnOnce(&mut Self, Vec<Value>) -> ThreadedValue,
    ) -> ThreadedValue {
        let mut out = Prelude::default();
        let values = self.exprs(&mut out, exprs);
        let value = out.splice(lower(self, values));
        out.giving(value)
    }

    fn storing(&mut self, value: &Expr, store: impl FnOnce(&mut Self, &mut Prelude, Value)) -> ThreadedValue {
        let mut stored = self.expr(value);
        store(self, &mut stored.prelude, stored.value.clone());
        stored
    }

    fn assignment(&mut self, name: &Name, value: &Expr) -> ThreadedValue {
        let id = self.local(name);
        if !self.analysis.declares(name) || literal_block(value).is_none() {
            let mut stored = self.storing(value, |this, out, value| this.assign(out, name, value));
            stored.value = self.settled(&mut stored.prelude, id, stored.value);
            return stored;
        }
        // The block may name the variable, so that has to exist first.
        let mut out = Prelude::default();
        self.declare(&mut out, id, Value::nil());
        let block = out.splice(self.storing(value, |this, out, value| this.write_local(out, id, value)));
        out.giving(block)
    }

    pub(super) fn class_ref(&mut self, class: &ClassRef) -> ThreadedValue {
        self.operation(Op::Class, vec![Value::atom(&class.written())])
    }

    pub(super) fn list_of(&mut self, out: &mut Prelude, mut elements: Vec<Value>) -> Value {
        elements.push(Constant::list([]).into());
        self.run(out, Op::List, elements)
    }

    fn list(&mut self, elements: &[Expr], tail: Option<&Expr>) -> ThreadedValue {
        let mut out = Prelude::default();
        let parts = self.exprs(&mut out, elements.iter().chain(tail));
        let list = if tail.is_some() {
            let not_list = self.bad_argument();
            self.require(&mut out, parts[elements.len()].clone(), Pattern::Is(Test::List), not_list);
            self.run(&mut out, Op::List, parts)
        } else {
            self.list_of(&mut out, parts)
        };
        out.giving(list)
    }

    fn array(&mut self, elements: &[Expr]) -> ThreadedValue {
        let mut out = Prelude::default();
        let elements = self.exprs(&mut out, elements);
        let array = if elements.len() <= FLAT_ARRAY {
            let data = self.run(&mut out, Op::Tuple, elements);
            self.run(&mut out, Op::Map, vec![Value::atom(CLASS_TAG), Value::atom("Array"), Value::atom("data"), data])
        } else {
            let list = self.list_of(&mut out, elements);
            self.run(&mut out, Op::Call(RuntimeFn::ArrayFromList), vec![list])
        };
        out.giving(array)
    }

    fn interpolation(&mut self, parts: &[TextPart]) -> ThreadedValue {
        let mut out = Prelude::default();
        let mut texts = Vec::new();
        for part in parts {
            texts.push(match part {
                TextPart::Text(text) => Constant::binary(text).into(),
                TextPart::Expr(expr) => out.splice(self.after([expr], |this, value| {
                    this.dispatch(this.analysis.interpolated(expr), "displayString", value)
                })),
            });
        }
        let text = self.run(&mut out, Op::Concat, texts);
        out.giving(text)
    }
}
