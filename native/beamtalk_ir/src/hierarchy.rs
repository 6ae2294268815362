//! What the compiler knows of classes that are defined outside the source being compiled.

use beamtalk_syntax::ast::{Modifiers, Side};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Value,
    Actor,
    Object,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct ClassFacts {
    pub name: String,
    pub superclass: Option<String>,
    pub modifiers: Modifiers,
    /// The library's is `stdlib`.
    pub package: Option<String>,
    pub native: Option<String>,
    /// Only those that this class declares; so too `class_vars`.
    pub fields: Vec<String>,
    pub class_vars: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct MethodFacts {
    pub modifiers: Modifiers,
    /// The fields or class variables that it assigns itself.
    pub writes: Vec<String>,
    pub self_sends: Vec<String>,
}

/// Classes by name. Each question that the caller has not yet answered costs a round trip to Erlang.
pub trait Hierarchy {
    fn class(&self, name: &str) -> Option<ClassFacts>;

    /// A method that `class` defines itself.
    fn method(&self, class: &str, side: Side, selector: &str) -> Option<MethodFacts>;

    /// The class and its known ancestors, nearest first. A cycle ends the list.
    fn ancestry(&self, name: &str) -> Vec<ClassFacts> {
        let mut chain: Vec<ClassFacts> = Vec::new();
        let mut next = self.class(name);
        while let Some(class) = next.filter(|class| chain.iter().all(|seen| seen.name != class.name)) {
            next = class.superclass.as_deref().and_then(|name| self.class(name));
            chain.push(class);
        }
        chain
    }

    /// Whether `name` is `ancestor` or lies below it.
    fn descends_from(&self, name: &str, ancestor: &str) -> bool {
        name == ancestor || self.ancestry(name).iter().any(|class| class.superclass.as_deref() == Some(ancestor))
    }

    fn kind(&self, name: &str) -> Kind {
        if self.descends_from(name, "Actor") {
            Kind::Actor
        } else if self.descends_from(name, "Value") {
            Kind::Value
        } else {
            Kind::Object
        }
    }

    /// The method that a send to `class` would reach, with the name of the class that defines it.
    fn lookup(&self, class: &str, side: Side, selector: &str) -> Option<(String, MethodFacts)> {
        self.ancestry(class)
            .into_iter()
            .find_map(|owner| self.method(&owner.name, side, selector).map(|method| (owner.name, method)))
    }
}
