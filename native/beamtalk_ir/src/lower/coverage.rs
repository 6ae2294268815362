//! Line coverage: code that counts each statement and each arm as it begins.

use std::collections::BTreeSet;

use beamtalk_semantics::Unit;
use beamtalk_syntax::ast::{Expr, ExprKind, Span, Statement};

use super::Lowering;
use super::threaded::Prelude;
use crate::constant::Constant;
use crate::ir::{Op, RuntimeFn, Value};

/// The lines of the source's methods on which something is counted.
pub fn counted_lines(unit: &Unit) -> Constant {
    let mut lines = BTreeSet::new();
    let mut note = |expr: &Expr| _ = lines.insert(unit.lines.position(expr.span.start).0);
    let statements = unit.methods().flat_map(|method| &method.syntax.body).filter_map(Statement::as_expr);
    for statement in statements.filter(|statement| !is_implemented_elsewhere(statement)) {
        note(statement);
        statement.walk(&mut |expr| match &expr.kind {
            ExprKind::Block(block) => block.body.iter().filter_map(Statement::as_expr).for_each(&mut note),
            ExprKind::Match { arms, .. } => arms.iter().for_each(|arm| note(&arm.body)),
            _ => {}
        });
    }
    Constant::list(lines.into_iter().map(Constant::integer))
}

fn is_implemented_elsewhere(statement: &Expr) -> bool {
    match &statement.kind {
        ExprKind::Send(receiver, message) => receiver.kind == ExprKind::SelfRef && message.selector.text == "delegate",
        kind => matches!(kind, ExprKind::Primitive { .. }),
    }
}

impl Lowering<'_> {
    pub(super) fn count(&mut self, out: &mut Prelude, span: Span) {
        let unit = self.context.unit;
        if unit.options.cover {
            let (line, column) = unit.lines.position(span.start);
            let place = [Constant::binary(&unit.options.file), Constant::integer(line), Constant::integer(column)];
            self.run(out, Op::Call(RuntimeFn::Count), vec![Value::from(Constant::Tuple(place.into()))]);
        }
    }
}
