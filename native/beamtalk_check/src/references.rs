//! Checks that a class or method which the source names exists, and may be used from this package.

use beamtalk_semantics::Input;
use beamtalk_semantics::interface::Class;
use beamtalk_semantics::sends::Receiver;
use beamtalk_syntax::ast::{ClassRef, Expr, Name, Side, Span};
use beamtalk_syntax::nearest;

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::problem::{Error, Warning};

/// Every workspace binds these, and code that is built elsewhere may be meant for one.
const WORKSPACE_GLOBALS: [&str; 3] = ["Transcript", "Beamtalk", "Workspace"];

impl Checker<'_> {
    pub fn class_reference(&mut self, class: &ClassRef) {
        let options = self.unit.options;
        let (name, span) = (class.written(), class.span());
        if WORKSPACE_GLOBALS.contains(&name.as_str()) {
            return;
        }
        // The package system speaks of the name as it is written.
        let note = options.notes.get(self.text(span)).cloned();
        let is_explained = note.is_some();
        note.into_iter().for_each(|note| self.report(note, span));
        match self.class(&name) {
            Some(_) if options.globals.contains(&name) => self.report(Warning::ShadowedClass(name), span),
            Some(facts) => self.class_visibility(facts, span),
            None if is_explained || self.in_library() || options.globals.contains(&name) || self.is_protocol(&name) => {
            }
            None => {
                let written = self.hierarchy.class_names().into_iter().filter_map(|known| known.rsplit('@').next());
                let nearest = nearest(&name, written);
                self.report(Warning::UnresolvedClass { name, nearest }, span);
            }
        }
    }

    pub fn is_protocol(&self, name: &str) -> bool {
        self.hierarchy.protocol(name).is_some()
    }

    pub fn class_visibility(&mut self, class: &Class, span: Span) {
        if let Some(package) = self.foreign_package(class).filter(|_| class.modifiers.internal) {
            self.report(Error::InternalClass { class: class.name.clone(), package }, span);
        }
    }

    /// Asked only of files: it takes a lookup for each send, which would slow every patch.
    pub fn method_visibility(&mut self, written: &Expr, receiver: Receiver, selector: &Name, scope: Scope) {
        if self.unit.options.input != Input::File || self.unit.options.package.is_none() || self.in_library() {
            return;
        }
        if let Some((class, side)) = receiver_class(written, receiver, scope)
            && let Some((owner, method)) = self.hierarchy.lookup(&class, side, &selector.text)
            && method.modifiers.internal
            && let Some(package) = self.foreign_package(owner)
        {
            self.report(
                Error::InternalMethod { class: owner.name.clone(), selector: selector.text.clone(), package },
                selector.span,
            );
        }
    }

    /// The class's package, if the source is in another. Code outside any package, as at the prompt, sees everything.
    fn foreign_package(&self, class: &Class) -> Option<String> {
        let own = self.unit.options.package.as_ref()?;
        class.package.clone().filter(|package| package != own)
    }
}

/// Of a receiver that is written as a class or as `self`. The type checker finds out about others.
fn receiver_class(written: &Expr, receiver: Receiver, scope: Scope) -> Option<(String, Side)> {
    if let Some(class) = receiver.class() {
        return Some((class.written(), Side::Class));
    }
    let own = scope.analysis.local(written.unparenthesised()).filter(|_| receiver.is_own());
    scope.owner_of(own).map(|(class, side)| (class.to_owned(), side))
}
