//! Which of a running system's methods send each selector, so that a re-check need not read them all.

use beamtalk_semantics::Input;
use beamtalk_syntax::ast::{Expr, ExprKind, Message, Method, Side, Statement, TypeKind};
use rpds::{HashTrieMapSync, HashTrieSetSync};
use rustc_hash::FxHashSet;

use crate::Source;

/// The type that a receiver has by how it is written: `self`, a class, or a parameter whose annotation is one name.
pub type Written = Option<(String, Side)>;

/// For each selector, the receivers with the names of their sources.
#[derive(Clone, Default)]
pub struct Senders(HashTrieMapSync<String, HashTrieSetSync<(Written, String)>>);

impl Senders {
    pub fn add(&mut self, name: &str, source: &Source) {
        for (selector, receiver) in sends(source) {
            let entry = (receiver, name.to_owned());
            match self.0.get_mut(selector) {
                Some(senders) => senders.insert_mut(entry),
                None => self.0.insert_mut(selector.into(), HashTrieSetSync::new_sync().insert(entry)),
            }
        }
    }

    pub fn remove(&mut self, name: &str, source: &Source) {
        for (selector, receiver) in sends(source) {
            let Some(senders) = self.0.get_mut(selector) else { continue };
            senders.remove_mut(&(receiver, name.to_owned()));
            if senders.is_empty() {
                self.0.remove_mut(selector);
            }
        }
    }

    pub fn of(&self, selector: &str) -> impl Iterator<Item = &(Written, String)> + use<'_> {
        self.0.get(selector).into_iter().flatten()
    }
}

pub fn for_each_send<'a>(method: &'a Method, visit: &mut impl FnMut(&'a Expr, &'a Message)) {
    for_each_expr(method, &mut |expr| match &expr.kind {
        ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => visit(receiver, message),
        ExprKind::Cascade(receiver, messages) => messages.iter().for_each(|message| visit(receiver, message)),
        _ => {}
    });
}

fn for_each_expr<'a>(method: &'a Method, visit: &mut impl FnMut(&'a Expr)) {
    method.body.iter().filter_map(Statement::as_expr).for_each(|statement| statement.walk(visit));
}

/// Only a running system is re-checked, and there each method is a source.
fn sends(source: &Source) -> FxHashSet<(&str, Written)> {
    let mut sends = FxHashSet::default();
    for (class, method) in source.methods().filter(|_| matches!(source.options.input, Input::Method { .. })) {
        let rebound = rebound_names(method);
        let written = |receiver: &Expr| match &receiver.kind {
            ExprKind::SelfRef if !rebound.contains(&"self") => Some((class.to_owned(), method.side)),
            ExprKind::ClassRef(class) => Some((class.name.text.clone(), Side::Class)),
            ExprKind::Variable(name) if !rebound.contains(&&*name.text) => {
                let param = method.signature.params.iter().find(|param| param.name.text == name.text)?;
                let TypeKind::Named(class, _) = &param.annotation.as_ref()?.kind else { return None };
                Some((class.text.clone(), Side::Instance))
            }
            _ => None,
        };
        for_each_send(method, &mut |receiver, message| {
            sends.insert((message.selector.text.as_str(), written(receiver)));
        });
    }
    sends
}

fn rebound_names(method: &Method) -> Vec<&str> {
    let mut names = Vec::new();
    for_each_expr(method, &mut |expr| match &expr.kind {
        ExprKind::Assign { name, .. } => names.push(name),
        ExprKind::Block(block) => names.extend(block.params.iter().map(|param| &param.name)),
        ExprKind::Destructure { pattern, .. } => names.extend(pattern.names()),
        ExprKind::Match { arms, .. } => names.extend(arms.iter().flat_map(|arm| arm.pattern.names())),
        _ => {}
    });
    names.into_iter().map(|name| name.text.as_str()).collect()
}
