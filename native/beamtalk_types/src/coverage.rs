//! How much of a class has a known type.

use beamtalk_syntax::ast::{ExprKind, Message, Span, Statement};

use crate::Source;
use crate::checker::Checker;
use crate::ty::Cause;

/// Each literal, read, assignment and send counts once.
pub struct Coverage<'a> {
    pub class: &'a str,
    pub total: usize,
    /// In the order of the source.
    pub dynamic: Vec<(Span, Cause)>,
}

impl<'a> Checker<'a> {
    /// For each class that the source defines or extends.
    pub fn coverage(&self, source: &'a Source) -> Vec<Coverage<'a>> {
        let blank = |class| Coverage { class, total: 0, dynamic: Vec::new() };
        let mut classes: Vec<Coverage> = source.file.classes.iter().map(|class| blank(&class.name.text)).collect();
        for (class, method) in source.methods() {
            let place = classes.iter().position(|known| known.class == class).unwrap_or_else(|| {
                classes.push(blank(class));
                classes.len() - 1
            });
            let (coverage, body) = (&mut classes[place], self.body(source, class, method));
            let mut count = |span: Span| {
                let cause = match body.types.get(&span) {
                    Some(known) => known.cause(),
                    None if body.is_abandoned => Some(Cause::Result),
                    None => return,
                };
                coverage.total += 1;
                coverage.dynamic.extend(cause.map(|cause| (span, cause)));
            };
            for statement in method.body.iter().filter_map(Statement::as_expr) {
                statement.walk(&mut |expr| match &expr.kind {
                    ExprKind::Parenthesised(_) | ExprKind::Return(_) | ExprKind::Primitive { .. } | ExprKind::Error => {
                    }
                    ExprKind::Cascade(_, messages) => messages.iter().map(Message::span).for_each(&mut count),
                    _ => count(expr.span),
                });
            }
        }
        classes.iter_mut().for_each(|coverage| coverage.dynamic.sort_by_key(|(span, _)| *span));
        classes
    }
}
