//! What a change to a running system newly draws: in itself, and in the methods that depend on it.
//!
//! Nothing is remembered between changes. Each source is checked in the system as it was and as it is.

use std::collections::{BTreeSet, VecDeque};

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Expr, ExprKind, Message, Method, Side, Statement};

use crate::Source;
use crate::checker::{Checker, MethodId};
use crate::display::{method_name, plain};
use crate::ty::{Member, Origin, Shape, Type};

/// So many sources are checked for one change, besides those that it made.
const MAX_DEPENDENTS: usize = 200;

/// What has come, gone or been replaced.
pub enum Change<'a> {
    Method(MethodId<'a>),
    /// A class, protocol or alias.
    Declaration(&'a str),
}

#[derive(Default)]
pub struct Recheck<'a> {
    /// The changes that others depend on, by name.
    pub causes: Vec<String>,
    /// The sources that were looked at, each with its new findings and whether it is a dependent.
    pub checked: Vec<(&'a str, Vec<Diagnostic>, bool)>,
    /// How many more dependents there are.
    pub left: usize,
}

/// `changed` names the sources of the changes. One that is a method has the same name in both systems.
pub fn recheck<'a>(
    before: &Checker<'a>,
    after: &Checker<'a>,
    changes: &[Change<'a>],
    changed: &[&'a str],
) -> Recheck<'a> {
    let mut outcome = Recheck::default();
    let mut seen: BTreeSet<&str> = changed.iter().copied().collect();
    let mut pending = VecDeque::new();
    outcome.checked.extend(changed.iter().filter_map(|name| Some((*name, new_findings(before, after, name)?, false))));
    for change in changes {
        let (name, dependents) = match *change {
            Change::Method(id) => (method_name(id.0, id.1, id.2), dependents_of_method(before, after, id)),
            Change::Declaration(name) => (plain(name).into(), dependents_of_declaration(before, after, name)),
        };
        outcome.causes.extend((!dependents.is_empty()).then_some(name));
        pending.extend(dependents.into_iter().filter(|name| seen.insert(name)));
    }
    for _ in 0..MAX_DEPENDENTS {
        let Some(name) = pending.pop_front() else { break };
        outcome.checked.extend(new_findings(before, after, name).map(|findings| (name, findings, true)));
        for (class, method) in after.sources.get(name).into_iter().flat_map(Source::methods) {
            let dependents = dependents_of_method(before, after, (class, method.side, &method.signature.selector.text));
            pending.extend(dependents.into_iter().filter(|name| seen.insert(name)));
        }
    }
    Recheck { left: pending.len(), ..outcome }
}

fn new_findings<'a>(before: &Checker<'a>, after: &Checker<'a>, name: &str) -> Option<Vec<Diagnostic>> {
    let mut findings = after.findings(after.sources.get(name)?);
    if let Some(old) = before.sources.get(name).filter(|_| !findings.is_empty()) {
        for known in before.findings(old) {
            findings.iter().position(|finding| finding.message == known.message).map(|place| findings.remove(place));
        }
    }
    Some(findings)
}

fn dependents_of_method<'a>(before: &Checker<'a>, after: &Checker<'a>, id: MethodId<'a>) -> BTreeSet<&'a str> {
    let outside = |checker: &Checker<'a>| {
        let (callee, body) =
            (checker.defined(id)?, checker.inferred(id).unwrap_or_else(|| crate::Inferred::abandoned().into()));
        let params: Vec<_> = callee.params.iter().map(|(_, annotation)| annotation.clone()).collect();
        let answer = callee.returns.clone().unwrap_or_else(|| body.answer.clone());
        let assigns = checker.conduct(id).map(|conduct| &conduct.writes);
        Some(((params, answer, body.needs.clone(), callee.is_internal, assigns), body.writes.clone()))
    };
    let ((old, old_writes), (new, new_writes)) = (outside(before).unzip(), outside(after).unzip());
    let mut dependents = if old == new { BTreeSet::new() } else { senders(before, after, id) };
    let (old_writes, new_writes) = (old_writes.unwrap_or_default(), new_writes.unwrap_or_default());
    for write @ (field, _) in old_writes.iter().chain(&new_writes) {
        let has_changed = || before.inferred_field(id.0, id.1, field) != after.inferred_field(id.0, id.1, field);
        if old_writes.contains(write) != new_writes.contains(write) && has_changed() {
            dependents.extend(users_of_field(after, id.0, id.1, field));
        }
    }
    dependents
}

