//! What every check shares: the source, the findings so far, and questions about classes.

use beamtalk_semantics::interface::Class;
use beamtalk_semantics::{Hierarchy, Kind, Unit};
use beamtalk_syntax::ast::{File, Side, Span};

use crate::expect::Findings;
use crate::problem::Problem;

const ROOTS: [&str; 4] = ["ProtoObject", "Object", "Value", "Actor"];

pub struct Checker<'a> {
    pub unit: &'a Unit<'a>,
    pub file: &'a File,
    pub hierarchy: &'a Hierarchy,
    pub found: Findings,
}

impl<'a> Checker<'a> {
    pub fn new(unit: &'a Unit<'a>) -> Self {
        let (fatal, excusable) = unit.problems().cloned().partition(|problem| problem.is_error());
        Self { unit, file: unit.file, hierarchy: &unit.hierarchy, found: Findings { fatal, excusable } }
    }

    pub fn report(&mut self, problem: impl Problem, span: Span) {
        let list = if problem.is_fatal() { &mut self.found.fatal } else { &mut self.found.excusable };
        list.push(problem.at(span));
    }

    pub fn text(&self, span: Span) -> &'a str {
        span.text(self.unit.source)
    }

    pub fn in_library(&self) -> bool {
        self.unit.options.is_library()
    }

    pub fn class(&self, name: &str) -> Option<&'a Class> {
        self.hierarchy.class(name)
    }

    pub fn descends_from(&self, class: &str, ancestor: &str) -> bool {
        self.hierarchy.descends_from(class, ancestor)
    }

    /// The class and all its ancestors, unless one of them is unknown and so might declare anything.
    pub fn whole_ancestry(&self, class: &str) -> Option<Vec<&'a Class>> {
        let ancestry = self.hierarchy.ancestry(class);
        ancestry.last()?.superclass.as_deref().is_none_or(|beyond| ROOTS.contains(&beyond)).then_some(ancestry)
    }

    /// `None` when an unknown ancestor leaves it open.
    pub fn kind(&self, class: &str) -> Option<Kind> {
        match self.hierarchy.kind(class) {
            Kind::Object => self.whole_ancestry(class).map(|_| Kind::Object),
            kind => Some(kind),
        }
    }

    /// A test case is a Value, but its methods may assign fields.
    pub fn is_immutable(&self, class: &str) -> bool {
        self.hierarchy.is_record(class) && !self.descends_from(class, "TestCase")
    }

    /// Whether a class below the roots gives the class its method for this class-side selector.
    pub fn overrides(&self, class: &str, selector: &str) -> bool {
        let method = self.hierarchy.lookup(class, Side::Class, selector);
        method.is_some_and(|(owner, _)| !ROOTS.contains(&owner.name.as_str()))
    }
}
