//! What is known of each variable at the point being folded.

use std::collections::HashMap;

use crate::ir::{Kinds, Value, Var};
use crate::passes::evaluate::same;

/// How many writes back a field is looked for, which keeps the time linear.
const MAX_WRITES: usize = 16;

#[derive(Clone)]
struct Fact {
    replacement: Option<Value>,
    kinds: Kinds,
    /// The moment at which it was bound.
    born: u32,
    /// The map that it is a copy of, but for one field.
    copy_of: Option<Var>,
}

pub struct Facts {
    facts: Vec<Fact>,
    /// The kinds that variables had before a test narrowed them.
    narrowed: Vec<(Var, Kinds)>,
    /// The values of the fields of maps, and their keys in the order in which they became known.
    fields: HashMap<(Var, String), Value>,
    learnt: Vec<(Var, String)>,
    clock: u32,
}

/// A point to come back to when a nested body ends.
#[derive(Clone, Copy)]
pub struct Mark {
    narrowed: usize,
    learnt: usize,
    clock: u32,
}

impl Facts {
    pub fn new(var_count: usize) -> Self {
        let unknown = Fact { replacement: None, kinds: Kinds::ANY, born: 0, copy_of: None };
        Self {
            facts: vec![unknown; var_count],
            narrowed: Vec::new(),
            fields: HashMap::new(),
            learnt: Vec::new(),
            clock: 0,
        }
    }

    pub fn value(&self, value: &Value) -> Value {
        value.var().and_then(|var| self.facts[var.0 as usize].replacement.as_ref()).unwrap_or(value).clone()
    }

    pub fn values(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| self.value(value)).collect()
    }

    pub fn kinds(&self, value: &Value) -> Kinds {
        match value {
            Value::Var(var) => self.facts[var.0 as usize].kinds,
            Value::Constant(constant) => Kinds::of(constant),
        }
    }

    /// The variable stays in the code.
    pub fn bind(&mut self, var: Var, kinds: Kinds) {
        self.clock += 1;
        self.facts[var.0 as usize] = Fact { replacement: None, kinds, born: self.clock, copy_of: None };
    }

    pub fn replace(&mut self, var: Var, value: Value) {
        self.facts[var.0 as usize].replacement = Some(value);
    }

    pub fn replace_all(&mut self, vars: &[Var], values: Vec<Value>) {
        vars.iter().zip(values).for_each(|(var, value)| self.replace(*var, value));
    }

    /// Holds until the body that is being folded ends.
    pub fn narrow(&mut self, value: &Value, kinds: Kinds) {
        let known = self.kinds(value);
        if let Some(var) = value.var().filter(|_| known.overlaps(kinds) && !known.is_within(kinds)) {
            self.narrowed.push((var, known));
            self.facts[var.0 as usize].kinds = known & kinds;
        }
    }

    pub fn field(&self, map: &Value, name: &str) -> Option<Value> {
        let copies = std::iter::successors(map.var(), |map| self.facts[map.0 as usize].copy_of);
        copies.take(MAX_WRITES).find_map(|map| self.fields.get(&(map, name.to_owned())).cloned())
    }

    /// Holds until the body that is being folded ends.
    pub fn learn_field(&mut self, map: &Value, name: &str, value: Value) {
        if let Some(key) = map.var().map(|map| (map, name.to_owned())).filter(|key| !self.fields.contains_key(key)) {
            self.learnt.push(key.clone());
            self.fields.insert(key, value);
        }
    }

    pub fn learn_write(&mut self, copy: Var, map: &Value, name: &str, value: Value) {
        self.facts[copy.0 as usize].copy_of = map.var();
        self.learn_field(&copy.into(), name, value);
    }

    pub fn mark(&self) -> Mark {
        Mark { narrowed: self.narrowed.len(), learnt: self.learnt.len(), clock: self.clock }
    }

    pub fn forget_since(&mut self, mark: Mark) {
        for key in self.learnt.drain(mark.learnt..) {
            self.fields.remove(&key);
        }
        for (var, kinds) in self.narrowed.drain(mark.narrowed..).rev() {
            self.facts[var.0 as usize].kinds = kinds;
        }
    }

    /// Whether a value that is used in a nested body is also in scope where that body began.
    pub fn predates(&self, value: &Value, mark: Mark) -> bool {
        value.var().is_none_or(|var| self.facts[var.0 as usize].born <= mark.clock)
    }
}

pub fn is_identical(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Constant(left), Value::Constant(right)) => same(left, right) == Some(true),
        _ => left == right,
    }
}
