//! What every check shares: the source, the findings so far, and questions about classes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use beamtalk_ir::hierarchy::{ClassFacts, Kind};
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{File, Side, Span};

use crate::Context;
use crate::problem::Problem;

pub const LIBRARY: &str = "stdlib";
const ROOTS: [&str; 4] = ["ProtoObject", "Object", "Value", "Actor"];

pub struct Checker<'a> {
    pub file: &'a File,
    pub context: &'a Context<'a>,
    found: Vec<Diagnostic>,
    /// Kept because every use of a field asks for one.
    whole_ancestries: RefCell<HashMap<String, Option<Rc<[ClassFacts]>>>>,
}

impl<'a> Checker<'a> {
    pub fn new(file: &'a File, context: &'a Context<'a>) -> Self {
        Self { file, context, found: Vec::new(), whole_ancestries: RefCell::default() }
    }

    pub fn report(&mut self, problem: impl Problem, span: Span) {
        self.found.push(problem.at(span));
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|diagnostic| diagnostic.span.start);
        self.found.dedup();
        self.found
    }

    pub fn text(&self, span: Span) -> &'a str {
        span.text(self.context.source)
    }

    pub fn in_library(&self) -> bool {
        self.context.package == Some(LIBRARY)
    }

    pub fn class(&self, name: &str) -> Option<ClassFacts> {
        self.context.hierarchy.class(name)
    }

    pub fn descends_from(&self, class: &str, ancestor: &str) -> bool {
        self.context.hierarchy.descends_from(class, ancestor)
    }

    /// The class and all its ancestors, unless one of them is unknown and so might declare anything.
    pub fn whole_ancestry(&self, class: &str) -> Option<Rc<[ClassFacts]>> {
        let find = || {
            let ancestry = self.context.hierarchy.ancestry(class);
            let is_whole = ancestry.last()?.superclass.as_deref().is_none_or(|beyond| ROOTS.contains(&beyond));
            is_whole.then(|| ancestry.into())
        };
        self.whole_ancestries.borrow_mut().entry(class.to_owned()).or_insert_with(find).clone()
    }

    /// `None` when an unknown ancestor leaves it open.
    pub fn kind(&self, class: &str) -> Option<Kind> {
        match self.context.hierarchy.kind(class) {
            Kind::Object => self.whole_ancestry(class).map(|_| Kind::Object),
            kind => Some(kind),
        }
    }

    /// A test case is a Value, but its methods may assign fields.
    pub fn is_immutable(&self, class: &str) -> bool {
        self.kind(class) == Some(Kind::Value) && !self.descends_from(class, "TestCase")
    }

    /// Whether a class below the roots gives the class its method for this class-side selector.
    pub fn overrides(&self, class: &str, selector: &str) -> bool {
        let method = self.context.hierarchy.lookup(class, Side::Class, selector);
        method.is_some_and(|(owner, _)| !ROOTS.contains(&owner.as_str()))
    }
}
