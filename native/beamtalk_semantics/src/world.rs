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

    /// Sorted.
    pub fn class_names(&self) -> Vec<&str> {
        let classes = self.named.keys().filter_map(|key| if let Key::Class(name) = key { Some(&**name) } else { None });
        let mut names: Vec<&str> = classes.collect();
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
