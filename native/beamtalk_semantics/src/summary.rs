//! What a method's text mentions, for navigation and for following self-sends.

use std::collections::BTreeSet;

use beamtalk_syntax::ast::{ClassRef, Expr, ExprKind, Message, Method, Name, Statement};

use crate::analysis::Analysis;
use crate::sends::SendKind;

/// The little that the compiling of other methods knows of a body. It is no part of the method's interface.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Conduct {
    /// The fields or class variables that it assigns itself.
    pub writes: Vec<String>,
    pub self_sends: Vec<String>,
}

/// Each list has one entry for an occurrence, outer expressions before inner ones.
#[derive(Debug, Default)]
pub struct Summary<'a> {
    pub sends: Vec<&'a Name>,
    pub references: Vec<&'a ClassRef>,
    pub reads: Vec<&'a Name>,
    pub writes: Vec<&'a Name>,
    pub self_sends: Vec<&'a str>,
    /// The module, the function and the message of each call to Erlang.
    pub erlang_calls: Vec<(String, String, &'a Message)>,
    /// Each send whose first argument is a send to a class by name, with that class.
    pub given_instances: Vec<(&'a Name, &'a ClassRef)>,
}

impl<'a> Summary<'a> {
    /// `body` is all that was analysed, or a block of that.
    pub fn of(body: &'a [Statement], analysis: &Analysis) -> Self {
        let mut summary = Self::default();
        for statement in body.iter().filter_map(Statement::as_expr) {
            statement.walk(&mut |expr| summary.note(expr, analysis));
        }
        summary.self_sends.sort_unstable();
        summary.self_sends.dedup();
        summary
    }

    pub fn conduct(&self) -> Conduct {
        let writes: BTreeSet<&str> = self.writes.iter().map(|name| name.text.as_str()).collect();
        let self_sends = self.self_sends.iter().copied().map(str::to_owned).collect();
        Conduct { writes: writes.into_iter().map(str::to_owned).collect(), self_sends }
    }

    fn note(&mut self, expr: &'a Expr, analysis: &Analysis) {
        match &expr.kind {
            ExprKind::Send(_, message) | ExprKind::Cast(_, message) => self.note_send(message, analysis),
            ExprKind::Cascade(_, messages) => messages.iter().for_each(|each| self.note_send(each, analysis)),
            ExprKind::ClassRef(class) => self.references.push(class),
            ExprKind::Field(name) => self.reads.push(name),
            ExprKind::AssignField { name, .. } => self.writes.push(name),
            _ => {}
        }
    }

    fn note_send(&mut self, message: &'a Message, analysis: &Analysis) {
        let Some(send) = analysis.send(message) else { return };
        if !matches!(send.kind, SendKind::NamesModule | SendKind::ErlangCall { .. }) {
            self.sends.push(&message.selector);
        }
        if let SendKind::ErlangCall { module, function } = send.kind {
            self.erlang_calls.push((module.into(), function.into(), message));
        }
        if let Some(ExprKind::Send(receiver, _)) = message.arguments.first().map(|first| &first.unparenthesised().kind)
            && let ExprKind::ClassRef(class) = &receiver.kind
        {
            self.given_instances.push((&message.selector, class));
        }
        if send.is_self_send() {
            self.self_sends.push(&message.selector.text);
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
