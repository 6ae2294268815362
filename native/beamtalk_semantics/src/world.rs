//! The declarations that a source is compiled against.

use beamtalk_syntax::ast::Side;
use rpds::HashTrieMapSync;

use crate::interface::{Alias, Class, Method, Protocol};
use crate::summary::Conduct;

/// What a fact is about. Names are run-time names.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Class(String),
    Protocol(String),
    Alias(String),
    /// The interface of a method that the class itself defines.
    Method(MethodKey),
    /// What the body of that method does.
    Conduct(MethodKey),
    /// Which classes there are. It follows from the other facts.
    ClassNames,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct MethodKey {
    pub class: String,
    pub side: Side,
    pub selector: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fact {
    Class(Class),
    Protocol(Protocol),
    Alias(Alias),
    Method(Method),
    Conduct(Conduct),
}

type Facts = HashTrieMapSync<Key, Fact>;

/// A clone shares all that it has not changed, so neither cloning nor a change takes longer in a large world.
#[derive(Clone, Default)]
pub struct World {
    named: Facts,
    /// The facts about methods, by class. That class need not be known.
    members: HashTrieMapSync<String, Facts>,
}

impl World {
    pub fn get(&self, key: &Key) -> Option<&Fact> {
        match key {
            Key::Method(method) | Key::Conduct(method) => self.members.get(&method.class)?.get(key),
            _ => self.named.get(key),
        }
    }

    /// `None` takes the fact away.
    pub fn set(&mut self, key: Key, fact: Option<Fact>) {
        match &key {
            Key::Method(MethodKey { class, .. }) | Key::Conduct(MethodKey { class, .. }) => {
                let (class, mut members) = (class.clone(), self.members.get(class).cloned().unwrap_or_default());
                set(&mut members, key, fact);
                if members.is_empty() {
                    self.members.remove_mut(&class);
                } else {
                    self.members.insert_mut(class, members);
                }
            }
            _ => set(&mut self.named, key, fact),
        }
    }

    pub fn forget_methods(&mut self, class: &str) {
        self.members.remove_mut(class);
    }

    /// The classes, protocols and aliases that it has a fact about. A name may come twice.
    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        let named = self.named.keys().filter_map(|key| match key {
            Key::Class(name) | Key::Protocol(name) | Key::Alias(name) => Some(name),
            _ => None,
        });
        named.chain(self.members.keys()).map(String::as_str)
    }

    /// Takes away every fact about one of those.
    pub fn forget(&mut self, subject: &str) {
        self.forget_methods(subject);
        [Key::Class, Key::Protocol, Key::Alias].iter().for_each(|key| self.set(key(subject.into()), None));
    }

    /// Takes in the other's facts, in place of any about the same things.
    pub fn absorb(&mut self, other: &World) {
        other.named.iter().for_each(|(key, fact)| self.named.insert_mut(key.clone(), fact.clone()));
        for (class, facts) in &other.members {
            if self.members.contains_key(class) {
                facts.iter().for_each(|(key, fact)| self.set(key.clone(), Some(fact.clone())));
            } else {
                self.members.insert_mut(class.clone(), facts.clone());
            }
        }
    }

    /// In no order; so too `protocols` and `methods`.
    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.named.values().filter_map(|fact| if let Fact::Class(class) = fact { Some(class) } else { None })
    }

    pub fn protocols(&self) -> impl Iterator<Item = &Protocol> {
        self.named.values().filter_map(|fact| if let Fact::Protocol(protocol) = fact { Some(protocol) } else { None })
    }

    /// Those that a class defines itself, on both sides.
    pub fn methods(&self, class: &str) -> impl Iterator<Item = &Method> + use<'_> {
        let facts = self.members.get(class).into_iter().flat_map(Facts::values);
        facts.filter_map(|fact| if let Fact::Method(method) = fact { Some(method) } else { None })
    }

    /// The class and its known ancestors, nearest first. A cycle ends the list.
    pub fn ancestry(&self, name: &str) -> Vec<&Class> {
        let class = |name: &str| match self.get(&Key::Class(name.into())) {
            Some(Fact::Class(class)) => Some(class),
            _ => None,
        };
        let mut chain: Vec<&Class> = Vec::new();
        let mut next = class(name);
        while let Some(found) = next.filter(|found| chain.iter().all(|seen| !std::ptr::eq(*seen, *found))) {
            next = found.superclass.as_deref().and_then(class);
            chain.push(found);
        }
        chain
    }

    /// Sorted.
    pub fn class_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.classes().map(|class| class.name.as_str()).collect();
        names.sort_unstable();
        names
    }
}

fn set(facts: &mut Facts, key: Key, fact: Option<Fact>) {
    match fact {
        Some(fact) => facts.insert_mut(key, fact),
        None => drop(facts.remove_mut(&key)),
    }
}
