//! What is known of each variable at the point being folded.

use crate::ir::{Kinds, Value, Var};
use crate::passes::evaluate::same;

#[derive(Clone)]
struct Fact {
    replacement: Option<Value>,
    kinds: Kinds,
    /// The moment at which it was bound.
    born: u32,
}

pub struct Facts {
    facts: Vec<Fact>,
    /// The kinds that variables had before a test narrowed them.
    narrowed: Vec<(Var, Kinds)>,
    clock: u32,
}

/// A point to come back to when a nested body ends.
#[derive(Clone, Copy)]
pub struct Mark {
    narrowed: usize,
    clock: u32,
}

impl Facts {
    pub fn new(var_count: usize) -> Self {
        let unknown = Fact { replacement: None, kinds: Kinds::ANY, born: 0 };
        Self { facts: vec![unknown; var_count], narrowed: Vec::new(), clock: 0 }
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
        self.facts[var.0 as usize] = Fact { replacement: None, kinds, born: self.clock };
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

    pub fn mark(&self) -> Mark {
        Mark { narrowed: self.narrowed.len(), clock: self.clock }
    }

    pub fn forget_since(&mut self, mark: Mark) {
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
