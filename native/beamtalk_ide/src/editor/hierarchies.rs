//! Who calls whom, and what descends from what.

use beamtalk_syntax::ast::{Side, Span};

use super::definitions::Sort;
use super::lookup::{Found, first_part};
use super::mentions::{Mention, Role, Subject};
use super::workspace::{Standing, Workspace};

/// A method, with the sends that join it to the one that was asked about.
type Calls<'a> = Vec<(Found<'a>, Vec<Span>)>;

impl Workspace {
    pub fn incoming_calls<'a>(&'a self, method: Found<'a>) -> Calls<'a> {
        let selector = Subject::Selector(method.definition.name.clone());
        let mut calls = Calls::new();
        let own = self.view_of(method.document);
        // A send that finds the method which this one overrides may come here.
        let is_reached = |each: &Found| {
            each.definition.side == method.definition.side
                && own.descends(&method.definition.owner, &each.definition.owner)
        };
        for view in own.searched(first_part(&method.definition.name)) {
            for send in view.mentions().iter().filter(|each| each.subject == selector && each.role != Role::Definition)
            {
                if let Some(caller) = view.definition_around(send.parts[0].start)
                    && view.definitions(send).iter().any(|each| *each == method || is_reached(each))
                {
                    add(&mut calls, caller, send);
                }
            }
        }
        calls
    }

    /// Of several candidates, the library's count only if the project has none.
    pub fn outgoing_calls<'a>(&'a self, method: Found<'a>) -> Calls<'a> {
        let view = self.view_of(method.document);
        let is_its_send =
            |each: &&Mention| matches!(each.role, Role::Send(_)) && method.definition.span.contains(each.parts[0]);
        let mut calls = Calls::new();
        for send in view.mentions().iter().filter(is_its_send) {
            let reached = view.definitions(send);
            let is_library = |each: &Found| self.standing(each.document) == Standing::Library;
            let has_own = !reached.iter().all(is_library);
            reached.iter().filter(|each| !(has_own && is_library(each))).for_each(|each| add(&mut calls, *each, send));
        }
        calls
    }

    pub fn supertypes<'a>(&'a self, of: Found<'a>) -> Vec<Found<'a>> {
        let view = self.view_of(of.document);
        let parent = view.lineage(&of.definition.name, Side::Instance).into_iter().nth(1);
        let found = parent.and_then(|(name, _)| view.type_named(&name));
        found.filter(|parent| parent.definition.sort == of.definition.sort).into_iter().collect()
    }

    pub fn subtypes<'a>(&'a self, of: Found<'a>) -> Vec<Found<'a>> {
        let is_child = |each: &Found| {
            let lineage = self.view_of(each.document).lineage(&each.definition.name, Side::Instance);
            lineage.get(1).is_some_and(|(parent, _)| *parent == of.definition.name)
        };
        self.find(|each| each.sort == of.definition.sort).into_iter().filter(is_child).collect()
    }

    /// For a protocol, the classes that have all its selectors.
    pub(crate) fn descendants<'a>(&'a self, of: Found<'a>) -> Vec<Found<'a>> {
        let (own, name) = (self.view_of(of.document), &of.definition.name);
        let mut required = own.methods_of(&own.lineage(name, Side::Instance), |_| true);
        required.retain(|each| each.definition.sort == Sort::Requirement);
        let implementors: Vec<Vec<Found>> =
            required.iter().map(|each| own.implementors(&each.definition.name)).collect();
        let is_below = |each: &Found| {
            let (view, class) = (self.view_of(each.document), &each.definition.name);
            let has_one =
                |methods: &Vec<Found>| methods.iter().any(|method| view.descends(class, &method.definition.owner));
            if of.definition.sort == Sort::Protocol {
                implementors.iter().all(has_one)
            } else {
                view.descends(class, name)
            }
        };
        self.find(|each| each.sort == Sort::Class && each.name != *name).into_iter().filter(is_below).collect()
    }
}

fn add<'a>(calls: &mut Calls<'a>, method: Found<'a>, send: &Mention) {
    match calls.iter_mut().find(|(known, _)| *known == method) {
        Some((_, sends)) => sends.push(send.parts[0]),
        None => calls.push((method, vec![send.parts[0]])),
    }
}
