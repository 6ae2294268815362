//! Checks that a class or method which the source names exists, and may be used from this package.

use beamtalk_ir::hierarchy::ClassFacts;
use beamtalk_syntax::ast::{ClassRef, Expr, ExprKind, Name, Side, Span};
use beamtalk_syntax::nearest;

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::problem::{Error, Warning};
use crate::{Input, creation};

/// Every workspace binds these, and code that is built elsewhere may be meant for one.
const WORKSPACE_GLOBALS: [&str; 3] = ["Transcript", "Beamtalk", "Workspace"];

impl Checker<'_> {
    pub fn class_reference(&mut self, class: &ClassRef) {
        let environment = self.context.environment;
        let (name, span) = (class.written(), class.span());
        if WORKSPACE_GLOBALS.contains(&name.as_str()) {
            return;
        }
        let note = environment.note(&name);
        let is_explained = note.is_some();
        note.into_iter().for_each(|note| self.report(note, span));
        match self.class(&name) {
            Some(_) if environment.is_global(&name) => self.report(Warning::ShadowedClass(name), span),
            Some(facts) => self.class_visibility(&facts, span),
            None if is_explained || self.in_library() || environment.is_global(&name) || self.is_protocol(&name) => {}
            None => {
                let names = environment.class_names();
                let own = self.file.classes.iter().map(|class| &class.name.text);
                let nearest = nearest(&name, names.iter().chain(own).map(String::as_str));
                self.report(Warning::UnresolvedClass { name, nearest }, span);
            }
        }
    }

    pub fn is_protocol(&self, name: &str) -> bool {
        self.file.protocols.iter().any(|protocol| protocol.name.text == name)
            || self.context.environment.is_protocol(name)
    }

    pub fn class_visibility(&mut self, class: &ClassFacts, span: Span) {
        if let Some(package) = self.foreign_package(class).filter(|_| class.modifiers.internal) {
            self.report(Error::InternalClass { class: class.name.clone(), package }, span);
        }
    }

    /// Asked only of files: it takes a lookup for each send, which would slow every patch.
    pub fn method_visibility(&mut self, receiver: &Expr, selector: &Name, scope: &Scope) {
        if self.context.input != Input::File || self.context.package.is_none() || self.in_library() {
            return;
        }
        if let Some((class, side)) = receiver_class(receiver, scope)
            && let Some((owner, method)) = self.context.hierarchy.lookup(&class, side, &selector.text)
            && method.modifiers.internal
            && let Some(package) = self.class(&owner).and_then(|owner| self.foreign_package(&owner))
        {
            self.report(
                Error::InternalMethod { class: owner, selector: selector.text.clone(), package },
                selector.span,
            );
        }
    }

    /// The class's package, if the source is in another. Code outside any package, as at the prompt, sees everything.
    fn foreign_package(&self, class: &ClassFacts) -> Option<String> {
        let own = self.context.package?;
        class.package.clone().filter(|package| package != own)
    }
}

fn receiver_class(receiver: &Expr, scope: &Scope) -> Option<(String, Side)> {
    match &receiver.unparenthesised().kind {
        ExprKind::SelfRef | ExprKind::Super => scope.owner.map(|(class, side)| (class.to_owned(), side)),
        ExprKind::ClassRef(class) => Some((class.written(), Side::Class)),
        ExprKind::Variable(name) => Some((scope.variables.get(name.text.as_str())?.clone()?, Side::Instance)),
        _ => Some((creation::created_class(receiver)?, Side::Instance)),
    }
}
