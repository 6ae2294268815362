//! What a method's text mentions, for navigation and for following self-sends.

use beamtalk_syntax::ast::{ClassRef, Expr, ExprKind, Message, Method, Name, Statement};

use crate::selectors::{Target, names_module};

/// Each list has one entry for an occurrence, outer expressions before inner ones.
#[derive(Debug, Default)]
pub struct Summary<'a> {
    pub sends: Vec<&'a Name>,
    pub references: Vec<&'a ClassRef>,
    pub reads: Vec<&'a Name>,
    pub writes: Vec<&'a Name>,
    pub self_sends: Vec<&'a str>,
}

impl<'a> Summary<'a> {
    pub fn of(body: &'a [Statement]) -> Self {
        let mut summary = Self::default();
        for statement in body.iter().filter_map(Statement::as_expr) {
            statement.walk(&mut |expr| summary.note(expr));
        }
        summary.self_sends.sort_unstable();
        summary.self_sends.dedup();
        summary
    }

    fn note(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => self.note_send(receiver, message),
            ExprKind::Cascade(receiver, messages) => messages.iter().for_each(|each| self.note_send(receiver, each)),
            ExprKind::ClassRef(class) => self.references.push(class),
            ExprKind::Field(name) => self.reads.push(name),
            ExprKind::AssignField { name, .. } => self.writes.push(name),
            _ => {}
        }
    }

    fn note_send(&mut self, receiver: &Expr, message: &'a Message) {
        let (target, selector) = (Target::of(receiver, None), &message.selector);
        if !names_module(receiver, message) && target.erlang_function(&selector.text).is_none() {
            self.sends.push(selector);
        }
        if target.is_self_send(&selector.text) {
            self.self_sends.push(&selector.text);
        }
    }
}

fn only_expression(method: &Method) -> Option<&ExprKind> {
    let mut exprs = method.body.iter().filter_map(Statement::as_expr);
    let only = exprs.next().filter(|_| exprs.next().is_none())?;
    let answer = if let ExprKind::Return(value) = &only.kind { value } else { only };
    Some(&answer.unparenthesised().kind)
}

/// Whether the body is `self delegate`.
pub fn is_delegate(method: &Method) -> bool {
    is_self_send(method, "delegate")
}

/// Whether the whole body is this unary send to `self`.
pub fn is_self_send(method: &Method, selector: &str) -> bool {
    matches!(only_expression(method), Some(ExprKind::Send(receiver, message))
        if receiver.kind == ExprKind::SelfRef && message.selector.text == selector)
}

/// If the body is `@primitive` or `@intrinsic`: whether it is an intrinsic, and the name that it gives.
pub fn primitive(method: &Method) -> Option<(bool, Option<&str>)> {
    match only_expression(method)? {
        ExprKind::Primitive { intrinsic, name } => Some((*intrinsic, name.as_deref())),
        _ => None,
    }
}

/// Whether the work is done elsewhere, so that the body has no use for the parameters.
pub fn has_supplied_body(method: &Method) -> bool {
    is_delegate(method) || primitive(method).is_some() || is_self_send(method, "subclassResponsibility")
}
