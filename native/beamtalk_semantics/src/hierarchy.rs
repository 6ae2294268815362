//! Questions to a world, and the record of the facts that their answers rest on.

use std::cell::RefCell;
use std::collections::BTreeSet;

use beamtalk_syntax::ast::Side;
use rustc_hash::FxHashSet;

use crate::interface::{Alias, Class, Method, Protocol};
use crate::summary::Conduct;
use crate::world::{Fact, Key, MethodKey, World};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Value,
    Actor,
    Object,
}

/// The class that a method is compiled for.
#[derive(Debug, Clone)]
pub struct Owner {
    pub name: String,
    pub kind: Kind,
    /// Inherited ones included.
    pub fields: Vec<String>,
    pub has_class_vars: bool,
    pub native: Option<String>,
    /// A subclass of TestCase, which may assign its fields although it is a Value.
    pub is_test: bool,
}

impl Owner {
    /// A word for all that the code of a method on that side takes from its class.
    pub fn sort(&self, side: Side) -> &'static str {
        match (side, self.kind) {
            (Side::Class, _) if self.has_class_vars => "class_with_variables",
            (Side::Class, _) => "class",
            _ if self.is_test => "test",
            (_, Kind::Actor) => "actor",
            (_, Kind::Value) => "value",
            (_, Kind::Object) => "object",
        }
    }

    /// Whether the variables of that side live in a process. If not, assigning one makes `self` a changed copy.
    pub fn has_state(&self, side: Side) -> bool {
        if side == Side::Class { self.has_class_vars } else { self.kind == Kind::Actor }
    }
}

pub struct Hierarchy {
    pub(crate) world: World,
    read: RefCell<FxHashSet<Key>>,
}

impl Hierarchy {
    pub fn new(world: World) -> Self {
        Self { world, read: RefCell::default() }
    }

    /// Every fact that has been asked for, whether or not it was there.
    pub fn facts_read(&self) -> Vec<Key> {
        self.read.borrow().iter().cloned().collect()
    }

    fn fact(&self, key: Key) -> Option<&Fact> {
        let fact = self.world.get(&key);
        self.read.borrow_mut().insert(key);
        fact
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        let Fact::Class(class) = self.fact(Key::Class(name.into()))? else { return None };
        Some(class)
    }

    pub fn protocol(&self, name: &str) -> Option<&Protocol> {
        let Fact::Protocol(protocol) = self.fact(Key::Protocol(name.into()))? else { return None };
        Some(protocol)
    }

    pub fn alias(&self, name: &str) -> Option<&Alias> {
        let Fact::Alias(alias) = self.fact(Key::Alias(name.into()))? else { return None };
        Some(alias)
    }

    /// A method that `class` defines itself.
    pub fn method(&self, class: &str, side: Side, selector: &str) -> Option<&Method> {
        let key = Key::Method(MethodKey { class: class.into(), side, selector: selector.into() });
        let Fact::Method(method) = self.fact(key)? else { return None };
        Some(method)
    }

    pub fn class_names(&self) -> Vec<&str> {
        self.read.borrow_mut().insert(Key::ClassNames);
        self.world.class_names()
    }

    /// The class and its known ancestors, nearest first. A cycle ends the list.
    pub fn ancestry(&self, name: &str) -> Vec<&Class> {
        let chain = self.world.ancestry(name);
        let asked = chain.iter().filter_map(|class| class.superclass.as_deref()).chain([name]);
        self.read.borrow_mut().extend(asked.map(|name| Key::Class(name.into())));
        chain
    }

    /// Whether `name` is `ancestor` or lies below it.
    pub fn descends_from(&self, name: &str, ancestor: &str) -> bool {
        descends(name, &self.ancestry(name), ancestor)
    }

    pub fn kind(&self, name: &str) -> Kind {
        kind(name, &self.ancestry(name))
    }

    /// The method that a send to `class` would reach, with the class that defines it.
    pub fn lookup(&self, class: &str, side: Side, selector: &str) -> Option<(&Class, &Method)> {
        self.ancestry(class).into_iter().find_map(|owner| Some((owner, self.method(&owner.name, side, selector)?)))
    }

    pub fn owner(&self, name: &str) -> Owner {
        let ancestry = self.ancestry(name);
        Owner {
            name: name.to_owned(),
            kind: kind(name, &ancestry),
            fields: ancestry.iter().flat_map(|class| class.variables(Side::Instance)).map(str::to_owned).collect(),
            has_class_vars: ancestry.iter().any(|class| !class.class_vars.is_empty()),
            native: ancestry.first().and_then(|class| class.native.clone()),
            is_test: name != "TestCase" && descends(name, &ancestry, "TestCase"),
        }
    }

    /// The selectors that a self-send of `from` may lead to, itself included, unless `to` may be among them.
    /// A long search gives up, to bound a patch's cost.
    pub fn reach_avoiding(&self, class: &str, side: Side, from: &str, to: &str) -> Option<BTreeSet<String>> {
        const SEARCHED_METHODS: usize = 16;
        let mut reached = BTreeSet::new();
        for (selector, _) in self.self_sends_from(class, side, from) {
            if selector == to || reached.len() == SEARCHED_METHODS {
                return None;
            }
            reached.insert(selector.to_owned());
        }
        Some(reached)
    }

    /// A field or class variable that a self-send assigns, itself or by further self-sends.
    pub fn first_write(&self, class: &str, side: Side, selector: &str) -> Option<String> {
        self.self_sends_from(class, side, selector).find_map(|(_, conduct)| conduct?.writes.first().cloned())
    }

    /// This selector and those that its method goes on to send to `self`, each once and with what its method does.
    fn self_sends_from<'h>(
        &'h self,
        class: &str,
        side: Side,
        first: &'h str,
    ) -> impl Iterator<Item = (&'h str, Option<&'h Conduct>)> {
        let ancestry = self.ancestry(class);
        let (mut pending, mut seen) = (vec![first], FxHashSet::default());
        std::iter::from_fn(move || {
            let selector = std::iter::from_fn(|| pending.pop()).find(|selector| seen.insert(*selector))?;
            let conduct = ancestry.iter().find_map(|owner| self.conduct(&owner.name, side, selector));
            pending.extend(conduct.iter().flat_map(|conduct| &conduct.self_sends).map(String::as_str));
            Some((selector, conduct))
        })
    }

    /// Whether it is a Value, or an exception with fields, which has a constructor, getters and updaters as well.
    pub fn is_record(&self, class: &str) -> bool {
        let has_fields = || self.ancestry(class).iter().any(|class| !class.fields.is_empty());
        self.descends_from(class, "Value") || self.descends_from(class, "Exception") && has_fields()
    }

    fn conduct(&self, class: &str, side: Side, selector: &str) -> Option<&Conduct> {
        let key = Key::Conduct(MethodKey { class: class.into(), side, selector: selector.into() });
        let Fact::Conduct(conduct) = self.fact(key)? else { return None };
        Some(conduct)
    }
}

fn descends(name: &str, ancestry: &[&Class], ancestor: &str) -> bool {
    name == ancestor || ancestry.iter().any(|class| class.superclass.as_deref() == Some(ancestor))
}

fn kind(name: &str, ancestry: &[&Class]) -> Kind {
    if descends(name, ancestry, "Actor") {
        Kind::Actor
    } else if descends(name, ancestry, "Value") {
        Kind::Value
    } else {
        Kind::Object
    }
}
