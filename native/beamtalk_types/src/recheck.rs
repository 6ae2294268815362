//! What a change to a running system newly draws: in itself, and in the methods that depend on it.
//!
//! Nothing is remembered between changes. Each source is checked in the system as it was and as it is.

use std::collections::{BTreeSet, VecDeque};

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::Side;

use crate::Source;
use crate::checker::{Checker, MethodId};
use crate::display::{method_name, plain};
use crate::senders::{Written, for_each_send};
use crate::ty::{Member, Shape, Type};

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
        let assures = body.assures.clone().unwrap_or_default();
        let given = body.writes.iter().cloned().chain(assures.iter().map(|field| (*field, Type::never())));
        let given: Vec<_> = given.collect();
        Some(((params, answer, body.needs.clone(), callee.is_internal, assigns, assures), given))
    };
    let ((old, old_writes), (new, new_writes)) = (outside(before).unzip(), outside(after).unzip());
    let mut dependents = if old == new { BTreeSet::new() } else { senders(before, after, id) };
    let (old_writes, new_writes) = (old_writes.unwrap_or_default(), new_writes.unwrap_or_default());
    for write @ (field, _) in old_writes.iter().chain(&new_writes) {
        let held = |checker: &Checker<'a>| checker.held_field(&Member::instance(id.0), id.1, field);
        if old_writes.contains(write) != new_writes.contains(write) && held(before) != held(after) {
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
    let mut dependents: BTreeSet<&str> =
        after.sources.iter().filter(|(_, source)| source.text.contains(plain(name))).map(|(name, _)| name).collect();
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

fn users_of_field<'a>(checker: &Checker<'a>, class: &'a str, side: Side, field: &str) -> Vec<&'a str> {
    let owner = checker.field(class, side, field).map_or(class, |(owner, _)| &owner.name);
    let methods_of = |class: &'a str| {
        let selectors = checker.written_selectors(class, side).into_iter();
        selectors.filter_map(move |selector| checker.sources.named_method(class, side, selector))
    };
    let descendants = checker.descendants(owner);
    let methods = descendants.iter().map(|each| each.name.as_str()).chain([owner]).flat_map(methods_of);
    methods.filter(|(_, source)| source.text.contains(field)).map(|(name, _)| name).collect()
}

/// Those that send the selector to what could be of that class, and those that override it.
fn senders<'a>(
    before: &Checker<'a>,
    after: &Checker<'a>,
    (class, side, selector): (&'a str, Side, &str),
) -> BTreeSet<&'a str> {
    let owner = values_of(class, side);
    // It spares inferring every sender of a common selector.
    let may_be_owner = |written: &'a Written| match written {
        Some((name, side)) if name != "Character" && after.class(name).is_some() => {
            !after.fails(&values_of(name, *side), &owner)
        }
        _ => true,
    };
    let candidates = after.sources.senders.of(selector).filter(|(written, _)| may_be_owner(written));
    let mut found: BTreeSet<&str> = candidates.map(|(_, name)| name.as_str()).collect();
    let sends_it = |checker: &Checker<'a>, source: &'a Source| {
        source.methods().any(|(own, method)| {
            let (body, mut does) = (checker.body(source, own, method), false);
            for_each_send(method, &mut |receiver, message| {
                does |= message.selector.text == selector
                    && body.types.get(&receiver.span).is_none_or(|it| !checker.fails(&it.cut(0), &owner));
            });
            does
        })
    };
    found.retain(|name| {
        after
            .sources
            .get(name)
            .is_some_and(|it| sends_it(after, it) || after.class(class).is_none() && sends_it(before, it))
    });
    let descendants = after.descendants(class);
    let overrides = descendants.iter().filter_map(|each| after.sources.named_method(&each.name, side, selector));
    found.extend(overrides.map(|(name, _)| name));
    found
}

fn values_of(class: &str, side: Side) -> Type<'_> {
    Member::of(if side == Side::Class { Shape::Class(class) } else { Shape::Instance(class) }).into()
}