fn dependents_of_declaration<'a>(before: &Checker<'a>, after: &Checker<'a>, name: &'a str) -> BTreeSet<&'a str> {
    let declared = |checker: &Checker<'a>| (checker.class(name), checker.alias(name), checker.protocol(name));
    if declared(before) == declared(after) {
        return BTreeSet::new();
    }
    let mut dependents: BTreeSet<&str> = mentioning(after, plain(name)).map(|(name, _)| name).collect();
    for side in [Side::Instance, Side::Class] {
        for field in
            [before, after].iter().flat_map(|checker| checker.class(name)).flat_map(|class| class.variables(side))
        {
            if before.field(name, side, field).map(|it| it.1) != after.field(name, side, field).map(|it| it.1) {
                dependents.extend(users_of_field(after, name, side, field));
                let accessors = [field.to_owned(), crate::lookup::copier(field)];
                dependents.extend(accessors.iter().flat_map(|selector| senders(before, after, (name, side, selector))));
            }
        }
    }
    dependents
}

/// A quick first sieve.
fn mentioning<'a>(checker: &Checker<'a>, word: &str) -> impl Iterator<Item = (&'a str, &'a Source)> {
    checker.sources.iter().filter(move |(_, source)| source.text.contains(word))
}

fn users_of_field<'a>(checker: &Checker<'a>, class: &'a str, side: Side, field: &str) -> Vec<&'a str> {
    let owner = checker.field(class, side, field).map_or(class, |(owner, _)| &owner.name);
    let is_user =
        |source: &'a Source| source.methods().any(|(own, method)| method.side == side && checker.descends(own, owner));
    mentioning(checker, field).filter(|(_, source)| is_user(source)).map(|(name, _)| name).collect()
}

/// Those that send the selector to what could be of that class, and those that override it.
fn senders<'a>(
    before: &Checker<'a>,
    after: &Checker<'a>,
    (class, side, selector): (&'a str, Side, &str),
) -> BTreeSet<&'a str> {
    let owner = values_of(class, side);
    let mut candidates: Vec<_> = mentioning(after, selector.split_inclusive(':').next().unwrap_or(selector)).collect();
    candidates.sort_unstable_by_key(|(name, _)| *name);
    let is_sender = |source: &'a Source| {
        source.methods().any(|(own, method)| {
            let mut receivers = Vec::new();
            for statement in method.body.iter().filter_map(Statement::as_expr) {
                statement.walk(&mut |expr| receivers.extend(receiver_of(expr, selector)));
            }
            receivers
                .retain(|it| written_type(after, own, method, it).is_none_or(|it| !after.fails(&it.cut(0), &owner)));
            let could_be_owner = |checker: &Checker<'a>| {
                let body = checker.body(source, own, method);
                receivers
                    .iter()
                    .any(|receiver| body.types.get(&receiver.span).is_none_or(|it| !checker.fails(&it.cut(0), &owner)))
            };
            let overrides = method.signature.selector.text == selector && own != class && after.descends(own, class);
            overrides
                || !receivers.is_empty()
                    && (could_be_owner(after) || after.class(class).is_none() && could_be_owner(before))
        })
    };
    candidates.into_iter().filter(|(_, source)| is_sender(source)).map(|(name, _)| name).collect()
}

/// The type of `self` or of an annotated parameter. It spares inferring every sender of a common selector.
fn written_type<'a>(checker: &Checker<'a>, class: &'a str, method: &'a Method, receiver: &Expr) -> Option<Type<'a>> {
    let name = match &receiver.kind {
        ExprKind::SelfRef => "self",
        ExprKind::Variable(name) => &name.text,
        _ => return None,
    };
    let mut is_rebound = false;
    for statement in method.body.iter().filter_map(Statement::as_expr) {
        statement.walk(&mut |expr| {
            is_rebound |= match &expr.kind {
                ExprKind::Assign { name: assigned, .. } => assigned.text == name,
                ExprKind::Block(block) => block.params.iter().any(|param| param.name.text == name),
                ExprKind::Destructure { .. } | ExprKind::Match { .. } => name != "self",
                _ => false,
            }
        });
    }
    if is_rebound {
        return None;
    } else if name == "self" {
        return Some(values_of(class, method.side));
    }
    let annotation = method.signature.params.iter().find(|param| param.name.text == name)?.annotation.as_ref()?;
    Some(checker.annotated(annotation, checker.scope(class, Origin::Nowhere)))
}

fn values_of(class: &str, side: Side) -> Type<'_> {
    Member::of(if side == Side::Class { Shape::Class(class) } else { Shape::Instance(class) }).into()
}

fn receiver_of<'a>(expr: &'a Expr, selector: &str) -> Option<&'a Expr> {
    let is_it = |message: &Message| message.selector.text == selector;
    match &expr.kind {
        ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => is_it(message).then_some(receiver),
        ExprKind::Cascade(receiver, messages) => messages.iter().any(is_it).then_some(receiver),
        _ => None,
    }
}
