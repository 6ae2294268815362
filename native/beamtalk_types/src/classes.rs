//! Questions about the hierarchy, upwards and downwards.

use std::cell::OnceCell;
use std::rc::Rc;

use beamtalk_semantics::interface::{Alias, Class, Method, Protocol, Signature};
use beamtalk_semantics::summary::Conduct;
use beamtalk_semantics::{Fact, Key, LIBRARY};
use beamtalk_syntax::ast::Side;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::{Checker, Memo, MethodId};
use crate::sources::method_key;

pub const ROOTS: [&str; 4] = ["ProtoObject", "Object", "Value", "Actor"];

/// Their values are plain Erlang terms, and no objects.
pub const PLAIN: [&str; 15] = [
    "Integer",
    "Float",
    "Number",
    "Symbol",
    "True",
    "False",
    "UndefinedObject",
    "Binary",
    "String",
    "List",
    "Tuple",
    "Block",
    "Pid",
    "Port",
    "Reference",
];

#[derive(Default)]
pub struct Classes<'a> {
    ancestries: Memo<&'a str, Rc<[&'a Class]>>,
    descendants: Memo<&'a str, Rc<[&'a Class]>>,
    subclasses: OnceCell<FxHashMap<&'a str, Vec<&'a Class>>>,
}

pub fn is_library(class: &Class) -> bool {
    class.package.as_deref() == Some(LIBRARY)
}

impl<'a> Checker<'a> {
    pub(crate) fn class(&self, name: &'a str) -> Option<&'a Class> {
        self.ancestry(name).first().copied()
    }

    pub(crate) fn protocol(&self, name: &str) -> Option<&'a Protocol> {
        let Fact::Protocol(protocol) = self.world.get(&Key::Protocol(name.into()))? else { return None };
        Some(protocol)
    }

    pub(crate) fn alias(&self, name: &str) -> Option<&'a Alias> {
        let Fact::Alias(alias) = self.world.get(&Key::Alias(name.into()))? else { return None };
        Some(alias)
    }

    pub(crate) fn interface(&self, (class, side, selector): MethodId) -> Option<&'a Method> {
        let Fact::Method(method) = self.world.get(&Key::Method(method_key(class, side, selector)))? else {
            return None;
        };
        Some(method)
    }

    pub(crate) fn conduct(&self, (class, side, selector): MethodId) -> Option<&'a Conduct> {
        let Fact::Conduct(it) = self.world.get(&Key::Conduct(method_key(class, side, selector)))? else { return None };
        Some(it)
    }

    /// The selectors that a class defines itself, sorted.
    pub(crate) fn written_selectors(&self, class: &str, side: Side) -> Vec<&'a str> {
        let own = self.world.methods(class).map(|method| &method.signature).filter(|own| own.side == side);
        let mut selectors: Vec<&str> = own.map(|signature| signature.selector.as_str()).collect();
        selectors.sort_unstable();
        selectors
    }

    pub(crate) fn ancestry(&self, name: &'a str) -> Rc<[&'a Class]> {
        self.classes.ancestries.get(name, || self.world.ancestry(name).into())
    }

    /// No ancestor is unknown.
    pub(crate) fn is_whole(&self, name: &'a str) -> bool {
        self.ancestry(name).last().is_some_and(|root| root.superclass.is_none())
    }

    pub(crate) fn descends(&self, name: &'a str, ancestor: &str) -> bool {
        name == ancestor || self.ancestry(name).iter().any(|class| class.name == ancestor)
    }

    /// Sorted. A Character is an Integer when the program runs, so it is no subclass here.
    pub(crate) fn subclasses(&self, name: &str) -> &[&'a Class] {
        let all = self.classes.subclasses.get_or_init(|| {
            let mut all: FxHashMap<&str, Vec<&Class>> = FxHashMap::default();
            for class in self.world.classes().filter(|class| class.name != "Character") {
                class.superclass.iter().for_each(|parent| all.entry(parent).or_default().push(class));
            }
            all.values_mut().for_each(|classes| classes.sort_by_key(|class| &class.name));
            all
        });
        all.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn descendants(&self, name: &'a str) -> Rc<[&'a Class]> {
        self.classes.descendants.get(name, || {
            let (mut found, mut next) = (self.subclasses(name).to_vec(), 0);
            while let Some(class) = found.get(next) {
                // A class in a cycle is among its own descendants.
                if class.name != name {
                    found.extend(self.subclasses(&class.name));
                }
                next += 1;
            }
            found.into()
        })
    }

    /// Its own and those of the protocols that it extends, each with the protocol that lists it.
    pub(crate) fn requirements(&self, name: &str) -> Vec<(&'a Protocol, &'a Signature)> {
        let mut seen = FxHashSet::default();
        let chain = std::iter::successors(self.protocol(name), |each| self.protocol(each.extending.as_ref()?));
        let chain = chain.take_while(|protocol| seen.insert(&protocol.name));
        chain.flat_map(|protocol| protocol.requirements.iter().map(move |each| (protocol, each))).collect()
    }

    /// Whether it must annotate everything.
    pub(crate) fn is_typed(&self, name: &'a str) -> bool {
        self.ancestry(name).iter().any(|class| class.modifiers.typed && (class.name == name || !is_library(class)))
    }
}
